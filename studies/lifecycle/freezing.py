"""Freezing a protocol, and the truth beside it."""

import hashlib
from collections.abc import Iterable, Mapping

from studies.audit.withholding import publication_for
from studies.definition.cases import Case
from studies.definition.checks.check import Checked
from studies.definition.faults import FaultyStudy
from studies.drafts.storing import save_study_fields
from studies.media.paths import Prepared
from studies.models import Study, Truth, Version
from studies.protocol.frozen import Protocol


def protocol_from(checked: Checked, media: Mapping[str, Prepared], seed: int) -> Protocol:
    """`seed` serves where the definition names none."""
    if checked.faults or not checked.definition or not checked.grid:
        raise FaultyStudy(checked.faults)
    digests = {use.path: media[use.path]["digest"] for use in checked.uses}
    stated = checked.definition.seed
    return Protocol(checked.definition, checked.grid, digests, seed if stated is None else stated)


def freeze_version(study: Study, protocol: Protocol, reason: str = "") -> Version:
    """Make this the study's next version. The caller holds the study's row lock."""
    canonical, published = protocol.canonical(), publication_for(study, protocol).as_bytes()
    number, digest = study.versions.count() + 1, hashlib.sha256(published).hexdigest()
    study.version = Version.objects.create(
        study=study, number=number, canonical=canonical, published=published, digest=digest, reason=reason
    )
    save_study_fields(study, protocol.definition)
    return study.version


def truth_from(study: Study, cases: Iterable[Case], reason: str = "") -> Truth:
    """The next, still unsaved, revision of the truth."""
    truth = Truth(study=study, number=study.truths.count() + 1, labels={}, excluded={}, reason=reason)
    for case in cases:
        for by_task, value in ((truth.labels, case.truth), (truth.excluded, case.exclusion)):
            if value and case.use == "study":
                by_task.setdefault(case.task, {})[case.id] = value
    return truth
