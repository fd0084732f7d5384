import csv
import json
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC

import pytest
from django.db import connection

from studies.exports.decisions import UNFINISHED, DecisionTable
from studies.exports.snapshot import take_snapshot
from studies.exports.tables import TABLES, stream_table, write_tables
from studies.models import Reader
from tests.making import case_rows, first_values, launch_plain, launch_study, load_plain, new_reader

pytestmark = pytest.mark.django_db
FIXED = {"order": "fixed"}


def table(study, name="decisions.csv", **include):
    return list(csv.DictReader(stream_table(study, name, **include)))


def pick(rows, *columns):
    return [tuple(row[column] for column in columns) for row in rows]


def by_stage(**stages):
    return lambda step: stages.get(step["key"], {})


def test_a_row_holds_what_the_reader_saw_and_said():
    further = {"final": [{"name": "useful", "text": "Useful?", "type": "scale", "dont_know": "No idea"}]}
    profile = [
        {"name": "role", "text": "?", "options": ["resident", "other"]},
        {"name": "who", "text": "?", "type": "text"},
    ]
    rows = [case_rows()[3] | {"site": "north", "patient": "p1", "sure": "91%"}]
    task = {"questions": further, "intermediate": True, "advice": {"confidence": "sure"}}
    study = launch_study(rows, task, profile=profile, keep_columns=["case", "site"])
    reader = new_reader(study, name="Reader one", email="one@example.org", attributes={"site": "south", "years": "3"})
    stages = {"initial": {"answer": "no", "confidence": "4"}, "final": {"confidence": "2", "useful": "uncertain"}}
    reader.until(decide=by_stage(**stages), visible_ms=1234)
    assert table(study) == [
        {
            **{"reader": "R001", "case": "c3", "truth": "no", "advice": "yes", "advice_confidence": "91%"},
            **{"initial": "no", "initial_confidence": "4", "initial_seconds": "1.234"},
            **{"intermediate": "yes", "intermediate_confidence": "1", "intermediate_seconds": "1.234"},
            **{"final": "yes", "final_confidence": "2", "final_seconds": "1.234", "final_useful": "uncertain"},
            **{"support": "XAI", "design": "sequential", "arm": "all", "position": "1", "version": "1"},
            **{"simulated": "false", "role": "resident", "site": "north", "patient": "anon-p001"},
            **{"invited_site": "south", "years": "3"},
        }
    ]
    everything = "".join(line for name in TABLES for line in stream_table(study, name))
    assert not any(secret in everything for secret in ("Reader one", "example.org", reader.reader.token))


@pytest.mark.parametrize(
    ("flow", "expected"),
    [
        ("separate", ("no", "yes", "yes", "XAI", "separate")),
        ("unaided", ("", "", "no", "none", "sequential")),
        ("ai_first", ("", "yes", "yes", "XAI", "sequential")),
    ],
)
def test_each_flow_gives_one_row_a_case(flow, expected):
    rows = [row | {"advice": "yes"} for row in case_rows()]
    task = {"explanations": []} if flow == "unaided" else {}
    study = launch_study(rows, task, arms=[{"name": "a", "flow": flow}], schedule={"batches": 2})
    new_reader(study).until(decide=by_stage(initial={"answer": "no"}))
    assert pick(table(study), "initial", "advice", "final", "support", "design") == [expected] * 4


def test_separate_reads_pair_up_by_case_and_not_by_order():
    study = launch_study(case_rows(8), arms=[{"name": "a", "flow": "separate"}], task={"confidence": {"levels": 8}})
    reader = new_reader(study)

    def name_the_case(step):
        return (
            {"confidence": str(int(reader.reader.steps.get(index=step["index"]).case[1]) + 1)} if step["case"] else {}
        )

    reader.until(decide=name_the_case)
    orders = [[row["case"] for row in table(study, "steps.csv") if row["step"] == key] for key in ("initial", "final")]
    assert orders[0] != orders[1]
    assert sorted(pick(table(study), "case", "initial_confidence", "final_confidence")) == [
        (f"c{n}", str(n + 1), str(n + 1)) for n in range(8)
    ]


def test_answers_are_mapped_to_classes_and_kept_as_given():
    options = [{"value": v, "counts_as": c} for v, c in (("benign", "no"), ("unclear", "uncertain"), ("cancer", "yes"))]
    study = launch_study(case_rows(1), {"answer": {"type": "ordinal", "options": options, "positive": "yes"}})
    new_reader(study).until(
        decide=by_stage(initial={"answer": "unclear", "confidence": None}, final={"answer": "cancer"})
    )
    columns = [f"{stage}{end}" for stage in ("initial", "final") for end in ("", "_answer", "_score")]
    assert pick(table(study), *columns) == [("uncertain", "unclear", "2", "yes", "cancer", "3")]


def test_withheld_advice_is_empty_and_practice_never_enters():
    rows = [{**case_rows()[0], "case": use, "use": use} for use in ("practice", "check")] + case_rows()
    study = launch_study(rows, {"advice": {"withhold": 0.5}})
    new_reader(study).until()
    assert (
        sorted((row["support"], bool(row["advice"])) for row in table(study))
        == [("XAI", True)] * 2 + [("none", False)] * 2
    )
    assert {row["use"] for row in table(study, "steps.csv")} == {"", "study", "practice", "check"}


def test_what_is_left_out_is_exported_apart_with_its_reason():
    rows = [row | {"excluded": "Blurred" if row["case"] == "c3" else "no"} for row in case_rows()]
    study = launch_study(rows, FIXED, analysis={"exclude": {"faster_than_seconds": 2}})
    good, stopped, hasty, barred = (new_reader(study) for _ in range(4))
    good.until(), hasty.until(visible_ms=1500), barred.until(), stopped.until("final")
    stopped.send(), stopped.send()
    Reader.objects.filter(pk=barred.reader.pk).update(excluded="Saw the truth")
    assert pick(table(study), "reader", "case") == [("R001", "c0"), ("R001", "c1"), ("R001", "c2")]
    assert dict(pick(table(study, "left_out.csv"), "reader", "left_out")) == {
        "R001": "the case was excluded",
        "R002": "the reader did not finish the task",
        "R003": "the reader answered too fast",
        "R004": "the reader was excluded",
    }
    assert len(table(study, with_excluded=True)) == 9
    assert pick(table(study, with_unfinished=True), "reader", "case")[3:] == [("R002", "c0")]


def test_typed_text_stays_text_and_the_codebook_names_every_column():
    study = launch_study(
        case_rows(1), after=[{"name": "end", "questions": [{"name": "note", "text": "Notes?", "type": "text"}]}]
    )
    reader = new_reader(study)
    reader.send(reader.until("questionnaire"), note="=1+1")
    reader.post("events", {"index": 1, "events": [{"type": "slip", "note": "I meant no"}]})
    assert table(study, "questionnaires.csv")[0]["note"] == "'=1+1"
    assert [(e["index"], e["type"], json.loads(e["details"])) for e in table(study, "events.csv")] == [
        ("1", "slip", {"note": "I meant no"})
    ]
    described = pick([row for row in table(study, "codebook.csv") if row["meaning"]], "table", "column")
    for name in TABLES.keys() - {"codebook.csv", "left_out.csv"}:
        assert [column for file, column in described if file == name] == next(csv.reader(stream_table(study, name)))


def test_times_are_in_utc_and_events_in_their_order(settings):
    settings.TIME_ZONE = "Asia/Kolkata"
    study = launch_plain(case_rows(1))
    reader = new_reader(study)
    reader.until("initial")
    reader.post("events", {"index": 1, "events": [{"type": "open"}, {"type": "pause"}]})
    events = [{"type": "zoom", "at_ms": 20, "factor": 2}, {"type": "pan", "at_ms": 10}]
    reader.post("answers", {"index": 1, "values": first_values(reader.step), "events": events})
    reader.post("events", {"index": 0, "events": [{"type": "slip"}]})
    reader.post("events", {"index": 1, "events": [{"type": "slip"}]})
    assert pick(table(study, "events.csv"), "index", "type", "at_ms", "details") == [
        *(("0", "slip", "", "{}"), ("1", "open", "", "{}"), ("1", "pause", "", "{}")),
        *(("1", "zoom", "20", '{"factor": 2}'), ("1", "pan", "10", "{}"), ("1", "slip", "", "{}")),
    ]
    stored = reader.reader.answers.order_by("index").values_list("answered_at", flat=True)
    consented, answered = (time.astimezone(UTC).isoformat(timespec="microseconds") for time in stored)
    assert pick(table(study, "steps.csv"), "reached_at", "answered_at") == [("", consented), (consented, answered)]
    assert pick(table(study, "readers.csv"), "consented_at", "consent_version") == [(consented, "1")]
    assert table(study, "events.csv")[3]["received_at"] == answered


def test_tables_written_side_by_side_are_those_streamed_one_by_one(tmp_path):
    study = launch_plain(profile=[{"name": "role", "text": "Role?", "options": ["nurse", "doctor"]}])
    new_reader(study).until(), new_reader(study).until("final"), new_reader(study)
    with take_snapshot(study) as moment:
        decisions = DecisionTable(moment)
        write_tables({tmp_path / name: make(decisions) for name, make in TABLES.items()}, moment.records())
    assert decisions.counts == {"": {("R001", "main"): 4}, UNFINISHED: {("R002", "main"): 1}}
    for name in TABLES:
        assert (tmp_path / name).read_bytes().decode() == "".join(stream_table(study, name))


@pytest.mark.django_db(transaction=True)
def test_a_table_is_of_one_moment_while_readers_go_on():
    def finish():
        second.until()
        connection.close()

    study = launch_study()
    first, second = new_reader(study), new_reader(study)
    first.until(), second.until("final")
    lines = stream_table(study, "steps.csv")
    header = next(lines)
    with ThreadPoolExecutor(1) as thread:
        thread.submit(finish).result()
    assert len(list(csv.DictReader([header, *lines]))) == 9 + 2
    assert len(table(study, "steps.csv")) == 9 + 9


def test_the_plans_number_of_failed_checks_leaves_a_reader_out():
    checks = [{"name": name, "text": "Pick a", "options": ["a", "b"], "expect": ["a"]} for name in ("one", "two")]
    plan = {"exclude": {"failed_checks": 2}}
    study = launch_plain(case_rows(1), after=[{"name": "end", "questions": checks}], analysis=plan)
    new_reader(study).until(decide=by_stage(questionnaire={"one": "b"}))
    new_reader(study).until(decide=by_stage(questionnaire={"one": "b", "two": "b"}))
    assert pick(table(study), "reader") == [("R001",)]
    assert pick(table(study, "left_out.csv"), "reader", "left_out") == [("R002", "the reader failed attention checks")]


def test_tasks_share_columns_and_each_keeps_its_own_truth_and_scores():
    grades = {"type": "ordinal", "options": ["severe", "mild", "none"], "positive": "severe"}
    tasks = [
        {"name": "break", "question": "Broken?", "confidence": None},
        {"name": "grade", "question": "How bad?", "answer": grades},
    ]
    rows = [
        {"task": "break", "case": "c1", "truth": "no", "advice": "yes", "image": "a.png"},
        {"task": "grade", "case": "c1", "truth": "mild", "advice": "none", "image": "a.png"},
    ]
    study = launch_study(rows, tasks=tasks)
    new_reader(study).until()
    # The positive grade is listed first, so the scores run the other way: the highest is the most positive.
    assert pick(table(study), "task", "truth", "advice", "final", "final_score", "final_confidence", "position") == [
        ("break", "no", "yes", "yes", "", "", "1"),
        ("grade", "mild", "none", "severe", "3", "1", "1"),
    ]
    coding = dict(pick(table(study, "codebook.csv"), "column", "values"))
    assert coding["final"] == "yes; no / severe; mild; none"


def test_ticked_options_share_a_cell_and_what_is_not_known_stays_empty():
    profile = [{"name": "reads", "text": "?", "type": "multiple", "options": ["ct", "mri", "xray"]}]
    study = launch_plain(case_rows(1), profile=profile)
    reader = new_reader(study, attributes={"tpa_1": "7"})
    reader.until(decide=by_stage(profile={"reads": ["xray", "ct"]}), visible_ms=None)
    new_reader(study).send(consent="no")
    # Under its own name, the analysis would take the attribute for an item of the trust scale.
    assert pick(table(study), "reads", "final_seconds", "invited_tpa_1") == [("ct | xray", "", "7")]
    assert pick(table(study, "readers.csv"), "state", "consent_version") == [("finished", "1"), ("declined", "")]


def test_the_truth_is_that_of_its_latest_revision():
    study = launch_plain(case_rows(1))
    new_reader(study).until()
    load_plain([case_rows(1)[0] | {"truth": "no"}], reason="The follow-up was clear")
    assert pick(table(study), "truth", "advice") == [("no", "yes")]


def test_a_reader_is_too_fast_by_their_first_decisions_alone():
    study = launch_plain(case_rows(1), analysis={"exclude": {"faster_than_seconds": 2}})
    for initial_ms, final_ms in ((2000, 100), (1999, 9000)):
        reader = new_reader(study)
        reader.send(reader.until("initial"), visible_ms=initial_ms)
        reader.send(visible_ms=final_ms)
    assert pick(table(study), "reader") == [("R001",)]
