"""What is asked of the disk and of S3. Neither a Mac nor a server that refuses checksums is at hand."""

import errno
import fcntl
import os
import stat
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from django.core.files.base import ContentFile
from storages.backends.s3 import S3Storage

from studies.config import environment
from studies.config.storage import DurableStorage
from studies.local import stores

F_FULLFSYNC = 51


@pytest.fixture
def mac(monkeypatch):
    """Call it with what stands in for `fcntl`."""
    monkeypatch.setattr(fcntl, "F_FULLFSYNC", F_FULLFSYNC, raising=False)
    return lambda function: monkeypatch.setattr(fcntl, "fcntl", function)


def test_on_a_mac_a_file_and_the_folders_that_name_it_go_past_the_drives_cache(mac, tmp_path):
    calls = set()
    mac(lambda descriptor, command: calls.add((os.fstat(descriptor)[stat.ST_INO], command)))
    DurableStorage(tmp_path).save("reports/1/report.html", ContentFile(b"new"))
    assert calls == {(path.stat().st_ino, F_FULLFSYNC) for path in [tmp_path, *tmp_path.rglob("*")]}


def test_on_a_mac_a_file_system_may_lack_the_full_sync_but_may_not_fail_it(mac, tmp_path):
    def fail(descriptor, command):
        raise OSError(error_number, os.strerror(error_number))

    mac(fail)
    error_number = errno.ENOTSUP
    DurableStorage(tmp_path).save("first", ContentFile(b"new"))
    error_number = errno.EIO
    with pytest.raises(OSError, match="Input/output"):
        DurableStorage(tmp_path).save("second", ContentFile(b"new"))
    assert [path.name for path in tmp_path.iterdir()] == ["first"]


def test_on_a_mac_postgresql_writes_through(django_db_setup, monkeypatch):
    monkeypatch.setattr(stores, "program_path", str)
    monkeypatch.setattr(sys, "platform", "darwin")
    assert "--wal_sync_method=fsync_writethrough" in stores.postgres_service().command


@pytest.fixture
def uploads(monkeypatch):
    """The headers and body of each upload to a stand-in for S3."""
    received = []

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"

        def do_PUT(self):
            received.append((str(self.headers).lower(), self.rfile.read(int(self.headers["Content-Length"]))))
            self.send_response(200)
            self.send_header("Content-Length", "0")
            self.send_header("Connection", "close")
            self.end_headers()

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        monkeypatch.setenv("FIRSTREAD_S3_BUCKET", "studies")
        monkeypatch.setenv("AWS_ENDPOINT_URL", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("AWS_ACCESS_KEY_ID", "test")
        monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "test")
        monkeypatch.setenv("AWS_DEFAULT_REGION", "us-east-1")
        monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
        yield received
        server.shutdown()


@pytest.mark.parametrize("asked_for", [False, True])
def test_an_upload_to_s3_has_a_checksum_only_if_that_is_asked_for(asked_for, uploads, monkeypatch):
    if asked_for:
        monkeypatch.setenv("AWS_REQUEST_CHECKSUM_CALCULATION", "when_supported")
    S3Storage(**environment.file_storage_settings()["OPTIONS"]).save("uploads/1", ContentFile(b"content"))
    [(headers, body)] = uploads
    assert ("checksum" in headers, body) == (asked_for, b"content")
