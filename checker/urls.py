from django.urls import path

from checker.views import checks

app_name = "checker"
urlpatterns = [
    path("t/<slug>/checks/", checks.checks, name="checks"),
    path("t/<slug>/checks/start/", checks.start, name="start"),
    path("t/<slug>/checks/<uuid:id>/", checks.check, name="check"),
]
