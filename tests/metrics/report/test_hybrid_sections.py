from itertools import islice

import pytest

from harness.simulated import tables
from metrics import analyze
from metrics.report.blocks import Bullets, Paragraph
from metrics.report.sections.hybrid.odds_ratios import odds_ratio_blocks
from metrics.report.sections.hybrid.readers import pooled_odds_ratio
from metrics.report.sections.hybrid.task import HybridTask


def hybrid_task(table, **options):
    analysis = analyze(table, "hybrid", positive="adenoma", **options)
    [(_, findings)] = analysis.findings["hybrid"].details
    return HybridTask(findings, analysis.options, suffix="")


def test_the_line_for_all_readers_lies_among_their_own_odds_ratios():
    readers = hybrid_task(tables.polyps(12, 200)).details.readers
    assert readers["influence_or"].min() < pooled_odds_ratio(readers, "influence_or") < readers["influence_or"].max()


@pytest.mark.parametrize(
    ("readers", "options", "words", "called_safe"),
    [
        (12, {"stated": True, "safety_margin": 0.1}, "the aid is safe.", True),
        (12, {"stated": True, "safety_margin": 0.42}, "For wrong advice alone that is not shown", True),
        (12, {"safety_margin": 0.1}, "this is no finding of safety", False),
        (12, {"stated": True}, "this is no finding of safety", False),
        (12, {"stated": True, "safety_margin": 0.9}, "not shown to be above 0.9", False),
        (12, {"stated": True, "safety_margin": 0.1, "interim": True}, "No conclusion is drawn", False),
        (4, {"stated": True, "safety_margin": 0.1}, "not shown to hold for other readers", False),
    ],
)
def test_safe_is_said_only_against_a_margin_stated_before_launch(readers, options, words, called_safe):
    task = hybrid_task(tables.polyps(readers, 200).drop(columns="expertise"), **options)
    influence, explanation, other_ratios = islice(odds_ratio_blocks(task), 3)
    assert [type(influence), type(explanation), type(other_ratios)] == [Paragraph, Paragraph, Bullets]
    text = " ".join([influence.text, *other_ratios.items])
    assert words in text
    assert ("is safe" in text) == called_safe
