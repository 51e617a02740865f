"""A failure between each pair of steps, and proof that the harness sees a wrong order."""

import pytest

from tests.faults import verdict
from tests.faults.harness import Harness
from tests.faults.traps import STEPS


@pytest.mark.parametrize("fault", ["crash_at_step", "error_at_step"])
@pytest.mark.parametrize("back_end", ["embedded", "servers"])
def test_a_failure_at_every_step_loses_nothing(request, make_rig, back_end, fault):
    rig = make_rig(request.getfixturevalue("servers") if back_end == "servers" else None)
    harness = Harness(rig, seed=1, workers=1)
    for _ in STEPS:
        harness.inject(fault)
    output = rig.finish()
    assert verdict.breaches(rig.workload, output) == []
    # Failing after a send must have caused repeats, or their bytes were never compared.
    assert len(output.summaries) > len(set(output.summaries))


def test_a_short_run_on_the_embedded_back_end(make_rig):
    harness = Harness(make_rig(seed=2), seed=2)
    for name in harness.plan(20):
        harness.inject(name)
    assert harness.rig.breaches() == []


@pytest.mark.parametrize(
    ("sabotage", "step", "breach"),
    [
        ("position first", "before the commit", "wrong count"),
        ("outbox cleared first", "before the send", "missing summary"),
        ("newest sent first", "during the send", "out of order"),
    ],
)
def test_a_wrong_commit_order_is_caught(make_rig, sabotage, step, breach):
    rig = make_rig(sabotage=sabotage, topics=1)
    rig.start_worker()
    # Only a worker that is behind sends several summaries together.
    rig.kill_worker(rig.spring(step, "crash", count=40))
    rig.start_worker()
    assert any(found.startswith(breach) for found in rig.breaches())


def test_a_changed_repeat_and_a_second_rejection_are_caught(make_rig):
    workload = make_rig().workload
    workload.more(60)
    summaries, rejections = verdict.undisturbed(workload)
    assert verdict.breaches(workload, verdict.Output(summaries * 2, rejections * 2)) == []

    changed = verdict.Output([*summaries, summaries[0] + b" "], rejections)
    assert "a repeat differs" in verdict.breaches(workload, changed)[0]
    twice = verdict.Output(
        summaries, [*rejections, rejections[0].replace(b'"id":"', b'"id":"0', 1)]
    )
    assert "unexpected rejection" in verdict.breaches(workload, twice)[-1]
