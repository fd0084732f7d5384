"""The words that must stay out of a study's published reasons."""

from django.db import models

from .studies import Study


class Withheld(models.Model):
    """Words of a stored reason that name someone. They stay withheld after the case table or the reader is gone."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="withheld")
    words = models.TextField()

    def __str__(self) -> str:
        return f"withheld words {self.pk}"
