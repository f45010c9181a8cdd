"""The real market data, imported once for all the tests that want it."""

import os
import shutil
import subprocess
import sys

import pytest
from filelock import FileLock

from store.copying import copy_tables
from store.database import Database
from tests.postgres import DATABASE
from tests.shared import shared


@pytest.fixture(scope="session")
def imported(tmp_path_factory):
    """The data folder, and what the import printed."""
    folder, base = shared("market"), tmp_path_factory.getbasetemp()
    home = (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / "real-market"
    report = home / "report.txt"
    with FileLock(f"{home}.lock"):
        if not report.exists():
            environment = {"MITRA_HOME": str(home), "MITRA_MARKET": "stored", "PYTHONUTF8": "1"}
            command = [sys.executable, "-m", "bots", "market", "import", str(folder)]
            done = subprocess.run(
                command, env=environment, cwd=base, capture_output=True, check=True
            )
            report.write_bytes(done.stderr + done.stdout)
    return home, report.read_text(encoding="utf-8")


@pytest.fixture(scope="session")
def imported_into_postgres(imported, postgres):
    """The name of a template."""

    async def fill(url):
        async with Database.open(imported[0] / "mitra.db") as source, Database.open(url) as target:
            await copy_tables(source, target)

    return postgres.make_template("real_market", fill)


@pytest.fixture
def real_market(request, imported, program):
    """Gives the program a copy of it, and no feed."""
    program.home.mkdir(exist_ok=True)
    program.options["market"] = "stored"
    if DATABASE == "postgres":
        program.use_postgres(*map(request.getfixturevalue, ("postgres", "imported_into_postgres")))
    else:
        shutil.copy(imported[0] / "mitra.db", program.home)
    yield
    (program.home / "mitra.db").unlink(missing_ok=True)
