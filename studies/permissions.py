"""Who may do what with a study. Pages and the API both ask here. What someone may not have is answered with a 404."""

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
View = Callable[..., HttpResponseBase]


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
    """A user's role in one study."""

    user: User
    study: Study
    role: str

    @property
    def can(self) -> frozenset[Permission]:
        return PERMISSIONS_BY_ROLE[self.role]


def studies_of(user: User) -> QuerySet[Any]:
    """The studies in which the user has a role, each annotated with that `role`.

    A copy has the roles of its original. A study without an active owner, such as one that was loaded from the
    command line, belongs to the server's owner.
    """
    memberships = Membership.objects.filter(study=OuterRef("original"))
    role: Any = Subquery(memberships.filter(user=user).values("role"))
    if user.is_superuser:
        has_owner = Exists(memberships.filter(role=Role.OWNER, user__is_active=True))
        role = Case(When(~has_owner, then=Value(Role.OWNER.value)), default=role)
    studies = Study.objects.annotate(original=Coalesce("copy_of", "pk"))
    return studies.annotate(role=role).filter(role__isnull=False)


def access_to(user: User, name: str, permission: Permission) -> Access:
    """The user's access to the study with this name. Raises `Http404` unless their role has the permission."""
    study = studies_of(user).filter(name=name).first()
    if study is None or permission not in PERMISSIONS_BY_ROLE[study.role]:
        raise Http404
    return Access(user, study, study.role)


def signed_in(view: View) -> View:
    """Decorate a view that needs a user. It is called as `view(request, user, ...)`, and is never cached."""

    @wraps(view)
    def guarded_view(request: HttpRequest, **arguments: Any) -> HttpResponseBase:
        if not request.user.is_authenticated:
            if "HX-Request" in request.headers:
                # After a redirect, htmx would put the sign-in page inside the page that asked.
                return HttpResponse(status=401, headers={"HX-Refresh": "true"})
            return redirect_to_login(request.get_full_path())
        response = view(request, request.user, **arguments)
        add_never_cache_headers(response)
        return response

    return guarded_view


def needs(permission: Permission) -> Callable[[View], View]:
    """Decorate a view whose address holds a study's `name`. It is called as `view(request, access, ...)`."""

    def decorator(view: View) -> View:
        @signed_in
        @wraps(view)
        def guarded_view(request: HttpRequest, user: User, name: str, **arguments: Any) -> HttpResponseBase:
            access = access_to(user, name, permission)
            return view(request, access, **arguments)

        return guarded_view

    return decorator
