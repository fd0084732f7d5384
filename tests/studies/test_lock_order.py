from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection, transaction

from harness.server import eventually
from studies.editing import changes
from studies.models import Study
from studies.readers.erasure import delete_study
from tests.making import load_plain


def someone_waits():
    with connection.cursor() as cursor:
        cursor.execute("SELECT 1 FROM pg_locks WHERE pg_backend_pid() = ANY(pg_blocking_pids(pid))")
        return cursor.fetchone()


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize("action", [lambda _: load_plain(title="Again"), delete_study], ids=["load", "discard"])
def test_it_waits_for_an_edit_without_holding_the_study(action):
    def act():
        try:
            action(study)
        finally:
            connection.close()

    study = load_plain()
    with ThreadPoolExecutor(1) as thread:
        with transaction.atomic():
            changes.lock_draft(study)
            acting = thread.submit(act)
            eventually(someone_waits)
            assert Study.objects.select_for_update(nowait=True).get(pk=study.pk)
        acting.result()
