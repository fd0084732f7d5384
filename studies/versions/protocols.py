"""Frozen protocols and their media. Neither changes while its version exists, so each process reads them once.

A digest alone would be a wrong key for these caches. A protocol's digest leaves out what is private. And a medium that
no version names is deleted, after which a later release may prepare the same file in another way.
"""

from dataclasses import replace
from datetime import datetime
from functools import lru_cache

from studies.media.heat_scales import HeatScales
from studies.models import Medium, Study, Version
from studies.protocol.caching import cached_by_protocol
from studies.protocol.frozen import Protocol


@lru_cache(maxsize=32)
def frozen_protocol(digest: str, frozen_at: datetime) -> Protocol:
    versions = Version.objects.filter(digest=digest, created_at=frozen_at)
    canonical = versions.values_list("canonical", flat=True)[0]
    protocol = Protocol.thaw(bytes(canonical))
    media = Medium.objects.filter(digest__in=set(protocol.media.values()))
    return replace(protocol, manifests=dict(media.values_list("digest", "manifest")))


def protocol_of(study: Study) -> Protocol:
    """The current protocol of a launched study."""
    assert study.version_id, "A draft has no protocol"
    digest, frozen_at = Version.objects.values_list("digest", "created_at").get(pk=study.version_id)
    return frozen_protocol(digest, frozen_at)


def frozen_heat_scales(study: Study) -> HeatScales | None:
    """None before launch, when the scales still follow the maps."""
    if not study.version_id:
        return None
    return protocol_of(study).heat_scales


def frozen_media_digests(study: Study) -> set[str]:
    """The media of all of a study's versions. Before launch there are none."""
    digests: set[str] = set()
    for digest, frozen_at in study.versions.values_list("digest", "created_at"):
        digests.update(frozen_protocol(digest, frozen_at).media.values())
    return digests


@cached_by_protocol(maxsize=4096)
def stored_medium(protocol: Protocol, digest: str) -> Medium:
    """`protocol` is only part of the cache's key."""
    return Medium.objects.get(digest=digest)
