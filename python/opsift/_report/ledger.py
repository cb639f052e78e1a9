"""Reads the tables in which the adapter counts. bindings/torch/base/ledger.h defines them."""

import contextlib
import ctypes
import os
from collections.abc import Iterator
from typing import NamedTuple

from .._errors import SetupError

_ROWS, _SHARDS, _NAME_BYTES, _NOTE_BYTES = 2048, 64, 256, 768


class Ledger(ctypes.Structure):
    _fields_ = (
        ("name_hashes", ctypes.c_uint64 * _ROWS),
        ("counts", ctypes.c_int64 * (_SHARDS * _ROWS)),
        ("names", ctypes.c_char * _NAME_BYTES * _ROWS),
        ("notes", ctypes.c_char * _NOTE_BYTES * _ROWS),
        ("has_note", ctypes.c_bool * _ROWS),
        ("critical_path", ctypes.c_int64),
    )


class Row(NamedTuple):
    what: str
    operator: str
    why: str
    amount: int
    note: str


def read_rows(ledger: Ledger) -> list[Row]:
    """The rows that have counted something."""
    counts = memoryview(ledger.counts).cast("B").cast("q")
    names, notes = ledger.names, ledger.notes
    rows = []
    for row in [row for row, name_hash in enumerate(ledger.name_hashes[:]) if name_hash]:
        # A row has its name before its first count.
        if amount := sum(counts[row::_ROWS]):
            what, operator, why = names[row].value.decode(errors="replace").split("\t", 2)
            rows.append(Row(what, operator, why, amount, notes[row].value.decode(errors="replace")))
    return rows


class SharedLedger:
    """A ledger in a file that exists only in memory, and only as long as this process.

    Other processes open it through /proc. So it needs no writable disk, and leaves nothing behind.
    """

    def __init__(self) -> None:
        self.name = f"opsift-{os.urandom(8).hex()}"
        try:
            self._file = os.memfd_create(self.name)
            os.ftruncate(self._file, ctypes.sizeof(Ledger))
        except OSError as error:
            raise SetupError(
                f"cannot make a 3 MiB file in memory for the counts: {error}"
            ) from error
        self.path = f"{os.path.realpath('/proc/self')}/fd/{self._file}"

    def rows(self) -> list[Row]:
        return read_rows(Ledger.from_buffer_copy(os.pread(self._file, ctypes.sizeof(Ledger), 0)))


@contextlib.contextmanager
def open_shared(path: str, name: str) -> Iterator[int]:
    """A descriptor of a SharedLedger, or -1 if it is out of reach.

    A process may outlive the ledger's owner, whose id may then lead to somebody else's file.
    """
    file = -1
    with contextlib.suppress(OSError):
        if name in os.readlink(path):  # noqa: PTH115
            file = os.open(path, os.O_RDWR)
    try:
        yield file
    finally:
        if file >= 0:
            os.close(file)
