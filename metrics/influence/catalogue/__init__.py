"""Every metric of the influence analysis, defined once. docs/metrics.md explains the notation of the formulas."""

from .accuracy import ACCURACY, BY_CLASS
from .framework import FRAMEWORK
from .patterns import PATTERN_NAMES
from .related import RELATED, RELIANCE_RATE
from .times import SECONDS, TYPICAL_SECONDS

__all__ = [
    "ACCURACY",
    "BY_CLASS",
    "FRAMEWORK",
    "METRICS",
    "PATTERN_NAMES",
    "PROFILE_METRICS",
    "RELATED",
    "RELIANCE_RATE",
    "SECONDS",
    "TYPICAL_SECONDS",
]

# What every group of readers is given.
PROFILE_METRICS = (*ACCURACY, *BY_CLASS, *FRAMEWORK, *RELATED)
METRICS = {metric.id: metric for metric in (*PROFILE_METRICS, RELIANCE_RATE, SECONDS, TYPICAL_SECONDS)}
