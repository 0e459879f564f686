"""Clang's unoptimized IR on the interpreter, and optimized on the simulator, gives equal bytes."""

import os

import numpy as np
import pytest
import structured_programs
from harness import LLVM
from structured_programs import LANES, SLICE

PROGRAMS = int(os.environ.get("WAVEKILN_PROGRAMS", 40))


@pytest.mark.parametrize("seed", range(PROGRAMS))
def test_optimizing_keeps_the_result(work, seed):
    target = ("gfx1100", "gfx942", "gfx803")[seed % 3]
    work.write("k.cl", structured_programs.source(seed))
    flags = ["-O2", "-fno-strict-aliasing", "-nogpulib", "-w", "-Xclang", "-disable-llvm-passes"]
    work.call(
        LLVM / "clang", "--target=amdgcn-amd-amdhsa", *flags, "-S", "-emit-llvm", "k.cl",
    )  # fmt: skip
    module = work.folder / "k.ll"
    work.wavekiln("opt", module, "--target", target, "--passes", "default", "-o", "optimized.ll")
    work.call(LLVM / "opt", "-passes=verify", "-disable-output", "optimized.ll")

    words = np.random.default_rng(seed).integers(0, 2**32, (2, LANES * SLICE), np.uint32)
    arguments = [*words, f"i32:{(5, 0, 6, 1)[seed % 4]}", f"i32:{(3, -5, 1, 6, 0)[seed % 5]}"]
    options = ["--target", target, "--verify"]
    expected = work.run(module, *arguments, grid=LANES, options=[*options, "-O0"])
    results = work.run(module, *arguments, grid=LANES, options=options, device="sim")
    np.testing.assert_array_equal(results, expected)
