"""Preparing all the media that a study names, and checking them against their use."""

from collections.abc import Callable, Collection, Iterator, Mapping
from pathlib import Path
from typing import Any, TypedDict

from studies.definition import cells
from studies.definition.cases import Case
from studies.definition.checks.case_rules import Use
from studies.definition.checks.check import Checked
from studies.definition.faults import Fault
from studies.media.inspection import inspection_faults, unused_codes
from studies.media.pool import Outcome, prepare_all
from studies.media.sources import fingerprint

Progress = Callable[[int, int], None]
Manifest = dict[str, Any]
OVERLAYS = ("heatmap", "mask", "overlay")


class Prepared(TypedDict):
    """What came of one path. `manifest` is None where it has faults."""

    digest: str
    manifest: Manifest | None
    faults: list[str]
    warnings: list[str]


def quietly(done: int, total: int) -> None:
    """The `Progress` of those who do not watch."""


def prepare_paths(
    folder: Path,
    paths: Collection[str],
    out: Path | None,
    progress: Progress = quietly,
    known: Callable[[Collection[str]], Mapping[str, Outcome]] = lambda digests: {},
) -> dict[str, Prepared]:
    """Prepare each distinct content once, into `out/<digest>/`, unless `known` says that it was prepared before.

    Without `out`, the media are only checked.
    """
    digests = {path: fingerprint(folder / path) for path in sorted(paths)}
    outcomes = dict(known(set(digests.values())))
    sources = {digest: folder / path for path, digest in digests.items() if digest not in outcomes}
    for done, outcome in enumerate(prepare_all(sources, out), 1):
        outcomes[outcome.key] = outcome
        progress(done, len(sources))
    media = {}
    for path, digest in digests.items():
        one, twin = outcomes[digest], sources.get(digest, folder / path)  # messages name the copy that was read
        faults, warnings = (
            [text.replace(twin.name, Path(path).name, 1) for text in texts] for texts in (one.faults, one.warnings)
        )
        media[path] = Prepared(digest=digest, manifest=one.manifest, faults=faults, warnings=warnings)
    return media


def add_media_faults(checked: Checked, media: Mapping[str, Prepared]) -> None:
    """Each fault and warning is given once, at the first row that it concerns."""
    file = checked.grid["file"] if checked.grid else ""
    views = {(use.case, use.column): media.get(use.path) for use in checked.uses if use.kind == "view"}
    plain = {view["digest"] for view in views.values() if view}
    said: set[tuple[str, str]] = set()
    for use in checked.uses:
        if not (prepared := media.get(use.path)):
            faults, warnings = [f"'{use.path}' is not prepared yet. Wait for the import to finish."], []
        else:
            faults, warnings = list(prepared["faults"]), list(prepared["warnings"])
            if use.kind == "similar" and prepared["digest"] in plain:
                faults.append(f"'{use.path}' is a case of this study. Use another similar case.")
            under = views.get((use.case, use.over)) if use.kind in OVERLAYS else None
            if under and under["manifest"] and prepared["manifest"]:
                faults += _misfits(use.path, prepared["manifest"], under["manifest"])
                warnings += _misaligned(use.path, prepared["manifest"], under["manifest"])
        for found, messages in ((checked.faults, faults), (checked.notes, warnings)):
            found += [
                Fault(text, file, (use.column,), row=use.case.row) for text in messages if (use.path, text) not in said
            ]
            said |= {(use.path, text) for text in messages}
    checked.faults += dict.fromkeys(_stray_boxes(checked, views, file))
    checked.faults += _inside_views(checked.uses, file)
    checked.faults += _views_as_overlays(checked.uses, media, plain, file)
    checked.faults += _unlimited(checked, media, file)
    checked.faults += inspection_faults(checked, media, file)
    checked.notes += unused_codes(checked, media)
    checked.faults.sort(key=lambda fault: fault.row or 0)


def _inside_views(uses: Collection[Use], file: str) -> Iterator[Fault]:
    viewed = {use.path for use in uses if use.kind == "view"}
    for use in (use for use in uses if use.kind not in ("view", "similar")):
        for folder in viewed & cells.folders_of([use.path]):
            message = f"'{use.path}' lies in '{folder}', so readers see it in that view before any advice. Move it out."
            yield Fault(message, file, (use.column,), row=use.case.row, excusable=True)


def _views_as_overlays(
    uses: Collection[Use], media: Mapping[str, Prepared], viewed: Collection[str], file: str
) -> Iterator[Fault]:
    """`viewed` has the digests of the views."""
    for use in uses:
        prepared = media.get(use.path)
        if use.kind in OVERLAYS and prepared and prepared["manifest"] and prepared["digest"] in viewed:
            message = (
                f"'{use.path}' is the same picture as an image that readers see before the advice, so it cannot be a "
                f"{use.kind}. Check both columns and their folders."
            )
            yield Fault(message, file, (use.column,), row=use.case.row, excusable=True)


def _unlimited(checked: Checked, media: Mapping[str, Prepared], file: str) -> Iterator[Fault]:
    tasks = checked.definition.tasks if checked.definition else []
    limited = {(task.name, view.column) for task in tasks for view in task.views if view.max_plays}
    for use in checked.uses:
        manifest = media[use.path]["manifest"] if use.path in media else None
        if (use.case.task, use.column) in limited and manifest and manifest["kind"] != "clip":
            message = f"'{use.path}' is no clip, and `max_plays` limits only clips. Give a clip, or no limit."
            yield Fault(message, file, (use.column,), row=use.case.row, excusable=True)


def _misfits(path: str, overlay: Manifest, view: Manifest) -> Iterator[str]:
    if overlay["kind"] == "clip":
        yield f"'{path}' is a clip, which cannot be drawn over a view. Use `kind: clip`."
    elif overlay["count"] not in (1, view["count"]):
        yield f"'{path}' has {overlay['count']} slices and its view {view['count']}. Give it one, or as many."


def _stray_boxes(checked: Checked, views: Mapping[tuple[Case, str], Prepared | None], file: str) -> Iterator[Fault]:
    """A box that no reader can see would still count as an explanation given."""
    if not checked.definition or not all(fault.excusable for fault in checked.faults):
        return
    for case in checked.cases:
        task = checked.definition.task(case.task)
        for shown, column, _ in task.advised_cells(case):
            if shown.kind != "boxes" or case[column].lower() in ("", cells.NOTHING):
                continue
            under = views.get((case, task.views[shown.view - 1].column))
            if view := under and under["manifest"]:
                for text in filter(None, (_stray(box, view) for box in cells.boxes(case[column]))):
                    yield Fault(text, file, (column,), row=case.row)


def _stray(box: Mapping[str, Any], view: Manifest) -> str:
    sides = (box["x"], box["width"], view["width"]), (box["y"], box["height"], view["height"])
    if any(min(start + length, whole) - max(start, 0) < 1 for start, length, whole in sides):
        size = f"{view['width']} × {view['height']}"
        return f"A box covers no pixel of its view ({size}). Give x, y, width and height in its pixels."
    if not 0 <= (box["slice"] or 0) < view["count"]:
        return f"A box is on slice {box['slice'] + 1}, and its view has {view['count']}. Count slices from 1."
    return ""


def _misaligned(path: str, overlay: Manifest, view: Manifest) -> Iterator[str]:
    if abs(overlay["width"] * view["height"] / (overlay["height"] * view["width"]) - 1) > 0.02:
        sizes = [f"{one['width']} × {one['height']}" for one in (overlay, view)]
        yield f"'{path}' ({sizes[0]}) will be stretched over its whole view ({sizes[1]}). Check that it lines up."
    if "sides" in overlay and "sides" in view and overlay["sides"] != view["sides"]:
        yield f"'{path}' is turned or mirrored against its view, and is drawn as stored. Resample it to the view."
