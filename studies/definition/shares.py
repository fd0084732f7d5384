"""How the planned readers are shared out among the arms."""

from .study import Definition


def arm_shares(study: Definition) -> dict[str, int]:
    """Each arm's readers, by the largest remainder method. Ties go to the earlier arm. Empty if none are planned."""
    if not study.readers:
        return {}
    total_weight = sum(arm.weight for arm in study.arms)
    shares = {}
    remainders = {}
    for arm in study.arms:
        share, remainder = divmod(study.readers * arm.weight, total_weight)
        shares[arm.name] = share
        remainders[arm.name] = remainder
    left_over = study.readers - sum(shares.values())
    largest_remainder_first = sorted(shares, key=lambda name: -remainders[name])
    for name in largest_remainder_first[:left_over]:
        shares[name] += 1
    return shares
