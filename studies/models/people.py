"""Researchers' roles in a study, their failed sign-ins, and the audit trail of what they did."""

from django.conf import settings
from django.db import models
from django.db.models.functions import Now

from .guards import insert_only
from .studies import Study, new_token


class Membership(models.Model):
    """A user's role in a study. `studies.permissions` says what each role may do."""

    class Role(models.TextChoices):
        OWNER = "owner"
        EDITOR = "editor"
        MONITOR = "monitor"
        ANALYST = "analyst"

    study = models.ForeignKey(Study, models.CASCADE, related_name="memberships")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="memberships")
    role = models.CharField(max_length=10, choices=Role)

    class Meta:
        constraints = [models.UniqueConstraint("study", "user", name="one_role_a_study")]

    def __str__(self) -> str:
        return self.role


class Offer(models.Model):
    """A role that is offered to a colleague. Accepting takes the link: an account with the address is not enough."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="offers")
    email = models.EmailField()
    role = models.CharField(max_length=10, choices=Membership.Role)
    token = models.CharField(max_length=32, unique=True, default=new_token)
    made_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, null=True, related_name="offers_made")
    expires_at = models.DateTimeField()
    job = models.OneToOneField("Job", models.SET_NULL, null=True, related_name="offer", help_text="What mails it.")

    class Meta:
        constraints = [models.UniqueConstraint("study", "email", name="one_offer_an_address")]

    def __str__(self) -> str:
        return f"offer {self.pk}"

    @property
    def link(self) -> str:
        return f"{settings.PUBLIC_URL}/colleague/{self.token}/"


class CacheEntry(models.Model):
    """The table of Django's database cache. Failed sign-ins are counted here, so that all processes see them."""

    cache_key = models.CharField(max_length=255, primary_key=True)
    value = models.TextField()
    expires = models.DateTimeField(db_index=True)

    def __str__(self) -> str:
        return self.cache_key


class AuditEntry(models.Model):
    """Who did what to a study. `actor` is empty for the command line and for what the server does by itself."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="audit")
    actor = models.TextField(blank=True)
    action = models.CharField(max_length=40)
    details = models.JSONField(default=dict)
    at = models.DateTimeField(db_default=Now())

    class Meta:
        triggers = insert_only()

    def __str__(self) -> str:
        return self.action
