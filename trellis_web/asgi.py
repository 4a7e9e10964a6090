from typing import Any

from a2wsgi import WSGIMiddleware
from channels.auth import AuthMiddlewareStack
from channels.routing import ProtocolTypeRouter, URLRouter
from channels.security.websocket import AllowedHostsOriginValidator
from django.core.wsgi import get_wsgi_application
from django.urls import path

from trellis_web.startup import start_django

start_django(migrate=False)

from review.consumers import ReviewConsumer  # noqa: E402
from supervisor.views.following import RunConsumer  # noqa: E402
from trellis_web.jobs.consumers import JobConsumer  # noqa: E402  (it imports models)

_consumers: dict[str, Any] = {
    "ws/t/<slug>/review/": ReviewConsumer,
    "ws/runs/<int:id>/": RunConsumer,
    "ws/jobs/<uuid:id>/": JobConsumer,
}
_routes: list[Any] = [path(route, consumer.as_asgi()) for route, consumer in _consumers.items()]

application = ProtocolTypeRouter(
    {
        # Our views are all synchronous. Django's own ASGI handler would give each request a new
        # thread and so a new database connection, and would store an upload whole before any
        # view could refuse it.
        "http": WSGIMiddleware(get_wsgi_application()),  # type: ignore[arg-type]
        "websocket": AllowedHostsOriginValidator(AuthMiddlewareStack(URLRouter(_routes))),
    }
)
