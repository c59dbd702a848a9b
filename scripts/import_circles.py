#!/usr/bin/env python3
"""Fails if some Rust files of a crate import each other in a circle.

An import leads to the file that defines the name, past any re-export.
"""

import re
import sys
from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

Module = tuple[str, ...]
USE = re.compile(r"^ *(pub(?:\(\w+\))? )?use ([^;]+);", re.MULTILINE)


def paths(tree: str, prefix: Module = ()) -> Iterator[Module]:
    """Each path in the tree of a `use`, such as `a::{b, c::d}`."""
    head, brace, rest = tree.partition("{")
    prefix += tuple(re.findall(r"\w+", head.split(" as ")[0]))
    if not brace:
        yield prefix
        return
    depth, start = 0, 0
    for place, char in enumerate(rest):
        depth += (char == "{") - (char == "}")
        if (char == "," and depth == 0) or depth < 0:
            yield from paths(rest[start:place], prefix) if rest[start:place].strip() else ()
            start = place + 1


class Crate:
    def __init__(self, folder: Path) -> None:
        self.imports: dict[Module, list[Module]] = {}
        self.exports: dict[Module, list[Module]] = {}
        for file in folder.rglob("*.rs"):
            *parents, name = file.relative_to(folder).with_suffix("").parts
            if name in ("main", "tests"):
                continue
            module = (*parents, *[name][: name not in ("lib", "mod")])
            uses = USE.findall(file.read_text().split("#[cfg(test)]\nmod tests {")[0])
            self.imports[module] = [path for public, tree in uses if not public for path in paths(tree)]
            self.exports[module] = [path for public, tree in uses if public for path in paths(tree)]

    def home(self, module: Module, path: Module, passed: tuple[Module, ...] = ()) -> Module | None:
        """The module that defines what `path` names in `module`; none if another crate does."""
        if path[0] not in ("crate", "super", "self") and (*module, path[0]) not in self.imports:
            return None
        for name in path:
            if name in ("crate", "super", "self"):
                module = {"crate": (), "super": module[:-1], "self": module}[name]
            elif (*module, name) in self.imports:
                module = (*module, name)
            else:
                known = [path for path in self.exports[module] + self.imports[module] if path[-1] == name]
                is_passed_on = known and module not in passed
                return self.home(module, known[0], (*passed, module)) if is_passed_on else module
        return module

    def circle(self) -> list[Module]:
        homes = {own: {self.home(own, path) for path in used} for own, used in self.imports.items()}
        graph = {
            own: [home for home in used if home is not None and home != own] for own, used in homes.items()
        }
        try:
            TopologicalSorter(graph).prepare()
        except CycleError as error:
            return list(reversed(error.args[1]))
        return []


if __name__ == "__main__":
    circles = {
        folder.parent.name: Crate(folder).circle()
        for folder in Path(__file__).parents[1].glob("crates/*/src")
    }
    lines = [
        f"{name}: {' → '.join('::'.join(m) or 'lib' for m in found)}"
        for name, found in circles.items()
        if found
    ]
    sys.exit("\n".join(lines) or None)
