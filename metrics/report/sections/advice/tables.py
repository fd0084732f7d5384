"""The tables on weight of advice."""

from collections.abc import Iterator

from metrics.advice.analysis import Details
from metrics.advice.model import DOWN_UP
from metrics.report import wording
from metrics.report.blocks import Row, Table, printed_if_short
from metrics.report.footnotes import Footnotes
from metrics.report.lookup import ResultLookup
from metrics.report.phrases import group_title
from metrics.report.sections.advice.contrasts import DIRECTION_NAMES, arm_contrasts, model_and_robust


def summary_table(results: ResultLookup, details: Details) -> Table:
    footnotes = Footnotes()
    rows = []
    for group in details.groups:
        mean = results.get("woa_mean", group)
        row: Row = [group_title(group), mean.n, footnotes.cell(mean)]
        for metric in ("woa_sd", "woa_median", "woa_absolute_mean", "woe_mean"):
            row.append(wording.number(results.estimate(metric, group)))
        rows.append(row)
    header = ["Group", "Decisions", "Mean (95% interval)", "SD", "Median", "Mean size", "Own estimate"]
    note = (
        "0 keeps one's own estimate and 1 takes the advice. Mean size is the absolute form, which counts a move away "
        "from the advice as positive. The weight of one's own estimate is 1 less the weight of advice."
    )
    return printed_if_short("Weight of advice.", header, rows, footnotes.text(note))


def contrasts_table(results: ResultLookup, details: Details) -> Iterator[Table]:
    """Each contrast for all readers, then in each direction, then in each stratum. Nothing if there is none."""
    groups = [(group_title(group), group) for group in details.groups]
    directions = [(name, {"direction": direction}) for direction, name in DIRECTION_NAMES.items()]
    contrasts = [*arm_contrasts(details), DOWN_UP]

    footnotes = Footnotes()
    rows: list[Row] = []
    for name, group in (*groups[:1], *directions, *groups[1:]):
        for contrast in contrasts:
            model, robust = model_and_robust(results, contrast, group)
            if model.contrast is None:
                continue  # The analysis did not make this contrast in this group.
            rows.append(
                [
                    name,
                    f"{contrast.first} − {contrast.second}",
                    footnotes.cell(robust, wording.signed_three_decimals),
                    wording.p_value(robust.p_value),
                    wording.limits_or_dash(model, wording.signed_three_decimals),
                    wording.p_value(model.p_value),
                ]
            )
    if not rows:
        return
    header = ["Within", "Contrast", "Difference (95% interval)", "p", "Model's interval", "Model's p"]
    note = (
        "The first interval is over readers and cases. The model takes the cases as fixed and the difference as the "
        "same for all readers. A conclusion needs both. No correction for the number of tests."
    )
    yield printed_if_short("Differences in weight of advice.", header, rows, footnotes.text(note))


def errors_table(results: ResultLookup, details: Details) -> Table:
    metrics = ("error_initial", "error_advice", "error_final", "error_reduction")
    rows: list[Row] = []
    for group in details.groups:
        cells = [wording.interval(results.get(metric, group)) for metric in metrics]
        rows.append([group_title(group), *cells])
    header = ["Group", "Initial", "Advice", "Final", "Reduction"]
    note = "In the answer's own units, with 95% intervals. Decisions with an undefined or extreme weight count here."
    return printed_if_short("Mean absolute error.", header, rows, note)
