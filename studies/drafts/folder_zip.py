"""A draft as a zip of the folder that `firstread load` takes."""

from collections.abc import Iterable, Iterator
from typing import Any
from zipfile import ZipFile

from studies.definition.case_table.matching import TABLE_FILE
from studies.definition.faults import STUDY_FILE
from studies.definition.study_file import yaml_text
from studies.definition.study_file.fields import STUDY, in_order
from studies.models import Draft, Source, Study
from studies.storage.files import read_range

from .contents import files_of, table_as_csv


def stream_folder_zip(study: Study) -> Iterator[bytes]:
    """The zip, in chunks. The database is read at once, and each stored file only when the stream reaches it."""
    draft = Draft.objects.defer("media").get(study=study)
    study_file = yaml_text.dump(in_order(STUDY, draft.data))
    chunks_by_path: dict[str, Iterable[bytes]] = {STUDY_FILE: [study_file.encode()]}
    if draft.grid:
        chunks_by_path[TABLE_FILE] = [table_as_csv(draft.grid)]
    for source in files_of(study).order_by("path"):
        # The draft's own design and table win over an uploaded file of the same name.
        if source.path not in chunks_by_path:
            chunks_by_path[source.path] = _chunks_of(source)
    return _stream_zip(study.name, chunks_by_path)


def _chunks_of(source: Source) -> Iterable[bytes]:
    if not source.size:
        return ()
    return read_range(source.stored_name, 0, source.size)


class _WriteBuffer:
    """Collects what `zipfile` writes. It has no `seek`, so `zipfile` never goes back to what it has written."""

    def __init__(self) -> None:
        self.chunks: list[bytes] = []

    def write(self, data: bytes) -> int:
        self.chunks.append(data)
        return len(data)

    def flush(self) -> None:
        """Do nothing: only `drain` empties the buffer."""

    def drain(self) -> bytes:
        data = b"".join(self.chunks)
        self.chunks = []
        return data


def _stream_zip(folder: str, chunks_by_path: dict[str, Iterable[bytes]]) -> Iterator[bytes]:
    buffer: Any = _WriteBuffer()
    with ZipFile(buffer, "w") as archive:
        for path, chunks in chunks_by_path.items():
            with archive.open(f"{folder}/{path}", "w", force_zip64=True) as entry:
                for chunk in chunks:
                    entry.write(chunk)
                    yield buffer.drain()
    yield buffer.drain()
