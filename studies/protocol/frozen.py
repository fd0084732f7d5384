"""A launched protocol, and the canonical bytes that it is frozen as."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from studies.definition.case_table.publishing import with_safe_draw_names
from studies.definition.case_table.reading import read_cases
from studies.definition.cases import Case, Grid
from studies.definition.study import Definition

from .formats import FORMAT, draws_from_own_ids, draws_whole_blocks, reads_cells_as_shown, up_to_date


@dataclass(frozen=True, eq=False)
class Protocol:
    """`media` gives the hash of each path in the case table, and `manifests` what each hash was prepared as.

    `format` is the one that the study was launched in.
    """

    definition: Definition
    grid: Grid
    media: Mapping[str, str]
    seed: int
    manifests: Mapping[str, dict[str, Any]] = field(default_factory=dict)
    format: int = FORMAT

    @cached_property
    def cases(self) -> dict[tuple[str, str], Case]:
        cases = read_cases(self.definition.tasks, self.grid)
        if not draws_from_own_ids(self.format):
            cases = with_safe_draw_names(cases)
        return {(case.task, case.id): case for case in cases}

    def cases_of(self, task: str, *uses: str) -> list[Case]:
        return [case for case in self.cases.values() if case.task == task and case.use in uses]

    @property
    def whole_blocks(self) -> bool:
        """Whether arms are drawn in whole blocks, which need not end at the planned number of readers."""
        return draws_whole_blocks(self.format)

    @property
    def cells_as_shown(self) -> bool:
        """How a workbook must be read for a correction, so that it gives the cells that the study was launched with."""
        return reads_cells_as_shown(self.format)

    def in_format(self, format: int) -> "Protocol":
        """A draft as a correction, or a copy, of a study that was launched in this format."""
        written = self.definition.model_dump(mode="json", exclude_unset=True)
        return replace(self, definition=Definition.model_validate(up_to_date(written, format)), format=format)

    def canonical(self) -> bytes:
        """Defaults are written out, so that a later release's defaults cannot change a running study."""
        definition = self.definition.model_dump(mode="json")
        content = {"format": self.format, "definition": definition, "cases": self.grid, "media": self.media}
        return json.dumps({**content, "seed": self.seed}, sort_keys=True, ensure_ascii=False, indent=1).encode()

    @classmethod
    def thaw(cls, canonical: bytes) -> "Protocol":
        content = json.loads(canonical)
        definition = Definition.model_validate(up_to_date(content["definition"], content["format"]))
        return cls(definition, content["cases"], content["media"], content["seed"], format=content["format"])
