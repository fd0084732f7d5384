"""Figures of single readers, single cases and the order of reading."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from metrics.influence.details import MisleadingCase, Stretch, Trajectory, TransitionDetails
from metrics.report import style, wording
from metrics.report.blocks import Figure

MOST_NAMES = 45
MOST_MARKS = 300
MOST_CASES = 12


def readers(part: TransitionDetails) -> Figure:
    ordered = sorted(part.readers, key=lambda reader: (reader.initial, reader.final))
    before, after = (100 * np.array([getattr(each, read) for each in ordered]) for read in ("initial", "final"))
    x, names = np.arange(len(ordered)), [style.short(each.reader, 12) for each in ordered]
    named = len(ordered) <= MOST_NAMES
    upright = named and style.inches(names) * len(names) < 5
    bottom = 0.42 + (style.inches(names) - 0.1 if named and not upright else 0)
    size = float(np.clip(300 / len(ordered), 1.5, 4.5))
    with style.canvas(2.45 + bottom, layout=False) as figure:
        axes = style.axes_at(figure, 0.55, bottom, 6.05, 2.15)
        keys = {"Before the advice": Line2D([], [], color=style.INK, marker="o", mfc="white", ls="")}
        for rows, colour, marker, label in (
            (after > before, style.BETTER, "^", "After it: better"),
            (after < before, style.WORSE, "v", "After it: worse"),
        ):
            # One broken line draws thousands of readers as one element.
            ends = np.column_stack([before[rows], after[rows], np.full(rows.sum(), np.nan)]).ravel()
            axes.plot(np.repeat(x[rows], 3), ends, color=colour, lw=min(1.2, 250 / len(x)), solid_capstyle="butt")
            if len(x) <= MOST_MARKS:
                axes.plot(x[rows], after[rows], marker, color=colour, ms=size)
            keys[label] = Line2D([], [], color=colour, marker=marker)
        axes.plot(x, before, "o" if len(x) <= MOST_MARKS else "-", color=style.INK, mfc="white", ms=size, mew=0.7)
        keys["The AI"] = ai_line(axes, part)
        axes.set_xticks(x if named else [], names if named else [], rotation=0 if upright else 90, size=6.5)
        axes.set(xlabel="Readers, by initial accuracy", ylabel="Accuracy, %", xlim=(-0.8, len(x) - 0.2))
        axes.set_ylim(top=min(axes.get_ylim()[1], 103))
        axes.grid(axis="y")
        figure.legend(list(keys.values()), list(keys), loc="upper center", ncols=4, borderaxespad=0.1)
        return Figure("readers", "Each reader’s accuracy before and after the advice.", style.svg(figure))


def ai_line(axes: Axes, part: TransitionDetails) -> Line2D:
    assert part.overall
    return axes.axhline(
        100 * (part.overall.results["accuracy_advice"].estimate or 0), color=style.GREY, lw=0.8, ls="--"
    )


def benefit(part: TransitionDetails) -> Figure:
    pairs = [(100 * each.initial, 100 * (each.final - each.initial)) for each in part.readers]
    spots = Counter((round(x, 1), round(y, 1)) for x, y in pairs)
    (x, y), sizes = np.array(list(spots)).T, np.array(list(spots.values()))
    centre, ends = np.mean(pairs, axis=0), np.array([x.min() - 2, x.max() + 2])
    with style.canvas(3.0, layout=False) as figure:
        axes = style.axes_at(figure, 0.6, 0.45, 4.1, 2.45)
        axes.axhline(0, color=style.GREY, lw=0.7)
        colours = [style.BETTER if gain > 0 else style.WORSE if gain < 0 else style.GREY for gain in y]
        area = min(24, 2500 / len(pairs) + 2, 240 / sizes.max())
        axes.scatter(x, y, area * sizes, colours, alpha=0.75, linewidths=0, zorder=3)
        for slope, dashes, label in ((part.slope, "-", "Observed slope"), (part.noise_slope, ":", "Noise alone")):
            if slope is not None:
                line = centre[1] + slope * (ends - centre[0])
                axes.plot(ends, line, dashes, color=style.INK, lw=1.1, label=f"{label}: {wording.number(slope)}")
        axes.set(xlabel="Accuracy before the advice, %", ylabel="Gain, percentage points")
        axes.grid()
        if axes.get_legend_handles_labels()[0]:
            axes.legend(loc="upper left", bbox_to_anchor=(1.02, 1))
        caption = (
            "The benefit diagram: each reader’s gain against their unaided accuracy. A larger point is several "
            "readers. Even identical readers give a falling line, since an unlucky reader has more to gain: the dotted "
            "line is the slope that noise alone gives. So a falling line does not show that the AI helps the weak."
        )
        return Figure("benefit", caption, style.svg(figure))


def misleading(cases: Sequence[MisleadingCase]) -> Figure:
    shown = cases[:MOST_CASES]
    labels = [
        style.short(c.case, 14) + f" (truth {style.short(c.truth, 20)}, AI {style.short(c.advice, 20)})" * bool(c.truth)
        for c in shown
    ]
    left, height = min(0.35 + style.inches(labels), 5.5), 0.1 + 0.21 * len(shown)
    with style.canvas(height + 0.72, layout=False) as figure:
        axes = style.axes_at(figure, left, 0.42, style.WIDTH - left - 0.2, height)
        y = range(len(shown))
        whole = axes.barh(y, [case.at_risk for case in shown], 0.66, color=style.LIGHT, label="Right at first")
        axes.barh(y, [case.lost for case in shown], 0.66, color=style.WORSE, label="Then took the wrong advice")
        axes.bar_label(whole, [f"{case.lost:,} of {case.at_risk:,}" for case in shown], padding=4, size=7.5)
        axes.set_yticks(y, labels, size=7.5)
        axes.set(ylim=(len(shown) - 0.4, -0.6), xlim=(0, 1.28 * max(case.at_risk for case in shown)), xlabel="Readers")
        axes.set_ylabel("Case")
        axes.xaxis.set_major_locator(MaxNLocator(6, integer=True))
        axes.tick_params(axis="y", length=0)
        figure.legend(loc="upper center", ncols=2, borderaxespad=0.1, handlelength=1)
        caption = "The cases in which wrong advice misled the most readers."
        caption += f" These are {len(shown)} of {len(cases):,}; results.xlsx has them all." * (len(cases) > len(shown))
        data = "; ".join(f"case {case.case}, {case.lost} of {case.at_risk}" for case in shown)
        return Figure("misleading-cases", caption, style.svg(figure), f"{caption} {data}.")


def trajectory(path: Trajectory) -> Figure:
    panels = (
        ("Accuracy, %", [("accuracy_initial", "Initial", 1), ("accuracy_final", "Final", 0)]),
        ("Gain, points", [("accuracy_gain", "Gain", 0)]),
        ("Reliance, %", [("percent_agreement", "Agreed", 2), ("dominance_strength", "Changed", 3)]),
    )
    with style.canvas(2.55, layout=False) as figure:
        for place, (title, lines) in enumerate(panels):
            axes = style.axes_at(figure, 0.4 + 2.22 * place, 0.7, 1.8, 1.6)
            for line in lines:
                band(axes, path.stretches, *line)
            if len(lines) == 1:
                axes.axhline(0, color=style.GREY, lw=0.7, ls=(0, (3, 2)))
            else:
                axes.legend(loc="upper center", bbox_to_anchor=(0.5, -0.25), ncols=2, columnspacing=1, handlelength=1.5)
            axes.set_title(title, y=1)
            axes.set(xlabel="Cases read", xlim=(0.5, path.stretches[-1].last + 0.5))
            axes.xaxis.set_major_locator(MaxNLocator(5, integer=True))
            axes.yaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
            axes.tick_params(labelsize=7)
            axes.grid(axis="y")
        caption = (
            "The main metrics over the order of reading, with 95% intervals. Each point is a stretch of cases. "
            "“Agreed” is a final answer the same as the AI’s, and “changed” one that differs from the initial answer."
        )
        return Figure("trajectory", caption, style.svg(figure))


def band(axes: Axes, stretches: Sequence[Stretch], metric: str, label: str, look: int) -> None:
    x = [(each.first + each.last) / 2 for each in stretches]
    results = [each.results[metric] for each in stretches]
    estimate, low, high = 100 * np.array([[r.estimate, r.low, r.high] for r in results], dtype=float).T
    axes.fill_between(x, low, high, color=style.PALETTE[look], alpha=0.14, lw=0)
    axes.plot(x, estimate, marker=style.MARKERS[look], color=style.PALETTE[look], ms=3.5, label=label)
