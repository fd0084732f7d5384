"""The files that users bring: which belong to a medium, what each one is, and whether they have changed."""

import hashlib
import re
from pathlib import Path
from typing import Literal

# What file managers and DICOM discs leave among the slices.
CLUTTER = {"dicomdir", "thumbs.db", "desktop.ini", "__macosx", "lockfile", "version"}
SIDECARS = {".txt", ".json", ".xml", ".csv", ".md"}

CLIP_SIGNATURE = re.compile(
    rb"....ftyp(?!avi[fs]|hei[cx]|mif1)|....(moov|mdat|wide|free)"  # MP4 and QuickTime, but not their still images
    rb"|\x1a\x45\xdf\xa3|RIFF....AVI |\x00\x00\x01[\xba\xb3]|\x30\x26\xb2\x75|OggS|FLV\x01|\x06\x0e\x2b\x34"
    rb"|(....)?(G.{187}(....)?){3}G",  # transport streams have a G at the start of every packet
    re.DOTALL,
)


def kind_of(file: Path) -> Literal["dicom", "clip", "picture"]:
    """Go by content, since DICOM files often have no extension and other files sometimes the wrong one."""
    with file.open("rb") as stream:
        head = stream.read(1024)
    if head[128:132] == b"DICM" or head[:2] in (b"\x02\x00", b"\x08\x00", b"\x00\x08"):
        return "dicom"
    return "clip" if CLIP_SIGNATURE.match(head) else "picture"


def files_of(source: Path) -> list[Path]:
    """The file itself, or a folder's files in the order that a person would count them: 2 before 10."""
    if not source.is_dir():
        return [source]
    files = [
        file
        for file in source.rglob("*")
        if file.is_file()
        and file.suffix.lower() not in SIDECARS
        and not any(part.startswith(".") or part.lower() in CLUTTER for part in file.relative_to(source).parts)
    ]
    return sorted(files, key=lambda file: (re.sub(r"\d+", lambda n: n[0].zfill(20), str(file).lower()), file))


def fingerprint(source: Path) -> str:
    """A digest of the contents in their order. Launched protocols hold it, so no release may compute it otherwise."""
    digest = hashlib.sha256(b"1")
    for file in files_of(source):
        with file.open("rb") as stream:
            digest.update(hashlib.file_digest(stream, "sha256").digest())
    return digest.hexdigest()
