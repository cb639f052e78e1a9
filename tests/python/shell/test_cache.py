import dataclasses
import multiprocessing
import os
import signal
import tempfile
import time

import pytest

from opsift import SetupError, _cache, _compiler, _pytorch

KEY = "key"


@pytest.fixture(autouse=True)
def root(tmp_path, monkeypatch):
    monkeypatch.setenv("OPSIFT_CACHE_DIR", str(tmp_path / "a cache"))
    return tmp_path / "a cache"


def build(output):
    output.write_text("adapter")


def in_processes(count, target):
    processes = [multiprocessing.get_context("fork").Process(target=target) for _ in range(count)]
    for process in processes:
        process.start()
    for process in processes:
        process.join()
    return [process.exitcode for process in processes]


def test_a_stored_adapter_is_found_under_its_key_alone(root):
    assert _cache.find(KEY) is None
    adapter = _cache.store(KEY, build)
    assert adapter.is_relative_to(root)
    assert _cache.find(KEY) == adapter
    assert _cache.find("another") is None


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_simultaneous_processes_build_once(tmp_path):
    def slow_build(output):
        (tmp_path / f"built-by-{os.getpid()}").touch()
        time.sleep(0.2)
        build(output)

    assert in_processes(3, lambda: _cache.store(KEY, slow_build)) == [0, 0, 0]
    assert len(list(tmp_path.glob("built-by-*"))) == 1


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_killed_build_is_neither_found_nor_in_the_way():
    def dying_build(output):
        output.write_text("ada")
        signal.raise_signal(signal.SIGKILL)

    assert in_processes(1, lambda: _cache.store(KEY, dying_build)) == [-signal.SIGKILL]
    assert _cache.find(KEY) is None
    adapter = _cache.store(KEY, build)
    assert adapter.read_text() == "adapter"
    assert {path.name for path in adapter.parent.iterdir()} == {adapter.name, "lock"}


def test_a_file_that_others_can_write_is_rebuilt():
    adapter = _cache.store(KEY, build)
    adapter.write_text("changed")
    adapter.chmod(0o666)
    assert _cache.find(KEY) is None
    assert _cache.store(KEY, build).read_text() == "adapter"


def test_a_folder_of_another_user_is_refused(monkeypatch):
    monkeypatch.setattr(os, "geteuid", lambda: os.getuid() + 1)
    with pytest.raises(SetupError, match="OPSIFT_CACHE_DIR"):
        _cache.store(KEY, build)


def test_an_unwritable_home_gives_way_to_the_temporary_folder(tmp_path, monkeypatch):
    # Nothing can be made under a file, even by root.
    (tmp_path / "home").touch()
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.delenv("OPSIFT_CACHE_DIR")
    monkeypatch.delenv("XDG_CACHE_HOME", raising=False)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    adapter = _cache.store(KEY, build)
    assert adapter.parent.parent == tmp_path
    assert _cache.find(KEY) == adapter


def test_the_key_follows_pytorch_and_the_sources(tmp_path, monkeypatch):
    pytorch = _pytorch.installation()
    changes = [{}, {"version": "2.10.1"}, {"cxx11_abi": not pytorch.cxx11_abi}, {"root": tmp_path}]
    keys = {_compiler.fingerprint(dataclasses.replace(pytorch, **change)) for change in changes}
    monkeypatch.setattr(_compiler, "NATIVE", tmp_path)
    (tmp_path / "torch").mkdir()
    for text in ("old", "new"):
        (tmp_path / "torch" / "plugin.h").write_text(text)
        keys.add(_compiler.fingerprint(pytorch))
    assert len(keys) == 6
