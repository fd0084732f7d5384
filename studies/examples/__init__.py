"""The example studies, and the code that draws their synthetic cases.

Each example is a package with a `study.yaml`, its number of `CASES` in each task, and `draw_cases(folder, count)`,
which saves the media and yields the rows of the case table. Nothing heavy is imported until an example is written.
"""

import csv
from importlib import import_module
from pathlib import Path

NAMES = ("xray", "mri", "ecg", "endoscopy", "polyps", "prices", "blank")

Row = dict[str, str | int]


def write(name: str, folder: Path, cases: int | None = None) -> None:
    """Write an example's study folder. With `cases`, each task has only its first so many."""
    if name not in NAMES:
        raise ValueError(f"There is no example '{name}'. Choose from {', '.join(NAMES)}.")
    example = import_module(f"{__name__}.{name}")
    if cases is None:
        cases = example.CASES
    elif not 1 <= cases <= example.CASES:
        raise ValueError(f"The example '{name}' can have from 1 to {example.CASES} cases a task, not {cases}.")

    (folder / "media").mkdir(parents=True, exist_ok=True)
    rows = list(example.draw_cases(folder, cases))
    _write_case_table(rows, folder / "cases.csv")
    study_file = Path(__file__).parent / name / "study.yaml"
    (folder / "study.yaml").write_bytes(study_file.read_bytes())


def yes_or_no(condition: bool) -> str:
    return "yes" if condition else "no"


def _write_case_table(rows: list[Row], path: Path) -> None:
    """Rows may differ in their columns. The table has them all, in order of first use."""
    columns: list[str] = []
    for row in rows:
        columns += [column for column in row if column not in columns]
    with path.open("w", encoding="utf-8", newline="") as file:
        table = csv.DictWriter(file, columns)
        table.writeheader()
        table.writerows(rows)
