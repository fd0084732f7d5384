import imagecodecs
import numpy as np
import pytest
from pydicom import uid
from pydicom.encaps import generate_frames

from tests.studies.media import samples
from tests.studies.media.samples import AXIAL, SECRET, change, colours, dicom, item, save, scene, series


def order(medium):
    """The depths of a `series`, as readers scroll through it."""
    return [medium.shown(index)[5, 5, 0] / 10 for index in range(medium.manifest["count"])]


def mismatches(prepare, files):
    wrong = {}
    for name, (file, frames) in files.items():
        medium = prepare(file)
        if medium.faults:
            wrong[name] = medium.faults
        elif (error := max(abs(medium.shown(n) - frame).max() for n, frame in enumerate(frames))) > 1:
            wrong[name] = error
    return wrong


def test_every_kind_looks_as_pydicom_renders_it(prepare, tmp_path):
    assert not mismatches(prepare, samples.build_kinds(tmp_path))


def test_the_files_that_pydicom_ships_look_as_it_renders_them(prepare):
    files = samples.shipped_images()
    assert len(files) > 50
    assert not mismatches(prepare, files)


@pytest.mark.parametrize("name", [*sorted(samples.SHIPPED_DAMAGED), "rtplan.dcm", "waveform_ecg.dcm"])
def test_a_file_that_cannot_be_shown_is_refused_by_name(prepare, name):
    assert prepare(samples.SHIPPED / name).fault.startswith(name)


def test_no_header_or_file_name_is_served(prepare, tmp_path):
    tags = {"WindowCenterWidthExplanation": SECRET, "ImageComments": SECRET, **samples.WINDOW}
    for dataset in (dicom(scene(), **tags), dicom(colours(), "RGB", **tags)):
        served = prepare(save(dataset, tmp_path / f"{SECRET}.dcm")).served
        assert SECRET.encode() not in served
        assert b"1.2.3" not in served


def test_values_keep_every_bit(prepare, tmp_path):
    pixels = scene(-32768, 32767, np.int16)
    medium = prepare(save(dicom(pixels, RescaleSlope=2, RescaleIntercept=-7), tmp_path / "a"))
    assert (medium.values == pixels * 2.0 - 7).all()


YBR = {"PhotometricInterpretation": "YBR_FULL_422"}


@pytest.mark.parametrize(
    ("syntax", "tags", "encode"),
    [
        (uid.JPEGBaseline8Bit, YBR, samples.jpeg),
        (uid.JPEGExtended12Bit, YBR, samples.jpeg),
        (uid.JPEGLosslessSV1, {}, lambda pixels: imagecodecs.jpeg8_encode(pixels, lossless=True, predictor=1)),
        (uid.JPEG2000Lossless, {}, lambda pixels: imagecodecs.jpeg2k_encode(pixels, codecformat="j2k", mct=False)),
    ],
)
def test_compressed_colour_that_claims_to_be_in_planes_is_not_scrambled(prepare, tmp_path, syntax, tags, encode):
    dataset = samples.compressed(dicom(colours(), "RGB", PlanarConfiguration=1, **tags), syntax, encode(colours()))
    assert abs(prepare(save(dataset, tmp_path / "a")).shown() - colours()).mean() < 2


def test_a_jpeg_with_adobes_marker_is_converted_to_rgb_only_once(prepare, tmp_path):
    stream = samples.with_adobe_marker(samples.jpeg(colours()), transform=1)
    dataset = samples.compressed(dicom(colours(), "RGB", **YBR), uid.JPEGBaseline8Bit, stream)
    assert abs(prepare(save(dataset, tmp_path / "a")).shown() - colours()).mean() < 2


@pytest.mark.parametrize("bits", [8, 16])
@pytest.mark.parametrize("factor", [1, 256, 257])
def test_a_palette_goes_by_its_entries_whatever_depth_it_declares(prepare, tmp_path, bits, factor):
    pixels = scene(0, 255, np.uint8)
    file = save(samples.palette(pixels, bits, factor), tmp_path / "a")
    assert (prepare(file).shown() == colours((2, 256))[0][pixels]).all()


def test_a_voi_table_may_start_below_zero_where_the_file_cannot_say_so(prepare, tmp_path):
    ramp = samples.table(np.linspace(0, 4095, 2001), 0x10000 - 1024, 12)
    dataset = dicom(scene(0, 2000), RescaleSlope=1, RescaleIntercept=-1024, VOILUTSequence=ramp)
    shown = prepare(save(samples.with_syntax(dataset, uid.ImplicitVRLittleEndian), tmp_path / "a")).shown()
    assert abs(shown[..., 0] - scene(0, 2000) / 2000 * 255).max() <= 1


def test_a_voi_table_that_was_emptied_is_passed_over(prepare, tmp_path):
    file = save(dicom(scene(), VOILUTSequence=[item(LUTExplanation="")], **samples.WINDOW), tmp_path / "a")
    assert prepare(file).manifest["windows"][0] == {"centre": 1800, "width": 2400, "shape": "linear"}


def test_a_value_that_is_no_number_is_named(prepare, tmp_path):
    file = save(dicom(scene(), WindowCenter="1234.5", WindowWidth=100), tmp_path / "a")
    file.write_bytes(file.read_bytes().replace(b"1234.5", b"1234,5"))
    assert "its WindowCenter is not a number" in prepare(file).fault


def test_overlay_planes_are_flagged(prepare, tmp_path):
    dataset = dicom(scene())
    dataset.add_new(0x6002_3000, "OW", bytes(2000))
    assert "has overlay planes" in prepare(save(dataset, tmp_path / "a")).warnings[0]


def test_burned_in_text_is_flagged_once_for_a_series(prepare, tmp_path):
    (warning,) = prepare(series(tmp_path / "knee", [1, 2, 3], BurnedInAnnotation="YES")).warnings
    assert warning.startswith("knee/0.dcm (and 2 more) declares burned-in text")
    assert not prepare(series(tmp_path / "hip", [1, 2, 3], BurnedInAnnotation="NO")).warnings


def test_padding_does_not_stretch_the_window(prepare, tmp_path):
    pixels = scene(0, 100, np.int16)
    pixels[-1, :5] = -2000
    dataset = dicom(pixels)
    dataset.add_new("PixelPaddingValue", "SS", -2000)
    assert prepare(save(dataset, tmp_path / "a")).manifest["windows"][0]["width"] == 100


def test_a_window_of_no_width_is_passed_over(prepare, tmp_path):
    shown = prepare(save(dicom(scene(), WindowCenter=0, WindowWidth=0), tmp_path / "a")).shown()
    assert (shown.min(), shown.max()) == (0, 255)


@pytest.mark.parametrize(
    ("tags", "size"),
    [
        ({"PixelSpacing": [1.0, 0.5]}, (96, 64)),
        ({"PixelSpacing": [0.5, 1.0]}, (48, 128)),
        ({"ImagerPixelSpacing": [0.3, 0.2]}, (72, 64)),
        ({"PixelAspectRatio": [2, 1]}, (96, 64)),
        ({"PixelSpacing": [0, 0]}, (48, 64)),
    ],
)
def test_pixels_are_made_square(prepare, tmp_path, tags, size):
    assert prepare(save(dicom(scene(), **tags), tmp_path / "a")).shown().shape[:2] == size


TOMOSYNTHESIS = item(PixelMeasuresSequence=[item(PixelSpacing=[0.1, 0.1])])


def region(delta, units=3):
    return item(PhysicalUnitsXDirection=units, PhysicalUnitsYDirection=3, PhysicalDeltaX=delta, PhysicalDeltaY=delta)


@pytest.mark.parametrize(
    ("tags", "spacing", "at_detector"),
    [
        ({"Modality": "MR", "PixelSpacing": [0.4, 0.5]}, [0.5, 0.4], None),
        ({"Modality": "DX", "ImagerPixelSpacing": [0.2, 0.2]}, [0.2, 0.2], True),
        ({"Modality": "DX", "PixelSpacing": [0.2, 0.2], "ImagerPixelSpacing": [0.2, 0.2]}, [0.2, 0.2], True),
        ({"Modality": "DX", "PixelSpacing": [0.18, 0.18], "ImagerPixelSpacing": [0.2, 0.2]}, [0.18, 0.18], None),
        ({"Modality": "MG", "SharedFunctionalGroupsSequence": [TOMOSYNTHESIS]}, [0.1, 0.1], None),
        ({"SequenceOfUltrasoundRegions": [region(0.025), region(0.025)]}, [0.25, 0.25], None),
        ({"SequenceOfUltrasoundRegions": [region(0.025), region(0.025, units=4)]}, None, None),
        ({"PixelAspectRatio": [2, 1]}, None, None),
    ],
)
def test_there_is_a_ruler_only_where_the_spacing_is_known(prepare, tmp_path, tags, spacing, at_detector):
    manifest = prepare(save(dicom(scene(), **tags), tmp_path / "a")).manifest
    assert (manifest.get("spacing"), manifest.get("at_detector")) == (spacing, at_detector)


@pytest.mark.parametrize(
    ("orientation", "sides"), [(AXIAL, "RALP"), ([0, 1, 0, 0, 0, -1], "AHPF"), ([-1, 0, 0, 0, 0, -1], "LHRF")]
)
def test_the_edges_are_lettered_with_the_patients_sides(prepare, tmp_path, orientation, sides):
    file = save(dicom(scene(), ImageOrientationPatient=orientation), tmp_path / "a")
    assert prepare(file).manifest["sides"] == list(sides)


def test_slices_go_by_position_not_by_name_or_number(prepare, tmp_path):
    assert order(prepare(series(tmp_path / "knee", [3, 1, 4, 2]))) == [1, 2, 3, 4]


def test_position_is_taken_along_the_normal(prepare, tmp_path):
    folder = series(tmp_path / "knee", [1, 2, 3], ImageOrientationPatient=[1, 0, 0, 0, 0, -1])
    for number, backwards in enumerate([20, 30, 10]):
        change(folder / f"{number}.dcm", ImagePositionPatient=[0, backwards, number])
    assert order(prepare(folder)) == [3, 1, 2]


@pytest.mark.parametrize("position", [None, [0, 0, 0]])
def test_slices_without_distinct_positions_go_by_instance_number(prepare, tmp_path, position):
    folder = series(tmp_path / "knee", [1, 2, 3], ImagePositionPatient=position)
    change(folder / "0.dcm", InstanceNumber=9)
    assert order(prepare(folder)) == [2, 3, 1]
    change(folder / "0.dcm", InstanceNumber=1)
    assert "knee/1.dcm has the same instance number as knee/0.dcm" in prepare(folder).fault


@pytest.mark.parametrize("odd", [0, 2])
@pytest.mark.parametrize(
    ("tags", "trait"),
    [
        ({"ImageOrientationPatient": [0, 1, 0, 1, 0, 0]}, "orientation"),
        ({"ImageOrientationPatient": None}, "orientation"),
        ({"Rows": 32, "Columns": 24}, "size"),
        ({"PixelSpacing": [2, 2]}, "pixel spacing"),
        ({"SeriesInstanceUID": "1.2.4"}, "series"),
        ({"PhotometricInterpretation": "MONOCHROME1"}, "colour model"),
        ({"ImagePositionPatient": None}, "position"),
    ],
)
def test_one_odd_slice_is_named_and_never_turns_the_series(prepare, tmp_path, odd, tags, trait):
    folder = series(tmp_path / "knee", [1, 2, 3, 4])
    change(folder / f"{odd}.dcm", **tags)
    assert prepare(folder).fault.startswith(f"knee/{odd}.dcm does not fit its series: the {trait} is")


def test_a_scanners_rounding_makes_no_slice_odd(prepare, tmp_path):
    folder = series(tmp_path / "knee", [1, 2, 3])
    change(folder / "1.dcm", ImageOrientationPatient=[0.99999, 0.0001, 0, 0, 1, 0], PixelSpacing=[1.00001, 1])
    assert order(prepare(folder)) == [1, 2, 3]


def test_a_doubled_slice_is_refused_and_a_missing_one_flagged(prepare, tmp_path):
    assert "a/3.dcm lies at the same position as a/1.dcm" in prepare(series(tmp_path / "a", [1, 2, 3, 2])).fault
    (warning,) = prepare(series(tmp_path / "b", [1, 2, 4, 5])).warnings
    assert warning.startswith("b/2.dcm comes after a gap of 2 mm")


def test_each_slice_has_its_own_rescale(prepare, tmp_path):
    folder = series(tmp_path / "pet", [1, 2, 3], RescaleSlope=1, RescaleIntercept=0)
    change(folder / "1.dcm", RescaleSlope=4)
    assert order(prepare(folder)) == [1, 8, 3]


def test_the_clutter_of_a_disc_is_ignored_but_a_stray_picture_is_not(prepare, tmp_path):
    folder = series(tmp_path / "knee", [1, 2, 3])
    for name in ("DICOMDIR", ".DS_Store", "._0.dcm", "Thumbs.db", "readme.txt"):
        (folder / name).write_text("clutter")
    assert order(prepare(folder)) == [1, 2, 3]
    samples.picture(folder / "screenshot.png", scene())
    assert prepare(folder).fault.startswith("knee/screenshot.png does not fit")


def test_values_in_the_high_bits_are_refused_and_a_header_that_only_says_so_is_not(prepare, tmp_path):
    assert "high bits" in prepare(save(dicom(scene() << 4, BitsStored=12, HighBit=15), tmp_path / "a")).fault
    assert prepare(save(dicom(scene(), BitsStored=12, HighBit=15), tmp_path / "b")).manifest


def test_a_damaged_slice_is_named(prepare, tmp_path):
    file = series(tmp_path / "knee", [1, 2, 3]) / "1.dcm"
    file.write_bytes(file.read_bytes()[:-200])
    assert prepare(file.parent).fault.startswith("knee/1.dcm cannot be decoded")


def test_a_compressed_file_that_ends_too_soon_is_called_cut_short(prepare, tmp_path):
    file = save(samples.compressed(dicom(scene()), uid.RLELossless), tmp_path / "a")
    file.write_bytes(file.read_bytes()[:-200])
    assert "cut short" in prepare(file).fault


def test_an_enhanced_file_is_read_through_its_functional_groups(prepare, tmp_path):
    shared = item(
        PlaneOrientationSequence=[item(ImageOrientationPatient=AXIAL)],
        PixelMeasuresSequence=[item(PixelSpacing=[0.7, 0.7])],
        FrameVOILUTSequence=[item(WindowCenter=128, WindowWidth=256)],
    )
    frames = [
        item(
            PlanePositionSequence=[item(ImagePositionPatient=[0, 0, depth])],
            PixelValueTransformationSequence=[item(RescaleSlope=depth, RescaleIntercept=0)],
        )
        for depth in (3, 1, 2)
    ]
    pixels = np.full((3, 24, 32), 10, np.uint16)
    dataset = dicom(pixels, SharedFunctionalGroupsSequence=[shared], PerFrameFunctionalGroupsSequence=frames)
    medium = prepare(save(dataset, tmp_path / "a"))
    assert order(medium) == [1, 2, 3]
    assert medium.manifest["spacing"] == [0.7, 0.7]


def test_frames_that_are_declared_but_absent_are_refused(prepare, tmp_path):
    dataset = samples.compressed(dicom(np.stack([scene(), scene()])), uid.RLELossless)
    dataset.NumberOfFrames = 3
    assert prepare(save(dataset, tmp_path / "short.dcm")).fault.startswith("short.dcm")


def test_a_jpeg_that_is_cut_short_is_refused_not_padded(prepare, tmp_path):
    for name, (file, _) in samples.build_kinds(tmp_path).items():
        dataset = samples.read(file)
        if "J" in name:
            stream = next(generate_frames(dataset.PixelData))
            samples.compressed(dataset, dataset.file_meta.TransferSyntaxUID, stream[: len(stream) * 2 // 3])
            assert prepare(save(dataset, file)).faults, name


@pytest.mark.parametrize("tags", [{"Rows": 20000, "Columns": 20000}, {"NumberOfFrames": 10**9}])
def test_a_header_past_the_limits_is_refused_before_decoding(prepare, tmp_path, tags):
    assert "the limit is" in prepare(save(dicom(scene(), **tags), tmp_path / "a")).fault
