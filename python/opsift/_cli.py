"""The `opsift` command."""

import argparse
import os
import sys
from pathlib import Path

from . import _environment, _library, _plugin, _pytorch
from ._adapter import ensure_built
from ._errors import SetupError
from ._info import info
from ._run.command import Options, UsageError, run

_MEASURES = ["warm", "first", "crowded", "memory"]
# How many words each option of `opsift run` takes up.
_RUN_OPTION_WORDS = {"-h": 1, "--help": 1, "--compare": 1, "--only": 2, "--exclude": 2, "--json": 2}


def main() -> int:
    own_words, python_words = _split_at_program(sys.argv[1:])
    options = _parser().parse_args(own_words)
    options.python_words = python_words
    # What this process inherits would spoil a benchmark's peer, and join two runs' reports.
    _environment.write_choice(None)
    _environment.write_run(None)
    try:
        return int(options.action(options))
    except SetupError as error:
        print(f"opsift: {error}", file=sys.stderr)
        return 1


def _split_at_program(words: list[str]) -> tuple[list[str], list[str]]:
    """The options of `opsift run` end at the first word that is none of them."""
    if words[:1] != ["run"]:
        return words, []
    end = 1
    while end < len(words) and words[end].partition("=")[0] in _RUN_OPTION_WORDS:
        end += _RUN_OPTION_WORDS.get(words[end], 1)
    return words[:end], words[end + (words[end : end + 1] == ["--"]) :]


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="opsift",
        description="Fast select, sort and move operators under unmodified PyTorch programs.",
        allow_abbrev=False,
    )
    parser.add_argument("--version", action="version", version=f"opsift {_library.version()}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    command = commands.add_parser(
        "run",
        help="run a Python program under the plug-in, then report what was served",
        usage="opsift run [OPTION ...] (SCRIPT | -m MODULE | anything that python takes) [ARG ...]",
        description="Runs Python with the plug-in on in it and in the processes that it starts.",
        allow_abbrev=False,
    )
    command.add_argument(
        "--compare", action="store_true", help="check and time each served call against stock"
    )
    for name, effect in ("--only", "serve only"), ("--exclude", "leave to stock"):
        command.add_argument(
            name,
            type=lambda text: text.replace(",", " ").split(),
            action="extend",
            metavar="F,G",
            help=f"{effect} these operator families, which `opsift info` lists",
        )
    command.add_argument("--json", type=Path, metavar="FILE", help="also write the report as JSON")
    command.set_defaults(action=_run, reject=command.error)

    command = commands.add_parser("bench", help="time opsift against stock PyTorch and NumPy")
    command.add_argument("operators", nargs="*", metavar="OP", help="operators (default: all)")
    command.add_argument(
        "-k", "--filter", default="", metavar="TEXT", help="only cases with TEXT in their name"
    )
    command.add_argument(
        "--interface",
        choices=["plugin", "arrays"],
        default="plugin",
        help="time the PyTorch plug-in (default), or the functions on NumPy arrays",
    )
    command.add_argument(
        "--measure",
        choices=_MEASURES,
        action="append",
        help="only warm loops, first calls, a crowded machine or peak memory; may be repeated",
    )
    command.add_argument(
        "--sweep", type=int, metavar="SEED", help="time random cases, and list the worst"
    )
    command.add_argument(
        "--cases", type=int, default=500, metavar="N", help="how many a sweep draws (default: 500)"
    )
    command.add_argument(
        "--chart", type=Path, metavar="JSON", help="time nothing, and print JSON's results as SVG"
    )
    command.add_argument("--device", choices=["cpu", "cuda"], default="cpu", help="(default: cpu)")
    command.add_argument("--threads", type=int, default=2, metavar="N", help="(default: 2)")
    command.add_argument("--json", action="store_true", help="print JSON instead of tables")
    command.set_defaults(action=_bench, reject=command.error)

    command = commands.add_parser("build", help="compile the PyTorch adapter ahead of its use")
    command.set_defaults(action=_build)

    command = commands.add_parser("info", help="show versions, instruction set and adapter")
    command.set_defaults(action=_info)
    return parser


def _run(options: argparse.Namespace) -> int:
    if not options.python_words:
        options.reject("name a script, or a module after -m")
    chosen = Options(options.compare, options.only, options.exclude or [], options.json)
    try:
        return run(options.python_words, chosen)
    except UsageError as error:
        print(f"opsift: {error}", file=sys.stderr)
        return 2


def _bench(options: argparse.Namespace) -> int:
    if options.chart is not None:
        return _chart(options)
    is_plain = options.interface == "plugin" and options.device == "cpu" and options.sweep is None
    measures = options.measure or (_MEASURES if is_plain else ["warm"])
    if not is_plain and set(measures) != {"warm"}:
        options.reject("--interface arrays, --sweep and --device cuda measure only warm loops")
    if options.device == "cuda":
        return _bench_cuda(options)
    if options.threads < 1:
        options.reject("--threads must be at least 1")
    # LLVM's and Intel's idle OpenMP threads otherwise spin for 200 ms, through NumPy's turn.
    os.environ.setdefault("KMP_BLOCKTIME", "5")
    os.environ["OPSIFT_NUM_THREADS"] = str(options.threads)
    on_arrays = options.interface == "arrays"
    _pytorch.installation()
    from ._bench import catalog, command, memory_loops, sweep

    try:
        if options.sweep is None:
            selection = catalog.select(options.operators, options.filter, on_arrays)
        else:
            drawn = sweep.draw_cases(
                options.sweep, options.cases, options.operators, options.threads
            )
    except ValueError as error:
        options.reject(str(error))
    if options.sweep is None:
        loops = memory_loops.select(options.operators, options.filter)
        return command.bench(selection, loops, measures, options.threads, options.json, on_arrays)
    matching = [case for case in drawn if options.filter in case.name]
    return command.sweep(matching, options.threads, options.json)


def _bench_cuda(options: argparse.Namespace) -> int:
    if options.interface != "plugin" or options.sweep is not None:
        options.reject("--device cuda times only the plug-in, on fixed cases")
    _pytorch.installation()
    from ._bench import cuda

    cuda.require_gpu()
    try:
        operators = _plugin.known_names(options.operators, _plugin.operators(), "operator")
    except ValueError as error:
        options.reject(str(error))
    return cuda.bench(operators, options.filter, options.json)


def _chart(options: argparse.Namespace) -> int:
    from ._bench.chart import chart

    try:
        print(chart(options.chart))
    except (OSError, ValueError, LookupError, TypeError) as error:
        options.reject(f"{options.chart} holds no results of `opsift bench --json`: {error!r}")
    return 0


def _build(_: argparse.Namespace) -> int:
    print(ensure_built())
    return 0


def _info(_: argparse.Namespace) -> int:
    print(info())
    return 0
