"""A protocol as it may be published: no path, no patient's own id, and no column that was not chosen.

The server works with the researcher's own ids and paths. All that leaves it for publication goes through here.
"""

import json
from collections import ChainMap
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Any

from studies.definition import cells
from studies.definition.case_table.finder import EXTENSION, folder_of
from studies.definition.case_table.matching import TABLE
from studies.definition.case_table.publishing import (
    case_codes,
    chosen_columns,
    patient_codes,
    published_columns,
    roles_in,
    with_safe_draw_names,
)
from studies.definition.cases import Case, Grid

from .frozen import Protocol
from .redaction import WITHHELD, replace_names, stand_ins_by_words, telling_values
from .spellings import name_key, words_in


@dataclass(frozen=True, eq=False)
class Publication:
    """`private` are further words to withhold from reasons, which the protocol does not know."""

    protocol: Protocol
    private: frozenset[str] = frozenset()

    @cached_property
    def columns(self) -> list[str]:
        return published_columns(self.protocol.definition, self.protocol.grid)

    @cached_property
    def case_ids(self) -> dict[tuple[str, str], str]:
        """The published id of each case, by its task and its own id."""
        return case_codes(self.protocol.definition, list(self.protocol.cases.values()))

    @cached_property
    def patient_ids(self) -> dict[str, str]:
        return patient_codes(list(self.protocol.cases.values()))

    @cached_property
    def _medium_names(self) -> dict[str, str]:
        """By path. A medium is named by its content, so the names tell nothing of the order of the paths."""
        return {path: f"medium-{digest[:12]}" for path, digest in self.protocol.media.items()}

    @cached_property
    def cells(self) -> dict[tuple[str, str], dict[str, str]]:
        """The published cells of each case, by its task and its own id."""
        study = self.protocol.definition
        chosen = dict.fromkeys(chosen_columns(study), "")
        found = {}
        for task in study.tasks:
            kinds = chosen | {role.column: role.kind for role in roles_in(study, task)}
            kinds = {column: kinds[column] for column in self.columns if column in kinds}
            for case in self.protocol.cases_of(task.name, "study", "practice", "check"):
                found[case.task, case.id] = {column: self._cell(case, column, kind) for column, kind in kinds.items()}
        return found

    def _cell(self, case: Case, column: str, kind: str) -> str:
        cell = case[column]
        if column == "case":
            return self.case_ids[case.task, case.id]
        if column == "patient":
            return self.patient_ids.get(cell, "")
        if column == "excluded":
            return self.without_patients(cell)
        if kind not in ("view", "similar", *cells.MEDIA_KINDS) or cell.lower() in ("", cells.NOTHING):
            return cell
        try:
            named = cells.similar(cell) if kind == "similar" else [(cells.path(cell), "")]
            return " | ".join(self._medium_names[path] + (f": {caption}" if caption else "") for path, caption in named)
        except (ValueError, KeyError):  # It goes with advice that this case never gets, so no one has checked it.
            return ""

    def as_bytes(self) -> bytes:
        """What `protocol.json` holds. It has the form of the frozen bytes."""
        return _json(self._content())

    def redacted_from(self, digest: str) -> bytes:
        """In the place of a version whose digest is of bytes that may not be published."""
        return _json(self._content() | {"redacted_from": digest})

    def _content(self) -> dict[str, Any]:
        rows = [[self.cells[key].get(column, "") for column in self.columns] for key in self.protocol.cases]
        grid = Grid(file=TABLE, columns=self.columns, rows=rows, numbers=self.protocol.grid["numbers"])
        media = {self._medium_names[path]: digest for path, digest in self.protocol.media.items()}
        content: dict[str, Any] = json.loads(replace(self.protocol, grid=grid, media=media).canonical())
        if self._draws_from_private_ids():
            content["seed"] = content["definition"]["seed"] = None
        return content

    def _draws_from_private_ids(self) -> bool:
        cases = list(self.protocol.cases.values())
        return any(
            case.draw_name not in (safe.draw_name, self.case_ids[case.task, case.id])
            for case, safe in zip(cases, with_safe_draw_names(cases), strict=True)
        )

    def without_patients(self, text: str) -> str:
        """Someone's own words, such as a reason, with a code or a blank for each private name in them."""
        return replace_names(text, self._with_private_words) if text else text

    @cached_property
    def _with_private_words(self) -> ChainMap[str, str]:
        private = {name_key(words_in(words)): WITHHELD for words in self.private}
        return ChainMap(publication_of(self.protocol).stand_ins, private)

    @cached_property
    def stand_ins(self) -> dict[str, str]:
        """For the private names that the protocol holds."""
        names = dict.fromkeys(self._withheld_cells(), WITHHELD)
        for path in self.protocol.media:
            file = path.rpartition("/")[2]
            names |= dict.fromkeys((path, file, EXTENSION.sub("", file)), WITHHELD)
        names |= self.patient_ids
        names |= {own: published for (_, own), published in self.case_ids.items()}
        # A reason may come here twice, and its codes then stay.
        codes = {code: code for code in (*self.patient_ids.values(), *self.case_ids.values())}
        return stand_ins_by_words(codes | names)

    def _withheld_cells(self) -> Iterator[str]:
        """Those of unpublished columns, and the folders of the views, where they tell patients apart."""
        cases = self.protocol.cases.values()
        patients = [case["patient"] or case.row for case in cases]
        for column in {column.lower() for column in self.protocol.grid["columns"]}.difference(self.columns):
            yield from telling_values([case[column] for case in cases], patients)
        for column in {view.column for task in self.protocol.definition.tasks for view in task.views}:
            yield from telling_values([folder_of(case[column]).rpartition("/")[2] for case in cases], patients)


@lru_cache(maxsize=8)
def publication_of(protocol: Protocol) -> Publication:
    return Publication(protocol)


def _json(content: dict[str, Any]) -> bytes:
    return json.dumps(content, sort_keys=True, ensure_ascii=False, indent=1).encode()
