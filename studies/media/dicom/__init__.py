"""Prepares DICOM: a single image, a multi-frame file, a folder of slices, or a wrapped video."""

from pathlib import Path
from tempfile import TemporaryDirectory

from pydicom import Dataset
from pydicom.encaps import generate_fragments
from pydicom.uid import DeflatedExplicitVRLittleEndian, MPEGTransferSyntaxes

from studies.media.clips import prepare_clip
from studies.media.dicom.geometry import order_slices, patient_sides
from studies.media.dicom.headers import check_header, read_frame_rate, read_header
from studies.media.dicom.pixels import add_frame, decode_frames
from studies.media.dicom.slices import Slice, read_slices
from studies.media.dicom.windows import read_windows
from studies.media.faults import MediaError
from studies.media.job import Job
from studies.media.manifest import Manifest
from studies.media.stack import Stack


def prepare_dicom(job: Job, files: list[Path]) -> Manifest:
    """Reads all headers first, since they give the order of the slices, and then the pixels."""
    slices: list[Slice] = []
    kept_headers: dict[Path, Dataset] = {}
    for file in files:
        with job.reading(file):
            dataset = read_header(file)
            check_header(job, file, dataset)
            syntax = dataset.file_meta.TransferSyntaxUID
            if syntax in MPEGTransferSyntaxes and len(files) == 1:
                return prepare_wrapped_video(job, file, dataset)
            frames = read_slices(job, file, dataset)
            if len(frames) > 1 and len(files) > 1:
                raise MediaError(
                    f"{job.name_of(file)} has {len(frames)} frames, so it is a series by itself. Name it alone."
                )
            slices += frames
            # A deflated file is read whole, so keeping its header would keep its pixels in memory too.
            if syntax != DeflatedExplicitVRLittleEndian:
                kept_headers[file] = dataset
    return prepare_slices(job, files, order_slices(job, slices), kept_headers)


def prepare_slices(job: Job, files: list[Path], slices: list[Slice], kept_headers: dict[Path, Dataset]) -> Manifest:
    """`slices` is in reading order. Each of `kept_headers` is removed once used, which frees its pixels."""
    index_of_frame = {(image.file, image.frame): index for index, image in enumerate(slices)}
    # The middle slice speaks for the series. Scanners set a window for each, and those at the ends hold mostly air.
    middle = slices[len(slices) // 2]
    stack = Stack(job, middle.width, middle.height, len(slices))
    is_multi_frame = len(files) == 1 and len(slices) > 1
    fps = None
    for file in files:
        name = job.name_of(file)
        with job.reading(file):
            dataset = kept_headers.pop(file, None)
            if dataset is None:
                dataset = read_header(file)
            for frame, pixels in enumerate(decode_frames(name, dataset)):
                if frame > 0:
                    job.announce(name)
                if (file, frame) in index_of_frame:
                    add_frame(stack, index_of_frame[file, frame], pixels, dataset, frame)
            if file == middle.file:
                windows = read_windows(job, dataset, middle.frame)
            if is_multi_frame:
                fps = read_frame_rate(dataset)

    for index, image in enumerate(slices):
        if str(index) not in job.parts:
            raise MediaError(f"{image.name} is declared but has no pixels: the file is cut short. Export it again.")

    return stack.make_manifest(
        windows,
        inverted=middle.inverted,
        hounsfield=middle.hounsfield,
        spacing=middle.spacing,
        at_detector=middle.at_detector,
        aspect=middle.aspect if middle.aspect != 1 else None,
        sides=patient_sides(middle),
        fps=fps,
    )


def prepare_wrapped_video(job: Job, file: Path, dataset: Dataset) -> Manifest:
    with TemporaryDirectory() as folder:
        clip = Path(folder) / "clip"
        _offset_table, *fragments = generate_fragments(dataset.PixelData)
        clip.write_bytes(b"".join(fragments))
        return prepare_clip(job, file, clip)
