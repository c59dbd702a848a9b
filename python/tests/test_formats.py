"""Files and objects as other libraries make them. Each gives the graph that it was made from."""

import datetime
import decimal
import uuid

import commute_time as ct
import dask.dataframe
import igraph
import networkx as nx
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from numpy.testing import assert_allclose
from PIL import Image, ImageOps
from scipy import io, sparse

EDGES = pd.DataFrame({"source": [0, 1, 2, 3, 4], "target": [1, 2, 3, 4, 5], "weight": [2.0, 0.5, 4, 1, 8]})
RIGHT = {(u, v): weight for u, v, weight in EDGES.itertuples(index=False)}
GRAPH = nx.from_pandas_edgelist(EDGES, edge_attr=True)
MATRIX = nx.to_numpy_array(GRAPH)
POINTS = np.array([[0, 0], [0.5, 0], [0.01, 0], [0.51, 0]])


def edges(graph, **options):
    index = ct.Index(graph, **options)
    return dict(zip((tuple(sorted(ends)) for ends in index.edges.tolist()), index.weights, strict=True))


def of_igraph():
    return igraph.Graph(list(RIGHT), edge_attrs={"weight": list(RIGHT.values())})


def save_with_coords(path):
    entries = sparse.coo_array(MATRIX)
    np.savez(path, format=b"coo", shape=entries.shape, data=entries.data, coords=entries.coords)


def drop_extensions(path):
    EDGES.to_parquet(path, partition_cols=["source"])
    for part in path.rglob("*.parquet"):
        part.rename(part.with_suffix(""))
    (path / "README").write_text("edges")


WRITERS = {
    "pandas.csv": EDGES.to_csv,
    "indexed.csv": EDGES.set_index("target").to_csv,
    "numbered.csv": pd.DataFrame(EDGES.to_numpy()).to_csv,
    "g.csv.zip": EDGES.to_csv,
    "g.csv.tar.xz": EDGES.to_csv,
    "savetxt.txt": lambda path: np.savetxt(path, EDGES[["weight", "target", "source"]], header="w,to,from"),
    "bare.txt": lambda path: np.savetxt(path, MATRIX),
    "adjacency.csv": nx.to_pandas_adjacency(GRAPH).to_csv,
    "adjacency.parquet": pd.DataFrame(MATRIX).rename(columns=str).to_parquet,
    "fortran.npy": lambda path: np.save(path, np.asfortranarray(np.triu(MATRIX), np.float16)),
    "one.npz": lambda path: np.savez_compressed(path, MATRIX),
    "coords.npz": save_with_coords,
    "brotli.parquet": lambda path: EDGES.to_parquet(path, compression="brotli"),
    "range.parquet": EDGES[["target", "weight"]].rename_axis("source").to_parquet,
    "two-levels.parquet": EDGES.set_index(["source", "target"]).to_parquet,
    "shuffled.parquet": EDGES.set_axis(["a", "b", "w"], axis=1).iloc[[3, 0, 4, 1, 2]].to_parquet,
    "partitions": lambda path: EDGES.assign(note="a/b").to_parquet(path, partition_cols=["note", "weight"]),
    "bare-parts": drop_extensions,
    "dask": lambda path: dask.dataframe.from_pandas(EDGES, npartitions=2).to_parquet(path),
    "polars": lambda path: pl.from_pandas(EDGES).write_parquet(path, partition_by="target"),
    "networkx.graphml": lambda path: nx.write_graphml(GRAPH, path),
    "networkx.gml": lambda path: nx.write_gml(GRAPH, path),
    "networkx.net": lambda path: nx.write_pajek(GRAPH, path),
    "igraph.gml": lambda path: of_igraph().write_gml(str(path)),
}


@pytest.mark.filterwarnings("ignore:ids in float form")
@pytest.mark.parametrize("name", WRITERS)
def test_files(name, tmp_path):
    WRITERS[name](tmp_path / name)
    assert edges(tmp_path / name) == RIGHT


def test_matrix_market_counts_from_one(tmp_path):
    io.mmwrite(tmp_path / "g.mtx", sparse.coo_array(MATRIX), symmetry="general")
    assert edges(tmp_path / "g.mtx") == {(u + 1, v + 1): weight for (u, v), weight in RIGHT.items()}


OBJECTS = {
    "indexed": lambda: EDGES.set_index("source"),
    "series": lambda: EDGES.set_index(["source", "target"]).weight,
    "reset": lambda: EDGES.set_axis(["a", "b", "w"], axis=1).iloc[::-1].reset_index(),
    "blank column": lambda: EDGES.assign(length=np.nan, when=pd.Timestamp(2020, 1, 1)).iloc[:, ::-1],
    "nullable": lambda: EDGES.convert_dtypes(),
    "records": lambda: EDGES.to_records(),
    "polars": lambda: pl.from_pandas(EDGES).with_row_index(),
    "lazy": lambda: pl.from_pandas(EDGES).lazy(),
    "stacked": lambda: pd.DataFrame(MATRIX).stack().rename("weight"),
    "concatenated": lambda: pd.concat([EDGES[:2], EDGES[2:]], keys=[5, 6]).set_axis(["a", "b", "w"], axis=1),
    "view": lambda: nx.Graph([(*ends, {"length": 1 / w}) for ends, w in RIGHT.items()]).edges(data="length"),
    "arrow": lambda: pa.Table.from_pandas(EDGES),
    "dask": lambda: dask.dataframe.from_pandas(EDGES, npartitions=2),
    "adjacency": lambda: nx.to_pandas_adjacency(GRAPH).iloc[::-1],
    "bare": lambda: pd.DataFrame(MATRIX),
    "masked": lambda: np.ma.masked_equal(np.where(MATRIX, MATRIX, 99), 99),
    "igraph": of_igraph,
}


@pytest.mark.parametrize("name", OBJECTS)
def test_objects(name):
    assert edges(OBJECTS[name]()) == RIGHT


def test_a_table_has_the_same_rules_in_any_form(tmp_path):
    def forms(table):
        table.to_csv(tmp_path / "g.csv", index=False)
        table.to_parquet(tmp_path / "g.parquet")
        return table, table.to_dict("list"), pl.from_pandas(table), tmp_path / "g.csv", tmp_path / "g.parquet"

    gephi = pd.DataFrame({"Source": ["a", "b"], "Target": ["b", "a"], "Type": "Undirected", "Weight": [1, 2]})
    dated = pd.DataFrame({"on": pd.to_datetime(["2020-01-01", "2021-01-01"]), "x": [1, 2], "y": [2, 3]})
    for table, right in ((gephi, {("a", "b"): 3}), (dated, {(1, 2): 1, (2, 3): 1})):
        assert [edges(form) for form in forms(table)] == [right] * 5
    arcs = gephi.assign(Target=["b", "c"], Type="Directed")
    unnamed = pd.DataFrame({"line": ["k", "l"], "here": ["x", "y"], "there": ["y", "z"], "km": [1, 2]})
    for table, question in ((arcs, "directed=False"), (unnamed, "pass columns")):
        for form in forms(table):
            with pytest.raises(ValueError, match=question):
                ct.Index(form)


def test_parquets_other_types(tmp_path):
    ids = [uuid.UUID(int=n) for n in (1, 2**127, 3)]
    columns = {
        "source": pa.array([id.bytes for id in ids[:2]], pa.uuid()),
        "target": pa.array([id.bytes for id in ids[1:]], pa.uuid()),
        "weight": [decimal.Decimal("1.25"), decimal.Decimal("4")],
        "seen": [datetime.date(2020, 1, 1), None],
        "tags": [["a"], []],
    }
    pq.write_table(pa.table(columns), tmp_path / "g.parquet")
    index = ct.Index(tmp_path / "g.parquet")
    assert (index.ids.tolist(), index.weights.tolist()) == (list(map(str, ids)), [1.25, 4])

    pq.write_table(pa.table({"u": ["7.0", "7"], "v": ["7", None]}), tmp_path / "g.parquet")
    with pytest.raises(ValueError, match="row 2: the id in column 2 is null"):
        ct.Index(tmp_path / "g.parquet")
    assert edges({"u": ["7.0"], "v": ["7"]}) == {("7", "7.0"): 1}


@pytest.mark.parametrize(
    ("log", "name"), [("_delta_log/0.json", "Delta"), ("metadata/v1.metadata.json", "Iceberg")]
)
def test_a_table_with_versions_is_refused(log, name, tmp_path):
    (tmp_path / log).parent.mkdir()
    (tmp_path / log).touch()
    EDGES.to_parquet(tmp_path / "data", partition_cols=["source"])
    for folder in (tmp_path, tmp_path / "data"):
        with pytest.raises(ValueError, match=name):
            ct.Index(folder)


@pytest.mark.filterwarnings("ignore:not taken as coordinates")
def test_embeddings(tmp_path):
    table = pd.DataFrame(
        {"doc_id": [0, 10, 20, 30], "year": [1, 2, 30, 40], "vector": list(POINTS.astype("f2"))}
    )
    table.to_parquet(tmp_path / "lists.parquet", row_group_size=3)
    pl.DataFrame({"vector": POINTS}).write_parquet(tmp_path / "arrays.parquet")
    flat = pd.DataFrame(POINTS, pd.Index([0, 10, 20, 30], name="cell"), ["x", "y"])
    flat.to_parquet(tmp_path / "flat.parquet")
    for points in (table, flat, pl.DataFrame({"vector": POINTS.tolist()}), *tmp_path.iterdir()):
        assert set(edges(points, knn=1)) == {(0, 2), (1, 3)}

    for vectors, message in (
        ([[1.0], [1.0, 2]], "row 2: .* 2 coordinates"),
        ([[1.0], None], "row 2: .* null"),
    ):
        pq.write_table(pa.table({"vector": vectors}), tmp_path / "bad.parquet")
        with pytest.raises(ValueError, match=message):
            ct.Index(tmp_path / "bad.parquet", knn=1)


PIXELS = np.random.default_rng(0).integers(0, 256, (2, 3, 3), np.uint8).repeat(8, axis=0).repeat(8, axis=1)


def test_an_image_is_the_same_as_a_file_or_an_array(tmp_path):
    Image.fromarray(PIXELS).save(tmp_path / "p.png")
    np.save(tmp_path / "p.npy", np.asfortranarray(PIXELS))
    right = ct.Index(tmp_path / "p.png", sigma=90).weights
    for image in (PIXELS, PIXELS.astype(np.uint16) * 257, Image.open(tmp_path / "p.png"), tmp_path / "p.npy"):
        assert_allclose(ct.Index(image, sigma=90).weights, right)
    assert_allclose(ct.Index(PIXELS / 255).weights, ct.Index(PIXELS).weights)
    grey = np.array([[0, 3, np.nan]])
    assert edges(grey, format="image", sigma=3) == pytest.approx({("0:0", "0:1"): np.exp(-1)})


@pytest.mark.filterwarnings("ignore:the photograph was turned")
@pytest.mark.parametrize(("mode", "orientation"), [("L", 1), ("CMYK", 1), *(("RGB", n) for n in range(1, 9))])
def test_a_jpeg_is_read_as_a_viewer_shows_it(mode, orientation, tmp_path):
    exif, path = Image.Exif(), tmp_path / "photo.jpg"
    exif[0x0112] = orientation
    picture = Image.fromarray(PIXELS).convert(mode)
    picture.save(path, exif=exif, quality=100, subsampling=0, progressive=orientation == 2)
    shown = ct.Index(ImageOps.exif_transpose(Image.open(path)), sigma=200)
    found = ct.Index(path, sigma=200)
    assert found.ids.tolist() == shown.ids.tolist()
    assert_allclose(found.weights, shown.weights, atol=0.02)

    path.write_bytes(path.read_bytes()[:-20])
    with pytest.raises(ValueError, match="not valid JPEG"):
        ct.Index(path)
