"""A close with the default model, beside the model's own work."""

from contextlib import closing
from functools import partial
from itertools import groupby
from unittest.mock import patch

from benchmarks.speed.ageing import CloseTimes
from benchmarks.speed.bench import DAY, Row, duration, seconds_of
from benchmarks.speed.workers import DAILY, by_time
from pnr_engine.meaning.loading import load_encoder
from pnr_service.adapters.backends import open_embedded
from pnr_service.runtime.draining import drain
from pnr_service.storage.headers import configure
from pnr_service.storage.publishing import publish

# Of each topic. All of them would take several minutes.
DAYS = 20


def close_with_a_model(bench):
    """After each close, the sentences that it encoded are encoded again, alone."""
    encoder, times = load_encoder("default"), CloseTimes()
    encode, alone, count = encoder.encode, 0.0, 0
    with closing(open_embedded(None)) as backend, patch.object(encoder, "encode") as noting:
        noting.side_effect = encode
        for topic in sorted({one.topic for one in bench.documents}):
            configure(backend.store, topic, DAILY | {"model": "default"})
            for day in _middle_days(one for one in bench.documents if one.topic == topic):
                publish(backend, day)
                drain(backend, observer=times)
                sentences = [one for call in noting.call_args_list for one in call.args[0]]
                noting.reset_mock()
                alone += seconds_of(partial(encode, sentences))
                count += len(sentences)
    closes = [seconds for own in times.seconds.values() for seconds in own]
    assert count, "the closes did not use this encoder"
    ratio = sum(closes) / alone
    yield Row(
        f"A close with the default model, the mean of {len(closes)}",
        duration(sum(closes) / len(closes)),
        f"encoding its {count / len(closes):.0f} sentences, {duration(alone / len(closes))}",
        f"{ratio:.2f}×",
        "1.3×",
        ratio <= 1.3,
    )


def _middle_days(documents):
    days = [list(day) for _, day in groupby(by_time(documents), lambda one: one.published // DAY)]
    start = max(0, (len(days) - DAYS) // 2)
    return days[start : start + DAYS + 1]
