"""How far each of many studies has got, without a query for each."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from datetime import datetime
from functools import lru_cache
from typing import NamedTuple

from django.db.models import Count, Q

from studies.definition.shares import arm_shares
from studies.definition.study import Definition
from studies.models import Reader, Study, Version
from studies.protocol.frozen import Protocol

from .completion import FINISHED, included


class Finishers(NamedTuple):
    """One arm's surplus does not make up for another's lack."""

    toward_target: int
    surplus: int


def finished_counts(studies: Iterable[Study]) -> dict[int, Finishers]:
    """By the key of each launched study."""
    versions = Version.objects.filter(pk__in=[study.version_id for study in studies if study.version_id])
    current = versions.values_list("study", "digest", "created_at")
    definitions = {study: _definition(digest, frozen_at) for study, digest, frozen_at in current}
    counted = Q(pk__in=[])
    for study, definition in definitions.items():
        counted |= Q(study=study) & included(definition)
    by_arm: dict[int, Counter[str]] = defaultdict(Counter)
    for study, arm, count in Reader.objects.filter(FINISHED, counted).values_list("study", "arm").annotate(Count("pk")):
        by_arm[study][arm] = count
    return {study: _against_shares(by_arm[study], definition) for study, definition in definitions.items()}


def _against_shares(by_arm: Counter[str], definition: Definition) -> Finishers:
    surplus = sum(max(by_arm[arm] - share, 0) for arm, share in arm_shares(definition).items())
    return Finishers(by_arm.total() - surplus, surplus)


@lru_cache(maxsize=1024)
def _definition(digest: str, frozen_at: datetime) -> Definition:
    """Not through `frozen_protocol`, or a long list would push the running studies out of its small cache."""
    canonical = Version.objects.filter(digest=digest, created_at=frozen_at).values_list("canonical", flat=True)[0]
    return Protocol.thaw(bytes(canonical)).definition
