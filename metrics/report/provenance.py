"""The end of every report: methods, data and exclusions, versions and seed."""

from collections.abc import Sequence

from metrics.analyses import Analysis
from metrics.report import wording
from metrics.report.blocks import Block, Bullets, Cell, Paragraph, Section, Table
from metrics.table import UNCERTAIN, DecisionTable
from metrics.table.roles import READS
from metrics.versions import versions


def distinct(table: DecisionTable, *columns: str) -> int:
    return len(table.frame[[name for name in columns if name in table.frame]].drop_duplicates())


def extent(table: DecisionTable) -> str:
    parts = [wording.count(distinct(table, "reader"), "reader")]
    if table.has("task") and distinct(table, "task") > 1:
        parts.append(wording.count(distinct(table, "task"), "task"))
    if table.has("case"):
        parts.append(wording.count(distinct(table, "task", "case"), "case"))
    if any(table.has(read) or table.has(f"{read}_score") for read in READS):
        parts.append(wording.count(len(table), "decision"))
    return " · ".join(parts)


def methods(analysis: Analysis, sections: Sequence[Section]) -> list[Block]:
    said = list(dict.fromkeys(section.methods for section in sections if section.methods))
    ending = f"Analyses were run in firstread {versions()['firstread']} with seed {analysis.options.seed}."
    return [Paragraph(text) for text in (*said, ending)]


def rule(table: DecisionTable) -> str:
    if table.scored:
        return "scored in the file"
    if not table.scorable:
        return "not scored"
    if table.scoring.tolerance is not None:
        return f"within {table.scoring.tolerance:g} of the truth"
    if table.scoring.cut is not None:
        return f"on the truth’s side of {table.scoring.cut:g}"
    return "the same as the truth"


def data(analysis: Analysis) -> list[Block]:
    table = analysis.table
    columns = []
    for group, task in table.tasks():
        facts: dict[str, Cell] = {
            "": group.get("task", "All"),
            "Readers": distinct(task, "reader"),
            "Cases": distinct(task, "case") if task.has("case") else None,
            "Patients": distinct(task, "patient") if task.has("patient") else None,
            "Rows": len(task),
        }
        if table.has("advice"):
            facts["Rows with a recommendation"] = int(task.recommended().sum())
            facts["Rows where the AI abstained"] = int((task.labels("advice") == UNCERTAIN).sum()) or None
        facts["Rows not scored, as the truth is “uncertain”"] = int((task.labels("truth") == UNCERTAIN).sum()) or None
        for read in READS:
            if table.has(read):
                facts[f"Rows with no {read} answer"] = int((~task.given(read)).sum()) or None
                facts[f"Rows with “uncertain” as the {read} answer"] = (
                    int((task.labels(read) == UNCERTAIN).sum()) or None
                )
        facts["A right answer is"] = rule(task) if table.has("truth") else None
        facts["Positive class"] = task.positive
        if task.confidence_levels and not analysis.options.confidence_levels:
            facts["Top of the confidence scale, taken from the highest given"] = f"{task.confidence_levels:g}"
        facts["Protocol versions"] = ", ".join(sorted(set(task.labels("version")) - {""})) or None
        columns.append(facts)
    header, *rows = [[name, *(facts[name] for facts in columns)] for name in columns[0]]
    rows = [row for row in rows if any(cell is not None for cell in row[1:])]
    remarks = [*analysis.options.remarks, *table.notes]
    return [
        Table("The data that were analysed.", [str(name) for name in header], rows),
        Bullets(remarks) if remarks else Paragraph("No reader or row was excluded before the analyses."),
    ]


def software(analysis: Analysis) -> list[Block]:
    options = analysis.options
    facts = [
        ", ".join(f"{name} {version}" for name, version in versions().items()) + ".",
        f"Seed {options.seed}, {options.resamples:,} resamples. All options are in analysis.json.",
    ]
    if options.protocol_digest:
        facts.append(f"Protocol digest (SHA-256): {options.protocol_digest}")
    return [Bullets(facts)]
