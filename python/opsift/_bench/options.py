"""The command line of `opsift bench`.

Every `opsift` command imports this module, so it imports PyTorch and NumPy only once a benchmark
runs. By then it has set the environment variables that they read as they load.
"""

import argparse
import os
from pathlib import Path

from .. import _library, _plugin, _pytorch

_MEASURES = ["warm", "first", "crowded", "memory"]
_CORES = "cores"
_THREADS, _MODELLED_CORES = 2, 32
# Under OPSIFT_ISA=avx2 these hold the peers to AVX2 too. NumPy's names differ between its releases,
# and it ignores those that it does not know. Highway has a function instead.
_AT_MOST_AVX2 = {
    "ATEN_CPU_CAPABILITY": "avx2",
    "NPY_DISABLE_CPU_FEATURES": "X86_V4 AVX512F AVX512CD AVX512_SKX AVX512_CLX AVX512_CNL "
    "AVX512_ICL AVX512_SPR",
    "OPENCV_CPU_DISABLE": "AVX512-SKX,AVX512-CLX,AVX512-ICL",
    "OPENCV_IPP": "avx2",
    "ARROW_USER_SIMD_LEVEL": "AVX2",
}


def add_command(commands: "argparse._SubParsersAction[argparse.ArgumentParser]") -> None:
    """Add `bench`. Its parsed options have an `action`, which takes them and gives the status."""
    command = commands.add_parser("bench", help="time opsift against PyTorch, NumPy and others")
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
        choices=[*_MEASURES, _CORES],
        action="append",
        help="only warm loops, first calls, a crowded machine or peak memory; may be repeated. "
        "Or cores, alone, for a model of many cores",
    )
    command.add_argument(
        "--sweep", type=int, metavar="SEED", help="time random cases, and list the worst"
    )
    command.add_argument(
        "--cases", type=int, default=500, metavar="N", help="how many a sweep draws (default: 500)"
    )
    command.add_argument(
        "--programs",
        action="store_true",
        help="time whole programs on real libraries; each OP then names a program",
    )
    command.add_argument(
        "--chart", type=Path, metavar="JSON", help="time nothing, and print JSON's results as SVG"
    )
    command.add_argument("--device", choices=["cpu", "cuda"], default="cpu", help="(default: cpu)")
    command.add_argument(
        "--threads",
        type=int,
        metavar="N",
        help=f"(default: {_THREADS}, or {_MODELLED_CORES} for the model)",
    )
    command.add_argument("--json", action="store_true", help="print JSON instead of tables")
    command.set_defaults(action=_bench, reject=command.error)


def _bench(options: argparse.Namespace) -> int:
    if options.chart is not None:
        return _chart(options)
    is_model = _CORES in (options.measure or ())
    if options.threads is None:
        options.threads = _MODELLED_CORES if is_model else _THREADS
    if options.threads < 1:
        options.reject("--threads must be at least 1")
    has_all_measures = (
        options.interface == "plugin" and options.device == "cpu" and options.sweep is None
    )
    if options.programs and (options.measure or options.filter or not has_all_measures):
        options.reject("--programs goes only with programs' names, --threads and --json")
    if is_model:
        return _cores(options)
    measures = options.measure or (_MEASURES if has_all_measures else ["warm"])
    if not has_all_measures and set(measures) != {"warm"}:
        options.reject("--interface arrays, --sweep and --device cuda measure only warm loops")
    if options.device == "cuda":
        return _cuda(options)
    # LLVM's and Intel's idle OpenMP threads otherwise spin for 200 ms, through NumPy's turn.
    os.environ.setdefault("KMP_BLOCKTIME", "5")
    os.environ["OPSIFT_NUM_THREADS"] = str(options.threads)
    if os.environ.get("OPSIFT_ISA") == _library.isa() == "avx2":
        for name, value in _AT_MOST_AVX2.items():
            os.environ.setdefault(name, value)
    _pytorch.installation()  # raises a SetupError if PyTorch is missing
    if options.programs:
        return _programs(options)
    return _fixed(options, measures) if options.sweep is None else _sweep(options)


def _fixed(options: argparse.Namespace, measures: list[str]) -> int:
    from . import catalog, command

    on_arrays = options.interface == "arrays"
    try:
        entries = catalog.find_entries(options.operators, options.filter, on_arrays)
    except ValueError as error:
        options.reject(str(error))
    loops = catalog.find_memory_loops(options.operators, options.filter)
    return command.run_fixed(entries, loops, measures, options.threads, options.json, on_arrays)


def _programs(options: argparse.Namespace) -> int:
    from . import catalog, command

    try:
        programs = catalog.find_programs(options.operators)
    except ValueError as error:
        options.reject(str(error))
    return command.run_programs(programs, options.threads, options.json)


def _cores(options: argparse.Namespace) -> int:
    if set(options.measure) != {_CORES} or options.device != "cpu" or options.sweep is not None:
        options.reject("--measure cores goes with no other measure, --sweep or --device cuda")
    _pytorch.installation()
    from . import catalog, command

    try:
        entries = catalog.find_many_core_entries(options.operators, options.filter)
    except ValueError as error:
        options.reject(str(error))
    return command.run_cores(entries, options.threads, options.json)


def _sweep(options: argparse.Namespace) -> int:
    from . import command
    from .measuring import sweep

    try:
        drawn = sweep.draw_cases(options.sweep, options.cases, options.operators, options.threads)
    except ValueError as error:
        options.reject(str(error))
    matching = [case for case in drawn if options.filter in case.name]
    return command.run_sweep(matching, options.threads, options.json)


def _cuda(options: argparse.Namespace) -> int:
    if options.interface != "plugin" or options.sweep is not None:
        options.reject("--device cuda times only the plug-in, on fixed cases")
    _pytorch.installation()
    from . import command
    from .measuring import cuda

    cuda.require_gpu()
    try:
        operators = _plugin.known_names(options.operators, _plugin.operators(), "operator")
    except ValueError as error:
        options.reject(str(error))
    return command.run_cuda(operators, options.filter, options.json)


def _chart(options: argparse.Namespace) -> int:
    from .reports.chart import chart

    try:
        print(chart(options.chart))
    except (OSError, ValueError, LookupError, TypeError) as error:
        options.reject(f"{options.chart} holds no results of `opsift bench --json`: {error!r}")
    return 0
