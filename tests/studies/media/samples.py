"""Files of every kind that the platform reads, and pydicom's own rendering to hold them against."""

import io
import subprocess
import warnings
from pathlib import Path

import imagecodecs
import numpy as np
import pydicom
from PIL import Image
from pydicom import Dataset, uid
from pydicom.dataset import FileMetaDataset
from pydicom.encaps import encapsulate
from pydicom.pixels import apply_color_lut, apply_modality_lut, apply_voi_lut, convert_color_space, pixel_array

from studies.media import prepare_all
from studies.media.clips import ffmpeg

SECRET = "Confidential"
AXIAL = [1, 0, 0, 0, 1, 0]
SHIPPED = Path(pydicom.__file__).parent / "data" / "test_files"
# The shipped files that hold an image and yet must be refused. pydicom cannot decode them either.
SHIPPED_DAMAGED = {"JPEG2000-embedded-sequence-delimiter.dcm", "MR_truncated.dcm", "badVR.dcm"}
# 12-bit lossy JPEG: pydicom has no decoder here, so a built file with known pixels stands in.
SHIPPED_UNREFERENCED = {"JPEG-lossy.dcm", "JPGExtended.dcm"}


def scene(low=0, high=4095, dtype=np.uint16, shape=(48, 64), seed=0):
    """A ramp with a blob off the middle and some noise, so that no flip, turn or shift leaves it the same."""
    down, across = np.mgrid[0 : 1 : shape[0] * 1j, 0 : 1 : shape[1] * 1j]
    field = across + down / 3 + np.exp(-((across - 0.3) ** 2 + (down - 0.25) ** 2) / 0.01)
    field += np.random.default_rng(seed).normal(0, 0.01, shape)
    return (low + (field - field.min()) / np.ptp(field) * (high - low)).astype(dtype)


def colours(shape=(48, 64)):
    grey = scene(0, 255, np.uint8, shape)
    return np.dstack([grey, grey[::-1], grey[:, ::-1]])


def item(**tags):
    dataset = Dataset()
    dataset.update(tags)
    return dataset


def dicom(pixels, photometric="MONOCHROME2", bits=None, **tags):
    dataset = item(SOPClassUID=uid.SecondaryCaptureImageStorage, SeriesInstanceUID="1.2.3", Modality="OT")
    dataset.update({"PatientName": SECRET, "PatientID": SECRET, "InstitutionName": SECRET, "SeriesDescription": SECRET})
    dataset.file_meta = FileMetaDataset()
    dataset.set_pixel_data(pixels, photometric, bits or pixels.itemsize * 8)
    dataset.update(tags)
    return dataset


def save(dataset, file):
    file.parent.mkdir(parents=True, exist_ok=True)
    dataset.save_as(file, enforce_file_format=True)
    return file


def compressed(dataset, syntax, stream=None):
    if stream is None:
        dataset.compress(syntax)
    else:
        dataset.file_meta.TransferSyntaxUID = syntax
        dataset.add_new("PixelData", "OB", encapsulate([bytes(stream)]))
    return dataset


def with_syntax(dataset, syntax):
    dataset.file_meta.TransferSyntaxUID = syntax
    return dataset


def table(entries, first, bits, vr="US"):
    lut = Dataset()
    lut.add_new("LUTDescriptor", "SS" if first < 0 else "US", [len(entries), first, bits])
    lut.add_new("LUTData", vr, entries.astype("<u2").tobytes() if vr == "OW" else entries.astype(int).tolist())
    return [lut]


def palette(pixels, bits=16, factor=257):
    dataset = dicom(pixels, "PALETTE COLOR")
    for name, entries in zip(("Red", "Green", "Blue"), colours((2, 256))[0].T, strict=True):
        dataset.add_new(f"{name}PaletteColorLookupTableDescriptor", "US", [256, 0, bits])
        dataset.add_new(f"{name}PaletteColorLookupTableData", "OW", (entries.astype("<u2") * factor).tobytes())
    return dataset


def planar():
    dataset = dicom(colours(), "RGB", PlanarConfiguration=1)
    dataset.PixelData = colours().transpose(2, 0, 1).tobytes()
    return dataset


def unused_bits_set():
    dataset = dicom(scene(), bits=12, **WINDOW)
    dataset.PixelData = (scene() | 0x8000).tobytes()
    return dataset


def floats():
    dataset = dicom(scene(), WindowCenter=0.5, WindowWidth=1.25, VOILUTFunction="LINEAR_EXACT")
    del dataset.PixelData, dataset.BitsStored, dataset.HighBit, dataset.PixelRepresentation
    dataset.update({"BitsAllocated": 32, "FloatPixelData": scene(-0.5, 1.5, np.float32).tobytes()})
    return dataset


def jpeg(pixels):
    stream = io.BytesIO()
    Image.fromarray(pixels).save(stream, "JPEG", quality=95, subsampling="4:2:2" if pixels.ndim == 3 else 0)
    return stream.getvalue()


def with_adobe_marker(stream, transform):
    """After the JFIF block."""
    return stream[:20] + b"\xff\xee\x00\x0eAdobe\x00\x64" + bytes([0, 0, 0, 0, transform]) + stream[20:]


WINDOW = {"WindowCenter": 1800, "WindowWidth": 2400}
CT = {"Modality": "CT", "RescaleSlope": 1, "RescaleIntercept": -1024, "WindowCenter": 40, "WindowWidth": 400}
GAMMA = np.linspace(0, 1, 3000) ** 0.5

KINDS = {
    "8 bits": lambda: dicom(scene(0, 255, np.uint8)),
    "16 bits without a window": lambda: dicom(scene(300, 65535)),
    "a window that only the lowest bits fill": lambda: dicom(scene(40000, 40060), WindowCenter=40030, WindowWidth=40),
    "a window of width 1": lambda: dicom(scene(), WindowCenter=2000, WindowWidth=1),
    "MONOCHROME1": lambda: dicom(scene(), "MONOCHROME1", 12, **WINDOW),
    "MONOCHROME1 without a window": lambda: dicom(scene(), "MONOCHROME1", 12),
    "MONOCHROME1 marked INVERSE": lambda: dicom(scene(), "MONOCHROME1", 12, PresentationLUTShape="INVERSE", **WINDOW),
    "rescale": lambda: dicom(scene(0, 2000), bits=12, **CT),
    "fractional rescale": lambda: dicom(scene(), RescaleSlope=0.37, RescaleIntercept=1100.5, **WINDOW),
    "signed": lambda: dicom(scene(-2000, 2000, np.int16), WindowCenter=-200, WindowWidth=1500),
    "signed, over all 16 bits": lambda: dicom(scene(-32768, 32767, np.int16)),
    "signed, 12 bits": lambda: dicom(scene(-2048, 2047, np.int16), bits=12, WindowCenter=0, WindowWidth=3000),
    "unused bits set": unused_bits_set,
    "several windows": lambda: dicom(scene(), WindowCenter=[900, 3000], WindowWidth=[800, 500]),
    "sigmoid": lambda: dicom(scene(), VOILUTFunction="SIGMOID", **WINDOW),
    "linear exact": lambda: dicom(scene(0, 12), VOILUTFunction="LINEAR_EXACT", WindowCenter=5, WindowWidth=6),
    "VOI LUT": lambda: dicom(scene(), bits=12, VOILUTSequence=table(GAMMA * 4095, 500, 12), **WINDOW),
    "VOI LUT in words": lambda: dicom(scene(), "MONOCHROME1", 12, VOILUTSequence=table(GAMMA * 65535, 500, 16, "OW")),
    "VOI LUT, signed": lambda: dicom(scene(-2000, 2000, np.int16), VOILUTSequence=table(GAMMA * 1023, -1500, 10)),
    "modality LUT": lambda: dicom(scene(), bits=12, ModalityLUTSequence=table(GAMMA * 4095, 100, 16), **WINDOW),
    "floats": floats,
    "RGB": lambda: dicom(colours(), "RGB"),
    "RGB in planes": planar,
    "YBR": lambda: dicom(convert_color_space(colours(), "RGB", "YBR_FULL"), "YBR_FULL"),
    "palette": lambda: palette(scene(0, 255, np.uint8)),
    "multi-frame": lambda: dicom(np.stack([scene(0, top) for top in (1500, 2500, 4000)]), **WINDOW),
    "multi-frame colour": lambda: dicom(np.stack([colours(), colours()[::-1]]), "RGB", FrameTime=40),
    "implicit VR": lambda: with_syntax(dicom(scene(), **WINDOW), uid.ImplicitVRLittleEndian),
    "deflated": lambda: with_syntax(dicom(scene(), **WINDOW), uid.DeflatedExplicitVRLittleEndian),
    "RLE": lambda: compressed(dicom(scene(), **WINDOW), uid.RLELossless),
    "JPEG-LS": lambda: compressed(dicom(scene(), **WINDOW), uid.JPEGLSLossless),
    "JPEG 2000": lambda: compressed(dicom(scene(-900, 3000, np.int16), **WINDOW), uid.JPEG2000Lossless),
    "HTJ2K": lambda: compressed(
        dicom(scene(), **WINDOW), uid.HTJ2KLossless, imagecodecs.htj2k_encode(scene(), reversible=True)
    ),
    "JPEG lossless": lambda: compressed(
        dicom(scene(), **WINDOW),
        uid.JPEGLosslessSV1,
        imagecodecs.jpeg8_encode(scene(), lossless=True, predictor=1, bitspersample=16),
    ),
    "JPEG baseline": lambda: compressed(
        dicom(scene(0, 255, np.uint8)), uid.JPEGBaseline8Bit, jpeg(scene(0, 255, np.uint8))
    ),
    "JPEG baseline colour": lambda: compressed(
        dicom(colours(), "RGB", PhotometricInterpretation="YBR_FULL_422"), uid.JPEGBaseline8Bit, jpeg(colours())
    ),
}


def build_kinds(folder):
    """Each kind's file, without an extension, and how its frames should look."""
    files = {name: save(make(), folder / f"IM{number:04}") for number, (name, make) in enumerate(KINDS.items())}
    built = {name: (file, reference(file)) for name, file in files.items()}
    exact = save(dicom(scene(), bits=12, **WINDOW), folder / "exact")
    stream = imagecodecs.jpeg8_encode(scene(), level=100, bitspersample=12)
    lossy = save(compressed(pydicom.dcmread(exact), uid.JPEGExtended12Bit, stream), folder / "lossy")
    bare = dicom(scene(), bits=12, **WINDOW)
    del bare.file_meta
    bare.save_as(folder / "bare", implicit_vr=True, little_endian=True)
    return built | {"JPEG, 12 bits": (lossy, reference(exact)), "no preamble": (folder / "bare", reference(exact))}


def shipped_images():
    with warnings.catch_warnings(action="ignore"):
        files = [file for file in sorted(SHIPPED.glob("*.dcm")) if {"Rows", "PixelData"} <= set(read(file).dir())]
        left_out = SHIPPED_DAMAGED | SHIPPED_UNREFERENCED
        return {file.name: (file, reference(file)) for file in files if file.name not in left_out}


def read(file):
    return pydicom.dcmread(file, force=True)


def reference(file):
    """Frames × rows × columns × RGB by pydicom's own steps, and none of the platform's code."""
    dataset = read(file)
    # Left to itself, pydicom asks gdcm first, which ends the process over some of these files.
    syntax = dataset.file_meta.TransferSyntaxUID
    plugin = (
        "pillow" if syntax == uid.JPEGBaseline8Bit else "pylibjpeg" if syntax in uid.JPEG2000TransferSyntaxes else ""
    )
    pixels = pixel_array(dataset, decoding_plugin=plugin)
    pixels = pixels if int(dataset.get("NumberOfFrames") or 1) > 1 else pixels[None]
    if dataset.PhotometricInterpretation == "PALETTE COLOR":
        return apply_color_lut(pixels, dataset) / 257
    if dataset.SamplesPerPixel == 3:
        return pixels * (255 / (2**dataset.BitsStored - 1))
    values = apply_modality_lut(pixels, dataset)
    if "FloatPixelData" in dataset:
        dataset.update({"BitsStored": 16, "PixelRepresentation": 0})  # pydicom asks only to scale its output
    if "VOILUTSequence" in dataset:
        low, high = 0, 2 ** dataset.VOILUTSequence[0].LUTDescriptor[2] - 1
        values = apply_voi_lut(values, dataset)
    elif "WindowCenter" in dataset:
        low, high = apply_voi_lut(np.array([-1e5, 1e5]), dataset)
        values = apply_voi_lut(values, dataset)
    else:
        low, high = (0, 255) if dataset.BitsStored == 8 else (float(values.min()), float(values.max()))
    shades = (values.astype(float) - low) / (high - low) * 255
    return np.stack([255 - shades if dataset.PhotometricInterpretation == "MONOCHROME1" else shades] * 3, axis=-1)


def series(folder, depths, **tags):
    """A slice at each depth, all of whose pixels are 10 × that depth but one. Names and numbers go by the list."""
    for number, depth in enumerate(depths):
        pixels = np.full((24, 32), depth * 10, np.uint16)
        pixels[0, 0] = 255
        geometry = {"ImagePositionPatient": [0, 0, depth], "ImageOrientationPatient": AXIAL, "PixelSpacing": [1, 1]}
        window = {"WindowCenter": 128, "WindowWidth": 256}
        save(dicom(pixels, InstanceNumber=number, **(geometry | window | tags)), folder / f"{number}.dcm")
    return folder


def change(file, **tags):
    dataset = read(file)
    dataset.update(tags)
    dataset.save_as(file)


def picture(file, pixels, **options):
    file.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(pixels).save(file, **options)
    return file


VP9 = ("-c:v", "libvpx-vp9", "-pix_fmt", "yuv420p", "-deadline", "realtime", "-crf", "10", "-b:v", "0")


def clip(file, coding=VP9, frames=20, rate=10, inputs=(), blank=False):
    """In frame n, the nth of 20 stripes is white."""
    pixels = np.zeros((frames, 96, 160), np.uint8)
    for number in range(0 if blank else frames):
        pixels[number, :, number % 20 * 8 :][:, :8] = 255
    raw = ["-f", "rawvideo", "-pix_fmt", "gray", "-s", "160x96", "-r", str(rate), "-i", "-"]
    subprocess.run([ffmpeg(), "-v", "error", *raw, *inputs, *coding, file], input=pixels.tobytes(), check=True)
    return file


def stripe(frame):
    """Which frame of a `clip` this is."""
    columns = np.asarray(frame, float)[..., :3].mean(axis=(0, 2))
    return int(np.flatnonzero(columns > 128).mean() / len(columns) * 20)


def prepared(sources, out):
    """The outcomes by name. Each medium's parts are in `out / outcome.key`."""
    keys = {str(number): source for number, source in enumerate(sources.values())}
    return dict(zip(sources, prepare_all(keys, out), strict=True))
