"""The sections on questionnaire scales, and on trust against reliance.

A scale's scores are named after its subscales, and `overall`. So `distrust_mean` is the mean of one score.
"""

from collections.abc import Iterator

from metrics.analysed import AnalysedTable
from metrics.report import phrases, wording
from metrics.report.blocks import EXCLUSIONS, Block, Heading, Paragraph, Section
from metrics.report.lookup import ResultLookup
from metrics.report.sections.trust import figures, tables
from metrics.report.sections.trust.tables import as_title
from metrics.report.wording import join_with_and, p_equals, with_interval
from metrics.results import Findings
from metrics.trust.analysis import Details, Reliance, ScoredScale
from metrics.trust.scales import OVERALL
from metrics.verdicts import ALPHA

METHODS = (
    "A scale's score was the mean of its items, for readers who answered at least half of them. Reliability was "
    "Cronbach's α and McDonald's ω from one factor, on complete questionnaires. Horn's parallel analysis chose the "
    "number of factors for a minres factor analysis with oblimin rotation. Arms were compared by the Kruskal–Wallis "
    "test and by one-way ANOVA, and scores were set against reliance by Spearman's correlation."
)
TRUST_SCALE = "tpa"


def write_sections(findings: Findings, analysis: AnalysedTable) -> list[Section]:
    details: Details | None = findings.details
    if details is None:
        why = wording.as_sentence(phrases.why_undefined(findings.results[0]))
        return [Section("Questionnaires", [Paragraph(why, "warning")])]

    results = ResultLookup(findings.results)
    sections = []
    for scored in details.scales:
        title = "Trust" if scored.name == TRUST_SCALE else f"Scale: {scored.name}"
        sections.append(Section(title, list(_scale_blocks(results, details, scored)), METHODS))
    if details.repeated:
        sections.append(Section("Before and after the cases", list(_repeated_question_blocks(results, details))))
    if details.left_out:
        readers = wording.count(details.left_out, "reader")
        text = f"The questionnaires leave out {readers} with an extreme weight of advice."
        sections.append(Section(EXCLUSIONS, [Paragraph(text)]))
    return sections


def _scale_blocks(results: ResultLookup, details: Details, scored: ScoredScale) -> Iterator[Block]:
    if scored.fault:
        yield Paragraph(f"This scale was not scored, because {scored.fault}.", "warning")
        return
    yield _mean_scores_paragraph(results, scored)
    yield from _compare_arms(results, scored)
    titles = {score: as_title(score) for score in scored.scores}
    yield tables.scores_table("Scores.", titles, results, details, scored.group)
    yield figures.scores_figure(details, scored)
    yield tables.reliability_table(results, scored)
    yield from _factor_analysis_blocks(results, scored)
    for reliance in details.reliance:
        yield from _reliance_blocks(results, scored, reliance)


def _mean_scores_paragraph(results: ResultLookup, scored: ScoredScale) -> Paragraph:
    means = []
    for score in scored.scores:
        mean = with_interval(results.get(f"{score}_mean", scored.group))
        if score == OVERALL:
            means.append(f"{mean} overall")
        else:
            means.append(f"{mean} for {score}")
    scale = scored.scale
    text = f"On a scale from {scale.low:g} to {scale.high:g}, the mean score was {join_with_and(means)}."
    if scored.name == TRUST_SCALE:
        return Paragraph(text, "lead", "What did readers say of the AI?")
    return Paragraph(text, "lead", f"{as_title(scored.name)}.")


def _compare_arms(results: ResultLookup, scored: ScoredScale) -> Iterator[Paragraph]:
    p_values = {}
    for score in scored.scores:
        p_value = results.get(f"{score}_kruskal_h", scored.group).p_value
        if p_value is not None:
            p_values[score] = p_value

    differing = [f"{score} ({p_equals(p_value)})" for score, p_value in p_values.items() if p_value < ALPHA]
    if differing:
        scores = join_with_and(differing)
        yield Paragraph(f"By the Kruskal–Wallis test, without correction, the arms differ in these scores: {scores}.")
    elif p_values:
        yield Paragraph("The Kruskal–Wallis test finds no difference between the arms, but does not rule one out.")


def _factor_analysis_blocks(results: ResultLookup, scored: ScoredScale) -> Iterator[Block]:
    yield Heading("Structure of the scale")
    factors = results.get("factors", scored.group)
    structure = scored.structure
    if structure is None or factors.estimate is None:
        yield Paragraph(f"There is no factor analysis: {phrases.why_undefined(factors)}.")
        return

    text = f"Parallel analysis finds {wording.count(factors.estimate, 'factor')}. {wording.as_sentence(factors.note)}"
    if structure.pattern is None:
        first_loading = results.get(f"main_loading:{scored.scale.items[0]}", scored.group)
        text += f" There are no loadings: {phrases.why_undefined(first_loading)}."
    yield Paragraph(text.strip())
    yield figures.scree_figure(scored.name, structure.eigenvalues, structure.chance)
    if structure.pattern is not None and structure.correlations is not None:
        yield tables.loadings_table(scored.scale, structure.pattern, structure.correlations)


def _reliance_blocks(results: ResultLookup, scored: ScoredScale, reliance: Reliance) -> Iterator[Block]:
    yield Heading(f"What readers said and what they did{phrases.task_suffix(reliance.group)}")
    group = {**scored.group, **reliance.group}
    correlations = []
    for score in scored.scores:
        rho = results.get(f"{score}_reliance_rho", group)
        if rho.estimate is not None:
            correlations.append(f"{with_interval(rho)} with the {score} score")

    if not correlations:
        why = phrases.why_undefined(results.get(f"{OVERALL}_reliance_rho", group))
        yield Paragraph(f"There is no correlation with reliance: it {why}.")
        return
    yield Paragraph(
        f"A reader's {reliance.measure} correlates (Spearman's ρ) by {join_with_and(correlations)}. "
        "An attitude is not a behaviour, and neither can stand in for the other."
    )
    yield figures.reliance_figure(scored, reliance)


def _repeated_question_blocks(results: ResultLookup, details: Details) -> Iterator[Block]:
    """For the questions that were asked both before and after the cases."""
    for question in details.repeated:
        change = results.get(f"{question}_change_mean")
        if change.estimate is None:
            continue
        text = f"{as_title(question)} changed by {with_interval(change, wording.signed_two_decimals)}."
        p_value = results.get(f"{question}_change_kruskal_h").p_value
        if p_value is not None:
            text += f" The Kruskal–Wallis test of that change across arms gives {p_equals(p_value)}."
        yield Paragraph(text)

    titles = {}
    for question in details.repeated:
        for when in ("before", "after", "change"):
            titles[f"{question}_{when}"] = f"{as_title(question)}, {when}"
    yield tables.scores_table("Questions asked before and after the cases.", titles, results, details, {})
