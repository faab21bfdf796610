"""Shares the models of a large project among forked processes, which inherit the artifacts.

This only saves time. A model is done here once all that it reads is done, so its result cannot
depend on the order. The caller traces whatever is left: models that read each other in a cycle,
or the rest if a process could not start or has died.
"""

from __future__ import annotations

import gc
import multiprocessing
import os
import sys
from collections import deque
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from contextlib import ExitStack, suppress
from multiprocessing.connection import Connection, wait
from pathlib import Path
from typing import NamedTuple

from dbt_impact.lineage.edges import ModelLineage
from dbt_impact.sql.relation import Relation

#: Each process reads the macros anew, so a few models do not repay it.
MODELS_PER_WORKER = 50
#: Each takes memory, and the work outside them soon outweighs theirs.
MAX_WORKERS = 4

#: Models that are done, each with its columns if its SQL tells them.
Known = dict[str, Relation | None]


class Traced(NamedTuple):
    lineage: ModelLineage
    relation: Relation | None
    #: The assets that the worker has looked up in the catalog since its last result.
    looked_up: set[str]


#: Traces a model, or returns the id of one that must be known first.
Trace = Callable[[str, Known], Traced | str]


def worker_count(models: int) -> int:
    """0 where workers would not pay, or where forking is unsafe: off Linux, or beside a thread."""
    if sys.platform == "linux" and not multiprocessing.current_process().daemon:
        with suppress(OSError):
            count = min(len(os.sched_getaffinity(0)), models // MODELS_PER_WORKER, MAX_WORKERS)
            if count > 1 and len(list(Path("/proc/self/task").iterdir())) == 1:
                return count
    return 0


def trace_in_workers(
    parents: Mapping[str, Sequence[str]], trace: Trace, count: int
) -> Generator[tuple[str, Traced], None, None]:
    """The results as they come. `parents` has each model to trace."""
    with ExitStack() as cleanup, suppress(OSError, EOFError):
        pipes: list[Connection] = []
        for _ in range(count):
            ours, theirs = multiprocessing.Pipe()
            pipes.append(cleanup.enter_context(ours))
            with theirs:
                fork = multiprocessing.get_context("fork")
                worker = fork.Process(target=_serve, args=(theirs, pipes, trace), daemon=True)
                worker.start()
            cleanup.callback(worker.join)
            cleanup.callback(worker.kill)
        if pipes:
            yield from _share(_Queue(parents), pipes)


class _Queue:
    """Lets a model out when all that it is known to read is done."""

    def __init__(self, parents: Mapping[str, Sequence[str]]) -> None:
        self.ready: deque[str] = deque()
        self._reads = {model: [e for e in ids if e in parents] for model, ids in parents.items()}
        self._done: Known = {}
        self._held_by: dict[str, list[str]] = {}
        for model in parents:
            self._place(model)

    def take(self) -> tuple[str, Known]:
        model = self.ready.popleft()
        return model, {each: self._done[each] for each in self._reads[model]}

    def put_back(self, model: str, needed: str) -> None:
        self._reads[model].append(needed)
        self._place(model)

    def finish(self, model: str, relation: Relation | None) -> None:
        self._done[model] = relation
        for each in self._held_by.pop(model, ()):
            self._place(each)

    def _place(self, model: str) -> None:
        if missing := next((each for each in self._reads[model] if each not in self._done), None):
            self._held_by.setdefault(missing, []).append(model)
        else:
            self.ready.append(model)


def _share(queue: _Queue, pipes: list[Connection]) -> Iterator[tuple[str, Traced]]:
    """A worker has one model at a time, so the two ends of a pipe never both wait to write."""
    busy: dict[Connection, str] = {}
    told: dict[Connection, set[str]] = {pipe: set() for pipe in pipes}
    finished: list[tuple[str, Traced]] = []
    while True:
        for pipe in pipes:
            if queue.ready and pipe not in busy:
                model, known = queue.take()
                pipe.send((model, {key: known[key] for key in known.keys() - told[pipe]}))
                told[pipe].update(known)
                busy[pipe] = model
        yield from finished  # Only now, so that the workers do not wait for the caller.
        if not busy:
            return
        finished = []
        answered = wait(list(busy))
        for pipe in (each for each in pipes if each in answered):
            model, result = busy.pop(pipe), pipe.recv()
            if isinstance(result, str):
                queue.put_back(model, result)
            else:
                queue.finish(model, result.relation)
                told[pipe].add(model)
                finished.append((model, result))


def _serve(pipe: Connection, inherited: list[Connection], trace: Trace) -> None:
    # The caller meets any error again when it traces the model itself, and reports it then.
    with suppress(Exception, KeyboardInterrupt):
        gc.freeze()  # Collecting what was inherited would copy its memory.
        for each in inherited:  # Then the pipe ends with the caller, even one that is killed.
            each.close()
        while True:
            pipe.send(trace(*pipe.recv()))
            # The model's syntax tree is garbage now. What is left are caches, which stay.
            gc.collect()
            gc.freeze()
