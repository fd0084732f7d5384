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


def write_series(images: Sequence[Image.Image], folder: Path, case: str, view: str) -> str:
    """Save under the study's `media`, and return the path as the case table gives it."""
    path = f"media/{case}/{view}"
    (folder / path).mkdir(parents=True, exist_ok=True)
    row, column, onward = np.array(DIRECTIONS[view])
    data = Dataset()
    data.file_meta = FileMetaDataset()
    data.file_meta.TransferSyntaxUID = uid.ExplicitVRLittleEndian
    data.SOPClassUID = uid.SecondaryCaptureImageStorage  # the MR class demands 16 bits, twice the disk
    data.Modality, data.ConversionType, data.PatientID, data.SeriesDescription = "MR", "SYN", case, view
    data.StudyInstanceUID, data.SeriesInstanceUID = _uid(case), _uid(path)
    data.ImageOrientationPatient = [*row.tolist(), *column.tolist()]
    data.PixelSpacing, data.SliceThickness = [FIELD_MM / SIZE[0]] * 2, SPACING_MM
    data.Columns, data.Rows = SIZE
    data.SamplesPerPixel, data.PhotometricInterpretation, data.PixelRepresentation = 1, "MONOCHROME2", 0
    data.BitsAllocated, data.BitsStored, data.HighBit = 8, 8, 7
    data.WindowCenter, data.WindowWidth = (128, 256) if view == "sagittal" else (112, 224)
    for number, image in enumerate(images, 1):
        data.SOPInstanceUID, data.InstanceNumber = _uid(f"{path}/{number}"), number
        corner = onward * SPACING_MM * (number - (len(images) + 1) / 2) - (row + column) * FIELD_MM / 2
        data.ImagePositionPatient = corner.tolist()
        data.PixelData = image.tobytes()
        data.save_as(folder / path / f"{number}.dcm", enforce_file_format=True)
    return path


def _uid(key: str) -> str:
    return uid.generate_uid(entropy_srcs=["firstread example", key])
