"""Spreads numbered tasks over the cores.

The calling process starts on the first task at once. If the work lasts, helpers are started as new interpreters, which
is the same on every system and, unlike `multiprocessing`, does not run the user's main module again. Each process
works through a stretch of neighbouring tasks, so that it loads few packages, and then takes over the far half of the
longest stretch that is left. The results are in the order of the tasks, whoever made them.
"""

from __future__ import annotations

import pickle
import sys
from threading import Lock, Thread, Timer, current_thread

from gotool.collector import Seldom

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from subprocess import Popen
    from typing import IO, Any

_DELAY = 0.05  # Seconds of work before helpers are worth their start.
_HELPER = "import pickle, sys; sys.path[:] = pickle.load(sys.stdin.buffer); from {} import serve; serve()"


class Pool:
    """`work` does a task. It is pickled for each helper, and must give the same result in any process."""

    def __init__(self, work: Callable[[int], Any], tasks: int, processes: int) -> None:
        self._work = work
        self._stretches = [range(tasks), *[range(0)] * (min(processes, tasks) - 1)]
        self.results: dict[int, Any] = {}  #: By task, as far as they are done.
        self._helpers: list[Popen[bytes]] = []
        self._busy: set[Thread] = set()
        self._tasks = tasks
        self._is_closed = False
        self._lock = Lock()

    def run(self, progress: Callable[[int], object]) -> list[Any]:
        """`progress` gets the number of tasks that are done."""
        message = pickle.dumps(sys.path) + pickle.dumps(self._work) if len(self._stretches) > 1 else b""
        timers = [Timer(_DELAY, self._help, (index, message)) for index in range(1, len(self._stretches))]
        try:
            for timer in timers:
                timer.daemon = True
                timer.start()
            with Seldom():
                while (task := self._take(0)) is not None:
                    self.results[task] = self._work(task)
                    progress(len(self.results))
            for thread in list(self._busy):
                thread.join()
        finally:
            self._close(timers)
        # A task whose helper failed is done again here, where its exception reaches the caller.
        self.results |= {task: self._work(task) for task in range(self._tasks) if task not in self.results}
        return [self.results[task] for task in range(self._tasks)]

    def _take(self, index: int) -> int | None:
        with self._lock:
            stretches = self._stretches
            if not stretches[index]:
                longest = max(range(len(stretches)), key=lambda each: len(stretches[each]))
                half = len(stretches[longest]) // 2
                stretches[longest], stretches[index] = stretches[longest][:half], stretches[longest][half:]
            if not stretches[index]:
                return None
            task, stretches[index] = stretches[index][0], stretches[index][1:]
            if index:
                self._busy.add(current_thread())
            return task

    def _help(self, index: int, message: bytes) -> None:
        """Start a helper, and pass it tasks until there are none."""
        from subprocess import DEVNULL, PIPE, Popen

        try:
            with self._lock:
                if self._is_closed:
                    return
                command = [sys.executable, "-P", "-c", _HELPER.format(__name__)]
                self._helpers.append(helper := Popen(command, stdin=PIPE, stdout=PIPE, stderr=DEVNULL))
            assert helper.stdin
            assert helper.stdout
            _send(helper.stdin, message)
            pickle.load(helper.stdout)  # It says when it is ready, so that no task waits for its start.
            while (task := self._take(index)) is not None:
                _send(helper.stdin, pickle.dumps(task))
                self.results[task] = pickle.load(helper.stdout)
        except (OSError, EOFError, pickle.UnpicklingError):
            return

    def _close(self, timers: list[Timer]) -> None:
        with self._lock:
            self._is_closed = True
        for helper in self._helpers:
            helper.kill()
        for timer in timers:
            timer.cancel()
            if timer.ident:
                timer.join()
        for helper in self._helpers:
            helper.communicate()


def _send(pipe: IO[bytes], message: bytes) -> None:
    pipe.write(message)
    pipe.flush()


def serve() -> None:
    """The main loop of a helper."""
    requests, replies = sys.stdin.buffer, sys.stdout.buffer
    sys.stdout = sys.stderr
    with Seldom():
        work = pickle.load(requests)
        _send(replies, pickle.dumps(None))
        while True:
            _send(replies, pickle.dumps(work(pickle.load(requests))))
