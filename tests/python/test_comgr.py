"""AMD's code object manager, which HIP loads kernels with, reads our objects.

Debian's is of ROCm 5.2, which knows only version 4. WAVEKILN_COMGR names a later one.
"""

import ctypes
import os
from ctypes import byref, c_size_t, c_uint64

import pytest

from harness import LLVM, PROJECT

OTHER = os.environ.get("WAVEKILN_COMGR")
DATA_KINDS = {"a.o": 7, "a.hsaco": 8, "linked.hsaco": 8}
SYMBOL_SIZE = 3


class CodeObject:
    def __init__(self, path):
        self.library = ctypes.CDLL(OTHER or "libamd_comgr.so.2")
        self.data = self.handle("create_data", DATA_KINDS[path.name])
        self.call("set_data", self.data, c_size_t(path.stat().st_size), path.read_bytes())

    def call(self, name, *arguments):
        assert getattr(self.library, f"amd_comgr_{name}")(*arguments) == 0, name

    def handle(self, name, *arguments):
        self.call(name, *arguments, byref(result := c_uint64()))
        return result

    def text(self, name, handle):
        self.call(name, handle, byref(size := c_size_t()), None)
        self.call(name, handle, byref(size), text := ctypes.create_string_buffer(size.value))
        return text.value.decode()

    def metadata(self, *path):
        node = self.handle("get_data_metadata", self.data)
        for step in path:
            if isinstance(step, int):
                node = self.handle("index_list_metadata", node, c_size_t(step))
            else:
                node = self.handle("metadata_lookup", node, step.encode())
        return self.text("get_metadata_string", node)

    def symbol_size(self, name):
        symbol = self.handle("symbol_lookup", self.data, name.encode())
        return self.handle("symbol_get_info", symbol, SYMBOL_SIZE).value


@pytest.mark.parametrize("version", [4, 5, 6] if OTHER else [4])
@pytest.mark.parametrize("name", DATA_KINDS)
def test_metadata_and_symbols_are_read(work, name, version):
    compile = ["compile", PROJECT / "examples/saxpy.ll", "--target", "gfx90a:xnack-"]
    compile += ["--code-object-version", version]
    work.wavekiln(*compile, "-o", "a.hsaco")
    work.wavekiln(*compile, "--emit", "obj", "-o", "a.o")
    work.call(LLVM / "ld.lld", "-shared", "a.o", "-o", "linked.hsaco")

    code = CodeObject(work.folder / name)
    assert code.text("get_data_isa_name", code.data) == "amdgcn-amd-amdhsa--gfx90a:xnack-"
    assert code.metadata("amdhsa.kernels", 0, ".symbol") == "saxpy.kd"
    assert code.metadata("amdhsa.kernels", 0, ".args", 2, ".offset") == "16"
    assert code.symbol_size("saxpy.kd") == 64 and code.symbol_size("saxpy") > 0
