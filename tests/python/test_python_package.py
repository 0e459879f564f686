"""The Python package, and through it the C API."""

import ctypes
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import wavekiln

from harness import DEVICE_LIBRARIES, PROJECT

SAXPY = PROJECT / "examples/saxpy.ll"
EVERY_KIND = """
define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(3) %l, ptr addrspace(1) %null,
                             <3 x i16> %v) {
  store volatile <3 x i16> %v, ptr addrspace(3) %l
  %back = load volatile <3 x i16>, ptr addrspace(3) %l
  %is_null = icmp eq ptr addrspace(1) %null, null
  %result = select i1 %is_null, <3 x i16> %back, <3 x i16> zeroinitializer
  store <3 x i16> %result, ptr addrspace(1) %out, align 2
  ret void
}"""


@pytest.mark.parametrize("device", ["sim", "interp", "vulkan"])
def test_arrays_change_in_place_over_several_launches(device):
    module = wavekiln.Module(SAXPY.read_text(), device=device)
    x, y = np.arange(512, dtype=np.float32), np.ones(512, np.float32)
    x.flags.writeable = False
    for _ in range(2):
        module.launch("saxpy", np.float32(3), x, y, grid=512)
    assert (y == 6 * x + 1).all()


def test_every_kind_of_argument():
    out, vector = np.zeros(3, np.int16), np.array([4, 5, 6], np.int16).tobytes()
    wavekiln.Module(EVERY_KIND).launch("k", out, wavekiln.Local(8), None, vector, grid=(1, 1))
    assert list(out) == [4, 5, 6]


def test_bitcode_is_linked_as_by_the_program(work):
    module = work.opencl("kernel void k(global float* p) { *p = tanh(*p); }")
    libraries = [DEVICE_LIBRARIES / "opencl.bc", (DEVICE_LIBRARIES / "ocml.bc").read_bytes()]
    work.wavekiln("compile", module, "--target", "gfx942", "--link", DEVICE_LIBRARIES)
    code = wavekiln.compile(module.read_bytes(), target="gfx942", link=libraries)
    assert code == (work.folder / "kernel.hsaco").read_bytes()


def test_errors_are_data():
    with pytest.raises(wavekiln.Error, match="<memory>:2:2: error") as caught:
        wavekiln.compile("\n é", target="gfx942")
    assert caught.value.diagnostics[0][1:] == (2, 2)


@pytest.mark.parametrize(
    "a, y, grid, error",
    [
        (2.0, np.ones(4, np.float32), 4, TypeError),
        (np.float64(2), np.ones(4, np.float32), 4, wavekiln.Error),
        (np.float32(2), np.ones(8, np.float32)[::2], 4, ValueError),
        (np.float32(2), np.ones(4, ">f4"), 4, ValueError),
        (np.float32(2), np.ones(4, np.float32), 2**32 + 4, ValueError),
        (np.float32(2), np.ones(2, np.float32), 4, wavekiln.Fault),
    ],
)
def test_a_wrong_launch_raises(a, y, grid, error):
    with pytest.raises(error) as caught:
        wavekiln.Module(SAXPY).launch("saxpy", a, np.ones(4, np.float32), y, grid=grid)
    assert caught.type is error


def test_threads_compile_and_launch_at_once_beside_llvm():
    ctypes.CDLL("libLLVM.so.22.1", ctypes.RTLD_GLOBAL)
    text, shared = (PROJECT / "examples/matmul.ll").read_text(), wavekiln.Module(SAXPY)
    targets = ["gfx803", "gfx942", "gfx1100", "gfx1201", "vulkan"] * 40

    def job(target):
        y = np.ones(4, np.float32)
        shared.launch("saxpy", np.float32(2), y.copy(), y, grid=4)
        return wavekiln.compile(text, target=target), y.tolist()

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(job, targets)) == list(map(job, targets[:5])) * 40
