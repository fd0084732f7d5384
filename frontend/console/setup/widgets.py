"""One control of a form, as the templates in `setup/controls/` draw it."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from django.forms.utils import flatatt

from .wording import Words

# These widgets hold other controls, and each has a template of its own name.
CONTAINERS = ("part", "items", "item")


class Option(NamedTuple):
    value: str
    label: str
    chosen: bool
    description: str = ""


class ShownWhen(NamedTuple):
    """The page shows a control only while the input of this name has one of these values."""

    name: str
    values: str
    """With spaces between them."""


@dataclass
class Control:
    widget: str
    """One of `CONTAINERS`, or text, number, time, lines, markdown, check, ticks, select or cards."""
    name: str
    words: Words
    label: str = ""
    help: str = ""
    value: Any = ""
    unit: str = ""
    placeholder: str = ""
    options: list[Option] = field(default_factory=list)
    main: list["Control"] = field(default_factory=list)
    """The controls inside it that are in plain view."""
    more: list["Control"] = field(default_factory=list)
    """The controls inside it that are folded away."""
    has_switch: bool = False
    switched_on: bool = False
    shown_when: ShownWhen | None = None
    hidden: bool = False
    changed: bool = False
    """Whether its value differs from the default."""
    faults: list[str] = field(default_factory=list)
    list_name: str = ""
    """Only for an item, which posts its `tag` under the name of its list."""
    tag: str = ""

    @property
    def template(self) -> str:
        if self.widget in CONTAINERS:
            return f"setup/controls/{self.widget}.html"
        return "setup/controls/field.html"

    @property
    def input_attributes(self) -> str:
        """The placeholder, and the attributes that tie an input to its unit, help and faults for a screen reader."""
        notes = {"unit": self.unit, "help": self.help, "faults": self.faults}
        note_ids = [f"{self.name}:{note}" for note, content in notes.items() if content]
        attributes = {}
        if note_ids:
            attributes["aria-describedby"] = " ".join(note_ids)
        if self.faults:
            attributes["aria-invalid"] = "true"
        if self.placeholder:
            attributes["placeholder"] = self.placeholder
        return flatatt(attributes)

    @property
    def switch_label(self) -> str:
        return self.words.switch or self.label

    @property
    def add_label(self) -> str:
        return self.words.add or "Add an item"

    @property
    def more_label(self) -> str:
        """The heading of the folded controls."""
        if self.widget == "part" and self.words.bare and self.words.more:
            return self.label
        if self.widget == "item":
            return f"More on this {self.label.lower()}"
        return "More options"

    @property
    def has_faults(self) -> bool:
        if self.faults:
            return True
        return any(inner.has_faults for inner in self.main + self.more)

    @property
    def has_folded_faults(self) -> bool:
        return any(inner.has_faults for inner in self.more)

    @property
    def folded_changes(self) -> str:
        """The labels of the folded controls that are set, so that no setting hides there."""
        return "; ".join(inner.label for inner in self.more if inner.changed)
