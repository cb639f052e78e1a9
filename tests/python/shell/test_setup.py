"""Building the adapter, and what users are told when it cannot be built."""

import ctypes
import shutil
import sys

import pytest
import torch

from opsift import SetupError, _adapter, _compiler, _library
from opsift._report import summary


@pytest.fixture
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("OPSIFT_CACHE_DIR", str(tmp_path / "a cache"))


@pytest.fixture
def small_sources(tmp_path, monkeypatch):
    """In place of the real adapter, which takes far longer to compile."""
    native = tmp_path / "a package"
    shutil.copytree(_library.NATIVE, native, ignore=shutil.ignore_patterns("*.cpp"))
    (native / "torch" / "first.cpp").write_text("int offset() { return OFFSET; }")
    (native / "torch" / "second.cpp").write_text(
        "#include <c10/macros/Macros.h>\n#include <opsift.h>\nint offset();\n"
        'extern "C" OPSIFT_API int answer() { return offset() + opsift_dtype_size(OPSIFT_INT16); }'
    )
    monkeypatch.setattr(_compiler, "NATIVE", native)


@pytest.mark.usefixtures("empty_cache", "small_sources")
def test_the_build_uses_cxx_says_so_once_and_is_kept(monkeypatch, capsys):
    monkeypatch.setenv("CXX", "c++ -DOFFSET=40")
    adapter = _adapter.ensure_built()
    assert ctypes.CDLL(str(adapter)).answer() == 42
    monkeypatch.setenv("CXX", "no-such-compiler")
    assert _adapter.ensure_built() == adapter
    (notice,) = capsys.readouterr().err.splitlines()
    assert "compiling" in notice


@pytest.mark.usefixtures("empty_cache", "small_sources")
def test_a_failed_build_shows_the_compilers_words():
    with pytest.raises(SetupError, match=r"(?s)did not compile.*OFFSET"):
        _adapter.ensure_built()


@pytest.mark.slow
@pytest.mark.usefixtures("empty_cache")
def test_an_overload_with_another_schema_is_left_to_stock(tmp_path, monkeypatch):
    """Our side changes here, since PyTorch's cannot."""
    native = shutil.copytree(_library.NATIVE, tmp_path / "a package")
    source = native / "torch" / "operators" / "count.cpp"
    source.write_text(source.read_text().replace("IntArrayRef dims)", "IntArrayRef dims, bool)"))
    monkeypatch.setattr(_compiler, "NATIVE", native)
    adapter = _adapter.Adapter(run=None)
    adapter.serve(adapter.operators, ["cpu"], strict=False, compare=False)
    try:
        assert torch.arange(9).count_nonzero() == len(torch.arange(9).nonzero()) == 8
    finally:
        adapter.serve((), (), strict=False, compare=False)
    families = summary.families(adapter.rows())
    assert (families["count_nonzero"].served, families["nonzero"].served) == (0, 1)
    assert "has another signature" in str(families["count_nonzero"].fallbacks)


@pytest.mark.usefixtures("empty_cache")
def test_no_compiler(monkeypatch):
    monkeypatch.setenv("CXX", "no-such-compiler")
    with pytest.raises(SetupError, match=r"no-such-compiler.*apt install g\+\+"):
        _adapter.ensure_built()


def test_an_adapter_that_does_not_load(write, monkeypatch):
    monkeypatch.setattr(_adapter, "ensure_built", lambda: write("adapter.so", "damaged"))
    with pytest.raises(SetupError, match=r"does not load.*Delete .*adapter\.so"):
        _adapter.Adapter(run=None)


def test_no_pytorch(monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(SetupError, match=r"not installed.*pip install 'torch>=2\.10'"):
        _adapter.ensure_built()


@pytest.mark.parametrize("version", ["2.9.1+cpu", "1.13.0"])
def test_old_pytorch(monkeypatch, version):
    monkeypatch.setattr(torch, "__version__", version)
    with pytest.raises(SetupError, match=r"too old.*--upgrade 'torch>=2\.10'"):
        _adapter.ensure_built()


@pytest.mark.parametrize("arguments", [["build"], ["bench"], ["run", "script.py"]])
def test_commands_explain_without_a_traceback(command, write, arguments):
    old = write("old/torch.py", "__version__ = '2.4.0'")
    write("script.py", "try:\n    import torch\nexcept Exception:\n    pass")
    result = command(*arguments, first_in_path=[old.parent])
    assert result.returncode == 1
    assert result.stderr.startswith("opsift: PyTorch 2.4.0 is too old")
    assert "Traceback" not in result.stderr


def test_info_names_the_instruction_set_and_the_adapter(command):
    result = command("info", OPSIFT_ISA="portable")
    for fact in ("portable", torch.__version__, str(_adapter.ensure_built()), "kthvalue"):
        assert fact in result.stdout
