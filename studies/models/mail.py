"""A study's mail settings, and its letters to readers."""

from django.db import models

from .jobs import Job
from .readers import Reader
from .studies import Study

# Selects the letters that are to a reader's present address, and hold their present link.
CURRENT_LETTER = models.Q(address_changed_at=None, link_changed_at=None)


class Mailing(models.Model):
    """A study's mail settings. They are no part of the protocol, and can change at any time."""

    study = models.OneToOneField(Study, models.CASCADE, primary_key=True, related_name="mailing")
    revision = models.PositiveIntegerField(default=0)
    message = models.TextField(blank=True, help_text="The coordinator's own words in the invitation.")
    reply_to = models.EmailField(blank=True)
    remind_after_days = models.PositiveSmallIntegerField(null=True, default=7, help_text="Null: only by hand.")

    def __str__(self) -> str:
        return f"mailing {self.pk}"


class Letter(models.Model):
    """One mail to one reader. It holds no address or link, only whether these have changed since."""

    class Kind(models.TextChoices):
        INVITATION = "invitation"
        NOT_STARTED = "not_started", "Reminder to start"
        STOPPED = "stopped", "Reminder to go on"
        WASHOUT = "washout", "Reminder after the washout"

    reader = models.ForeignKey(Reader, models.CASCADE, related_name="letters")
    kind = models.CharField(max_length=12, choices=Kind)
    occasion = models.PositiveIntegerField(default=0, help_text="Which invitation, or the step after which washout.")
    job = models.OneToOneField(Job, models.CASCADE, related_name="letter")
    sent_at = models.DateTimeField(null=True, help_text="When the mail server accepted it.")
    address_changed_at = models.DateTimeField(null=True, help_text="When the reader got another address than this.")
    link_changed_at = models.DateTimeField(null=True, help_text="When the reader got another link than this.")

    class Meta:
        constraints = [
            models.UniqueConstraint(
                "reader", "kind", "occasion", condition=CURRENT_LETTER, name="one_letter_an_occasion"
            )
        ]

    def __str__(self) -> str:
        return f"letter {self.pk}"
