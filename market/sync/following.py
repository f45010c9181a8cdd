"""The market in a worker, which reads what the leader has stored, and asks it for the rest."""

from base64 import b64decode, b64encode
from contextlib import suppress
from functools import partial
from typing import Any

from pydantic import TypeAdapter

from market.exchange import PATIENCE_SECONDS, Exchange
from market.feeds.protocol import FeedError
from market.funds import navs
from market.symbols.indices import INDICES
from market.sync import saved_board, sources
from market.sync.backfill import SyncJob
from market.sync.leader import Leader
from market.values import Depth, Security, Session

_SESSION: TypeAdapter[Session | None] = TypeAdapter(Session | None)
_DEPTH: TypeAdapter[Depth | None] = TypeAdapter(Depth | None)


class FollowingExchange(Exchange):
    """An `Exchange` that never asks its own feed."""

    leader: Leader | None = None
    """Set while the worker is a member of the cluster."""

    async def load(self) -> None:
        self.floorsheet = None  # the leader keeps it up
        await super().load()

    async def refresh(self, patience: float | None = None) -> None:
        await self._fetches.join("board", self._catch_up, patience)

    async def _catch_up(self) -> None:
        with suppress(FeedError):  # whether trading is halted is not stored
            self.last_known.session = _SESSION.validate_python(await self._ask("refresh"))
        await self._refresher.load_if_changed()
        await saved_board.load_open_ended(self._database, self.last_known)

    async def attachment(self, path: str) -> bytes:
        return b64decode(await self._ask("attachment", path))

    async def _fetch_depth(self, security: Security) -> Depth | None:
        return _DEPTH.validate_python(await self._ask("depth", security.symbol))

    async def _do(self, job: SyncJob, patience: float | None) -> None:
        await self._fetches.join(job.name, partial(self._have_done, job), patience)

    async def _have_done(self, job: SyncJob) -> None:
        if (await sources.health_of(self._database, job.name)).is_due(self._clock(), job.life):
            with suppress(FeedError):
                await self._ask("job", job.name)
        if symbol := job.name.partition(" ")[2]:  # it may have been done for another worker
            await saved_board.load_quote(self._database, self.last_known, symbol)
        elif job.name == navs.OPEN_ENDED:
            await saved_board.load_open_ended(self._database, self.last_known)
        else:
            await self._refresher.load_if_changed()

    async def _ask(self, kind: str, subject: str = "") -> Any:
        if self.leader is None:
            raise FeedError("the worker has not joined the others")
        return await self.leader.ask(kind, subject)


async def answer_a_worker(exchange: Exchange, kind: str, subject: str) -> Any:
    """Fetches as for one of the leader's own users, so all who need one thing share a request."""
    board = exchange.last_known
    if kind == "refresh":
        await exchange.refresh(PATIENCE_SECONDS)
        return _SESSION.dump_python(board.session, mode="json")
    if kind == "attachment":
        return b64encode(await exchange.attachment(subject)).decode()
    if kind == "depth" and subject in board.securities:
        return _DEPTH.dump_python(await exchange.depth(board.securities[subject]), mode="json")
    if kind == "job" and (job := _job_named(exchange, subject)):
        return await exchange.run_job(job)
    raise FeedError(f"the leader knows no {kind} {subject}")


def _job_named(exchange: Exchange, name: str) -> SyncJob | None:
    if (backfill := exchange.backfill) is None:
        return None
    symbol = name.partition(" ")[2]
    jobs = [backfill.disclosures(), *backfill.notices(), *backfill.company_list()]
    jobs += [backfill.history(index) for index in INDICES.values() if index.symbol == symbol]
    if security := exchange.last_known.securities.get(symbol):
        jobs += [backfill.company(security), backfill.history(security)]
    return next((job for job in jobs if job.name == name), None)
