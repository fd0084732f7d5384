"""Write docs/metrics.md from the catalogue: `python -m metrics.influence.reference > docs/metrics.md`."""

from collections.abc import Iterable
from pathlib import Path
from string import Template

from metrics.influence import catalogue
from metrics.influence.metric import Metric

TEMPLATE = Path(__file__).with_suffix(".md")
DIGIT_MEANINGS = {"0": "wrong", "1": "right"}


def render_page() -> str:
    template = Template(TEMPLATE.read_text(encoding="utf-8"))
    return template.substitute(
        accuracy=_metric_table(
            [*catalogue.ACCURACY, *catalogue.BY_CLASS, catalogue.SECONDS, catalogue.TYPICAL_SECONDS]
        ),
        framework=_metric_table(catalogue.FRAMEWORK),
        related=_metric_table([*catalogue.RELATED, catalogue.RELIANCE_RATE]),
        patterns=_pattern_rows(),
    )


def _metric_table(metrics: Iterable[Metric]) -> str:
    lines = ["| metric | formula | how to read it | undefined when |", "|---|---|---|---|"]
    for metric in metrics:
        title = f"**{metric.name}**<br>`{metric.id}`"
        lines.append(_table_row(title, metric.formula, metric.reading, metric.undefined))
    return "\n".join(lines)


def _pattern_rows() -> str:
    lines = []
    for digits, pattern in catalogue.PATTERN_NAMES.items():
        meanings = [DIGIT_MEANINGS[digit] for digit in digits]
        lines.append(_table_row(f"`pattern_{digits}`", *meanings, pattern.name, pattern.bias))
    return "\n".join(lines)


def _table_row(*cells: str) -> str:
    return f"| {' | '.join(cells)} |"


if __name__ == "__main__":
    print(render_page(), end="")
