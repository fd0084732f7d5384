"""The endpoints of weight of advice. More weight is neither better nor worse."""

from metrics.endpoints import Endpoint, Need

ENDPOINTS = (
    Endpoint(
        metric="woa_mean",
        name="mean weight of advice",
        unit="score",
        needs=(Need.TWO_DECISIONS, Need.NUMBERS),
    ),
    Endpoint(
        metric="woa_difference",
        name="difference in weight of advice",
        unit="score",
        needs=(Need.TWO_ARMS, Need.NUMBERS),
        neutral=0,
        between_arms=True,
        robust=True,
    ),
)
