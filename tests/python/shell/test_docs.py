"""Runs the code blocks of the docs. Those of the array manual have their own test, and the `make`
and `cmake` commands are what CI itself runs."""

import json
import re
import shlex
import subprocess
from pathlib import Path

import pytest
import torch

from opsift._library import NATIVE

ROOT = Path(__file__).parents[3]
PAGES = [*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/*.md"))]

# What the page on sharded tensors takes for granted.
A_SHARDED_MODEL = """
import torch
torch.distributed.init_process_group("gloo", "file://" + __file__ + ".store", rank=0, world_size=1)
model = torch.nn.Linear(4000, 3000)
"""


def blocks(language):
    pattern = re.compile(rf"```{language}\n(.*?)```", re.DOTALL)
    return [(page.name, code) for page in PAGES for code in pattern.findall(page.read_text())]


def commands(program):
    lines = [
        shlex.split(line, comments=True) for _, code in blocks("sh") for line in code.splitlines()
    ]
    return sorted({tuple(words[1:]) for words in lines if words[:1] == [program]})


@pytest.mark.parametrize(
    ("page", "code"), [block for block in blocks("python") if block[0] != "arrays.md"], ids=len
)
def test_python_blocks_run(page, code, python, write):
    if page == "cuda.md" and torch.version.cuda is None:
        pytest.skip("PyTorch has no CUDA")
    run = python(write("block.py", A_SHARDED_MODEL * (page == "distributed.md") + code))
    assert run.returncode == 0, run.stderr


@pytest.fixture
def run_c(write, tmp_path):
    def run(code):
        source = write(
            "block.c", f"#include <opsift.h>\n#include <stdio.h>\nint main(void) {{\n{code}}}"
        )
        library = [f"-I{NATIVE}/include", f"-L{NATIVE}", f"-Wl,-rpath,{NATIVE}", "-lopsift"]
        subprocess.run(["cc", source, *library, "-o", tmp_path / "block"], check=True)
        return subprocess.run([tmp_path / "block"], capture_output=True, check=True, text=True)

    return run


@pytest.mark.parametrize(("page", "code"), blocks("c"), ids=len)
def test_c_blocks_run(page, code, run_c):
    assert run_c(code).stderr == ""


def test_the_first_call_from_c_gives_the_stated_answer_and_error(run_c):
    page = (ROOT / "docs" / "c.md").read_text()
    code = next(code for name, code in blocks("c") if name == "c.md")
    show = 'printf("%g %d", *(float *)value.data, (int)*(int64_t *)index.data);'
    value, index = run_c(code + show).stdout.split()
    assert f"`value.data` now points to {value} and `index.data` to {index};" in page
    error = run_c(code.replace("&x, 2,", "&x, 9,")).stderr
    assert f"```\n{error}```" in page


@pytest.mark.parametrize("words", commands("opsift"), ids=" ".join)
def test_opsift_commands_run(words, command, write):
    if "cuda" in words:
        pytest.skip("it needs a GPU")
    for script in ("train.py", "package/module.py"):
        write(script, "import torch\ntorch.ones(3).nonzero()")
    write("results.json", json.dumps({"machine": {}, "groups": []}))
    words = words[: words.index(">")] if ">" in words else words
    # A benchmark is cut down to one case.
    if words[0] == "bench" and "--sweep" in words:
        words += ("--cases", "1")
    elif words[0] == "bench":
        cases = {"steps": "voxelising", "specialists": "short: int64", "cores": "count_nonzero"}
        words += ("-k", next((cases[w] for w in words if w in cases), "kthvalue tiny row:"))
    run = command(*words)
    assert run.returncode == 0, run.stderr


@pytest.mark.parametrize("words", commands("make"), ids=" ".join)
def test_make_targets_exist(words):
    assert re.search(rf"^{words[0]}:", (ROOT / "Makefile").read_text(), re.MULTILINE)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\(([^)#:]+)[)#]", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []
