from studies.definition.checks.check import check_folder
from studies.media.paths import prepare_paths
from studies.media.study import add_media_faults
from tests.making import case_rows, write_study
from tests.studies.media.samples import AXIAL, dicom, picture, save, scene, series


def check(folder):
    checked = check_folder(folder)
    add_media_faults(checked, prepare_paths(folder, {use.path for use in checked.uses}, None))
    return checked


def test_a_box_that_no_reader_could_see_is_a_fault_of_its_row(tmp_path):
    boxes = ["2 2 5 5", "-3 -3 30 30 1", "none", "0.2 0.2 0.5 0.5", "16 2 5 5", "2 2 -5 5", "2 2 5 5 2", "2 2 5 5 0"]
    rows = [row | {"box": box} for row, box in zip(case_rows(len(boxes)), boxes, strict=True)]
    folder = write_study(tmp_path / "study", rows, {"explanations": [{"kind": "boxes", "column": "box"}]})
    found = [(fault.row, fault.message.split(" ")[2]) for fault in check(folder).faults]
    assert found == [(5, "covers"), (6, "covers"), (7, "covers"), (8, "is"), (9, "is")]


def test_a_map_inside_its_view_or_mirrored_against_it_or_a_limit_that_cannot_hold_is_a_fault(tmp_path):
    cells = [("slices", "slices/map.png"), ("knee", "mirrored.dcm"), ("knee", "aligned.dcm")]
    rows = [row | {"image": image, "map": over} for row, (image, over) in zip(case_rows(3), cells, strict=True)]
    task = {"views": [{"column": "image", "max_plays": 1}], "explanations": [{"kind": "heatmap", "column": "map"}]}
    folder = write_study(tmp_path, rows, task)
    picture(folder / "slices/1.png", scene(0, 255, "u1", (16, 16)))
    series(folder / "knee", [1, 2])
    save(dicom(scene(), ImageOrientationPatient=[-1, 0, 0, 0, 1, 0]), folder / "mirrored.dcm")
    save(dicom(scene(), ImageOrientationPatient=AXIAL), folder / "aligned.dcm")
    checked = check(folder)
    (mirrored,) = [fault for fault in checked.faults if fault.code == "overlay_turned"]
    inside, *unlimited = [fault for fault in checked.faults if fault != mirrored]
    assert (inside.row, [fault.row for fault in unlimited], mirrored.row) == (2, [2, 3, 4], 3)
    assert unlimited[1].message.startswith("'knee' is no clip, and `max_plays`")
    assert "lies in 'slices'" in inside.message
    assert "mirrored against its view" in mirrored.message


def test_an_image_is_not_its_own_heat_map_under_any_name(tmp_path):
    folder = write_study(tmp_path, case_rows(2))
    (folder / "map1.png").write_bytes((folder / "image1.png").read_bytes())
    (fault,) = check(folder).faults
    assert (fault.row, fault.key, fault.excusable) == (3, ("map",), True)
    assert "'map1.png' is the same picture as an image" in fault.message


def test_each_of_two_equal_files_is_blamed_by_its_own_name(tmp_path):
    for name in ("a.png", "b.png"):
        (tmp_path / name).touch()
    media = prepare_paths(tmp_path, ["a.png", "b.png"], None)
    assert [one["faults"][0].split(" is ")[0] for one in media.values()] == ["a.png", "b.png"]
