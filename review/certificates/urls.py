from django.urls import path

from review.certificates import views

app_name = "certificates"
urlpatterns = [
    path("t/<slug>/certificate/", views.certificate, name="page"),
    path("t/<slug>/certificate.json", views.signed, name="file"),
    path("t/<slug>/challenge.zip", views.challenge, name="challenge"),
]
