"""Runs jobs under a time limit, in a pool of persistent subprocesses. One that overruns is killed.

Signals work only on a Unix main thread, and `multiprocessing` imports the user's script again.
"""

import atexit
import contextlib
import gc
import os
import pickle
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from importlib import import_module
from pkgutil import resolve_name
from queue import Empty, SimpleQueue
from typing import IO, TYPE_CHECKING, Any

from symstat.core.errors import SymstatError, TimeLimit

if TYPE_CHECKING:
    from multiprocessing.pool import ThreadPool

JOBS = "symstat.jobs"
LONGEST_START = 120
ITEM, DONE, ERROR, GONE = "item", "done", "error", "gone"


def _receive(stream: IO[bytes], inbox: SimpleQueue[Any]) -> None:
    with contextlib.suppress(EOFError, OSError, ValueError, pickle.UnpicklingError), stream:
        while True:
            inbox.put(pickle.load(stream))
    inbox.put((GONE, None))


def _send(stream: IO[bytes], message: object) -> None:
    stream.write(pickle.dumps(message))
    stream.flush()


class _Worker:
    def __init__(self) -> None:
        # A fixed hash seed makes the same question give the same steps.
        environment = {
            **os.environ,
            "PYTHONPATH": os.pathsep.join(filter(None, sys.path)),
            "PYTHONHASHSEED": "0",
        }
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-c", "from symstat.worker import serve; serve()"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=environment,
            start_new_session=True,
        )
        self.inbox: SimpleQueue[tuple[str, Any]] = SimpleQueue()
        self.ready = False
        threading.Thread(target=_receive, args=(self.process.stdout, self.inbox), daemon=True).start()

    def run(self, job: str, args: tuple[Any, ...], timeout: float) -> Iterator[tuple[str, Any]]:
        assert self.process.stdin
        _send(self.process.stdin, (job, args))
        self.ready = self.ready or self._next(LONGEST_START)[0] == DONE
        deadline = time.monotonic() + timeout
        while True:
            yield self._next(deadline - time.monotonic())

    def _next(self, wait: float) -> tuple[str, Any]:
        message = self.inbox.get(timeout=min(max(wait, 0), threading.TIMEOUT_MAX))
        if message[0] == GONE:
            raise SymstatError("the computation ended abruptly; it may have run out of memory")
        return message

    def stop(self) -> None:
        self.process.kill()
        self.process.wait()
        with contextlib.suppress(OSError):
            assert self.process.stdin
            self.process.stdin.close()


_idle: list[_Worker] = []


def warm_up() -> None:
    """Start a worker now, so that it loads while the caller does."""
    if not _idle:
        _idle.append(_Worker())


def _take() -> _Worker:
    with contextlib.suppress(IndexError):
        while (worker := _idle.pop()).process.poll() is not None:
            worker.stop()
        return worker
    return _Worker()


def _generator(job: str) -> Any:
    return resolve_name(job if ":" in job else f"{JOBS}:{job}")


def stream(job: str, *args: Any, timeout: float | None) -> Iterator[Any]:
    """What a generator yields: one of `symstat.jobs`, or "module:name". With no time limit it runs here."""
    if timeout is None:
        yield from _generator(job)(*args)
        return
    if isinstance(timeout, bool) or not isinstance(timeout, int | float) or not timeout > 0:
        raise SymstatError(f"the time limit must be a positive number of seconds, or None; not {timeout!r}")
    worker, kind = _take(), None
    try:
        for kind, value in worker.run(job, args, timeout):
            if kind == ERROR:
                raise value
            if kind == DONE:
                return
            yield value
    except Empty:
        raise TimeLimit.after(timeout) from None
    finally:
        if kind in (DONE, ERROR):
            _idle.append(worker)
        else:
            worker.stop()


def threads(tasks: int) -> "ThreadPool":
    """One for each core, to keep a worker busy. Unlike an executor's, they do not delay an interrupt."""
    from multiprocessing.pool import ThreadPool

    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return ThreadPool(max(1, min(cores, tasks)))


def for_each_idle(job: str) -> None:
    """Each is taken meanwhile, or another thread would read its replies."""
    taken = []
    with contextlib.suppress(IndexError):
        while True:
            taken.append(_idle.pop())
    for worker in taken:
        next(worker.run(job, (), LONGEST_START))
        _idle.append(worker)


@atexit.register
def _stop_all() -> None:
    while _idle:
        _idle.pop().stop()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_idle.clear)


@contextlib.contextmanager
def quick_imports() -> Iterator[None]:
    """Loading SymPy makes many objects and no garbage, so the collector would only slow it down."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.set_threshold(50_000)  # the engine's objects are nearly all freed by their reference counts
        gc.enable()


def serve() -> None:
    """The worker's loop. It ends when its parent does, even in the middle of a job."""
    replies, sys.stdout = sys.stdout.buffer, sys.stderr
    inbox: SimpleQueue[tuple[str, Any]] = SimpleQueue()

    def listen() -> None:
        _receive(sys.stdin.buffer, inbox)
        os._exit(0)

    threading.Thread(target=listen, daemon=True).start()
    with quick_imports():
        import_module(JOBS)
    _send(replies, (DONE, None))
    while (request := inbox.get())[0] != GONE:
        try:
            for item in _generator(request[0])(*request[1]):
                _send(replies, (ITEM, item))
            _send(replies, (DONE, None))
        except Exception as error:
            _send(replies, (ERROR, error))
