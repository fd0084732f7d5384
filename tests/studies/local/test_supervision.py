import os

import psutil
import pytest

from studies.local import ServiceError, keeper, supervision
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
