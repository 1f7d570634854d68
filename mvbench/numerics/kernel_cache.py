"""Numba's cache of compiled kernels, made quick to load and safe for several workers."""

import hashlib
import inspect
import pickle
import warnings
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numba
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys
from numba.core.serialize import dumps

from mvbench.files import atomic_path

# A kernel's machine code may depend on these as well as on its own file.
_HERE = Path(__file__).parent
_SHARED_SOURCES = _HERE / "jit.py", *sorted(_HERE.glob("kmeans/*.py"))


@cache
def _digest(source: Path) -> bytes:
    return hashlib.sha256(source.read_bytes()).digest()


class KernelCache(FunctionCache):
    """One file for each kernel and signature, named by all that its machine code depends on.

    Numba numbers its files in an index, so two processes that compile at once can pair a
    signature with the code of another.
    """

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        self._sources = Path(inspect.getfile(function)), *_SHARED_SOURCES
        # Waits if another process is compiling this kernel for the given types.
        self.wait_for: Callable[[Any], None] = lambda signature: None

    @property
    def is_empty(self) -> bool:
        return not any(Path(self.cache_path).glob(f"{self._impl.filename_base}.*.nbc"))

    def _file(self, signature: Any, codegen: Any) -> Path:
        target = repr((signature, codegen.magic_tuple(), numba.__version__)).encode()
        digest = hashlib.sha256(b"".join([target, *map(_digest, self._sources)])).hexdigest()
        return Path(self.cache_path, f"{self._impl.filename_base}.{digest[:16]}.nbc")

    def load_overload(self, signature: Any, context: Any) -> Any:
        file = self._file(signature, context.codegen())
        if not file.exists():
            self.wait_for(signature)
        try:
            stored = file.read_bytes()
        except OSError:
            return None
        # Numba would first import all that it can compile, which takes longer than a small grid.
        rtsys.initialize(context)
        return self._impl.rebuild(context, pickle.loads(stored))

    def save_overload(self, signature: Any, compiled: Any) -> None:
        # A full disk costs only the time to compile again.
        with suppress(OSError), atomic_path(self._file(signature, compiled.codegen)) as draft:
            draft.write_bytes(dumps(self._impl.reduce(compiled)))


def cached(dispatcher: Any) -> Any:
    """Gives a function compiled by Numba a cache, in the first of Numba's writable folders."""
    if inspect.isfunction(dispatcher):  # under NUMBA_DISABLE_JIT
        return dispatcher
    try:
        dispatcher._cache = KernelCache(dispatcher.py_func)
    except RuntimeError:
        _warn_of_no_folder()
    return dispatcher


@cache
def _warn_of_no_folder() -> None:
    warnings.warn(
        "There is no writable folder for compiled kernels, so each run compiles them again. "
        "Set NUMBA_CACHE_DIR to such a folder.",
        stacklevel=1,
    )
