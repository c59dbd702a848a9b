#!/usr/bin/env python3
"""Time every command through the shell, Rust and Python, from the file to the answers.

    cargo build --release --workspace && pip install .
    ctd-bench generate social --nodes 10000 -o social.tsv
    scripts/time_commands.py social.tsv

A graph must be connected, with ids from 0. The shell also starts a process and formats its table.
Each figure is the best of as many runs as fit in half a second. A way may also be the path of
another build of ctd, which shows a dash for the jobs that it refuses.
"""

from __future__ import annotations

import argparse
import os
import subprocess
import tempfile
import time
import warnings
from collections.abc import Callable
from pathlib import Path

import commute_time as ct
import numpy as np

BINARIES = Path(__file__).resolve().parent.parent / "target" / "release"

WAYS = ["shell", "rust", "python"]
PATIENCE = 0.5

#: Every job, as the shell has it. Rust and Python translate these words. An error is allowed where exact
#: answers would take a solve a node.
JOBS = {
    "info": "info",
    "kirchhoff": "info -m kirchhoff --error 0.05",
    "pair": "distance --pairs 1.txt",
    "pairs": "distance --pairs 32.txt",
    "hitting": "distance --pairs 16.txt -m hitting",
    "biharmonic": "distance --pairs 16.txt -m biharmonic",
    "row": "distance 0 --error 0.05",
    "edges": "distance --edges --error 0.05",
    "closeness": "nodes -m closeness --error 0.05",
    "curvature": "edges -m curvature --error 0.05",
    "criticality": "edges -m criticality --error 0.05",
    "nearest": "nearest 0 --error 0.05",
    "recommend": "recommend 0 --error 0.05",
    "spectrum": "spectrum -k 9",
    "embed": "embed --dim 8",
    "sketch": "embed --dim 32 --kind sketch",
    "cluster": "cluster -k 8",
    "walk": "walk 0 --steps 1000 --walks 1000",
    "solve": "solve --currents currents.txt",
    "current": "current --sets sets.txt",
    "absorb": "absorb --sets sets.txt",
    "augment": "augment -k 2",
    "sparsify": "sparsify --epsilon 0.5",
    "convert": "convert -o graph.parquet",
    "index": "index -o graph.ctd --error 0.05",
}


def write_inputs(graph: Path) -> None:
    """The files that the jobs name, in the current folder."""
    half = len(ct.Index(graph)) // 2
    for count in (1, 16, 32):
        np.savetxt(f"{count}.txt", np.arange(count)[:, None] * half // count + [0, half], fmt="%d")
    Path("currents.txt").write_text(f"0 1\n{half} -1\n")
    Path("sets.txt").write_text("node set\n" + "".join(f"{site * half // 4} s{site}\n" for site in range(8)))


def in_python(graph: Path, words: list[str]) -> Callable[[], object]:
    parser = argparse.ArgumentParser()
    parser.add_argument("command")
    parser.add_argument("node", nargs="?", type=int)
    parser.add_argument("--edges", action="store_true")
    for kind, options in [
        (str, "-m -o --kind --pairs --currents --sets"),
        (int, "-k --dim --steps --walks"),
        (float, "--error --epsilon"),
    ]:
        for option in options.split():
            parser.add_argument(option, type=kind)
    job = parser.parse_args(words)

    def distance(index: ct.Index) -> object:
        measure = job.m or "commute"
        if job.pairs:
            return index.distance(np.loadtxt(job.pairs, dtype=int, ndmin=2), measure=measure)
        if job.edges:
            return index.distance_edges(measure=measure)
        return index.distance_between(job.node, measure=measure)

    commands: dict[str, Callable[[ct.Index], object]] = {
        "info": lambda index: index.info(job.m or ()),
        "distance": distance,
        "nodes": lambda index: index.nodes(job.m),
        "edges": lambda index: index.edge_measures(job.m),
        "nearest": lambda index: index.nearest(job.node),
        "recommend": lambda index: index.recommend(job.node),
        "spectrum": lambda index: index.spectrum(job.k),
        "embed": lambda index: index.embed(job.dim, kind=job.kind),
        "cluster": lambda index: index.cluster(job.k),
        "walk": lambda index: index.walk(job.node, steps=job.steps, walks=job.walks),
        "solve": lambda index: index.solve(job.currents),
        "current": lambda index: index.current(measure=["current", "max_current"]),
        "absorb": lambda index: index.absorb(),
        "augment": lambda index: index.augment(job.k),
        "sparsify": lambda index: index.sparsify(job.epsilon),
        "convert": lambda index: index.convert(job.o),
        "index": lambda index: index.save(job.o),
    }
    ratings = job.command == "recommend"
    return lambda: commands[job.command](ct.Index(graph, error=job.error, sets=job.sets, ratings=ratings))


def timed(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def seconds(way: str, graph: Path, words: list[str]) -> float:
    if way == "python":
        return timed(in_python(graph, words))
    if way == "rust":
        return float(subprocess.check_output([str(BINARIES / "ctd-bench"), "time", str(graph), *words]))
    shell = [str(BINARIES / "ctd") if way == "shell" else way, words[0], str(graph), *words[1:], "-q"]
    return timed(lambda: subprocess.run(shell, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, check=True))


def best(way: str, graph: Path, words: list[str]) -> str:
    runs: list[float] = []
    try:
        while sum(runs) < PATIENCE and len(runs) < 5:
            runs.append(seconds(way, graph, words))
    except subprocess.CalledProcessError as failure:
        if way in WAYS:
            raise SystemExit(failure.stderr.decode() if failure.stderr else str(failure)) from None
        return "-"
    return f"{min(runs):.4f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("graphs", nargs="+", type=os.path.abspath)
    parser.add_argument("--ways", nargs="+", default=WAYS)
    parser.add_argument("--jobs", nargs="+", choices=JOBS, default=JOBS, metavar="JOB", help=" ".join(JOBS))
    arguments = parser.parse_args()
    ways = [way if way in WAYS else os.path.abspath(way) for way in arguments.ways]
    warnings.simplefilter("ignore", ct.Note)
    print("graph", "job", *arguments.ways, sep="\t")
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for graph in map(Path, arguments.graphs):
            write_inputs(graph)
            for name in arguments.jobs:
                figures = [best(way, graph, JOBS[name].split()) for way in ways]
                print(graph.name, name, *figures, sep="\t", flush=True)
        os.chdir(Path(folder).parent)


if __name__ == "__main__":
    main()
