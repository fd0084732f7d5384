"""Writing drawn slices as a DICOM series."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from PIL import Image
from pydicom import Dataset, FileMetaDataset, uid

from studies.examples.mri.knee import FIELD_MM, SIZE

SPACING_MM = 9
# In patient coordinates: the direction of a row, of a column, and of the next slice.
DIRECTIONS = {
    "sagittal": ((0, 1, 0), (0, 0, -1), (-1, 0, 0)),
    "coronal": ((1, 0, 0), (0, 0, -1), (0, 1, 0)),
    "axial": ((1, 0, 0), (0, 1, 0), (0, 0, -1)),
}
WINDOW_WIDTHS = {"sagittal": 256, "coronal": 224, "axial": 224}


def write_series(images: Sequence[Image.Image], folder: Path, case: str, view: str) -> str:
    """Save under the study's `media`, and return the path as the case table gives it."""
    path = f"media/{case}/{view}"
    (folder / path).mkdir(parents=True, exist_ok=True)
    dataset = _series_header(case, view, path)
    along_row, along_column, to_next_slice = np.array(DIRECTIONS[view])
    dataset.ImageOrientationPatient = [*along_row.tolist(), *along_column.tolist()]
    corner_to_centre = (along_row + along_column) * FIELD_MM / 2
    middle_slice = (len(images) + 1) / 2
    for number, image in enumerate(images, start=1):
        centre = to_next_slice * SPACING_MM * (number - middle_slice)
        dataset.SOPInstanceUID = _stable_uid(f"{path}/{number}")
        dataset.InstanceNumber = number
        dataset.ImagePositionPatient = (centre - corner_to_centre).tolist()
        dataset.PixelData = image.tobytes()
        dataset.save_as(folder / path / f"{number}.dcm", enforce_file_format=True)
    return path


def _series_header(case: str, view: str, path: str) -> Dataset:
    """The attributes that all slices share."""
    dataset = Dataset()
    dataset.file_meta = FileMetaDataset()
    dataset.file_meta.TransferSyntaxUID = uid.ExplicitVRLittleEndian
    dataset.SOPClassUID = uid.SecondaryCaptureImageStorage  # The MR class demands 16 bits, so twice the disk.
    dataset.Modality = "MR"
    dataset.ConversionType = "SYN"
    dataset.PatientID = case
    dataset.SeriesDescription = view
    dataset.StudyInstanceUID = _stable_uid(case)
    dataset.SeriesInstanceUID = _stable_uid(path)

    pixel_mm = FIELD_MM / SIZE[0]
    dataset.PixelSpacing = [pixel_mm, pixel_mm]
    dataset.SliceThickness = SPACING_MM
    dataset.Columns, dataset.Rows = SIZE
    dataset.SamplesPerPixel = 1
    dataset.PhotometricInterpretation = "MONOCHROME2"
    dataset.PixelRepresentation = 0
    dataset.BitsAllocated = 8
    dataset.BitsStored = 8
    dataset.HighBit = 7
    dataset.WindowWidth = WINDOW_WIDTHS[view]
    dataset.WindowCenter = WINDOW_WIDTHS[view] // 2
    return dataset


def _stable_uid(key: str) -> str:
    return uid.generate_uid(entropy_srcs=["firstread example", key])
