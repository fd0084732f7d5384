"""The endpoints of weight of advice. More weight is neither better nor worse."""

from metrics.endpoints import Endpoint, Need

ENDPOINTS = (
    Endpoint("woa_mean", "mean weight of advice", "score", (Need.TWO_DECISIONS, Need.NUMBERS)),
    Endpoint(
        "woa_difference",
        "difference in weight of advice",
        "score",
        (Need.TWO_ARMS, Need.NUMBERS),
        neutral=0,
        between_arms=True,
        robust=True,
    ),
)
