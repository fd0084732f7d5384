"""Files and case tables as they were uploaded."""

from django.db import models
from django.db.models.functions import Now

from .jobs import Job
from .studies import Study


class Upload(models.Model):
    """The files of one request. They wait in storage as a zip, until the worker has unpacked the whole batch."""

    study = models.ForeignKey(Study, models.SET_NULL, null=True, related_name="uploads")
    batch = models.CharField(max_length=64, help_text="What was dropped at once, and may take many requests.")
    name = models.TextField(blank=True, help_text="Its own name, if the user sent a zip.")
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="uploads")
    created_at = models.DateTimeField(db_default=Now())

    def __str__(self) -> str:
        return f"upload {self.pk}"

    @property
    def stored_name(self) -> str:
        return f"uploads/{self.pk}"


class Sheet(models.Model):
    """The case table as it was uploaded. The draft's table is made from it, so matching can always be undone."""

    study = models.OneToOneField(Study, models.CASCADE, primary_key=True, related_name="sheet")
    grid = models.JSONField(null=True, help_text="A `definition.cases.Grid`.")
    matching = models.JSONField(default=dict, help_text="A `definition.matching.Matching`.")
    entered = models.JSONField(default=list, help_text="Each `definition.entries.Entry` that lies over the table.")
    offered = models.JSONField(default=list, help_text="A workbook's sheets, as grids, until one is chosen.")
    in_force = models.JSONField(
        null=True, help_text="After launch: `grid`, `matching` and `entered` before any change."
    )

    def __str__(self) -> str:
        return f"sheet {self.pk}"
