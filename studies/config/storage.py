"""The file storage of one machine."""

import os
import tempfile
from pathlib import Path

from django.core.files import File
from django.core.files.storage import FileSystemStorage
from django.utils.encoding import force_bytes

from studies.storage.durability import create_folder, sync_file, sync_folder

DRAFT_PREFIX = ".draft-"


class DurableStorage(FileSystemStorage):
    """As on S3, a saved file is whole and outlives a power cut, and a failed save leaves the old file as it was."""

    def _save(self, name: str, content: "File[bytes]") -> str:
        target = Path(self.path(name))
        create_folder(target.parent)
        descriptor, temporary = tempfile.mkstemp(dir=target.parent, prefix=DRAFT_PREFIX)
        try:
            with os.fdopen(descriptor, "wb") as file:
                for chunk in content.chunks():
                    file.write(force_bytes(chunk))
                file.flush()
                sync_file(descriptor)
            Path(temporary).replace(target)
        finally:
            Path(temporary).unlink(missing_ok=True)
        sync_folder(target.parent)
        return name
