"""The dialect's atomic operations: their rules, their text, and their values under contention."""

import re

import numpy as np
import pytest
from harness import LLVM, LLVM_TESTS, needs_llvm_tests
from test_atomics import FLOAT_STEPS, STEPS
from vulkan import run

LANES = 192
INTEGER_OPS = {
    "AtomicIAdd": STEPS["add"],
    "AtomicISub": STEPS["sub"],
    "AtomicIIncrement": lambda old, x: old + x // x,
    "AtomicIDecrement": lambda old, x: old - x // x,
    "AtomicAnd": STEPS["and"],
    "AtomicOr": STEPS["or"],
    "AtomicXor": STEPS["xor"],
    "AtomicSMin": STEPS["min"],
    "AtomicSMax": STEPS["max"],
    "AtomicUMin": STEPS["umin"],
    "AtomicUMax": STEPS["umax"],
    "AtomicExchange": STEPS["xchg"],
    "AtomicCompareExchange": STEPS["cmpxchg"],
    "AtomicCompareExchangeWeak": STEPS["cmpxchg"],
    "AtomicLoad": lambda old, x: old,
    "AtomicStore": STEPS["xchg"],
}
FLOAT_OPS = {
    "EXT.AtomicFAdd": FLOAT_STEPS["fadd"],
    "EXT.AtomicFMin": FLOAT_STEPS["fmin"],
    "EXT.AtomicFMax": FLOAT_STEPS["fmax"],
    "AtomicExchange": STEPS["xchg"],
}
TARGETS = {
    "i32": "[Shader], []",
    "i64": "[Shader, Int64, Int64Atomics], []",
    "f32": "[Shader, AtomicFloat32AddEXT, AtomicFloat32MinMaxEXT], "
    "[SPV_EXT_shader_atomic_float_add, SPV_EXT_shader_atomic_float_min_max]",
}


def statement(op, pointer, pointer_type, scope="Device", semantics="None"):
    compares = "Compare" in op
    values = ", %x, %zero" if compares else "" if op.endswith(("crement", "Load")) else ", %x"
    orderings = f"<{semantics}>" + " <None>" * compares
    return f"spirv.{op} <{scope}> {orderings} {pointer}{values} : {pointer_type}"


def shader(ops, kind, storage):
    """Case i works on cell i, in the buffer or a shared copy. Each lane keeps its old value."""
    size, dot = int(kind[1:]) // 8, ".0" * (kind[0] == "f")
    buffer = (
        f"!spirv.ptr<!spirv.struct<(!spirv.rtarray<{kind}, stride={size}> [0])>, StorageBuffer>"
    )
    shared = f"!spirv.ptr<!spirv.array<{len(ops)} x {kind}>, Workgroup>"
    element, cell = f"!spirv.ptr<{kind}, StorageBuffer>", f"!spirv.ptr<{kind}, {storage}>"
    barrier = "spirv.ControlBarrier <Workgroup>, <Workgroup>, <AcquireRelease|WorkgroupMemory>"
    lines = []
    for i, op in enumerate(ops):
        lines += [
            f"%i{i} = spirv.Constant {i} : i32",
            f"%row{i} = spirv.Constant {i * LANES} : i32",
        ]
        lines += [f"%g{i} = spirv.AccessChain %cells[%i0, %i{i}] : {buffer}, i32, i32 -> {element}"]
        pointer = f"%s{i}" if storage == "Workgroup" else f"%g{i}"
        if storage == "Workgroup":
            lines += [f"%s{i} = spirv.AccessChain %shared[%i{i}] : {shared}, i32 -> {cell}"]
            lines += [f'%a{i} = spirv.Load "StorageBuffer" %g{i} : {kind}']
            lines += [f'spirv.Store "Workgroup" %s{i}, %a{i} : {kind}', barrier]
        lines += [f"%o{i} = " * (op != "AtomicStore") + statement(op, pointer, cell)]
        if op != "AtomicStore":
            lines += [f"%k{i} = spirv.IAdd %row{i}, %lane : i32"]
            lines += [
                f"%q{i} = spirv.AccessChain %olds[%i0, %k{i}] : {buffer}, i32, i32 -> {element}"
            ]
            lines += [f'spirv.Store "StorageBuffer" %q{i}, %o{i} : {kind}']
        if storage == "Workgroup":
            lines += [barrier, f'%b{i} = spirv.Load "Workgroup" %s{i} : {kind}']
            lines += [f'spirv.Store "StorageBuffer" %g{i}, %b{i} : {kind}']
    body = "\n".join(lines)
    return f"""spirv.module Logical GLSL450 requires #spirv.vce<v1.3, {TARGETS[kind]}> {{
      spirv.GlobalVariable @cells bind(0, 0) : {buffer}
      spirv.GlobalVariable @olds bind(0, 1) : {buffer}
      spirv.GlobalVariable @shared : {shared}
      spirv.GlobalVariable @id built_in("GlobalInvocationId") : !spirv.ptr<vector<3xi32>, Input>
      spirv.func @main() "None" {{
        %cells = spirv.mlir.addressof @cells : {buffer}
        %olds = spirv.mlir.addressof @olds : {buffer}
        %shared = spirv.mlir.addressof @shared : {shared}
        %id = spirv.mlir.addressof @id : !spirv.ptr<vector<3xi32>, Input>
        %ids = spirv.Load "Input" %id : vector<3xi32>
        %lane = spirv.CompositeExtract %ids[0 : i32] : vector<3xi32>
        %x = spirv.Constant 7{dot} : {kind}
        %zero = spirv.Constant 0{dot} : {kind}
        {body}
        spirv.Return
      }}
      spirv.EntryPoint "GLCompute" @main, @id
      spirv.ExecutionMode @main "LocalSize", {LANES if storage == "Workgroup" else 32}, 1, 1
    }}"""


@pytest.mark.parametrize("storage", ["StorageBuffer", "Workgroup"])
@pytest.mark.parametrize("kind", TARGETS)
@pytest.mark.parametrize("device", ["interp", "sim", "vulkan"])
def test_every_operation_under_contention(work, device, kind, storage):
    steps = FLOAT_OPS if kind[0] == "f" else INTEGER_OPS
    code = f"{kind[0].replace('i', 'u')}{int(kind[1:]) // 8}"
    starts = np.array([0, 100, -5]).astype(code)
    ops = [op for op in steps for _ in starts]
    cells, olds = np.tile(starts, len(steps)), np.zeros((len(ops), LANES), code)
    module = work.write("atomics.mlir", shader(ops, kind, storage))
    got_cells, got_olds = run(work, module, cells, olds, device=device, grid=LANES)
    for i, op in enumerate(ops):
        for lane in range(LANES):
            olds[i, lane] = cells[i] * (op != "AtomicStore")
            cells[i : i + 1] = steps[op](cells[i : i + 1], np.array([7], code))
    np.testing.assert_array_equal(got_cells, cells)
    np.testing.assert_array_equal(np.sort(got_olds), np.sort(olds))


def function(text, pointee, value=None):
    pointer = f"!spirv.ptr<{pointee}, Workgroup>"
    value = value or pointee
    header = f"func.func @f(%p: {pointer}, %x: {value}, %zero: {value})"
    return f"{header} {{\n%0 = {text(pointer)}\nreturn\n}}"


@pytest.mark.parametrize("op", sorted({*INTEGER_OPS, *FLOAT_OPS} - {"AtomicStore"}))
def test_the_verifier_checks_the_pointee_the_value_and_the_ordering(work, op):
    def complaint(pointee, value=None, semantics="None"):
        text = function(
            lambda pointer: statement(op, "%p", pointer, semantics=semantics), pointee, value
        )
        message = work.wavekiln("check", work.write("case.mlir", text), status=1).stderr
        assert "case.mlir:2:6: error: " in message
        return message

    right, wrong, wider = ("f32", "i32", "f64") if op.startswith("EXT") else ("i32", "f32", "i64")
    if op not in ("AtomicExchange", "AtomicLoad"):
        wanted = "a float" if right == "f32" else "an integer"
        assert f"pointer operand must point to {wanted} value, found {wrong}" in complaint(wrong)
    assert "found vector<2xi32>" in complaint("vector<2xi32>")
    assert "at most one of these four memory constraints" in complaint(
        right, semantics="Acquire|Release"
    )
    if ", %x" in statement(op, "%p", ""):
        assert "type matches pointee type of" in complaint(right, wider)


def atomics_of(text):
    found = re.findall(r"^[^/\n]*spirv\.(\S*Atomic\w+) ((?:<[\w|]+> )+)", text, re.MULTILINE)
    assert found
    return found


def check_round_trip(work, path):
    work.wavekiln("compile", path, "--target", "vulkan", "-o", "case.spv")
    printed = work.wavekiln("print", "case.spv").stdout
    assert atomics_of(printed) == atomics_of(path.read_text())
    assert atomics_of(
        work.call(LLVM / "mlir-opt", work.write("printed.mlir", printed)).stdout
    ) == atomics_of(printed)


@pytest.mark.parametrize(
    "scope", ["CrossDevice", "Device", "Workgroup", "Subgroup", "Invocation", "QueueFamily"]
)
def test_scope_and_semantics_survive_the_binary(work, scope):
    for semantics in (
        "None",
        "Release|UniformMemory",
        "SequentiallyConsistent|WorkgroupMemory|Volatile",
    ):
        text = function(
            lambda pointer: statement("AtomicUMax", "%p", pointer, scope, semantics), "i32"
        )
        check_round_trip(work, work.write("case.mlir", "\ufeff" + text.replace("\n", "\r\n")))


@needs_llvm_tests
@pytest.mark.parametrize(
    "folder", ["llvm-19/dialect", "llvm-19/target", "llvm-21/dialect", "llvm-21/target"]
)
def test_llvms_cases_are_judged_as_mlir_opt_judges_them(work, folder):
    for case in (LLVM_TESTS / "named" / folder / "atomic-ops.mlir").read_text().split("// -----"):
        path = work.write("case.mlir", case)
        theirs = work.call(LLVM / "mlir-opt", path, status=None)
        ours = work.wavekiln("check", path, status=theirs.returncode)
        if theirs.returncode == 0:
            check_round_trip(work, path)
        else:
            assert ours.stderr.split(":")[1] == theirs.stderr.split(":")[1], case
