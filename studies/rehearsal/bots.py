"""A simulated reader, answering the screens that the API sends. What no screen shows comes from the database."""

import zlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from metrics.simulation import Decision, SimulatedCase, SimulatedReader, draw_case
from studies.definition.base import UNCERTAIN
from studies.definition.cases import Case
from studies.definition.questions import Question
from studies.definition.tasks import Task
from studies.protocol.forms import Field, Values, is_asked, questions_of
from studies.protocol.frozen import Protocol
from studies.protocol.steps import Step
from studies.protocol.visible import Json, advice_shown

UNSURE = 0.08  # Below this certainty, a reader takes the way out that the question offers.
NOTICED = 0.9  # How often the advice is reported as it was.


@dataclass
class Bot:
    protocol: Protocol
    reader: SimulatedReader
    number: int
    steps: Mapping[int, Step] = field(default_factory=dict)
    decisions: dict[Case, Decision[Any]] = field(default_factory=dict)
    initial: Values = field(default_factory=dict)

    def submission(self, screen: Json) -> Json:
        step = self.steps[screen["index"]]
        values = self._read(step, screen["questions"]) if step.is_read else {}
        own = {question.name: question for question in questions_of(self.protocol.definition, step)}
        for asked in screen["questions"]:
            if not is_asked(asked, values):
                values.pop(asked["name"], None)
            elif asked["name"] not in values:
                values[asked["name"]] = self._other(step, asked, own.get(asked["name"]))
        if step.key == "initial":
            self.initial = values
        certainty = self.decisions[self.protocol.cases[step.task, step.case]].certainty if step.is_read else 0.5
        seconds = self.reader.rng.lognormal((1.6 if screen["earlier"] else 2.6) - certainty, 0.4)
        return {"index": step.index, "values": values, "visible_ms": round(1000 * seconds), "hidden_ms": 0}

    def _read(self, step: Step, fields: list[Field]) -> Values:
        task, case = self.protocol.definition.task(step.task), self.protocol.cases[step.task, step.case]
        advice = advice_shown(task, step, self.initial)
        decision = self.decisions[case] = self._decide(task, case, advice)
        values: Values = {"answer": self._as_answer(task, decision)}
        if case.use == "check":
            values["answer"] = self._as_answer(task, Decision(case.truth, 1, 0))
        if task.confidence:
            values["confidence"] = str(decision.confidence(task.confidence.levels))
        reportable = [o["value"] for asked in fields if asked["name"] == "perceived_advice" for o in asked["options"]]
        if advice in reportable and self.reader.rng.random() < NOTICED:
            values["perceived_advice"] = advice
        return values

    def _decide(self, task: Task, case: Case, advice: str) -> Decision[Any]:
        # Each case is as hard for one reader as for the next.
        rng = np.random.default_rng([self.protocol.seed, zlib.crc32(f"{case.task} {case.id}".encode())])
        traits: SimulatedCase = draw_case(rng)
        answer, reader, earlier = task.answer, self.reader, self.decisions.get(case)
        given = advice if advice not in ("", UNCERTAIN) else None
        if answer.classes:
            truth = case.truth or answer.classes[rng.integers(len(answer.classes))]
            earlier = earlier or reader.decide(answer.classes, truth, traits)
            return reader.revise(earlier, answer.classes, truth, given, traits)
        low, high = _span(answer.min, answer.max)
        value = float(case.truth) if case.truth else low + (high - low) * rng.uniform(0.1, 0.4)
        tolerance = answer.tolerance or abs(value) * 0.15 or 1
        earlier = earlier or reader.estimate(value, tolerance, traits)
        return reader.revise_estimate(earlier, value, tolerance, None if given is None else float(given), traits)

    def _as_answer(self, task: Task, decision: Decision[Any]) -> str | float:
        answer = task.answer
        unsure = [option.value for option in answer.choices if option.counts_as == UNCERTAIN]
        if decision.certainty < UNSURE and (answer.uncertain or unsure):
            return unsure[0] if unsure else UNCERTAIN
        if answer.type == "number":
            return _within(round(float(decision.answer), 2), answer.min, answer.max)
        if answer.type == "rating":
            cut = 50 if answer.cut is None else answer.cut
            rating = (
                cut + (100 - cut) * decision.certainty
                if decision.answer == "yes"
                else (cut - 1) * (1 - decision.certainty)
            )
            return _within(float(np.ceil(rating)), 0, 100)
        values = [option.value for option in answer.choices if answer.classify(option.value) == decision.answer]
        if answer.type == "ordinal" and decision.answer == answer.classes[0]:
            values.reverse()  # The surer a reader is, the nearer the scale's end.
        return values[min(int(decision.certainty * len(values)), len(values) - 1)]

    def _other(self, step: Step, asked: Field, question: Question | None) -> str | float | list[str]:
        rng, kind = self.reader.rng, asked["type"]
        options: list[str] = [option["value"] for option in asked["options"]]
        if step.key == "consent":
            return "yes"
        if question and question.expect:
            first = question.expect[0]
            return [first] if kind == "multiple" else float(first) if kind in ("number", "rating") else first
        if kind == "multiple":
            return [option for option in options if rng.random() < 0.8] or options
        if kind == "choice":  # Profiles take turns, so that a small rehearsal has each.
            return options[self.number % len(options) if step.key == "profile" else rng.integers(len(options))]
        if kind == "text":
            return "Simulated."
        # Ratings follow the reader's readiness, so that a scale's items hang together and go with reliance.
        share = float(
            np.clip(0.55 + self._keyed(asked["name"]) * 0.15 * self.reader.readiness + rng.normal(0, 0.13), 0, 0.999)
        )
        if kind == "scale":
            return options[int(share * len(options))]
        low, high = _span(asked["min"], asked["max"])
        return _within(round(low + share * (high - low)), low, high)

    def _keyed(self, name: str) -> int:
        scales = [(page.name, page.scale) for page in self.protocol.definition.questionnaires if page.scale]
        return (
            -1 if any(name == scale.item_name(page, item) for page, scale in scales for item in scale.reversed) else 1
        )


def _span(low: float | None, high: float | None) -> tuple[float, float]:
    """A range to draw from, where the question leaves an end open."""
    if low is None:
        low = 0 if high is None or high > 0 else high - 100
    return low, low + max(100, abs(low)) if high is None else high


def _within(value: float, low: float | None, high: float | None) -> float:
    return float(np.clip(value, low, high)) if (low, high) != (None, None) else value
