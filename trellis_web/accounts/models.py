import getpass

from django.contrib.auth.models import AbstractUser
from django.db import models, transaction
from django.http import HttpRequest


class User(AbstractUser):
    name = models.CharField(max_length=150, blank=True, help_text="Your decisions carry this name.")

    def __str__(self) -> str:
        return self.name or self.username


class SignedInRequest(HttpRequest):
    """The request of a view that only an account can reach."""

    user: User


def local_owner() -> User:
    """The account of whoever runs `trellis serve`: the first administrator, made on first need."""
    with transaction.atomic():
        if owner := User.objects.filter(is_superuser=True, is_active=True).order_by("id").first():
            return owner
        username = getpass.getuser()
        while User.objects.filter(username=username).exists():
            username += "_"
        return User.objects.create_superuser(username)
