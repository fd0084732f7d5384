"""The preparing of one medium: where it comes from, where its parts go, and what there is to warn of."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from studies.media.faults import MediaError

MAX_CAUSE_LENGTH = 200


@dataclass
class Job:
    # A file, or a folder of slices.
    source: Path
    # The folder for the parts, or None to check the medium and keep nothing.
    target: Path | None
    # Tells the parent process which file is being read, and restarts the time limit. A second argument sets that limit.
    announce: Callable[..., None]
    # The content type of each part, by its name.
    parts: dict[str, str] = field(default_factory=dict)
    # The names of the files that each warning concerns.
    names_by_warning: dict[str, list[str]] = field(default_factory=dict)
    # Whether a header declares burned-in text or a face.
    may_identify: bool = False

    def name_of(self, file: Path) -> str:
        """What the user calls the file: "chest.png", or "knee/12.dcm" for a slice."""
        parent_depth = len(self.source.parts) - 1
        return "/".join(file.parts[parent_depth:])

    @contextmanager
    def reading(self, file: Path) -> Iterator[None]:
        """Blame `file` for whatever goes wrong within: any exception of a decoder, a crash, or a hang."""
        name = self.name_of(file)
        self.announce(name)
        try:
            yield
        except MediaError:
            raise
        except Exception as error:
            if isinstance(error, OSError) and error.strerror:
                raise MediaError(f"{name} could not be prepared: {error.strerror}.") from error
            raise MediaError(f"{name} cannot be decoded ({short_cause(error, file)}). Export it again.") from error

    def write_part(self, part: str, content_type: str, encode: Callable[[], bytes]) -> None:
        """`encode` is not called when the medium is only checked, which saves the time of compressing it."""
        if self.target:
            (self.target / part).write_bytes(encode())
        self.parts[part] = content_type

    def warn(self, file: Path, warning: str) -> None:
        """`warning` follows the file's name, as in "declares burned-in text."."""
        names = self.names_by_warning.setdefault(warning, [])
        names.append(self.name_of(file))

    @property
    def warnings(self) -> list[str]:
        """Each warning once, however many slices share it."""
        sentences = []
        for warning, names in self.names_by_warning.items():
            subject = names[0]
            if len(names) > 1:
                subject += f" (and {len(names) - 1} more)"
            sentences.append(f"{subject} {warning}")
        return sentences


def short_cause(error: Exception, file: Path) -> str:
    """A decoder's message on one line, with the file's name in place of its path."""
    message = str(error).replace(str(file), file.name)
    one_line = " ".join(message.split())
    return one_line[:MAX_CAUSE_LENGTH] or type(error).__name__
