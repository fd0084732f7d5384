"""Confirming that flagged media identify no patient, and the private downloads."""

from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_GET, require_POST

from frontend.console.pages import number_in, refusals_not_found, refusals_shown
from studies.editing import patients
from studies.permissions import Access, Permission, needs


@needs(Permission.EDIT)
@require_POST
def confirm_inspection(request: HttpRequest, access: Access) -> HttpResponse:
    with refusals_shown(request):
        revision = number_in(request.POST, "revision")
        patients.confirm_inspection(access.study, request.POST.getlist("code"), revision, access.user)
    return redirect("console:setup", access.study.name)


@needs(Permission.PROTOCOL)
@require_GET
def download_case_key(request: HttpRequest, access: Access) -> HttpResponseBase:
    with refusals_not_found():
        return patients.open_case_key(access.study, access.user).response()


@needs(Permission.PROTOCOL)
@require_GET
def download_whole_protocol(request: HttpRequest, access: Access, number: int) -> HttpResponseBase:
    version = get_object_or_404(access.study.versions, number=number)
    return patients.open_whole_protocol(version, access.user).response()
