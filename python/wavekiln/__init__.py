"""Compiles LLVM IR or SPIR-V for a GPU, and runs it with or without one.

    code = wavekiln.compile(text, target="gfx1100")
    wavekiln.Module(code).launch("saxpy", numpy.float32(2), x, y, grid=len(x))

Other threads run during every call.
"""

import ctypes
import operator
import os
import weakref
from collections.abc import Sequence
from typing import Any, Literal, NamedTuple, SupportsIndex

from . import _native
from ._native import library as _library

__all__ = ["Diagnostic", "Error", "Fault", "Local", "Module", "compile"]
__version__: str = _library.wavekiln_version().decode()

# A `str` is LLVM IR text, not a file's name; a `pathlib.Path` is read.
Input = str | bytes | os.PathLike[str]
Extent = SupportsIndex | Sequence[SupportsIndex]


class Diagnostic(NamedTuple):
    """Lines and columns count from 1. Both are 0 without a place in text."""

    text: str
    line: int
    column: int


class Error(Exception):
    """The input or the request is wrong or unsupported. `diagnostics` has the error, then notes."""

    def __init__(self, message: str, diagnostics: Sequence[Diagnostic] = ()) -> None:
        super().__init__(message)
        self.diagnostics = list(diagnostics)


class Fault(Error):
    """The kernel faulted or deadlocked."""


class Local(NamedTuple):
    """An argument of so many bytes of local memory."""

    size: int


def compile(
    source: Input,
    *,
    target: str,
    emit: Literal["hsaco", "obj", "asm", "llvm", "spirv"] | None = None,
    link: Sequence[Input] = (),
    features: str = "",
    optimize: bool = True,
    threads: int = 1,
    max_vgprs: int = 0,
    max_sgprs: int = 0,
) -> bytes:
    """Gives a code object, or SPIR-V for the target "vulkan", unless `emit` asks otherwise."""
    emit = emit or ("spirv" if target == "vulkan" else "hsaco")
    if emit not in _native.OUTPUT_KINDS:
        raise ValueError(f"emit is one of {', '.join(_native.OUTPUT_KINDS)}, not {emit!r}")
    kind = _native.OUTPUT_KINDS.index(emit)
    counts = [_unsigned(count, "a count") for count in (threads, max_vgprs, max_sgprs)]
    options = _native.Options(target.encode(), features.encode(), kind, not optimize, *counts)
    return _take(_library.wavekiln_link(*_inputs(source, link), options))


class Module:
    """A code object, or an input that is compiled on the spot, on a device."""

    def __init__(
        self,
        source: Input,
        *,
        device: str = "sim",
        target: str = "",
        link: Sequence[Input] = (),
        features: str = "",
        optimize: bool = True,
    ) -> None:
        options = _native.Options(target.encode(), features.encode(), unoptimized=not optimize)
        self._handle = ctypes.c_void_p()
        inputs = _inputs(source, link)
        _take(_library.wavekiln_load(*inputs, options, device.encode(), self._handle))
        weakref.finalize(self, _library.wavekiln_unload, self._handle)

    def launch(
        self,
        kernel: str,
        *arguments: object,
        grid: Extent,
        block: Extent = (),
        offset: Extent = (),
        shared_bytes: int = 0,
    ) -> None:
        """Runs a kernel over `grid` work-items, to its end.

        An array is a buffer, which the kernel changes in place. A NumPy scalar or `bytes` is a
        value, `Local(size)` is local memory, and `None` is a null pointer.
        """
        memory: list[object] = []
        native = [_argument(item, n, memory) for n, item in enumerate(arguments, 1)]
        dispatch = _native.Dispatch(
            kernel.encode(),
            _extent(grid, "grid", least=1),
            _extent(block, "block", least=1),
            _extent(offset, "offset", bits=63),
            _unsigned(shared_bytes, "shared_bytes"),
            (_native.Argument * len(native))(*native),
            len(native),
        )
        _take(_library.wavekiln_launch(self._handle, dispatch))


def _unsigned(number: SupportsIndex, what: str, least: int = 0, bits: int = 32) -> int:
    """ctypes would wrap a number that does not fit."""
    if not least <= (value := operator.index(number)) < 1 << bits:
        raise ValueError(f"{what} is at least {least} and below 2**{bits}, not {value}")
    return value


def _extent(extent: Extent, what: str, least: int = 0, bits: int = 32) -> tuple[int, ...]:
    sizes = extent if isinstance(extent, Sequence) else (extent,)
    if len(sizes) > 3:
        raise ValueError(f"{what} has at most three dimensions")
    return tuple(_unsigned(size, what, least, bits) for size in sizes)


def _input(source: Input) -> _native.Input:
    if isinstance(source, os.PathLike):
        with open(source, "rb") as file:
            name, data = os.fsencode(source), file.read()
    else:
        name, data = b"<memory>", source.encode() if isinstance(source, str) else source
    return _native.Input(name, data, len(data))


def _inputs(source: Input, libraries: Sequence[Input]) -> tuple[object, int]:
    if isinstance(libraries, (str, bytes)):
        raise TypeError("link takes a list of libraries")
    inputs = [_input(item) for item in (source, *libraries)]
    return (_native.Input * len(inputs))(*inputs), len(inputs)


def _argument(item: Any, number: int, memory: list[object]) -> _native.Argument:
    """`memory` keeps alive what the result points to."""
    if item is None:
        return _native.Argument(_native.BUFFER)
    if isinstance(item, Local):
        return _native.Argument(_native.LOCAL, None, _unsigned(item.size, "local memory"))
    try:
        view = memoryview(item)
    except TypeError:
        advice = "pass an array, or a scalar with a size, such as numpy.int32(7)"
        raise TypeError(f"argument {number} is of type {type(item).__name__}; {advice}") from None
    if not view.c_contiguous:
        raise ValueError(f"argument {number} is not contiguous; use numpy.ascontiguousarray")
    if view.format.startswith((">", "!")) or view.format == "O":
        raise ValueError(f"argument {number} holds big-endian numbers or Python objects")
    is_value = isinstance(item, bytes) or (view.ndim == 0 and view.readonly)
    storage = ctypes.c_char * view.nbytes
    memory.append(
        data := (storage.from_buffer_copy if view.readonly else storage.from_buffer)(view)
    )
    kind = _native.VALUE if is_value else _native.BUFFER
    return _native.Argument(kind, ctypes.addressof(data), view.nbytes)


def _take(pointer: Any) -> bytes:
    """The result's output, or its error. Frees it."""
    if not pointer:
        raise MemoryError
    try:
        result = pointer.contents
        if result.status == 0:
            return ctypes.string_at(result.output, result.output_size)
        diagnostics = [
            Diagnostic(item.text.decode(errors="replace"), item.line, item.column)
            for item in result.diagnostics[: result.diagnostic_count]
        ]
        kind = Fault if result.status == _native.FAULT else Error
        raise kind(result.message.decode(errors="replace").rstrip(), diagnostics)
    finally:
        _library.wavekiln_free(pointer)
