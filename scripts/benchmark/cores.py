"""How the large grids use many cores and a GPU, and two other ways to share out a grid."""

import shutil
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from mvbench import OSAA, load_dataset
from mvbench.numerics.devices import CUDA, check_device, device_title
from mvbench.numerics.long_blocks import sum_over_long_blocks
from mvbench.numerics.scaling import scale_views
from mvbench.numerics.views import Block, View
from mvbench.run.machine import allowed_cores
from scripts.benchmark import plain
from scripts.benchmark.fashion import large_file
from scripts.benchmark.generated import image_like_views, save
from scripts.benchmark.timing import duration, fastest, grid_arguments, run, speedup, sweep, timed

SAMPLES_PER_SECOND = 100
WIDE = "60,000 × 2,672"


def _large_grids() -> Iterator[tuple[str, str, Path]]:
    """A method, the name of its data, and the data's file."""
    for method in plain.GRIDS:
        yield method, "Fashion-MNIST", large_file()
    with tempfile.TemporaryDirectory() as folder:
        yield "osaa", WIDE, save(folder, *image_like_views(60_000, 10))


def all_cores() -> Iterator[list[str]]:
    """Large grids as whole commands, on one thread and on all"""
    yield ["method", "data", "one thread", "all threads", "ratio"]
    for method, name, path in _large_grids():
        seconds = [sweep(method, path, threads=threads).seconds for threads in (1, None)]
        yield [method, name, *speedup(*seconds)]


def _profile(method: str, path: Path, *options: str) -> tuple[float, dict[str, int]]:
    """The seconds of a grid on one thread, and how often py-spy saw each stack."""
    spy = shutil.which("py-spy", path=Path(sys.executable).parent)
    if spy is None:
        sys.exit("This part needs py-spy. Install it into the virtual environment.")
    with tempfile.TemporaryDirectory() as folder:
        stacks = Path(folder, "stacks.txt")
        record = spy, "record", f"--rate={SAMPLES_PER_SECOND}", "--format=raw", "--output", stacks
        grid = "-m", "mvbench", *grid_arguments(method, path, folder), "in_process=true"
        seconds, _ = run(*record, *options, "--", sys.executable, *grid, threads=1)
        lines = (line.rpartition(" ") for line in stacks.read_text().splitlines())
        return seconds, {stack: int(count) for stack, _, count in lines}


def _in_fits(stacks: dict[str, int]) -> dict[str, int]:
    """Loading a module or a kernel counts as start-up, also within a fit."""
    return {
        stack: count
        for stack, count in stacks.items()
        if "run_fit (" in stack and "importlib" not in stack and "_compile_for_args" not in stack
    }


def serial_share() -> Iterator[list[str]]:
    """The shares of a grid's time that more threads cannot shorten"""
    yield ["method", "data", "start-up and storing", "fits on one thread", "holding Python's lock"]
    for method, name, path in _large_grids():
        with ThreadPoolExecutor(2) as pool:
            profiles = [pool.submit(_profile, method, path, *only) for only in ([], ["--gil"])]
        (_, stacks), (seconds, locked) = (profile.result() for profile in profiles)
        in_fits = _in_fits(stacks)
        serial = sum(count for stack, count in in_fits.items() if "parallel_map (" not in stack)
        total, fitting = sum(stacks.values()), sum(in_fits.values())
        held = sum(count for stack, count in _in_fits(locked).items() if "parallel_map (" in stack)
        shares = 1 - fitting / total, serial / total, held / (seconds * SAMPLES_PER_SECOND)
        yield [method, name, *(f"{share:.1%}" for share in shares)]


def _fit_cell(files: list[Path], threads: int, cell: tuple[int, float, float]) -> float:
    """The seconds of one cell of OSAA-MVC with its 150 k-means runs, on views that are mapped."""
    views = [np.load(file, mmap_mode="r") for file in files]
    factor, alpha, lam = cell
    model = OSAA(10, anchor_factor=factor, alpha=alpha, lam=lam, kmeans_n_init=150, random_state=0)
    with threadpool_limits(threads):
        return timed(model.fit, views)[0]


def side_by_side() -> Iterator[list[str]]:
    """OSAA-MVC's 27 cells without start-up and storing, in processes that map one copy"""
    yield ["data", "processes", "threads in each", "all cells", "median time of a cell"]
    cores, cells = allowed_cores(), plain.GRIDS["osaa"]
    for method, name, path in _large_grids():
        if method != "osaa":
            continue
        with tempfile.TemporaryDirectory() as folder:
            views = load_dataset(path).views
            files = [Path(folder, f"{v}.npy") for v in range(len(views))]
            for file, view in zip(files, views, strict=True):
                np.save(file, view)
            for processes, threads in (1, 1), (1, cores), (cores, 1):
                fit = partial(_fit_cell, files, threads)
                with get_context("spawn").Pool(processes) as pool:
                    pool.map(fit, cells[:processes], chunksize=1)  # each loads its kernels
                    seconds, each = timed(pool.map, fit, cells[::-1], chunksize=1)
                times = duration(seconds), duration(np.median(each))
                yield [name, str(processes), str(threads), *times]


def _products(views: list[View], n_directions: int, n_anchors: int) -> None:
    directions = [np.ones((n_directions, view.shape[1]), np.float32) for view in views]

    def step(rows: slice, blocks: list[Block]) -> list[np.ndarray]:
        for block, of_view in zip(blocks, directions, strict=True):
            block.scores(of_view)
        graph = np.ones((n_anchors, rows.stop - rows.start), np.float32)
        return [block.sums(graph) for block in blocks]

    sum_over_long_blocks(views, n_anchors, step)


def in_step() -> Iterator[list[str]]:
    """The products of one pass of OSAA-MVC's 27 cells at 60,000 × 2,672"""
    yield ["cell by cell", "as one wide product", "ratio"]
    views, k = scale_views(image_like_views(60_000, 10)[0], "zscore"), 10
    anchors = [factor * k for factor, _, _ in plain.GRIDS["osaa"]]
    apart = sum(fastest(partial(_products, views, k, m)) for m in anchors)
    yield speedup(apart, fastest(partial(_products, views, k * len(anchors), sum(anchors))))


def gpu() -> Iterator[list[str]]:
    """Whole grids on generated data, on all cores and on a GPU"""
    check_device(CUDA)
    yield ["shape", "method", "CPU", device_title(CUDA), "ratio", "best mean ACC: CPU", "GPU"]
    for shape, n, k in ("CIFAR100", 60_000, 100), ("EMNIST", 280_000, 10):
        with tempfile.TemporaryDirectory() as folder:
            path = save(folder, *image_like_views(n, k))
            for method in plain.GRIDS:
                cpu, card = (sweep(method, path, f"device={name}") for name in ("cpu", CUDA))
                scores = f"{cpu.best_mean:.3f}", f"{card.best_mean:.3f}"
                yield [shape, method, *speedup(cpu.seconds, card.seconds), *scores]
