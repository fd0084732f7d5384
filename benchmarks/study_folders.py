"""Writing the two files of a study folder."""

import csv
import json
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path


def write_definition(folder: Path, definition: Mapping[str, object]) -> None:
    """JSON is YAML too."""
    (folder / "study.yaml").write_text(json.dumps(definition))


def write_case_table(folder: Path, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    with (folder / "cases.csv").open("w", newline="") as file:
        table = csv.writer(file)
        table.writerow(header)
        table.writerows(rows)
