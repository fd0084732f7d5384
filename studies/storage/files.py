"""Stored files, in pieces."""

from collections.abc import Iterator
from contextlib import closing

from django.core.files.storage import default_storage

CHUNK = 256 * 1024


def read_range(name: str, start: int, length: int) -> Iterator[bytes]:
    """Opening a file on S3 would download all of it, so there the range is asked for."""
    if bucket := getattr(default_storage, "bucket", None):
        with closing(bucket.Object(name).get(Range=f"bytes={start}-{start + length - 1}")["Body"]) as body:
            yield from body.iter_chunks(CHUNK)
        return
    with default_storage.open(name) as file:
        file.seek(start)
        while length and (chunk := file.read(min(CHUNK, length))):
            length -= len(chunk)
            yield chunk
