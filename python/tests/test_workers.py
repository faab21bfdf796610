"""Worker processes change nothing in the lineage, whatever becomes of them."""

import multiprocessing
import os
import sys
import threading

import pytest

from dbt_impact.lineage import tracer, workers
from dbt_impact.sql.dialects import Engine

pytestmark = [
    pytest.mark.skipif(sys.platform != "linux", reason="only Linux has workers"),
    pytest.mark.filterwarnings("ignore:This process .* is multi-threaded"),
]
CYCLE = {"model.shop.hen", "model.shop.egg", "model.shop.chick"}


@pytest.fixture
def traced(project, monkeypatch):
    """Gives the lineage with what was looked up in the catalog, and the models left over."""
    project.source("visits", "id fee")
    project.model("early", "select * from main.late")
    project.model("totals", "select id, sum(fee) as fee from @visits group by id")
    project.model("late", "select v.id, t.fee from @visits v left join @totals t using (id)")
    project.model("broken", "select ((( from @totals", built="id")
    project.model("reader", "select * from @broken")
    project.model("own", "select x from main.own", built="x")
    project.model("hen", "select x, 1 as y from main.egg", built="x")
    project.model("egg", "select * from main.hen", built="x z")
    project.model("chick", "select * from @egg")
    project.model("log", "select id from @late", config={"materialized": "incremental"})

    def run(count):
        here = set()

        class Watched(tracer.ModelTracer):
            def run(self):
                here.add(self.model.id)
                return super().run()

        loaded = project.load()
        with monkeypatch.context() as patch:
            patch.setattr(tracer, "ModelTracer", Watched)
            patch.setattr(tracer, "worker_count", lambda models: count)
            lineage = tracer.trace_project(loaded, Engine("duckdb"), project.root)
        assert not multiprocessing.active_children()
        return (lineage, loaded.catalog.needed), here

    return run


@pytest.mark.parametrize("count", [1, 2, 4])
def test_workers_give_the_same_lineage_and_leave_only_cycles(traced, count):
    assert traced(count) == (traced(0)[0], CYCLE)


@pytest.mark.parametrize("failure", [lambda: os._exit(1), lambda: 1 / 0])
def test_the_models_of_a_failed_worker_are_traced_after_all(traced, monkeypatch, capfd, failure):
    original = tracer.ProjectTracer._trace_as_worker

    def failing(self, model_id, known):
        return failure() if model_id.endswith(".late") else original(self, model_id, known)

    monkeypatch.setattr(tracer.ProjectTracer, "_trace_as_worker", failing)
    result, here = traced(2)
    assert result == traced(0)[0]
    assert "model.shop.late" in here
    assert capfd.readouterr().err == ""


def test_a_refused_fork_leaves_all_to_the_caller(traced, monkeypatch):
    def fork_once(fork=os.fork):
        monkeypatch.setattr(os, "fork", refuse)
        return fork()

    def refuse():
        raise BlockingIOError

    monkeypatch.setattr(os, "fork", fork_once)
    assert traced(2) == traced(0)


@pytest.mark.parametrize("platform", ["darwin", "win32"])
def test_other_systems_have_no_workers(monkeypatch, platform):
    monkeypatch.setattr(sys, "platform", platform)
    assert workers.worker_count(1000) == 0


def test_nothing_is_forked_beside_a_thread():
    done = threading.Event()
    threading.Thread(target=done.wait).start()
    try:
        assert workers.worker_count(1000) == 0
    finally:
        done.set()
