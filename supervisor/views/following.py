"""A run's websocket. It says when the run has changed, and gives an owner the transcript."""

import asyncio
from typing import Any
from urllib.parse import parse_qs

from channels.db import database_sync_to_async
from channels.generic.websocket import AsyncJsonWebsocketConsumer
from django.template.loader import render_to_string

from supervisor.models import Run, Status
from supervisor.views import feed, rights
from tablet import access
from trellis_web.accounts.models import User

POLL_SECONDS = 0.3
IDLE_POLL_SECONDS = 1.0


def stamp_of(run: Run) -> str:
    """It changes with all that the page shows beside the transcript."""
    return f"{run.last_event}-{run.tablet.snapshot_id is not None:d}"


class RunConsumer(AsyncJsonWebsocketConsumer):
    """It polls, since any process may carry a run on."""

    follower: asyncio.Task[None] | None = None
    is_running = True

    async def connect(self) -> None:
        query = parse_qs(self.scope["query_string"].decode("latin-1"))
        self.cursor = feed.Cursor.parse(query.get("after", [""])[0])
        if await database_sync_to_async(self.visible)() is None:
            await self.close()
            return
        await self.accept()
        self.follower = asyncio.create_task(self.follow())

    async def disconnect(self, code: int) -> None:
        if self.follower:
            self.follower.cancel()

    async def receive(self, *args: Any, **kwargs: Any) -> None:
        """A page has nothing to say here."""

    async def follow(self) -> None:
        told = None
        try:
            while message := await self.news():
                if message["pieces"] or message["stamp"] != told:
                    await self.send_json(message)
                    told = message["stamp"]
                await asyncio.sleep(POLL_SECONDS if self.is_running else IDLE_POLL_SECONDS)
        except Exception:
            # Or the page would go on looking live. It connects again from its cursor.
            await self.close()
            raise
        await self.close()

    def visible(self) -> tuple[Run, bool] | None:
        """The run, and whether this reader steers it. A page may outlast its reader's rights."""
        known = getattr(self.scope["user"], "pk", None)
        user = User.objects.filter(id=known or 0, is_active=True).first()
        is_local = access.is_loopback((self.scope.get("client") or [""])[0])
        runs = rights.visible_to(user, is_local)
        run = runs.filter(id=self.scope["url_route"]["kwargs"]["id"]).first()
        return (run, rights.steers(user, run)) if run else None

    @database_sync_to_async
    def news(self) -> dict[str, Any] | None:
        # Not at the site's start: see `supervisor.urls`.
        from supervisor.views.scene import Scene

        if (visible := self.visible()) is None:
            return None
        scene = Scene(*visible)
        self.is_running = scene.run.status == Status.RUNNING
        pieces: list[feed.Piece] = []
        if scene.steers:
            pieces, self.cursor = feed.news(scene.run, self.cursor)
        html = [
            render_to_string("supervisor/parts/piece.html", {"scene": scene, "piece": piece})
            for piece in pieces
        ]
        return {"stamp": stamp_of(scene.run), "pieces": html, "cursor": str(self.cursor or "")}
