"""Each test runs a small kernel in processes of its own, as users' runs would."""

import os
import subprocess
import sys
from contextlib import nullcontext
from unittest.mock import Mock

import pytest

SCRIPT = """
import numpy as np
from mvbench.numerics.jit import kernel, subroutine

@subroutine
def last(values):
    return values[-1]

@kernel
def scaled(values):
    return {factor} * last(values)

print(scaled(np.arange(4.0)), sum(scaled.stats.cache_hits.values()))
"""


@pytest.fixture
def run(tmp_path):
    def script(factor, **environment):
        (tmp_path / "script.py").write_text(SCRIPT.format(factor=factor))
        folders = {"NUMBA_CACHE_DIR": str(tmp_path / "cache")} | environment
        command = [sys.executable, tmp_path / "script.py"]
        return subprocess.run(command, env=os.environ | folders, capture_output=True, text=True)

    return script


def test_a_kernel_is_compiled_once_and_again_after_an_edit(run):
    assert [run(factor).stdout.split() for factor in (2, 2, 3)] == [
        ["6.0", "0"],
        ["6.0", "1"],
        ["9.0", "0"],
    ]


@pytest.mark.skipif(sys.platform != "linux", reason="the user's cache folder is found otherwise")
def test_a_kernel_runs_without_a_writable_folder(run, tmp_path):
    # Not even root can make a folder where a file is.
    for name in ("__pycache__", "cache"):
        (tmp_path / name).touch()
    done = run(2, XDG_CACHE_HOME=str(tmp_path / "cache"))
    assert done.stdout.split() == ["6.0", "0"]
    assert done.stderr.count("Set NUMBA_CACHE_DIR") == 1
    assert "Traceback" not in done.stderr


def test_what_is_compiled_ahead_is_what_the_final_kmeans_takes():
    script = """
import numpy as np
from mvbench.numerics.kmeans import compiled, runs
compiled.lloyd(*compiled.arguments_for_embeddings())
runs.kmeans(np.random.default_rng(0).normal(size=(300, 6)), 6, np.random.default_rng(0), repeats=3)
print(len(compiled.lloyd.signatures))
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.stdout.split() == ["1"], done.stderr


def test_a_worker_waits_only_for_the_kernel_that_is_compiled_ahead(monkeypatch):
    from numba import typeof

    from mvbench.numerics.kmeans.compiled import arguments_for_embeddings, lloyd
    from mvbench.run import precompile

    compiler = Mock()
    monkeypatch.setattr(precompile.subprocess, "Popen", lambda *args, **kwargs: compiler)
    monkeypatch.setattr(precompile, "serial_blas", lambda: nullcontext(2))
    monkeypatch.setattr(precompile.KernelCache, "is_empty", True)
    monkeypatch.setattr(lloyd._cache, "wait_for", None)
    precompile.start()

    arguments = arguments_for_embeddings()
    lloyd._cache.wait_for(tuple(map(typeof, (*arguments[:4], None, True, None))))
    compiler.wait.assert_not_called()
    lloyd._cache.wait_for(tuple(map(typeof, arguments)))
    compiler.wait.assert_called_once()
