import time
from contextlib import suppress

from pnr_service.errors import UnavailableError


def eventually(condition, what="a condition", seconds=120):
    """Wait for a true value. A server that is still coming up counts as "not yet"."""
    deadline = time.monotonic() + seconds
    while True:
        with suppress(UnavailableError):
            if result := condition():
                return result
        assert time.monotonic() < deadline, f"waited {seconds} s in vain for {what}"
        time.sleep(0.05)
