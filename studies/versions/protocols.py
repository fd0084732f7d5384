"""Frozen protocols and their media. Neither changes while its version exists, so each process reads them once.

A digest alone is no key. It leaves out what is private, media that no version names are deleted, and a later release
may prepare them otherwise.
"""

from dataclasses import replace
from datetime import datetime
from functools import lru_cache

from studies.models import Medium, Study, Version
from studies.protocol.frozen import Protocol


@lru_cache(maxsize=32)
def frozen_protocol(digest: str, frozen_at: datetime) -> Protocol:
    canonical = Version.objects.filter(digest=digest, created_at=frozen_at).values_list("canonical", flat=True)[0]
    protocol = Protocol.thaw(bytes(canonical))
    manifests = Medium.objects.filter(digest__in=set(protocol.media.values())).values_list("digest", "manifest")
    return replace(protocol, manifests=dict(manifests))


def protocol_of(study: Study) -> Protocol:
    """The current protocol of a launched study."""
    assert study.version_id, "A draft has no protocol"
    return frozen_protocol(*Version.objects.values_list("digest", "created_at").get(pk=study.version_id))


@lru_cache(maxsize=4096)
def stored_medium(protocol: Protocol, digest: str) -> Medium:
    return Medium.objects.get(digest=digest)
