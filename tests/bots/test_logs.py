"""What reaches standard error when nothing catches an error."""

import json
import subprocess
import sys

CRASH = """
import warnings
from bots.logs import start_logging
from config.settings import Settings

start_logging(Settings(), quiet=False)
warnings.warn("sk-ant-0123456789 is old")
raise ValueError("the password p@ss word was refused")
"""


def test_a_crash_and_a_warning_are_log_lines_without_secrets(tmp_path):
    environment = {"MITRA_HOME": str(tmp_path), "MITRA_LOG_FORMAT": "json"}
    environment["MITRA_DATABASE_URL"] = "postgresql://mitra:p%40ss%20word@127.0.0.1:9/mitra"

    done = subprocess.run([sys.executable, "-c", CRASH], env=environment, capture_output=True)

    warning, crash = map(json.loads, done.stderr.splitlines())
    assert "[redacted] is old" in warning["event"]
    assert crash["exception"].endswith("ValueError: the password [redacted] was refused")
    assert (done.returncode, crash["level"]) == (1, "critical")
