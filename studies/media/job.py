"""One medium on its way from a user's files to parts."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from studies.media.faults import MediaError


@dataclass
class Job:
    source: Path
    target: Path | None  # None to check the medium and keep nothing
    announce: Callable[..., None]
    parts: dict[str, str] = field(default_factory=dict)
    concerns: dict[str, list[str]] = field(default_factory=dict)
    may_identify: bool = False  # A header declares burned-in text or a face

    def name(self, file: Path) -> str:
        """What the user calls the file: its name, after the folder's if it is a slice."""
        return "/".join(file.parts[len(self.source.parts) - 1 :])

    @contextmanager
    def reading(self, file: Path) -> Iterator[None]:
        """Blame `file` for whatever goes wrong within: any exception of a decoder, a crash, or a hang."""
        self.announce(self.name(file))
        try:
            yield
        except MediaError:
            raise
        except Exception as error:
            if isinstance(error, OSError) and error.strerror:
                raise MediaError(f"{self.name(file)} could not be prepared: {error.strerror}.") from error
            cause = " ".join(str(error).replace(str(file), file.name).split())[:200] or type(error).__name__
            raise MediaError(f"{self.name(file)} cannot be decoded ({cause}). Export it again.") from error

    def write(self, part: str, content_type: str, encode: Callable[[], bytes]) -> None:
        if self.target:
            (self.target / part).write_bytes(encode())
        self.parts[part] = content_type

    def warn(self, file: Path, concern: str) -> None:
        self.concerns.setdefault(concern, []).append(self.name(file))

    @property
    def warnings(self) -> list[str]:
        """Each concern once, however many slices share it."""
        return [
            f"{first}{f' (and {len(others)} more)' if others else ''} {concern}"
            for concern, (first, *others) in self.concerns.items()
        ]
