"""Seeded draws. They use `Random.random` alone, whose sequence Python keeps the same in every release."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from random import Random
from typing import TypeVar

Item = TypeVar("Item")


@dataclass(frozen=True)
class Draws:
    """A named source of chance. The same names always give the same numbers.

    Each purpose takes a stream of its own, as in `draws.about("order")`, so that no draw shifts another.
    """

    names: tuple[str | int, ...]

    def about(self, *names: str | int) -> "Draws":
        return Draws((*self.names, *names))

    def stream(self) -> Random:
        return Random(json.dumps(self.names))

    def below(self, limit: int) -> int:
        """A whole number from 0 up to, but not including, the limit."""
        return int(self.stream().random() * limit)

    def shuffled(self, items: Iterable[Item]) -> list[Item]:
        stream = self.stream()
        return sorted(items, key=lambda _: stream.random())


def systematic_sample(items: Sequence[Item], count: int, offset: int) -> list[Item]:
    """Items at even distances, so that any run of them gets its share of `count`, to within one."""
    size = len(items)
    return [items[(pick * size + offset % size) // count] for pick in range(count)]
