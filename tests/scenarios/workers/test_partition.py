"""Cuts a leader and a worker off from PostgreSQL, while they can still reach Telegram.

It needs root and iproute2, so it runs only with MITRA_TEST_PARTITIONS, which says how many times.
"""

import os
import subprocess
from contextlib import contextmanager
from random import Random
from types import SimpleNamespace

import pytest

from tests.fakes.server import until
from tests.fakes.telegram import FakeTelegram
from tests.postgres import migrate, running_server
from tests.scenarios.workers import fleet
from tests.scenarios.workers.fleet import PATIENCE_SECONDS, SteadyTraffic

PARTITIONS = int(os.environ.get("MITRA_TEST_PARTITIONS", "0"))
FOR_EXAMPLES = ("192.0.2.", "198.51.100.", "203.0.113.")
"""The networks that RFC 5737 keeps off the internet. A virtual machine may still be on one."""
FAR_LOOPBACK = "127.0.0.2"
OVER_THERE = ("ip", "netns", "exec", "mitra-far")

pytestmark = [
    pytest.mark.postgres,
    pytest.mark.slow,
    pytest.mark.skipif(not PARTITIONS, reason="set MITRA_TEST_PARTITIONS, as root"),
]


def here(line):
    subprocess.run(line.split(), check=True)


def there(line):
    subprocess.run([*OVER_THERE, *line.split()], check=True)


def unused_network():
    routes = subprocess.check_output(["ip", "-4", "route", "show", "table", "all"], text=True)
    return next(network for network in FOR_EXAMPLES if network not in routes)


@contextmanager
def second_machine():
    """A network namespace whose 127.0.0.1 is ours, at the other end of a virtual cable."""
    network = unused_network()
    near, far = f"{network}1", f"{network}2"
    here("ip netns add mitra-far")
    try:
        here("ip link add mitra-cable type veth peer name mitra-cable netns mitra-far")
        for run, address in ((here, near), (there, far)):
            run("sysctl -q net.ipv4.conf.mitra-cable.route_localnet=1")
            run(f"ip address add {address}/30 dev mitra-cable")
            run("ip link set mitra-cable up")
        there("ip link set lo up")
        there("ip address delete 127.0.0.1/8 dev lo")
        there(f"ip address add {FAR_LOOPBACK}/32 dev lo")
        there(f"ip route add 127.0.0.1 via {near} src {far}")
        yield far
    finally:
        here("ip netns delete mitra-far")


@contextmanager
def partition(far, port):
    """Packets are dropped both ways, and no connection is closed."""
    rules = [(here, f"to {far} sport {port}"), (there, f"dport {port}")]
    for run, packets in rules:
        run(f"ip rule add {packets} blackhole")
        run("ip route flush cache")
    try:
        yield
    finally:
        for run, packets in rules:
            run(f"ip rule delete {packets} blackhole")


def members_at(far, database):
    connected = "SELECT DISTINCT application_name FROM pg_stat_activity WHERE client_addr = "
    pids = {int(name.split()[2]) for (name,) in database.sql(f"{connected}'{far}'")}
    return [each for each in fleet.members(database) if each.pid in pids]


@pytest.mark.timeout(600 + 120 * PARTITIONS)
async def test_a_partition_loses_doubles_and_reorders_nothing(program, model):
    fleet.prepare(program, model)
    with second_machine() as far, running_server(admits=far) as server:
        server.make_template("mitra", migrate)
        url = program.options["database_url"] = server.url("mitra")
        database = SimpleNamespace(sql=lambda query: fleet.rows_of(url, query))
        async with FakeTelegram() as telegram:
            program.options |= telegram.settings() | {"http_host": FAR_LOOPBACK}
            traffic = SteadyTraffic([telegram], Random(2083))

            async def more_replies():
                shown = len(telegram.shown)
                await until(lambda: len(telegram.shown) >= shown + 15, PATIENCE_SECONDS)

            def is_at_work_over_there():
                return any(each.has_work for each in members_at(far, database))

            async with fleet.running(program, "run", "run --worker", under=OVER_THERE):
                await fleet.at_work(database, 2)
                program.use_new_port()
                async with fleet.running(program, "run", "run --worker"):
                    await fleet.at_work(database, 3)
                    async with traffic.flowing(model, lambda: len(telegram.updates)):
                        for _ in range(PARTITIONS):
                            await until(is_at_work_over_there, PATIENCE_SECONDS)
                            with partition(far, server.port):
                                await until(lambda: not members_at(far, database), PATIENCE_SECONDS)
                                await fleet.at_work(database, 2)
                                await more_replies()
                            await fleet.at_work(database, 3)
                            await more_replies()
                    await fleet.settle(database, traffic)
        repeats = fleet.check_nothing_is_lost_doubled_or_out_of_order(database, traffic)

    print(f"{len(traffic.sent)} messages, {repeats['telegram']} replies sent again")  # noqa: T201
