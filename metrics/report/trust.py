"""The report on questionnaire scales, and on trust against reliance."""

from collections.abc import Iterator

import numpy as np
from matplotlib.axes import Axes
from scipy.stats import gaussian_kde

from metrics.analyses import Analysis
from metrics.options import Scale
from metrics.report import style, wording
from metrics.report.blocks import EXCLUSIONS, Block, Cell, Figure, Heading, Paragraph, Section, Table
from metrics.report.models import Group, Lookup, label, plots, reason, stated, tabled
from metrics.report.phrases import Footnotes
from metrics.report.wording import p_equals
from metrics.results import Findings
from metrics.statistics import Floats, arms
from metrics.trust.analysis import Details, Reliance, ScoredScale
from metrics.trust.scales import OVERALL

METHODS = (
    "A scale's score was the mean of its items, for readers who answered at least half of them. Reliability was "
    "Cronbach's α and McDonald's ω from one factor, on complete questionnaires. Horn's parallel analysis chose the "
    "number of factors for a minres factor analysis with oblimin rotation. Arms were compared by the Kruskal–Wallis "
    "test and by one-way ANOVA, and scores were set against reliance by Spearman's correlation."
)


def sections(findings: Findings, analysis: Analysis) -> list[Section]:
    details: Details | None = findings.details
    if details is None:
        return [Section("Questionnaires", [Paragraph(wording.sentence(reason(findings.results[0])), "warning")])]
    get = Lookup(findings.results)
    found = [
        Section(
            "Trust" if scored.name == "tpa" else f"Scale: {scored.name}",
            list(scale_blocks(get, details, scored)),
            "" if place else METHODS,
        )
        for place, scored in enumerate(details.scales)
    ]
    if details.repeated:
        found.append(Section("Before and after the cases", list(repeated(get, details))))
    if details.left_out:
        readers = wording.count(details.left_out, "reader")
        text = f"The questionnaires leave out {readers} with an extreme weight of advice."
        found.append(Section(EXCLUSIONS, [Paragraph(text)]))
    return found


def title(part: str) -> str:
    return part.replace("_", " ").capitalize()


def scale_blocks(get: Lookup, details: Details, scored: ScoredScale) -> Iterator[Block]:
    if scored.fault:
        yield Paragraph(f"This scale was not scored, because {scored.fault}.", "warning")
        return
    scale, scope, parts = scored.scale, scored.group, list(scored.scores)
    means = [
        f"{stated(get(f'{part}_mean', scope))} {'overall' if part == OVERALL else f'for {part}'}" for part in parts
    ]
    text = f"On a scale from {scale.low:g} to {scale.high:g}, the mean score was {wording.listed(means)}."
    yield Paragraph(
        text, "lead", "What did readers say of the AI?" if scored.name == "tpa" else f"{title(scored.name)}."
    )
    tests = {part: get(f"{part}_kruskal_h", scope) for part in parts}
    if tested := {part: result for part, result in tests.items() if result.p_value is not None}:
        clear = [
            f"{part} ({p_equals(result.p_value)})" for part, result in tested.items() if (result.p_value or 0) < 0.05
        ]
        yield Paragraph(
            f"By the Kruskal–Wallis test, without correction, the arms differ in these scores: {wording.listed(clear)}."
            if clear
            else "The Kruskal–Wallis test shows no difference between the arms."
        )
    yield described(get, details, scope, {part: title(part) for part in parts}, "Scores.")
    yield distributions(details, scored)
    yield properties(get, scored)
    yield from structure(get, scored)
    for reliance in details.reliance:
        yield from against_reliance(get, scored, reliance)


def described(get: Lookup, details: Details, scope: Group, names: dict[str, str], caption: str) -> Table:
    rows: list[list[Cell]] = []
    for part, name in names.items():
        for own in details.groups:
            mean, sd, median = (get(f"{part}_{what}", {**scope, **own}) for what in ("mean", "sd", "median"))
            spread = wording.number(sd.estimate), wording.number(median.estimate)
            rows.append(["" if own else name, label(own), mean.n, wording.interval(mean), *spread])
    return tabled(caption, ["", "Group", "Readers", "Mean (95% interval)", "SD", "Median"], rows)


def properties(get: Lookup, scored: ScoredScale) -> Table:
    notes, tests = Footnotes(), {"shapiro_w": "Shapiro–Wilk W", "kruskal_h": "Kruskal–Wallis H", "anova_f": "ANOVA F"}
    tests = {test: name for test, name in tests.items() if get.has(f"{OVERALL}_{test}", scored.group)}
    rows: list[list[Cell]] = []
    for part in scored.scores:
        alpha, omega, *found = (get(f"{part}_{what}", scored.group) for what in ("alpha", "omega", *tests))
        cells = [notes.cell(r, wording.number) + f" ({p_equals(r.p_value)})" * (r.p_value is not None) for r in found]
        rows.append([title(part), notes.cell(alpha, wording.number), notes.cell(omega, wording.number), *cells])
    note = "α and ω have 95% intervals. Where W is significant the scores are not normal: prefer H to F."
    header = ["", "Cronbach's α", "McDonald's ω", *tests.values()]
    return Table("Reliability, normality and differences between arms.", header, rows, notes.text(note))


def distributions(details: Details, scored: ScoredScale) -> Figure:
    levels = arms.ordered(details.arm[details.arm != ""])
    members = {arm: details.arm == arm for arm in levels} if 1 < len(levels) <= 8 else {}
    members = members or {label({}): np.ones(len(details.arm), dtype=bool)}
    shown = {part: values for part, values in scored.scores.items() if part != OVERALL} or scored.scores
    with plots.panels([title(part) for part in shown], 2) as (figure, panels):
        for axes, values in zip(panels, shown.values(), strict=True):
            samples = {name: values[rows & ~np.isnan(values)] for name, rows in members.items()}
            plots.boxes(axes, [samples], [style.SKY], 0.2)
            for place, sample in enumerate(samples.values()):
                density(axes, place, sample, scored.scale)
            reach = 0.03 * (scored.scale.high - scored.scale.low)
            axes.set(ylim=(scored.scale.low - reach, scored.scale.high + reach), ylabel="Score")
        caption = f"Scores, with their density. {plots.BOXES} Diamonds are means."
        return Figure(f"{scored.name}-scores", caption, style.svg(figure))


def density(axes: Axes, place: int, sample: Floats, scale: Scale) -> None:
    if len(sample):
        axes.plot(place, sample.mean(), "D", color=style.INK, ms=3.5, zorder=5)
    if len(sample) > 2 and np.ptp(sample) > 1e-9:
        heights = np.linspace(scale.low, scale.high, 80)
        widths = gaussian_kde(sample)(heights)
        axes.fill_betweenx(heights, place + 0.12, place + 0.12 + 0.36 * widths / widths.max(), color=style.LIGHT, lw=0)


def structure(get: Lookup, scored: ScoredScale) -> Iterator[Block]:
    count, found = get("factors", scored.group), scored.structure
    yield Heading("Structure of the scale")
    if found is None or count.estimate is None:
        yield Paragraph(f"There is no factor analysis: {reason(count)}.")
        return
    said = f"Parallel analysis finds {wording.count(count.estimate, 'factor')}. {wording.sentence(count.note)}"
    if found.pattern is None:
        said += f" There are no loadings: {reason(get(f'main_loading:{scored.scale.items[0]}', scored.group))}."
    yield Paragraph(said.strip())
    with plots.panels([""], height=1.7, width=3.3) as (figure, (axes,)):
        places = np.arange(1, len(found.eigenvalues) + 1)
        axes.plot(places, found.eigenvalues, "o-", places, found.chance, "s--", ms=3)
        axes.set(xlabel="Component", ylabel="Eigenvalue", xticks=places[:: 1 + len(places) // 13])
        plots.legend(figure, ["These answers", "Chance"])
        caption = "Parallel analysis. A factor counts while its eigenvalue is above the 95th centile of chance."
        drawn = Figure(f"{scored.name}-scree", caption, style.svg(figure))
    yield drawn
    if found.pattern is not None and found.correlations is not None:
        factors = range(found.pattern.shape[1])
        homes = {item: name for name, items in scored.scale.subscales.items() for item in items}
        rows: list[list[Cell]] = [
            [item, homes.get(item, ""), *map(wording.number, loadings)]
            for item, loadings in zip(scored.scale.items, found.pattern, strict=True)
        ]
        between = [
            f"{wording.number(found.correlations[a, b])} ({a + 1} with {b + 1})" for b in factors for a in range(b)
        ]
        note = "Minres with oblimin rotation, on the answers as given."
        note += f" The factors correlate by {wording.listed(between)}." * bool(between)
        yield tabled("Factor loadings.", ["Item", "Subscale", *(f"Factor {f + 1}" for f in factors)], rows, note)


def against_reliance(get: Lookup, scored: ScoredScale, reliance: Reliance) -> Iterator[Block]:
    results = {part: get(f"{part}_reliance_rho", scored.group | reliance.group) for part in scored.scores}
    task = f": {reliance.group['task']}" if reliance.group else ""
    yield Heading(f"What readers said and what they did{task}")
    said = [
        f"{stated(result)} with the {part} score" for part, result in results.items() if result.estimate is not None
    ]
    if not said:
        yield Paragraph(f"There is no correlation with reliance: it {reason(results[OVERALL])}.")
        return
    yield Paragraph(
        f"A reader's {reliance.measure} correlates (Spearman's ρ) by {wording.listed(said)}. "
        "An attitude is not a behaviour, and neither can stand in for the other."
    )
    with plots.panels([title(part) for part in results], height=1.6) as (figure, panels):
        for axes, values in zip(panels, scored.scores.values(), strict=True):
            points = np.unique(np.round([values, reliance.values], 2), axis=1)
            axes.plot(*points, "o", ms=2.5, alpha=0.5, mew=0)
            axes.set_xlabel("Score")
        panels[0].set_ylabel(reliance.measure.capitalize())
        drawn = Figure(
            f"{scored.name}-reliance", "Scores against reliance, a point for each reader.", style.svg(figure)
        )
    yield drawn


def repeated(get: Lookup, details: Details) -> Iterator[Block]:
    for stem in details.repeated:
        change, between = get(f"{stem}_change_mean"), get(f"{stem}_change_kruskal_h")
        if change.estimate is not None:
            text = f"{title(stem)} changed by {stated(change, lambda value: wording.number(value, sign=True))}."
            text += f" The Kruskal–Wallis test of that change across arms gives {p_equals(between.p_value)}." * (
                between.p_value is not None
            )
            yield Paragraph(text)
    names = {
        f"{stem}_{when}": f"{title(stem)}, {when}"
        for stem in details.repeated
        for when in ("before", "after", "change")
    }
    yield described(get, details, {}, names, "Questions asked before and after the cases.")
