"""Random sequences of all that can be done to a study, against a plain model of what should remain."""

import csv
import hashlib
import random
from copy import deepcopy
from dataclasses import dataclass, field

import pytest

from studies.definition.case_table.matching import Matching
from studies.definition.faults import FaultyStudy
from studies.drafts.contents import DRAFT_PARTS
from studies.drafts.review import review_draft
from studies.editing import changes, reopening, settling
from studies.editing.truth import TruthUpdate, set_truth
from studies.exports.tables import stream_table
from studies.lifecycle import states
from studies.media.digests import current_digest
from studies.models import Sheet
from studies.readers import enrolment, erasure, roster
from studies.refusals import Refused
from studies.versions.protocols import protocol_of
from tests.colleagues import new_user
from tests.drafting import draft_of, drop, picture
from tests.making import Visitor, new_reader
from tests.post import run_pending_jobs

SEEDS = range(3)
CASES = ("a", "b", "c")
FILMS = ("first film", "second film", "third film", "fourth film")
CODES = ({"1": "yes", "0": "no"}, {"1": "no", "0": "yes"})

ENTERED_VALUES = {"truth": ["yes", "no", ""], "excluded": ["Blurred", ""]}
# The fields of `Content` that each part of a draft holds.
FIELDS_OF_PART = {"design": ["title"], "table": ["sheet", "site", "codes"], "truth": ["entered"], "files": ["films"]}


@dataclass
class Content:
    """What a draft holds, or what is in force. `entered` is by case and column."""

    title: str = "Mine"
    sheet: dict = field(default_factory=lambda: {"a": "1", "b": "0", "c": ""})
    site: str = "North"
    codes: dict = field(default_factory=lambda: CODES[0])
    entered: dict = field(default_factory=dict)
    films: dict = field(default_factory=lambda: dict(zip(CASES, FILMS, strict=False)))

    @property
    def cells(self):
        truth = {(case, "truth"): self.codes.get(code, "") for case, code in self.sheet.items()}
        return truth | {(case, "excluded"): "" for case in CASES} | self.entered


@dataclass
class Person:
    visitor: Visitor
    place: int
    holds_place: bool = True
    finals: dict = field(default_factory=dict)
    excluded: bool = False

    @property
    def finished(self):
        return len(self.finals) == len(CASES)


class Sequence:
    """Each action changes the study and the model alike. One that does not apply now does nothing."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.draft = Content()
        self.in_force = None
        self.at_launch = None
        self.closed = False
        self.people = []
        self.study = changes.create_study(new_user(), "Mine")
        self.edit(tasks=[{"question": "Broken?", "order": "fixed"}], analysis={"exclude": {"unfinished": False}})
        films = {f"Films/{case}.png": picture(film) for case, film in self.draft.films.items()}
        drop(self.study, films)
        self.send_sheet()
        self.send_matching()

    def edit(self, **design):
        draft = draft_of(self.study)
        changes.replace_design(self.study, draft.data | design, draft.revision)

    def send_sheet(self):
        if not self.in_force:
            self.order = self.random.sample(CASES, len(CASES))
        lines = ["ID,File,Histology,AI,Site"]
        for case in self.order:
            histology = self.draft.sheet[case]
            lines.append(f"{case},{case}.png,{histology},yes,{self.draft.site}")
        drop(self.study, {"own.csv": "\n".join(lines)})

    def send_matching(self):
        columns = {"case": "ID", "image": "File", "truth": "Histology", "advice": "AI"}
        matching = Matching(columns=columns, spellings={"main": {"truth": self.draft.codes}})
        changes.set_matching(self.study, matching, draft_of(self.study).revision)

    def settle_disputes(self):
        disputed = review_draft(self.study).questions.disputed
        if not disputed:
            return
        side = self.random.choice(["entered", "table"])
        settling.settle_open_questions(self.study, truth=side)
        for entry in disputed:
            in_table = self.draft.codes[self.draft.sheet[entry.case]]
            assert in_table != self.draft.entered[entry.case, "truth"]
            if side == "table":
                self.draft.entered[entry.case, "truth"] = in_table

    def upload_sheet(self):
        if self.random.random() < 0.3:
            self.draft.site = self.random.choice(["North", "South"])
        else:
            self.draft.sheet[self.random.choice(CASES)] = self.random.choice(["1", "0", ""])
        self.send_sheet()

    def upload_film(self):
        case = self.random.choice(CASES)
        film = self.random.choice(FILMS)
        name = self.random.choice([f"Films/{case}.png", f"{case}.png"])
        drop(self.study, {name: picture(film)})
        if "/" not in name:
            self.check_draft()
            settling.settle_open_questions(self.study, files={name: f"Films/{case}.png"})
        self.draft.films[case] = film

    def match(self):
        self.draft.codes = self.random.choice(CODES)
        self.send_matching()

    def enter_truth(self):
        case = self.random.choice(CASES)
        column = self.random.choice(["truth", "excluded"])
        value = self.random.choice(ENTERED_VALUES[column])
        set_truth(self.study, [TruthUpdate(case, **{column: value})])
        if value != self.draft.cells[case, column]:
            self.draft.entered[case, column] = value

    def reword(self):
        self.draft.title = self.random.choice(["Mine", "Ours"])
        self.edit(title=self.draft.title)

    def launch(self):
        run_pending_jobs("prepare")
        changes.launch_revision(self.study)
        self.in_force = deepcopy(self.draft)
        self.at_launch = self.draft.cells

    def correct(self):
        run_pending_jobs("prepare")
        draft = self.draft
        in_force = self.in_force
        replaced = {case for case in CASES if draft.films[case] != in_force.films[case]}
        answered = {case for person in self.people for case in person.finals}
        new_version = replaced or (draft.title, draft.site) != (in_force.title, in_force.site)
        allowed = not replaced & answered and not (self.closed and new_version)
        assert review_draft(self.study).ready == allowed
        if not allowed:
            with pytest.raises((Refused, FaultyStudy)):
                changes.apply_corrections(self.study, "Mended")
            return
        assert changes.apply_corrections(self.study, "Mended") == bool(new_version or draft.cells != in_force.cells)
        draft.entered |= {cell: value for cell, value in draft.cells.items() if value != self.at_launch[cell]}
        self.in_force = deepcopy(draft)

    def drop_changes(self):
        parts = self.random.choice([DRAFT_PARTS, DRAFT_PARTS, *([part] for part in DRAFT_PARTS)])
        changes.revert_draft(self.study, parts=parts)
        for part in parts:
            for name in FIELDS_OF_PART[part]:
                setattr(self.draft, name, deepcopy(getattr(self.in_force, name)))

    def read_a_case(self):
        if self.closed:
            return
        reading = [person for person in self.people if person.holds_place and not person.finished]
        if not reading or self.random.random() < 0.3:
            reading = [Person(new_reader(self.study), self.lowest_free_place())]
            self.people += reading
        self.answer(self.random.choice(reading))

    def answer(self, person):
        answer = self.random.choice(["yes", "no"])
        assert person.visitor.send(person.visitor.until("final"), answer=answer).status_code == 200
        person.finals[self.order[len(person.finals)]] = answer

    def exclude(self):
        if not self.people:
            return
        person = self.random.choice(self.people)
        roster.exclude_reader(person.visitor.reader, "Too quick")
        person.excluded = True

    def include(self):
        excluded = [person for person in self.people if person.excluded]
        if not excluded:
            return
        person = self.random.choice(excluded)
        if person.finished and not person.holds_place:
            if person.place in self.held_places():
                with pytest.raises(Refused, match="now holds the place"):
                    roster.include_reader(person.visitor.reader)
                return
            person.holds_place = True
        roster.include_reader(person.visitor.reader)
        person.excluded = False

    def held_places(self):
        return {person.place for person in self.people if person.holds_place}

    def lowest_free_place(self):
        place = 0
        while place in self.held_places():
            place += 1
        return place

    def reopen_place(self):
        if not self.people:
            return
        person = self.random.choice(self.people)
        if not person.holds_place or (person.finished and not person.excluded):
            with pytest.raises(Refused):
                enrolment.reopen_place(person.visitor.reader)
            return
        enrolment.reopen_place(person.visitor.reader)
        person.holds_place = False

    def replace_a_finisher(self):
        """Chance alone seldom brings these steps about, on which including a reader again turns."""
        holders = [person for person in self.people if person.holds_place]
        if self.closed or not holders:
            return
        person = self.random.choice(holders)
        while not person.finished:
            self.answer(person)
        roster.exclude_reader(person.visitor.reader, "Too quick")
        enrolment.reopen_place(person.visitor.reader)
        person.excluded = True
        person.holds_place = False

    def erase(self):
        if not self.people:
            return
        person = self.people.pop(self.random.randrange(len(self.people)))
        erasure.erase_reader(person.visitor.reader, None, "Asked for it")

    def close(self):
        if self.closed:
            return
        states.close_study(self.study)
        self.closed = True

    def reopen(self):
        if not self.closed:
            return
        reopening.reopen_study(self.study, "Closed too early")
        self.closed = False

    def check_draft(self):
        found = review_draft(self.study)
        assert cells_of(found.checked.cases) == self.draft.cells
        assert {(case["site"], case["image"]) for case in found.checked.cases} == {
            (self.draft.site, f"Films/{case}.png") for case in CASES
        }
        assert found.draft.data["title"] == self.draft.title
        files = dict(self.study.sources.filter(path__in=found.paths).values_list("path", "digest"))
        assert files == {f"Films/{case}.png": digest_of(film) for case, film in self.draft.films.items()}
        assert Sheet.objects.get().matching["spellings"]["main"]["truth"] == self.draft.codes

    def check_in_force(self):
        self.study.refresh_from_db()
        assert (self.study.title, self.study.state == "closed") == (self.in_force.title, self.closed)
        protocol = protocol_of(self.study)
        assert protocol.media == {f"Films/{case}.png": medium_of(film) for case, film in self.in_force.films.items()}
        assert self.exported_decisions() == self.expected_decisions()
        holders = self.study.readers.filter(holds_place=True).values_list("pseudonym", "place")
        assert set(holders) == {(one.visitor.reader.pseudonym, one.place) for one in self.people if one.holds_place}
        truth = self.study.truths.latest("number")
        stored = {"truth": truth.labels.get("main", {}), "excluded": truth.excluded.get("main", {})}
        for (case, column), value in self.in_force.cells.items():
            assert stored[column].get(case, "") == value

    def exported_decisions(self):
        decisions = set()
        for row in csv.DictReader(stream_table(self.study, "decisions.csv")):
            case = self.order[int(row["position"]) - 1]
            decisions.add((row["reader"], case, row["truth"], row["final"]))
        return decisions

    def expected_decisions(self):
        cells = self.in_force.cells
        decisions = set()
        for person in self.people:
            for case, answer in person.finals.items():
                if not person.excluded and not cells[case, "excluded"]:
                    decisions.add((person.visitor.reader.pseudonym, case, cells[case, "truth"], answer))
        return decisions

    def run(self, actions, rounds):
        """Each action comes once in a round, so that a short sequence has them all."""
        for _ in range(rounds):
            for action in self.random.sample(actions, len(actions)):
                print(action.__name__)  # A failure shows what led to it.
                action()
                self.settle_disputes()
                self.check_draft()
                if self.in_force:
                    self.check_in_force()


def cells_of(cases):
    cells = {}
    for case in cases:
        cells[case.id, "truth"] = case.truth
        cells[case.id, "excluded"] = case.exclusion
    return cells


def digest_of(film):
    return hashlib.sha256(picture(film)).hexdigest()


def medium_of(film):
    return current_digest(hashlib.sha256(b"1" + bytes.fromhex(digest_of(film))).hexdigest())


@pytest.mark.parametrize("seed", SEEDS)
def test_no_action_takes_back_other_work(db, seed):
    do = Sequence(seed)
    drafting = [do.upload_sheet, do.upload_film, do.match, do.enter_truth, do.enter_truth, do.reword]
    do.run(drafting, rounds=2)
    do.launch()
    correcting = [do.correct, do.correct, do.correct, do.drop_changes, do.drop_changes]
    running = [do.read_a_case, do.read_a_case, do.read_a_case, do.exclude, do.include, do.erase]
    replacing = [do.reopen_place, do.replace_a_finisher, do.include]
    do.run([*drafting, *correcting, *running, *replacing, do.close, do.reopen, do.reopen], rounds=3)
