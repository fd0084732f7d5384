"""The way of all decisions from the initial answer, past the advice, to the final answer."""

from collections.abc import Mapping
from itertools import product

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Patch, Rectangle

from metrics.influence.catalogue import PATTERN_NAMES
from metrics.influence.details import Profile
from metrics.report import style
from metrics.report.blocks import Figure
from metrics.report.influence.opening import changes
from metrics.report.wording import percent

CODES = ["".join(digits) for digits in product("10", repeat=3)]
RIGHT = {"1": "Right", "0": "Wrong"}
BAR = 0.014
HALO = {"facecolor": "white", "edgecolor": "none", "alpha": 0.8, "pad": 0.6}
STAYED = {"1": "#c5d3de", "0": "#e3d9d0"}


def colour(code: str) -> str:
    if code[0] == code[2]:
        return STAYED[code[0]]
    return style.BETTER if code[2] == "1" else style.WORSE


def stack(shares: Mapping[str, float], digits: slice, gap: float) -> tuple[dict[str, float], dict[str, list[str]]]:
    """The top of each pattern in one column, and the patterns in each of its bars. The column is centred on 0."""
    bars: dict[str, list[str]] = {}
    for code in sorted(shares, key=lambda code: (code[digits], code), reverse=True):
        bars.setdefault(code[digits], []).append(code)
    tops, y = {}, -(1 + gap * (len(bars) - 1)) / 2
    for codes in bars.values():
        for code in codes:
            tops[code], y = y, y + shares[code]
        y += gap
    return tops, bars


def flow(profile: Profile) -> Figure:
    shares = {code: profile.patterns[code] / profile.n for code in CODES if profile.patterns[code]}
    columns = [stack(shares, slice(0, 1), 0.2), stack(shares, slice(0, 2), 0.11), stack(shares, slice(2, 3), 0.2)]
    better, worse = changes(profile)
    along = np.linspace(0, 1, 33)
    ease = along**2 * (3 - 2 * along)
    with style.canvas(3.7, layout=False) as figure:
        axes = figure.add_axes((0, 0.08, 1, 0.92), xlim=(-0.42, 2.42), ylim=(0.7, -0.87))
        axes.set_axis_off()
        for code in sorted(shares, key=lambda code: code[0] != code[2]):
            first, middle, last = (tops[code] for tops, _ in columns)
            top = np.r_[first + (middle - first) * ease, middle + (last - middle) * ease]
            axes.fill_between(np.r_[along, along + 1], top, top + shares[code], color=colour(code), lw=0, alpha=0.88)
        for x, (title, (tops, bars)) in enumerate(
            zip(("Initial answer", "Advice", "Final answer"), columns, strict=True)
        ):
            axes.text(x, -0.83, title, ha="center", va="center", weight="bold", size=8.5)
            for digits, codes in bars.items():
                total = sum(profile.patterns[code] for code in codes)
                bar(axes, x, tops[codes[0]], total / profile.n, RIGHT[digits[-1]], total)
        keys = {
            f"Put right: {better:,}": style.BETTER,
            f"Made wrong: {worse:,}": style.WORSE,
            f"Stayed right: {profile.patterns['111'] + profile.patterns['101']:,}": STAYED["1"],
            f"Stayed wrong: {profile.patterns['000'] + profile.patterns['010']:,}": STAYED["0"],
        }
        figure.legend(
            [Patch(color=each) for each in keys.values()], list(keys), loc="lower center", ncols=4, handlelength=1
        )
        caption = "The flow of decisions from the initial answer, past the advice, to the final answer."
        scale = "A band’s width is its share of all decisions, so a reader with more cases weighs more here."
        return Figure("flow", f"{caption} {scale}", style.svg(figure), f"{caption} {'. '.join(keys)}.")


def bar(axes: Axes, x: int, top: float, share: float, word: str, total: int) -> None:
    axes.add_patch(Rectangle((x - BAR, top), 2 * BAR, share, color=style.INK, lw=0.3))
    if x == 1:
        axes.text(x, top - 0.018, f"AI {word.lower()}: {total:,}", ha="center", va="bottom", size=7.5, bbox=HALO)
    else:
        label = f"{word}\n{total:,} ({percent(share)})"
        axes.text(
            x + (0.04 if x else -0.04), top + share / 2, label, ha="left" if x else "right", va="center", size=7.5
        )


def patterns(profile: Profile) -> Figure:
    counts = [profile.patterns[code] for code in CODES]
    with style.canvas(2.35, layout=False) as figure:
        axes = figure.add_axes((0.52, 0.01, 0.47, 0.98), ylim=(7.6, -1.5), xlim=(0, 1.45 * max(counts)))
        axes.set_axis_off()
        bars = axes.barh(range(8), counts, 0.68, color=[colour(code) for code in CODES])
        axes.bar_label(bars, [f"{n:,} ({percent(n / profile.n)})" for n in counts], padding=4)
        rows = [["Initial", "AI", "Final", "Pattern"]]
        rows += [[*(RIGHT[digit].lower() for digit in code), PATTERN_NAMES[code].name.capitalize()] for code in CODES]
        for y, row in enumerate(rows, -1):
            for x, cell in zip((-1.09, -0.93, -0.77, -0.59), row, strict=True):
                weight = "bold" if y < 0 else "normal"
                axes.text(x, y, cell, transform=axes.get_yaxis_transform(), va="center", weight=weight)
        caption = "Decisions in each of the eight patterns. Blue answers were put right, and red ones made wrong."
        return Figure("patterns", caption, style.svg(figure))
