"""The `opsift` command."""

import argparse
import sys
from pathlib import Path

from . import _environment, _library
from ._adapter import ensure_built
from ._bench import options as bench_options
from ._errors import SetupError
from ._info import info
from ._run.command import Options, UsageError, run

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

    bench_options.add_command(commands)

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


def _build(_: argparse.Namespace) -> int:
    print(ensure_built())
    return 0


def _info(_: argparse.Namespace) -> int:
    print(info())
    return 0
