"""Ultrasound states a scale for each region of the image. Beside the tissue there may be a Doppler or ECG trace."""

from pydicom import Dataset

from studies.media.dicom.headers import read_numbers

# The code of centimetres among a region's physical units.
CENTIMETRES = 3
CORNER_KEYWORDS = ("RegionLocationMinX0", "RegionLocationMinY0", "RegionLocationMaxX1", "RegionLocationMaxY1")


def read_ultrasound_spacing(dataset: Dataset) -> list[float]:
    """Millimetres across and down. One ruler is right only if all regions of tissue agree, and it can keep to them."""
    regions = dataset.get("SequenceOfUltrasoundRegions") or []
    tissue = [region for region in regions if shows_tissue(region)]
    scales = {(region.get("PhysicalDeltaX"), region.get("PhysicalDeltaY")) for region in tissue}
    if len(scales) != 1:
        return []
    if len(tissue) < len(regions) and not read_ruler_areas(dataset):
        return []
    across, down = scales.pop()
    if not across or not down:
        return []
    return [abs(across) * 10, abs(down) * 10]


def read_ruler_areas(dataset: Dataset) -> list[list[float]]:
    """The left, top, right and bottom edge of each region of tissue. There are none if all regions show tissue."""
    regions = dataset.get("SequenceOfUltrasoundRegions") or []
    if all(shows_tissue(region) for region in regions):
        return []
    areas = []
    for region in filter(shows_tissue, regions):
        corners = []
        for keyword in CORNER_KEYWORDS:
            corners += read_numbers(region, keyword)
        if len(corners) == len(CORNER_KEYWORDS):
            left, top, last_column, last_row = corners
            areas.append([left, top, last_column + 1, last_row + 1])
    return areas


def shows_tissue(region: Dataset) -> bool:
    """Whether both its axes are lengths, where a trace has time on one."""
    units = (region.get("PhysicalUnitsXDirection"), region.get("PhysicalUnitsYDirection"))
    return units == (CENTIMETRES, CENTIMETRES)
