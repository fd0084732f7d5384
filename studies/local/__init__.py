"""The private services of one machine. A command says `with database():` or `with services() as url:`."""

from studies.local.errors import ServiceError
from studies.local.stack import database, services, starting

__all__ = ["ServiceError", "database", "services", "starting"]
