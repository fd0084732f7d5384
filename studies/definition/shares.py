"""How the planned readers are shared out among the arms."""

from .study import Definition


def arm_shares(study: Definition) -> dict[str, int]:
    """Each arm's readers, by the largest remainder method. Ties go to the earlier arm. Empty if none are planned."""
    if not study.readers:
        return {}
    weights = sum(arm.weight for arm in study.arms)
    shares, remainders = {}, {}
    for arm in study.arms:
        shares[arm.name], remainders[arm.name] = divmod(study.readers * arm.weight, weights)
    spare = study.readers - sum(shares.values())
    for name in sorted(shares, key=lambda name: -remainders[name])[:spare]:
        shares[name] += 1
    return shares
