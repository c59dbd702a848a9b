"""A cluster of separate processes on loopback gives one machine's answers, even if it loses a worker."""

import os
import pickle
import shutil
from contextlib import contextmanager

import commute_time as ct
import commute_time.dask
import dask.dataframe as dd
import networkx as nx
import numpy as np
import pandas as pd
import pytest
from commute_time._worker import Outcome
from dask.sizeof import sizeof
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


@pytest.fixture
def saved(graph, tmp_path):
    ct.Index(graph, sets={"a": ["n1", "n2"], "b": ["n9"], "c": ["n20", "n30"]}).save(tmp_path / "graph.ctd")
    return tmp_path / "graph.ctd"


def assert_same(found, expected):
    if isinstance(expected, tuple):
        assert type(found) is type(expected)
        assert [column.tolist() for column in found[:3]] == [column.tolist() for column in expected[:3]]
        found, expected = found.value, expected.value
    assert_allclose(found, expected, rtol=2e-6, atol=1e-9)


@pytest.mark.filterwarnings("ignore::commute_time.Note")
@pytest.mark.parametrize("is_saved", [False, True])
@pytest.mark.parametrize("options", [{}, {"method": "sketch", "dim": 80}])
def test_every_long_query(client, saved, is_saved, options):
    queries = [
        lambda index: index.distance(zip(["n1", "set:a"], ["set:c", "n5"], strict=True), measure="hitting"),
        lambda index: index.distance_among(),
        lambda index: index.distance_between(["n3", "n4"], measure=["commute", "cosine"]),
        lambda index: index.distance_edges(),
        lambda index: index.nodes(["closeness", "curvature", "betweenness"]),
        lambda index: index.edge_measures(["spanning", "criticality"]),
        lambda index: index.nearest(k=3),
        lambda index: index.recommend(items=[f"n{item}" for item in range(15)], k=2),
        lambda index: index.current(),
        lambda index: index.current(one_to_all=True, per="edge", measure=["flow", "max_current"]),
        lambda index: index.current(currents={"n1": 1, "n7": -1}),
    ]
    with ct.dask.Index(saved if is_saved else ct.Index(saved), client, **options) as spread:
        for query in queries:
            assert_same(query(spread), query(ct.Index(saved, **options)))
        assert ("local" in vars(spread)) != is_saved
        assert spread.local.sets == ["set:a", "set:b", "set:c"]


@pytest.mark.filterwarnings("ignore::commute_time.Note")
@pytest.mark.parametrize("method", ["cg", "cholesky"])
def test_directed_pairs(client, method, tmp_path):
    random, nodes = np.random.default_rng(3), 150
    weights = (random.random((nodes, nodes)) < 0.03) + 3 * np.roll(np.eye(nodes), 1, axis=1)
    steps = weights / weights.sum(axis=1, keepdims=True)
    # Kemeny and Snell: H_uv = (Z_vv − Z_uv) / π_v.
    stationary = np.linalg.solve((np.eye(nodes) - steps + 1).T, np.ones(nodes))
    fundamental = np.linalg.inv(np.eye(nodes) - steps + stationary)
    hitting = (fundamental.diagonal() - fundamental) / stationary
    source, target = random.integers(nodes, size=(2, 90))

    ct.Index(weights, directed=True, method=method).save(tmp_path / "arcs.ctd")
    heard = []
    for graph, options in [(tmp_path / "arcs.ctd", {}), (weights, {"directed": True, "method": method})]:
        with ct.dask.Index(graph, client, progress=lambda *news: heard.append(news), **options) as index:
            heard.clear()
            found = index.distance(source, target, measure=["hitting", "commute"])
            assert heard[-1] == ("solving", 2, 2)
            assert_allclose(
                found, [hitting[source, target], (hitting + hitting.T)[source, target]], 1e-6, 1e-9
            )
            frame = dd.from_pandas(pd.DataFrame({"source": source, "target": target}), npartitions=3)
            assert_allclose(index.distance_frame(frame, measure="hitting").hitting.compute(), found[0], 2e-6)
            assert_same(index.nearest([0, 1, 2], k=2), index.local.nearest([0, 1, 2], k=2))


def test_keys_of_any_kind_stay_on_the_client(client):
    a, b, c = object(), object(), object()
    with ct.dask.Index(nx.path_graph([a, b, c]), client) as index:
        assert index.nearest([a, c], k=1).target.tolist() == [b, b]


def test_progress_and_notes_reach_the_client(client, saved):
    heard = []
    with ct.dask.Index(saved, client, progress=lambda *news: heard.append(news)) as index:
        with pytest.warns(ct.Note, match="unknown") as notes:
            assert np.isnan(index.distance("n1", ["n2", "n3", "z"], unknown="nan")[2])
        with pytest.raises(KeyError, match="no node"):
            index.distance("n1", "z")
    assert len(notes) == 1 and heard == [("solving", 1, 2), ("solving", 2, 2)]


def test_an_index_that_the_workers_cannot_see_is_sent(client, saved, monkeypatch):
    monkeypatch.setattr(ct.dask.Index, "_find", lambda *_: None)
    with ct.dask.Index(saved, client) as index:
        expected = ct.Index(saved).distance("n1", "n2")
        saved.unlink()
        assert index.distance("n1", "n2") == pytest.approx(expected)
    monkeypatch.undo()
    with pytest.raises(FileNotFoundError):
        ct.dask.Index(saved, client)


def test_an_index_that_is_replaced_is_not_mixed_with_the_first(client, saved):
    with ct.dask.Index(saved, client) as index:
        ct.Index([("n1", "n2")]).save(saved)
        with pytest.raises(OSError, match="not the index"):
            index.distance("n1", "n2")


def test_workers_whose_solvers_differ_start_afresh(client, lattice):
    def take_a_factor(seat):
        with ct._worker.seated(seat) as (index, _):
            index.prepare(10**7)

    with ct.dask.Index(lattice, client, dim=64) as index:
        client.submit(take_a_factor, index._seated(), workers=[max(client.nthreads())]).result()
        assert_allclose(index.distance(PAIRS), ct.Index(lattice, dim=64).distance(PAIRS), rtol=1e-6)
        assert index._seated().generation == 1


def test_dask_sees_the_size_of_an_index(lattice, tmp_path):
    index = ct.Index(lattice, method="cholesky")
    bare = sizeof(index)
    assert 0.9 < bare / len(pickle.dumps(index)) < 1.1
    index.save(tmp_path / "factor.ctd")
    assert 0.9 < sizeof(index) / (tmp_path / "factor.ctd").stat().st_size < 2 < sizeof(index) / bare

    ct.Index(lattice, dim=200).save(tmp_path / "sketch.ctd")
    opened = ct.Index(tmp_path / "sketch.ctd")
    before = sizeof(opened)
    opened.distance_edges()
    assert sizeof(opened) - before > 4 * 200 * len(opened)


@pytest.fixture
def pairs():
    ends = np.random.default_rng(2).integers(40, size=(2, 200))
    source, target = ([f"n{node}" for node in nodes] for nodes in ends)
    return pd.DataFrame({"day": range(200), "target": target, "source": source})


def test_a_frame_of_pairs(client, saved, pairs):
    pairs.loc[150, "source"] = "z"
    # The first partition is empty.
    frame = dd.from_pandas(pairs, npartitions=4).query("day >= 50")
    with pytest.warns(ct.Note):
        expected = ct.Index(saved).distance(pairs[50:], measure=["hitting", "commute"], unknown="nan")
    with ct.dask.Index(saved, client) as index:
        found = index.distance_frame(frame, measure=["hitting", "commute"], with_error=True, unknown="nan")
        assert list(found) == ["source", "target", "hitting", "hitting_error", "commute", "commute_error"]
        assert_allclose(found.compute()[["hitting", "commute"]].T, expected, rtol=2e-6)
        kept = index.distance_frame(frame, unknown="skip").compute()
        assert kept.index.tolist() == [row for row in range(50, 200) if row != 150]
        with pytest.raises(KeyError):
            index.distance_frame(frame).compute()
        with pytest.raises(TypeError, match="Dask DataFrame"):
            index.distance_frame(pairs)


def test_a_second_run_keeps_only_the_parts_that_answer_it(client, saved, pairs, tmp_path):
    folder = tmp_path / "answers"

    def write(index, pairs, **options):
        written = index.write_distances(dd.from_pandas(pairs, chunksize=50), folder, **options)
        found, measure = pd.read_parquet(folder), options.get("measure", "commute")
        assert found[["source", "target"]].values.tolist() == pairs[["source", "target"]].values.tolist()
        assert_allclose(found[measure], index.local.distance(pairs, measure=measure), rtol=2e-6)
        assert len(os.listdir(folder)) == written.parts + 1 and (folder / "_SUCCESS").exists()
        return written

    with ct.dask.Index(saved, client) as index:
        assert write(index, pairs) == (200, 4, 0)
    kept = (folder / "part-000000.parquet").stat().st_mtime_ns
    (folder / "part-000001.parquet").unlink()
    (folder / "part-000002.parquet").write_bytes(b"PAR1")
    (folder / ".part-lost.draft").touch()
    with ct.dask.Index(shutil.copy(saved, tmp_path / "moved.ctd"), client) as index:
        assert write(index, pairs) == (200, 4, 2)
        assert (folder / "part-000000.parquet").stat().st_mtime_ns == kept
        pairs.loc[60, ["source", "target"]] = ["n0", "n0"]
        assert write(index, pairs[:150]) == (150, 3, 2)
        with pytest.raises(FileExistsError, match="overwrite=True"):
            write(index, pairs, measure="hitting")
    for other in [{"error": 1e-8}, {"add": [("n0", "n1", 9.0)]}]:
        with ct.dask.Index(saved, client, **other) as index:
            with pytest.raises(FileExistsError, match="another graph"):
                write(index, pairs)
            assert write(index, pairs, overwrite=True).reused == 0


def test_a_failed_run_leaves_whole_parts_and_other_files_are_safe(client, saved, pairs, tmp_path):
    frame = dd.from_pandas(pairs.assign(source=[*pairs.source[:-1], "z"]), npartitions=4)
    frame.to_parquet(tmp_path / "pairs")
    with ct.dask.Index(saved, client) as index:
        with pytest.raises(KeyError):
            index.write_distances(frame, tmp_path / "answers")
        assert not {"_SUCCESS", "part-000003.parquet"} & set(os.listdir(tmp_path / "answers"))
        with pytest.warns(ct.Note, match="1 "):
            assert index.write_distances(frame, tmp_path / "known", unknown="skip").rows == 199
        with pytest.raises(FileExistsError, match="folder of their own"):
            index.write_distances(frame, tmp_path / "pairs", overwrite=True)
        with pytest.raises(ValueError, match="URL"):
            index.write_distances(frame, "memory://answers")
    assert len(dd.read_parquet(tmp_path / "pairs")) == 200


@contextmanager
def losing_a_worker(client, mark):
    class Fatal(WorkerPlugin):
        """Ends the first worker to finish a part, before it can hand that over."""

        def setup(self, worker):
            self.worker = worker

        def transition(self, key, start, finish, **_):
            result = self.worker.data.get(key) if finish == "memory" else None
            if isinstance(result, Outcome) or hasattr(result, "label"):
                try:
                    mark.touch(exist_ok=False)
                except FileExistsError:
                    return
                os._exit(1)

    client.wait_for_workers(2)
    client.register_plugin(Fatal(), name="fatal")
    yield
    assert mark.exists()
    client.unregister_worker_plugin("fatal")
    client.wait_for_workers(2)


@pytest.mark.parametrize("options", [{"method": "cg"}, {"method": "sketch"}])
def test_a_worker_is_lost_in_mid_run(client, lattice, options, tmp_path):
    expected = ct.Index(lattice, **options).distance(PAIRS)
    with ct.dask.Index(lattice, client, **options) as index:
        with losing_a_worker(client, tmp_path / "lost"):
            assert_allclose(index.distance(PAIRS), expected, rtol=2e-6)
        # Its replacement is given the graph too.
        assert_allclose(index.distance(PAIRS), expected, rtol=2e-6)


def test_a_worker_is_lost_while_writing(client, saved, pairs, tmp_path):
    with ct.dask.Index(saved, client) as index, losing_a_worker(client, tmp_path / "lost"):
        assert index.write_distances(dd.from_pandas(pairs, npartitions=6), tmp_path / "answers").rows == 200
    found = pd.read_parquet(tmp_path / "answers").commute
    assert_allclose(found, ct.Index(saved).distance(pairs), rtol=2e-6)
