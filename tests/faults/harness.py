"""The faults, and a seeded run of them. The seed fixes input and faults, but not their timing."""

import random
import signal
import time
from collections import Counter

from pnr_service.storage import positions
from tests.faults.rig import SESSION_SECONDS, frozen
from tests.faults.traps import STEPS

MOST_WORKERS = 3

# How often each is drawn, once all have been.
WORKER_FAULTS = {
    "kill_at_random": 10,
    "crash_at_step": 14,
    "error_at_step": 14,
    "join_or_leave": 6,
    "freeze_at_step": 5,
}
SERVER_FAULTS = {
    "restart_broker": 1,
    "crash_broker": 1,
    "freeze_broker": 1,
    "crash_redis": 3,
    "fill_redis": 3,
    "roll_redis_back": 4,
    "empty_redis": 0.5,
}


class Harness:
    def __init__(self, rig, seed, workers=MOST_WORKERS):
        self.rig, self.injected = rig, Counter()
        self._random, self._backups, self._steps = random.Random(seed), [], {}
        for _ in range(workers):
            rig.start_worker()
        rig.feed()
        rig.catch_up()

    @property
    def weights(self):
        return WORKER_FAULTS | (SERVER_FAULTS if self.rig.stack else {})

    def plan(self, count):
        weights = self.weights
        names = list(weights)[:count]
        names += self._random.choices(list(weights), list(weights.values()), k=count - len(names))
        self._random.shuffle(names)
        return names

    def inject(self, name):
        """The next fault may come before the workers have got over this one."""
        getattr(self, name)()
        self.injected[name] += 1

    def kill_at_random(self):
        self._feed_briefly()
        self.rig.kill_worker(self._random.choice(self.rig.workers))
        self.rig.start_worker()

    def crash_at_step(self):
        victim = self.rig.spring(self._next_step("crash"), "crash")
        self.rig.kill_worker(victim)
        self.rig.start_worker()

    def error_at_step(self):
        self.rig.spring(self._next_step("error"), "error")

    def join_or_leave(self):
        self._feed_briefly()
        count = len(self.rig.workers)
        if count == MOST_WORKERS or (count > 1 and self._random.random() < 0.4):
            self.rig.stop_worker(self._random.choice(self.rig.workers))
        else:
            self.rig.start_worker()

    def freeze_at_step(self):
        """The others take over and move on. Then it wakes, and acts on what it knew."""
        if len(self.rig.workers) == 1:
            self.rig.start_worker()
        victim = self.rig.spring(self._next_step("freeze"), "freeze")
        self.rig.feed(30)
        self.rig.catch_up()
        victim.signal(signal.SIGCONT)

    def restart_broker(self):
        self._feed_briefly()
        self.rig.stack.stop("kafka")
        self.rig.start_broker()

    def crash_broker(self):
        """It dies while a worker holds summaries that are committed but unsent."""
        self.rig.spring("before the send", "stall")
        self.rig.stack.kill("kafka")
        self.rig.traps.release()
        self.rig.start_broker()

    def freeze_broker(self):
        self.rig.spring("before the send", "stall")
        with frozen(self.rig.stack.pid("kafka")):
            self.rig.traps.release()
            time.sleep(1.5 * SESSION_SECONDS)

    def crash_redis(self):
        self._feed_briefly()
        self.rig.restart_redis()

    def fill_redis(self):
        def refusals():
            return self.rig.redis("INFO", "errorstats").get("errorstat_OOM", {}).get("count", 0)

        before = refusals()
        self.rig.spring("before the commit", "stall")
        self.rig.redis("CONFIG", "SET", "maxmemory", 1)
        self.rig.traps.release()
        self.rig.until(lambda: refusals() > before, "Redis to refuse a write")
        self.rig.feed()
        self.rig.redis("CONFIG", "SET", "maxmemory", 0)

    def roll_redis_back(self):
        """To this backup or the one before, under workers that are busy or idle."""
        self._feed_briefly()
        self._backups.append(self.rig.folder / f"backup-{len(self._backups)}")
        self.rig.restart_redis(save_to=self._backups[-1])
        self.rig.feed()
        self.rig.catch_up()
        if self._random.random() < 0.5:
            self._feed_briefly()
        self.rig.restart_redis(restore=self._random.choice(self._backups[-2:]))

    def empty_redis(self):
        self._feed_briefly()
        self._empty_store()
        stopped, self.rig.workers = self.rig.workers, []
        for worker in stopped:
            assert worker.wait() == 1 and "--rebuild" in worker.log, worker.log[-2000:]
        self.rig.set_topics_up()
        for _ in stopped:
            self.rig.start_worker("--rebuild")
        store, partitions = self.rig.backend.store, self.rig.until(self.rig.spans, "the log")
        self.rig.until(lambda: positions.stored_positions(store, partitions), "the rebuild")

    def _empty_store(self):
        self.rig.restart_redis(empty=True)

    def _feed_briefly(self):
        self.rig.feed(20)
        time.sleep(self._random.uniform(0, 0.15))

    def _next_step(self, action):
        """Every step once, in a random order, before any comes again."""
        if not self._steps.get(action):
            self._steps[action] = self._random.sample(STEPS, len(STEPS))
        return self._steps[action].pop()
