"""Reader by reader: odds ratios, rates and ROC curves."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from metrics.hybrid.odds import ALPHA
from metrics.report import style, wording
from metrics.report.blocks import Block, Cell, Figure, Heading, Paragraph
from metrics.report.hybrid.view import NAMES, READS, View
from metrics.report.models import MOST_PRINTED_ROWS, plots, tabled, three
from metrics.statistics import Floats, Mask, roc
from metrics.table.cells import natural_sort_key

MOST_NAMED = 30
RATES = {
    "influence_or": "Agreement",
    "accuracy_or": "Accuracy",
    "effectiveness_or": "Advice right",
    "safety_or": "Advice not right",
}


def blocks(view: View) -> Iterator[Block]:
    readers = view.details.readers.assign(stratum=strata(view), code=range(len(view.details.readers)))
    readers = readers.loc[sorted(readers.index, key=natural_sort_key)]
    change = readers["accuracy_or_gained"] - readers["accuracy_or_lost"]
    yield Heading("Reader by reader")
    yield Paragraph(
        f"Of {wording.count(len(readers), 'reader')}, {(change > 0).sum():,} were more accurate with the AI and "
        f"{(change < 0).sum():,} less."
        + " The workbook has each reader's figures."
        * (len(readers) > MOST_PRINTED_ROWS)
    )
    yield from tables(view, readers)
    yield scatter(view, readers)
    yield rates(readers)
    if readers["auc_initial"].notna().any():
        yield curves(view, readers)


def strata(view: View) -> list[str]:
    """Each reader's stratum; all empty where the strata cut across readers."""
    members = {name: np.unique(reads.reader) for name, reads in view.drawn.items()}
    found = np.full(len(view.details.readers), "", dtype=object)
    if len(members) > 1 and sum(map(len, members.values())) == len(found):
        for name, codes in members.items():
            found[codes] = name
    return list(found)


def tables(view: View, readers: pd.DataFrame) -> Iterator[Block]:
    named = ["Reader", "Stratum"] if (readers["stratum"] != "").any() else ["Reader"]
    ratios: list[list[Cell]] = []
    accuracies: list[list[Cell]] = []
    columns = ["accuracy_or_initial", "accuracy_or_final", "advice_accuracy", "advice_accuracy_strict"]
    areas = ["auc_initial", "auc_final"] if readers["auc_initial"].notna().any() else []
    for name, row in readers.to_dict("index").items():
        start = [str(name), row["stratum"]][: len(named)]
        ratios.append([*start, *(wording.number(row[m]) + " ˢ" * bool(row[f"{m}_p"] < ALPHA) for m in NAMES)])
        accuracies.append([*start, *(wording.percent(row[c]) for c in columns), *(three(row[c]) for c in areas)])
    note = (
        "Changes one way over changes the other way. ˢ Significant at 0.05 by the exact McNemar test, with "
        "Hommel's correction over readers. A dash: no outcome changed."
    )
    yield tabled("Each reader's odds ratios.", [*named, *NAMES.values()], ratios, note)
    header = [
        *named,
        *READS,
        "AI, where it answered",
        "AI, abstentions wrong",
        *["AUC unaided", "AUC aided"][: len(areas)],
    ]
    yield tabled(f"Each reader's accuracy, and that of {view.advice}.", header, accuracies)


def placed(axes: Axes, which: str, values: Floats, overall: float | None) -> tuple[Floats, Mask]:
    """Set a ratio axis, and move zero and infinity to its ends."""
    plain = np.append(values[(values > 0) & np.isfinite(values)], overall or 1)
    start, end = plain.min() / 1.5, plain.max() * 1.5
    plots.ratio_axis(axes, which, start / 1.15, end * 1.15)
    return values.clip(start, end), (values < start) | (values > end)


def pooled(readers: pd.DataFrame, metric: str) -> float | None:
    """The ratio of all readers' changes. The model's odds ratio is another quantity, often below every reader's."""
    gained, lost = (float(readers[f"{metric}_{part}"].sum()) for part in ("gained", "lost"))
    return gained / lost if gained and lost else None


def scatter(view: View, readers: pd.DataFrame) -> Figure:
    levels = [name for name in ("", *view.drawn) if (readers["stratum"] == name).any()]
    pairs = {"Taking right advice, resisting wrong": ("safety_or", "effectiveness_or")}
    pairs["Influence and accuracy"] = ("influence_or", "accuracy_or")
    with plots.panels(list(pairs), height=2.5) as (figure, panels), np.errstate(divide="ignore"):
        for axes, (across, up) in zip(panels, pairs.values(), strict=True):
            power = -1.0 if across == "safety_or" else 1.0
            middle_x, middle_y = pooled(readers, across), pooled(readers, up)
            middle_x = middle_x and middle_x**power
            x, beyond_x = placed(axes, "x", readers[across].to_numpy() ** power, middle_x)
            y, beyond_y = placed(axes, "y", readers[up].to_numpy(), middle_y)
            plots.reference(axes, x=middle_x, y=middle_y)
            for level, colour, marker in zip(levels, style.PALETTE, style.MARKERS, strict=False):
                for rows, face in ((beyond_x | beyond_y, "white"), (~(beyond_x | beyond_y), colour)):
                    rows = rows & (readers["stratum"] == level).to_numpy()
                    axes.plot(*np.unique([x[rows], y[rows]], axis=1), marker, color=colour, mfc=face)
            for name, *point in zip(readers.index, x, y, strict=True) if len(readers) <= MOST_NAMED else ():
                if not np.isnan(point).any():
                    axes.annotate(style.short(name, 8), tuple(point), (3, 2), textcoords="offset points", size=5.5)
            axes.set(
                xlabel=f"{'1 / safety' if power < 0 else NAMES[across]} odds ratio", ylabel=f"{NAMES[up]} odds ratio"
            )
        plots.legend(figure, levels)
        caption = (
            "Each reader's odds ratios. On the left, higher means more gained from right advice, and further right "
            "more lost to wrong advice. Dashed lines mark the ratio of all readers' changes together. A hollow point "
            "is at zero or infinity. Readers may share a point, and one with no change on an axis has none."
        )
        return Figure("reader-odds-ratios", caption, style.svg(figure))


def rates(readers: pd.DataFrame) -> Figure:
    with plots.panels(list(RATES.values()), 4, 1.7) as (figure, panels):
        for axes, metric in zip(panels, RATES, strict=True):
            before, after = (100 * readers[f"{metric}_{read}"].to_numpy() for read in ("initial", "final"))
            plots.before_after(axes, before, after, READS)
        panels[0].set_ylabel("% of decisions")
        caption = "Agreement with the advice, then accuracy: overall, and where the advice was and was not right."
        return Figure("reader-rates", f"{caption} {plots.BEFORE_AFTER}", style.svg(figure))


def curves(view: View, readers: pd.DataFrame) -> Figure:
    """Small multiples in one set of axes, which draws many times faster than a set each."""
    scored, readers = view.reads.take(view.reads.scored), readers.dropna(subset=["auc_initial"])
    shown, columns = readers.head(42), 7
    rows, side = -(-len(shown) // columns), style.WIDTH / columns
    with style.canvas(rows * side * 1.1, layout=False) as figure:
        axes = style.axes_at(figure, 0, 0, style.WIDTH, rows * side * 1.1)
        axes.set(xlim=(-0.1, 1.2 * columns - 0.1), ylim=(-1.32 * (rows - 1) - 0.08, 1.24))
        axes.axis("off")
        for place, (name, reader) in enumerate(shown.to_dict("index").items()):
            x, y, own = 1.2 * (place % columns), -1.32 * (place // columns), scored.reader == reader["code"]
            axes.plot(x + np.array([0, 1, 1, 0, 0, 1]), y + np.array([0, 0, 1, 1, 0, 1]), color=style.LIGHT, lw=0.6)
            for score, colour in zip(scored.score[:, own], plots.READ_COLOURS, strict=True):
                false, true = roc.curve(score, scored.positive[own])
                axes.plot(x + false, y + true, color=colour, lw=1)
            axes.text(x, y + 1.04, style.short(str(name), 14), size=6.5)
            areas = f"{reader['auc_initial']:.2f} → {reader['auc_final']:.2f}"
            axes.text(x + 0.97, y + 0.05, areas, size=5.5, ha="right")
        plots.legend(figure, READS, plots.READ_COLOURS, line=True)
        caption = "Each reader's ROC curves (sensitivity against 1 − specificity, both from 0 to 1) and their areas."
        caption += f" The first {len(shown)} of {len(readers):,} readers are shown." * (len(shown) < len(readers))
        return Figure("reader-roc", caption, style.svg(figure))
