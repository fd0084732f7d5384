"""The record that a reader was erased."""

import hashlib

from django.db import models

from .readers import Reader


def link_digest(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()


class Erasure(models.Model):
    """Marks an erased reader.

    Only the hash of their link is kept. Whoever opens the link is told that the answers were erased, and nothing else.
    """

    reader = models.OneToOneField(Reader, models.CASCADE, primary_key=True, related_name="erasure")
    link_digest = models.CharField(max_length=64, blank=True, db_index=True)

    def __str__(self) -> str:
        return f"erasure {self.pk}"
