"""First guesses at what a spreadsheet's columns and spellings mean. They only preselect: the user confirms them."""

import re
from collections.abc import Sequence

from studies.definition.answer_kinds.base import AnswerKind
from studies.definition.base import UNCERTAIN
from studies.definition.case_table.finder import FileFinder, folder_of
from studies.definition.case_table.matching import ROW_NUMBER, Role, column_of
from studies.definition.cases import Grid

SAMPLE = 20
WORDS_IN_A_SENTENCE = 3
# In the order of guessing: "AI label" is advice, although it says "label".
HINTS = {
    "advice": r"\b(ai|ia|advice|model|algorithm|cad|predict\w*|pred|output)\b",
    "truth": r"\b(truth|gt|gold|reference|histo\w*|patholog\w*|label|diagnos\w*|true|actual|target|class)\b",
    "case": r"^(case|id|no|nr|number|caso|(case|image|study|exam) (id|no|nr|number))$",
    "task": r"\btask\b",
}
NUMBERING = re.compile(r"\b(id|no|nr|num|number|numero|numéro|número)\b|nummer\b")
PERSONAL = re.compile(r"patient|pazient|record|hospital|nhs|insur|phone")
MEANINGS = {
    "yes": ("1", "y", "true", "positive", "pos", "present", "+", "si", "sì", "abnormal"),
    "no": ("0", "n", "false", "negative", "neg", "absent", "-", "normal"),
    UNCERTAIN: ("?", "unsure", "abstain", "abstained", "indeterminate"),
}


def guess_columns(sheet: Grid, roles: Sequence[Role], given: dict[str, str], finder: FileFinder) -> dict[str, str]:
    """For the roles that `given` leaves open."""
    wanted = [role for role in roles if role.column not in given and (role.needed or role.column == "truth")]
    free = {
        name: re.sub(r"[\W_]+", " ", name.lower()).strip() for name in sheet["columns"] if name not in given.values()
    }
    guessed = {}

    def take(role: Role, names: Sequence[str]) -> None:
        if names and role.column not in guessed:
            guessed[role.column] = names[0]
            free.pop(names[0], None)

    def names_files(name: str) -> bool:
        cells = [cell for cell in column_of(sheet, name) if cell][:SAMPLE]
        return 2 * sum(
            bool(finder.candidates(cell) or re.search(r"\.[a-z]\w\w+$", cell, re.I)) for cell in cells
        ) > len(cells)

    with_files = [name for name in sheet["columns"] if names_files(name)]
    for role in wanted:
        take(role, [name for name, words in free.items() if words == role.column.replace("_", " ")])
    for role in wanted:
        if role.names_files and role.kind != "view":
            take(
                role, [name for name, words in free.items() if name in with_files and re.search("map|mask|cam", words)]
            )
    for column, hint in HINTS.items():
        for role in wanted:
            if role.column == column:
                plain = [name for name in free if column == "case" or name not in with_files]
                take(role, [name for name in plain if re.search(hint, free[name])])
    for role in wanted:
        if role.names_files:
            unused = [name for name in with_files if name in free]
            take(role, unused or [name for name in with_files if name == (given | guessed).get("case")])
    # An id or a file's name stays with its case when the table is sorted, which a row's number does not.
    views = [name for role in roles if role.kind == "view" and (name := (given | guessed).get(role.column))]
    for role in wanted:
        if role.column == "case":
            numbers = [name for name, words in free.items() if NUMBERING.search(words) and not PERSONAL.search(words)]
            take(role, [*(name for name in (*numbers, *views) if _tells_rows_apart(sheet, name)), ROW_NUMBER])
    return guessed


def _tells_rows_apart(sheet: Grid, name: str) -> bool:
    return len(set(column_of(sheet, name)) - {""}) == len(sheet["rows"])


def guess_folder(names: Sequence[str], finder: FileFinder) -> str:
    """For paths on the author's own disk: the one uploaded folder that is called as theirs is, and has their files."""
    endings = ["/".join(re.split(r"[/\\]", name)[-2:]) for name in names if name][:SAMPLE]
    folders = {folder_of(path) for ending in endings if "/" in ending for path in finder.candidates(ending)}
    same_folder = len({folder_of(name.replace("\\", "/")) for name in names if name}) == 1
    return folders.pop() if same_folder and len(folders) == 1 else ""


def holds_sentences(column: Sequence[str]) -> bool:
    return any(len(cell.split()) >= WORDS_IN_A_SENTENCE for cell in column)


def guess_answer(answer: AnswerKind, cell: str) -> str:
    labels = {}
    for option in answer.control().options:
        if option.label not in ("", option.value):
            labels[option.label.lower()] = answer.label_of(option.value)
    labels |= {name.replace("_", " "): name for name in answer.classes}
    labels |= {word: name for name, words in MEANINGS.items() for word in words if name in (*answer.classes, UNCERTAIN)}
    return labels.get(cell.lower().removesuffix(".0"), "")
