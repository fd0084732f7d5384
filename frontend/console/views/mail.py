"""A study's mail: its wording, sending it, and a reader's way out of reminders."""

from django import forms
from django.contrib import messages
from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_POST

from frontend.console.forms import StorableText, refusals_in
from frontend.console.pages import posted_data, refusals_shown, study_page
from studies.mail import letters, opt_outs, sending
from studies.mail.letter_jobs import compose_letter
from studies.mail.recipients import MANUAL_QUIET_PERIOD, REMINDER_KINDS, mailing_of, readers_due_reminders
from studies.models import Letter, Reader
from studies.permissions import Access, Permission, needs
from studies.plurals import counted
from studies.readers.listing import BY_PSEUDONYM

from .readers import can_mail

GROUPS = dict(zip(REMINDER_KINDS, ("Have not started", "Stopped half-way", "Washout has ended"), strict=True))
NAMED = 5


class MailingForm(forms.Form):
    revision = forms.IntegerField(widget=forms.HiddenInput, min_value=0, max_value=2**30)
    message = StorableText(
        label="Your own words in the invitation",
        help_text="Who you are, how long the study takes, and by when you need it.",
        rows=5,
        max_length=10_000,
        required=False,
    )
    reply_to = forms.EmailField(label="Replies go to", max_length=254, required=False)
    remind_after_days = forms.IntegerField(
        label="Remind after this many quiet days",
        help_text="Leave it empty to send reminders only by hand.",
        min_value=1,
        max_value=365,
        required=False,
    )


def _group(kind: str, readers: QuerySet[Reader]) -> dict[str, object]:
    named = readers.select_related("invitation").order_by(*BY_PSEUDONYM)[:NAMED]
    return {"kind": kind, "label": GROUPS[Letter.Kind(kind)], "count": readers.count(), "named": named}


@needs(Permission.READERS)
def settings(request: HttpRequest, access: Access) -> HttpResponse:
    study, mailing = access.study, mailing_of(access.study)
    form = MailingForm(posted_data(request), initial={name: getattr(mailing, name) for name in MailingForm.base_fields})
    if form.is_valid():
        with refusals_in(form):
            letters.set_mailing(study, access.user, **form.cleaned_data)
            messages.success(request, "Saved.")
            return redirect("console:mail", study.name)
        # The page now shows the colleague's settings beside what was typed, so the next save is an informed one.
        form.data = {**request.POST.dict(), "revision": mailing.revision}
    groups = readers_due_reminders(study, MANUAL_QUIET_PERIOD) if can_mail(study) else {}
    return study_page(
        request,
        access,
        "console/readers/mail.html",
        "readers",
        form=form,
        mailing=mailing,
        mail_set_up=sending.is_configured(),
        sample=compose_letter(mailing, Letter.Kind.INVITATION, "NAME", "PERSONAL LINK", "LINK TO OPT OUT"),
        groups=[_group(kind, readers) for kind, readers in groups.items()],
    )


@needs(Permission.READERS)
@require_POST
def send(request: HttpRequest, access: Access) -> HttpResponse:
    study, what = access.study, request.POST.get("what")
    with refusals_shown(request):
        if what == "invitations":
            queued = letters.send_invitations(study, access.user)
        elif what == "failed":
            queued = letters.retry_failed(study, access.user)
        elif what in REMINDER_KINDS:
            queued = letters.send_reminders(study, access.user, [what])
        else:
            raise Http404
        messages.success(request, f"Queued {counted(queued, 'mail')}.")
    return redirect("console:readers", study.name)


# The key is the credential, so there is nothing to forge. Only the button opts out, because scanners open every link.
@csrf_exempt
@never_cache
def reminders(request: HttpRequest, key: str) -> HttpResponse:
    if not (invitation := opt_outs.invitation_by_key(key)):
        return render(request, "reading/reminders.html", {"language": "en", "dead": True}, status=404)
    if request.POST.get("reminders") in ("on", "off"):
        opt_outs.opt_out(invitation, request.POST["reminders"] == "off")
    context = {"title": invitation.study.title, "language": invitation.study.language, "out": invitation.opted_out}
    response = render(request, "reading/reminders.html", context)
    response.headers["Referrer-Policy"] = "no-referrer"
    return response
