from django.urls import re_path

from . import views

app_name = "reading"
urlpatterns = [
    re_path(r"^read/(?P<token>[0-9a-f]{32})/\Z", views.room, name="room"),
    re_path(r"^join/(?P<code>[0-9a-f]{32})/\Z", views.join, name="join"),
    re_path(r"^(?P<page>read|join)/(?P<rest>[\s\S]*)\Z", views.mangled_link, name="mangled-link"),
]
