"""The few facts of a header that bear on how an image looks. Nothing else leaves the file."""

import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydicom import Dataset, dcmread, uid
from pydicom.multival import MultiValue

from studies.media.faults import MediaError, check_size
from studies.media.job import Job

GREYS = ("MONOCHROME1", "MONOCHROME2")
COLOURS = ("PALETTE COLOR", "RGB", "YBR_FULL", "YBR_FULL_422", "YBR_ICT", "YBR_RCT")
PROJECTIONS = ("CR", "DX", "MG", "XA", "RF", "IO", "PX")
OVERLAY_PLANES = {group << 16 | 0x3000 for group in range(0x6000, 0x6020, 2)}


@dataclass(frozen=True)
class Slice:
    file: Path
    frame: int
    name: str
    width: int
    height: int
    series: str
    number: float | None
    position: list[float]
    orientation: list[float]
    colour: bool
    inverted: bool
    hounsfield: bool
    spacing: list[float]  # millimetres across and down; empty when unknown
    at_detector: bool  # the spacing is the detector's, so anatomy measures larger than life
    aspect: float  # a pixel's height over its width


def read(file: Path) -> Dataset:
    """Pixels and other long values stay on disk until they are asked for."""
    dataset = dcmread(file, force=True, defer_size=1024)
    if not dataset:  # pydicom gives up on a compressed file that ends too soon
        dataset = dcmread(file, force=True, stop_before_pixels=True)
    if not dataset.file_meta.get("TransferSyntaxUID"):  # old archives hold bare data sets
        implicit, little = dataset.original_encoding
        explicit = uid.ExplicitVRLittleEndian if little else uid.ExplicitVRBigEndian
        dataset.file_meta.TransferSyntaxUID = uid.ImplicitVRLittleEndian if implicit else explicit
    return dataset


def check(job: Job, file: Path, dataset: Dataset) -> None:
    """Refuse a file without an image, and warn of whatever a researcher should look at."""
    if not dataset.get("Rows") or not dataset.get("Columns"):
        kind = getattr(dataset.get("SOPClassUID"), "name", "unknown kind")
        raise MediaError(f"{job.name(file)} is DICOM without an image ({kind}). Leave it out, or export it as one.")
    if says_yes(dataset, "BurnedInAnnotation"):
        job.may_identify = True
        job.warn(file, "declares burned-in text.")
    if says_yes(dataset, "RecognizableVisualFeatures"):
        job.may_identify = True
        job.warn(file, "declares features by which the patient could be recognised.")
    if not OVERLAY_PLANES.isdisjoint(dataset.keys()):
        job.warn(file, "has overlay planes, which readers will not see. If they matter, add them as an explanation.")
    if dataset.get("ShutterShape"):
        job.warn(file, "has a display shutter, and readers will also see what lies behind it. Look at it.")


def says_yes(dataset: Dataset, keyword: str) -> bool:
    return str(dataset.get(keyword, "")).strip().upper() == "YES"


def numbers(dataset: Dataset, keyword: str) -> list[float]:
    try:
        value = dataset.get(keyword)
        values = value if isinstance(value, MultiValue | list) else [value]
        found = [float(each) for each in values if each is not None and each != ""]
    except ValueError as error:
        raise ValueError(f"its {keyword} is not a number") from error
    return found if all(map(math.isfinite, found)) else []


def group(dataset: Dataset, frame: int, sequence: str) -> Any:
    """Where a frame's facts stand: an enhanced file has them for each frame, or shared; a classic one at the top."""
    for keyword, index in (("PerFrameFunctionalGroupsSequence", frame), ("SharedFunctionalGroupsSequence", 0)):
        groups = dataset.get(keyword) or []
        if index < len(groups) and groups[index].get(sequence):
            return groups[index].get(sequence)[0]
    return dataset


def slices_of(job: Job, file: Path, dataset: Dataset) -> list[Slice]:
    name, count = job.name(file), int(dataset.get("NumberOfFrames") or 1)
    check_size(name, dataset.Columns, dataset.Rows, count)
    colours = dataset.get("PhotometricInterpretation")
    if colours not in GREYS + COLOURS:
        raise MediaError(f"{name} has a colour model that cannot be shown ({colours}). Export it as RGB or grey.")
    inverted = colours in GREYS and (colours == "MONOCHROME1" or dataset.get("PresentationLUTShape") == "INVERSE")
    slices = []
    for frame in range(count):
        spacing, at_detector = spacing_of(dataset, frame)
        across, down = spacing or pair(dataset, "PixelAspectRatio") or (1, 1)
        if not 1 / 50 <= down / across <= 50:
            raise MediaError(
                f"{name} declares pixels of {across:g} × {down:g}, which cannot be right. Export it again."
            )
        position = numbers(group(dataset, frame, "PlanePositionSequence"), "ImagePositionPatient")
        orientation = numbers(group(dataset, frame, "PlaneOrientationSequence"), "ImageOrientationPatient")
        slices.append(
            Slice(
                file=file,
                frame=frame,
                name=f"{name}, frame {frame + 1}," if count > 1 else name,
                width=dataset.Columns,
                height=dataset.Rows,
                series=str(dataset.get("SeriesInstanceUID", "")),
                number=next(iter(numbers(dataset, "InstanceNumber")), None),
                position=position if len(position) == 3 else [],
                orientation=orientation if len(orientation) == 6 and any(orientation) else [],
                colour=colours in COLOURS,
                inverted=inverted,
                hounsfield=dataset.get("Modality") == "CT" and colours in GREYS and dataset.get("BitsAllocated") == 16,
                spacing=spacing,
                at_detector=at_detector,
                aspect=down / across,
            )
        )
    return slices


def rescale(dataset: Dataset, frame: int) -> tuple[float, float]:
    transform = group(dataset, frame, "PixelValueTransformationSequence")
    slope, intercept = (numbers(transform, f"Rescale{name}") or [0] for name in ("Slope", "Intercept"))
    return slope[0] or 1, intercept[0]


def pair(dataset: Dataset, keyword: str) -> list[float]:
    """Across, then down. DICOM states them the other way round."""
    values = numbers(dataset, keyword)
    return values[::-1] if len(values) == 2 and min(values) > 0 else []


def spacing_of(dataset: Dataset, frame: int) -> tuple[list[float], bool]:
    measures = group(dataset, frame, "PixelMeasuresSequence")
    patient, detector = pair(measures, "PixelSpacing"), pair(dataset, "ImagerPixelSpacing")
    if patient and measures is not dataset:  # reconstructed slices, as in tomosynthesis, lie in the patient
        return patient, False
    if patient:
        # A radiograph's spacing counts as calibrated only if it says so, or differs from the detector's (PS3.3 10.7).
        calibrated = dataset.get("PixelSpacingCalibrationType") or (detector and detector != patient)
        return patient, dataset.get("Modality") in PROJECTIONS and not calibrated
    if detector:
        return detector, True
    # Ultrasound states centimetres (unit 3) for each region. One ruler is right only if all regions agree.
    scales = {
        tuple((region.get(f"PhysicalUnits{axis}Direction"), region.get(f"PhysicalDelta{axis}")) for axis in "XY")
        for region in dataset.get("SequenceOfUltrasoundRegions") or []
    }
    match list(scales):
        case [((3, across), (3, down))] if across and down:
            return [abs(across) * 10, abs(down) * 10], False
    return [], False


def frame_rate(dataset: Dataset) -> float | None:
    rates = [
        *numbers(dataset, "RecommendedDisplayFrameRate"),
        *numbers(dataset, "CineRate"),
        *(1000 / ms for ms in numbers(dataset, "FrameTime") if ms),
    ]
    return next((rate for rate in rates if rate > 0), None)
