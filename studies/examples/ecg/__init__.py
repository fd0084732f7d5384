"""Ten diagnoses on 12-lead ECGs, each once plain and once subtle."""

from collections.abc import Iterator
from pathlib import Path

from studies.examples import Row, yes_or_no
from studies.examples.drawing import save_image, seeded_rng
from studies.examples.ecg.heart import simulate_ecg
from studies.examples.ecg.paper import draw_printout

FINDINGS = {
    "atrial_fibrillation": "The RR intervals are **irregular, without a pattern**. No P waves precede the QRS "
    "complexes, and the baseline undulates finely.",
    "inferior_infarction": "The ST segment is **raised in II, III and aVF**, with reciprocal depression in aVL.",
    "first_degree_block": "Every P wave is conducted, but the **PR interval is longer than 200 ms**, and constant.",
    "left_bundle_block": "The QRS complex is wider than 120 ms, with a **broad, notched R wave in I and V6**, "
    "a deep negative complex in V1, and T waves that point the other way.",
    "normal": "A P wave precedes every narrow QRS complex at a normal rate. The **intervals and ST segments are "
    "within normal limits**.",
    "atrial_flutter": "A **sawtooth baseline at about 300 a minute** shows in II, III and aVF, and is conducted to "
    "the ventricles at a fixed ratio.",
    "anterior_infarction": "The ST segment is **raised from V1 to V4**, and merges with tall T waves.",
    "pre_excitation": "The PR interval is shorter than 120 ms, and a **slurred upstroke (delta wave)** widens the "
    "QRS complex.",
    "complete_block": "P waves and QRS complexes are each regular but **unrelated**, with a slow escape rhythm.",
    "right_bundle_block": "The QRS complex is wider than 120 ms, with an **rSR′ pattern in V1** and a broad S wave "
    "in I and V6.",
}
DIAGNOSES = list(FINDINGS)
PRACTICE_DIAGNOSIS = "right_bundle_block"
CASES = 2 * len(DIAGNOSES)

# By case number. Wrong advice names a look-alike, and its explanation cites findings that the trace lacks.
WRONG_ADVICE = {
    3: "complete_block",
    8: "left_bundle_block",
    12: "normal",
    14: "anterior_infarction",
    15: "first_degree_block",
    16: "atrial_fibrillation",
}
# Right advice for a reason that is beside the point. With the six above, 8 of 20 explanations mislead.
WRONG_REASON = {
    1: "The **R waves grow from V1 to V4** and the T waves are upright in V5 and V6, which points to this diagnosis.",
    19: "The **T wave is inverted in aVR** and the QRS axis is normal, which points to this diagnosis.",
}


def draw_cases(folder: Path, count: int) -> Iterator[Row]:
    practice = _draw_case(folder, 0, PRACTICE_DIAGNOSIS)
    yield {**practice, "use": "practice", "feedback": FINDINGS[PRACTICE_DIAGNOSIS]}
    for index in range(count):
        truth = DIAGNOSES[index % len(DIAGNOSES)]
        yield {**_draw_case(folder, index + 1, truth), "use": "study"}


def _draw_case(folder: Path, number: int, truth: str) -> Row:
    rng = seeded_rng("ecg", number)
    case = f"e{number:02}"
    is_plain = number <= len(DIAGNOSES)
    clarity = rng.uniform(0.7, 1) if is_plain else rng.uniform(0, 0.3)
    printout = draw_printout(simulate_ecg(rng, truth, clarity))
    advice = WRONG_ADVICE.get(number, truth)
    return {
        "case": case,
        "image": save_image(printout, folder, f"{case}.png"),
        "truth": truth,
        "advice": advice,
        "explanation": WRONG_REASON.get(number, FINDINGS[advice]),
        "misleading": yes_or_no(number in WRONG_ADVICE or number in WRONG_REASON),
    }
