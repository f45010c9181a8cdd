"""Jobs for the tests of child processes. This module imports little, so a child starts quickly."""

import os
import re
import time
from pathlib import Path

_kept = []


def hold_the_gil(pid_file=None):
    if pid_file:
        Path(pid_file).write_text(f"{os.getpid()}\n")
    re.fullmatch(r"(a+)+", "a" * 99 + "b")


def keep(megabytes):
    _kept.append(b"x" * megabytes * 1_000_000)
    return os.getpid()


def wait_for_file(path):
    while not Path(path).exists():
        time.sleep(0.01)
