import json
import os
import shutil

import psutil
import pytest

from harness.server import eventually
from studies.local import ServiceError, keeper, supervision
from studies.local.home import prepare_home
from studies.local.keeper import Service


@pytest.mark.parametrize("command", [["false"], ["no-such-program"]])
def test_a_service_that_cannot_start_is_reported_and_not_waited_for(command, tmp_path, monkeypatch):
    monkeypatch.setattr(supervision, "MOST_FAILURES", 2)
    with supervision.using_group("broken", [Service("broken", command, str(tmp_path))]):
        with pytest.raises(ServiceError, match=r"broken did not start.*broken\.log"):
            supervision.wait_until(lambda: False, "broken", "broken")
        assert keeper.read_record(supervision.group_folder("broken"), "broken")["failures"] <= 4


@pytest.mark.parametrize(("birth", "boot", "same"), [(0, 0, True), (3600, 3600, True), (3600, 3599, False)])
def test_a_process_is_known_after_the_clock_is_set_but_not_after_a_reboot(birth, boot, same, tmp_path, monkeypatch):
    keeper.write_record(tmp_path, "web", os.getpid())
    born, booted = psutil.Process().create_time(), psutil.boot_time()
    monkeypatch.setattr(psutil.Process, "create_time", lambda _: born + birth)
    monkeypatch.setattr(psutil, "boot_time", lambda: booted + boot)
    assert bool(keeper.find_process(tmp_path, "web")) == same


def sleeping_service(folder):
    return Service("sleeper", ["sleep", "600"], str(folder))


def wait_for_sleeper():
    group = supervision.group_folder("sleeping")
    supervision.wait_until(lambda: keeper.find_process(group, "sleeper"), "sleeping", "sleeper")
    return keeper.find_process(group, "sleeper")


@pytest.mark.parametrize("by_earlier_release", [False, True])
def test_a_copy_of_a_data_folder_in_use_gets_its_own_services(by_earlier_release, tmp_path, monkeypatch):
    monkeypatch.setenv("FIRSTREAD_HOME", str(tmp_path / "live"))
    prepare_home()
    with supervision.using_group("sleeping", [sleeping_service(tmp_path)]):
        live_process = wait_for_sleeper()
        if by_earlier_release:
            for path in tmp_path.glob("live/run/sleeping/*.pid"):
                record = json.loads(path.read_text())
                record.pop("group", None)
                path.write_text(json.dumps(record))
        shutil.copytree(tmp_path / "live", tmp_path / "copy")

        monkeypatch.setenv("FIRSTREAD_HOME", str(tmp_path / "copy"))
        assert not supervision.is_running("sleeping")
        with supervision.using_group("sleeping", [sleeping_service(tmp_path)]):
            assert wait_for_sleeper() != live_process
        assert keeper.find_process(tmp_path / "live/run/sleeping", "sleeper") == live_process


def test_a_data_folder_that_is_moved_or_linked_keeps_its_processes(tmp_path):
    (tmp_path / "first").mkdir()
    keeper.write_record(tmp_path / "first", "web", os.getpid())
    (tmp_path / "link").symlink_to(tmp_path / "first")
    assert keeper.find_process(tmp_path / "link", "web")
    (tmp_path / "first").rename(tmp_path / "moved")
    assert keeper.find_process(tmp_path / "moved", "web")


def test_a_full_log_is_set_aside_and_its_service_writes_on(tmp_path, monkeypatch):
    monkeypatch.setenv("FIRSTREAD_HOME", str(tmp_path))
    prepare_home()
    script = "head -c 10000000 /dev/zero; echo before; while [ ! -e go ]; do sleep 0.05; done; echo after; sleep 600"
    with supervision.using_group("talker", [Service("talker", ["sh", "-c", script], str(tmp_path))]):
        older = tmp_path / "logs/talker.log.1"
        eventually(lambda: older.exists() and older.read_bytes().endswith(b"before\n"), seconds=30)
        (tmp_path / "go").touch()
        eventually(lambda: (tmp_path / "logs/talker.log").read_bytes() == b"after\n")
    assert older.stat().st_size == 10_000_000


def test_a_service_is_told_how_the_one_before_it_ended(tmp_path):
    script = 'echo "[$FIRSTREAD_LAST_EXIT]" >> told; kill -9 $$'
    told = tmp_path / "told"
    with supervision.using_group("dying", [Service("dying", ["sh", "-c", script], str(tmp_path))]):
        eventually(lambda: told.exists() and len(told.read_text().split()) >= 2)
    assert told.read_text().split()[:2] == ["[]", "[-9]"]
