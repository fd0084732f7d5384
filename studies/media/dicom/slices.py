"""The few facts of a header that bear on how a slice looks. Nothing else leaves the file."""

from dataclasses import dataclass
from pathlib import Path

from pydicom import Dataset

from studies.media.dicom.headers import (
    COLOUR_MODELS,
    GREY_MODELS,
    count_frames,
    functional_group,
    read_number,
    read_numbers,
)
from studies.media.faults import MediaError, check_size
from studies.media.job import Job

# The modalities that cast a shadow on a detector, which is larger than the anatomy.
PROJECTION_MODALITIES = ("CR", "DX", "MG", "XA", "RF", "IO", "PX")
MAX_PIXEL_ASPECT = 50
# The code of centimetres among an ultrasound region's physical units.
CENTIMETRES = 3


@dataclass(frozen=True)
class Slice:
    file: Path
    frame: int
    # What messages call it.
    name: str
    width: int
    height: int
    series: str
    instance_number: float | None
    # The first pixel's x, y and z in millimetres, or empty if unknown.
    position: list[float]
    # The direction cosines of a row and then of a column, or empty if unknown.
    orientation: list[float]
    colour: bool
    inverted: bool
    hounsfield: bool
    # Millimetres across and down, or empty if unknown.
    spacing: list[float]
    # Whether the spacing is the detector's, so that anatomy measures larger than life.
    at_detector: bool
    # A pixel's height over its width.
    aspect: float


def read_slices(job: Job, file: Path, dataset: Dataset) -> list[Slice]:
    """One slice for each frame of the file."""
    name = job.name_of(file)
    count = count_frames(dataset)
    check_size(name, dataset.Columns, dataset.Rows, count)
    model = dataset.get("PhotometricInterpretation")
    if model not in GREY_MODELS + COLOUR_MODELS:
        raise MediaError(f"{name} has a colour model that cannot be shown ({model}). Export it as RGB or grey.")
    is_grey = model in GREY_MODELS
    inverted = is_grey and (model == "MONOCHROME1" or dataset.get("PresentationLUTShape") == "INVERSE")

    slices = []
    for frame in range(count):
        spacing, at_detector = read_spacing(dataset, frame)
        aspect = read_pixel_aspect(name, dataset, spacing)
        position = read_position(dataset, frame)
        orientation = read_orientation(dataset, frame)
        image = Slice(
            file=file,
            frame=frame,
            name=f"{name}, frame {frame + 1}," if count > 1 else name,
            width=dataset.Columns,
            height=dataset.Rows,
            series=str(dataset.get("SeriesInstanceUID", "")),
            instance_number=read_number(dataset, "InstanceNumber"),
            position=position,
            orientation=orientation,
            colour=not is_grey,
            inverted=inverted,
            hounsfield=dataset.get("Modality") == "CT" and is_grey and dataset.get("BitsAllocated") == 16,
            spacing=spacing,
            at_detector=at_detector,
            aspect=aspect,
        )
        slices.append(image)
    return slices


def read_position(dataset: Dataset, frame: int) -> list[float]:
    plane = functional_group(dataset, frame, "PlanePositionSequence")
    position = read_numbers(plane, "ImagePositionPatient")
    if len(position) != 3:
        return []
    return position


def read_orientation(dataset: Dataset, frame: int) -> list[float]:
    plane = functional_group(dataset, frame, "PlaneOrientationSequence")
    cosines = read_numbers(plane, "ImageOrientationPatient")
    if len(cosines) != 6 or not any(cosines):
        return []
    return cosines


def read_pixel_aspect(name: str, dataset: Dataset, spacing: list[float]) -> float:
    across, down = spacing or read_across_and_down(dataset, "PixelAspectRatio") or (1, 1)
    aspect = down / across
    if not 1 / MAX_PIXEL_ASPECT <= aspect <= MAX_PIXEL_ASPECT:
        raise MediaError(f"{name} declares pixels of {across:g} × {down:g}, which cannot be right. Export it again.")
    return aspect


def read_across_and_down(dataset: Dataset, keyword: str) -> list[float]:
    """Two positive numbers, or none. DICOM states them the other way round."""
    numbers = read_numbers(dataset, keyword)
    if len(numbers) != 2 or min(numbers) <= 0:
        return []
    down, across = numbers
    return [across, down]


def read_spacing(dataset: Dataset, frame: int) -> tuple[list[float], bool]:
    """Millimetres across and down, and whether they are measured at the detector."""
    measures = functional_group(dataset, frame, "PixelMeasuresSequence")
    spacing = read_across_and_down(measures, "PixelSpacing")
    detector_spacing = read_across_and_down(dataset, "ImagerPixelSpacing")
    is_enhanced = measures is not dataset
    if spacing and is_enhanced:
        # Reconstructed slices, as in tomosynthesis, lie in the patient.
        return spacing, False
    if spacing:
        # A radiograph's spacing counts as calibrated only if it says so, or differs from the detector's (PS3.3 10.7).
        differs = bool(detector_spacing) and detector_spacing != spacing
        calibrated = bool(dataset.get("PixelSpacingCalibrationType")) or differs
        is_projection = dataset.get("Modality") in PROJECTION_MODALITIES
        return spacing, is_projection and not calibrated
    if detector_spacing:
        return detector_spacing, True
    return read_ultrasound_spacing(dataset), False


def read_ultrasound_spacing(dataset: Dataset) -> list[float]:
    """Ultrasound states a scale for each region of the image. One ruler is right only if all regions agree."""
    scales = set()
    for region in dataset.get("SequenceOfUltrasoundRegions") or []:
        scale = (
            region.get("PhysicalUnitsXDirection"),
            region.get("PhysicalDeltaX"),
            region.get("PhysicalUnitsYDirection"),
            region.get("PhysicalDeltaY"),
        )
        scales.add(scale)
    if len(scales) != 1:
        return []
    unit_across, across, unit_down, down = scales.pop()
    if unit_across == CENTIMETRES and unit_down == CENTIMETRES and across and down:
        return [abs(across) * 10, abs(down) * 10]
    return []
