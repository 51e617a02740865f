import time

import pytest

from pnr_service.web.rendering import relative


@pytest.mark.parametrize(
    ("seconds_ahead", "words"),
    [
        (-30, "just now"),
        (-250, "4 minutes ago"),
        (-3600, "an hour ago"),
        (-3 * 86_400, "3 days ago"),
        (20, "in 20 seconds"),
        (7200, "in 2 hours"),
    ],
)
def test_times_are_told_from_now(seconds_ahead, words, monkeypatch):
    monkeypatch.setattr(time, "time", lambda: 1e9)
    assert relative(1e9 + seconds_ahead) == words
