"""Sends a medium to the code for its kind."""

from typing import Any

from studies.media import clips, pictures
from studies.media.faults import MAX_FILE_BYTES, MAX_SLICES, MediaError
from studies.media.job import Job
from studies.media.series import refuse_odd_slices
from studies.media.sources import files_of, kind_of


def prepare(job: Job) -> dict[str, Any]:
    """Write the parts and return the manifest, or raise `MediaError`."""
    with job.reading(job.source):
        files = files_of(job.source)
        if not files:
            raise MediaError(f"{job.source.name} is a folder with no images. Put one series' slices in it.")
        if len(files) > MAX_SLICES:
            raise MediaError(
                f"{job.source.name} holds {len(files):,} files; the limit is {MAX_SLICES:,} slices. "
                "Give each series a folder of its own."
            )
        kinds, inside = {}, job.source.resolve()
        for file in files:
            name = job.name(file)
            if file.is_symlink() and not file.resolve().is_relative_to(inside):
                raise MediaError(f"{name} is a link that leads out of its folder. Copy the file there instead.")
            if not file.is_file():
                raise MediaError(f"{name} does not exist. Check its name and folder.")
            if (size := file.stat().st_size) == 0:
                raise MediaError(f"{name} is empty. Copy or export it again.")
            if size > MAX_FILE_BYTES:
                raise MediaError(f"{name} is larger than the limit of {MAX_FILE_BYTES >> 30} GiB. Shorten or split it.")
            kinds[name] = kind_of(file)
        words = {"dicom": "DICOM", "clip": "video", "picture": "neither DICOM nor video"}
        refuse_odd_slices({name: {"the format": words[kind]} for name, kind in kinds.items()})

        match kinds[job.name(files[0])]:
            case "picture":
                manifest = pictures.prepare(job, files)
            case "dicom":
                from studies.media import dicom  # pydicom takes longer to import than a picture to prepare

                manifest = dicom.prepare(job, files)
            case "clip" if len(files) > 1:
                raise MediaError(f"{job.source.name} is a folder of clips. Name one clip for each view.")
            case "clip":
                manifest = clips.prepare(job, files[0], files[0])
    if job.may_identify:
        manifest["may_identify"] = True
    return {**manifest, "parts": job.parts}
