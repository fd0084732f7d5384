"""The blind. `screen` alone decides what a reader can get at a step: the page's content and the media alike."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from studies.definition import cells
from studies.definition.base import UNCERTAIN
from studies.definition.cases import Case
from studies.definition.tasks import ADVICE, Explanation, Fact, Task, column_for

from .forms import Values, decision_in, form
from .frozen import Protocol
from .markup import cell_html, html, literal, written_number
from .steps import Step

Json = dict[str, Any]


def blank(index: int, kind: str, key: str) -> Json:
    """A screen that shows nothing of any case."""
    absent = dict.fromkeys(("opens_at", "deadline", "sitting", "progress", "completion", "case", "advice", "feedback"))
    empty: Json = {name: [] for name in ("questions", "next", "explanations", "earlier")}
    return {"index": index, "kind": kind, "key": key, "title": "", "html": "", "minimum_seconds": 0, **absent, **empty}


@dataclass
class Visible:
    """`media` holds the hash behind each address in `content`, and nothing else can be fetched."""

    protocol: Protocol
    base: str
    content: Json
    media: dict[str, str] = field(default_factory=dict)
    advice: str = ""

    @property
    def play_limits(self) -> dict[str, int]:
        """The most plays of each of the case's own views that has a limit, by address."""
        views = self.content["case"]["views"] if self.content["case"] else []
        return {view["url"].removeprefix(self.base): view["max_plays"] for view in views if view["max_plays"]}

    @property
    def clips_to_play(self) -> list[str]:
        """A limited clip shows nothing until it is played, so no decision is taken before that."""
        if self.content["kind"] != "read":
            return []
        manifests = self.protocol.manifests
        return [address for address in self.play_limits if manifests[self.media[address]]["kind"] == "clip"]

    def offer(self, turn: int, slot: str, cell: str, label: str = "", max_plays: int | None = None) -> Json:
        address = f"{turn}/{slot}/"
        digest = self.media[address] = self.protocol.media[cells.path(cell)]
        manifest = self.protocol.manifests[digest]
        return {"label": label, "url": self.base + address, "manifest": manifest, "max_plays": max_plays}

    def plain(self, turn: int, case: Case) -> list[Json]:
        views = enumerate(self.protocol.definition.task(case.task).views)
        return [self.offer(turn, f"view{at}", case[view.column], view.label, view.max_plays) for at, view in views]

    def label(self, task: Task, value: str | float) -> str:
        """An answer, the advice or the truth in the reader's words."""
        answer = task.answer
        if isinstance(value, str) and (answer.type != "number" or value == UNCERTAIN):
            return answer.label(value)
        return f"{written_number(float(value), self.protocol.definition.language)} {answer.unit}".strip()


def visible_at(protocol: Protocol, step: Step, earlier: Mapping[str, Values], base: str = "") -> Visible:
    """`earlier` has the answers already given in this turn, by step key; `base` starts each media address."""
    kind = "read" if step.is_read else "feedback" if step.key == "feedback" else "page"
    shown = Visible(protocol, base, blank(step.index, kind, step.key))
    if step.case:
        _case(shown, step, earlier)
    else:
        shown.content |= _page(protocol, step)
    advised = bool(step.reveals.get("advice"))
    shown.content["questions"] = form(protocol, step, advised, bool(shown.content["explanations"]))
    if ahead := step.reveals.get("ahead"):
        shown.content["next"] = shown.plain(step.turn + 1, protocol.cases[ahead[0], ahead[1]])
    return shown


def _page(protocol: Protocol, step: Step) -> Json:
    study = protocol.definition
    if step.key == "questionnaire":
        page = next(page for page in study.questionnaires if page.name == step.reveals["page"])
        return {"title": page.title, "html": html(page.text)}
    if step.key == "task":
        task = study.task(step.task)
        return {"title": task.title or task.question, "html": html(task.instructions)}
    if step.key == "sitting":
        return {"sitting": {"number": step.sitting, "total": step.reveals["sittings"]}}
    return {"html": html(getattr(study, step.key))} if step.key in ("consent", "instructions", "debrief") else {}


def _case(shown: Visible, step: Step, earlier: Mapping[str, Values]) -> None:
    study, content = shown.protocol.definition, shown.content
    task, case = study.task(step.task), shown.protocol.cases[step.task, step.case]
    facts = [_fact(fact, case) for fact in task.facts]
    views = shown.plain(step.turn, case)
    content["case"] = {"number": step.turn, "practice": case.use == "practice", "views": views, "facts": facts}
    if step.key == "feedback":
        content["feedback"] = _feedback(shown, task, case, [*earlier.values()][-1])
        return
    content["minimum_seconds"] = study.schedule.minimum_seconds
    if task.show_earlier:
        content["earlier"] = [_reminder(shown, task, key, values) for key, values in earlier.items()]
    if "advice" in step.reveals:
        _advise(shown, step, task, case, earlier)


def _fact(fact: Fact, case: Case) -> Json:
    cell = case[fact.column]
    return {"label": fact.label or fact.column.capitalize(), "value": cell, "html": cell_html(cell, fact.markdown)}


def _advise(shown: Visible, step: Step, task: Task, case: Case, earlier: Mapping[str, Values]) -> None:
    planned, content = step.reveals["advice"], shown.content
    if not planned:
        content["advice"] = {"status": "none", "label": "", "text": "", "confidence": ""}
        return
    shown.advice = advice_shown(task, step, earlier.get("initial", {}))
    label = shown.label(task, shown.advice)
    aided = _cell(case, task.advice.media, planned) if task.advice.media else ""
    if aided:
        view = task.views[0]
        content["case"]["views"][0] = shown.offer(step.turn, "aided", aided, view.label, view.max_plays)
    if aided and not task.advice.in_words:
        content["advice"] = {"status": "given", "label": "", "text": "", "confidence": ""}
    else:
        status = "abstained" if planned == UNCERTAIN else "given"
        sentence = _cell(case, task.advice.text, planned).replace(ADVICE, label) if task.advice.text else ""
        confidence = case[task.advice.confidence or ""]
        content["advice"] = {"status": status, "label": label, "text": sentence, "confidence": confidence}
    for at, explanation in enumerate(task.explanations):
        if explanation.key in step.reveals["explanations"] and (cell := _cell(case, explanation.column, planned)):
            parts = _explain(shown, step.turn, f"explanation{at}", explanation, cell, label)
            content["explanations"].append({"kind": explanation.kind, "label": explanation.label, **parts})


def _cell(case: Case, template: str, advice: str) -> str:
    cell = case[column_for(template, advice)]
    return "" if cell.lower() == cells.NOTHING else cell


def _explain(shown: Visible, turn: int, slot: str, explanation: Explanation, cell: str, advice: str) -> Json:
    if explanation.kind in cells.MEDIA_KINDS:
        return {"view": explanation.view - 1, "medium": shown.offer(turn, slot, cell, explanation.label)}
    if explanation.kind == "boxes":
        return {"view": explanation.view - 1, "boxes": cells.boxes(cell)}
    if explanation.kind == "features":
        return {"features": cells.features(cell)}
    if explanation.kind == "similar":
        found = enumerate(cells.similar(cell))
        return {"cases": [shown.offer(turn, f"{slot}-{at}", path, caption) for at, (path, caption) in found]}
    text = cell.replace(ADVICE, literal(advice) if explanation.markdown else advice)
    return {"html": cell_html(text, explanation.markdown)}


def advice_shown(task: Task, step: Step, initial: Values) -> str:
    """The step's advice, if it has any. Relative advice follows from the initial answer."""
    if "change" not in step.reveals:
        return step.reveals.get("advice", "")
    own, answer = float(decision_in(initial)), task.answer
    sign, decimals = 1 if step.reveals["advice"] == "up" else -1, task.advice.decimals
    advice = round(own + sign * abs(own) * step.reveals["change"], decimals)
    if sign * advice <= sign * own:  # Rounding must not undo the move, or turn it round.
        advice = round(advice + sign * 10**-decimals, decimals)
    advice = advice if answer.min is None else max(advice, answer.min)
    return answer.classify(advice if answer.max is None else min(advice, answer.max))


def _reminder(shown: Visible, task: Task, key: str, values: Values) -> Json:
    steps = task.confidence.steps if task.confidence else []
    level = next((step for step in steps if step.value == values.get("confidence")), None)
    confidence = " ".join(filter(None, (f"{level.value}/{len(steps)}", level.label))) if level else ""
    return {"key": key, "answer": shown.label(task, decision_in(values)), "confidence": confidence}


def _feedback(shown: Visible, task: Task, case: Case, values: Values) -> Json:
    answer, decision = task.answer, decision_in(values)
    return {
        "truth": case.truth and shown.label(task, case.truth),
        "answer": shown.label(task, decision),
        "right": answer.is_right(answer.classify(decision), case.truth) if case.truth and answer.scorable else None,
        "html": cell_html(case["feedback"], task.markdown_feedback),
    }
