"""The mail that tells a study's owners that it is complete, and which readers it still waits for."""

from django.conf import settings
from django.contrib.auth.models import User

from studies.jobs.queue import enqueue
from studies.mail import sending
from studies.models import Job, Membership, Study
from studies.permissions import studies_of
from studies.progress.completion import UNDER_WAY, awaited_readers
from studies.progress.monitor import STATUSES, readers_with_status

MAX_READERS_LISTED = 50


def tell_owners_who_is_left(study: Study) -> None:
    """Queue a mail to each owner."""
    if not sending.is_configured() or study.disposable:
        return
    # Readers on their closing pages need no mail: the study closes soon after them, whatever they do.
    if not awaited_readers(study).filter(UNDER_WAY).exists():
        return
    for owner in _owners_with_email(study):
        enqueue("complete", study, owner=owner.pk)


def send_who_is_left(job: Job) -> None:
    """The job that sends one mail. It says how things stand when it is sent, and names readers by pseudonym alone."""
    study = job.study
    assert study
    owners = {owner.pk: owner for owner in _owners_with_email(study)}
    owner = owners.get(job.payload["owner"])
    awaited = readers_with_status(study, "awaited").order_by("-cases_done", "pk")
    if not owner or not awaited:
        return
    text = sending.compose(
        "complete",
        study.title,
        study=study,
        count=len(awaited),
        left=[(reader, STATUSES[reader.status]) for reader in awaited[:MAX_READERS_LISTED]],
        link=f"{settings.PUBLIC_URL}/studies/{study.name}/",
    )
    sending.deliver(job, owner.email, text)


def _owners_with_email(study: Study) -> list[User]:
    members = User.objects.filter(memberships__study=study)
    # A study that was loaded from the command line has no members, and belongs to the server's owner.
    server_owners = User.objects.filter(is_superuser=True)
    candidates = (members | server_owners).filter(is_active=True).exclude(email="").distinct()
    return [user for user in candidates if _is_owner(user, study)]


def _is_owner(user: User, study: Study) -> bool:
    return studies_of(user).filter(pk=study.pk, role=Membership.Role.OWNER).exists()
