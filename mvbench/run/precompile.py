"""In a first run, compiles the final k-means on a second core while the worker does the rest."""

import gc
import os
import subprocess
import sys
from typing import Any

import numpy as np
from numba import typeof

from mvbench.numerics.kernel_cache import KernelCache
from mvbench.numerics.kmeans.compiled import arguments_for_embeddings
from mvbench.numerics.kmeans.lloyd import lloyd
from mvbench.numerics.parallel import serial_blas
from mvbench.numerics.simplex import project_columns
from mvbench.run.spawning import follow_parent


def start() -> None:
    cache = getattr(lloyd, "_cache", None)
    if not (isinstance(cache, KernelCache) and cache.is_empty):
        return
    with serial_blas() as threads:
        if threads == 1:
            return
    command = [sys.executable, "-m", __name__, str(os.getpid())]
    compiler = subprocess.Popen(command, env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)})

    def wait_for(signature: Any) -> None:
        if signature == tuple(map(typeof, arguments_for_embeddings())):
            # Most methods need the projection next, and this core would be idle.
            project_columns(np.ones((2, 2)))
            compiler.wait()

    cache.wait_for = wait_for


if __name__ == "__main__":
    gc.disable()
    follow_parent(int(sys.argv[1]))
    lloyd.compile(tuple(map(typeof, arguments_for_embeddings())))
    os._exit(0)  # the worker is waiting, and a tidy exit takes a while
