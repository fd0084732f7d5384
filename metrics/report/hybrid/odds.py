"""The four odds ratios in words, in tables and in a figure."""

from collections.abc import Iterator

import numpy as np

from metrics.caveats import NOT_TESTED
from metrics.endpoints import ROBUST
from metrics.endpoints.hybrid import margin_of
from metrics.hybrid.odds import NO_MODEL, ORDERED, WRONG_ADVICE, null_odds_ratio, passes_ordered_test
from metrics.report import style, wording
from metrics.report.blocks import Block, Bullets, Cell, Figure, Paragraph, Table
from metrics.report.hybrid.view import NAMES, View
from metrics.report.models import Group, label, plots, reason, stated, tabled, ways
from metrics.report.phrases import Footnotes, why_not
from metrics.verdicts import interval_side, obstacles, side, stated_endpoints

ODDS = {
    "influence_or": "giving the AI's answer",
    "accuracy_or": "a right answer",
    "effectiveness_or": "a right answer where the advice was right",
    "safety_or": "a right answer where the advice was not right",
}
FINDINGS = {
    "influence_or": "Readers moved towards the advice.",
    "accuracy_or": "Readers were more accurate with the AI.",
    "effectiveness_or": "Readers took up right advice.",
}
MOST_DRAWN = 13


def blocks(view: View) -> Iterator[Block]:
    yield Paragraph(" ".join(sentences(view, "influence_or")), "lead", f"Did the advice sway readers{view.task}?")
    yield Paragraph(
        "Four odds ratios compare each reader's aided read with their unaided read of the same case"
        f"{f', using {view.advice}' * view.details.perceived}. "
        "The model behind them assumes one effect for all readers and cases, which can make its intervals too narrow. "
        "So each also has a reader-and-case interval, and a conclusion needs both."
    )
    if view.details.separate:
        text = "With separate sittings, learning or tiredness between the two counts as the AI's effect."
        yield Paragraph(text, "note")
    yield Bullets([f"{name}: {' '.join(sentences(view, metric))}" for metric, name in list(NAMES.items())[1:]])
    yield from wrong_advice(view)
    yield overview(view)
    yield forest(view)
    if len(view.groups) > 1 or view.details.classes:
        yield stratified(view)


def frozen(view: View, metric: str) -> bool:
    return view.options.stated and margin_of(metric, view.options) is not None


def sentences(view: View, metric: str) -> Iterator[str]:
    """One for each way of reading."""
    for group, opening in ways(view.get(metric)):
        yield wording.sentence(opening + sentence(view, metric, group))


def sentence(view: View, metric: str, group: Group) -> str:
    model, robust = view.get(metric, group), view.get(metric + ROBUST, group)
    if model.has(NO_MODEL):
        endpoint = next(each for each in ORDERED if each.metric == metric)
        reads = view.reads.take(next(rows for own, rows in view.details.profiles if own == group))
        before, after = endpoint.outcomes(reads)[:, endpoint.rows(reads)]
        return (
            f"with the AI, {wording.count((after & ~before).sum(), 'decision')} changed to {ODDS[metric]}, and "
            f"{(before & ~after).sum():,} the other way. The model cannot be fitted, because {reason(robust)}."
        )
    if model.estimate is None:
        return f"there is no odds ratio, because {reason(robust)}."
    ends = wording.limits(robust)
    said = f"with the AI, the odds of {ODDS[metric]} were {wording.number(model.estimate)} times as high"
    return f"{said} ({f'reader-and-case interval {ends}' if ends else reason(robust)}). {verdict(view, metric, group)}"


def verdict(view: View, metric: str, group: Group) -> str:
    model, robust = view.get(metric, group), view.get(metric + ROBUST, group)
    null = null_odds_ratio(metric, view.options)
    planned = metric in (endpoint.metric for endpoint in stated_endpoints(view.options))
    judged_with_others = planned and bool(
        view.task or group or (view.options.primary_group and metric == view.options.primary)
    )
    if view.options.interim:
        return wording.INTERIM
    if model.has(NOT_TESTED):
        return "It was not tested, because an earlier test in the sequence failed."
    if not passes_ordered_test(model):
        return f"It is not shown to be above {null:g}."
    if not all(caveat.scope for caveat in obstacles(robust)):
        return f"Nothing is concluded from it. {why_not(robust, obstacles(robust))}"
    if side(robust, null) != 1:
        return f"The model puts it above {null:g}, but that is not shown to hold for other readers and cases."
    if metric in FINDINGS and interval_side(robust, 1) > 0 and not judged_with_others:
        return FINDINGS[metric]
    if judged_with_others:
        return f"It is above {null:g}. {wording.SEE_PLAN}"
    if not frozen(view, metric):
        finding = "non-inferiority" if metric in FINDINGS else "safety"
        why = (
            "it is a sensitivity analysis"
            if view.options.departs_from_plan
            else "that margin was not stated before launch"
        )
        return f"It is above {null:g}, but {why}: this is no finding of {finding}."
    if metric in FINDINGS:
        return f"The aided read is non-inferior at the stated margin of {null:g}."
    diluted = view.get(WRONG_ADVICE.metric).n != model.n and side(view.get(WRONG_ADVICE.metric + ROBUST), null) != 1
    return f"By the margin of {null:g} that was stated before launch, the aid is safe" + (
        " when abstentions are counted. For wrong advice alone that is not shown." if diluted else "."
    )


def wrong_advice(view: View) -> Iterator[Block]:
    drop, alone = view.get("accuracy_drop_wrong_advice"), view.get(WRONG_ADVICE.metric + ROBUST)
    if drop.estimate is None:
        return
    before, after = view.reads.right[:, WRONG_ADVICE.rows(view.reads)].mean(axis=1)
    text = (
        f"In the {wording.count(drop.n or 0, 'decision')} with wrong advice, accuracy went from "
        f"{wording.percent(before)} to {wording.percent(after)}: "
        f"a drop of {stated(drop, lambda v: wording.number(v and 100 * v, 1), ' points')}."
    )
    if drop.n != view.get("safety_or").n and alone.estimate is not None:
        text += f" Abstentions dilute the safety odds ratio: for wrong advice alone it is {stated(alone)}."
    yield Paragraph(text)


def overview(view: View) -> Table:
    notes = Footnotes()
    rows: list[list[Cell]] = []
    for endpoint in (*ORDERED, WRONG_ADVICE):
        metric = endpoint.metric
        model, bound, robust = (view.get(metric + part) for part in ("", "_lower_bound", ROBUST))
        if endpoint is WRONG_ADVICE and model.n == view.get("safety_or").n:
            continue
        outcome = "passed" if passes_ordered_test(model) else "not tested" if model.has(NOT_TESTED) else "failed"
        rows.append(
            [
                NAMES.get(metric, "Safety, wrong advice only"),
                model.n,
                notes.cell(model, wording.number),
                wording.number(bound.estimate),
                wording.p_value(model.p_value),
                outcome if metric in NAMES else "",
                wording.limits(robust) or wording.UNDEFINED,
            ]
        )
    header = ["", "Decisions", "Odds ratio (model's 95% interval)", "Lower bound", "p", "Ordered test"]
    margins = [
        f"for {name.lower()} against {null:g} ({'' if frozen(view, metric) else 'not '}stated before launch)"
        for metric, name in NAMES.items()
        if (null := null_odds_ratio(metric, view.options)) != 1
    ]
    note = f"The lower bound and p are one-sided, at 0.05: {wording.listed(['against 1', *margins])}."
    return Table("Odds ratios, aided against unaided.", [*header, "Reader-and-case interval"], rows, notes.text(note))


def stratified(view: View) -> Table:
    notes = Footnotes()
    rows: list[list[Cell]] = []
    for truth in ("", *view.details.classes):
        for own in view.groups:
            group = {**own, "truth": truth} if truth else own
            if "truth" in own or not view.get.has("accuracy_or", group):
                continue
            name = label(own) + f", truth {truth}" * bool(truth)
            found = [(view.get(metric, group), view.get(metric + ROBUST, group)) for metric in NAMES]
            rows.append([name, "model", *(notes.cell(model, wording.number) for model, _ in found)])
            rows.append(["", "readers and cases", *(wording.limits(r) or wording.UNDEFINED for _, r in found)])
    note = "Odds ratios with 95% intervals, not corrected for the number of groups."
    return tabled("Odds ratios by stratum and by truth.", ["", "Interval", *NAMES.values()], rows, notes.text(note))


def forest(view: View) -> Figure:
    groups: list[Group] = view.groups if len(view.groups) <= MOST_DRAWN else view.groups[:1]
    names = [style.short(label(group), 24) for group in groups]
    left, height = 0.25 + style.inches(names), 0.2 + 0.3 * len(groups)
    with plots.panels(list(NAMES.values()), 2, height, left=left) as (figure, panels):
        for place, (axes, metric) in enumerate(zip(panels, NAMES, strict=True)):
            null = null_odds_ratio(metric, view.options)
            ends = [null]
            for series, (part, offset) in enumerate(((ROBUST, -0.14), ("", 0.14))):
                results = [view.get(metric + part, group) for group in groups]
                plots.intervals(axes, np.arange(len(groups), dtype=float) + offset, results, series, across=True)
                ends += [end for result in results for end in (result.low, result.high) if end]
            plots.ratio_axis(axes, "x", max(min(ends) / 1.2, 1e-3), min(max(ends) * 1.2, 1e3))
            plots.reference(axes, x=null)
            axes.set(ylim=(len(groups) - 0.4, -0.6), xlabel="Odds ratio")
            axes.set_yticks(range(len(groups)), [""] * len(groups) if place % 2 else names)
            axes.tick_params(axis="y", length=0)
        plots.legend(figure, ["Readers and cases", "The model alone"])
        caption = "The four odds ratios with 95% intervals. The dashed line is the value that each is tested against."
        return Figure("odds-ratios", caption, style.svg(figure))
