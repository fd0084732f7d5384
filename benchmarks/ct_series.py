"""A CT of a ball, with noise of 20 HU, as DICOM slices of 512 × 512."""

from pathlib import Path

import numpy as np
from pydicom import Dataset, uid

Y, X = np.mgrid[-1:1:512j, -1:1:512j]


def ct_slice(number: int, height: float, rng: np.random.Generator) -> Dataset:
    """`height` is the slice's distance from the ball's centre, where the image is 2 wide."""
    inside = X**2 + Y**2 + height**2 < 0.9
    values = np.where(inside, 1064 + 150 * np.sin(9 * X + 7 * height), 100)
    pixels = (values + rng.normal(0, 20, X.shape)).clip(0).astype(np.uint16)
    dataset = Dataset()
    dataset.set_pixel_data(pixels, "MONOCHROME2", 12)
    dataset.SOPClassUID = uid.CTImageStorage
    dataset.Modality = "CT"
    dataset.RescaleIntercept = -1024
    dataset.WindowCenter = 40
    dataset.WindowWidth = 400
    dataset.PixelSpacing = [0.7, 0.7]
    dataset.ImagePositionPatient = [0, 0, number]
    dataset.ImageOrientationPatient = [1, 0, 0, 0, 1, 0]
    return dataset


def write_series(folder: Path, count: int) -> Path:
    folder.mkdir()
    rng = np.random.default_rng(0)
    for number, height in enumerate(np.linspace(-0.6, 0.6, count)):
        ct_slice(number, height, rng).save_as(folder / f"{number}.dcm", enforce_file_format=True)
    return folder
