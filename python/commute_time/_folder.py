"""A folder of Parquet parts that a run can take up again. All of this runs on workers.

A part takes its name only once it is whole, and its footer says what it answers: the job, which is the
graph with the query, and its own pairs.
"""

import json
import os
import re
import uuid
from dataclasses import asdict, dataclass
from hashlib import sha256
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from ._frames import Question
from ._worker import Seat

PART = re.compile(r"part-(\d{6,})\.parquet")

#: Readers of Parquet pass over names that start with a dot or an underscore.
DRAFTS = ".part-*.draft"
FINISHED = "_SUCCESS"

LABEL = b"commute_time"


@dataclass(frozen=True)
class Label:
    """What a part answers."""

    job: str
    pairs: str
    rows: int
    unknown: int


class Done(NamedTuple):
    label: Label
    is_new: bool
    notes: list[str]


@dataclass(frozen=True)
class Folder:
    path: Path
    job: str

    def begin(self, overwrite: bool) -> None:
        """Makes the folder, or checks that it holds nothing but this job's parts."""
        self.path.mkdir(parents=True, exist_ok=True)
        others = []
        for file in self.path.iterdir():
            if file.name.startswith((".", "_")):
                continue
            if not (PART.fullmatch(file.name) and file.is_file()):
                raise _foreign(file)
            label = _label(file)
            if label is not None and label.job != self.job:
                others.append(file)
        if others and not overwrite:
            raise FileExistsError(
                f"{self.path} holds answers for another graph, query or version; "
                "choose another folder, or pass overwrite=True"
            )
        for file in [self.path / FINISHED, *others]:
            file.unlink(missing_ok=True)

    def write(self, partition: Any, number: int, seat: Seat, question: Question) -> Done:
        """Answers `partition`, unless that is done."""
        ends, file = question.ends(partition), self._part(number)
        hashes = pd.util.hash_pandas_object(ends, index=False).to_numpy()
        pairs = sha256(str(ends.dtypes.tolist()).encode() + hashes.tobytes()).hexdigest()
        label = _label(file)
        if label is not None and (label.job, label.pairs) == (self.job, pairs):
            return Done(label, False, [])
        file.unlink(missing_ok=True)
        frame, unknown, notes = question.answer(seat, ends)
        label = Label(self.job, pairs, len(frame), unknown)
        table = pa.Table.from_pandas(frame, preserve_index=False)
        table = table.replace_schema_metadata({LABEL: json.dumps(asdict(label))})
        draft = self.path / DRAFTS.replace("*", uuid.uuid4().hex)
        try:
            with open(draft, "xb") as sink:
                pq.write_table(table, sink)
                sink.flush()
                os.fsync(sink.fileno())
            draft.replace(file)
        finally:
            draft.unlink(missing_ok=True)
        return Done(label, True, notes)

    def finish(self, labels: list[Label]) -> None:
        """Checks that the parts are there, and removes those of a longer list and what lost workers left."""
        for number, label in enumerate(labels):
            if _label(self._part(number)) != label:
                raise OSError(
                    f"{self._part(number)} is not what a worker wrote; "
                    "all workers must see the same folder, and no other run may write to it"
                )
        for file in list(self.path.iterdir()):
            match = PART.fullmatch(file.name)
            if file.match(DRAFTS) or (match and int(match[1]) >= len(labels)):
                file.unlink(missing_ok=True)
        (self.path / FINISHED).touch()

    def _part(self, number: int) -> Path:
        return self.path / f"part-{number:06}.parquet"


def _label(file: Path) -> Label | None:
    """`None` if the part is missing or cut short."""
    try:
        metadata = pq.read_metadata(file).metadata or {}
    except (FileNotFoundError, pa.ArrowInvalid):
        return None
    if LABEL not in metadata:
        raise _foreign(file)
    return Label(**json.loads(metadata[LABEL]))


def _foreign(file: Path) -> FileExistsError:
    return FileExistsError(f"{file} is not a part of an answer; give the answers a folder of their own")
