"""Readers enrol and answer in this process, without HTTP."""

from collections.abc import Iterator
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import NamedTuple

from PIL import Image

from benchmarks import otree
from benchmarks.measuring import Stopwatch
from benchmarks.study_folders import write_case_table, write_definition
from benchmarks.targets import Figure
from studies.editing.loading import load_folder
from studies.lifecycle.states import launch_draft
from studies.protocol.submissions import Submission
from studies.readers.enrolment import invite_readers
from studies.readers.invitees import Invitee
from studies.reading.answering import store_answer
from studies.reading.current_screen import current_screen

READERS = 274
CASES = 90
LARGE_CASES = 10 * CASES
STEPS_A_CASE = 2
CONSENT = {"consent": "yes"}
DECISION = {"answer": "yes", "confidence": "3"}


class Enrolment(NamedTuple):
    seconds: float
    tokens: list[str]


def measure_enrolment() -> Iterator[Figure]:
    usual = _launch_and_enrol("enrolment", CASES)
    otree_seconds = otree.setup_seconds(READERS, CASES)
    yield Figure(f"launch and enrol {READERS} readers × {CASES} cases", usual.seconds, "s")
    yield Figure("oTree sets up the same", otree_seconds, "s")
    yield Figure("our time over oTree's", usual.seconds / otree_seconds, "×", at_most=0.5)
    large = _launch_and_enrol("enrolment-large", LARGE_CASES)
    yield Figure(f"{LARGE_CASES} cases over {CASES}", large.seconds / usual.seconds, "×", at_most=12)
    yield from _measure_steps(usual_token=usual.tokens[0], large_token=large.tokens[1], late_token=large.tokens[0])


def _measure_steps(usual_token: str, large_token: str, late_token: str) -> Iterator[Figure]:
    """Three readers: of the usual study, of the large one, and of the large one near its end."""
    head_start = STEPS_A_CASE * (LARGE_CASES - CASES)
    for index in range(1, head_start + 1):
        _time_step(late_token, index, DECISION)

    # They take turns, so that whatever else the machine does weighs on all three alike.
    usual = []
    large = []
    late = []
    for index in range(1, STEPS_A_CASE * CASES):
        usual.append(_time_step(usual_token, index, DECISION))
        large.append(_time_step(large_token, index, DECISION))
        late.append(_time_step(late_token, head_start + index, DECISION))
    yield Figure("a step, without HTTP (median)", 1000 * median(usual), "ms")
    yield Figure("a step in a study ten times the size, over that", median(large) / median(usual), "×", at_most=1.2)
    late_name = f"a step past position {head_start:,}, over an early one"
    yield Figure(late_name, median(late) / median(large), "×", at_most=1.2)


def _launch_and_enrol(name: str, cases: int) -> Enrolment:
    with TemporaryDirectory() as folder:
        _write_study(Path(folder), name, cases)
        study, _ = load_folder(Path(folder))
    stopwatch = Stopwatch()
    launch_draft(study)
    tokens = [str(reader.token) for reader in invite_readers(study, [Invitee()] * READERS)]
    for token in tokens:
        _time_step(token, 0, CONSENT)
    return Enrolment(stopwatch.seconds, tokens)


def _time_step(token: str, index: int, values: dict[str, str]) -> float:
    """Store an answer and make the next screen."""
    stopwatch = Stopwatch()
    position = store_answer(token, Submission(index=index, values=dict(values)))
    current_screen(position)
    return stopwatch.seconds


def _write_study(folder: Path, name: str, cases: int) -> None:
    """The costliest kind of plan to draw: simulated advice, counterbalanced support, random order."""
    task = {
        "question": "Is there a lesion?",
        "advice": {"source": "simulated", "sensitivity": 0.86, "specificity": 0.75},
        "explanations": [{"kind": "text", "column": "why_{advice}"}],
    }
    definition = {
        "name": name,
        "title": name,
        "consent": "I agree.",
        "debrief": "The AI was simulated.",
        "tasks": [task],
        "arms": [{"name": "all", "support": ["AI", "XAI"]}],
    }
    write_definition(folder, definition)
    Image.new("L", (8, 8)).save(folder / "image.png")
    rows = []
    for case in range(cases):
        truth = "no" if case % 2 else "yes"
        rows.append([case, truth, "image.png", "A lesion.", "No lesion."])
    write_case_table(folder, ["case", "truth", "image", "why_yes", "why_no"], rows)
