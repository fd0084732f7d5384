"""Put the analyses' sections in order, between the opening and the sections that every report ends with."""

import logging
import re
from collections.abc import Iterator
from dataclasses import replace
from importlib import import_module
from itertools import count

from metrics.analyses import Analysis
from metrics.report.blocks import EXCLUSIONS, OPENING, Block, Figure, Heading, Paragraph, Part, Report, Section, Table
from metrics.report.style import stamped

from . import analysis_plan as plan
from . import provenance

logger = logging.getLogger(__name__)

MEANINGS = {
    "simulated": "These answers come from simulated readers. They say nothing about real readers or a real AI.",
    "interim": "The study is still running. Figures will change, and the intervals do not allow for repeated looks.",
}
DEPARTURE = (
    "This report departs from the planned analysis in its answers or options, so it gives no verdict on the plan."
)


def compose_report(analysis: Analysis) -> Report:
    options = analysis.options
    sections: list[Section] = []
    failures = []
    for name, findings in analysis.findings.items():
        try:
            sections += import_module(f"metrics.report.{name}").sections(findings, analysis)
        except Exception as error:
            logger.exception("The report on the %s analysis failed", name)
            failures.append(f"The {name} analysis is in the results but could not be put into the report: {error!r}")
    problems = [f"The {name} analysis gave no results. {reason}" for name, reason in analysis.failures.items()]
    opening = brief(sections)
    opening += [Paragraph(text, "warning") for text in (*analysis.table.warnings, *problems, *failures)]
    left_out = [block for section in sections if section.title == EXCLUSIONS for block in section.blocks]
    stated = plan.blocks(analysis)
    rules = [block for block in stated if isinstance(block, Paragraph) and block.kind == "plain"]
    tag = "Exploratory" if stated else ""
    parts = [
        Part("The stated plan", stated, "Frozen before launch"),
        Part(OPENING, [*opening, Paragraph(plan.standing(analysis), "note")], tag),
        *(
            Part(section.title, section.blocks, tag)
            for section in sections
            if section.title not in (OPENING, EXCLUSIONS)
        ),
        Part("Methods", [*rules, *provenance.methods(analysis, sections)]),
        Part(EXCLUSIONS, [*provenance.data(analysis), *left_out]),
        Part("Versions and seed", provenance.software(analysis)),
    ]
    marks = {f"{mark.capitalize()} data": MEANINGS[mark] for mark in analysis.marks}
    if options.departs_from_plan:
        marks["Sensitivity analysis"] = DEPARTURE
    title = options.title or "How AI advice changed readers’ decisions"
    return Report(title, provenance.extent(analysis.table), marks, list(numbered(parts, " · ".join(marks))), failures)


def brief(sections: list[Section]) -> list[Block]:
    first = [block for section in sections if section.title == OPENING for block in section.blocks]
    rest = [block for section in sections if section.title != OPENING for block in section.blocks]
    leads = [block for block in rest if isinstance(block, Paragraph) and block.kind == "lead"]
    # Without a heading of their own, they would seem to belong to the last task.
    apart = leads and any(isinstance(block, Heading) for block in first)
    return [*first, *([Heading("Further analyses")] if apart else []), *leads]


def numbered(parts: list[Part], stamp: str) -> Iterator[Part]:
    """Number the tables and figures. A figure travels on its own, so it carries the report's marks."""
    tables, sheets, figures = count(1), count(1), count(1)

    def label(block: Block) -> Block:
        if isinstance(block, Table):
            return replace(block, label=f"Table {next(tables)}" if block.printed else f"Data {next(sheets)}")
        if isinstance(block, Figure):
            n = next(figures)
            name = "-".join(re.findall("[a-z0-9]+", block.name.lower()))[:60]
            return replace(block, label=f"Figure {n}", name=f"figure-{n:02}-{name}", svg=stamped(block.svg, stamp))
        return block

    for part in parts:
        if part.blocks:
            yield replace(part, blocks=[label(block) for block in part.blocks])
