"""Who may do what with a study. Pages and the API both ask here, and what someone may not have is not found."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum
from functools import wraps
from typing import Any

from django.contrib.auth.models import User
from django.contrib.auth.views import redirect_to_login
from django.db.models import Case, Exists, OuterRef, QuerySet, Subquery, Value, When
from django.db.models.functions import Coalesce
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.utils.cache import add_never_cache_headers

from studies.models import Membership, Study

Role = Membership.Role


class Permission(StrEnum):
    PROGRESS = "progress"
    """See how far each reader is, by pseudonym."""
    PROTOCOL = "protocol"
    """See the design, the cases with their truth and advice, and the audit trail."""
    RESULTS = "results"
    """Get answers and reports."""
    READERS = "readers"
    """See names, addresses and links; invite, mail and exclude readers."""
    EDIT = "edit"
    """Edit, preview, rehearse, launch, correct and close; get the study's folder."""
    MANAGE = "manage"
    """Give roles, erase, drop identities and delete."""


PERMISSIONS_BY_ROLE: dict[str, frozenset[Permission]] = {
    Role.OWNER: frozenset(Permission),
    Role.EDITOR: frozenset(Permission) - {Permission.MANAGE},
    Role.ANALYST: frozenset({Permission.PROGRESS, Permission.PROTOCOL, Permission.RESULTS}),
    Role.MONITOR: frozenset({Permission.PROGRESS}),
}


@dataclass(frozen=True)
class Access:
    user: User
    study: Study
    role: str

    @property
    def can(self) -> frozenset[Permission]:
        return PERMISSIONS_BY_ROLE[self.role]


def studies_of(user: User) -> QuerySet[Any]:
    """The user's studies, each with `role`.

    A copy follows its original. A study without an owner, such as one from the command line, is the server's owner's.
    """
    members = Membership.objects.filter(study=OuterRef("original"))
    role: Any = Subquery(members.filter(user=user).values("role"))
    if user.is_superuser:
        role = Case(
            When(~Exists(members.filter(role=Role.OWNER, user__is_active=True)), then=Value(Role.OWNER.value)),
            default=role,
        )
    return Study.objects.annotate(original=Coalesce("copy_of", "pk")).annotate(role=role).filter(role__isnull=False)


def access_to(user: User, name: str, capability: Permission) -> Access:
    study = studies_of(user).filter(name=name).first()
    if study is None or capability not in PERMISSIONS_BY_ROLE[study.role]:
        raise Http404
    return Access(user, study, study.role)


def signed_in(view: Callable[..., HttpResponseBase]) -> Callable[..., HttpResponseBase]:
    """Call the view as `view(request, user, ...)`. No browser keeps what it answers."""

    @wraps(view)
    def guarded(request: HttpRequest, **arguments: Any) -> HttpResponseBase:
        if not request.user.is_authenticated:
            if "HX-Request" in request.headers:  # Or the sign-in page would land inside the page that asked.
                return HttpResponse(status=401, headers={"HX-Refresh": "true"})
            return redirect_to_login(request.get_full_path())
        response = view(request, request.user, **arguments)
        add_never_cache_headers(response)
        return response

    return guarded


def needs(capability: Permission) -> Callable[[Callable[..., HttpResponseBase]], Callable[..., HttpResponseBase]]:
    """For a view whose address holds a study's `name`. It is called as `view(request, access, ...)`."""

    def decorate(view: Callable[..., HttpResponseBase]) -> Callable[..., HttpResponseBase]:
        @signed_in
        @wraps(view)
        def guarded(request: HttpRequest, user: User, name: str, **arguments: Any) -> HttpResponseBase:
            return view(request, access_to(user, name, capability), **arguments)

        return guarded

    return decorate
