"""Menus for the sheet and the columns of a decision table, drawn from the table itself."""

from dataclasses import dataclass
from typing import Any

from django.core.files import File
from django.http import QueryDict

from studies.results.table_headings import headings_of

# The options that these menus set, and what the page calls each.
OPTIONS = {"sheet": "“Sheet”", "columns": "“Which column holds what?”"}
USUAL_ROLES = {
    "reader": "Reader",
    "case": "Case",
    "truth": "Truth",
    "initial": "Decision before the advice",
    "advice": "The AI’s advice",
    "final": "Final decision",
}
OTHER_ROLES = {
    "intermediate": "Decision between advice and explanation",
    "initial_confidence": "Confidence before the advice",
    "intermediate_confidence": "Confidence between advice and explanation",
    "final_confidence": "Final confidence",
    "advice_confidence": "The AI’s confidence",
    "perceived_advice": "The advice as the reader perceived it",
    "initial_seconds": "Seconds before the advice",
    "intermediate_seconds": "Seconds between advice and explanation",
    "final_seconds": "Seconds for the final decision",
    "initial_score": "Score before the advice",
    "intermediate_score": "Score between advice and explanation",
    "final_score": "Final score",
    "task": "Task",
    "patient": "Patient",
    "arm": "Arm",
    "support": "Kind of support",
    "design": "Way of reading",
    "position": "Place in the reader’s order",
    "version": "Version of the protocol",
    "simulated": "Whether the reader is simulated",
}
TRUST_ITEMS = {f"tpa_{number}": f"Trust scale, item {number}" for number in range(1, 13)}


@dataclass(frozen=True)
class Menu:
    """`found` is the column that serves by its name alone."""

    role: str
    label: str
    chosen: str
    found: str


def chosen_in(post: QueryDict) -> dict[str, Any]:
    """As the options `sheet` and `columns`."""
    columns = {key.removeprefix("column:"): post.get(key, "").strip() for key in post if key.startswith("column:")}
    chosen = {"sheet": post.get("sheet"), "columns": {role: name for role, name in columns.items() if name}}
    return {option: value for option, value in chosen.items() if value}


def menus(table: "File[bytes] | None", chosen: dict[str, Any]) -> dict[str, Any]:
    """For `setup/parts/table_menus.html`. A choice that this table lacks is let go."""
    if not table:
        return {}
    from metrics.table.cells import name_key
    from metrics.table.roles import AUTHORS_COLUMNS

    headings = headings_of(table, chosen.get("sheet"))
    present = {name_key(name): name for name in headings.columns}
    aliases = AUTHORS_COLUMNS if {"hd1", "fhd"} & present.keys() else {}

    def menu(role: str, label: str) -> Menu:
        name = chosen.get("columns", {}).get(role, "")
        found = present.get(role) or present.get(aliases.get(role, ""), "")
        return Menu(role, label, present.get(name_key(name), "") if present else name, found)

    others = [menu(role, label) for role, label in (OTHER_ROLES | TRUST_ITEMS).items()]
    return {
        "headings": headings,
        "sheet": chosen.get("sheet", ""),
        "usual": [menu(role, label) for role, label in USUAL_ROLES.items()],
        "others": others,
        "others_chosen": any(other.chosen for other in others),
    }
