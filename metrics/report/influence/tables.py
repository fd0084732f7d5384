"""The tables of the influence report."""

from collections.abc import Iterator, Mapping, Sequence

from metrics.influence.catalogue import FRAMEWORK, METRICS, PATTERN_NAMES
from metrics.influence.details import ArmGrouping, Comparison, Profile, Recommendation, TransitionDetails
from metrics.influence.metric import Metric
from metrics.report import wording
from metrics.report.blocks import Cell, Table
from metrics.report.phrases import Footnotes, contrast_name, levels_name, name, show_contrast, versus
from metrics.report.wording import percent

INTERVALS = "Estimates with 95% intervals."
WEIGHTS = (
    "Accuracy is the average reader’s. Sensitivity and specificity pool all decisions, "
    "so accuracy need not lie between them."
)
ESTIMATE = "Estimate (95%\u00a0interval)"
MOST_COLUMNS = 4
COMPARED = ("accuracy_gain", "dominance_strength", "appropriate_influence", "automation_bias", "self_anchoring_bias")
RIGHT = {"1": "right", "0": "wrong"}


def accuracy(profile: Profile) -> Table:
    notes = Footnotes()
    rows = [
        [
            measure.capitalize(),
            *(notes.of(profile.results, f"{measure}_{read}") for read in ("initial", "advice", "final")),
        ]
        for measure in ("accuracy", "sensitivity", "specificity")
        if f"{measure}_final" in profile.results
    ]
    header = ["Measure", "Readers before the advice", "The AI", "Readers after the advice"]
    decisions, readers = wording.count(profile.n, "decision"), wording.count(profile.readers, "reader")
    basis = f"From {decisions} with a recommendation, by {readers}."
    if len(rows) > 1:
        basis += f" {WEIGHTS}"
    return Table("How often readers and the AI were right.", header, rows, notes.text(f"{INTERVALS} {basis}"))


def patterns(profiles: Mapping[str, Profile]) -> Table:
    rows = [
        [code, *(RIGHT[digit] for digit in code), f"{pattern.name.capitalize()} ({pattern.bias})"]
        + [f"{p.patterns[code]:,} ({percent(p.patterns[code] / p.n)})" for p in profiles.values()]
        for code, pattern in reversed(PATTERN_NAMES.items())
    ]
    header = ["Pattern", "Initial", "AI", "Final", "Name (and related bias)", *profiles]
    return Table(
        "The eight patterns of reliance.",
        header,
        rows,
        "Names are those of Table 2 in Campagner et al. A pattern may point to a bias, but does not prove one.",
    )


def beside(metric: str, p: Profile, strayed: bool) -> dict[str, str]:
    """What must stand beside a metric, lest it be misread."""
    if metric == "automation_bias":
        lost = {"Right answers lost to wrong advice": p.lost} | (
            {"Lost to another answer": p.strayed} if strayed else {}
        )
        return {label: f"{count:,} of {p.at_risk:,}" for label, count in lost.items()}
    if metric == "self_anchoring_bias":
        return {"Wrong answers kept against right advice": f"{p.ignored:,} of {p.correctable:,}"}
    if metric == "appropriate_influence":
        unchanged = "not recorded" if p.unchanged_confidence is None else percent(p.unchanged_confidence)
        return {"Confidence unchanged": unchanged, "Confidence already highest": already_highest(p)}
    return {}


def already_highest(profile: Profile) -> str:
    if profile.highest_confidence is None:
        return "not recorded"
    share = percent(profile.highest_confidence)
    return share if profile.assumed_top is None else f"{share} (if {profile.assumed_top:g} is the top of the scale)"


def explained(caption: str, metrics: Sequence[Metric], profile: Profile) -> Table:
    notes = Footnotes()
    rows: list[list[Cell]] = []
    for metric in metrics:
        rows.append([name(metric.id), notes.of(profile.results, metric.id), metric.reading.replace("`", "")])
        extras = beside(metric.id, profile, profile.strayed > 0)
        rows += [[f"\u2003{label}", value, ""] for label, value in extras.items()]
    return Table(caption, ["Metric", ESTIMATE, "How to read it"], rows, notes.text())


def side_by_side(caption: str, profiles: Sequence[tuple[str, Profile]]) -> Iterator[Table]:
    """A column for each profile, in as many tables as it takes to fit a page."""
    tables = -(-len(profiles) // MOST_COLUMNS)
    size = -(-len(profiles) // tables)
    for start in range(0, len(profiles), size):
        labels, shown = zip(*profiles[start : start + size], strict=True)
        notes = Footnotes()
        rows: list[list[Cell]] = [["Readers", *(p.readers for p in shown)], ["Decisions", *(p.n for p in shown)]]
        for metric in ("accuracy_initial", "accuracy_final", "accuracy_gain", *(each.id for each in FRAMEWORK)):
            rows.append([name(metric), *(notes.of(p.results, metric) for p in shown)])
            extras = [beside(metric, p, any(each.strayed for each in shown)) for p in shown]
            rows += [[f"\u2003{label}", *(extra[label] for extra in extras)] for label in extras[0]]
        yield Table(caption + " Continued." * (start > 0), ["Metric", *labels], rows, notes.text(INTERVALS))


def one_row_each(caption: str, profiles: Sequence[Profile]) -> Table:
    notes = Footnotes()
    rows: list[list[Cell]] = [
        [
            levels_name(p.levels),
            p.readers,
            p.n,
            notes.of(p.results, "accuracy_gain"),
            f"{p.lost:,} of {p.at_risk:,}" + f", and {p.strayed:,} to another answer" * (p.strayed > 0),
            f"{p.ignored:,} of {p.correctable:,}",
        ]
        for p in profiles
    ]
    header = [
        "Group",
        "Readers",
        "Decisions",
        name("accuracy_gain"),
        "Lost to wrong advice",
        "Kept against right advice",
    ]
    return Table(caption, header, rows, notes.text(f"{INTERVALS} The results table has every metric."))


def comparisons(caption: str, found: Sequence[Comparison], metrics: Sequence[str] = COMPARED) -> Iterator[Table]:
    chosen = [each for each in found if each.metric in metrics]
    if not any(each.result.estimate is not None for each in chosen):
        return
    notes, last = Footnotes(), ""
    rows: list[list[Cell]] = []
    for each in chosen:
        pair = versus(each) + ", paired" * each.paired
        difference = notes.cell(each.result, show_contrast(each.metric))
        overlap = {True: "yes", False: "no", None: wording.UNDEFINED}[each.overlap]
        rows.append(
            [pair * (pair != last), contrast_name(each.metric), difference, wording.p_value(each.holm_p), overlap]
        )
        last = pair
    note = (
        "The first group minus the second, or over it for a ratio. p is corrected by Holm’s method within each metric; "
        "the intervals are not. The last column is the rule of Campagner et al., on the two groups’ own intervals."
    )
    header = ["Comparison", "Metric", "Difference (95%\u00a0interval)", "Holm p", "Intervals overlap"]
    yield Table(caption, header, rows, notes.text(note))


def recommendations(found: Sequence[Recommendation]) -> Table:
    notes = Footnotes()
    metrics = ("accuracy_gain", "decision_impact", "appropriate_influence")
    rows: list[list[Cell]] = [
        [
            levels_name(each.levels),
            support,
            *(notes.of(profile.results, metric) for metric in metrics),
            f"{percent(profile.unchanged_confidence)} / {already_highest(profile)}",
        ]
        for each in found
        for support, profile in each.supports.items()
    ]
    header = ["Profile", "Support", *map(name, metrics), "Confidence unchanged / already highest"]
    return Table("The figures behind each recommendation.", header, rows, notes.text(INTERVALS))


def arms(caption: str, found: ArmGrouping, metrics: Sequence[str]) -> Table:
    notes = Footnotes()
    rows: list[list[Cell]] = [
        [levels_name(arm.levels), arm.readers, arm.n, *(notes.of(arm.results, metric) for metric in metrics)]
        for arm in found.arms
    ]
    note = f"{INTERVALS} {WEIGHTS}" if "sensitivity_final" in metrics else INTERVALS
    return Table(caption, ["Reading", "Readers", "Decisions", *map(name, metrics)], rows, notes.text(note))


def readers(part: TransitionDetails) -> Table:
    rows: list[list[Cell]] = [[each.reader, each.n, each.initial, each.final] for each in part.readers]
    header = ["Reader", "Decisions", METRICS["accuracy_initial"].name, METRICS["accuracy_final"].name]
    return Table("Each reader’s accuracy.", header, rows, printed=False)


def misleading(part: TransitionDetails) -> Table:
    rows: list[list[Cell]] = [[c.case, c.truth, c.advice, c.readers, c.at_risk, c.lost] for c in part.misleading]
    header = ["Case", "Truth", "Advice", "Readers", "Right at first", "Took the wrong advice"]
    return Table("Every case in which wrong advice misled a reader.", header, rows, printed=False)
