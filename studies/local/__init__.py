"""The private services of one machine. A command says `with database():` or `with services() as url:`."""

from studies.local.stack import database, services, starting
from studies.local.supervision import ServiceError

__all__ = ["ServiceError", "database", "services", "starting"]
