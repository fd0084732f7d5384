import pytest

from studies.definition.faults import FaultyStudy
from studies.drafts.review import review_draft
from studies.drafts.storing import check_draft
from studies.lifecycle.freezing import protocol_from
from studies.lifecycle.states import close_study, launch_draft, launch_protocol
from studies.models import Answer
from studies.refusals import Refused
from studies.versions.protocols import protocol_of
from tests.making import case_rows, launch_plain, launch_study, load_plain, load_study, new_reader

pytestmark = pytest.mark.django_db
TASK = {"order": "fixed", "confidence": {"low": "Unsure", "high": "Sure"}}


def role(*options):
    return [{"name": "role", "text": "Role?", "options": list(options)}]


@pytest.fixture
def reader():
    reader = new_reader(launch_study(task=TASK, profile=role("Resident", "Specalist")))
    reader.until("final")
    return reader


def correct(rows=None, task=None, reason="A typo", **changes):
    """Load the study of the `reader` fixture again, with these changes."""
    changes.setdefault("profile", role("Resident", "Specalist"))
    return load_study(rows, TASK | (task or {}), reason=reason, **changes)


def with_cell(row, **cells):
    """The usual cases, with these cells changed in the row of this index."""
    rows = case_rows()
    rows[row] |= cells
    return rows


def test_a_typo_can_be_mended_after_the_first_answer_and_each_answer_names_its_version(reader):
    before = reader.step
    study = correct(
        task={"question": "Is it fractured?"}, profile=role("Resident", {"value": "Specalist", "label": "Specialist"})
    )
    assert (study.version.number, study.version.reason) == (2, "A typo")
    assert reader.step["questions"][0]["text"] == "Is it fractured?"
    reader.post("answers", {"index": before["index"], "version": 1, "values": {"answer": "no", "confidence": "1"}})
    reader.send()
    assert [answer.version.number for answer in Answer.objects.order_by("index")] == [1, 1, 1, 1, 2]


def test_a_change_needs_a_reason_and_no_change_makes_no_version(reader):
    assert correct(reason="").version.number == 1
    with pytest.raises(Refused, match="needs a reason"):
        correct(title="Other", reason="")


@pytest.mark.parametrize(
    ("change", "why"),
    [
        ({"task": {"confidence": {"levels": 7}}}, "meaning of stored answers"),
        ({"task": {"confidence": {"low": "Sure", "high": "Unsure"}}}, "one answer's wording to another"),
        ({"profile": role("Resident", "Specialist")}, "give the option a `label`"),
        ({"profile": role({"value": "Resident", "label": "Specalist"}, "Specalist")}, "wording to another"),
        ({"task": {"intermediate": True}}, "meaning of stored answers"),
        ({"seed": 2}, "meaning of stored answers"),
        ({"instructions": "New"}, "adds or removes a step"),
        ({"analysis": {"primary": "accuracy_gain"}}, "stated before launch"),
        ({"rows": case_rows(5)}, "Cases were added"),
        ({"rows": with_cell(2, advice="no")}, "row 4: advice: Plans were drawn"),
        ({"rows": with_cell(0, image="new.png")}, "row 2: image: Readers have answered"),
    ],
)
def test_what_would_alter_stored_answers_is_refused_with_the_reason(reader, change, why):
    with pytest.raises(FaultyStudy, match=why):
        correct(**change)
    study = reader.reader.study
    assert (study.versions.count(), study.draft.revision) == (1, 1)


def test_a_medium_that_no_one_has_answered_on_can_be_replaced(reader):
    assert "new.png" in protocol_of(correct(with_cell(3, image="new.png"))).media


def test_the_truth_is_versioned_apart_even_after_closing(reader):
    close_study(reader.reader.study)
    study = correct(with_cell(1, truth="yes", excluded="Poor quality"), reason="Histology")
    truth = study.truths.latest("number")
    assert (study.versions.count(), truth.number, truth.reason) == (1, 2, "Histology")
    assert (truth.labels["main"]["c1"], truth.excluded) == ("yes", {"main": {"c1": "Poor quality"}})
    assert study.reports.count() == 2
    with pytest.raises(Refused, match="is closed"):
        correct(with_cell(1, truth="yes", excluded="Poor quality"), title="Other")


def test_a_corrected_truth_does_not_change_simulated_advice():
    def advice(study):
        reader = new_reader(study)
        reader.until("initial")
        return {step.case: step.reveals["advice"] for step in reader.reader.steps.filter(key="final")}

    task = {"advice": {"source": "simulated", "accuracy": 0.75}, "explanations": []}
    before = advice(launch_study(task=task, debrief="d"))
    assert advice(load_study(with_cell(1, truth="yes"), task, reason="Panel", debrief="d", title="Other")) == before


def test_an_older_folder_does_not_take_back_a_later_truth(reader):
    correct(with_cell(1, truth="yes", excluded="Blurred"), reason="Histology")
    with pytest.raises(FaultyStudy) as faulty:
        correct(title="Mended")
    assert [(fault.row, fault.key) for fault in faulty.value.faults] == [(3, ("truth",)), (3, ("excluded",))]
    assert correct(with_cell(1, truth="yes", excluded="Blurred"), title="Mended").truths.count() == 2


def test_the_key_of_an_attention_check_is_not_changed_in_silence():
    launch_study(with_cell(0, use="check"))
    with pytest.raises(FaultyStudy, match="row 2: truth: The key"):
        load_study(with_cell(0, use="check", truth="no"), reason="Wrong key")


def test_what_bars_a_launch_loads_as_a_draft_and_bars_no_correction():
    plan = {"primary": "accuracy_final_difference"}
    study = load_plain(analysis=plan)
    assert not review_draft(study).ready
    with pytest.raises(FaultyStudy, match="needs two arms"):
        launch_draft(study)
    checked, draft = check_draft(study)
    checked.excuse()
    launch_protocol(study, protocol_from(checked, draft.media, 1), None)  # As a release without that check did.
    study = load_plain(analysis=plan, consent="I do agree.", reason="A word was missing.")
    assert (study.versions.count(), review_draft(study).ready) == (2, True)


def test_a_correction_cannot_bring_what_would_bar_a_launch():
    launch_study(with_cell(3, image="series/1.png"))
    with pytest.raises(FaultyStudy, match="readers see it in that view"):
        load_study(with_cell(3, image="series", map="series/1.png"), reason="Mended")


def test_a_fault_that_the_study_runs_with_is_excused_in_its_own_place_only():
    rows = with_cell(3, image="series", map="series/1.png")
    study = load_study(rows)
    checked, draft = check_draft(study)
    checked.excuse()
    launch_protocol(study, protocol_from(checked, draft.media, 1), None)
    assert load_study(rows, title="Reworded", reason="A typo").version.number == 2
    rows[2] |= {"image": "other", "map": "other/1.png"}
    with pytest.raises(FaultyStudy) as faulty:
        load_study(rows, title="Reworded", reason="Another film")
    assert {fault.row for fault in faulty.value.faults} == {4}


@pytest.mark.parametrize("change", [{"reason": "As rossi said"}, {"rows": with_cell(1, excluded="Dr Rossi knew it")}])
def test_no_reason_of_a_correction_names_a_reader(change):
    study = launch_plain()
    new_reader(study, name="Anna Rossi")
    with pytest.raises(Refused, match="without a name"):
        load_plain(**{"title": "Reworded", "reason": "A typo", **change})
    assert (study.versions.count(), study.truths.count()) == (1, 1)


def test_a_closed_study_can_still_choose_the_columns_that_it_publishes():
    rows = [row | {"site": "North"} for row in case_rows()]
    close_study(launch_plain(rows))
    study = load_plain(rows, keep_columns=["site"], reason="For the subgroups")
    assert (protocol_of(study).definition.keep_columns, study.reports.count()) == (["site"], 2)
