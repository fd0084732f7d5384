from pathlib import Path

from metrics.influence.catalogue import METRICS
from metrics.influence.reference import render_page


def test_the_page_is_current():
    saved = (Path(__file__).parents[3] / "docs" / "metrics.md").read_text(encoding="utf-8")
    assert saved == render_page(), "run: python -m metrics.influence.reference > docs/metrics.md"


def test_the_page_has_every_metric():
    assert [name for name in METRICS if f"`{name}`" not in render_page()] == []
