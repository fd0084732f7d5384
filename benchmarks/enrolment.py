"""Launching and enrolling beside oTree's set-up, and whether a step's cost grows with position or size."""

import csv
import statistics
import time
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image

from benchmarks.targets import Figure
from harness.home import throwaway_home
from studies import local
from studies.definition.study_file import yaml_text

READERS, CASES = 274, 90
LARGE = 10 * CASES


def write_study(folder: Path, name: str, cases: int) -> Path:
    """The costliest kind of plan to draw: simulated advice, counterbalanced support, random order."""
    task = {
        "question": "Is there a lesion?",
        "advice": {"source": "simulated", "sensitivity": 0.86, "specificity": 0.75},
        "explanations": [{"kind": "text", "column": "why_{advice}"}],
    }
    study = {"name": name, "title": name, "consent": "I agree.", "debrief": "The AI was simulated.", "tasks": [task]}
    (folder / "study.yaml").write_text(yaml_text.dump(study | {"arms": [{"name": "all", "support": ["AI", "XAI"]}]}))
    Image.new("L", (8, 8)).save(folder / "image.png")
    with (folder / "cases.csv").open("w", newline="") as file:
        rows = ([case, ("yes", "no")[case % 2], "image.png", "A lesion.", "No lesion."] for case in range(cases))
        csv.writer(file).writerows([["case", "truth", "image", "why_yes", "why_no"], *rows])
    return folder


def measure() -> Iterator[Figure]:
    throwaway_home()
    with local.database(), TemporaryDirectory() as folder:
        from benchmarks import otree
        from studies.editing.loading import load
        from studies.lifecycle.states import launch
        from studies.protocol.submissions import Submission
        from studies.readers.enrolment import invite_readers
        from studies.readers.invitees import Invitee
        from studies.reading.answering import store_answer
        from studies.reading.current_screen import current_screen

        def step(token: str, index: int, **values: str) -> float:
            started = time.perf_counter()
            current_screen(store_answer(token, Submission(index=index, values=dict(values))))
            return time.perf_counter() - started

        def set_up(name: str, cases: int) -> tuple[float, list[str]]:
            study, _ = load(write_study(Path(folder), name, cases))
            started = time.perf_counter()
            launch(study)
            tokens = [str(reader.token) for reader in invite_readers(study, [Invitee()] * READERS)]
            for token in tokens:
                step(token, 0, consent="yes")
            return time.perf_counter() - started, tokens

        ours, small = set_up("enrolment", CASES)
        theirs = otree.setup_seconds(READERS, CASES)
        yield Figure(f"launch and enrol {READERS} readers × {CASES} cases", ours, "s")
        yield Figure("oTree sets up the same", theirs, "s")
        yield Figure("our time over oTree's", ours / theirs, "×", at_most=0.5)
        larger, large = set_up("enrolment-large", LARGE)
        yield Figure(f"{LARGE} cases over {CASES}", larger / ours, "×", at_most=12)

        # Taken in turns, so that whatever else the machine does weighs on all three alike.
        decision = {"answer": "yes", "confidence": "3"}
        far = 2 * (LARGE - CASES)
        for index in range(1, far + 1):
            step(large[0], index, **decision)
        places = ((small[0], 0), (large[1], 0), (large[0], far))
        times = [[step(token, at + index, **decision) for token, at in places] for index in range(1, 2 * CASES)]
        usual, in_large, late = map(statistics.median, zip(*times, strict=True))
        yield Figure("a step, without HTTP (median)", 1000 * usual, "ms")
        yield Figure("a step in a study ten times the size, over that", in_large / usual, "×", at_most=1.2)
        yield Figure(f"a step past position {far:,}, over an early one", late / in_large, "×", at_most=1.2)
