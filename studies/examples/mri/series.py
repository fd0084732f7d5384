"""Writing drawn slices as a DICOM series."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np
from PIL import Image
from pydicom import DataElement, __version__, uid
from pydicom.datadict import dictionary_VR
from pydicom.filebase import DicomBytesIO
from pydicom.filewriter import write_data_element
from pydicom.tag import Tag

from studies.examples.mri.knee import FIELD_MM, SIZE

SPACING_MM = 9
KIND = uid.SecondaryCaptureImageStorage  # the MR class demands 16 bits, twice the disk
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
    centre, width = (128, 256) if view == "sagittal" else (112, 224)
    shared = [
        *_elements(SOPClassUID=KIND, Modality="MR", ConversionType="SYN", PatientID=case, SeriesDescription=view),
        *_elements(StudyInstanceUID=_uid(case), SeriesInstanceUID=_uid(path)),
        *_elements(ImageOrientationPatient=(*row.tolist(), *column.tolist()), SliceThickness=SPACING_MM),
        *_elements(Columns=SIZE[0], Rows=SIZE[1], PixelSpacing=(FIELD_MM / SIZE[0],) * 2),
        *_elements(SamplesPerPixel=1, PhotometricInterpretation="MONOCHROME2", PixelRepresentation=0),
        *_elements(BitsAllocated=8, BitsStored=8, HighBit=7, WindowCenter=centre, WindowWidth=width),
    ]
    for number, image in enumerate(images, 1):
        instance = _uid(f"{path}/{number}")
        corner = onward * SPACING_MM * (number - (len(images) + 1) / 2) - (row + column) * FIELD_MM / 2
        meta = _elements(
            FileMetaInformationVersion=b"\0\1",
            MediaStorageSOPClassUID=KIND,
            MediaStorageSOPInstanceUID=instance,
            TransferSyntaxUID=uid.ExplicitVRLittleEndian,
            ImplementationClassUID=uid.PYDICOM_IMPLEMENTATION_UID,
            ImplementationVersionName=f"PYDICOM {__version__}",
        )
        meta += _elements(FileMetaInformationGroupLength=sum(len(encoded) for _, encoded in meta))
        own = _elements(SOPInstanceUID=instance, InstanceNumber=number, ImagePositionPatient=tuple(corner.tolist()))
        elements = sorted([*meta, *shared, *own, *_elements(PixelData=image.tobytes())])
        (folder / path / f"{number}.dcm").write_bytes(bytes(128) + b"DICM" + b"".join(each for _, each in elements))
    return path


def _elements(**values: object) -> list[tuple[int, bytes]]:
    return [_element(keyword, value) for keyword, value in values.items()]


@lru_cache(256)
def _element(keyword: str, value: object) -> tuple[int, bytes]:
    """A tag and its bytes. Saving whole data sets would encode the same values thousands of times."""
    tag, stream = Tag(keyword), DicomBytesIO()
    stream.is_implicit_VR, stream.is_little_endian = False, True
    vr = "OB" if keyword == "PixelData" else dictionary_VR(tag)
    write_data_element(stream, DataElement(tag, vr, list(value) if isinstance(value, tuple) else value))
    return int(tag), stream.getvalue()


def _uid(key: str) -> str:
    return uid.generate_uid(entropy_srcs=["firstread example", key])
