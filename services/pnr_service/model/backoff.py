"""How long to wait before trying again."""


def backoff_seconds(failures: int, first: float, longest: float) -> float:
    """The first wait, doubled for each earlier failure."""
    return min(first * 2.0 ** min(failures, 30), longest)
