"""AMD's intrinsics give what they give in llc's code, or what NumPy computes."""

import re

import numpy as np
import pytest

from harness import LLVM
from machine_code import COMPILERS, TRIPLE, compile_with_ours
from small_floats import float8_values

ITEMS = 256
WORDS, FLOATS = ["i32"] * 3, ["float"] * 3
OFF, ON = SWITCHES = ["i1 false", "i1 true"]
CHIPS, REALS = ["gfx942", "gfx1100"], ["float", "double"]
SIM = {"grid": ITEMS, "options": ["--block", ITEMS], "device": "sim"}

# The processor, the result, the name, and the arguments: types to load, or constants.
CALLS = [
    *(("gfx942", "i32", name, WORDS) for name in "sad.u8 sad.hi.u8 sad.u16 msad.u8 lerp".split()),
    *(
        ("gfx942", "i32", f"{sign}dot{count}", [kind, kind, "i32", clamp])
        for sign in "su"
        for count, kind in [(2, "<2 x i16>"), (4, "i32"), (8, "i32")]
        for clamp in SWITCHES
    ),
    ("gfx1100", "i32", "sudot4", ["i1 true", "i32", "i1 false", "i32", "i32", "i1 true"]),
    ("gfx1100", "i32", "sudot8", ["i1 false", "i32", "i1 true", "i32", "i32", "i1 false"]),
    *(("gfx942", "<2 x i16>", f"cvt.pk.{kind}", WORDS[:2]) for kind in ("i16", "u16")),
    ("gfx942", "float", "cvt.off.f32.i4", ["i32"]),
    ("gfx942", "float", "fmul.legacy", FLOATS[:2]),
    ("gfx1100", "float", "fma.legacy", FLOATS),
    *(("gfx942", "i32", f"mulhi.{kind}", WORDS[:2]) for kind in ("i24", "u24")),
    *(("gfx942", "i64", f"mul.{kind}.i64", WORDS[:2]) for kind in ("i24", "u24")),
]


def kernel(result, name, arguments):
    """Each work-item has 64 bytes. They hold its arguments, and then its result."""
    lines = [
        "define amdgpu_kernel void @k(ptr addrspace(1) %data) {",
        "%id = call i32 @llvm.amdgcn.workitem.id.x()",
        "%own = getelementptr [64 x i8], ptr addrspace(1) %data, i32 %id",
    ]
    operands = list(arguments)
    for i, kind in enumerate(arguments):
        if not re.fullmatch(r"i\d+ \w+", kind):
            lines.append(f"%p{i} = getelementptr i64, ptr addrspace(1) %own, i32 {i}")
            lines.append(f"%x{i} = load {kind}, ptr addrspace(1) %p{i}")
            operands[i] = f"{kind} %x{i}"
    lines.append(f"%result = call {result} @llvm.amdgcn.{name}({', '.join(operands)})")
    return "\n".join([*lines, f"store {result} %result, ptr addrspace(1) %own", "ret void }"])


@pytest.mark.parametrize("target, result, name, arguments", CALLS, ids=[c[2] for c in CALLS])
def test_it_agrees_with_the_instruction(work, target, result, name, arguments):
    chance = np.random.default_rng(0)
    if "float" in arguments:
        # With ties and zeros, and infinity as a factor.
        choices = [0.0, -0.0, 1.5, -1.5, 0.3, -7.0, 1e30]
        data = chance.choice(choices, (ITEMS, 16)).astype(np.float32)
        data[::9, 0] = np.inf
    else:
        # Mostly the bytes that make sums overflow and masks apply.
        data = chance.choice([0, 0, 0xFF, 0xFF, 0x7F, 0x80, 1, 0x5A], (ITEMS, 64)).astype(np.uint8)
    source = work.write("k.ll", kernel(result, name, arguments))
    launch = {"grid": ITEMS, "options": ["--block", ITEMS]}
    [expected] = work.run(work.compile_with_llc(source, target), data, device="sim", **launch)
    [actual] = work.run(source, data, **launch)
    assert actual.tobytes() == expected.tobytes() != data.tobytes()
    # With the instruction, and on a chip that lacks most of them.
    for chip in (target, "gfx803"):
        [actual] = work.run(compile_with_ours(work, chip, source.read_text()), data, **SIM)
        assert np.array_equal(actual, expected, equal_nan=True)


def call(work, compiler, target, result, name, arguments, data):
    text = work.write("source.ll", kernel(result, name, arguments))
    printed = work.wavekiln("print", text, "-o", "-").stdout
    if compiler is not compile_with_ours:
        printed = printed.replace("fdot2c", "fdot2")  # llc 22 cannot select the former.
    return work.run(compiler(work, target, printed), data, **SIM)[0]


HALVES, BFLOATS = "<2 x half>", "<2 x bfloat>"
INSTRUCTIONS = [
    ("gfx1100", "i32", "sdot4", [*WORDS, "i1 true"]),
    ("gfx1201", "i32", "sdot8", [*WORDS, "i1 false"]),
    *((chip, "float", "fdot2", [HALVES, HALVES, "float", "i1 true"]) for chip in CHIPS),
    ("gfx950", "float", "fdot2.f32.bf16", [BFLOATS, BFLOATS, "float", "i1 false"]),
    ("gfx950", "float", "fdot2c.f32.bf16", [BFLOATS, BFLOATS, "float", "i1 false"]),
    ("gfx1100", "half", "fdot2.f16.f16", [HALVES, HALVES, "half"]),
    ("gfx1201", "bfloat", "fdot2.bf16.bf16", [BFLOATS, BFLOATS, "bfloat"]),
    ("gfx1201", "float", "dot4.f32.fp8.bf8", ["i32", "i32", "float"]),
    ("gfx700", "i32", "cvt.pk.u8.f32", ["float", "i32 2", "i32"]),
    *(("gfx1100", "<2 x i16>", f"cvt.pknorm.{kind}", FLOATS[:2]) for kind in ("i16", "u16")),
    *(("gfx700", "float", f"{name}.legacy", ["float"]) for name in ("rcp", "rsq")),
    ("gfx942", "{float, i1}", "div.scale", ["float", "float", "i1 true"]),
    ("gfx1100", "{double, i1}", "div.scale", ["double", "double", "i1 false"]),
    *((chip, kind, "div.fmas", [kind] * 3 + ["i1"]) for chip, kind in zip(CHIPS, REALS)),
    ("gfx950", "i32", "bitop3", [*WORDS, "i32 202"]),
    *(("gfx1201", "i32", f"permlane{x}16.var", [*WORDS, *SWITCHES]) for x in ("", "x")),
    *(("gfx950", "{i32, i32}", f"permlane{n}.swap", [*WORDS[:2], OFF, OFF]) for n in (16, 32)),
    ("gfx1201", "i32", "ds.bpermute.fi.b32", WORDS[:2]),
    *((chip, "i64", "mov.dpp8", ["i64", "i32 9876543"]) for chip in ("gfx1030", "gfx1100")),
    ("gfx942", "i64", "s.bitreplicate", ["i32"]),
    *(("gfx1100", kind, f"s.{x}", [kind]) for x in ("wqm", "quadmask") for kind in ("i32", "i64")),
]


@pytest.mark.parametrize("case", INSTRUCTIONS, ids=lambda case: f"{case[2]}-{case[0]}")
def test_an_instruction_gives_what_it_gives_in_llcs_code(work, case):
    data = np.random.default_rng(0).integers(0, 256, (ITEMS, 64), np.uint8)
    theirs, ours = (call(work, compiler, *case, data) for compiler in COMPILERS)
    assert ours.tobytes() == theirs.tobytes() != data.tobytes()


@pytest.mark.parametrize("target", ["gfx906", "gfx1030", "gfx1100"])
def test_a_dot_product_is_one_instruction(work, target):
    source = work.write("k.ll", kernel("i32", "sdot4", [*WORDS, "i1 true"]))
    text = work.wavekiln("compile", source, "--target", target, "--emit", "asm", "-o", "-").stdout
    assert text.count("v_dot4_i32_i") == 1 and "v_bfe" not in text


@pytest.mark.parametrize("name", ["qsad.pk.u16.u8", "mqsad.pk.u16.u8", "mqsad.u32.u8"])
def test_sliding_differences(work, name):
    data = np.random.default_rng(0).choice([0, 1, 90, 255], (ITEMS, 64)).astype(np.uint8)
    kind, sums = ("i64", np.uint16) if "pk" in name else ("<4 x i32>", np.uint32)
    reference = data[:, 8:12].astype(int)
    counts = (reference != 0) | (name[0] != "m")
    distances = [(abs(data[:, i : i + 4] - reference) * counts).sum(1) for i in range(4)]
    expected = (data[:, 16:32].view(sums)[:, :4] + np.transpose(distances)).astype(sums)
    actual = call(work, compile_with_ours, "gfx1100", kind, name, ["i64", "i32", kind], data)
    assert np.array_equal(actual.view(sums)[:, :4], expected)


@pytest.mark.parametrize("compiler", COMPILERS)
@pytest.mark.parametrize("kind", ["fp8", "bf8"])
@pytest.mark.parametrize("target", ["gfx942", "gfx950", "gfx1201"])
def test_eight_bit_floats(work, target, kind, compiler):
    table = float8_values(kind, target).astype(np.float32)
    data = (np.arange(ITEMS)[:, None] + 37 * np.arange(64)).astype(np.uint8)
    for result, name, part, chosen in [
        ("float", "f32", "i32 1", [1]),
        ("float", "f32", "i32 2", [2]),
        ("<2 x float>", "pk.f32", "i1 true", [2, 3]),
    ]:
        wide = call(work, compiler, target, result, f"cvt.{name}.{kind}", ["i32", part], data)
        wide = wide.view(np.float32)[:, : len(chosen)]
        assert np.array_equal(wide, table[data[:, chosen]], equal_nan=True)

    # Each number survives, and one halfway to the next goes to the even byte.
    byte = np.arange(ITEMS) % 0x7B + np.arange(ITEMS) // 0x7B % 2 * 0x81
    data.view(np.float32)[:, 0] = table[byte]
    data.view(np.float32)[:, 2] = (table[byte] + table[np.minimum(byte + 1, 0xFB)]) / 2
    arguments = ["float", "float", "i32", "i1 true"]
    narrow = call(work, compiler, target, "i32", f"cvt.pk.{kind}.f32", arguments, data)
    expected = [data[:, 16], data[:, 17], byte, np.minimum(byte + byte % 2, 0xFB)]
    assert np.array_equal(narrow[:, :4].T, expected)


@pytest.mark.parametrize("target", ["gfx942", "gfx950"])
def test_floats_round_to_bfloats(work, target):
    text = kernel("<2 x bfloat>", "", ["<2 x float>"])
    text = re.sub(r"call <2 x bfloat> .*", "fptrunc <2 x float> %x0 to <2 x bfloat>", text)
    data = np.random.default_rng(0).normal(size=(ITEMS, 16)).astype(np.float32)
    code = compile_with_ours(work, target, text)
    bits = data.view(np.uint32)[:, :2]
    [actual] = work.run(code, data, **SIM)
    assert np.array_equal(actual.view(np.uint16)[:, :2], (bits + 0x7FFF + (bits >> 16 & 1)) >> 16)
    listing = work.call(LLVM / "llvm-objdump", "-d", code).stdout
    assert listing.count("v_cvt_pk_bf16_f32") == (target == "gfx950")


REDUCTIONS = [
    ("add", "i64", np.int64, np.add), ("sub", "i32", np.int32, np.subtract),
    ("and", "i32", np.int32, np.bitwise_and), ("or", "i64", np.int64, np.bitwise_or),
    ("xor", "i32", np.int32, np.bitwise_xor), ("min", "i32", np.int32, np.minimum),
    ("max", "i64", np.int64, np.maximum), ("umin", "i64", np.uint64, np.minimum),
    ("umax", "i32", np.uint32, np.maximum), ("fadd", "float", np.float32, np.add),
    ("fsub", "float", np.float32, np.subtract), ("fmin", "float", np.float32, np.minimum),
    ("fmax", "double", np.float64, np.maximum),
]  # fmt: skip


@pytest.mark.parametrize("target, lanes", [("gfx942", 64), ("gfx1100", 32)])
@pytest.mark.parametrize("name, kind, dtype, function", REDUCTIONS)
def test_a_wave_reduces_its_active_lanes(work, target, lanes, name, kind, dtype, function):
    data = np.random.default_rng(0).integers(-999, 999, (ITEMS, 64 // dtype().nbytes)) * 4 + 1
    data = data.astype(dtype)
    code = compile_with_ours(work, target, kernel(kind, f"wave.reduce.{name}", [kind, "i32 0"]))
    [actual] = work.run(code, data, grid=lanes + 3, device="sim", options=["--block", ITEMS])
    for wave in (np.s_[:lanes, 0], np.s_[lanes : lanes + 3, 0]):
        start = {"initial": 0} if "sub" in name else {}
        assert (actual[wave] == function.reduce(data[wave], dtype=dtype, **start)).all()


@pytest.mark.parametrize("target, lanes", [("gfx700", 64), ("gfx942", 64), ("gfx1201", 32)])
def test_the_machines_state(work, target, lanes):
    text = """
@counter = addrspace(3) global i32 poison
define amdgpu_kernel void @k(ptr addrspace(1) %out) {
  store i32 5, ptr addrspace(3) @counter
  %a = call i32 @llvm.amdgcn.ds.append(ptr addrspace(3) @counter, i1 false)
  %b = call i32 @llvm.amdgcn.ds.append(ptr addrspace(3) @counter, i1 false)
  call void @llvm.amdgcn.s.dcache.inv()
  call void @llvm.amdgcn.s.nop(i16 1)
  %c = call i32 @llvm.amdgcn.ds.consume(ptr addrspace(3) @counter, i1 false)
  %d = load i32, ptr addrspace(3) @counter
  %pc = call i64 @llvm.amdgcn.s.getpc()
  %into = sub i64 %pc, ptrtoint (ptr @k to i64)
  %near = icmp ult i64 %into, 256
  %e = zext i1 %near to i32
"""
    for i, name in enumerate("abcde"):
        text += f"  %p{i} = getelementptr i32, ptr addrspace(1) %out, i32 {i}\n"
        text += f"  store i32 %{name}, ptr addrspace(1) %p{i}\n"
    code = compile_with_ours(work, target, text + "  ret void\n}")
    [out] = work.run(code, np.zeros(5, np.int32), grid=lanes, device="sim")
    assert list(out) == [5, 5 + lanes, 5 + 2 * lanes, 5 + lanes, 1]


@pytest.mark.parametrize("has_barrier", [False, True])
def test_a_load_stays_behind_a_scheduling_barrier(work, has_barrier):
    source = f"""
define float @f(float %x, float %y, ptr addrspace(1) %p) {{
  %a = fmul float %x, %y
  %b = fmul float %a, %y
  {"call void @llvm.amdgcn.sched.barrier(i32 0)" * has_barrier}
  %c = load float, ptr addrspace(1) %p
  %d = fdiv float %b, %c
  ret float %d
}}"""
    options = ["--target", "gfx942", "--emit", "asm", "-o", "-"]
    text = work.wavekiln("compile", work.write("f.ll", source), *options).stdout
    assert (text.index("global_load") > text.index("v_mul_f32")) == has_barrier


@pytest.mark.parametrize("target", ["gfx900", "gfx942", "gfx1030", "gfx1100"])
def test_a_limit_on_waves_reserves_as_many_registers_as_with_llc(work, target):
    attributes = '"amdgpu-flat-work-group-size"="1,64" "amdgpu-waves-per-eu"="1,{}"'
    kernels = [f"@k{n}() {attributes.format(n)} {{ ret void }}" for n in (1, 2, 4, 7)]
    source = work.write("k.ll", "".join(f"define amdgpu_kernel void {k}\n" for k in kernels))
    ours = work.wavekiln("compile", source, "--target", target, "--emit", "asm", "-o", "-")
    theirs = work.call(LLVM / "llc", f"-mtriple={TRIPLE}", f"-mcpu={target}", source, "-o=-")
    counts = [re.findall(r"next_free_vgpr (\d+)", run.stdout) for run in (ours, theirs)]
    assert counts[0] == counts[1] != []


@pytest.mark.parametrize("compiler", COMPILERS)
def test_a_load_from_lds_transposes(work, compiler):
    text = """
@tile = addrspace(3) global [80 x <4 x i16>] poison
define amdgpu_kernel void @k(ptr addrspace(1) %p) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr <4 x i16>, ptr addrspace(1) %p, i32 %id
  %index = add i32 %id, 16
  %slot = getelementptr <4 x i16>, ptr addrspace(3) @tile, i32 %index
  %row = load <4 x i16>, ptr addrspace(1) %own
  store <4 x i16> %row, ptr addrspace(3) %slot
  %column = call <4 x i16> @llvm.amdgcn.ds.read.tr16.b64.v4i16(ptr addrspace(3) %slot)
  store <4 x i16> %column, ptr addrspace(1) %own
  ret void
}"""
    tiles = np.arange(256, dtype=np.int16).reshape(4, 4, 16)
    [actual] = work.run(compiler(work, "gfx950", text), tiles, grid=64, device="sim")
    assert np.array_equal(actual.reshape(4, 16, 4), tiles.transpose(0, 2, 1))


@pytest.mark.parametrize("size, status", [(256, 0), (252, 3)])
def test_a_launch_sizes_the_dynamic_lds(work, size, status):
    text = """
@shared = external addrspace(3) global [0 x i32]
define amdgpu_kernel void @k() {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr i32, ptr addrspace(3) @shared, i32 %id
  store volatile i32 %id, ptr addrspace(3) %own
  ret void
}"""
    launch = ["--kernel", "k", "--grid", 64, "--shared", size]
    work.wavekiln("run", work.write("k.ll", text), *launch, status=status)


@pytest.mark.parametrize("target, has_instruction", [("gfx908", False), ("gfx90a", True)])
def test_a_float_atomic_that_cannot_return_becomes_a_loop(work, target, has_instruction):
    text = """
define amdgpu_kernel void @k(ptr addrspace(1) %p) "amdgpu-unsafe-fp-atomics"="true" {
  %old = atomicrmw fadd ptr addrspace(1) %p, float 2.0 syncscope("agent") monotonic
  %next = getelementptr float, ptr addrspace(1) %p, i32 1
  store float %old, ptr addrspace(1) %next
  ret void
}"""
    code = compile_with_ours(work, target, text)
    assert list(work.run(code, np.float32([5, 0]), device="sim")[0]) == [7, 5]
    listing = work.call(LLVM / "llvm-objdump", "-d", code).stdout
    assert ("atomic_add_f32" in listing) == has_instruction
