#!/usr/bin/env python3
"""Time ctd beside the fastest solver that a Python user could wire up, from a file to the answers.

    cargo build --release --workspace
    pip install numpy pandas scipy scikit-sparse apxchol    # scikit-sparse needs SuiteSparse
    scripts/compare_peers.py pairs road social

pairs   1,024 exact resistances
sketch  100,000 resistances within 5%, for which a plain projection needs 800 columns
eigen   the 16 lowest eigenvalues after zero

The peer is CHOLMOD on planar graphs and apxchol on the others. It does 32 of its solves, and that
part of its time is scaled to the whole job. ctd does the whole job as one process.
"""

from __future__ import annotations

import argparse
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse import csgraph, linalg

Floats = NDArray[np.float64]
Pairs = NDArray[np.int64]

BINARIES = Path(__file__).resolve().parent.parent / "target" / "release"
PEERS = {"raster": "CHOLMOD", "road": "CHOLMOD", "mesh": "apxchol", "social": "apxchol", "knn": "apxchol"}
SAMPLE = 32
EIGENVALUES = 16


class Peer:
    """Reads a graph, renumbers it for locality and prepares a solver, timing all of that."""

    def __init__(self, name: str, path: Path, residual: float) -> None:
        self.started = time.perf_counter()
        edges = pd.read_csv(path, sep="\t")
        u, v = (edges[end].to_numpy(np.int32) for end in ("source", "target"))
        self.weights = edges["weight"].to_numpy(float)
        self.nodes = int(max(u.max(), v.max())) + 1
        pattern = sparse.csr_array((self.weights, (u, v)), shape=(self.nodes, self.nodes))
        order = csgraph.reverse_cuthill_mckee((pattern + pattern.T).tocsr(), symmetric_mode=True)
        self.place = np.argsort(order).astype(np.int32)
        self.ends = self.place[u], self.place[v]
        half = sparse.csc_array((self.weights, self.ends), shape=pattern.shape)
        self.solve = prepare(name, sparse.csc_array(csgraph.laplacian(half + half.T)), residual)
        self.prepared = time.perf_counter()

    def seconds(self, scale: float) -> float:
        """The time so far, with what came after the preparation multiplied by `scale`."""
        return self.prepared - self.started + scale * (time.perf_counter() - self.prepared)


def prepare(name: str, laplacian: sparse.csc_array, residual: float) -> Callable[[Floats], Floats]:
    """A function from columns of currents to columns of potentials."""
    if name == "CHOLMOD":
        from sksparse.cholmod import cho_factor

        laplacian[0, 0] += 1  # Grounding one node changes no potential difference.
        factor = cho_factor(laplacian, order="amd")
        return lambda currents: np.asarray(factor.solve(np.asfortranarray(currents)))

    from apxchol import factorize

    solver = factorize(laplacian, keep_factor=False)
    return lambda currents: np.array([solver.solve(b.copy(), rtol=residual).x for b in currents.T]).T


def run_ctd(*words: object) -> tuple[Floats, float]:
    """The last column that ctd prints, and the seconds that it takes."""
    started = time.perf_counter()
    table = subprocess.check_output([str(BINARIES / "ctd"), *map(str, words), "-q"], text=True)
    seconds = time.perf_counter() - started
    return np.array([float(row.rsplit("\t", 1)[1]) for row in table.splitlines()[1:]]), seconds


def resistances(path: Path, pairs: Pairs, *options: str) -> tuple[Floats, float]:
    listed = path.with_name("pairs.txt")
    np.savetxt(listed, pairs, fmt="%d")
    return run_ctd("distance", path, "--pairs", listed, "-m", "resistance", *options)


def race_pairs(name: str, path: Path, pairs: Pairs) -> tuple[float, float, float]:
    ours, seconds = resistances(path, pairs[:1024])
    peer = Peer(name, path, residual=1e-3)
    (u, v), columns = peer.place[pairs[:SAMPLE]].T, np.arange(SAMPLE)
    currents = np.zeros((peer.nodes, SAMPLE), order="F")
    currents[u, columns], currents[v, columns] = 1, -1
    potentials = peer.solve(currents)
    theirs = potentials[u, columns] - potentials[v, columns]
    return seconds, peer.seconds(1024 / SAMPLE), float(np.abs(ours[:SAMPLE] / theirs - 1).max())


def race_sketch(name: str, path: Path, pairs: Pairs) -> tuple[float, float, float]:
    ours, seconds = resistances(path, pairs, "--method", "sketch")
    exact, _ = resistances(path, pairs[:128])
    peer, random = Peer(name, path, residual=3e-2), np.random.default_rng(0)
    roots, currents = np.sqrt(peer.weights), np.empty((peer.nodes, SAMPLE), order="F")
    for column in currents.T:
        flows = np.where(random.integers(2, size=len(roots), dtype=bool), roots, -roots)
        entering, leaving = (np.bincount(end, flows, peer.nodes) for end in peer.ends)
        column[:] = entering - leaving
    points = peer.solve(currents)[peer.place[pairs]]
    np.square(points[:, 0] - points[:, 1]).mean(axis=1)
    return seconds, peer.seconds(800 / SAMPLE), float(np.sqrt(np.mean((ours[:128] / exact - 1) ** 2)))


def race_eigen(name: str, path: Path, _pairs: Pairs) -> tuple[float, float, float]:
    ours, seconds = run_ctd("spectrum", path, "-k", EIGENVALUES + 1)
    peer = Peer(name, path, residual=1e-4)

    def inverse(x: Floats) -> Floats:
        y = peer.solve((x - x.mean()).reshape(-1, 1)).ravel()
        return y - float(y.mean())

    operator = linalg.LinearOperator((peer.nodes, peer.nodes), inverse, dtype=float)
    largest = linalg.eigsh(operator, EIGENVALUES, tol=1e-4, return_eigenvectors=False).max()
    # Only the first is compared, since ARPACK misses copies of repeated eigenvalues.
    return seconds, peer.seconds(1), float(abs(ours[1] * largest - 1))


RACES = {"pairs": race_pairs, "sketch": race_sketch, "eigen": race_eigen}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("job", choices=RACES)
    parser.add_argument("families", nargs="+", choices=PEERS)
    parser.add_argument("--nodes", type=int, default=1_000_000)
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()

    print("job\tfamily\tpeer\tctd_seconds\tpeer_seconds\tratio\terror")
    for family in args.families:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "graph.tsv")
            size = ["--nodes", str(args.nodes), "--seed", str(args.seed)]
            subprocess.check_call([str(BINARIES / "ctd-bench"), "generate", family, *size, "-o", str(path)])
            nodes = int(run_ctd("info", path)[0][0])
            pairs = np.random.default_rng(args.seed).integers(nodes, size=(100_000, 2))
            ours, theirs, error = RACES[args.job](PEERS[family], path, pairs[pairs[:, 0] != pairs[:, 1]])
        figures = f"{ours:.2f}\t{theirs:.2f}\t{theirs / ours:.1f}\t{error:.1e}"
        print(f"{args.job}\t{family}\t{PEERS[family]}\t{figures}", flush=True)


if __name__ == "__main__":
    main()
