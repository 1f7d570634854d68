"""A file's arrays, known by shape before they are read, and their conversion to views."""

import math
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import IO, Any, Literal

import numpy as np

from mvbench.data import names
from mvbench.data.names import id_key
from mvbench.data.views import as_view, float_type, is_sparse
from mvbench.errors import InputError

BLOCK_BYTES = 1 << 24
SPILL_BYTES = 1 << 27
# Of groups, structs and cells within each other.
MAX_DEPTH = 32
TOO_DEEP = f"Its contents are nested more than {MAX_DEPTH} deep, or contain themselves."

# A "sheet" is a table that lists the samples of a transposed one. The "order" is that of MuData.
Role = Literal["", "view", "labels", "batch", "sheet", "covariate", "order", "unused"]


class OtherFormatError(InputError):
    """The file is of a kind that is not read, which is no reason to refuse its whole folder."""


@contextmanager
def parsing() -> Iterator[None]:
    """Wrap a library call that parses a file. On a damaged one, it can raise any error."""
    try:
        yield
    except (MemoryError, PermissionError):
        raise
    except RecursionError:
        raise InputError(TOO_DEEP) from None
    except Exception as error:
        raise InputError(f"The file is truncated or corrupt ({error}).") from error


@dataclass
class RawArray:
    """A C-ordered array that lies in a stream and is read from front to back."""

    stream: IO[bytes]
    offset: int
    shape: tuple[int, ...]
    dtype: np.dtype

    def __getitem__(self, index: tuple[slice]) -> np.ndarray:
        start, stop, _ = index[0].indices(self.shape[0])
        row_bytes = math.prod(self.shape[1:]) * self.dtype.itemsize
        self.stream.seek(self.offset + start * row_bytes)
        content = self.stream.read((stop - start) * row_bytes)
        return np.frombuffer(content, self.dtype).reshape(stop - start, *self.shape[1:])


def read_slice(data: Any, index: Any = ()) -> Any:
    """Index an array that may still be in its file."""
    with parsing():
        return data[index]


@dataclass(eq=False)
class Variable:
    """One named array. The second member of a cell X is named X/2."""

    name: str
    # An array, a sparse matrix, an HDF5 data set or a RawArray; None if it cannot be read.
    data: Any
    # The axes of `data` are in reverse order, as in MAT v7.3 and Fortran-ordered NPY.
    reversed_axes: bool = False
    in_cell: bool = False
    # The number of rows of the MATLAB cell that holds it.
    cell_rows: int = 1
    # What it is, if it cannot be read.
    unreadable: str = ""
    origin: Literal["array", "matlab", "table", "column"] = "array"
    # Whether it is all that its file or sheet holds.
    whole_file: bool = False
    # Other names that a key may call it by. The first is the one to show.
    aliases: tuple[str, ...] = ()
    # The rest is set only where the format, or a table's header, says so.
    role: Role = ""
    # Whether a key gave a column of a table its role.
    is_given: bool = False
    samples_in_rows: bool = False
    ids: np.ndarray | None = None
    columns: list[str] | None = None
    categories: dict[str, list[int]] = field(default_factory=dict)

    @property
    def shape(self) -> tuple[int, ...]:
        shape = () if self.data is None else tuple(self.data.shape or ())
        return shape[::-1] if self.reversed_axes else shape

    @property
    def rank(self) -> int:
        """The number of axes longer than one; 0 if the array is empty."""
        return 0 if 0 in self.shape else sum(size > 1 for size in self.shape)

    @property
    def sample_counts(self) -> set[int]:
        """The numbers of samples that it could describe."""
        if self.ids is not None:
            return {len(self.ids)}
        return {*self.shape[:1], *(() if self.samples_in_rows else self.shape[-1:])} - {1}

    @property
    def numeric(self) -> bool:
        return self.data is not None and self.data.dtype.kind in "biuf"

    @property
    def parent(self) -> str:
        return self.name.rpartition("/")[0]

    @property
    def short_name(self) -> str:
        return self.aliases[0] if self.aliases else self.name

    @property
    def all_names(self) -> tuple[str, ...]:
        return self.name, *self.aliases

    @property
    def title(self) -> str:
        """The name that its author gave it, which for a cell's member is the cell's."""
        parts = (self.short_name if self.whole_file else self.name).split("/")
        last = next((part for part in reversed(parts) if not part.isdigit()), parts[-1])
        return names.without_part(last).lower()

    def __str__(self) -> str:
        return f"{self.name} ({self.unreadable or '×'.join(map(str, self.shape)) or 'one value'})"

    def blocks(self) -> Iterator[tuple[tuple[slice, ...], np.ndarray]]:
        """Slabs of `data` with their indices, cut so that no HDF5 chunk is unpacked twice."""
        shape = self.data.shape
        chunks = getattr(self.data, "chunks", None) or (1,) * len(shape)
        axis = 0 if isinstance(self.data, RawArray) else int(np.argmax(np.divide(shape, chunks)))
        slab_bytes = math.prod(shape) // shape[axis] * chunks[axis] * self.data.dtype.itemsize
        step = chunks[axis] * max(1, BLOCK_BYTES // max(1, slab_bytes))
        for start in range(0, shape[axis], step):
            index = (slice(None),) * axis + (slice(start, start + step),)
            yield index, read_slice(self.data, index)

    def array(self) -> np.ndarray:
        """The whole array, dense and in memory."""
        if is_sparse(self.data):
            return self.data.toarray()
        values = read_slice(self.data, (slice(None),))
        return values.T if self.reversed_axes else values

    def values(self) -> np.ndarray:
        """The whole array, without its axes of length one."""
        return np.squeeze(self.array())

    def is_binary(self) -> bool:
        """Whether it is a narrow matrix of 0 and 1, as a mask is."""
        is_narrow = self.numeric and self.rank == 2 and min(self.shape) <= 64
        return is_narrow and bool(np.isin(self.array(), (0, 1)).all())

    def is_symmetric(self) -> bool:
        if is_sparse(self.data):
            return bool((self.data != self.data.T).nnz == 0)
        matrix = self.values()
        pairs = zip(matrix, matrix.T, strict=False)
        return self.rank == 2 and all(np.allclose(a, b, 1e-9, 0, True) for a, b in pairs)

    def is_named_as_ids(self) -> bool:
        """As sample_ids, ids/2, samples/group1, rna_barcodes.tsv and bbc.docs are."""
        name = self.short_name if self.whole_file else self.name
        if names.has_word(f"{names.FEATURE_IDS}|{names.NOT_A_VIEW}", name):
            return False
        parts = [part.rstrip("0123456789_") for part in name.split("/") if not part.isdigit()]
        parts = [*parts[-2:], self.name.rpartition(".")[2]]
        return any(map(names.is_id_list_name, parts))

    def shares_ids(self, other: "Variable") -> bool:
        if self.ids is None or other.ids is None:
            return False
        if self.ids is other.ids or self.ids[0] == other.ids[0]:  # usual, and much quicker
            return True
        return not set(map(id_key, self.ids.tolist())).isdisjoint(map(id_key, other.ids.tolist()))

    def is_called(self, name: str) -> bool:
        return name.casefold() in map(str.casefold, self.all_names)

    def view_dtype(self) -> np.dtype:
        """The type of the view, unless it holds integers too large for float32."""
        return float_type(np.empty(0, self.data.dtype))

    def view_bytes(self) -> int:
        if is_sparse(self.data):
            return int(self.data.nnz) * (self.view_dtype().itemsize + 4)
        return math.prod(self.shape) * self.view_dtype().itemsize


def join_cell(name: str, members: list[Variable], in_cell: bool, n_rows: int) -> list[Variable]:
    """A cell of single words or numbers is one vector; any other cell is its members."""
    if in_cell and len(members) == 1 and members[0].parent == name:  # {{A}, {B}} means {A, B}
        return [replace(members[0], name=name)]
    if not members or any(m.rank or m.data is None or m.parent != name for m in members):
        return [replace(m, cell_rows=n_rows) if m.parent == name else m for m in members]
    items = ["" if 0 in member.shape else member.values().item() for member in members]
    return [Variable(name, np.array(items), in_cell=in_cell, origin="matlab")]


def checked_sparse(matrix: Any) -> Any:
    """Compiled code trusts the indices, so a damaged file must be caught before any conversion."""
    if hasattr(matrix, "check_format"):
        with parsing():
            matrix.check_format(full_check=True)
    return matrix if matrix.format in ("csr", "csc") else matrix.tocsr()


def take_view(variable: Variable, sample_axis: int, *, spill: bool = False) -> Any:
    """Convert to an n×d view, block by block, and release the variable's own copy.

    With `spill`, a large array in memory passes through a temporary file rather than be held twice.
    """
    if is_sparse(variable.data):
        view = as_view(variable.data.T if sample_axis else variable.data, variable.name)
    else:
        view = _ready_view(variable, sample_axis)
    if view is None:
        with tempfile.TemporaryFile() as scratch:
            if spill and isinstance(variable.data, np.ndarray):
                _spill(variable, scratch)
            view = _dense_view(variable, sample_axis, variable.view_dtype())
            if view is None:
                view = _dense_view(variable, sample_axis, np.dtype(np.float64))
    variable.data = None
    return view


def _ready_view(variable: Variable, sample_axis: int) -> np.ndarray | None:
    data = variable.data
    if not isinstance(data, np.ndarray) or data.dtype != variable.view_dtype():
        return None
    data = np.moveaxis(data.T if variable.reversed_axes else data, sample_axis, 0)
    ready = data.flags.c_contiguous and data.flags.writeable
    return data.reshape(len(data), -1) if ready else None


def _spill(variable: Variable, scratch: IO[bytes]) -> None:
    data = variable.data
    if data.nbytes < SPILL_BYTES or not data.flags.forc:
        return
    if data.flags.f_contiguous:
        data, variable.reversed_axes = data.T, not variable.reversed_axes
    data.tofile(scratch)
    variable.data = RawArray(scratch, 0, data.shape, data.dtype)


def _dense_view(variable: Variable, sample_axis: int, dtype: np.dtype) -> np.ndarray | None:
    """The view in this type, or None if that would round its integers."""
    features = list(variable.shape)
    view = np.empty((features.pop(sample_axis), *features), dtype)
    target = np.moveaxis(view, 0, sample_axis)
    if variable.reversed_axes:
        target = target.T
    # Writing to fresh memory takes as long as reading, so a block is copied while the next is read.
    with ThreadPoolExecutor(1) as copier:
        copying = None
        for index, block in variable.blocks():
            if copying:
                copying.result()
            if dtype == np.float32 and float_type(block) != dtype:
                return None
            copying = copier.submit(target.__setitem__, index, block)
        if copying:
            copying.result()
    return view.reshape(len(view), -1)
