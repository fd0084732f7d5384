import hashlib

from django.db import models

from .readers import Reader


def link_digest(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()


class Erasure(models.Model):
    """That a reader was erased. Their link is gone; its hash lets whoever still has it be told so, and nothing else."""

    reader = models.OneToOneField(Reader, models.CASCADE, primary_key=True, related_name="erasure")
    link_digest = models.CharField(max_length=64, blank=True, db_index=True)

    def __str__(self) -> str:
        return f"erasure {self.pk}"
