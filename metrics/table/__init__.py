"""The decision table: reading it, checking it, scoring it."""

from metrics.table.decisions import OVERALL, DecisionPair, DecisionTable
from metrics.table.errors import TableError
from metrics.table.reading import read
from metrics.table.roles import UNCERTAIN

__all__ = ["OVERALL", "UNCERTAIN", "DecisionPair", "DecisionTable", "TableError", "read"]
