"""LLVM's tools judge what `compile` writes, on each generation."""

import itertools
import re

import numpy as np
import pytest

from harness import LLVM, PROJECT

TARGETS = [
    "gfx600",
    "gfx700",
    "gfx803",
    "gfx900",
    "gfx90a",
    "gfx942",
    "gfx950",
    "gfx1010",
    "gfx1030",
    "gfx1100",
    "gfx1201",
]

WITH_SYMBOLS = """
@"a table" = internal addrspace(4) constant [4 x float] [float 1.0, float 2.5, float 3.0, float 0.0]
@total = addrspace(1) global float 0.0

define internal float @v0(float %x, i32 %i) noinline {
  %entry = getelementptr float, ptr addrspace(4) @"a table", i32 %i
  %y = load float, ptr addrspace(4) %entry
  %ratio = fdiv float %x, %y
  ret float %ratio
}

define amdgpu_kernel void @k(float %n) {
  %i = call i32 @llvm.amdgcn.workitem.id.x()
  %ratio = call float @v0(float %n, i32 %i)
  store float %ratio, ptr addrspace(1) @total
  ret void
}
"""


WITH_COMDATS = """
$k = comdat any
$"a group" = comdat any
@steps = linkonce_odr addrspace(4) constant [2 x i32] [i32 3, i32 5], comdat($"a group")
@count = linkonce_odr addrspace(1) global i32 0, comdat($"a group")

define linkonce_odr i32 @step(i32 %i) noinline comdat($"a group") {
  %entry = getelementptr i32, ptr addrspace(4) @steps, i32 %i
  %step = load i32, ptr addrspace(4) %entry
  store i32 %step, ptr addrspace(1) @count
  ret i32 %step
}

define weak_odr amdgpu_kernel void @k(ptr addrspace(1) %p, i32 %i) comdat {
  %step = call i32 @step(i32 %i)
  store i32 %step, ptr addrspace(1) %p
  ret void
}
"""


# The value passes through a flat pointer to LDS, whose aperture gfx803 reads from memory.
HIDDEN_ARGUMENTS = """
@cell = addrspace(3) global i64 poison
define amdgpu_kernel void @k(ptr addrspace(1) %out) {
  %hidden = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %at = getelementptr i8, ptr addrspace(4) %hidden, i64 OFFSET
  %offset = load i64, ptr addrspace(4) %at
  call void @put(ptr addrspacecast (ptr addrspace(3) @cell to ptr), i64 %offset)
  %back = load i64, ptr addrspace(3) @cell
  store i64 %back, ptr addrspace(1) %out
  ret void
}
define void @put(ptr %p, i64 %x) noinline {
  store i64 %x, ptr %p
  ret void
}"""


def sections_after_linking(work, name):
    work.call(LLVM / "ld.lld", "-shared", name, "-o", "linked.hsaco")
    dumps = ["-x.text", "-x.rodata", "-x.note"]
    return work.call(LLVM / "llvm-readelf", *dumps, "linked.hsaco").stdout


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize("example", ["matmul", "symbols", "comdats"])
def test_assembly_and_objects_agree(work, target, example):
    module = PROJECT / "examples/matmul.ll"
    if example != "matmul":
        module = work.write("module.ll", WITH_SYMBOLS if example == "symbols" else WITH_COMDATS)
    for kind in ("asm", "obj", "hsaco"):
        work.wavekiln("compile", module, "--target", target, "--emit", kind, "-o", f"ours.{kind}")
    flags = ["-triple=amdgcn-amd-amdhsa", f"-mcpu={target}", "-filetype=obj"]
    work.call(LLVM / "llvm-mc", *flags, "ours.asm", "-o", "theirs.obj")
    assert sections_after_linking(work, "ours.obj") == sections_after_linking(work, "theirs.obj")

    listing = work.call(LLVM / "llvm-readelf", "--all", "ours.hsaco")
    assert listing.stderr == ""
    assert f"amdgcn-amd-amdhsa--{target}" in listing.stdout


@pytest.mark.parametrize("target", TARGETS + ["gfx802"])
@pytest.mark.parametrize("call", ["", "call void @elsewhere()"])
def test_a_kernel_that_takes_every_sgpr_assembles(work, target, call):
    lines = [f'%s{i} = call i32 asm sideeffect "s_mov_b32 $0, 1", "=s"()' for i in range(120)]
    lines += [f'call void asm sideeffect "s_cmp_eq_u32 $0, 1", "s"(i32 %s{i})' for i in range(120)]
    lines += [call, "ret void", "}", "declare void @elsewhere()"]
    module = work.write("k.ll", "\n".join(["define amdgpu_kernel void @k() {", *lines]))
    work.wavekiln("compile", module, "--target", target, "--emit", "asm", "-o", "k.s")
    flags = ["-triple=amdgcn-amd-amdhsa", f"-mcpu={target}", "-filetype=obj"]
    work.call(LLVM / "llvm-mc", *flags, "k.s", "-o", "k.o")


def test_a_linker_keeps_one_copy_of_a_comdat(work):
    printed = work.wavekiln("print", work.write("module.ll", WITH_COMDATS), "-o", "-").stdout
    work.call(LLVM / "opt", "-passes=verify", "-disable-output", work.write("k.ll", printed))
    work.wavekiln("compile", "k.ll", "--target", "gfx1100", "--emit", "obj", "-o", "k.o")
    listing = work.call(LLVM / "llvm-readelf", "--section-groups", "k.o").stdout
    assert re.findall(r"\[([a-z ]+)\] contains", listing) == ["a group", "k"]

    def code_after_linking(*objects):
        work.call(LLVM / "ld.lld", "-shared", *objects, "-o", "linked.hsaco")
        return work.call(LLVM / "llvm-objdump", "-d", "linked.hsaco").stdout

    assert code_after_linking("k.o", "k.o").count("s_endpgm") == 1
    [result] = work.run(work.folder / "linked.hsaco", np.zeros(1, np.int32), "i32:1", device="sim")
    assert result[0] == 5


ORDERED = {
    "%x = load atomic i32, ptr addrspace(1) %mine {}, align 4": "monotonic acquire seq_cst",
    "store atomic i32 %i, ptr addrspace(1) %mine {}, align 4": "monotonic release seq_cst",
    "%x = atomicrmw xchg ptr addrspace(1) %mine, i32 %i {}": "monotonic acquire release seq_cst",
    "fence {}": "acquire release acq_rel seq_cst",
}


def ordered_kernels():
    """Each has a store in flight, then the ordered operation, then a store of its result."""
    for statement, orderings in ORDERED.items():
        for scope, ordering in itertools.product(("workgroup", "agent", ""), orderings.split()):
            yield f"""(ptr addrspace(1) %p, ptr addrspace(1) %q) {{
  %i = call i32 @llvm.amdgcn.workitem.id.x()
  %mine = getelementptr i32, ptr addrspace(1) %p, i32 %i
  store i8 1, ptr addrspace(1) %q
  {statement.format(f'syncscope("{scope}") {ordering}')}
  store i32 {"%x" if "%x" in statement else "%i"}, ptr addrspace(1) %p
  ret void
}}"""


def memory_steps(function):
    """Gives each access or cache operation, with the vector counters drained just before it."""
    steps, drained = [], set()
    for line in function.splitlines():
        drained |= set(re.findall(r"(vm)cnt\(0\)", line))
        drained |= set(re.findall(r"(vs|load|store)cnt(?:_dscnt| null,)? 0(?:x0)?$", line))
        if match := re.match(r"\t(?:buffer|flat|global)_([a-z0-9]+)", line):
            bits = re.findall(r"\b(glc|slc|dlc|sc[01]|nt|TH_\w+|SCOPE_\w+)\b", line)
            steps.append(((match[1], *bits), drained))
            drained = set()
    return steps


def steps_of_kernels(assembly):
    return [memory_steps(body) for body in re.findall(r"(?ms)^k\d+:(.*?)s_endpgm", assembly)]


@pytest.mark.parametrize("target", TARGETS)
def test_orderings_are_at_least_as_strong_as_llcs(work, target):
    kernels = list(ordered_kernels())
    text = "\n".join(f"define amdgpu_kernel void @k{i}{body}" for i, body in enumerate(kernels))
    module = work.write("ordered.ll", text)
    ours = work.wavekiln("compile", module, "--target", target, "--emit", "asm", "-o", "-").stdout
    flags = ["-mtriple=amdgcn-amd-amdhsa", f"-mcpu={target}"]
    theirs = work.call(LLVM / "llc", *flags, module, "-o", "-").stdout
    for kernel, our_steps, their_steps in zip(
        kernels, steps_of_kernels(ours), steps_of_kernels(theirs), strict=True
    ):
        assert [step for step, _ in our_steps] == [step for step, _ in their_steps], kernel
        for (step, our_waits), (_, their_waits) in zip(our_steps, their_steps):
            assert our_waits >= their_waits, f"before {step} in {kernel}"


@pytest.mark.parametrize("target", ["gfx600", "gfx942", "gfx1010", "gfx1100", "gfx1201"])
def test_a_loop_beyond_a_branchs_reach_runs(work, target):
    padding = "\\0A".join(["s_nop 0"] * 33000)
    module = f"""
define amdgpu_kernel void @k(ptr addrspace(1) %p, i32 %n) {{
entry:
  %skip = icmp eq i32 %n, 0
  br i1 %skip, label %done, label %loop
loop:
  %i = phi i32 [0, %entry], [%next, %loop]
  call void asm sideeffect "{padding}", ""()
  %next = add i32 %i, 3
  %again = icmp ult i32 %next, %n
  br i1 %again, label %loop, label %done
done:
  %result = phi i32 [-1, %entry], [%next, %loop]
  store i32 %result, ptr addrspace(1) %p
  ret void
}}"""
    for n, expected in ((0, -1), (7, 9)):
        result = np.zeros(1, np.int32)
        [result] = work.run(module, result, f"i32:{n}", device="sim", options=["--target", target])
        assert result[0] == expected


@pytest.mark.parametrize("version", [4, 5, 6])
@pytest.mark.parametrize("target", ["gfx803", "gfx1030"])
def test_each_code_object_version_has_llcs_header_and_runs(work, version, target):
    offset = 8 if version == 4 else 48
    module = work.write("a.ll", HIDDEN_ARGUMENTS.replace("OFFSET", str(offset)))
    flags = [f"-mcpu={target}", "-mtriple=amdgcn-amd-amdhsa", "-filetype=obj", module]
    flags.append(f"-amdhsa-code-object-version={version}")
    work.call(LLVM / "llc", *flags, "-o", "llc.o")
    work.wavekiln("llc", *flags, "-o", "ours.o")
    work.wavekiln("llc", *flags, "-filetype=asm", "-o", "ours.s")
    work.call(LLVM / "llvm-mc", "-triple=amdgcn-amd-amdhsa", flags[0], "ours.s", "-o", "/dev/null")
    facts = r"ABI Version:.*|amdhsa\.version:\s+- \d\s+- \d|"
    facts += r"\d+\s+\S+ +8\s+\S+ +hidden_global_offset_y"
    ours, theirs = (
        re.findall(facts, work.call(LLVM / "llvm-readelf", "-h", "--notes", name).stdout)
        for name in ("ours.o", "llc.o")
    )
    assert ours == theirs and len(ours) == 3
    work.call(LLVM / "ld.lld", "-shared", "ours.o", "-o", "ours.hsaco")
    launch = {"grid": "1,1", "options": ["--offset", "3,7"], "device": "sim"}
    (result,) = work.run(work.folder / "ours.hsaco", np.zeros(1, np.int64), **launch)
    assert result[0] == 7
