#!/usr/bin/env python3
"""Time every command through the shell, Rust and Python, from the file to the answers.

    cargo build --release --workspace && pip install .
    ctd-bench generate social --nodes 10000 -o social.tsv
    scripts/time_commands.py social.tsv

A graph must be connected, with ids from 0. The shell also starts a process and formats its table.
Each figure is the best of as many runs as fit in half a second.
"""

from __future__ import annotations

import argparse
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import commute_time as ct
import numpy as np

BINARIES = Path(__file__).resolve().parent.parent / "target" / "release"

#: The error allowed where exact answers would take a solve a node.
ROUGH = 0.05
PATIENCE = 0.5


def jobs(graph: Path, folder: Path) -> dict[str, tuple[str, Callable[[], object]]]:
    """Each job's words for the shell, and its call in Python. `ctd-bench time` has it in Rust."""
    half = len(ct.Index(graph)) // 2
    pairs = {count: np.arange(count)[:, None] * half // count + [0, half] for count in (1, 16, 32)}
    for count, rows in pairs.items():
        np.savetxt(folder / f"{count}.txt", rows, fmt="%d")
    (folder / "currents.txt").write_text(f"0 1\n{half} -1\n")
    user = ct.Index(graph, ratings=True).ids[0].removeprefix("L:")

    def exact() -> ct.Index:
        return ct.Index(graph)

    def rough(ratings: bool = False) -> ct.Index:
        return ct.Index(graph, error=ROUGH, ratings=ratings)

    error = f"--error {ROUGH}"
    return {
        "info": ("info", lambda: exact().info()),
        "kirchhoff": (f"info -m kirchhoff {error}", lambda: rough().info("kirchhoff")),
        "pair": ("distance --pairs 1.txt", lambda: exact().distance(pairs[1])),
        "pairs": ("distance --pairs 32.txt", lambda: exact().distance(pairs[32])),
        "hitting": (
            "distance --pairs 16.txt -m hitting",
            lambda: exact().distance(pairs[16], measure="hitting"),
        ),
        "row": (f"distance 0 {error}", lambda: rough().distance_between([0])),
        "edges": (f"distance --edges {error}", lambda: rough().distance_edges()),
        "closeness": (f"nodes -m closeness {error}", lambda: rough().nodes("closeness")),
        "nearest": (f"nearest 0 {error}", lambda: rough().nearest([0])),
        "recommend": (f"recommend {user} {error}", lambda: rough(ratings=True).recommend([user])),
        "spectrum": ("spectrum -k 9", lambda: exact().spectrum(9)),
        "embed": ("embed --dim 8", lambda: exact().embed(8)),
        "sketch": ("embed --dim 32 --kind sketch", lambda: exact().embed(32, kind="sketch")),
        "cluster": ("cluster -k 8", lambda: exact().cluster(8)),
        "walk": ("walk 0 --steps 1000 --walks 1000", lambda: exact().walk(0, steps=1000, walks=1000)),
        "solve": ("solve --currents currents.txt", lambda: exact().solve({0: 1, half: -1})),
        "sparsify": ("sparsify --epsilon 0.5", lambda: exact().sparsify(0.5)),
        "convert": ("convert -o graph.parquet", lambda: exact().convert(folder / "graph.parquet")),
        "index": (f"index -o graph.ctd {error}", lambda: rough().save(folder / "graph.ctd")),
    }


def timed(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def seconds(way: str, name: str, job: tuple[str, Callable[[], object]], graph: Path, folder: Path) -> float:
    if way == "python":
        return timed(job[1])
    if way == "rust":
        call = [BINARIES / "ctd-bench", "time", graph, name, "--into", folder]
        return float(subprocess.check_output([str(word) for word in call]).split()[1])
    command, *words = job[0].split()
    shell = [str(BINARIES / "ctd"), command, str(graph), *words, "-q"]
    return timed(lambda: subprocess.run(shell, cwd=folder, stdout=subprocess.DEVNULL, check=True))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("graphs", nargs="+", type=Path)
    parser.add_argument("--ways", nargs="+", default=["shell", "rust", "python"])
    parser.add_argument("--jobs", nargs="+", help="by default, all")
    arguments = parser.parse_args()
    print("graph", "job", *arguments.ways, sep="\t")
    for graph in map(Path.resolve, arguments.graphs):
        with tempfile.TemporaryDirectory() as folder:
            known = jobs(graph, Path(folder))
            for name in arguments.jobs or known:
                best = []
                for way in arguments.ways:
                    runs: list[float] = []
                    while sum(runs) < PATIENCE and len(runs) < 5:
                        runs.append(seconds(way, name, known[name], graph, Path(folder)))
                    best.append(f"{min(runs):.4f}")
                print(graph.name, name, *best, sep="\t", flush=True)


if __name__ == "__main__":
    main()
