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

from .completion import FINISHED, included_filter


class FinishedCount(NamedTuple):
    """A study's finished readers. Those beyond their arm's share are surplus: they do not make up for another arm."""

    toward_target: int
    surplus: int


def finished_counts(studies: Iterable[Study]) -> dict[int, FinishedCount]:
    """The finished readers of each launched study, by the study's id."""
    version_ids = [study.version_id for study in studies if study.version_id]
    versions = Version.objects.filter(pk__in=version_ids)
    definitions = {}
    included = Q(pk__in=[])
    for study_id, digest, frozen_at in versions.values_list("study", "digest", "created_at"):
        definitions[study_id] = _cached_definition(digest, frozen_at)
        included |= Q(study=study_id) & included_filter(definitions[study_id])

    finished_readers = Reader.objects.filter(FINISHED, included)
    finished_by_arm: dict[int, Counter[str]] = defaultdict(Counter)
    for study_id, arm, count in finished_readers.values_list("study", "arm").annotate(Count("pk")):
        finished_by_arm[study_id][arm] = count

    return {
        study_id: _count_against_shares(finished_by_arm[study_id], definition)
        for study_id, definition in definitions.items()
    }


def _count_against_shares(finished_by_arm: Counter[str], definition: Definition) -> FinishedCount:
    surplus = 0
    for arm, share in arm_shares(definition).items():
        surplus += max(finished_by_arm[arm] - share, 0)
    return FinishedCount(toward_target=finished_by_arm.total() - surplus, surplus=surplus)


@lru_cache(maxsize=1024)
def _cached_definition(digest: str, frozen_at: datetime) -> Definition:
    """This avoids `frozen_protocol`, because a long list would push the running studies out of its small cache."""
    versions = Version.objects.filter(digest=digest, created_at=frozen_at)
    canonical = versions.values_list("canonical", flat=True)[0]
    return Protocol.thaw(bytes(canonical)).definition
