from django.urls import include, path

from . import calculations, cases, check, columns, design, files, patients, reference, tokens, versions

of_a_study = [
    path("", check.check, name="setup"),
    path("try/", check.attempt, name="try"),
    path("inspection/", patients.confirm_inspection, name="inspection"),
    path("files/", files.files, name="files"),
    path("files/upload/", files.upload, name="upload"),
    path("files/change/", files.change, name="change-files"),
    path("cases.csv", files.table, name="case-table"),
    path("folder.zip", files.folder, name="folder"),
    path("columns/", columns.match, name="columns"),
    path("design/<slug:slug>/", design.edit, name="design"),
    path("cases/", cases.index, name="cases"),
    path("cases/<int:row>/", cases.show, name="case"),
    path("media/<slug:digest>/", cases.small, name="thumbnail"),
    path("media/<slug:digest>/<str:part>", cases.part, name="medium"),
    path("truth/", versions.later_truth, name="truth"),
    path("versions/", versions.index, name="versions"),
    path("versions/correct/", versions.correct, name="correct"),
    path("versions/<int:number>.json", versions.protocol, name="protocol"),
    path("versions/<int:number>/whole.json", patients.whole_protocol, name="whole-protocol"),
    path("case-key.csv", patients.case_key, name="case-key"),
]
urlpatterns = [
    path("new/", files.new, name="new"),
    path("plan/", calculations.planner, name="planner"),
    path("analyse/", calculations.analyze, name="analyze"),
    path("calculations/<int:calculation>/", calculations.show, name="calculation"),
    path("calculations/<int:calculation>/<path:file>", calculations.file, name="calculation-file"),
    path("api/docs/", reference.page, name="api-docs"),
    path("tokens/", tokens.index, name="tokens"),
    path("studies/<slug:name>/setup/", include(of_a_study)),
]
