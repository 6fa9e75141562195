"""Running a solve's tasks on Dask's workers, which see the work folder under the same path."""

import logging
import os
import pickle
import secrets
import subprocess
import sys
import time
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

from .. import words
from ..errors import InputError
from ..machine import Held, LostWorker, Resources, Result, Task, Workers
from ..progress import Advance
from . import on_worker

LOCAL = "local"

_PATIENCE = 60  # seconds without any worker
_CONNECT_SECONDS = 10
_BATCH_SECONDS = 0.4
_BATCH_BYTES = 1 << 23
_DASK_SHARE = 0.75  # Dask pauses a worker at 80% of its limit
_RESUME = "then run the command again to resume"
_NO_WORKER = f"the cluster has no worker left. Start one, {_RESUME}."


@contextmanager
def connect(address: str, threads: int) -> Iterator[Any]:
    """A client with at least one worker. `threads` are shared out among those of a local one."""
    try:
        import dask
        import distributed
    except ImportError:
        raise InputError(
            "--cluster needs Dask. Install tablebase again with its extra `cluster`, or run "
            "`pip install distributed`."
        ) from None
    with ExitStack() as stack, warnings.catch_warnings():
        # We say in one line what goes wrong, where Dask would log tracebacks.
        warnings.filterwarnings("ignore", module="distributed")
        log = logging.getLogger("distributed")
        stack.callback(log.setLevel, log.level)
        log.setLevel(logging.CRITICAL + 1)
        stack.enter_context(dask.config.set({"distributed.worker.profile.enabled": False}))
        wanted = min(threads, 2) if address == LOCAL else 1
        place = _start_local(stack, wanted, threads // wanted) if address == LOCAL else address
        try:
            client = distributed.Client(place, timeout=_CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError, TypeError):
            raise InputError(
                f"no Dask scheduler answers at '{words.echo(address)}'. Start one with `dask "
                "scheduler` and give its tcp://HOST:PORT, or try --cluster local."
            ) from None
        stack.callback(client.close, 2)
        try:
            client.wait_for_workers(wanted, _PATIENCE if address == LOCAL else _CONNECT_SECONDS)
        except TimeoutError:
            raise InputError(
                f"the cluster at {address} has no worker. Start one with `dask worker ADDRESS`."
            ) from None
        yield client


def _start_local(stack: ExitStack, workers: int, threads: int) -> str:
    """Workers are plain processes, which end with the scheduler and never import `__main__`."""
    import distributed

    cluster = distributed.LocalCluster(
        n_workers=0,
        host="127.0.0.1",
        dashboard_address=None,
        silence_logs=False,
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
    )
    address = str(stack.enter_context(cluster).scheduler_address)
    command = [sys.executable, "-P", "-m", "distributed.cli.dask_worker", address]
    command += ["--host", "127.0.0.1", "--nthreads", str(threads), "--memory-limit", "0"]
    command += ["--no-nanny", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    for number in range(workers):
        worker = subprocess.Popen(
            [*command, "--name", f"local-{number}", "--death-timeout", str(_CONNECT_SECONDS)],
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            env=os.environ | {"DASK_DISTRIBUTED__WORKER__PROFILE__ENABLED": "False"},
            start_new_session=True,
        )
        stack.enter_context(worker)
        stack.callback(worker.kill)
    return address


def _workers(client: Any) -> dict[str, dict[str, Any]]:
    return dict(client.scheduler_info(n_workers=-1)["workers"])


def _admit(client: Any, place: str, name: object) -> int:
    """Refuses a worker with another version. Returns the memory that is free on its machine."""
    try:
        theirs, spare = client.run(on_worker.describe, workers=[place])[place]
    except Exception:
        if place not in client.nthreads():
            return sys.maxsize  # it has just left
        theirs, spare = {}, 0
    if problem := on_worker.difference(on_worker.versions(), theirs):
        raise InputError(on_worker.refusal(name, problem))
    return int(spare)


def resources(client: Any, address: str) -> Resources:
    """What the workers have to offer."""
    try:
        client.run_on_scheduler(on_worker.versions)
    except Exception:
        raise InputError(
            f"the scheduler at {address} has no tablebase that we can call. Install it there too."
        ) from None
    workers, free = _workers(client), []
    for place, worker in workers.items():
        spare = _admit(client, place, worker["name"])
        neighbours = sum(other["host"] == worker["host"] for other in workers.values())
        free.append(min(spare // neighbours, int(worker["memory_limit"] * _DASK_SHARE) or spare))
    threads = [worker["nthreads"] for worker in workers.values()]
    return Resources(
        max(threads), sum(threads), min(free), len(workers) + 1 if address == LOCAL else 1
    )


class Cluster(Workers):
    """`map` and `run` stay on this machine's threads."""

    def __init__(self, client: Any, work: Path, threads: int, room: int) -> None:
        super().__init__(threads, room)
        self._client, self._holding = client, False
        self._known: set[str] = set()
        self._seats: list[str] = []
        """The workers of `visit`."""
        self._pass = on_worker.Pass(on_worker.versions(), work / "visit", secrets.token_hex())
        self._pass.path.write_text(self._pass.word)
        self._count_workers()

    def __exit__(self, *exception: object) -> None:
        if exception[0] is None:
            self.forget()
        self._pass.path.unlink(missing_ok=True)  # which ends any task that is still running
        super().__exit__(*exception)

    def spread(
        self,
        prepare: Callable[..., Callable[[Task], Result]],
        setting: tuple[Any, ...],
        tasks: Iterable[Task],
    ) -> Iterator[Result]:
        job = (secrets.token_hex(), pickle.dumps((prepare, setting)))
        self._holding = True
        due, most = list(tasks), 1

        def calls() -> Iterator[tuple[Any, ...]]:
            """Batches dwarf Dask's own work, and shrink at the end, to finish together."""
            at = 0
            while at < len(due):
                count = max(1, min(most, (len(due) - at) // (2 * self._slots)))
                yield on_worker.run_batch, job, due[at : at + count]
                at += count

        for packed, seconds in self._in_order(calls(), lambda: 2 * self._slots + 1):
            results = pickle.loads(packed)
            growth = min(_BATCH_SECONDS / (seconds + 1e-6), _BATCH_BYTES / len(packed), 8)
            most = int(len(results) * growth)
            yield from results

    def share(
        self,
        work: Callable[[Task, Workers, Advance], Result],
        tasks: Sequence[Task],
        advance: Advance,
    ) -> Iterator[Result]:
        self.forget()
        calls = ((on_worker.run_whole, self.room, pickle.dumps((work, task))) for task in tasks)
        for result, count in self._in_order(calls, lambda: 4 * self.hosts):
            advance(count)
            yield result

    def visit(
        self, work: Callable[[Task, Held, Workers], Result], tasks: Mapping[int, Task]
    ) -> dict[int, Result]:
        self._holding = True
        with self._losses():
            self._seats = self._seats or self._await_workers()
            futures = {}
            for number, task in tasks.items():
                seat = self._seats[number % len(self._seats)]
                call = on_worker.run_visit, self._pass, self.room, pickle.dumps((work, task))
                futures[number] = seat, self._client.submit(*call, pure=False, workers=[seat])
            results = {number: self._visit_result(*own) for number, own in futures.items()}
        if any(isinstance(result, LostWorker) for result in results.values()):
            self._count_workers()
            raise LostWorker
        return results

    def _await_workers(self) -> list[str]:
        began = time.monotonic()
        while not self._count_workers():
            if time.monotonic() > began + _PATIENCE:
                raise InputError(_NO_WORKER)
            time.sleep(1)
        return sorted(self._known.intersection(self._client.nthreads())) or self._await_workers()

    def _visit_result(self, seat: str, future: Any) -> Any:
        """A task would wait for ever for a worker that has gone, or that Dask has paused."""
        was_running = time.monotonic()
        while True:
            try:
                return future.result(timeout=1)
            except LostWorker as loss:
                return loss
            except TimeoutError:
                if future.status == "error":  # it may be the task's own
                    return future.result()
            if not (worker := _workers(self._client).get(seat)):
                return LostWorker()
            if worker["status"] != "paused":
                was_running = time.monotonic()
            elif time.monotonic() > was_running + _PATIENCE:
                raise InputError(
                    f"Dask has paused the worker {worker['name']} for lack of memory. "
                    f"Give it more or lower --memory, {_RESUME}."
                )

    def forget(self) -> None:
        self._seats = []
        if self._holding:
            self._holding = False
            with suppress(OSError):
                self._client.run(on_worker.forget, self._pass.word, on_error="ignore")

    def _in_order(
        self, calls: Iterable[tuple[Any, ...]], ahead: Callable[[], int]
    ) -> Iterator[Any]:
        running: deque[Any] = deque()
        for number, (function, *arguments) in enumerate(calls):
            with self._losses():
                if time.monotonic() > self._counted + 1:
                    self._count_workers()
                running.append(
                    self._client.submit(
                        function, self._pass, *arguments, pure=False, priority=-number
                    )
                )
            while len(running) >= ahead():
                yield self._result(running.popleft())
        while running:
            yield self._result(running.popleft())

    def _result(self, future: Any) -> Any:
        seen = time.monotonic()
        with self._losses():
            while True:
                try:
                    return future.result(timeout=5)
                except TimeoutError:
                    if future.done():  # it may be the task's own
                        return future.result()
                if self._count_workers():
                    seen = time.monotonic()
                elif time.monotonic() > seen + _PATIENCE:
                    raise InputError(_NO_WORKER)

    def _count_workers(self) -> int:
        """They may come and go."""
        threads = self._client.nthreads()
        self._counted = time.monotonic()
        if not self._known.issuperset(threads):
            self._welcome()
        self.hosts = max(len(threads), 1)
        self._slots = max(sum(threads.values()), 1)
        return len(threads)

    def _welcome(self) -> None:
        for place, worker in _workers(self._client).items():
            if place not in self._known:
                _admit(self._client, place, worker["name"])
                answers = self._client.run(self._pass.problem, workers=[place], on_error="ignore")
                if problem := answers.get(place):
                    raise InputError(on_worker.refusal(worker["name"], problem))
                self._known.add(place)

    @contextmanager
    def _losses(self) -> Iterator[None]:
        from distributed import KilledWorker
        from distributed.comm import CommClosedError

        try:
            yield
        except KilledWorker as death:
            raise InputError(
                f"one task outlived several workers, the last of them {death.last_worker.name}. "
                f"Give them more memory or lower --memory, {_RESUME}."
            ) from None
        except Exception as error:
            lost = isinstance(error, CancelledError | CommClosedError)
            if not lost and self._client.status == "running":
                self._count_workers()  # names a newcomer that could not even load the task
                raise
            raise InputError(f"the Dask scheduler has gone. Start it, {_RESUME}.") from None
