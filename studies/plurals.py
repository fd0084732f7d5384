"""Counts in English sentences."""


def counted(count: int, noun: str) -> str:
    """Such as `1 reader` or `2,740 readers`."""
    if count == 1:
        return f"1 {noun}"
    return f"{count:,} {noun}s"
