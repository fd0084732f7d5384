"""Run the analyses that a table allows. Each is a package with `applies` and `run`, imported only when needed."""

import html
import logging
from difflib import get_close_matches
from functools import cached_property
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from metrics.analysed import AnalysedTable
from metrics.endpoints import endpoints
from metrics.options import Options
from metrics.results import Findings
from metrics.table import TableError, read
from metrics.table.columns import unknown_name_error, with_checked_grouping
from metrics.table.errors import short_list
from metrics.table.reading import Source
from metrics.table.writing import write_csv
from metrics.ways import refuse_strays, with_allocation

if TYPE_CHECKING:
    from metrics.report.blocks import Report

logger = logging.getLogger(__name__)

# A new analysis is a line here, a package of this name, and a module of this name in `metrics.report`.
NEEDS = {
    "influence": "truth, initial, advice and final (or HD1, AI and FHD, scored 1 and 0), "
    "and for numeric answers a tolerance or a cut",
    "hybrid": "case, truth, initial, advice and final with two classes, and the positive class",
    "advice": "numbers in initial, advice and final",
    "trust": "tpa_1 to tpa_12, or the items of a scale in the options",
    "mrmc": "case, truth, the positive class, and initial_score and final_score or two answers",
}


class Analysis(AnalysedTable):
    """What `analyze` found, with its report. In a notebook it shows as the report."""

    @property
    def warnings(self) -> list[str]:
        """Doubts about the table, and what of the stated plan could not be carried out."""
        if not self.options.stated:
            return list(self.table.warnings)
        from metrics.report import analysis_plan as plan

        return [*self.table.warnings, *plan.plan_warnings(self)]

    @cached_property
    def report(self) -> "Report":
        from metrics.report.compose import compose_report

        return compose_report(self)

    def html(self) -> str:
        """The report as one page that asks for nothing else."""
        from metrics.report.formats.page import render_html

        return render_html(self.report)

    def save(self, folder: Path | str, *, pdf: bool = True) -> None:
        """Write `results.csv`, `analysis.json`, `report.html`, `report.pdf`, `results.xlsx` and `figures/*.svg`."""
        from metrics.report.formats import printed, workbook

        folder = Path(folder)
        (folder / "figures").mkdir(parents=True, exist_ok=True)
        write_csv(self.results, folder / "results.csv")
        (folder / "analysis.json").write_bytes(self.options.model_dump_json(indent=2).encode() + b"\n")
        (folder / "report.html").write_bytes(self.html().encode())
        # What an earlier run drew must not pass for this one's.
        for old in (*folder.glob("figures/figure-[0-9][0-9]*-*.svg"), *folder.glob("report.pdf")):
            old.unlink()
        for figure in self.report.figures:
            (folder / "figures" / f"{figure.name}.svg").write_bytes(figure.svg.encode())
        workbook.write_workbook(self.report, self.results, folder / "results.xlsx")
        if pdf:
            (folder / "report.pdf").write_bytes(printed.render_pdf(self.report))

    def __repr__(self) -> str:
        return f"<Analysis: {', '.join(self.findings)}; {len(self.results):,} results from {len(self.table):,} rows>"

    def _repr_html_(self) -> str:
        # A frame keeps the report's styles and the notebook's apart.
        source = html.escape(self.html())
        return f'<iframe title="Report" srcdoc="{source}" width="100%" height="800" frameborder="0"></iframe>'


def analyze(
    table: Source,
    analysis: str | None = None,
    options: Options | None = None,
    *,
    cases: Source | None = None,
    **fields: Any,
) -> Analysis:
    """Analyse a decision table, given as a DataFrame or the path of a CSV, TSV or XLSX file.

    Without `analysis`, every one that the columns allow is run. `fields` are those of `Options`, such as `by`,
    `positive`, `resamples` and `seed`, and override `options`. `cases` is a second table with each case's truth and
    advice. Raises `TableError` where the table or the options cannot be used.
    """
    if analysis:
        fields["analyses"] = [analysis]
    if isinstance(fields.get("by"), str):
        fields["by"] = [fields["by"]]
    options = (options or Options()).overridden(fields)
    for name in options.analyses:
        if name not in NEEDS:
            raise unknown_name_error(name, NEEDS, "analysis")
    decisions = with_allocation(with_checked_grouping(read(table, options, cases)))
    for _, task in decisions.tasks():
        refuse_strays(task)
    options = decisions.options
    findings, failures = {}, {}
    for name in options.analyses or NEEDS:
        try:
            module = import_module(f"metrics.{name}")
            if module.applies(decisions, options):
                findings[name] = module.run(decisions, options)
        except TableError as error:
            failures[name] = str(error)
        except Exception as error:
            logger.exception("The %s analysis failed", name)
            failures[name] = f"{type(error).__name__}: {error}"
    lacking = {
        name: f"The {name} analysis needs {NEEDS[name]}."
        for name in options.analyses or NEEDS
        if name not in findings and name not in failures
    }
    if not findings and not failures:
        columns = [name for name in decisions.frame.columns if decisions.has(name)]
        cause = f"Nothing can be computed from the columns {short_list(columns, 30)}."
        remedy = "A table with one row for each reader is read as wide. If your columns have other names, give those."
        if options.protocol_digest:  # A study wrote this table, so its layout is not at fault.
            raise TableError("\n".join([cause, *lacking.values()]))
        raise TableError("\n".join([cause, *lacking.values(), remedy]), option="columns")
    _refuse_a_misspelt_primary(options, findings)
    return Analysis(decisions, options, findings, failures | (lacking if options.analyses else {}))


def _refuse_a_misspelt_primary(options: Options, findings: dict[str, Findings]) -> None:
    """A plan may name any result, so only the analyses can tell that there is no such thing."""
    known = {*endpoints(), *(result.metric for found in findings.values() for result in found.results)}
    if not options.primary or options.primary in known or options.protocol_digest:
        return
    if alike := get_close_matches(options.primary, endpoints(), n=1, cutoff=0.85):
        raise TableError(f"There is no endpoint “{options.primary}”. Did you mean “{alike[0]}”?")
