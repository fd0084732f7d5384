"""The fault benchmark, in small."""

import pytest

from benchmarks.faults import disk, storm
from benchmarks.faults.cohort import Cohort
from harness.client import Connection


def missed(figures):
    figures = list(figures)
    assert any(figure.name.endswith("answers acknowledged") and figure.value > 100 for figure in figures)
    return [str(figure) for figure in figures if figure.missed]


def test_no_kill_loses_an_answer_a_report_or_a_mail(durable_database, server):
    assert missed(storm.measure(server, readers=12, rounds=1)) == []


def test_a_reader_whose_first_request_is_cut_off_asks_again(server, monkeypatch):
    exchange = Connection._exchange
    cuts = [EOFError()]

    async def cut_off_once(connection, message):
        if cuts:
            raise cuts.pop()
        return await exchange(connection, message)

    monkeypatch.setattr(Connection, "_exchange", cut_off_once)
    cohort = Cohort(server.url, "late", readers=1, steps=3)
    with cohort.answering():
        pass
    assert (cohort.replies["none"], cohort.study.readers.get().state) == (1, "finished")


def test_a_full_disk_gives_errors_and_no_false_acknowledgement():
    if not disk.is_possible():
        pytest.skip("This system does not let a process mount a small disk of its own")
    assert missed(disk.measure()) == []
