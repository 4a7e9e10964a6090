"""Tells an open console that there is news. The page then asks for it, with its own rights."""

import asyncio
from typing import Any

from channels.db import database_sync_to_async
from channels.generic.websocket import AsyncJsonWebsocketConsumer
from django.db.models import Count, Max

from checker import records
from review import parts
from review.models import Comment, Decision, PinnedPassage
from tablet import access

POLL_SECONDS = 0.5


class ReviewConsumer(AsyncJsonWebsocketConsumer):
    """It polls, since a decision or a check may come from any process."""

    follower: asyncio.Task[None] | None = None

    async def connect(self) -> None:
        if await self.stamp() is None:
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
        last = None
        while (stamp := await self.stamp()) is not None:
            if stamp != last:
                await self.send_json(last := stamp)
            await asyncio.sleep(POLL_SECONDS)
        await self.close()

    @database_sync_to_async
    def stamp(self) -> str | None:
        """Changes with all that a console shows. None for one who may not read it, or no longer."""
        is_local = access.is_loopback((self.scope.get("client") or [""])[0])
        readable = access.readable_by(self.scope["user"], is_local)
        tablet = readable.filter(slug=self.scope["url_route"]["kwargs"]["slug"]).first()
        if tablet is None:
            return None
        written = [
            rows.filter(tablet=tablet).aggregate(Max("id"), Count("id"))
            for rows in (Decision.objects, Comment.objects, PinnedPassage.objects)
        ]
        checks = records.checks_of(tablet).exclude(verdict="").count()
        settings = [str(tablet.snapshot_id), tablet.chosen_coverage, tablet.approvals_needed]
        return parts.digest([written, checks, settings])
