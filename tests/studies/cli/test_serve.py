import signal
import threading
from contextlib import nullcontext

import pytest

from studies.cli import serve


@pytest.fixture
def own_handlers():
    handlers = {number: signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)}
    yield
    for number, handler in handlers.items():
        signal.signal(number, handler)


def test_a_ctrl_c_that_the_kernel_gives_to_another_thread_stops_the_server(monkeypatch, own_handlers):
    monkeypatch.setattr(serve.local, "starting", lambda port, host: nullcontext(lambda: ""))
    monkeypatch.setattr("django.db.connections.close_all", lambda: None)
    had_to_be_woken = threading.Event()

    def interrupt_this_thread():
        signal.pthread_kill(threading.get_ident(), signal.SIGINT)

    def wake_the_main_thread():
        had_to_be_woken.set()
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)

    last_resort = threading.Timer(30, wake_the_main_thread)
    last_resort.start()
    serve.serve_until_stopped("127.0.0.1", 0, lambda wait: threading.Timer(0.3, interrupt_this_thread).start())
    last_resort.cancel()
    assert not had_to_be_woken.is_set()
