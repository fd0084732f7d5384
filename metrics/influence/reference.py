"""docs/metrics.md, from the catalogue: `python -m metrics.influence.reference > docs/metrics.md`."""

from collections.abc import Iterable
from pathlib import Path
from string import Template

from metrics.influence import catalogue
from metrics.influence.metric import Metric


def page() -> str:
    template = Template(Path(__file__).with_suffix(".md").read_text(encoding="utf-8"))
    patterns = (
        f"| `pattern_{code}` | {' | '.join('right' if digit == '1' else 'wrong' for digit in code)} | {name} | {bias} |"
        for code, (name, bias) in catalogue.PATTERN_NAMES.items()
    )
    return template.substitute(
        accuracy=_table([*catalogue.ACCURACY, *catalogue.BY_CLASS, catalogue.SECONDS, catalogue.TYPICAL_SECONDS]),
        framework=_table(catalogue.FRAMEWORK),
        related=_table([*catalogue.RELATED, catalogue.RELIANCE_RATE]),
        patterns="\n".join(patterns),
    )


def _table(metrics: Iterable[Metric]) -> str:
    rows = (f"| **{m.name}**<br>`{m.id}` | {m.formula} | {m.reading} | {m.undefined} |" for m in metrics)
    return "\n".join(["| metric | formula | how to read it | undefined when |", "|---|---|---|---|", *rows])


if __name__ == "__main__":
    print(page(), end="")
