"""A study's mail: its wording, sending it, and a reader's way out of reminders."""

from django import forms
from django.contrib import messages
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
from studies.models import Letter, Study
from studies.permissions import Access, Permission, needs
from studies.plurals import counted
from studies.readers.listing import BY_PSEUDONYM

from .readers import can_mail

REMINDER_LABELS: dict[str, str] = {
    Letter.Kind.NOT_STARTED: "Have not started",
    Letter.Kind.STOPPED: "Stopped half-way",
    Letter.Kind.WASHOUT: "Washout has ended",
}
NAMES_PER_REMINDER = 5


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


def _reminder_groups(study: Study) -> list[dict[str, object]]:
    """For each kind of reminder: how many readers would get it now, and the first few of them."""
    if not can_mail(study):
        return []
    groups: list[dict[str, object]] = []
    for kind, readers in readers_due_reminders(study, MANUAL_QUIET_PERIOD).items():
        named = readers.select_related("invitation").order_by(*BY_PSEUDONYM)[:NAMES_PER_REMINDER]
        groups.append({"kind": kind, "label": REMINDER_LABELS[kind], "count": readers.count(), "named": named})
    return groups


@needs(Permission.READERS)
def mail_settings(request: HttpRequest, access: Access) -> HttpResponse:
    study = access.study
    mailing = mailing_of(study)
    saved_values = {name: getattr(mailing, name) for name in MailingForm.base_fields}
    form = MailingForm(posted_data(request), initial=saved_values)
    if form.is_valid():
        with refusals_in(form):
            letters.set_mailing(study, access.user, **form.cleaned_data)
            messages.success(request, "Saved.")
            return redirect("console:mail", study.name)
        # A colleague saved first. The page now shows their settings beside what was typed, so a second save may pass.
        form.data = {**request.POST.dict(), "revision": mailing.revision}
    return study_page(
        request,
        access,
        "console/readers/mail.html",
        tab="readers",
        form=form,
        mailing=mailing,
        mail_set_up=sending.is_configured(),
        sample=compose_letter(mailing, Letter.Kind.INVITATION, "NAME", "PERSONAL LINK", "LINK TO OPT OUT"),
        groups=_reminder_groups(study),
    )


@needs(Permission.READERS)
@require_POST
def send_mail(request: HttpRequest, access: Access) -> HttpResponse:
    study = access.study
    what = request.POST.get("what")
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


@csrf_exempt
@never_cache
def opt_out_of_reminders(request: HttpRequest, key: str) -> HttpResponse:
    """The page behind a mail's opt-out link. Only its button opts out, because mail scanners open every link.

    It needs no CSRF token: the key in the address is the credential, so there is nothing to forge.
    """
    invitation = opt_outs.invitation_by_key(key)
    if not invitation:
        return render(request, "reading/reminders.html", {"language": "en", "dead": True}, status=404)
    choice = request.POST.get("reminders")
    if request.POST.get("List-Unsubscribe") == "One-Click":  # A mail program's own button (RFC 8058).
        choice = "off"
    if choice in ("on", "off"):
        opt_outs.opt_out(invitation, choice == "off")
    study = invitation.study
    context = {"title": study.title, "language": study.language, "out": invitation.opted_out}
    response = render(request, "reading/reminders.html", context)
    response.headers["Referrer-Policy"] = "no-referrer"
    return response
