from django.urls import path

from review import views

app_name = "review"
urlpatterns = [
    path("t/<slug>/review/", views.console, name="console"),
    path("t/<slug>/review/decide/", views.decide, name="decide"),
]
