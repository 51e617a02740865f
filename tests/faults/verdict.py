"""Holding what a run delivered against the promise."""

import json
from collections import Counter
from contextlib import closing
from typing import NamedTuple

from pnr_service.adapters.backends import open_embedded
from pnr_service.ports import Message, StreamFilter
from pnr_service.runtime.draining import close_open_batches, drain
from pnr_service.storage.headers import configure
from tests.waiting import eventually


class Output(NamedTuple):
    """Every delivery's bytes, repeats included, in the order of its partition."""

    summaries: list[bytes]
    rejections: list[bytes]


def delivered(log):
    return Output(_values(log, log.streams.summaries), _values(log, log.streams.rejected))


def undisturbed(workload):
    """What one worker makes of the same records when nothing goes wrong."""
    with closing(open_embedded(None)) as backend:
        for topic in workload.topics:
            configure(backend.store, topic, workload.settings(topic))
        stream = backend.log.streams.documents
        backend.log.append([Message(stream, key, value) for key, value in workload.records])
        drain(backend)
        close_open_batches(backend)
        return delivered(backend.log)


def breaches(workload, output):
    """Each way in which the output differs from the undisturbed run's."""
    expected = undisturbed(workload)
    found = broken_rules(workload, output)
    ours, theirs = set(output.summaries), set(expected.summaries)
    found += [f"missing summary: {_name(json.loads(value))}" for value in sorted(theirs - ours)]
    found += [f"unexpected summary: {_name(json.loads(value))}" for value in sorted(ours - theirs)]
    ours, theirs = _reasons(output), _reasons(expected)
    found += [f"missing rejection: {reason}" for reason in theirs - ours]
    found += [f"unexpected rejection: {reason}" for reason in ours - theirs]
    return found


def broken_rules(workload, output):
    """What must hold even where the order of documents is open."""
    found, last_batches = [], Counter()
    for values in output:
        versions = Counter(json.loads(value)["id"] for value in set(values))
        found += [f"a repeat differs: {id_}" for id_, count in versions.items() if count > 1]
    summaries = first_deliveries(output.summaries)
    for summary in summaries:
        if summary["batch"] != last_batches[summary["topic"]] + 1:
            found.append(f"out of order: {_name(summary)}")
        last_batches[summary["topic"]] = summary["batch"]
        if ("stories" in summary) != ("stories" in workload.settings(summary["topic"])):
            found.append(f"stories were not found as set: {_name(summary)}")
    documents = sum(summary["counts"]["documents"] for summary in summaries)
    if documents != workload.documents:
        found.append(f"wrong count: {documents} documents in batches, not {workload.documents}")
    rejections = len(first_deliveries(output.rejections))
    if rejections != workload.bad_records:
        found.append(f"wrong count: {rejections} rejections, not {workload.bad_records}")
    return found


def first_deliveries(values):
    return list({message["id"]: message for message in map(json.loads, values)}.values())


def _reasons(output):
    # An id also covers the record's offset and time of arrival, which differ between runs.
    return Counter((one["cause"], one["payload"]) for one in first_deliveries(output.rejections))


def _name(summary):
    return f"batch {summary['batch']} of {summary['topic']}"


def _values(log, stream):
    spans, values = eventually(lambda: log.survey(StreamFilter(stream)).whole()), []
    starts = {partition: span.start for partition, span in spans.items()}
    with closing(log.reader(StreamFilter(stream), lambda _: starts)) as reader:
        while any(starts[partition] < span.end for partition, span in spans.items()):
            for fetch in reader.poll(1.0):
                values += [record.value for record in fetch.records]
                starts[fetch.partition] = fetch.end
    return values
