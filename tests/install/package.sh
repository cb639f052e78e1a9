#!/usr/bin/env bash
# The Python package as its users get it: in a new environment outside the checkout, first without
# PyTorch and then with it.
#
# usage: package.sh PYTHON REQUIREMENT
# PYTHON has a PyTorch to lend. REQUIREMENT is for pip: a wheel, an sdist or git+file://...
set -euo pipefail
python=${1:?} requirement=${2:?}
root=$(cd "$(dirname "$0")/../.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
unset PYTHONPATH

"$python" -m venv "$scratch/venv"
"$scratch/venv/bin/pip" install --quiet --no-compile "$requirement"
lent=$("$python" "$root/tools/find_pytorch.py")
cd "$scratch"

venv/bin/python - <<'END'
import importlib.util
import pathlib

import numpy
import opsift

assert importlib.util.find_spec("torch") is None
values, indices = opsift.kthvalue(numpy.array([[3.0, 1.0, 2.0], [5.0, 5.0, 4.0]]), 2)
assert (values.tolist(), indices.tolist()) == ([2.0, 5.0], [2, 0])
libraries = list(pathlib.Path(opsift.__file__).parent.rglob("libopsift.*"))
assert len(libraries) == 1 and not libraries[0].is_symlink(), libraries
END
venv/bin/opsift info

echo "$lent" > "$(echo venv/lib/python*/site-packages)/lent-pytorch.pth"
cat > script.py <<'END'
import opsift
import torch

backwards = torch.arange(100_000.0).flip(0)
assert backwards.kthvalue(10).values == opsift.kthvalue(backwards.numpy(), 10)[0] == 9
assert opsift.stats()["kthvalue"]["served"] == 1
assert callable(opsift.distributed.kthvalue)
with open("/proc/self/maps") as maps:
    loaded = {line.split()[-1] for line in maps if "libopsift" in line}
assert len(loaded) == 1, loaded
END
venv/bin/opsift run script.py
