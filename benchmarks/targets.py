"""A benchmark's figures, each beside its target."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Figure:
    """One measurement. With neither bound it is shown for comparison only."""

    name: str
    value: float
    unit: str = ""
    at_least: float | None = None
    at_most: float | None = None

    @property
    def missed(self) -> bool:
        """A value that is not a number misses any bound."""
        high_enough = self.at_least is None or self.value >= self.at_least
        low_enough = self.at_most is None or self.value <= self.at_most
        return not (high_enough and low_enough)

    def __str__(self) -> str:
        value_format = ",.0f" if abs(self.value) >= 1000 else ".4g"
        line = f"{self.name:<72} {self.value:>10{value_format}} {self.unit}"
        target = self._target_in_words()
        if not target:
            return line
        outcome = "MISSED" if self.missed else "met"
        return f"{line}  ({target}: {outcome})"

    def _target_in_words(self) -> str:
        bounds = []
        if self.at_least is not None:
            bounds.append(f"at least {self.at_least:g}")
        if self.at_most is not None:
            bounds.append(f"at most {self.at_most:g}")
        return ", ".join(bounds)
