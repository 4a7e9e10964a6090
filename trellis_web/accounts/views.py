from django import forms
from django.contrib import messages
from django.contrib.auth import login, update_session_auth_hash
from django.contrib.auth.decorators import login_required
from django.contrib.auth.forms import SetPasswordForm
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.cache import never_cache

from trellis_web.accounts.links import user_of
from trellis_web.accounts.models import SignedInRequest, User


class NameForm(forms.ModelForm):  # type: ignore[type-arg]
    class Meta:
        model = User
        fields = ["name"]


@never_cache
def link(request: HttpRequest, token: str) -> HttpResponse:
    user = user_of(token)
    if user is None:
        messages.error(request, "That sign-in link is not valid, or is more than a day old.")
        return redirect("accounts:sign-in")
    login(request, user)
    then = request.GET.get("next", "/")
    is_ours = then.startswith("/") and url_has_allowed_host_and_scheme(then, allowed_hosts=None)
    return redirect(then if is_ours else "/")


@login_required
def account(request: SignedInRequest) -> HttpResponse:
    posted = request.POST
    name_form = NameForm(posted if "name" in posted else None, instance=request.user)
    password_form = SetPasswordForm(request.user, posted if "new_password1" in posted else None)
    for form, done in (
        (name_form, "Your name is saved."),
        (password_form, "Your password is set."),
    ):
        if form.is_valid():
            update_session_auth_hash(request, form.save())
            messages.success(request, done)
            return redirect("accounts:account")
    context = {"name_form": name_form, "password_form": password_form}
    return render(request, "accounts/account.html", context)
