"""A form for any part of a schema, as a tree that the templates in `setup/controls/` draw."""

import re
import secrets
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from django.conf import settings
from django.forms.utils import flatatt

from studies.definition.faults import Fault, Key
from studies.definition.study_file.fields import Field, Json

from .values import NUMBERS, applies, has_switch, is_asked, is_default, is_repeated, is_ticked, items_of, shown
from .wording import Words, conditions_for_asking, console_message, glossary, is_share, words_for

Choices = Mapping[str, Mapping[str, str]]
ROOT = "f"
LONG_TEXT = 10_000


@dataclass
class Control:
    widget: str
    name: str
    words: Words
    label: str = ""
    help: str = ""
    value: Any = ""
    suffix: str = ""
    hint: str = ""
    options: list[tuple[str, str, bool, str]] = field(default_factory=list)
    main: list["Control"] = field(default_factory=list)
    more: list["Control"] = field(default_factory=list)
    switch: bool | None = None
    when: tuple[str, str] | None = None
    hidden: bool = False
    changed: bool = False
    faults: list[str] = field(default_factory=list)

    @property
    def template(self) -> str:
        return f"setup/controls/{self.widget if self.widget in ('part', 'items', 'item') else 'field'}.html"

    @property
    def described(self) -> str:
        """The attributes that tie an input to its unit, its help and its faults, and its hint."""
        notes = {"unit": self.suffix, "help": self.help, "faults": self.faults}
        ids = " ".join(f"{self.name}:{note}" for note, given in notes.items() if given)
        return flatatt(
            {
                "aria-describedby": ids or False,
                "aria-invalid": bool(self.faults) and "true",
                "placeholder": self.hint or False,
            }
        )

    @property
    def more_label(self) -> str:
        if self.widget == "part" and self.words.bare and self.words.more:
            return self.label
        return f"More on this {self.label.lower()}" if self.widget == "item" else "More options"

    @property
    def has_faults(self) -> bool:
        return bool(self.faults) or any(inner.has_faults for inner in (*self.main, *self.more))

    @property
    def unfolded(self) -> bool:
        return any(inner.has_faults for inner in self.more)

    @property
    def changes(self) -> str:
        """What is set among the folded controls, so that nothing hides there."""
        return "; ".join(inner.label for inner in self.more if inner.changed)


@dataclass
class Form:
    """`choices` has the values and labels behind each `pick` and `suggest` of the wording.

    `hints` has, by a field's id, what holds while it is left empty.
    """

    root: Field
    choices: Choices = field(default_factory=dict)
    unasked: Collection[str] = ()
    hints: Mapping[str, Any] = field(default_factory=dict)
    placed: dict[Key, Control] = field(default_factory=dict)

    def draw(self, data: Json, faults: Iterable[Fault] = (), only: Sequence[str] = ()) -> Control:
        """Each fault goes to the innermost control that its key leads to."""
        top = self.placed[()] = Control("part", ROOT, Words("", bare=True))
        self._fill(top, self.root, data, (), only)
        for fault in faults:
            nearest = next(key for depth in range(len(fault.key), -1, -1) if (key := fault.key[:depth]) in self.placed)
            self.placed[nearest].faults.append(console_message(fault, self.root))
        return top

    def blank(self, name: str) -> Control | None:
        """A new item for the list of this name."""
        part: Field | None = self.root
        for step in name.split(".")[1:]:
            part = part and (part.item or part.parts.get(step))
        if not part or not part.item or not is_repeated(part) or not re.fullmatch(r"[\w.]+", name):
            return None
        return self._item(part, name, f"n{secrets.token_hex(3)}", ("",), None)

    def _fill(self, control: Control, whole: Field, value: Json, key: Key, only: Sequence[str] = ()) -> None:
        for name in dict.fromkeys([*glossary().get(whole.model, ()), *whole.parts]):
            if not is_asked(part := whole.parts[name], name, value, self.unasked, only):
                continue
            given = value.get(name, part.default)
            inner = self._control(part, f"{control.name}.{name}", given, (*key, name))
            inner.changed = not is_default(part, given)
            for other, allowed in conditions_for_asking(part).items():
                inner.when = f"{control.name}.{other}", " ".join(allowed)
                inner.hidden = not inner.changed and not applies(part, whole, value)
            (control.more if inner.words.more else control.main).append(inner)

    def _control(self, part: Field, name: str, value: Any, key: Key) -> Control:
        words = words_for(part)
        help_text = " ".join(part.schema["description"].split()).replace("`", "") if words.help is None else words.help
        control = self.placed[key] = Control("text", name, words, words.label, help_text)
        control.switch = value is not None if has_switch(part) else None
        if part.kind == "part":
            control.widget = "part"
            self._fill(control, part, part.spelt_out(value), key)
        elif is_repeated(part):
            control.widget = "items"
            items = enumerate(items_of(value))
            control.main = [self._item(part, name, str(at), (*key, step), item) for at, (step, item) in items]
        else:
            self._leaf(control, part, value)
        return control

    def _item(self, part: Field, name: str, tag: str, key: Key, value: Any) -> Control:
        assert part.item
        words = words_for(part)
        item = Control("item", f"{name}.{tag}", words, words.noun, value=tag, suffix=name)
        if part.kind == "mapping":
            item.main = [Control("text", f"{item.name}:key", Words("", short=True), words.key, value=key[-1])]
        if part.item.kind == "part":
            self._fill(item, part.item, part.item.spelt_out(value), key)
        else:
            item.main.append(inner := self._control(part.item, item.name, value, key))
            inner.label, inner.help = words.value, ""
            inner.words = Words("", short=True, noun=words.noun, add=words.add, key=words.key, value=words.value)
        self.placed[key] = item
        return item

    def _leaf(self, control: Control, part: Field, value: Any) -> None:
        words, single = control.words, part.item or part
        control.value = text = shown(part, value)
        control.hint = shown(part, self.hints.get(part.id))
        labels = self.choices.get(words.pick, {}) or {v: words.choices.get(v, v) for v in single.schema.get("enum", ())}
        if is_ticked(part):
            control.widget, ticked = "ticks", text.split("\n") if text else []
            order = ticked if words.pick else [one for one in ticked if one not in labels]
            control.options = [(v, labels.get(v, v), v in ticked, "") for v in dict.fromkeys([*order, *labels])]
            if not words.pick and ticked != [v for v, _, on, _ in control.options if on]:
                control.options.reverse()  # The order counts, so it must come back as it was.
        elif part.kind == "choice" or words.pick:
            control.widget = "cards" if words.cards else "select"
            empty = {"": words.empty or "Choose…"} if part.default is None else {}
            labels = {**empty, **labels} | ({} if text in ("", *labels) else {text: text})
            control.options = [(v, label, v == text, words.cards.get(v, "")) for v, label in labels.items()]
        elif part.kind == "boolean":
            control.widget = "check"
        elif single.kind in NUMBERS:
            control.widget, control.suffix = "text" if part.item else "number", "%" * is_share(single)
        elif part.kind == "time":
            control.widget, control.suffix = "time", settings.TIME_ZONE
        elif part.item or "\n" in text or part.schema.get("maxLength", 0) > LONG_TEXT:
            control.widget = "lines" if part.item else "markdown"
