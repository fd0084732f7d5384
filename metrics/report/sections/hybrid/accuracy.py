"""The accuracy of readers and AI, overall and by their confidence."""

from collections.abc import Iterator

from metrics.hybrid.descriptions import advice_levels, confidence_levels
from metrics.report import drawing, style, wording
from metrics.report.blocks import Block, Figure, Heading, Row, Table, printed_if_short
from metrics.report.phrases import group_title
from metrics.report.sections.hybrid.task import READ_NAMES, READS, HybridTask
from metrics.results import Result


def accuracy_blocks(task: HybridTask) -> Iterator[Block]:
    yield Heading("Accuracy and confidence")
    yield _accuracy_table(task)
    reader_levels = confidence_levels(task.reads)
    ai_levels = advice_levels(task.reads)
    if reader_levels:
        yield _by_reader_confidence_table(task, reader_levels)
    if ai_levels:
        yield _by_ai_confidence_table(task, ai_levels)
    if reader_levels or ai_levels:
        yield _confidence_figure(task, reader_levels, ai_levels)


def _accuracy_table(task: HybridTask) -> Table:
    rows = []
    for measure in ("accuracy", "sensitivity", "specificity"):
        for group in task.groups:
            if not task.results.has(f"pooled_{measure}_initial", group):
                continue
            row: Row = [measure.capitalize(), group_title(group)]
            for answer in (*READS, "advice", "advice_strict"):
                row.append(wording.percent(task.results.estimate(f"pooled_{measure}_{answer}", group)))
            rows.append(row)
    caption = f"Accuracy of the readers and of {task.advice_name}."
    header = ["", "Group", *READ_NAMES, "AI, where it answered", "AI, abstentions wrong"]
    return printed_if_short(caption, header, rows, "Shares of all decisions together.")


def _by_reader_confidence_table(task: HybridTask, levels: list[float]) -> Table:
    level_names = [f"{level:g}" for level in levels]
    rows = []
    for group in task.groups:
        for read, read_name in zip(READS, READ_NAMES, strict=True):
            row: Row = [group_title(group), read_name]
            for level in level_names:
                accuracy = task.results.get(f"pooled_accuracy_{read}", {**group, "confidence": level})
                row.append(_percent_with_count(accuracy))
            rows.append(row)
    note = "The number of decisions is in brackets. Confidence rises to the right."
    return printed_if_short("Accuracy by the reader's confidence.", ["Group", "Read", *level_names], rows, note)


def _by_ai_confidence_table(task: HybridTask, levels: list[str]) -> Table:
    rows = []
    for group in task.groups:
        row: Row = [group_title(group)]
        for level in levels:
            accuracy = task.results.get("pooled_accuracy_advice", {**group, "advice_confidence": level})
            row.append(_percent_with_count(accuracy))
        rows.append(row)
    caption = f"Accuracy of {task.advice_name}, by {task.advice_confidence_name}."
    return printed_if_short(caption, ["Group", *levels], rows, "The number of decisions is in brackets.")


def _percent_with_count(result: Result) -> str:
    if not result.n:
        return wording.UNDEFINED
    return f"{wording.percent(result.estimate)} ({result.n:,})"


def _confidence_figure(task: HybridTask, reader_levels: list[float], ai_levels: list[str]) -> Figure:
    """Panels for the readers' two confidences and for the AI's, with a bar for each stratum."""
    strata = [stratum.reads for stratum in task.drawn_strata.values()]
    titles: list[str] = []
    if reader_levels:
        titles += READ_NAMES
    if ai_levels:
        titles.append(task.advice_confidence_title)

    with drawing.panels(titles, height=1.5) as (figure, all_axes):
        if reader_levels:
            for index in range(len(READS)):
                series = [reads.confidence[index] for reads in strata]
                drawing.percentage_bars(all_axes[index], series, reader_levels, style.PALETTE)
        if ai_levels:
            series = [reads.advice_confidence for reads in strata]
            drawing.percentage_bars(all_axes[-1], series, ai_levels, style.PALETTE)
        for axes in all_axes:
            axes.set_xlabel("Confidence")
        drawing.share_y_scale(all_axes, "% of decisions")
        drawing.legend_below(figure, list(task.drawn_strata))
        svg = style.svg(figure)
    return Figure("confidence", "How often each level of confidence was given.", svg)
