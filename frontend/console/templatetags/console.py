"""Times and states as the console writes them."""

from datetime import datetime, timedelta
from typing import Any

from django import template
from django.utils import dateformat, timezone
from django.utils.html import format_html
from django.utils.safestring import SafeString
from django.utils.timesince import timesince

from frontend.console.setup.frame import fault_lines, note_lines
from studies.media.capabilities import capabilities_of
from studies.models import Reader
from studies.progress import monitor

register = template.Library()
register.filter("fault_lines", fault_lines)
register.filter("note_lines", note_lines)
TONES = {
    "finished": "good",
    "done": "good",
    "sent": "good",
    "reading": "info",
    "running": "info",
    "washout": "advice",
    "stalled": "warning",
    "unfinished": "warning",
    "failed": "bad",
}


@register.filter(expects_localtime=True)
def when(moment: datetime | None) -> str:
    return dateformat.format(moment, "j M Y, H:i T") if moment else "–"


@register.filter
def ago(moment: datetime | None) -> str:
    """No finer than minutes, so that a live page changes only when something has happened."""
    if not moment:
        return "–"
    return "just now" if timezone.now() - moment < timedelta(minutes=1) else f"{since(moment)} ago"


@register.filter
def since(moment: datetime) -> str:
    return timesince(moment, depth=1)


@register.filter
def tone(state: str) -> str:
    return TONES.get(state, "")


@register.filter
def status_label(state: str) -> str:
    return monitor.STATUSES.get(state, state.capitalize())


@register.filter
def badge(state: str) -> SafeString:
    """For the state of a reader, a job or a letter."""
    return format_html('<span class="badge {}">{}</span>', tone(state), status_label(state))


@register.filter
def flags(reader: Reader) -> list[str]:
    return [monitor.FLAGS[name][0] for name in monitor.flags_of(reader)]


@register.filter
def words(name: str) -> str:
    return name.replace("_", " ")


@register.filter
def percent(share: float, decimals: int) -> str:
    return f"{100 * share:.{decimals}f}"


@register.filter
def plays(manifest: dict[str, Any] | None) -> bool:
    """A medium that is not yet prepared has no manifest, and can do nothing."""
    if not manifest:
        return False
    return capabilities_of(manifest).plays


@register.filter
def has_stills(manifest: dict[str, Any] | None) -> bool:
    if not manifest:
        return False
    return capabilities_of(manifest).has_stills
