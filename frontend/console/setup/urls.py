from django.urls import include, path

from . import (
    api_reference,
    calculations,
    cases,
    check,
    columns,
    design,
    files,
    later_truth,
    new_study,
    patients,
    tokens,
    versions,
)

study_patterns = [
    path("", check.check_page, name="setup"),
    path("try/", check.try_study, name="try"),
    path("inspection/", patients.confirm_inspection, name="inspection"),
    path("files/", files.files_page, name="files"),
    path("files/upload/", files.receive_upload, name="upload"),
    path("files/change/", files.change_files, name="change-files"),
    path("cases.csv", files.download_case_table, name="case-table"),
    path("folder.zip", files.download_folder, name="folder"),
    path("columns/", columns.match_columns, name="columns"),
    path("design/<slug:slug>/", design.edit_section, name="design"),
    path("cases/", cases.list_cases, name="cases"),
    path("cases/<int:row>/", cases.show_case, name="case"),
    path("media/<slug:digest>/", cases.serve_thumbnail, name="thumbnail"),
    path("media/<slug:digest>/<str:part>", cases.serve_medium_part, name="medium"),
    path("truth/", later_truth.enter_truth, name="truth"),
    path("versions/", versions.list_versions, name="versions"),
    path("versions/correct/", versions.apply_or_drop_changes, name="correct"),
    path("versions/<int:number>.json", versions.download_protocol, name="protocol"),
    path("versions/<int:number>/whole.json", patients.download_whole_protocol, name="whole-protocol"),
    path("case-key.csv", patients.download_case_key, name="case-key"),
]
urlpatterns = [
    path("new/", new_study.new_study_page, name="new"),
    path("plan/", calculations.planner, name="planner"),
    path("analyse/", calculations.analyze, name="analyze"),
    path("calculations/<int:calculation>/", calculations.show, name="calculation"),
    path("calculations/<int:calculation>/<path:file>", calculations.file, name="calculation-file"),
    path("api/docs/", api_reference.reference_page, name="api-docs"),
    path("tokens/", tokens.manage_tokens, name="tokens"),
    path("studies/<slug:name>/setup/", include(study_patterns)),
]
