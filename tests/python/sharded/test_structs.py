"""What opsift.distributed tells ctypes about the C interface is what the header says."""

import ctypes
import subprocess

from opsift._library import NATIVE
from opsift.distributed import _operators
from opsift.distributed._operators import _Context, _Tensor

C_NAMES = {
    "create": "outputs.create",
    "destroy": "outputs.destroy",
    "created": "outputs.user",
    "thread_count": "threads.count",
}


def claims():
    for struct, c_type in [(_Tensor, "opsift_tensor"), (_Context, "opsift_context")]:
        yield f"sizeof({c_type}) == {ctypes.sizeof(struct)}"
        for name, _ in struct._fields_:
            yield f"offsetof({c_type}, {C_NAMES.get(name, name)}) == {getattr(struct, name).offset}"
    for number, dtype in enumerate(_operators.DTYPES, 1):
        yield f"OPSIFT_{str(dtype).removeprefix('torch.').upper()} == {number}"
    for count in _operators.Count:
        yield f"OPSIFT_{count.name} == {count.value}"
    yield f"OPSIFT_LINEAR == {_operators._LINEAR}"
    yield f"OPSIFT_ERROR_MEMORY == {_operators._ERROR_MEMORY}"


def test_layouts_and_numbers_are_those_of_the_header():
    assertions = [f'_Static_assert({claim}, "{claim}");' for claim in claims()]
    source = "\n".join(["#include <opsift.h>", "#include <stddef.h>", *assertions])
    command = ["cc", "-fsyntax-only", f"-I{NATIVE}/include", "-xc", "-"]
    compiled = subprocess.run(command, input=source, capture_output=True, text=True)
    assert compiled.returncode == 0, compiled.stderr
