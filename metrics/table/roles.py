"""The columns that have a meaning. Any other column is an attribute to group by."""

IDENTIFIERS = ("reader", "case", "task", "patient")
READS = ("initial", "intermediate", "final")
DECISIONS = (*READS, "advice")
ANSWERS = ("truth", *DECISIONS, "perceived_advice")
CONFIDENCES = tuple(f"{read}_confidence" for read in READS)
NUMBERS = (*CONFIDENCES, *(f"{read}_{what}" for read in READS for what in ("score", "seconds")), "position")
ROLES = (*IDENTIFIERS, *ANSWERS, *NUMBERS, "advice_confidence", "support", "design", "version", "simulated", "arm")

# The layout of the influence framework's authors.
AUTHORS_COLUMNS = {
    "reader": "id",
    "initial": "hd1",
    "advice": "ai",
    "intermediate": "hd2",
    "final": "fhd",
    "initial_confidence": "c1",
    "final_confidence": "fc",
}

UNCERTAIN = "uncertain"
HIGH, LOW = "high", "low"

# What Qualtrics, LimeSurvey and REDCap call a respondent.
RESPONSE_IDS = ("responseid", "response_id", "record_id")
