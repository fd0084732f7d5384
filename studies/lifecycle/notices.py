"""Mail to a study's owners: it is complete, and waits for these readers."""

from django.conf import settings
from django.contrib.auth.models import User

from studies.jobs.queue import enqueue
from studies.mail import sending
from studies.models import Job, Membership, Study
from studies.permissions import studies_of
from studies.progress.completion import UNDER_WAY, awaited_readers
from studies.progress.monitor import STATUSES, readers_with_status

READERS_LISTED = 50


def tell_owners_who_is_left(study: Study) -> None:
    """Readers on their closing pages need no mail: the study closes soon after them, whatever they do."""
    if sending.is_configured() and not study.disposable and awaited_readers(study).filter(UNDER_WAY).exists():
        for owner in _owners(study):
            enqueue("complete", study, owner=owner.pk)


def send_who_is_left(job: Job) -> None:
    """The job. It says how things stand when the mail leaves, and names readers by pseudonym alone."""
    study = job.study
    assert study
    owner = next((owner for owner in _owners(study) if owner.pk == job.payload["owner"]), None)
    left = readers_with_status(study, "awaited").order_by("-cases_done", "pk")
    if not owner or not left:
        return
    text = sending.compose(
        "complete",
        study.title,
        study=study,
        count=len(left),
        left=[(reader, STATUSES[reader.status]) for reader in left[:READERS_LISTED]],
        link=f"{settings.PUBLIC_URL}/studies/{study.name}/",
    )
    sending.deliver(job, owner.email, text)


def _owners(study: Study) -> list[User]:
    """A study from the command line has no members, and is the server's owner's."""
    candidates = User.objects.filter(memberships__study=study) | User.objects.filter(is_superuser=True)
    reachable = candidates.filter(is_active=True).exclude(email="").distinct()
    return [user for user in reachable if studies_of(user).filter(pk=study.pk, role=Membership.Role.OWNER).exists()]
