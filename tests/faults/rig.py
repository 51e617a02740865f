"""One installation under test: its workers, what it was fed, and what it delivered."""

import os
import shutil
import signal
import time
from contextlib import closing, contextmanager
from functools import partial

import redis

from pnr_service.adapters.backends import open_embedded, open_servers
from pnr_service.adapters.config import KafkaConfig, RedisConfig
from pnr_service.ports import Message, StreamFilter
from pnr_service.runtime.draining import close_open_batches
from pnr_service.storage import outbox, positions
from pnr_service.storage.headers import configure, list_topics
from tests.faults import verdict
from tests.faults.launcher import Program
from tests.faults.traps import Traps
from tests.faults.workload import Workload
from tests.servers import unique_prefix
from tests.waiting import eventually

PARTITIONS = 4
SESSION_SECONDS = 2


@contextmanager
def frozen(pid):
    """A frozen server takes connections and answers none, as if behind a broken network."""
    os.kill(pid, signal.SIGSTOP)
    # Its other threads run on until one of them has taken the signal.
    time.sleep(0.3)
    try:
        yield
    finally:
        os.kill(pid, signal.SIGCONT)


class Rig:
    """With no `stack`, the embedded back end. `redis_stack` gives it another Redis."""

    def __init__(
        self, folder, stack=None, *, redis_stack=None, seed=1, topics=6, sabotage=None, prefix=None
    ):
        folder.mkdir(parents=True, exist_ok=True)
        self.folder, self.stack, self.redis_stack = folder, stack, redis_stack or stack
        self.prefix, self.traps = prefix or unique_prefix(), Traps(folder)
        self.workload = Workload(seed, topics)
        # Scales what each fault is fed with.
        self.load = 1.0
        self.workers, self.programs, self._sabotage = [], [], sabotage
        self.environment = {"PNR_PREFIX": self.prefix}
        if stack:
            url = self.redis_stack.redis
            self.environment |= {"PNR_KAFKA": stack.kafka, "PNR_REDIS": url}
            self.environment["PNR_SESSION_TIMEOUT"] = f"{SESSION_SECONDS}s"
            self.environment |= getattr(stack, "environment", {})
            kafka = KafkaConfig(hosts=stack.kafka, partitions=PARTITIONS)
            self.backend = eventually(
                lambda: open_servers(kafka, RedisConfig(url=url), self.prefix), "the servers"
            )
        else:
            self.environment["PNR_DATA"] = str(folder / "data")
            self.backend = open_embedded(folder / "data", self.prefix)
        self.documents = self.backend.log.streams.documents
        self.set_topics_up()

    def close(self):
        for program in self.programs:
            program.kill()
        self.backend.close()

    def set_topics_up(self):
        for topic in self.workload.topics:
            eventually(partial(configure, self.backend.store, topic, self.workload.settings(topic)))

    def start(self, *arguments, **variables):
        """Any `pnr` command, in the background."""
        name, environment = f"{arguments[0]}-{len(self.programs)}", self.environment | variables
        self.programs.append(Program(name, arguments, environment, self.folder, self._sabotage))
        return self.programs[-1]

    def start_worker(self, *flags, **variables):
        """One that finds a server away at its start gives up, and is started again."""

        def started():
            worker = self.start("worker", *flags, **variables)
            self.until(lambda: "reading " in worker.log or worker.status, "a worker to start")
            assert "Traceback" not in worker.log, worker.log
            return "reading " in worker.log and worker

        self.workers.append(eventually(started, "a worker that can start"))
        return self.workers[-1]

    def stop_worker(self, worker):
        self.workers.remove(worker)
        worker.signal(signal.SIGTERM)
        assert worker.wait() == 0, worker.log

    def kill_worker(self, worker):
        self.workers.remove(worker)
        worker.kill()

    def until(self, condition, what):
        """Wait, while no worker may end by itself."""

        def checked():
            ended = [worker for worker in self.workers if worker.status is not None]
            result = condition()
            assert result or not ended, f"a worker ended:\n{ended[0].log[-3000:]}"
            return result

        return eventually(checked, what)

    def feed(self, count=10):
        records = self.workload.more(round(count * self.load))
        self.backend.log.append([Message(self.documents, key, value) for key, value in records])

    def spring(self, step, action, count=10):
        """Feed the workers until one of them walks into a trap, and return that one."""
        self.traps.set(step, action)
        self.feed(count)
        pid = self.until(self.traps.victim, f"a worker to come {step}")
        return next(worker for worker in self.workers if worker.pid == pid)

    def spans(self):
        return self.backend.log.survey(StreamFilter(self.documents)).whole()

    def lag(self):
        return sum(positions.lag(self.backend.store, self.spans()).values())

    def catch_up(self):
        """It may take any time, as after a rebuild, so long as batches keep closing."""
        store, done = self.backend.store, "caught up"

        def progress():
            if not self.lag() and not outbox.waiting(store):
                return done
            return f"{sum(topic.last_batch for topic in list_topics(store))} batches"

        seen = set()
        while done not in seen:
            seen.add(self.until(lambda: (now := progress()) not in seen and now, "no lag"))
            time.sleep(0 if done in seen else 0.2)

    def finish(self):
        """Let the workers recover unaided, stop them, flush, and return all that was delivered."""
        self.catch_up()
        for worker in list(self.workers):
            self.stop_worker(worker)
        for program in self.programs:
            assert "Traceback" not in program.log, program.log[-3000:]
        eventually(lambda: close_open_batches(self.backend) is not None, "the flush")
        return verdict.delivered(self.backend.log)

    def breaches(self):
        return verdict.breaches(self.workload, self.finish())

    def redis(self, *command):
        with closing(redis.Redis.from_url(self.redis_stack.redis)) as client:
            return client.execute_command(*command)

    def restart_redis(self, *, save_to=None, restore=None, empty=False):
        """Crash Redis, and meanwhile copy its files away, put older ones back or remove them."""
        stack = self.redis_stack
        stack.kill("redis")
        files = stack.data_folder("redis")
        if save_to:
            shutil.copytree(files, save_to)
        if restore or empty:
            shutil.rmtree(files)
        if restore:
            shutil.copytree(restore, files)
        stack.start("redis")

    def start_broker(self):
        self.stack.start("kafka")
        eventually(self.spans, "the broker")
