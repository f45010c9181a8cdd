"""Wakes a user's streams in whichever process of a cluster serves them."""

import asyncio
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from bots.web.chat.wakeups import DRAFT_SECONDS, Wakeups
from messaging.replies import DraftPost
from store.cluster import Cluster

_TOPIC = "web chat"


class SharedWakeups(Wakeups):
    """Passes each wake-up to every process of the cluster, and acts on those that others pass."""

    def __init__(self, cluster: Cluster) -> None:
        super().__init__()
        self._cluster = cluster
        self._typing_elsewhere: dict[str, ExitStack] = {}
        cluster.subscribe(_TOPIC, lambda told: self._do(*told))

    def stored(self, user: str) -> None:
        self._everywhere("stored", user)

    def toast(self, user: str, key: str, text: str) -> None:
        self._everywhere("toast", user, [key, text])

    def deleted(self, user: str) -> None:
        self._everywhere("deleted", user)

    def show_draft(self, user: str, draft: DraftPost) -> None:
        self._everywhere("draft", user, draft.model_dump(mode="json"))

    def clear_draft(self, user: str) -> None:
        self._everywhere("draft", user)

    @contextmanager
    def typing(self, user: str) -> Iterator[None]:
        with super().typing(user):
            self._cluster.publish(_TOPIC, ["typing", user, True])
            try:
                yield
            finally:
                self._cluster.publish(_TOPIC, ["typing", user, False])

    def _everywhere(self, what: str, user: str, detail: object = None) -> None:
        self._do(what, user, detail)
        self._cluster.publish(_TOPIC, [what, user, detail])

    def _do(self, what: str, user: str, detail: Any) -> None:
        match what:
            case "stored":
                super().stored(user)
            case "toast":
                super().toast(user, *detail)
            case "deleted":
                super().deleted(user)
            case "draft":
                self._set_draft(user, DraftPost.model_validate(detail) if detail else None)
            case "typing":
                self._end_typing(user)
                if detail:
                    self._begin_typing(user)

    def _begin_typing(self, user: str) -> None:
        """It fades as a draft does, since the process that began it may die."""
        shown = self._typing_elsewhere[user] = ExitStack()
        shown.enter_context(super().typing(user))
        fading = asyncio.get_running_loop().call_later(DRAFT_SECONDS, self._end_typing, user)
        shown.callback(fading.cancel)

    def _end_typing(self, user: str) -> None:
        if shown := self._typing_elsewhere.pop(user, None):
            shown.close()
