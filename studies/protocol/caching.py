"""Caching what is worked out from a protocol, without keeping that protocol in memory."""

import weakref
from collections.abc import Callable, Hashable
from functools import lru_cache, wraps
from typing import Any, TypeVar, cast

from .frozen import Protocol

Function = TypeVar("Function", bound=Callable[..., Any])


def cached_by_protocol(maxsize: int) -> Callable[[Function], Function]:
    """Like `lru_cache`, for a function whose first argument is a protocol. Its result must not refer to that protocol.

    `lru_cache` holds on to its keys. A protocol takes megabytes, and each entry could hold another one.
    """

    def decorate(function: Function) -> Function:
        @lru_cache(maxsize)
        def call_by_reference(reference: weakref.ref[Protocol], *arguments: Hashable) -> Any:
            return function(reference(), *arguments)

        @wraps(function)
        def call(protocol: Protocol, *arguments: Hashable) -> Any:
            return call_by_reference(weakref.ref(protocol), *arguments)

        return cast(Function, call)

    return decorate
