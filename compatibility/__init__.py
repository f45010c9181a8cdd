"""Keeps every name of an earlier release working from its old path.

`compatibility.tables` says what has become of each, and `compatibility.importing` serves them.
The other modules hold released code that has no use left. Each layer imports this package, so that
the old paths work whichever is imported first. Nothing else in the program uses what is here.
"""

import sys

from compatibility.importing import Finder

sys.meta_path.insert(0, Finder())
