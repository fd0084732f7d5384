"""The report on weight of advice."""

from collections.abc import Iterator
from itertools import combinations

import numpy as np
from scipy.special import ndtri

from metrics.advice.analysis import Details
from metrics.advice.model import DOWN_UP, METRIC
from metrics.analyses import Analysis
from metrics.endpoints import ROBUST
from metrics.report import style, wording
from metrics.report.blocks import EXCLUSIONS, Block, Cell, Figure, Heading, Paragraph, Section, Table
from metrics.report.models import Group, Lookup, label, plots, signed, stated, tabled, tasks, ways
from metrics.report.phrases import Footnotes, why_not
from metrics.report.wording import p_equals
from metrics.results import Contrast, Findings, Result
from metrics.statistics import arms
from metrics.verdicts import agreed_side, obstacles

METHODS = (
    "Weight of advice was (final − initial) / (advice − initial). It is undefined where the advice equals the initial "
    "estimate, and values at or beyond −1 and 2 were left out{whole}. Means have intervals from jackknives over "
    "readers and cases. Following Scharowski et al. (2023), arms and the direction of the advice were compared in "
    "a linear model with a random intercept for each reader (REML, Satterthwaite's degrees of freedom), without "
    "correction for the number of contrasts. Each contrast also has an interval from jackknives over readers and "
    "cases, and a conclusion needed both."
)
DIRECTIONS = {"up": "Advice to go up", "down": "Advice to go down"}


def sections(findings: Findings, analysis: Analysis) -> list[Section]:
    options = analysis.options
    methods = METHODS.format(whole=", with all else from those readers" if options.extreme_woa == "reader" else "")
    found: list[Section] = []
    for task, own in tasks(findings):
        get, details = Lookup(own.results), own.details
        found.append(
            Section(
                f"Weight of advice{task}",
                list(blocks(get, details, task, interim=options.interim)),
                "" if found else methods,
            )
        )
        found.append(Section(EXCLUSIONS, [Paragraph(exclusions(details, task))]))
    return found


def exclusions(details: Details, task: str) -> str:
    weights = details.weights
    reasons = [
        (weights.no_advice, "without advice or an estimate"),
        (weights.undefined, "where the advice equalled the estimate"),
        (weights.extreme, f"at or beyond −1 and 2, from {wording.count(details.extreme_readers, 'reader')}"),
        (weights.of_extreme_readers, "others from those readers"),
    ]
    left = "; ".join(f"{rows.sum():,} {why}" for rows, why in reasons if rows.any())
    kept = f"Weight of advice{task} rests on {weights.kept.sum():,} of {wording.count(len(weights.kept), 'decision')}."
    return f"{kept} Left out: {left}." if left else kept


def blocks(get: Lookup, details: Details, task: str, *, interim: bool) -> Iterator[Block]:
    mean = get("woa_mean")
    if mean.estimate is None:
        yield Paragraph("No decision has a weight of advice: see the exclusions.", "warning")
        return
    means = [(opening, get("woa_mean", group)) for group, opening in ways(mean)]
    text = " ".join(wording.sentence(opening + moved(own)) for opening, own in means if own.estimate is not None)
    yield Paragraph(text, "lead", f"How far did readers follow{task}?")
    if said := " ".join(findings(get, details, interim=interim)):
        yield Paragraph(said)
    yield described(get, details)
    yield figure(get, details)
    if rows := contrasts(get, details):
        yield rows
    if get.has("error_initial"):
        yield errors(get, details)
    if details.residuals is not None:
        yield Heading("Checks of the model")
        yield from checks(get, details)


def moved(mean: Result) -> str:
    share = wording.number(100 * (mean.estimate or 0), 0)
    return (
        f"on average readers moved {share}% of the way from their own estimate to the advice: "
        f"a weight of advice of {stated(mean)}"
    )


def arm_contrasts(details: Details) -> list[Contrast]:
    return [Contrast("arm", first, second) for first, second in arms.pairs(details.arms[: arms.MOST_ARMS])]


def both_ways(get: Lookup, contrast: Contrast, group: Group | None = None) -> tuple[Result, Result]:
    """The paper's model, and the same contrast over readers and cases."""
    model, robust = (get(Result(metric, contrast=contrast).id, group) for metric in (METRIC, METRIC + ROBUST))
    return model, robust


def findings(get: Lookup, details: Details, *, interim: bool) -> Iterator[str]:
    _, direction = both_ways(get, DOWN_UP)
    if direction.estimate is not None:
        yield f"The weight of advice to go down, less that of advice to go up, was {stated(direction, signed)}."
    pairs = {contrast: both_ways(get, contrast) for contrast in arm_contrasts(details)}
    tested = {contrast: found for contrast, found in pairs.items() if agreed_side(*found) is not None}
    clear = [
        f"{contrast.first} against {contrast.second}, {stated(robust, signed)}"
        for contrast, (model, robust) in tested.items()
        if agreed_side(model, robust)
    ]
    if pairs and interim:
        yield "No conclusion on differences between arms is drawn from an interim look."
    elif clear:
        among = wording.count(len(tested), "pair")
        yield f"Of {among} of arms, these differ at 0.05 without correction: {'; '.join(clear)}."
    elif tested:
        yield "No difference between arms is shown."
    elif pairs:
        _, robust = next(iter(pairs.values()))
        yield f"Nothing is concluded on the arms. {why_not(robust, obstacles(robust))}"
    if (gain := get("error_reduction")).estimate is not None:
        before, after = (wording.number(get(f"error_{read}").estimate) for read in ("initial", "final"))
        yield f"The mean absolute error went from {before} to {after}, a reduction of {stated(gain)}."


def described(get: Lookup, details: Details) -> Table:
    notes = Footnotes()
    rows: list[list[Cell]] = [
        [
            label(group),
            get("woa_mean", group).n,
            notes.cell(get("woa_mean", group), wording.number),
            *(
                wording.number(get(m, group).estimate)
                for m in ("woa_sd", "woa_median", "woa_absolute_mean", "woe_mean")
            ),
        ]
        for group in details.groups
    ]
    header = ["Group", "Decisions", "Mean (95% interval)", "SD", "Median", "Mean size", "Own estimate"]
    note = (
        "0 keeps one's own estimate and 1 takes the advice. Mean size is the absolute form, which counts a move away "
        "from the advice as positive. The weight of one's own estimate is 1 less the weight of advice."
    )
    return tabled("Weight of advice.", header, rows, notes.text(note))


def contrasts(get: Lookup, details: Details) -> Table | None:
    notes = Footnotes()
    scopes = [(label(group), group) for group in details.groups]
    scopes[1:1] = [(name, {"direction": side}) for side, name in DIRECTIONS.items()]
    rows: list[list[Cell]] = []
    for name, group in scopes:
        for contrast in (*arm_contrasts(details), DOWN_UP):
            model, robust = both_ways(get, contrast, group)
            if model.contrast:
                over_both = notes.cell(robust, signed), wording.p_value(robust.p_value)
                in_model = wording.limits(model, signed) or wording.UNDEFINED, wording.p_value(model.p_value)
                rows.append([name, f"{contrast.first} − {contrast.second}", *over_both, *in_model])
    header = ["Within", "Contrast", "Difference (95% interval)", "p", "Model's interval", "Model's p"]
    note = notes.text(
        "The first interval is over readers and cases. The model takes the cases as fixed and the difference as the "
        "same for all readers. A conclusion needs both. No correction for the number of tests."
    )
    return tabled("Differences in weight of advice.", header, rows, note) if rows else None


def errors(get: Lookup, details: Details) -> Table:
    metrics = ("error_initial", "error_advice", "error_final", "error_reduction")
    rows: list[list[Cell]] = [
        [label(group), *(wording.interval(get(metric, group)) for metric in metrics)] for group in details.groups
    ]
    note = "In the answer's own units, with 95% intervals. Decisions with an undefined or extreme weight count here."
    return tabled("Mean absolute error.", ["Group", "Initial", "Advice", "Final", "Reduction"], rows, note)


def figure(get: Lookup, details: Details) -> Figure:
    levels = details.arms if 1 < len(details.arms) <= len(style.PALETTE) else []
    groups = [{"arm": arm} for arm in levels] or [{}]
    with plots.panels(["Mean, by direction of the advice", "All decisions"], height=2.1) as (drawing, (means, spread)):
        places = plots.offsets(len(groups), 0.6)
        for series, (group, offset) in enumerate(zip(groups, places, strict=True)):
            results = [get("woa_mean", group, direction=side) for side in DIRECTIONS]
            plots.intervals(means, np.arange(2) + offset, results, series)
        low, high = means.get_ylim()
        for place, side in enumerate(DIRECTIONS):
            height = high
            for first, second in combinations(range(len(levels)), 2):
                if agreed_side(*both_ways(get, Contrast("arm", levels[second], levels[first]), {"direction": side})):
                    means.plot(place + places[[first, second]], [height, height], color=style.INK, lw=0.7)
                    means.text(place + places[[first, second]].mean(), height, "*", ha="center", va="center_baseline")
                    height += 0.07 * (high - low)
        plots.categories(means, list(DIRECTIONS.values()))
        means.set_ylabel("Weight of advice")
        weight = details.kept.weight
        spread.hist(
            weight,
            np.arange(-1.05, 2.1, 0.1).tolist(),
            weights=np.full(len(weight), 100 / len(weight)),
            color=style.GREY,
        )
        spread.set(xlabel="Weight of advice", ylabel="% of decisions")
        plots.legend(drawing, levels)
        caption = "Weight of advice. Lines are 95% intervals, on an axis that need not start at zero."
        if means.texts:
            caption += " *Two arms differ at 0.05, without correction."
        return Figure("weight-of-advice", caption, style.svg(drawing))


def checks(get: Lookup, details: Details) -> Iterator[Block]:
    assert details.residuals is not None
    reader, ratio, levene = get("woa_reader_sd"), get("woa_direction_chi2"), get("woa_levene_f")
    said = [f"The residual standard deviation is {wording.number(get('woa_residual_sd').estimate)}."]
    if reader.estimate is not None:
        said.append(f"That between readers is {wording.number(reader.estimate)}.")
    if ratio.estimate is not None:
        said.append(
            f"The likelihood-ratio test for direction gives χ²(1) = {ratio.estimate:.2f}, {p_equals(ratio.p_value)}."
        )
    if levene.estimate is not None:
        said.append(
            f"Levene's test of equal variances in the arms gives F = {levene.estimate:.2f}, {p_equals(levene.p_value)}."
        )
    if (inflation := get("woa_direction_vif").estimate) is not None:
        said.append(f"The variance inflation between direction and arm is {inflation:.2f}, where 1 is none.")
    yield Paragraph(" ".join(said))

    ordered = np.sort(details.residuals)
    normal = ndtri((np.arange(len(ordered)) + 0.5) / len(ordered))
    # Evenly along the axis, so that the tails keep every point and the crowded middle does not.
    shown = np.unique(np.searchsorted(normal, np.linspace(normal[0], normal[-1], 400)).clip(max=len(normal) - 1))
    with plots.panels([""], height=2.0, width=3.3) as (drawing, (axes,)):
        axes.plot(normal[[0, -1]], ordered.std() * normal[[0, -1]], color=style.GREY, lw=0.8)
        axes.plot(normal[shown], ordered[shown], "o", ms=1.8)
        axes.set(xlabel="Normal quantile", ylabel="Residual")
        drawn = Figure("woa-q-q", "Q-Q plot of the residuals. Normal ones would follow the line.", style.svg(drawing))
    yield drawn
