"""Keeps every name of an earlier release importable from its old path.

Each layer imports this package, so that the old paths work whichever is imported first. Nothing
else in the program uses what is here.
"""

import sys
from collections.abc import Sequence
from importlib import import_module
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from types import ModuleType

MOVED_MODULES = {
    "agent.briefing": "agent.llm.briefing",
    "agent.calling": "agent.routing.direct_calls",
    "agent.claude": "agent.llm.claude",
    "agent.door": "agent.intake.arrival_limits",
    "agent.files": "agent.routing.attachments",
    "agent.history": "agent.llm.conversation_history",
    "agent.home": "agent.routing.home_page",
    "agent.language": "agent.parsing.language",
    "agent.loop": "agent.llm.loop",
    "agent.model": "agent.llm.model",
    "agent.next_steps": "agent.routing.next_steps",
    "agent.notes": "agent.llm.notes",
    "agent.progress": "agent.llm.progress",
    "agent.quick": "agent.parsing.quick_questions",
    "agent.router": "agent.routing.router",
    "agent.spend": "agent.llm.spend",
    "agent.steps": "agent.routing.command_buttons",
    "agent.taps": "agent.routing.card_taps",
    "agent.terms": "agent.parsing.trade_arguments",
    "agent.typed": "agent.parsing.command_values",
    "agent.watch": "agent.notifications",
    "agent.watch.alerts": "agent.notifications.alerts",
    "agent.watch.digest": "agent.notifications.digest",
    "agent.watch.disclosures": "agent.notifications.disclosures",
    "agent.watch.herald": "agent.notifications.notifier",
    "agent.watch.orders": "agent.notifications.orders",
    "agent.watch.reminders": "agent.notifications.reminders",
    "agent.watch.watcher": "agent.notifications.jobs",
    "agent.worker": "agent.intake.worker",
    "config.outside": "config.mcp_servers",
    "market.announcements": "market.companies.announcements",
    "market.backfill": "market.sync.backfill",
    "market.figures": "market.values",
    "market.flights": "market.sync.single_flight",
    "market.history": "market.prices.daily_bars",
    "market.indicators": "market.prices.indicators",
    "market.indices": "market.symbols.indices",
    "market.names": "market.symbols.names",
    "market.profiles": "market.companies.profiles",
    "market.refresher": "market.sync.refresher",
    "market.restatements": "market.prices.restatements",
    "market.saved": "market.sync.saved_board",
    "market.series": "market.prices.series",
    "market.sources": "market.sync.sources",
    "market.spelling": "market.symbols.spelling",
    "market.vocabulary": "market.symbols.vocabulary",
    "messaging.brake": "messaging.stop_signal",
    "messaging.compose": "messaging.text.compose",
    "messaging.courier": "messaging.queues.dispatcher",
    "messaging.delivery": "messaging.queues.delivery",
    "messaging.inbox": "messaging.queues.inbox",
    "messaging.inert": "messaging.text.inert",
    "messaging.lanes": "messaging.queues.lanes",
    "messaging.markdown": "messaging.text.markdown",
    "messaging.outbox": "messaging.queues.outbox",
    "messaging.pacer": "messaging.queues.pacer",
    "messaging.styled": "messaging.text.styled",
    "portfolio.bonuses": "portfolio.valuing.bonuses",
    "portfolio.fiscal": "portfolio.reports.fiscal",
    "portfolio.history": "portfolio.reconciliation.transaction_history",
    "portfolio.holdings": "portfolio.valuing.holdings",
    "portfolio.lists": "portfolio.reconciliation.holdings_export",
    "portfolio.matching": "portfolio.reconciliation.matching",
    "portfolio.reconcile": "portfolio.reconciliation.reconcile",
    "portfolio.spreadsheet": "portfolio.reports.spreadsheet",
    "portfolio.statements": "portfolio.reconciliation.statements",
    "portfolio.story": "portfolio.reconciliation.timeline",
    "portfolio.undated": "portfolio.reconciliation.undated",
    "portfolio.valuation": "portfolio.valuing.valuation",
    "portfolio.wacc_reports": "portfolio.reconciliation.wacc_reports",
    "store.work": "store.unit_of_work",
    "tools.approvals": "tools.runtime.approvals",
    "tools.choices": "tools.runtime.choices",
    "tools.digests": "users.digests",
    "tools.families.access": "tools.families.users.access",
    "tools.families.announcements": "tools.families.market.announcements",
    "tools.families.arithmetic": "tools.families.sums.arithmetic",
    "tools.families.calculators": "tools.families.sums.calculators",
    "tools.families.calendar": "tools.families.market.calendar",
    "tools.families.changes": "tools.families.portfolio.changes",
    "tools.families.company": "tools.families.market.company",
    "tools.families.deadlines": "tools.families.notifications.deadlines",
    "tools.families.email": "tools.families.notifications.email",
    "tools.families.estimates": "tools.families.sums.estimates",
    "tools.families.history": "tools.families.market.returns",
    "tools.families.holdings": "tools.families.portfolio.holdings",
    "tools.families.imports": "tools.families.portfolio.imports",
    "tools.families.own_data": "tools.families.users.own_data",
    "tools.families.paper": "tools.families.portfolio.paper",
    "tools.families.paper_account": "tools.families.portfolio.paper_account",
    "tools.families.payouts": "tools.families.sums.payouts",
    "tools.families.quotes": "tools.families.market.quotes",
    "tools.families.screener": "tools.families.market.screener",
    "tools.families.settings": "tools.families.notifications.settings",
    "tools.families.sources": "tools.families.market.sources",
    "tools.families.summary": "tools.families.market.summary",
    "tools.families.tax_report": "tools.families.portfolio.tax_report",
    "tools.families.trades": "tools.families.portfolio.trades",
    "tools.families.watchlist": "tools.families.notifications.watchlist",
    "tools.limits": "tools.runtime.limits",
    "tools.log": "tools.runtime.log",
    "tools.mailboxes": "users.mailboxes",
    "tools.outcome": "tools.runtime.outcome",
    "tools.outside": "tools.mcp",
    "tools.outside.answers": "tools.mcp.answers",
    "tools.outside.approved": "tools.mcp.approved",
    "tools.outside.offering": "tools.mcp.offering",
    "tools.outside.pins": "tools.mcp.pins",
    "tools.outside.protocol": "tools.mcp.protocol",
    "tools.outside.schemas": "tools.mcp.schemas",
    "tools.outside.showing": "tools.mcp.showing",
    "tools.people": "users.people",
    "tools.preferences": "users.preferences",
    "tools.runner": "tools.runtime.runner",
    "agent.answer": "compatibility.answer",
    "agent.figures": "compatibility.figures",
    "agent.figures.check": "compatibility.figures.check",
    "agent.figures.evidence": "compatibility.figures.evidence",
    "agent.figures.reading": "compatibility.figures.reading",
    "store.sqlite_driver": "compatibility.sqlite_driver",
}


class _OldPaths(MetaPathFinder, Loader):
    """Answers an import of an old path with the module that is at the new one."""

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        return ModuleSpec(name, self) if name in MOVED_MODULES else None

    def exec_module(self, module: ModuleType) -> None:
        sys.modules[module.__name__] = import_module(MOVED_MODULES[module.__name__])


sys.meta_path.insert(0, _OldPaths())
