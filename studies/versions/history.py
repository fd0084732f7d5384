"""What each correction of a launched study changed."""

from collections.abc import Iterator

from studies.models import Truth, Version
from studies.protocol.pending import Change, differences

from .protocols import frozen_protocol


def version_changes(version: Version) -> Iterator[Change]:
    earlier = version.study.versions.defer("canonical").filter(number=version.number - 1).first()
    if not earlier:
        return
    old, new = (frozen_protocol(one.digest, one.created_at) for one in (earlier, version))
    # Every version holds the truth of the launch.
    launch = version.study.truths.get(number=1)
    yield from differences(old, launch.labels, launch.excluded, new)


def truth_changes(truth: Truth) -> Iterator[Change]:
    earlier = truth.study.truths.filter(number=truth.number - 1).first()
    if not earlier:
        return
    for column, old, new in (("truth", earlier.labels, truth.labels), ("excluded", earlier.excluded, truth.excluded)):
        for task in old | new:
            before, after = old.get(task, {}), new.get(task, {})
            for case in before | after:
                if before.get(case) != after.get(case):
                    yield Change("case", (case, column), before.get(case), after.get(case))
