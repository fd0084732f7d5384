"""The tables on questionnaire scales."""

from metrics.options import Scale
from metrics.report import wording
from metrics.report.blocks import Row, Table, printed_if_short
from metrics.report.footnotes import Footnotes
from metrics.report.lookup import Group, ResultLookup
from metrics.report.phrases import group_title
from metrics.statistics import Floats
from metrics.trust.analysis import Details, ScoredScale
from metrics.trust.scales import OVERALL

TEST_NAMES = {"shapiro_w": "Shapiro–Wilk W", "kruskal_h": "Kruskal–Wallis H", "anova_f": "ANOVA F"}


def as_title(name: str) -> str:
    """`mental_demand` becomes `Mental demand`."""
    return name.replace("_", " ").capitalize()


def scores_table(
    caption: str, titles: dict[str, str], results: ResultLookup, details: Details, scale_group: Group
) -> Table:
    """For each score in `titles`, a row for all readers and then one for each stratum."""
    rows: list[Row] = []
    for score, title in titles.items():
        for stratum in details.groups:
            group = {**scale_group, **stratum}
            mean = results.get(f"{score}_mean", group)
            rows.append(
                [
                    "" if stratum else title,
                    group_title(stratum),
                    mean.n,
                    wording.interval(mean),
                    wording.number(results.estimate(f"{score}_sd", group)),
                    wording.number(results.estimate(f"{score}_median", group)),
                ]
            )
    return printed_if_short(caption, ["", "Group", "Readers", "Mean (95% interval)", "SD", "Median"], rows)


def reliability_table(results: ResultLookup, scored: ScoredScale) -> Table:
    tests = [test for test in TEST_NAMES if results.has(f"{OVERALL}_{test}", scored.group)]
    footnotes = Footnotes()
    rows: list[Row] = []
    for score in scored.scores:
        test_cells = []
        for test in tests:
            result = results.get(f"{score}_{test}", scored.group)
            cell = footnotes.cell(result)
            if result.p_value is not None:
                cell += f" ({wording.p_equals(result.p_value)})"
            test_cells.append(cell)
        alpha = footnotes.cell(results.get(f"{score}_alpha", scored.group))
        omega = footnotes.cell(results.get(f"{score}_omega", scored.group))
        rows.append([as_title(score), alpha, omega, *test_cells])
    header = ["", "Cronbach's α", "McDonald's ω", *(TEST_NAMES[test] for test in tests)]
    note = "α and ω have 95% intervals. Where W is significant the scores are not normal: prefer H to F."
    return Table("Reliability, normality and differences between arms.", header, rows, footnotes.text(note))


def loadings_table(scale: Scale, loadings: Floats, correlations: Floats) -> Table:
    """`loadings` has a row for each item and a column for each factor. `correlations` are between the factors."""
    subscale_of = {item: subscale for subscale, items in scale.subscales.items() for item in items}
    rows: list[Row] = []
    for item, item_loadings in zip(scale.items, loadings, strict=True):
        cells = [wording.number(loading) for loading in item_loadings]
        rows.append([item, subscale_of.get(item, ""), *cells])

    header = ["Item", "Subscale"]
    pairs = []
    for second in range(loadings.shape[1]):
        header.append(f"Factor {second + 1}")
        for first in range(second):
            pairs.append(f"{wording.number(correlations[first, second])} ({first + 1} with {second + 1})")

    note = "Minres with oblimin rotation, on the answers as given."
    if pairs:
        note += f" The factors correlate by {wording.join_with_and(pairs)}."
    return printed_if_short("Factor loadings.", header, rows, note)
