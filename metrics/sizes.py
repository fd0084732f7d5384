"""The sizes of study that the statistics accept. It imports nothing, so that a form can ask it too."""

FEW_READERS = 5  # with fewer, an interval speaks of those readers only
FEWEST_CASES = 5

# What the planner tries by default, and at most.
READERS = (5, 10, 15, 20, 30, 50)
CASES = (20, 40, 80, 120, 200, 300)
MOST_SIZES = 12
STUDIES = 2000
FEWEST_STUDIES = 100
MOST_STUDIES = 100_000
POWER = 0.8
SECONDS_PER_CASE = 60.0
