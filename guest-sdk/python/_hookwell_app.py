"""The module that componentize-py starts from, to build the interpreter."""

import sys

# Keeps `__pycache__` out of the author's folders.
sys.dont_write_bytecode = True

from hookwell._guest.exports import *  # noqa: E402, F403
from hookwell._guest.interpreter import WitWorld, prepare  # noqa: E402, F401

prepare()
