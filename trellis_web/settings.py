"""With no variable set: one process on SQLite, with everything kept in `TRELLIS_HOME`.

docs/deploying.md lists the variables.
"""

import secrets
from pathlib import Path
from typing import Any

from django.http.request import split_domain_port
from filelock import FileLock

from trellis_web import environment
from trellis_web.environment import read
from trellis_web.home import SHIPPED, home

HOME = home()

_postgres = read(
    "DATABASE_URL", environment.database, {}, "like postgres://USER:PASSWORD@HOST:5432/NAME"
)
REDIS_URL = read("REDIS_URL", environment.redis, "", "like redis://:PASSWORD@HOST:6379/0")
SITE_URL = read("TRELLIS_URL", environment.origin, "", "like https://HOST, with no path")

SHARED = bool(_postgres)
"""Other hosts may use this database, and they see none of this one's files."""

PERSONAL = not SHARED and not SITE_URL
"""The site serves whoever sits at this machine. Otherwise loopback is just where the proxy is."""


def _stored_secret(path: Path) -> str:
    with FileLock(HOME / "setup.lock"):
        path.touch(mode=0o600)
        if not path.read_text():
            path.write_text(secrets.token_urlsafe(48))
        return path.read_text()


SECRET_KEY = read("TRELLIS_SECRET_KEY", str, "") or _stored_secret(HOME / "secret-key")
DEBUG = read("TRELLIS_DEBUG", environment.flag, False)

ALLOWED_HOSTS = ["127.0.0.1", "localhost", "[::1]"]
if SITE_URL:
    ALLOWED_HOSTS.append(split_domain_port(SITE_URL.partition("://")[2])[0])
    CSRF_TRUSTED_ORIGINS = [SITE_URL]

INSTALLED_APPS = [
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django_htmx",
    "trellis_web.accounts",
    "trellis_web.jobs",
    "trellis_web.storage",
    "trellis_web.gallery",
    "tablet",
    "checker",
    "review",
    "supervisor",
]

MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.middleware.gzip.GZipMiddleware",
    "trellis_web.middleware.content_security_policy",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    "trellis_web.accounts.middleware.AccountForWrites",
]

ROOT_URLCONF = "trellis_web.urls"

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [SHIPPED / "templates"],
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ]
        },
    }
]

_sqlite = {
    "ENGINE": "django.db.backends.sqlite3",
    "NAME": HOME / "trellis.sqlite3",
    "CONN_MAX_AGE": None,
    "OPTIONS": {
        "init_command": "PRAGMA journal_mode=WAL",
        # A transaction that reads first and then writes cannot wait for the lock, only fail.
        "transaction_mode": "IMMEDIATE",
        "timeout": 30,
    },
    # An in-memory database has other locks than the real one, and tests use threads.
    "TEST": {"NAME": HOME / "test.sqlite3"},
}
DATABASES = {"default": _postgres or _sqlite}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

AUTH_USER_MODEL = "accounts.User"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator"},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]
LOGIN_URL = "accounts:sign-in"
LOGIN_REDIRECT_URL = LOGOUT_REDIRECT_URL = "/"
# Cookies ignore ports, so Django's own names would clash with other sites on loopback.
SESSION_COOKIE_NAME = "trellis_session"
CSRF_COOKIE_NAME = "trellis_csrf"

TIME_ZONE = "UTC"
LOCALE_PATHS = [Path(__file__).parent / "locale"]

STATIC_URL = "/static/"
STATIC_ROOT = HOME / "static"
STATICFILES_DIRS = [SHIPPED / "static"]
MEDIA_ROOT = HOME / "files"
_storage = (
    "trellis_web.storage.backend.DatabaseStorage"
    if SHARED
    else "django.core.files.storage.FileSystemStorage"
)
STORAGES = {
    "default": {
        "BACKEND": read("TRELLIS_STORAGE", str, _storage),
        "OPTIONS": read("TRELLIS_STORAGE_OPTIONS", environment.mapping, {}, "a JSON object"),
    },
    "staticfiles": {"BACKEND": "whitenoise.storage.CompressedStaticFilesStorage"},
}
WHITENOISE_USE_FINDERS = DEBUG

CHANNEL_LAYERS: dict[str, Any] = {"default": {"BACKEND": "channels.layers.InMemoryChannelLayer"}}

CELERY_BROKER_URL = "memory://localhost/"
CELERY_BROKER_TRANSPORT_OPTIONS = {"polling_interval": 0.05}
CELERY_TASK_IGNORE_RESULT = True
CELERY_WORKER_POOL = "threads"
CELERY_WORKER_CONCURRENCY = 128
CELERY_WORKER_PREFETCH_MULTIPLIER = 0
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False

if REDIS_URL:
    # The other layer of channels-redis times out while it is idle.
    CHANNEL_LAYERS["default"] = {
        "BACKEND": "channels_redis.pubsub.RedisPubSubChannelLayer",
        "CONFIG": {"hosts": [REDIS_URL], "prefix": "trellis"},
    }
    CELERY_BROKER_URL = REDIS_URL
    CELERY_BROKER_TRANSPORT_OPTIONS = {}
    CELERY_BROKER_CONNECTION_MAX_RETRIES = None

JOB_LEASE_SECONDS = read("TRELLIS_LEASE_SECONDS", float, 15.0, "a number")

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    # /healthz answers 503 while the site starts, which is no error.
    "filters": {"started": {"()": lambda: lambda r: getattr(r, "status_code", 0) != 503}},
    "handlers": {"console": {"class": "logging.StreamHandler", "filters": ["started"]}},
    "root": {"handlers": ["console"], "level": "WARNING"},
    "loggers": {"django": {"handlers": [], "level": "ERROR"}},
}
