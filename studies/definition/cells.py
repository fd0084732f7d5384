"""The small notations used in cells of the case table. Each parser raises `ValueError` with a remedy."""

import math
import posixpath
import re
from collections.abc import Iterable

from pydantic import ConfigDict, with_config
from typing_extensions import TypedDict

NOTHING = "none"
IN_THOUSANDS = re.compile(r"[-+]?\d{1,3}(\s\d{3})+([.,]\d+)?")
MEDIA_KINDS = ("heatmap", "mask", "overlay", "image", "clip")


@with_config(ConfigDict(extra="forbid", use_attribute_docstrings=True))
class BoxOnScreen(TypedDict):
    x: float
    y: float
    width: float
    height: float
    slice: int | None
    """Counted from 0."""
    label: str


@with_config(ConfigDict(extra="forbid"))
class FeatureOnScreen(TypedDict):
    name: str
    weight: float


def parse_number(cell: str) -> float | None:
    """The number in a cell, if it holds one. `1,234` could be read in two ways, so it is none."""
    if re.fullmatch(r"[-+]?[1-9]\d{0,2},\d{3}", cell):
        return None
    if IN_THOUSANDS.fullmatch(cell):
        cell = "".join(cell.split())
    try:
        value = float(cell.replace(",", "."))
    except ValueError:
        return None
    return value if math.isfinite(value) else None


def parse_path(cell: str) -> str:
    """A path inside the study's folder, in one spelling."""
    cleaned = posixpath.normpath(cell.strip().replace("\\", "/"))
    if cleaned.split("/")[0] in ("", ".", "..") or re.match("[A-Za-z]:", cleaned):
        raise ValueError(f"'{cell}' is not inside the study's folder. Move it there, and give the path from there")
    return cleaned


def folders_of(files: Iterable[str]) -> set[str]:
    """Every folder that holds one of these paths, at any depth."""
    found: set[str] = set()
    while files := {name.rpartition("/")[0] for name in files} - {""}:
        found |= files
    return found


def _items(cell: str) -> list[str]:
    return [item.strip() for item in cell.split("|") if item.strip()]


def parse_features(cell: str) -> list[FeatureOnScreen]:
    found = []
    for item in _items(cell):
        name, _, written_weight = item.rpartition(":")
        weight = parse_number(written_weight.strip())
        if not name.strip() or weight is None:
            raise ValueError("Write feature weights as 'Size: 0.4 | Age: -0.2'")
        found.append(FeatureOnScreen(name=name.strip(), weight=weight))
    return found


def parse_boxes(cell: str) -> list[BoxOnScreen]:
    return [_box(item) for item in _items(cell)]


def _box(item: str) -> BoxOnScreen:
    place, _, label = item.partition(":")
    parsed = [parse_number(word) for word in place.split()]
    numbers = [value for value in parsed if value is not None]
    if None in parsed or len(numbers) not in (4, 5):
        raise ValueError("Write boxes as 'x y width height: label | ...' in pixels, with the slice as a fifth number")
    x, y, width, height = numbers[:4]
    box = BoxOnScreen(x=x, y=y, width=width, height=height, slice=None, label=label.strip())
    if len(numbers) == 5:
        box["slice"] = int(numbers[4]) - 1
    return box


def parse_similar_cases(cell: str) -> list[tuple[str, str]]:
    """The path and caption of each similar case."""
    pairs = [item.partition(": ") for item in _items(cell)]
    return [(parse_path(name), caption.strip()) for name, _, caption in pairs]


def media_in(kind: str, cell: str) -> list[str]:
    """The paths that a cell of this kind names, once it is known to be well formed."""
    if cell.lower() == NOTHING:
        return []
    if kind == "similar":
        return [name for name, _ in parse_similar_cases(cell)]
    if parser := {"features": parse_features, "boxes": parse_boxes}.get(kind):
        parser(cell)
    return [parse_path(cell)] if kind in MEDIA_KINDS else []
