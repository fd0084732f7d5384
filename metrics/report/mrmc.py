"""The report on the multi-reader, multi-case comparison."""

from collections.abc import Iterator
from math import isclose

import numpy as np

from metrics.analyses import Analysis
from metrics.endpoints import ROBUST
from metrics.mrmc.analysis import READS, Details, margins_by_measure
from metrics.report import style, wording
from metrics.report.blocks import EXCLUSIONS, Block, Cell, Figure, Paragraph, Section, Table
from metrics.report.models import Group, Lookup, label, plots, reason, signed, stated, tabled, tasks, three, ways
from metrics.report.phrases import Footnotes, why_not
from metrics.report.wording import p_equals
from metrics.results import Findings, Result
from metrics.statistics import codes, roc
from metrics.table import UNCERTAIN
from metrics.verdicts import interval_side, obstacles

METHODS = (
    "The final read was compared with the initial one by the method of Obuchowski and Rockette, with readers and cases "
    "both random, covariances from a jackknife over cases, and Hillis's degrees of freedom. Areas under the ROC curve "
    "were empirical. Each figure is the mean of the readers' own figures. Conclusions rest on that interval "
    "lengthened for skewness (Gart and Nam), and for harmful cases or readers too rare to have been seen."
)
SAME_AS_THE_GAIN = (
    "The difference in accuracy is the accuracy gain at the top of the report, and that is the interval to quote. "
    "The table below has this method’s own interval for comparison."
)
NAMES = {"auc": "AUC", "sensitivity": "Sensitivity", "specificity": "Specificity", "accuracy": "Accuracy"}
READ_NAMES = ("Initial", "Final")


def sections(findings: Findings, analysis: Analysis) -> list[Section]:
    found: list[Section] = []
    for task, own in tasks(findings):
        title, details = f"Multi-reader, multi-case comparison{task}", own.details
        if details is None or not details.comparisons:
            found.append(Section(title, [Paragraph(f"There is no comparison: {reason(own.results[0])}.", "warning")]))
            continue
        methods = "" if any(section.methods for section in found) else METHODS
        found.append(Section(title, list(blocks(Lookup(own.results), details, analysis, task)), methods))
        if details.left_out:
            text = (
                f"The multi-reader, multi-case comparison{task} leaves out {wording.count(details.left_out, 'row')} "
                "without the AI, a truth or both reads, or from a reader with too few cases."
            )
            found.append(Section(EXCLUSIONS, [Paragraph(text)]))
    return found


def forms(measure: str) -> tuple[wording.Format, wording.Format]:
    """How a measure and its difference are printed."""
    return (three, signed) if measure == "auc" else (wording.percent, wording.points)


def blocks(get: Lookup, details: Details, analysis: Analysis, task: str) -> Iterator[Block]:
    table = analysis.table
    repeats = repeats_the_gain(get("accuracy_difference"), analysis)
    for measure in details.comparisons:
        if measure == "accuracy" and repeats:
            yield Paragraph(SAME_AS_THE_GAIN, "note")
            continue
        # Where there are answers to score, the accuracy gain opens the report and says the same.
        leads = measure == "auc" and not table.has("initial", "advice", "final")
        said = [
            wording.sentence(opening + sentence(get, measure, group, analysis))
            for group, opening in ways(get(f"{measure}_difference"))
        ]
        text = " ".join(said)
        yield Paragraph(text, "lead", f"Did the ROC area change{task}?") if leads else Paragraph(text)
    said = [f"The design is {details.design}."]
    if details.patients:
        said.append("Cases of one patient are sampled together.")
    if "auc" in details.comparisons:
        said.append(f"Scores come from {details.score_source}.")
    yield Paragraph(" ".join(said), "note")
    if "accuracy" in details.comparisons and (table.labels("advice") == UNCERTAIN).any():
        yield Paragraph(
            "These figures count every case read twice with the AI at hand, also where it abstained. The accuracy gain "
            "at the top of the report counts recommendations only, so the two differ.",
            "note",
        )
    yield summary(get, details)
    yield by_reader(details)
    if "auc" in details.comparisons:
        yield mean_curves(get, details)
    yield components(details)
    yield readers(details)


def repeats_the_gain(difference: Result, analysis: Analysis) -> bool:
    """Whether the influence analysis gives the same figure, and neither a plan nor a margin asks for this one."""
    if "influence" not in analysis.findings or analysis.options.primary == difference.metric:
        return False
    gains = [each for each in analysis.findings["influence"].results if each.metric == "accuracy_gain"]
    return any(gain.n == difference.n and isclose(gain.estimate or 0, difference.estimate or 0) for gain in gains)


def sentence(get: Lookup, measure: str, group: Group, analysis: Analysis) -> str:
    (show, show_change), difference = forms(measure), get(f"{measure}_difference{ROBUST}", group)
    before, after = (show(get(f"{measure}_{read}", group).estimate) for read in READS)
    name = "the readers' mean area under the ROC curve" if measure == "auc" else measure
    change = stated(difference, show_change, "" if measure == "auc" else " points")
    text = f"{name} went from {before} to {after}, a difference of {change}."
    if barring := obstacles(difference):
        return f"{text} {why_not(difference, barring)}"
    if analysis.options.stated and analysis.options.primary == f"{measure}_difference":
        return f"{text} {wording.SEE_PLAN}"
    if (margin := margins_by_measure(analysis.options).get(measure)) is None:
        return text
    return f"{text} {against_margin(get(f'{measure}_non_inferiority', group), margin, analysis)}"


def against_margin(result: Result, margin: float, analysis: Analysis) -> str:
    """For a margin that is no stated endpoint's."""
    if analysis.options.interim:
        return "No conclusion on non-inferiority is drawn from an interim look."
    if interval_side(result, -margin) <= 0:
        return f"Non-inferiority at a margin of {margin:g} is not shown (one-sided {p_equals(result.p_value)})."
    return f"The interval lies above −{margin:g}, but that margin was not stated before launch for this endpoint."


def summary(get: Lookup, details: Details) -> Table:
    notes = Footnotes()
    rows: list[list[Cell]] = []
    for measure, name in NAMES.items():
        show, show_change = forms(measure)
        for group in details.groups if get.has(f"{measure}_difference") else ():
            change, textbook = (get(f"{measure}_difference{part}", group) for part in (ROBUST, ""))
            reads = [wording.interval(get(f"{measure}_{read}", group), show) for read in READS]
            cells = [*reads, notes.cell(change, show_change), wording.p_value(change.p_value)]
            cells.append(wording.limits(textbook, show_change) or wording.UNDEFINED)
            rows.append(["" if group else name, label(group), *cells])
    note = (
        "With 95% intervals. Differences of percentages are in points. No correction for the number of tests. The last "
        "column is the textbook interval, which can be too narrow where cases or errors are few."
    )
    header = ["", "Group", *READ_NAMES, "Difference", "p", "Obuchowski–Rockette interval"]
    return tabled("Final against initial read, readers and cases random.", header, rows, notes.text(note))


def components(details: Details) -> Table:
    rows: list[list[Cell]] = []
    for measure, comparison in details.comparisons.items():
        found = comparison.difference
        parts = found.reader_variance, found.error_variance, found.covariance, found.variance
        sizes = [wording.number(1e4 * part, 3) for part in parts]
        rows.append([NAMES[measure], len(comparison.readers), *sizes, wording.number(found.df, 1)])
    header = ["", "Readers", "Between readers", "One reader, over cases", "Two readers' covariance", "The mean", "df"]
    note = "In units of 0.0001. The mean's is the first over the number of readers, plus any positive covariance."
    return Table("Variances of the difference, for sizing a later study.", header, rows, note)


def readers(details: Details) -> Table:
    rows: list[list[Cell]] = [
        [str(name), NAMES[measure], row["n"], row["initial"], row["final"]]
        for measure, comparison in details.comparisons.items()
        for name, row in comparison.readers.to_dict("index").items()
    ]
    return Table("Each reader's figures.", ["Reader", "Measure", "Cases", *READ_NAMES], rows, printed=False)


def by_reader(details: Details) -> Figure:
    titles = [NAMES[measure] for measure in details.comparisons]
    width = style.WIDTH if len(titles) > 2 else 0.4 + 2.2 * len(titles)
    with plots.panels(titles, 4, 1.7, width=width) as (figure, panels):
        for axes, comparison in zip(panels, details.comparisons.values(), strict=True):
            before, after = comparison.readers[list(READS)].to_numpy().T
            plots.before_after(axes, before, after, READ_NAMES)
        return Figure("mrmc-readers", f"Each reader before and after. {plots.BEFORE_AFTER}", style.svg(figure))


def mean_curves(get: Lookup, details: Details) -> Figure:
    assert details.score is not None
    rows, grid = details.comparisons["auc"].rows, np.linspace(0, 1, 201)
    reader = codes(details.reader[rows])
    each = np.split(rows[np.argsort(reader, kind="stable")], np.cumsum(np.bincount(reader))[:-1])
    with plots.panels([""], height=2.5, width=3.23) as (figure, (axes,)):
        plots.roc_axes(axes)
        for score, read, name, colour in zip(details.score, READS, READ_NAMES, plots.READ_COLOURS, strict=True):
            mean = np.mean([np.interp(grid, *roc.curve(score[own], details.positive[own])) for own in each], axis=0)
            area = three(get(f"auc_{read}").estimate)
            axes.plot(np.append(0, grid), np.append(0, mean), color=colour, label=f"{name}, AUC {area}")
        axes.legend(loc="lower right")
        return Figure("mrmc-roc", "The readers' ROC curves, averaged at each specificity.", style.svg(figure))
