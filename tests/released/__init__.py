"""A database and a backup that the release at commit 205874f really wrote, from made-up data.

They are in format 0001, and every migration is tested on them. `expected.json` has that release's
own answers. To make them again, from the top of the checkout:

    old=$(mktemp -d) && git archive 205874f | tar -x -C "$old"
    cp tests/released/remake.py "$old/tests/test_remake.py"
    MITRA_TEST_OUTPUT=$PWD/tests/released sh -c "cd $old && python -m pytest tests/test_remake.py"
"""

import gzip
import json
from pathlib import Path

_HERE = Path(__file__).parent


def unpack(name, target):
    """Writes the "database" or the "backup" to that path."""
    target.parent.mkdir(parents=True, exist_ok=True)
    target.write_bytes(gzip.decompress((_HERE / f"{name}.db.gz").read_bytes()))
    return target


def expected():
    return json.loads((_HERE / "expected.json").read_text())
