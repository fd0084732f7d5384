"""Seeded draws. They use `Random.random` alone, whose sequence Python keeps the same in every release."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from random import Random
from typing import TypeVar

T = TypeVar("T")


@dataclass(frozen=True)
class Draws:
    """A named source of chance. Each purpose has its own stream, so no draw shifts another."""

    names: tuple[str | int, ...]

    def about(self, *names: str | int) -> "Draws":
        return Draws((*self.names, *names))

    def stream(self) -> Random:
        return Random(json.dumps(self.names))

    def below(self, limit: int) -> int:
        return int(self.stream().random() * limit)

    def shuffled(self, items: Iterable[T]) -> list[T]:
        stream = self.stream()
        return sorted(items, key=lambda _: stream.random())


def evenly(items: Sequence[T], count: int, offset: int) -> list[T]:
    """A systematic sample: any run of the items gets its share of `count`, to within one."""
    size = len(items)
    return [items[(pick * size + offset % size) // count] for pick in range(count)]
