"""What belongs to one user, and to no study."""

from django.conf import settings
from django.db import models
from django.db.models.functions import Now

from .jobs import Job


class ApiToken(models.Model):
    """A key to the management API, with its user's roles. Only its hash is kept; revoking deletes the row."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="api_tokens")
    name = models.CharField(max_length=100)
    digest = models.CharField(max_length=64, unique=True)
    ending = models.CharField(max_length=4, help_text="Its last characters, to recognise it by.")
    read_only = models.BooleanField(default=False)
    created_at = models.DateTimeField(db_default=Now())
    expires_at = models.DateTimeField(null=True)
    used_at = models.DateTimeField(null=True)

    def __str__(self) -> str:
        return self.name


class Calculation(models.Model):
    """A sample-size plan, or the analysis of an uploaded table.

    Its job holds the inputs. `files` has each stored file's size, by name.
    """

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="calculations")
    job = models.OneToOneField(Job, models.CASCADE, related_name="calculation")
    title = models.CharField(max_length=200)
    table = models.TextField(blank=True, help_text="The name of the uploaded table, if there is one.")
    files = models.JSONField(default=dict)

    def __str__(self) -> str:
        return self.title

    def stored_name(self, file: str) -> str:
        return f"calculations/{self.pk}/{file}"
