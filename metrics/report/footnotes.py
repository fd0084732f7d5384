"""The footnotes of a table."""

from metrics.report import wording
from metrics.results import Result

RAISED_LETTERS = "ᵃᵇᶜᵈᵉᶠᵍʰⁱʲᵏˡᵐⁿᵒᵖʳˢᵗᵘᵛʷˣʸᶻ"


class Footnotes:
    """The notes of one table's results, each given once under a raised letter.

    Make each cell with `cell`, and afterwards the note below the table with `text`.
    """

    def __init__(self) -> None:
        self._letters: dict[str, str] = {}

    def cell(self, result: Result | None, show: wording.Format = wording.number) -> str:
        """The estimate and its interval, with the letters of its notes: `0.62 (0.41 to 0.77) ᵃ`."""
        if result is None:
            return wording.UNDEFINED
        notes = [caveat.text for caveat in result.caveats if caveat.footnote]
        if result.note:
            notes.append(result.note)
        letters = [self._letter_for(note) for note in notes]
        return " ".join([wording.interval(result, show), *letters])

    def text(self, before: str = "") -> str:
        """The table's own note, and then the footnotes of the cells made so far."""
        footnotes = [f"{letter} {wording.as_sentence(note)}" for note, letter in self._letters.items()]
        return " ".join([before, *footnotes]).strip()

    def _letter_for(self, note: str) -> str:
        """After ᶻ come ᵃᵃ, ᵇᵇ and so on."""
        if note not in self._letters:
            rounds, index = divmod(len(self._letters), len(RAISED_LETTERS))
            self._letters[note] = RAISED_LETTERS[index] * (rounds + 1)
        return self._letters[note]
