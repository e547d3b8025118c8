"""The module that componentize-py starts from."""

import sys

# Keeps `__pycache__` out of the author's folders.
sys.dont_write_bytecode = True

from hookwell._guest.exports import *  # noqa: E402, F403
from hookwell._guest.load import load  # noqa: E402

load()
