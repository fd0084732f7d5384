"""DICOM: a single image, a multi-frame file, or a folder of slices."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from pydicom import Dataset
from pydicom.encaps import generate_fragments
from pydicom.uid import DeflatedExplicitVRLittleEndian, MPEGTransferSyntaxes

from studies.media import clips
from studies.media.dicom import geometry, headers, pixels, windows
from studies.media.faults import MediaError
from studies.media.job import Job
from studies.media.stack import Stack


def prepare(job: Job, files: list[Path]) -> dict[str, Any]:
    slices: list[headers.Slice] = []
    unread: dict[Path, Dataset] = {}
    for file in files:
        with job.reading(file):
            dataset = headers.read(file)
            headers.check(job, file, dataset)
            if dataset.file_meta.TransferSyntaxUID in MPEGTransferSyntaxes and len(files) == 1:
                return prepare_video(job, file, dataset)
            frames = headers.slices_of(job, file, dataset)
            if len(frames) > 1 and len(files) > 1:
                raise MediaError(
                    f"{job.name(file)} has {len(frames)} frames, so it is a series by itself. Name it alone."
                )
            slices += frames
            if dataset.file_meta.TransferSyntaxUID != DeflatedExplicitVRLittleEndian:  # that holds its pixels already
                unread[file] = dataset
    slices = geometry.arrange(job, slices)
    places = {(each.file, each.frame): place for place, each in enumerate(slices)}

    # Scanners set a window for each slice, and those at the ends hold little but air.
    middle = slices[len(slices) // 2]
    stack = Stack(job, middle.width, middle.height, len(slices))
    for file in files:
        with job.reading(file):
            dataset = unread.pop(file) if file in unread else headers.read(file)
            for frame, array in enumerate(pixels.decode(job.name(file), dataset)):
                if frame:
                    job.announce(job.name(file))
                if (file, frame) in places:
                    pixels.add(stack, places[file, frame], array, dataset, frame)
            if file == middle.file:
                stated = windows.stated(job, dataset, middle.frame)
                fps = headers.frame_rate(dataset) if len(files) == 1 < len(slices) else None
    if missing := [each.name for place, each in enumerate(slices) if str(place) not in job.parts]:
        raise MediaError(f"{missing[0]} is declared but has no pixels: the file is cut short. Export it again.")

    return stack.manifest(
        stated,
        inverted=middle.inverted,
        hounsfield=middle.hounsfield,
        spacing=middle.spacing,
        at_detector=middle.at_detector,
        aspect=middle.aspect if middle.aspect != 1 else None,
        sides=geometry.sides(middle),
        fps=fps,
    )


def prepare_video(job: Job, file: Path, dataset: Dataset) -> dict[str, Any]:
    with TemporaryDirectory() as folder:
        clip = Path(folder) / "clip"
        _offsets, *fragments = generate_fragments(dataset.PixelData)
        clip.write_bytes(b"".join(fragments))
        return clips.prepare(job, file, clip)
