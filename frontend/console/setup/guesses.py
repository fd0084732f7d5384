"""First guesses at what a spreadsheet's columns and spellings mean. They only preselect: the user confirms them."""

import re
from collections.abc import Sequence

from studies.definition.answer_kinds.base import AnswerKind
from studies.definition.base import UNCERTAIN
from studies.definition.case_table.finder import FileFinder, folder_of
from studies.definition.case_table.matching import ROW_NUMBER, column_of
from studies.definition.case_table.roles import Role
from studies.definition.cases import Grid

CELLS_SAMPLED = 20
WORDS_IN_A_SENTENCE = 3
# What the heading of each role's column tends to say. The order counts: "AI label" is advice, although it says "label".
HEADING_PATTERNS = {
    "advice": r"\b(ai|ia|advice|model|algorithm|cad|predict\w*|pred|output)\b",
    "truth": r"\b(truth|gt|gold|reference|histo\w*|patholog\w*|label|diagnos\w*|true|actual|target|class)\b",
    "case": r"^(case|id|no|nr|number|caso|(case|image|study|exam) (id|no|nr|number))$",
    "task": r"\btask\b",
}
MAP_HEADING = re.compile("map|mask|cam")
NUMBERING_HEADING = re.compile(r"\b(id|no|nr|num|number|numero|numéro|número)\b|nummer\b")
PERSONAL_HEADING = re.compile(r"patient|pazient|record|hospital|nhs|insur|phone")
FILE_EXTENSION = re.compile(r"\.[a-z]\w\w+$", re.IGNORECASE)
USUAL_SPELLINGS = {
    "yes": ("1", "y", "true", "positive", "pos", "present", "+", "si", "sì", "abnormal"),
    "no": ("0", "n", "false", "negative", "neg", "absent", "-", "normal"),
    UNCERTAIN: ("?", "unsure", "abstain", "abstained", "indeterminate"),
}


def guess_columns(sheet: Grid, roles: Sequence[Role], chosen: dict[str, str], finder: FileFinder) -> dict[str, str]:
    """The sheet's column for the truth and for each needed role, where `chosen` has none yet. Surer rules go first."""
    guesser = _ColumnGuesser(sheet, roles, chosen, finder)
    guesser.match_same_names()
    guesser.match_maps()
    guesser.match_usual_headings()
    guesser.match_other_files()
    guesser.match_case_ids()
    return guesser.guesses


class _ColumnGuesser:
    """Each rule gives columns to roles that the rules before it left open."""

    def __init__(self, sheet: Grid, roles: Sequence[Role], chosen: dict[str, str], finder: FileFinder) -> None:
        self.sheet = sheet
        self.roles = roles
        self.chosen = chosen
        self.guesses: dict[str, str] = {}
        self.file_columns = [name for name in sheet["columns"] if _names_files(column_of(sheet, name), finder)]
        # The columns that have no role yet, each with its heading as plain words.
        self.unused = {name: _plain_words(name) for name in sheet["columns"] if name not in chosen.values()}

    def match_same_names(self) -> None:
        for role in self._open_roles():
            role_words = role.column.replace("_", " ")
            self._give_first(role, [name for name, words in self.unused.items() if words == role_words])

    def match_maps(self) -> None:
        """An explanation gets a column of files with a heading such as `Heat map`, before a view can take it."""
        for role in self._open_roles():
            if role.names_files and role.kind != "view":
                maps = [name for name in self._unused_file_columns() if MAP_HEADING.search(self.unused[name])]
                self._give_first(role, maps)

    def match_usual_headings(self) -> None:
        open_roles = {role.column: role for role in self._open_roles()}
        for column, pattern in HEADING_PATTERNS.items():
            if column not in open_roles:
                continue
            candidates = [name for name, words in self.unused.items() if re.search(pattern, words)]
            if column != "case":  # A file's name can identify a case, but it is no truth, advice or task.
                candidates = [name for name in candidates if name not in self.file_columns]
            self._give_first(open_roles[column], candidates)

    def match_other_files(self) -> None:
        for role in self._open_roles():
            if not role.names_files:
                continue
            candidates = self._unused_file_columns()
            case_column = self._source_of("case")
            if not candidates and case_column in self.file_columns:
                candidates = [case_column]
            self._give_first(role, candidates)

    def match_case_ids(self) -> None:
        """Row numbers come last: an id or a file's name stays with its case when the table is sorted."""
        for role in self._open_roles():
            if role.column != "case":
                continue
            candidates = self._numbering_columns() + self._view_columns()
            unique = [name for name in candidates if _tells_rows_apart(self.sheet, name)]
            self._give_first(role, [*unique, ROW_NUMBER])

    def _open_roles(self) -> list[Role]:
        wanted = [role for role in self.roles if role.needed or role.column == "truth"]
        return [role for role in wanted if role.column not in self.chosen and role.column not in self.guesses]

    def _give_first(self, role: Role, candidates: Sequence[str]) -> None:
        if candidates:
            self.guesses[role.column] = candidates[0]
            self.unused.pop(candidates[0], None)

    def _source_of(self, role_column: str) -> str:
        return self.guesses.get(role_column) or self.chosen.get(role_column, "")

    def _unused_file_columns(self) -> list[str]:
        return [name for name in self.file_columns if name in self.unused]

    def _numbering_columns(self) -> list[str]:
        """Such as `No.`, but not `Record number`, which could identify a patient."""
        numbering = []
        for name, words in self.unused.items():
            if NUMBERING_HEADING.search(words) and not PERSONAL_HEADING.search(words):
                numbering.append(name)
        return numbering

    def _view_columns(self) -> list[str]:
        sources = [self._source_of(role.column) for role in self.roles if role.kind == "view"]
        return [source for source in sources if source]


def _plain_words(heading: str) -> str:
    """`AI_label (v2)` gives `ai label v2`."""
    return re.sub(r"[\W_]+", " ", heading.lower()).strip()


def _names_files(column: Sequence[str], finder: FileFinder) -> bool:
    """Whether most of its first cells name an uploaded file, or look as if they named one."""
    sample = [cell for cell in column if cell][:CELLS_SAMPLED]
    file_names = [cell for cell in sample if finder.candidates(cell) or FILE_EXTENSION.search(cell)]
    return len(file_names) > len(sample) / 2


def _tells_rows_apart(sheet: Grid, name: str) -> bool:
    distinct_cells = set(column_of(sheet, name)) - {""}
    return len(distinct_cells) == len(sheet["rows"])


def guess_folder(column: Sequence[str], finder: FileFinder) -> str:
    """For paths on the author's own disk: the one uploaded folder that has the same name as theirs, and their files.

    For example, `C:/PACS/Films/1.png` leads to the uploaded folder `Study/Films`. Empty where no one folder fits.
    """
    paths = [cell.replace("\\", "/") for cell in column if cell]
    own_folders = {folder_of(path) for path in paths}
    if len(own_folders) != 1:
        return ""
    uploaded_folders: set[str] = set()
    for path in paths[:CELLS_SAMPLED]:
        if "/" in path:
            folder_and_file = "/".join(path.split("/")[-2:])
            uploaded_folders.update(folder_of(candidate) for candidate in finder.candidates(folder_and_file))
    if len(uploaded_folders) != 1:
        return ""
    return uploaded_folders.pop()


def holds_sentences(column: Sequence[str]) -> bool:
    return any(len(cell.split()) >= WORDS_IN_A_SENTENCE for cell in column)


def guess_label(answer: AnswerKind, cell: str) -> str:
    """The label that a cell of truth or advice probably means, such as `yes` for `POSITIVE`. Empty if there is none."""
    labels_by_spelling = {}
    for option in answer.control().options:
        if option.label not in ("", option.value):
            labels_by_spelling[option.label.lower()] = answer.label_of(option.value)
    for label in answer.classes:
        labels_by_spelling[label.replace("_", " ")] = label
    for label, spellings in USUAL_SPELLINGS.items():
        if label in answer.classes or label == UNCERTAIN:
            labels_by_spelling.update(dict.fromkeys(spellings, label))
    spelling = cell.lower().removesuffix(".0")  # A spreadsheet may write 1 as 1.0.
    return labels_by_spelling.get(spelling, "")
