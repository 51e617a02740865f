"""Prints what the importable `pnr` offers to programs, a fact to a line.

To record a release, run `python -m tests.compatibility > tests/compatibility/released/NAME.txt`.
Only public names are used, so this also runs on an earlier release that is first on PYTHONPATH.
"""

import os
import tempfile
from contextlib import chdir

from tests.compatibility import commands, library, web

for name in [name for name in os.environ if name.startswith("PNR_")]:
    del os.environ[name]
with tempfile.TemporaryDirectory() as folder, chdir(folder):
    os.environ["PNR_DATA"] = folder
    facts = {*library.facts(), *commands.facts(), *web.facts()}
print(*sorted(facts), sep="\n")
