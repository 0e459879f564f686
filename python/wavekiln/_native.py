"""include/wavekiln.h, in ctypes."""

import os
from ctypes import CDLL, POINTER, Structure
from ctypes import c_char_p, c_int, c_size_t, c_uint, c_uint32, c_uint64, c_void_p

OUTPUT_KINDS = ("hsaco", "obj", "asm", "llvm", "spirv")
VALUE, BUFFER, LOCAL = range(3)
FAULT = 3


class Options(Structure):
    _fields_ = [
        ("target", c_char_p),
        ("features", c_char_p),
        ("output", c_int),
        ("unoptimized", c_int),
        ("threads", c_uint),
        ("max_vgprs", c_uint),
        ("max_sgprs", c_uint),
    ]


class Diagnostic(Structure):
    _fields_ = [("text", c_char_p), ("line", c_uint), ("column", c_uint)]


class Result(Structure):
    _fields_ = [
        ("status", c_int),
        ("output", c_void_p),
        ("output_size", c_size_t),
        ("diagnostics", POINTER(Diagnostic)),
        ("diagnostic_count", c_size_t),
        ("message", c_char_p),
    ]


class Input(Structure):
    _fields_ = [("name", c_char_p), ("data", c_char_p), ("size", c_size_t)]


class Argument(Structure):
    _fields_ = [("kind", c_int), ("data", c_void_p), ("size", c_size_t)]


class Dispatch(Structure):
    _fields_ = [
        ("kernel", c_char_p),
        ("grid", c_uint32 * 3),
        ("block", c_uint32 * 3),
        ("offset", c_uint64 * 3),
        ("shared_bytes", c_uint32),
        ("arguments", POINTER(Argument)),
        ("argument_count", c_size_t),
    ]


library = CDLL(os.path.join(os.path.dirname(__file__), "libwavekiln.so"))
_INPUTS = (POINTER(Input), c_size_t, POINTER(Options))
library.wavekiln_link.argtypes = _INPUTS
library.wavekiln_load.argtypes = (*_INPUTS, c_char_p, POINTER(c_void_p))
library.wavekiln_launch.argtypes = (c_void_p, POINTER(Dispatch))
for _function in (library.wavekiln_link, library.wavekiln_load, library.wavekiln_launch):
    _function.restype = POINTER(Result)
library.wavekiln_unload.argtypes = library.wavekiln_free.argtypes = (c_void_p,)
library.wavekiln_unload.restype = library.wavekiln_free.restype = None
library.wavekiln_version.restype = c_char_p
