"""Keeps some of the program's processes running, each forked from one that has loaded it all.

A new start then takes a fraction of the seconds that the imports do, so a test can afford many.
Its argument is JSON: for each process, its command line and its environment.
"""

import gc
import json
import os
import sys
import time
from importlib import import_module

from agent.answer_check.reading.vocabulary import vocabulary
from agent.everyday.reader import reader
from bots.cli import main
from tools.guide.search import index_guide

_MODULES = ("bots.service", "bots.telegram.channel", "bots.web.channel", "agent.llm.claude")
_MODULES += ("store.postgres.backend", "sqlalchemy.dialects.postgresql.psycopg", "uvloop")
_PAUSE_SECONDS = 0.1


def load():
    for name in _MODULES:
        import_module(name)
    for make in (index_guide, reader, vocabulary):
        make()
    gc.freeze()


def start(arguments, environment):
    if pid := os.fork():
        return pid
    time.sleep(_PAUSE_SECONDS)
    os.environ.update(environment)
    sys.argv[1:] = arguments
    sys.exit(main())


if __name__ == "__main__":
    load()
    running = {start(*process): process for process in json.loads(sys.argv[1])}
    while True:
        process = running.pop(os.wait()[0])
        running[start(*process)] = process
