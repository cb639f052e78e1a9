"""Checks the structure of the sources, and prints each breach of these rules.

usage: layers.py

- A file under src/ includes only its own layer and those that MAY_INCLUDE gives it.
- Under src/, includes form no circle, among files or among folders. A .c and its .h are one file.
- No folder in the repository has more than MOST_SOURCES sources.
"""

import re
import subprocess
import sys
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise
from pathlib import Path, PurePath
from typing import NamedTuple

ROOT = Path(__file__).resolve().parent.parent
SRC = ROOT / "src"

# The entries of src/, lowest first. Operators reach a back end only through device.h.
MAY_INCLUDE: dict[str, set[str]] = {
    "core": set(),
    "device.h": {"core"},
    "cpu": {"core", "device.h"},
    "cuda": {"core", "device.h"},
    "device.c": {"core", "device.h", "cpu", "cuda"},
    "ops": {"core", "device.h"},
}
MOST_SOURCES = 17
SOURCE_SUFFIXES = {".c", ".cpp", ".cu", ".py"}
INCLUDE = re.compile(r'^\s*#\s*include\s*["<]([^">]+)[">]', re.MULTILINE)


class Include(NamedTuple):
    """Both paths are relative to src/."""

    source: PurePath
    header: PurePath

    def __str__(self) -> str:
        return f"src/{self.source} includes {self.header}"


def repository_files() -> list[Path]:
    """Those that git tracks, and new ones that it does not ignore."""
    command = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    names = subprocess.check_output(command, cwd=ROOT, text=True).split("\0")
    return sorted(path for name in set(names) if (path := ROOT / name).is_file())


def includes_of(source: Path) -> Iterator[Include]:
    """Those of other files under src/, which are looked for as the compiler does."""
    for name in INCLUDE.findall(source.read_text()):
        candidates = ((folder / name).resolve() for folder in (source.parent, SRC))
        header = next(filter(Path.is_file, candidates), None)
        if header and header.is_relative_to(SRC):
            yield Include(source.relative_to(SRC), header.relative_to(SRC))


def layer_breaches(includes: list[Include]) -> Iterator[str]:
    for include in includes:
        layer, included = include.source.parts[0], include.header.parts[0]
        if layer not in MAY_INCLUDE:
            yield f"src/{layer} is in no layer: add it to MAY_INCLUDE in tools/layers.py"
        elif included != layer and included not in MAY_INCLUDE[layer]:
            yield f"{include}, but {layer} may not include {included}"


def file_of(path: PurePath) -> str:
    """device.c and device.h are layers of their own, with the back ends between them."""
    return str(path) if len(path.parts) == 1 else str(path.with_suffix(""))


def folder_of(path: PurePath) -> str:
    return str(path) if len(path.parts) == 1 else f"{path.parent}/"


def circles(includes: list[Include], node_of: Callable[[PurePath], str]) -> Iterator[str]:
    """Describes circles, cutting each one that it finds, until none is left."""
    edges: dict[str, dict[str, Include]] = defaultdict(dict)
    for include in includes:
        source, header = node_of(include.source), node_of(include.header)
        if source != header:
            edges[source].setdefault(header, include)
    while True:
        try:
            TopologicalSorter(edges).prepare()
            return
        except CycleError as error:
            nodes = error.args[1][::-1]
        steps = "".join(f"\n    {edges[source][header]}" for source, header in pairwise(nodes))
        yield f"a circle of includes, {' -> '.join(nodes)}:{steps}"
        del edges[nodes[0]][nodes[1]]


def crowded_folders(files: list[Path]) -> Iterator[str]:
    counts = Counter(path.parent for path in files if path.suffix in SOURCE_SUFFIXES)
    for folder, count in counts.items():
        if count > MOST_SOURCES:
            yield f"{folder.relative_to(ROOT)}/ has {count} sources, more than {MOST_SOURCES}"


def main() -> int:
    files = repository_files()
    sources = [path for path in files if path.is_relative_to(SRC)]
    includes = [include for source in sources for include in includes_of(source)]
    breaches = [
        *layer_breaches(includes),
        *circles(includes, file_of),
        *circles(includes, folder_of),
        *crowded_folders(files),
    ]
    for breach in dict.fromkeys(breaches):
        print(breach)
    return bool(breaches)


if __name__ == "__main__":
    sys.exit(main())
