"""What the compiled module needs for a call: the threads to use, and where its news goes."""

import operator
import os
import sys
import warnings
from contextvars import ContextVar
from dataclasses import dataclass
from types import FrameType

from ._types import Progress

MAX_THREADS = 4096

#: Takes the notes in place of warnings, in a task on a cluster.
KEPT_NOTES: ContextVar[list[str] | None] = ContextVar("KEPT_NOTES", default=None)


class Note(UserWarning):
    """A remark that the command line would print, such as a doubt about the input or a long wait."""


def note(text: str) -> None:
    """Warns, at the first line on the stack that is not this package's."""
    if (kept := KEPT_NOTES.get()) is not None:
        return kept.append(text)
    frame: FrameType | None = sys._getframe()
    level, package = 1, os.path.dirname(__file__)
    while frame is not None and os.path.dirname(frame.f_code.co_filename) == package:
        frame, level = frame.f_back, level + 1
    warnings.warn(text, Note, stacklevel=level)


def count(name: str, value: int, most: int = 2**32 - 1, least: int = 1) -> int:
    """`value`, if it is a whole number within the limits."""
    if not least <= operator.index(value) <= most:
        raise ValueError(f"{name} must be from {least} to {most}, not {value}")
    return operator.index(value)


@dataclass(frozen=True)
class Call:
    """The compiled module calls these methods on the thread that called it."""

    #: 0 stands for one on each core.
    threads: int = 0
    progress: Progress | None = None
    #: On a cluster, the `_native.Shift` that says which part of the query to do.
    shift: object = None

    @classmethod
    def on(cls, threads: int | None, progress: Progress | None = None) -> "Call":
        return cls(0 if threads is None else count("threads", threads, MAX_THREADS), progress)

    def note(self, text: str) -> None:
        note(text)

    def advance(self, task: str, done: int, steps: int) -> None:
        if self.progress is not None:
            self.progress(task, done, steps)
