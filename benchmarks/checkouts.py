"""The code that is measured: this checkout, or an earlier commit of it."""

import subprocess
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.report import Spoiled

CHECKOUT = Path(__file__).resolve().parent.parent
RELEASE = "205874f"
"""The first release, which some rows are measured against."""


@contextmanager
def checkout_of(revision: str) -> Iterator[Path]:
    """Yields a folder with that commit's files. They run on today's libraries."""
    command = ("git", "archive", "--end-of-options", revision)
    archive = subprocess.run(command, cwd=CHECKOUT, capture_output=True)
    if archive.returncode:
        raise Spoiled(f"Cannot take {revision} from git: {archive.stderr.decode().strip()}")
    with TemporaryDirectory(prefix="mitra-revision-") as folder:
        subprocess.run(("tar", "-x"), cwd=folder, input=archive.stdout, check=True)
        yield Path(folder)


def require_code_from(checkout: Path, variables: Mapping[str, str], home: Path) -> None:
    """The environment may have another copy of the program installed, which must not be run."""
    command = (sys.executable, "-c", "import bots; print(bots.__path__[0])")
    found = Path(subprocess.check_output(command, env=variables, cwd=home, text=True).strip())
    if not found.parent.samefile(checkout):
        raise Spoiled(f"Python would run the program in {found.parent}, not in {checkout}")
