"""Every command through the command line and through Python: the same answers, notes and errors."""

import json
import re
import shlex
import subprocess
import sys
import warnings
from pathlib import Path

import commute_time as ct
import networkx as nx
import numpy as np
import pytest
from numpy.testing import assert_array_equal

DATASETS = Path(__file__).parents[2] / "datasets"
PAIRS = [(0, 299), (5, 17), (7, 7), (3, 301)]
STRANGERS = [(0, 1), (2, 999)]
CURRENTS = {0: [1.0, 2.0], 9: [-1.0, 0.0], 20: [0.0, -2.0]}
ARCS = {"directed": True}
SETS = {"a": [0, 10], "b": [200], "c": [50, 51, 52]}


def saved(index, name):
    index.save(name)
    return [np.fromfile(name, np.uint8)]


def sparse_graph(index):
    sparse = index.sparsify(0.9)
    return [*sparse.edges.T, sparse.weights]


def converted(index, matrix="normalized"):
    index.convert("own.tsv", matrix=matrix)
    return columns_of("own.tsv")


#: The words after `ctd`, the options of the index, and the query, which gives the table's last columns.
ANSWERS = [
    (
        "info net.txt -m kemeny,connectivity",
        {},
        lambda i: [list(i.info(["kemeny", "connectivity"]).values())],
    ),
    (
        "distance net.txt --pairs pairs.txt -m commute,hitting,cosine",
        {},
        lambda i: i.distance(PAIRS, measure=["commute", "hitting", "cosine"]),
    ),
    (
        "distance net.txt --pairs strangers.txt --unknown nan",
        {},
        lambda i: [i.distance(STRANGERS, unknown="nan")],
    ),
    (
        "distance net.txt --pairs strangers.txt --unknown skip",
        {},
        lambda i: [i.distance(STRANGERS, unknown="skip")],
    ),
    (
        "distance net.txt --edges --method sketch --seed 3 --with-error",
        {"method": "sketch", "seed": 3},
        lambda i: i.distance_edges(with_error=True),
    ),
    (
        "distance net.txt 4 --method lowrank --dim 5",
        {"method": "lowrank", "dim": 5},
        lambda i: i.distance_between(4),
    ),
    ("distance net.txt --all --square", {}, lambda i: i.distance_among().T),
    ("nodes net.txt -m degree,closeness --dim 64", {"dim": 64}, lambda i: i.nodes(["degree", "closeness"])),
    ("nodes net.txt -m betweenness,curvature", {}, lambda i: i.nodes(["betweenness", "curvature"])),
    (
        "edges net.txt -m spanning,criticality,betweenness",
        {},
        lambda i: i.edge_measures(["spanning", "criticality", "betweenness"]),
    ),
    (
        "edges net.txt -m criticality --method sketch --with-error",
        {"method": "sketch"},
        lambda i: i.edge_measures("criticality", with_error=True),
    ),
    (
        "augment net.txt -k 3 --weight 2 --largest-component",
        {"largest_component": True},
        lambda i: i.augment(3, weight=2),
    ),
    ("nearest net.txt --all", {}, lambda i: i.nearest()),
    ("nearest net.txt 8 -k 3 --exclude-linked", {}, lambda i: i.nearest(8, 3, exclude_linked=True)),
    ("nearest net.txt 8 --method sketch", {"method": "sketch"}, lambda i: i.nearest(8)),
    (f"recommend {DATASETS}/ratings.csv", {"ratings": True}, lambda i: i.recommend()),
    (f"spectrum {DATASETS}/friends.csv -k 20", {}, lambda i: [i.spectrum(20)]),
    ("embed net.txt --dim 3", {}, lambda i: i.embed(3).T),
    ("embed net.txt --dim 3 --method sketch", {"method": "sketch"}, lambda i: i.embed(3).T),
    ("cluster net.txt -k 3", {}, lambda i: [i.cluster(3).labels]),
    ("walk net.txt 1 --seed 2", {"seed": 2}, lambda i: i.walk(1)),
    ("walk net.txt 1 --until 200 --walks 3", {}, lambda i: i.walk(1, until=200, walks=3)),
    ("solve net.txt --currents currents.txt", {}, lambda i: i.solve(CURRENTS).T),
    (
        "solve net.txt --fixed values.txt --grounds values.txt",
        {},
        lambda i: [i.solve(fixed={0: 1, 7: 2}, grounds="values.txt")],
    ),
    ("distance net.txt 3 set:c --sets sets.csv", {"sets": SETS}, lambda i: [[i.distance(3, "set:c")]]),
    (
        "walk net.txt set:a --until set:c --sets sets.csv",
        {"sets": "sets.csv"},
        lambda i: i.walk("set:a", until="set:c"),
    ),
    ("absorb net.txt --sets sets.csv", {}, lambda i: i.absorb(SETS).chances.T),
    (
        "current net.txt --pairs pairs.txt --per edge -m flow",
        {},
        lambda i: [i.current(PAIRS, per="edge", measure="flow")],
    ),
    (
        "current net.txt --sets sets.csv",
        {"sets": SETS},
        lambda i: i.current(measure=["current", "max_current"]),
    ),
    (
        "current net.txt --sets sets.csv --all-to-one -m current",
        {},
        lambda i: [i.current(among=SETS, all_to_one=True)],
    ),
    ("current net.txt --fixed values.txt -m current", {}, lambda i: [i.current(fixed="values.txt")]),
    ("sparsify net.txt --epsilon 0.9", {}, sparse_graph),
    ("convert net.txt --matrix normalized", {}, converted),
    ("index net.txt --error 0.2", {"error": 0.2}, lambda i: saved(i, "own.ctd")),
    ("info arcs.txt --directed -m kemeny", ARCS, lambda i: [list(i.info("kemeny").values())]),
    (
        "distance arcs.txt --directed --pairs pairs.txt -m commute,hitting",
        ARCS,
        lambda i: i.distance(PAIRS, measure=["commute", "hitting"]),
    ),
    (
        "distance arcs.txt --directed --transpose --largest-component --edges --method sketch",
        {**ARCS, "transpose": True, "largest_component": True, "method": "sketch"},
        lambda i: [i.distance_edges()],
    ),
    (
        "distance arcs.txt --directed 3 set:c --sets sets.csv -m hitting",
        {**ARCS, "sets": SETS},
        lambda i: [[i.distance(3, "set:c", measure="hitting")]],
    ),
    (
        "nodes arcs.txt --directed -m stationary,return_time",
        ARCS,
        lambda i: i.nodes(["stationary", "return_time"]),
    ),
    ("nearest arcs.txt --directed --all --exclude-linked", ARCS, lambda i: i.nearest(exclude_linked=True)),
    ("walk arcs.txt 1 --directed --until 200 --walks 3", ARCS, lambda i: i.walk(1, until=200, walks=3)),
    ("absorb arcs.txt --directed --sets sets.csv", ARCS, lambda i: i.absorb(SETS).chances.T),
    ("convert arcs.txt --directed --matrix transition", ARCS, lambda i: converted(i, "transition")),
    ("index arcs.txt --directed", ARCS, lambda i: saved(i, "own.ctd")),
]

ERRORS = [
    ("distance net.txt 0 1 -m cost", {}, lambda i: i.distance(0, 1, measure="cost")),
    ("distance net.txt 0 1 --dim 4 --error 0.1", {"dim": 4, "error": 0.1}, None),
    (
        "distance net.txt 0 1 --method cholesky --max-memory 1k",
        {"method": "cholesky", "max_memory": "1k"},
        lambda i: i.distance(0, 1),
    ),
    ("nodes net.txt -m return_cost", {}, lambda i: i.nodes("return_cost")),
    (f"nearest {DATASETS}/friends.csv zed", {}, lambda i: i.nearest("zed")),
    ("spectrum net.txt -k 30 --max-memory 9k", {"max_memory": "9k"}, lambda i: i.spectrum(30)),
    ("embed net.txt --dim 2 --laplacian normalized", {}, lambda i: i.embed(2, laplacian="normalized")),
    ("cluster net.txt -k 2 --regularize -1", {}, lambda i: i.cluster(2, regularize=-1)),
    ("walk net.txt 0 --until 301", {}, lambda i: i.walk(0, until=301)),
    ("solve net.txt --currents unbalanced.txt", {}, lambda i: i.solve({0: 1.0})),
    ("current net.txt 0 1 -m flow", {}, lambda i: i.current(0, 1, measure="flow")),
    ("augment net.txt -k 1", {}, lambda i: i.augment(1)),
    ("augment net.txt -k 1 --weight -1", {}, lambda i: i.augment(1, weight=-1)),
    ("sparsify net.txt --epsilon 2", {}, lambda i: i.sparsify(2)),
    (
        "distance arcs.txt 0 1 --directed -m resistance",
        ARCS,
        lambda i: i.distance(0, 1, measure="resistance"),
    ),
    ("cluster arcs.txt --directed -k 2", ARCS, lambda i: i.cluster(2)),
    ("walk arcs.txt 0 --directed --until 301", ARCS, lambda i: i.walk(0, until=301)),
]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """A network with hubs, a stray edge beside it, a directed form of it, and the commands' lists."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(Path(ct.__file__).parents[1]))
    network = nx.barabasi_albert_graph(300, 3, seed=1)
    np.savetxt("net.txt", [*network.edges, (300, 301)], fmt="%d")
    ring = [(u, (u - 1) % 300) for u in range(300)]
    arcs = [(u, v) if (u + v) % 2 else (v, u) for u, v in network.edges]
    np.savetxt("arcs.txt", [*arcs, *ring, (300, 301), (301, 4)], fmt="%d")
    np.savetxt("pairs.txt", PAIRS, fmt="%d")
    np.savetxt("strangers.txt", STRANGERS, fmt="%d")
    np.savetxt("currents.txt", [(node, *row) for node, row in CURRENTS.items()], fmt="%d")
    Path("values.txt").write_text("0 1\n7 2\n")
    Path("sets.csv").write_text("node,set\n" + "".join(f"{u},{name}\n" for name in SETS for u in SETS[name]))
    Path("unbalanced.txt").write_text("0 1\n")


def ctd(*words):
    return subprocess.run([sys.executable, "-m", "commute_time", *words], capture_output=True, text=True)


def columns_of(path):
    if path.endswith(".ctd"):
        return [np.fromfile(path, np.uint8)]
    table = np.genfromtxt(path, delimiter="\t", names=True, dtype=None, encoding="utf-8", ndmin=1)
    return [table[name] for name in table.dtype.names]


def unspelt(text):
    """Without the name of a list's file, and without what tells a flag from a keyword."""
    # The command line does not hold the answer, so it needs a little less memory.
    text = re.sub(r"needs [\d.]+ kB", "needs", text).replace("directed=False", "undirected")
    return re.sub(
        r"[-_=\"\s]+", " ", re.sub(r"^(ctd: )?(\w+\.txt: )?", "", text.replace("=True", ""))
    ).strip()


@pytest.mark.parametrize(("line", "options", "query"), ANSWERS, ids=[case[0] for case in ANSWERS])
def test_answers_and_notes(line, options, query):
    words, output = shlex.split(line), "out.ctd" if line.startswith("index") else "out.tsv"
    done = ctd(*words, "-o", output, "--report", "report.json")
    assert done.returncode == 0, done.stderr
    with warnings.catch_warnings(record=True) as notes:
        warnings.simplefilter("always")
        index = ct.Index(words[1], **options)
        columns = list(query(index))
    for own, theirs in zip(columns, columns_of(output)[-len(columns) :], strict=True):
        assert_array_equal(own, theirs)
    report = json.loads(Path("report.json").read_text())
    printed = report["input"]["notes"] + report["notes"]
    assert [unspelt(str(note.message)) for note in notes] == list(map(unspelt, printed))
    assert (index.report().methods, index.report().dim) == (report["methods"], report["dim"])


@pytest.mark.parametrize(("line", "options", "query"), ERRORS, ids=[case[0] for case in ERRORS])
def test_errors(line, options, query):
    words = shlex.split(line)
    done = ctd(*words, "-q")
    with pytest.raises((ValueError, KeyError, MemoryError)) as raised:
        query(ct.Index(words[1], **options))
    assert done.returncode != 0
    assert unspelt(raised.value.args[0]) == unspelt(done.stderr)


def test_no_command_is_left_out():
    listed = ctd("--help").stdout.split("Commands:")[1].split("Options:")[0]
    commands = set(re.findall(r"^  (\w+)", listed, re.MULTILINE)) - {"completions", "help"}
    assert commands == {line.split()[0] for line, _, _ in ANSWERS}
