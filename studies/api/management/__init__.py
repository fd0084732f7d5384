"""The management API, whose modules register their operations on import.

Each operation asks the query, or calls the action, that the console's page does.
"""

from studies.api.operations import patterns

from . import calculations, drafts, patients, people, readers, results, studies

__all__ = ["calculations", "drafts", "patients", "patterns", "people", "readers", "results", "studies"]
