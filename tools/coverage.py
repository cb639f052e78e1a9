"""Reports the line coverage of src/ in a build with OPSIFT_COVERAGE, and fails below the goal.

usage: coverage.py BUILD_DIRECTORY

A line that is compiled for several instruction sets or key widths counts once.
"""

import json
import subprocess
import sys
from collections import Counter, defaultdict
from pathlib import Path

GOAL = 0.95
SOURCES = Path(__file__).resolve().parent.parent / "src"


def line_counts(build: Path) -> dict[Path, Counter[int]]:
    notes = [str(path) for path in build.rglob("*.gcno")]
    command = ["gcov", "--json-format", "--stdout", *notes]
    counts: dict[Path, Counter[int]] = defaultdict(Counter)
    for report in subprocess.check_output(command, text=True).splitlines():
        for file in json.loads(report)["files"]:
            lines = counts[(build / file["file"]).resolve()]
            for line in file["lines"]:
                lines[line["line_number"]] += line["count"] > 0
    return {path: lines for path, lines in counts.items() if path.is_relative_to(SOURCES)}


def main() -> int:
    total = missed = 0
    for path, lines in sorted(line_counts(Path(sys.argv[1])).items()):
        numbers = sorted(number for number, count in lines.items() if count == 0)
        if numbers:
            print(f"{path.relative_to(SOURCES.parent)}: not run:", *numbers)
        total += len(lines)
        missed += len(numbers)
    share = 1 - missed / total
    print(f"{total - missed} of {total} lines run: {share:.1%}, and the goal is {GOAL:.0%}")
    return share < GOAL


if __name__ == "__main__":
    sys.exit(main())
