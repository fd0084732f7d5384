import gc
import weakref

import pytest

from studies.versions.protocols import frozen_protocol, protocol_of
from tests.making import launch_study, new_reader


@pytest.mark.django_db
def test_a_protocol_that_has_left_the_cache_is_freed():
    study = launch_study()
    visitor = new_reader(study)
    view = visitor.until("initial")["case"]["views"][0]
    assert visitor.get(view["url"] + next(iter(view["manifest"]["parts"]))).getvalue()
    protocol = weakref.ref(protocol_of(study))

    frozen_protocol.cache_clear()
    gc.collect()
    assert protocol() is None
