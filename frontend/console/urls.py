from allauth.account import views as allauth
from django.urls import URLPattern, URLResolver, include, path, re_path

from .views import accounts, colleagues, mail, monitor, reader, readers, results, studies

of_a_study = [
    path("", studies.overview, name="study"),
    path("launch/", studies.launch, name="launch"),
    path("close/", studies.close, name="close"),
    path("reopen/", studies.reopen, name="reopen"),
    path("delete/", studies.delete, name="delete"),
    path("drop-identities/", studies.drop_identities, name="drop-identities"),
    path("readers/", readers.index, name="readers"),
    path("readers/add/", readers.add, name="add-readers"),
    path("readers/add/confirm/", readers.confirm, name="confirm-readers"),
    path("readers/links/", readers.links, name="links"),
    path("readers/open-link/", readers.replace_open_link, name="replace-open-link"),
    path("mail/", mail.settings, name="mail"),
    path("mail/send/", mail.send, name="send-mail"),
    path("monitor/", monitor.grid, name="monitor"),
    path("monitor/<slug:pseudonym>/", reader.show, name="reader"),
    path("monitor/<slug:pseudonym>/change/", reader.change, name="change-reader"),
    path("monitor/<slug:pseudonym>/identity/", reader.identity, name="reader-identity"),
    path("monitor/<slug:pseudonym>/attributes/", reader.attributes, name="reader-attributes"),
    path("monitor/<slug:pseudonym>/exclude/", reader.exclude, name="exclude"),
    path("monitor/<slug:pseudonym>/erase/", reader.erase, name="erase"),
    path("results/", results.index, name="results"),
    path("results/new/", results.ask, name="ask-for-report"),
    path("results/table/", results.table, name="table"),
    path("results/<int:number>/", results.show, name="report"),
    path("results/<int:number>/again/", results.again, name="report-again"),
    path("results/<int:number>/compare/", results.compare, name="compare"),
    path("results/<int:number>/view/<str:file>", results.on_screen, name="report-view"),
    path("results/<int:number>/files/<path:file>", results.file, name="report-file"),
    path("colleagues/", colleagues.index, name="people"),
    path("colleagues/change/", colleagues.change, name="change-colleague"),
    path("audit/", monitor.trail, name="audit"),
    path("audit.csv", monitor.trail_file, name="audit-file"),
]
pages: list[URLPattern | URLResolver] = [
    path("", studies.index, name="studies"),
    path("welcome/<str:key>/", accounts.welcome, name="welcome"),
    path("colleague/<slug:token>/", colleagues.join, name="join"),
    path("reminders/<str:key>/", mail.reminders, name="reminders"),
    path("accounts/", accounts.everyone, name="accounts"),
    path("studies/<slug:name>/", include(of_a_study)),
    path("", include("frontend.console.setup.urls")),
]
# Listed one by one, so that sign-up and the rest of django-allauth have no address at all.
account = [
    path("sign-in/", allauth.login, name="account_login"),
    path("sign-out/", allauth.logout, name="account_logout"),
    path("inactive/", allauth.account_inactive, name="account_inactive"),
    path("confirm/", allauth.reauthenticate, name="account_reauthenticate"),
    path("password/", allauth.password_change, name="account_change_password"),
    path("password/reset/", accounts.forgotten_password, name="account_reset_password"),
    path("password/reset/asked/", allauth.password_reset_done, name="account_reset_password_done"),
    path("password/key/done/", allauth.password_reset_from_key_done, name="account_reset_password_from_key_done"),
    re_path(
        r"^password/key/(?P<uidb36>[0-9A-Za-z]+)-(?P<key>[\w-]+)/$",
        allauth.password_reset_from_key,
        name="account_reset_password_from_key",
    ),
    path("two-factor/", include("allauth.mfa.urls")),
]
urlpatterns = [path("account/", include(account)), path("", include((pages, "console")))]
