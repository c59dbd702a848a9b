"""A cluster of separate processes on loopback gives one machine's answers, even if it loses a worker."""

import os
from contextlib import contextmanager

import commute_time as ct
import commute_time.dask
import numpy as np
import pytest
from distributed import Client, LocalCluster, WorkerPlugin
from numpy.testing import assert_allclose

PAIRS = np.random.default_rng(0).integers(27_000, size=(150, 2))


@contextmanager
def two_workers():
    quiet = {
        "dashboard_address": None,
        "scheduler_kwargs": {"dashboard": False, "dashboard_address": "127.0.0.1:0"},
        "worker_dashboard_address": "127.0.0.1:0",
    }
    cluster = LocalCluster(n_workers=2, threads_per_worker=1, processes=True, host="127.0.0.1", **quiet)
    with cluster, Client(cluster) as client:
        yield client


@pytest.fixture(scope="module")
def client():
    with two_workers() as client:
        yield client


@pytest.mark.parametrize(
    "options",
    [{}, {"error": 0.05}, {"method": "cg", "error": 1e-8}, {"method": "sketch", "seed": 3}, {"dim": 100}],
)
def test_answers_match_one_machines(client, graph, options):
    measures, pairs = (
        ["commute", "hitting", "amplified", "resistance"],
        [(u, v) for u in graph for v in graph],
    )
    expected = ct.Index(graph, **options).distance(pairs, measure=measures)
    with ct.dask.Index(graph, client, **options) as index:
        assert_allclose(index.distance(pairs, measure=measures), expected, rtol=2e-6)


def test_ids_and_errors_are_as_on_one_machine(client):
    with ct.dask.Index([("a", "b"), ("b", "c"), ("d", "e")]).prepare(10) as index:
        assert index.distance("a", "c") == pytest.approx(8)
        assert index.distance([], with_error=True).shape == (2, 0)
        with pytest.warns(ct.Note):
            assert_allclose(index.distance("a", ["a", "d", "z"], unknown="nan"), [0, np.inf, np.nan])
        with pytest.raises(ValueError, match="no costs"):
            index.distance("a", "c", measure="cost")
    left = client.run(lambda dask_worker: [name for name in dask_worker.plugins if "commute" in name])
    assert not any(left.values())


def test_the_sketch_may_outgrow_a_workers_memory(client, lattice):
    options = {"dim": 512, "max_memory": "40M"}
    assert 4 * 27_000 * options["dim"] > 40e6
    with ct.dask.Index(lattice, client, **options) as index:
        assert_allclose(index.distance(PAIRS), ct.Index(lattice, **options).distance(PAIRS), rtol=1e-6)


@pytest.mark.parametrize("options", [{"method": "cg"}, {"method": "sketch"}])
def test_a_worker_is_lost_in_mid_run(client, lattice, options, tmp_path):
    class Fatal(WorkerPlugin):
        """Ends the first worker to finish a share of the work, before it can hand that over."""

        def setup(self, worker):
            self.worker = worker

        def transition(self, key, start, finish, **_):
            if finish == "memory" and isinstance(self.worker.data.get(key), np.ndarray):
                try:
                    (tmp_path / "lost").touch(exist_ok=False)
                except FileExistsError:
                    return
                os._exit(1)

    client.wait_for_workers(2)
    client.register_plugin(Fatal(), name="fatal")
    with ct.dask.Index(lattice, client, **options) as index:
        expected = ct.Index(lattice, **options).distance(PAIRS)
        assert_allclose(index.distance(PAIRS), expected, rtol=2e-6)
        assert (tmp_path / "lost").exists()
        # Its replacement is given the graph too.
        client.wait_for_workers(2)
        assert_allclose(index.distance(PAIRS), expected, rtol=2e-6)
    client.unregister_worker_plugin("fatal")
