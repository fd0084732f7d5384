"""One zip with everything behind a study's figures, and the check that they follow from its data."""

import hashlib
import math
import re
import shutil
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from io import BufferedReader
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, Any, cast
from urllib.parse import unquote

import numpy as np
import pandas as pd
from pydantic import BaseModel, ValidationError

from metrics.analyses import Analysis, analyze
from metrics.options import Options
from metrics.results import NUMBERS
from metrics.table import TableError, limits
from metrics.table.errors import some
from metrics.table.files import read_grid
from metrics.table.workbooks import sheets
from metrics.versions import versions

COLUMNS = ("analysis", "group", "metric", *NUMBERS, "n", "method", "note")
MANIFEST = "manifest.json"
REQUIRED = ("decisions.csv", "analysis.json", "results.csv")
MOST_FILES = 10_000
MOST_BYTES = 4_000_000_000
# Sums differ in their last digits from one processor to another, an optimiser's result in a few more, and both in
# more again from one version of a library to the next. Below 1 these are absolute: a limit may lie next to zero.
TOLERANCE, TOLERANCE_ACROSS_VERSIONS = 1e-6, 1e-4


class Manifest(BaseModel):
    versions: dict[str, str]
    protocol_digest: str
    files: dict[str, str]


@dataclass(frozen=True)
class Verdict:
    differences: list[str]
    manifest: Manifest | None = None
    results: int = 0
    redrawn: bool = False
    """The report, workbook and figures were made again too, which takes the same versions."""


def sha256(file: IO[bytes]) -> str:
    with file:
        return hashlib.file_digest(cast(BufferedReader, file), "sha256").hexdigest()


def write(folder: Path, target: Path) -> None:
    """Zip every file of the folder, with a manifest. The target may lie inside it."""
    skipped = {target.resolve(), (folder / MANIFEST).resolve()}
    found = [path for path in sorted(folder.rglob("*")) if path.is_file() and path.resolve() not in skipped]
    paths = {path.relative_to(folder).as_posix(): path for path in found}
    if lacking := [name for name in REQUIRED if name not in paths]:
        raise FileNotFoundError(f"A bundle needs {some(lacking)}.")
    files = {name: sha256(path.open("rb")) for name, path in paths.items()}
    manifest = Manifest(versions=versions(), protocol_digest=files.get("protocol.json", ""), files=files)
    with zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
        archive.writestr(MANIFEST, manifest.model_dump_json(indent=2))
        for name, path in paths.items():
            archive.write(path, name)


def verify(path: Path) -> list[str]:
    """Everything in which the bundle differs from its manifest, or from a new analysis of its own data."""
    return examine(path).differences


def examine(path: Path) -> Verdict:
    try:
        with zipfile.ZipFile(path) as archive, TemporaryDirectory() as scratch:
            return examine_archive(archive, Path(scratch))
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError, OSError) as error:
        return Verdict([f"{path.name} cannot be read as a bundle: {error}"])
    except ValidationError as error:
        faults = [": ".join([*map(str, fault["loc"]), fault["msg"]]) for fault in error.errors()]
        return Verdict([f"{MANIFEST if error.title == 'Manifest' else 'analysis.json'} is not valid: {some(faults)}"])
    except TableError as error:
        return Verdict([f"The bundle cannot be recomputed. {error}"])


def examine_archive(archive: zipfile.ZipFile, scratch: Path) -> Verdict:
    names = [part.filename for part in archive.infolist() if not part.is_dir()]
    if len(names) > MOST_FILES or sum(part.file_size for part in archive.infolist()) > MOST_BYTES:
        return Verdict([f"The bundle is over the limit of {MOST_FILES:,} files and {MOST_BYTES // 10**9} GB."])
    if len(set(names)) < len(names):
        return Verdict(["The bundle holds two files of one name."])
    if lacking := [name for name in (MANIFEST, *REQUIRED) if name not in names]:
        return Verdict([f"The bundle has no {some(lacking)}."])
    manifest = Manifest.model_validate_json(unpack(archive, MANIFEST, scratch).read_bytes())
    options = Options.model_validate_json(unpack(archive, "analysis.json", scratch).read_bytes())
    hashes = {name: sha256(archive.open(name)) for name in names if name != MANIFEST}
    differences = list(changed_files(hashes, manifest, options))
    fresh = analyze(unpack(archive, "decisions.csv", scratch), options=options)
    published = read_grid(unpack(archive, "results.csv", scratch), expect=COLUMNS)
    redrawn = manifest.versions == versions()
    differences += changed_results(published, fresh.results, redrawn)
    if redrawn:
        differences += changed_report(archive, fresh, scratch)
    return Verdict(differences, manifest, len(fresh.results), redrawn)


def unpack(archive: zipfile.ZipFile, name: str, scratch: Path) -> Path:
    """Only names of our own come here, so no path in the zip decides where anything is written."""
    if archive.getinfo(name).file_size > limits.BYTES:
        raise TableError(f"{name} is larger than {limits.BYTES // 10**6} MB, which is the limit.")
    path = scratch / Path(name).name
    with archive.open(name) as source, path.open("wb") as copy:
        shutil.copyfileobj(source, copy)
    return path


def changed_files(hashes: dict[str, str], manifest: Manifest, options: Options) -> Iterator[str]:
    for name in sorted(hashes | manifest.files):
        if name not in hashes:
            yield f"{name} is in the manifest but not in the bundle."
        elif name not in manifest.files:
            yield f"{name} is in the bundle but not in the manifest."
        elif hashes[name] != manifest.files[name]:
            yield f"{name} was changed after the bundle was made."
    digest = hashes.get("protocol.json", "")
    if manifest.protocol_digest != digest or options.protocol_digest not in ("", digest):
        yield "protocol.json does not have the digest that the bundle states."


def changed_results(published: pd.DataFrame, fresh: pd.DataFrame, same_versions: bool) -> Iterator[str]:
    if lacking := [name for name in COLUMNS if name not in published]:
        yield f"results.csv has no column {some(lacking)}."
        return
    worded, tolerance = (("method", "note"), TOLERANCE) if same_versions else ((), TOLERANCE_ACROSS_VERSIONS)
    old, new = by_name(published), by_name(fresh)
    for name, nth in old | new:
        if (name, nth) not in new:
            yield f"{name} is in results.csv, but the data do not give it."
        elif (name, nth) not in old:
            yield f"{name} follows from the data, but is not in results.csv."
        else:
            for column in (*NUMBERS, "n", *worded):
                said, found = old[name, nth][column], new[name, nth][column]
                if not (alike(said, found.strip()) if column in worded else agrees(said, found, column, tolerance)):
                    found = "nothing" if pd.isna(found) else found
                    yield f"{name}: {column} is {said or 'empty'} in results.csv, but the data give {found}."


def by_name(results: pd.DataFrame) -> dict[tuple[str, int], dict[str, Any]]:
    """Rows by their name and by how often that name came before, so that a doubled row shows."""
    repeats = results.groupby(["analysis", "group", "metric"]).cumcount()
    rows = [dict(zip(COLUMNS, row, strict=True)) for row in results[list(COLUMNS)].itertuples(index=False)]
    names = [f"{row['analysis']} {row['metric']}" + (f" [{row['group']}]" if row["group"] else "") for row in rows]
    return dict(zip(zip(names, repeats, strict=True), rows, strict=True))


def agrees(said: str, found: float, column: str, tolerance: float) -> bool:
    if not said or pd.isna(found):
        return not said and bool(pd.isna(found))
    # A small p-value must keep its order of magnitude, and far out in a tail it magnifies its statistic's error.
    relative, absolute = {"n": (0, 0), "p_value": (100 * tolerance, 1e-15)}.get(column, (tolerance, tolerance))
    try:
        return math.isclose(float(said), found, rel_tol=relative, abs_tol=absolute)
    except ValueError:
        return False


def changed_report(archive: zipfile.ZipFile, fresh: Analysis, scratch: Path) -> Iterator[str]:
    folder = scratch / "fresh"
    fresh.save(folder, pdf=False)
    made = {path.relative_to(folder).as_posix(): path for path in folder.rglob("*.*")}
    for name in archive.namelist():
        if not re.fullmatch(r"report\.html|results\.xlsx|figures/figure-.*\.svg", name):
            continue
        if name not in made or not alike(content(unpack(archive, name, scratch)), content(made[name])):
            yield f"{name} is not what the data give."


def content(path: Path) -> str:
    """What a file shows, without the ids that Matplotlib derives from the last digits of its coordinates."""
    if path.suffix == ".xlsx":
        return str(sheets(path))
    return re.sub(r"\b[mp][0-9a-f]{10}\b|\bC[0-9a-f_]{12,}\b", "", unquote(path.read_text("utf-8", "replace")))


def alike(one: str, other: str) -> bool:
    """The same words, and the same numbers to more places than a report prints."""
    if one == other:
        return True
    first, second = (re.split(r"([0-9]{1,20}(?:\.[0-9]+)?)", text) for text in (one, other))
    return first[::2] == second[::2] and np.allclose(
        np.array(first[1::2], dtype=float), np.array(second[1::2], dtype=float), rtol=TOLERANCE, atol=5e-5
    )
