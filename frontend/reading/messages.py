"""What a reader is told in place of the room."""

from typing import NamedTuple

from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise


class Message(NamedTuple):
    title: StrOrPromise
    text: StrOrPromise


DEAD_LINK = Message(
    _("This link does not work"),
    _(
        "Check that you copied all of it, or look for a newer link in your messages. "
        "If it still fails, the study may have ended. The person who invited you can tell you."
    ),
)
UNAVAILABLE = Message(
    _("The study cannot be reached just now"),
    _("This page tries again by itself. You can also open your link again later."),
)
# By the code with which the open link was refused.
REFUSALS = {
    "full": Message(_("This study is full"), _("It has the readers that it needs. Thank you for your interest.")),
    "closed": Message(_("This study has closed"), _("It takes no more readers. Thank you for your interest.")),
    "forgotten": Message(
        _("This study has closed"),
        _("It no longer knows who took part, so it cannot show a code. If you still need yours, ask the researchers."),
    ),
    "not_open": Message(
        _("This study has not opened yet"), _("Keep your link, and open it again when the study starts.")
    ),
    "missing_id": Message(
        _("Your participant id is missing"),
        _("Go back to the platform that sent you here, and open the study from there."),
    ),
    "used": Message(
        _("You have already joined this study"),
        _(
            "To go on, or to see your code, open the study in the browser where you started. "
            "There, Pause also shows a personal link that works on any device."
        ),
    ),
}
