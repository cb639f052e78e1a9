"""Runs clang-tidy on each C file of a CMake build once, and on each instruction set's vector layer.

usage: tidy.py BUILD [REGEX...]
The build compiles kernels up to 12 times over, and analysing every copy would find little more.
A REGEX narrows the run to the files whose paths match.
"""

import json
import os
import re
import sys
from pathlib import Path

# Its loops reach most of the vector layer.
VECTOR_SAMPLE = "src/cpu/order/quicksort/quicksort.c"
GCC_ONLY_OPTIONS = re.compile(
    "-fno-(tree-loop-distribute-patterns|unswitch-loops|split-loops|version-loops-for-strides)"
)


def setting(entry, name):
    found = re.search(rf"-D{name}=(\w+)", entry["command"])
    return found[1] if found else None


def is_wanted(entry):
    return setting(entry, "KEY_BITS") in (None, "32") and (
        setting(entry, "ISA") in (None, "portable") or entry["file"].endswith(VECTOR_SAMPLE)
    )


def for_neon(portable):
    command = re.sub(r"(-DISA[=_])portable", r"\1neon", portable["command"])
    return {**portable, "command": f"{command} --target=aarch64-linux-gnu"}


def main(build, *patterns):
    everything = json.loads(Path(build, "compile_commands.json").read_text())
    entries = list(filter(is_wanted, everything))
    if missed := {entry["file"] for entry in everything} - {entry["file"] for entry in entries}:
        sys.exit(f"no configuration was chosen for {', '.join(sorted(missed))}")
    samples = {setting(e, "ISA"): e for e in entries if e["file"].endswith(VECTOR_SAMPLE)}
    if "neon" not in samples:
        entries.append(for_neon(samples["portable"]))

    chosen = Path(build, "tidy")
    chosen.mkdir(exist_ok=True)
    commands = GCC_ONLY_OPTIONS.sub("", json.dumps(entries, indent=1))
    (chosen / "compile_commands.json").write_text(commands)
    # The commands are GCC's, and may name warnings that Clang lacks.
    options = ["-quiet", "-extra-arg=-Wno-unknown-warning-option", "-p", str(chosen)]
    os.execvp("run-clang-tidy", ["run-clang-tidy", *options, *patterns])


if __name__ == "__main__":
    main(*sys.argv[1:])
