"""A study's draft, its files as they were given, and the media that were prepared from them."""

from django.db import models

from .studies import Study


class Draft(models.Model):
    """The study as it is being edited, valid or not. After launch, it holds the next correction."""

    study = models.OneToOneField(Study, models.CASCADE, primary_key=True, related_name="draft")
    revision = models.PositiveIntegerField(default=1)
    data = models.JSONField(help_text="The content of study.yaml.")
    grid = models.JSONField(null=True, help_text="The case table, as a `definition.cases.Grid`.")
    media = models.JSONField(default=dict, help_text="A `media.study.Prepared` for each path that has been prepared.")

    def __str__(self) -> str:
        return f"revision {self.revision}"


class Source(models.Model):
    """A file of the study's folder, as it was given. Readers never get these."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="sources")
    path = models.TextField()
    digest = models.CharField(max_length=64)
    size = models.BigIntegerField()

    class Meta:
        constraints = [models.UniqueConstraint("study", "path", name="one_source_a_path")]

    def __str__(self) -> str:
        return self.path

    @property
    def stored_name(self) -> str:
        return f"sources/{self.digest}"


class Medium(models.Model):
    """An image, series or clip that is prepared for readers.

    Its parts are stored under the hash of its source, so a study and its copies share them. See `media.digests`.
    """

    digest = models.CharField(max_length=72, primary_key=True)
    manifest = models.JSONField()
    warnings = models.JSONField(default=list)
    sizes = models.JSONField(help_text="The bytes in each part.")

    def __str__(self) -> str:
        return self.digest

    def stored_name(self, part: str) -> str:
        return f"media/{self.digest}/{part}"
