"""Questionnaire scales, and trust set against reliance (Scharowski et al., 2023, sections 4.1 and 5.3)."""

from metrics.options import Options
from metrics.results import Findings
from metrics.table import DecisionTable
from metrics.trust.scales import repeated_items, scales_in


def applies(table: DecisionTable, options: Options) -> bool:
    return bool(scales_in(table, options) or repeated_items(table))


def run(table: DecisionTable, options: Options) -> Findings:
    from metrics.trust.analysis import analyse

    return analyse(table, options)
