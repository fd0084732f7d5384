"""What every action raises when it cannot be done."""


class Refused(Exception):
    """An action that cannot be done. The message says why and what to do; `code` is for programs."""

    def __init__(self, message: str, code: str = "refused") -> None:
        super().__init__(message)
        self.code = code
