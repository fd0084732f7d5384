"""Decision times."""

from collections.abc import Iterator

from metrics.hybrid.descriptions import confidence_levels, rows_by_agreement, within_limit
from metrics.report import drawing, style, wording
from metrics.report.blocks import Block, Figure, Heading, Paragraph, Row, Table, printed_if_short
from metrics.report.lookup import Group, ResultLookup
from metrics.report.phrases import group_title
from metrics.report.sections.hybrid.task import READ_NAMES, READS, HybridTask
from metrics.statistics import Floats

TIME_METRICS = ("seconds_initial", "seconds_final")


def time_blocks(task: HybridTask) -> Iterator[Block]:
    if not any(task.results.has(metric) for metric in TIME_METRICS):
        return
    yield Heading("Decision times")
    yield Paragraph(_describe_medians(task))
    yield _medians_table(task)
    yield _times_figure(task)


def _names_of_times(task: HybridTask) -> tuple[str, str]:
    """In one sitting, the second time is not that of an aided read: it is what the advice adds to the first."""
    if task.reads.separate.all():
        return READ_NAMES
    if task.reads.separate.any():
        return "Initial decision", "Final decision"
    return "Before the advice", "Added by the advice"


def _describe_medians(task: HybridTask) -> str:
    results = task.results
    if not task.reads.separate.any():
        sentences = [_describe_one_sitting(results, {})]
    elif task.reads.separate.all():
        sentences = [_describe_separate_sittings(results, {})]
    else:
        sentences = [
            _describe_one_sitting(results, {"design": "sequential"}),
            _describe_separate_sittings(results, {"design": "separate"}),
        ]
    over_limit = sum(results.estimate(f"{metric}_over_limit") or 0 for metric in TIME_METRICS)
    if over_limit:
        sentences.append(f"This leaves out the {wording.count(over_limit, 'time')} over {task.options.time_limit:g} s.")
    return " ".join(sentences)


def _describe_one_sitting(results: ResultLookup, group: Group) -> str:
    before = wording.one_decimal(results.estimate("seconds_initial", group))
    added = wording.one_decimal(results.estimate("seconds_final", group))
    text = f"The median case took {before} s before the advice, and the time added by the advice was {added} s."
    whole = results.estimate("seconds_whole", group)
    if whole is not None:
        text += f" The median whole time on a case, read in one sitting, was {wording.one_decimal(whole)} s."
    return text


def _describe_separate_sittings(results: ResultLookup, group: Group) -> str:
    unaided = wording.one_decimal(results.estimate("seconds_initial", group))
    aided = wording.one_decimal(results.estimate("seconds_final", group))
    return f"In separate sittings, the median case took {unaided} s unaided and {aided} s aided."


def _medians_table(task: HybridTask) -> Table:
    named_groups = [(group_title(group), group) for group in task.groups]
    for level in confidence_levels(task.reads):
        named_groups.append((f"Confidence {level:g}", {"confidence": f"{level:g}"}))
    for name in rows_by_agreement(task.reads):
        named_groups.append((f"{name.capitalize()} with the AI", {"agreement": name}))

    rows = []
    for name, group in named_groups:
        row: Row = [name]
        for metric in TIME_METRICS:
            median = task.results.get(metric, group)
            row += [wording.one_decimal(median.estimate), median.n]
        rows.append(row)
    first, second = _names_of_times(task)
    return printed_if_short("Median decision times, in seconds.", ["", first, "n", second, "n"], rows)


def _times_figure(task: HybridTask) -> Figure:
    series_by_title: dict[str, list[dict[str, Floats]]] = {}
    for read in range(len(READS)):
        for title, samples in _times_by_category(task, read).items():
            if samples:
                series_by_title.setdefault(title, []).append(samples)

    with drawing.panels(list(series_by_title)) as (figure, all_axes):
        for axes, series in zip(all_axes, series_by_title.values(), strict=True):
            drawing.box_plots(axes, series, drawing.READ_COLOURS)
        drawing.share_y_scale(all_axes, "Seconds")
        drawing.legend_below(figure, _names_of_times(task), drawing.READ_COLOURS)
        svg = style.svg(figure)
    caption = "Decision times"
    if task.options.time_limit is not None:
        caption += f" up to {task.options.time_limit:g} s"
    caption += (
        ". Agreement is that of the final answer, so the first boxes show how long the same cases took anyway. "
        f"{drawing.BOXES_CAPTION}"
    )
    return Figure("decision-times", caption, svg)


def _times_by_category(task: HybridTask, read: int) -> dict[str, dict[str, Floats]]:
    """For each panel, the times in each of its categories. `read` is 0 for the initial answer and 1 for the final."""

    def up_to_limit(seconds: Floats) -> Floats:
        return seconds[within_limit(seconds, task.options.time_limit)]

    seconds = task.reads.seconds[read]
    confidence = task.reads.confidence[read]
    by_confidence = {f"{level:g}": up_to_limit(seconds[confidence == level]) for level in confidence_levels(task.reads)}
    by_agreement = {name: up_to_limit(seconds[rows]) for name, rows in rows_by_agreement(task.reads).items()}
    by_group = {name: up_to_limit(stratum.reads.seconds[read]) for name, stratum in task.drawn_strata.items()}
    return {"By confidence": by_confidence, "By agreement with the AI": by_agreement, "By group": by_group}
