"""MLIR's spirv dialect beyond its atomics, and the generated grammar."""

import numpy as np
import pytest
from harness import LLVM, PROJECT
from vulkan import SHADERS, from_glsl, run, validate

BUFFER = "!spirv.ptr<!spirv.struct<(!spirv.rtarray<i32, stride=4> [0])>, StorageBuffer>"
CELL = "!spirv.ptr<i32, StorageBuffer>"
COLLATZ = f"""spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader], []> {{
  spirv.GlobalVariable @data bind(0, 0) : {BUFFER}
  spirv.SpecConstant @factor spec_id(4) = 3 : i32
  spirv.func @step(%n: i32) -> i32 "None" {{
    %one = spirv.Constant 1 : i32
    %low = spirv.BitwiseAnd %n, %one : i32
    %odd = spirv.IEqual %low, %one : i32
    %half = spirv.ShiftRightLogical %n, %one : i32, i32
    %next = spirv.mlir.selection -> i32 {{
      spirv.BranchConditional %odd, ^up, ^merge(%half : i32)
    ^up:
      %factor = spirv.mlir.referenceof @factor : i32
      %product = spirv.IMul %n, %factor : i32
      %sum = spirv.IAdd %product, %one : i32
      spirv.Branch ^merge(%sum : i32)
    ^merge(%chosen: i32):
      spirv.mlir.merge %chosen : i32
    }}
    spirv.ReturnValue %next : i32
  }}
  spirv.func @main() "None" {{
    %zero = spirv.Constant 0 : i32
    %one = spirv.Constant 1 : i32
    %data = spirv.mlir.addressof @data : {BUFFER}
    %cell = spirv.AccessChain %data[%zero, %zero] : {BUFFER}, i32, i32 -> {CELL}
    %start = spirv.Load "StorageBuffer" %cell : i32
    spirv.mlir.loop {{
      spirv.Branch ^header(%start, %zero : i32, i32)
    ^header(%n: i32, %steps: i32):
      spirv.Store "StorageBuffer" %cell, %steps : i32
      %more = spirv.UGreaterThan %n, %one : i32
      spirv.BranchConditional %more, ^continue, ^merge
    ^continue:
      %next = spirv.FunctionCall @step(%n) : (i32) -> i32
      %counted = spirv.IAdd %steps, %one : i32
      spirv.Branch ^header(%next, %counted : i32, i32)
    ^merge:
      spirv.mlir.merge
    }}
    spirv.Return
  }}
  spirv.EntryPoint "GLCompute" @main
  spirv.ExecutionMode @main "LocalSize", 1, 1, 1
}}"""


@pytest.mark.parametrize("device", ["sim", "vulkan"])
def test_selections_loops_and_calls_run(work, device):
    module = work.write("collatz.mlir", COLLATZ)
    work.call(LLVM / "mlir-opt", module)
    work.wavekiln("compile", module, "--target", "vulkan")
    validate(work, "collatz.spv")
    assert run(work, module, np.array([27], "u4"), device=device)[0] == 111
    assert run(work, module, np.array([27], "u4"), device=device, options=["--spec", "4=1"])[0] == 7


@pytest.mark.parametrize("name", ["matmul_tiled", "histogram", "machine", "attention", "transpose"])
def test_mlir_opt_accepts_a_printed_shader(work, name):
    work.wavekiln("print", from_glsl(work, SHADERS / f"{name}.comp"), "-o", "shader.mlir")
    assert "spirv.EntryPoint" in work.call(LLVM / "mlir-opt", "shader.mlir").stdout


@pytest.mark.parametrize(
    "old, new, line, complaint",
    [
        ("IMul %n, %factor : i32", "FMul %n, %factor : i32", 13, "needs a float type, found i32"),
        ("IMul %n, %factor : i32", "GL.FMax %n, %factor : i32", 13, "needs a float type"),
        ("IMul %n, %factor : i32", "Bitcast %odd : i1 to i32", 13, "keep the number of bits"),
        ("referenceof @factor", "referenceof @nothing", 12, "'@nothing' is not defined"),
        ('Load "StorageBuffer"', 'Load "Private"', 26, "another storage class"),
        ("%cell : i32\n", "%cell : f32\n", 28, "type"),
        ("ReturnValue %next : i32", "Return", 19, "must return a value"),
        ('"LocalSize"', '"Size"', 43, "to be one of"),
    ],
)
def test_a_mistake_is_reported_on_its_line(work, old, new, line, complaint):
    path = work.write("wrong.mlir", COLLATZ.replace(old, new))
    first = work.wavekiln("check", path, status=1).stderr.splitlines()[0]
    assert f"wrong.mlir:{line}:" in first and complaint in first


def test_the_grammar_is_what_the_generator_writes(work):
    written = work.call(PROJECT / "tools/spirv/generate_grammar.py").stdout
    assert written == (PROJECT / "src/spirv/format/grammar.def").read_text()
