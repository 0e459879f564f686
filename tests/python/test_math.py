"""The math library: its accuracy, and how it enters a module."""

import re

import numpy as np
import pytest
import vulkan
from harness import LLVM, PROJECT, WAVEKILN

LANE = "%i = call i32 @llvm.amdgcn.workitem.id.x()"


@pytest.mark.parametrize(
    "device, only",
    [
        ("gfx90a", ""),
        ("gfx600", "^(sin|pow|atan2|fmod|csqrt|_FortranAFraction8)$"),
        ("vulkan", "^(sin|pow|atan2|erfc|cexp|__divdc3|_FortranAModuloReal8)$"),
    ],
)
def test_errors_stay_within_their_bounds(work, device, only):
    tool = [PROJECT / "tools/math/measure-ulps", device, "--wavekiln", WAVEKILN]
    table = work.call(*tool, "--count", 1500, "--only", only, env=vulkan.ENVIRONMENT).stdout
    assert "| `sin` | 0." in table


@pytest.mark.parametrize("device", ["sim", "interp"])
@pytest.mark.parametrize("name", ["sin", "cos", "exp", "log", "log10", "tan", "asin", "tanh"])
def test_intrinsics_need_no_option(work, name, device):
    kernel = f"""define amdgpu_kernel void @k(ptr addrspace(1) %p) {{
      {LANE}
      %at = getelementptr <2 x double>, ptr addrspace(1) %p, i32 %i
      %x = load <2 x double>, ptr addrspace(1) %at
      %y = call <2 x double> @llvm.{name}.v2f64(<2 x double> %x)
      store <2 x double> %y, ptr addrspace(1) %at
      ret void
    }}
    declare <2 x double> @llvm.{name}.v2f64(<2 x double>)"""
    x = np.linspace(0.01, 0.99, 64)
    [y] = work.run(kernel, x, grid=32, device=device)
    np.testing.assert_allclose(y, getattr(np, name.replace("asin", "arcsin"))(x), rtol=1e-15)


MOD = """@file = external constant [8 x i8]
declare double @_FortranAModReal8(double, double, ptr, i32)
declare i32 @y0(i32)
define amdgpu_kernel void @k(ptr addrspace(1) %p, double %d) {
  %x = load double, ptr addrspace(1) %p
  %y = call double @_FortranAModReal8(double %x, double %d, ptr @file, i32 7)
  store double %y, ptr addrspace(1) %p
  ret void
}"""


def supplied(work, text):
    options = ["--target", "gfx1100", "--passes", "supply-math", "-o", "supplied.ll"]
    work.wavekiln("opt", work.write("kernel.ll", text), *options)
    work.call(LLVM / "opt", "-passes=verify", "-disable-output", "supplied.ll")
    return work.folder / "supplied.ll"


def test_only_what_is_declared_with_its_signature_is_defined(work):
    text = supplied(work, MOD).read_text()
    assert re.findall(r"define internal .*@(.*?)\(", text) == ["_FortranAModReal8"]
    assert "declare i32 @y0(" in text


@pytest.mark.parametrize("device", ["sim", "vulkan"])
def test_mod_needs_no_source_file_and_traps_on_zero(work, device):
    module = supplied(work, MOD)
    place = {"device": device, "kernel": "k"}
    assert vulkan.run(work, module, np.array([7.5]), "f64:2", **place)[0] == [1.5]
    assert "trap" in vulkan.run(work, module, np.array([7.5]), "f64:0", **place, status=3)
