"""What the stack tells its user. Standard output is kept for the connection settings."""

import sys


class StackError(Exception):
    """A failure whose message says all that the user needs."""


def say(message: str) -> None:
    print(f"stack: {message}", file=sys.stderr, flush=True)
