"""Threads, signals, pickles, forks and the command."""

import multiprocessing
import os
import pickle
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import commute_time as ct
import networkx as nx
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

on_unix = pytest.mark.skipif(os.name != "posix", reason="it needs fork and signals")


def python(*arguments, **options):
    environment = {**os.environ, "PYTHONPATH": str(Path(ct.__file__).parent.parent)}
    return subprocess.run(
        [sys.executable, *arguments], env=environment, capture_output=True, text=True, **options
    )


def test_numpy_is_the_only_import():
    others = "{'scipy', 'pandas', 'networkx', 'sklearn', 'dask'}"
    program = (
        f"import sys, commute_time as ct; ct.Index([('a', 1)]).nearest(); print({others} & {{*sys.modules}})"
    )
    assert python("-c", program).stdout == "set()\n"


def test_the_command():
    done = python("-m", "commute_time", "distance", "-", "a", "c", "-q", input="a b\nb c\n")
    assert float(done.stdout.split()[-1]) == pytest.approx(8)
    assert python("-m", "commute_time", "distance").returncode == 2


def test_answers_are_the_same_on_any_threads(lattice):
    pairs = np.random.default_rng(0).integers(27_000, size=(40, 2))
    one, three = (ct.Index(lattice, threads=threads, method="cg") for threads in (1, 3))
    expected = one.distance(pairs)
    with ThreadPoolExecutor(3) as callers:
        for found in callers.map(three.distance, [pairs] * 3):
            assert_array_equal(found, expected)


@on_unix
def test_other_threads_run_and_ctrl_c_stops_the_work(lattice):
    begun = threading.Event()

    def interrupt():
        begun.wait()
        os.kill(os.getpid(), signal.SIGINT)

    index = ct.Index(lattice, method="cg", progress=lambda *_: begun.set())
    threading.Thread(target=interrupt, daemon=True).start()
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            index.nodes("closeness")
    finally:
        signal.signal(signal.SIGINT, before)
    assert index.distance(0, 1) == pytest.approx(ct.Index(lattice).distance(0, 1))


def test_an_exception_from_progress_cancels(lattice):
    def progress(task, done, steps):
        assert task and 0 <= done <= steps
        raise TimeoutError

    with pytest.raises(TimeoutError):
        ct.Index(lattice, method="cg", progress=progress).nodes("pinv")


def test_a_pickle_keeps_keys_costs_and_options():
    graph = nx.grid_2d_graph(5, 5)
    nx.set_edge_attributes(graph, 2.0, "toll")
    index = ct.Index(graph, cost_column="toll", dim=20, seed=3, progress=lambda *_: None)
    copy = pickle.loads(pickle.dumps(index))
    assert copy.distance((0, 0), (4, 4), measure="commute_cost") == index.distance(
        (0, 0), (4, 4), measure="commute_cost"
    )


def test_a_pickle_of_a_saved_index_needs_no_file(graph, tmp_path):
    ct.Index(graph, method="sketch", seed=5).save(tmp_path / "graph.ctd")
    index = ct.Index(tmp_path / "graph.ctd")
    expected, data = index.distance_edges(), pickle.dumps(index)
    del index
    (tmp_path / "graph.ctd").unlink()
    assert_array_equal(pickle.loads(data).distance_edges(), expected)


@on_unix
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_forked_child_uses_its_parents_index(graph):
    index, context = ct.Index(graph), multiprocessing.get_context("fork")
    expected, results = index.distance_among(), context.Queue()
    child = context.Process(target=lambda: results.put(index.distance_among()), daemon=True)
    child.start()
    assert_allclose(results.get(timeout=120), expected)
    child.join()


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the limit")
def test_an_answer_beyond_the_address_space_is_a_memory_error():
    script = """
import resource
import commute_time as ct

index = ct.Index([(u, u + 1) for u in range(30_000)])
index.distance([(0, 1)])
in_use = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (in_use + 2**31, resource.RLIM_INFINITY))
try:
    index.distance_among(range(30_000))
except MemoryError:
    print("refused")
"""
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join(sys.path)}
    done = subprocess.run([sys.executable, "-c", script], env=environment, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, "refused\n"), done.stderr
