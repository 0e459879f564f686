"""--link, with ROCm's device libraries and with others."""

import numpy as np
import pytest

from harness import DEVICE_LIBRARIES

CALLER = """
declare i32 @twice(i32)
define amdgpu_kernel void @k(ptr addrspace(1) %p) {
  %x = call i32 @twice(i32 21)
  store i32 %x, ptr addrspace(1) %p
  ret void
}"""
LIBRARY = """
@factor = external addrspace(4) constant i32
define i32 @twice(i32 %x) {
  %factor = load i32, ptr addrspace(4) @factor
  %y = mul i32 %x, %factor
  ret i32 %y
}"""
UNSUPPORTED = "define void @never(ptr %p) { %x = va_arg ptr %p, i32 ret void }"
FACTOR = "@factor = addrspace(4) constant i32 2"

CONTROLS = """
@__oclc_ISA_version = external addrspace(4) constant i32
@__oclc_ABI_version = external addrspace(4) constant i32
@__oclc_wavefrontsize64 = external addrspace(4) constant i8
@all = addrspace(1) global [3 x ptr addrspace(4)] [ptr addrspace(4) @__oclc_ISA_version,
  ptr addrspace(4) @__oclc_ABI_version, ptr addrspace(4) @__oclc_wavefrontsize64]"""

WAVE_SUM = """
int __ockl_wfred_add_i32(int);
kernel void k(global int* p) { p[get_global_id(0) - 5] = __ockl_wfred_add_i32(get_global_id(0)); }
"""


def test_libraries_supply_each_other_and_only_what_is_used_is_read(work):
    libraries = [work.write("factor.ll", FACTOR), work.assemble(LIBRARY + UNSUPPORTED)]
    options = [word for library in libraries for word in ("--link", library)]
    assert work.run(CALLER, np.zeros(1, np.int32), options=options, device="sim")[0] == 42


def test_an_error_in_a_library_names_both_places(work):
    library = work.write("library.ll", LIBRARY.replace("%x, %factor", "%y, %factor"))
    compile = ["compile", work.write("a.ll", CALLER), "--target", "gfx942", "--link", library]
    errors = work.wavekiln(*compile, status=1).stderr
    assert "a.ll:2:13: error: " in errors and "library.ll:5:3: " in errors


@pytest.mark.parametrize(
    "options, values",
    [
        (["--target", "gfx90a"], ["i32 9010", "i32 600", "i8 1"]),
        (["--target", "gfx1201", "--code-object-version", "4"], ["i32 12001", "i32 400", "i8 0"]),
        (["--target", "gfx10-3-generic"], ["i32 10300", "i32 600", "i8 0"]),
    ],
)
def test_control_constants_come_from_the_target(work, options, values):
    text = work.wavekiln("compile", work.write("a.ll", CONTROLS), "--emit", "llvm", *options).stdout
    lines = [line for line in text.splitlines() if line.startswith("@__oclc")]
    assert [line.split("constant ")[1].split(",")[0] for line in lines] == values


@pytest.mark.parametrize("name", ["oclc_abi_version_400.bc", "oclc_wavefrontsize64_on.bc"])
def test_a_control_library_that_contradicts_the_target_is_refused(work, name):
    options = ["--target", "gfx1100", "--link", DEVICE_LIBRARIES / name]
    errors = work.wavekiln("compile", work.write("a.ll", CONTROLS), *options, status=1).stderr
    assert "leave that library out" in errors


@pytest.mark.parametrize("level", ["-O0", "-O2"])
@pytest.mark.parametrize("target", ["gfx803", "gfx942", "gfx1100"])
def test_the_libraries_take_the_targets_own_path(work, target, level):
    options = ["--link", DEVICE_LIBRARIES, "--target", target, level, "--offset", 5]
    module, sums = work.opencl(WAVE_SUM), np.zeros(32, np.int32)
    (sums,) = work.run(module, sums, grid=32, options=options, device="sim")
    assert (sums == sum(range(5, 37))).all()


def test_hip_runs_with_the_libraries(work):
    source = """
        #define DEVICE extern "C" __attribute__((device))
        DEVICE double __ocml_tgamma_f64(double);
        DEVICE unsigned long __ockl_get_local_id(unsigned);
        extern "C" __attribute__((global)) void k(double* x) {
          x += __ockl_get_local_id(0);
          *x = __ocml_tgamma_f64(*x);
        }"""
    flags = ["-nogpulib", "-nogpuinc", "--offload-device-only", "--offload-arch=gfx942", "-O2"]
    work.call("clang-22", *flags, "-c", "-emit-llvm", work.write("k.hip", source), "-o", "k.bc")
    launch = {"grid": 4, "options": ["--link", DEVICE_LIBRARIES], "device": "sim"}
    (y,) = work.run(work.folder / "k.bc", np.array([0.5, 3, 5, 11]), **launch)
    np.testing.assert_allclose(y, [np.sqrt(np.pi), 2, 24, 3628800], 1e-14)
