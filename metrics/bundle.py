"""One zip with everything behind a study's figures, and the check that they follow from its data."""

import hashlib
import json
import re
import shutil
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from io import BufferedReader
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, cast
from urllib.parse import unquote

from pydantic import BaseModel, ValidationError

from metrics import corrections
from metrics.analyses import Analysis, analyze
from metrics.options import Options
from metrics.recomputing import alike, as_named_earlier, compare_results
from metrics.table import TableError, limits
from metrics.table.errors import short_list
from metrics.table.files import read_grid
from metrics.table.workbooks import read_sheets
from metrics.tidy import COLUMNS
from metrics.versions import versions

MANIFEST = "manifest.json"
PROTOCOL = "protocol.json"
REQUIRED = ("decisions.csv", "analysis.json", "results.csv")
MOST_FILES = 10_000
MOST_BYTES = 4_000_000_000


class Manifest(BaseModel):
    versions: dict[str, str]
    protocol_digest: str
    files: dict[str, str]
    revision: int = 1
    """Of the statistical methods: see `metrics.corrections`."""


@dataclass(frozen=True)
class Examination:
    differences: list[str]
    manifest: Manifest | None = None
    results: int = 0
    redrawn: bool = False
    """The report, workbook and figures were made again too, which takes the same versions."""
    redacted: bool = False
    """The protocol leaves out what could identify patients, so it only states its digest."""
    corrected: dict[str, list[str]] = field(default_factory=dict)
    """Figures of an earlier release that have been corrected since, by the reason. They are no differences."""
    added: int = 0


def sha256(file: IO[bytes]) -> str:
    with file:
        return hashlib.file_digest(cast(BufferedReader, file), "sha256").hexdigest()


def protocol_digest(path: Path | None) -> str:
    """Its SHA-256 or, where it was redacted, the one that it states for the protocol as launched."""
    if path is None:
        return ""
    try:
        return str(json.loads(path.read_bytes())["redacted_from"])
    except (ValueError, KeyError, TypeError):
        return sha256(path.open("rb"))


def write_bundle(folder: Path, target: Path) -> None:
    """Zip every file of the folder, with a manifest. The target may lie inside it."""
    skipped = {target.resolve(), (folder / MANIFEST).resolve()}
    found = [path for path in sorted(folder.rglob("*")) if path.is_file() and path.resolve() not in skipped]
    paths = {path.relative_to(folder).as_posix(): path for path in found}
    if lacking := [name for name in REQUIRED if name not in paths]:
        raise FileNotFoundError(f"A bundle needs {short_list(lacking)}.")
    files = {name: sha256(path.open("rb")) for name, path in paths.items()}
    digest = protocol_digest(paths.get(PROTOCOL))
    manifest = Manifest(versions=versions(), protocol_digest=digest, files=files, revision=corrections.REVISION)
    with zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
        archive.writestr(MANIFEST, manifest.model_dump_json(indent=2))
        for name, path in paths.items():
            archive.write(path, name)


def verify(path: Path) -> list[str]:
    """Everything in which the bundle differs from its manifest, or from a new analysis of its own data."""
    return examine_bundle(path).differences


def examine_bundle(path: Path) -> Examination:
    try:
        with zipfile.ZipFile(path) as archive, TemporaryDirectory() as scratch:
            return examine_archive(archive, Path(scratch))
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError, OSError) as error:
        return Examination([f"{path.name} cannot be read as a bundle: {error}"])
    except ValidationError as error:
        faults = [": ".join([*map(str, fault["loc"]), fault["msg"]]) for fault in error.errors()]
        return Examination(
            [f"{MANIFEST if error.title == 'Manifest' else 'analysis.json'} is not valid: {short_list(faults)}"]
        )
    except TableError as error:
        return Examination([f"The bundle cannot be recomputed. {error}"])


def examine_archive(archive: zipfile.ZipFile, scratch: Path) -> Examination:
    names = [part.filename for part in archive.infolist() if not part.is_dir()]
    if len(names) > MOST_FILES or sum(part.file_size for part in archive.infolist()) > MOST_BYTES:
        return Examination([f"The bundle is over the limit of {MOST_FILES:,} files and {MOST_BYTES // 10**9} GB."])
    if len(set(names)) < len(names):
        return Examination(["The bundle holds two files of one name."])
    if lacking := [name for name in (MANIFEST, *REQUIRED) if name not in names]:
        return Examination([f"The bundle has no {short_list(lacking)}."])
    manifest = Manifest.model_validate_json(unpack(archive, MANIFEST, scratch).read_bytes())
    options = Options.model_validate_json(unpack(archive, "analysis.json", scratch).read_bytes())
    hashes = {name: sha256(archive.open(name)) for name in names if name != MANIFEST}
    protocol = unpack(archive, PROTOCOL, scratch) if PROTOCOL in names else None
    differences = list(changed_files(hashes, manifest))
    digest = protocol_digest(protocol)
    if manifest.protocol_digest != digest or options.protocol_digest not in ("", digest):
        differences.append(f"{PROTOCOL} does not have the digest that the bundle states.")
    fresh = analyze(unpack(archive, "decisions.csv", scratch), options=options)
    published = read_grid(unpack(archive, "results.csv", scratch), expect=COLUMNS)
    earlier = manifest.revision < corrections.REVISION
    redrawn = manifest.versions == versions() and not earlier
    results = as_named_earlier(fresh, published) if earlier else fresh.results
    changes = compare_results(published, results, redrawn, corrections.since(manifest.revision, fresh))
    differences += changes.differences
    if redrawn:
        differences += changed_report(archive, fresh, scratch)
    redacted = digest != hashes.get(PROTOCOL, "")
    return Examination(differences, manifest, len(results), redrawn, redacted, changes.corrected, changes.added)


def unpack(archive: zipfile.ZipFile, name: str, scratch: Path) -> Path:
    """Only names of our own come here, so no path in the zip decides where anything is written."""
    if archive.getinfo(name).file_size > limits.BYTES:
        raise TableError(f"{name} is larger than {limits.BYTES // 10**6} MB, which is the limit.")
    path = scratch / Path(name).name
    with archive.open(name) as source, path.open("wb") as copy:
        shutil.copyfileobj(source, copy)
    return path


def changed_files(hashes: dict[str, str], manifest: Manifest) -> Iterator[str]:
    for name in sorted(hashes | manifest.files):
        if name not in hashes:
            yield f"{name} is in the manifest but not in the bundle."
        elif name not in manifest.files:
            yield f"{name} is in the bundle but not in the manifest."
        elif hashes[name] != manifest.files[name]:
            yield f"{name} was changed after the bundle was made."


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
        return str(read_sheets(path))
    return re.sub(r"\b[mp][0-9a-f]{10}\b|\bC[0-9a-f_]{12,}\b", "", unquote(path.read_text("utf-8", "replace")))
