"""Buffer resources and fat pointers give NumPy's results, from llc's code and from ours."""

import numpy as np
import pytest

from harness import LLVM
from machine_code import COMPILERS, TRIPLE, compile_with_ours, split_target

ITEMS = 64
RAW = 0x31027000  # Dwords of floats, with the range check in bytes.
INDEXED = 0x11027000  # With the range check on the index.
RESOURCE, FAT = "ptr addrspace(8)", "ptr addrspace(7)"
TARGETS = ["gfx700", "gfx803", "gfx942", "gfx1030", "gfx1100", "gfx1201"]

everywhere = pytest.mark.parametrize("target", TARGETS)
from_both = pytest.mark.parametrize("compiler", COMPILERS)


def resource(name, base, records, stride=0):
    flags = INDEXED if stride else RAW
    arguments = f"ptr addrspace(1) {base}, i16 {stride}, i64 {records}, i32 {flags}"
    return f"{name} = call {RESOURCE} @llvm.amdgcn.make.buffer.rsrc.p8.p1({arguments})"


def kernel(body):
    return f"""
define amdgpu_kernel void @k(ptr addrspace(1) %x, ptr addrspace(1) %y, i32 %n) {{
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %bytes = shl i32 %id, 2
  %own = getelementptr i32, ptr addrspace(1) %y, i32 %id
  {body}
  ret void
}}"""


def run(work, compiler, target, body, x, y=None, n=0):
    printed = work.wavekiln("print", work.write("source.ll", kernel(body)), "-o", "-").stdout
    y = np.full(ITEMS, -1, np.int32) if y is None else y
    return work.run(compiler(work, target, printed), x, y, f"i32:{n}", grid=ITEMS, device="sim")


def numbers(count):
    return np.random.default_rng(0).integers(1, 1 << 20, count, np.int32)


@from_both
@everywhere
@pytest.mark.parametrize("kind, size", [("i8", 1), ("half", 2), ("<3 x float>", 12)])
def test_a_copy_reads_zeros_and_writes_nothing_out_of_range(work, compiler, target, kind, size):
    body = f"""
  {resource("%from", "%x", 8000 + 40 * size)}
  {resource("%to", "%y", 50 * size)}
  %at = mul i32 %id, {size}
  %far = add i32 %at, 8000
  %v = call {kind} @llvm.amdgcn.raw.ptr.buffer.load({RESOURCE} %from, i32 %far, i32 0, i32 2)
  call void @llvm.amdgcn.raw.ptr.buffer.store({kind} %v, {RESOURCE} %to, i32 %at, i32 0, i32 1)"""
    x = numbers(4000).view(np.uint8)
    _, y = run(work, compiler, target, body, x, np.full(ITEMS * size, 7, np.uint8))
    assert list(y) == [*x[8000 : 8000 + 40 * size], *[0] * 10 * size, *[7] * 14 * size]


@from_both
@everywhere
def test_an_index_picks_a_record(work, compiler, target):
    body = f"""
  {resource("%pointer", "%x", 60, stride=24)}
  %wide = ptrtoint {RESOURCE} %pointer to i128
  %r = bitcast i128 %wide to <4 x i32>
  %odd = and i32 %bytes, 4
  %at = add i32 %odd, 8
  %v = call i32 @llvm.amdgcn.struct.buffer.load(<4 x i32> %r, i32 %id, i32 %at, i32 %n, i32 0)
  call void @llvm.amdgcn.struct.buffer.store(i32 %v, <4 x i32> %r, i32 %id, i32 0, i32 4, i32 0)
  store i32 %v, ptr addrspace(1) %own"""
    before = numbers((ITEMS, 6))
    x, y = run(work, compiler, target, body, before, n=8)
    assert list(y) == [before[i, 4 + i % 2] for i in range(60)] + [0] * 4
    assert list(x[:, 1]) == [*y[:60], *before[60:, 1]]


ATOMICS = {
    "swap": lambda old, v: v, "add": np.add, "sub": np.subtract, "and": np.bitwise_and,
    "or": np.bitwise_or, "xor": np.bitwise_xor, "smin": np.minimum, "smax": np.maximum,
    "umin": lambda old, v: old, "umax": lambda old, v: v, "inc": lambda old, v: old + 1,
    "dec": lambda old, v: old - 1,
}  # fmt: skip


@from_both
@everywhere
def test_atomics(work, compiler, target):
    body = resource("%r", "%x", 1 << 20) + "\n%v = xor i32 %id, -1\n%sum0 = add i32 0, 0\n"
    for i, name in enumerate([*ATOMICS, "cmpswap"]):
        data = "i32 %v, i32 %id" if name == "cmpswap" else "i32 %v"
        arguments = f"{data}, {RESOURCE} %r, i32 %bytes, i32 {4 * ITEMS * i}, i32 0"
        body += f"%old{i} = call i32 @llvm.amdgcn.raw.ptr.buffer.atomic.{name}({arguments})\n"
        body += f"%sum{i + 1} = add i32 %sum{i}, {f'%old{i}' if i % 2 == 0 else 0}\n"
    before = np.vstack([numbers((len(ATOMICS), ITEMS)), np.arange(ITEMS, dtype=np.int32) & ~1])
    body += f"store i32 %sum{len(before)}, ptr addrspace(1) %own"
    x, y = run(work, compiler, target, body, before)
    lane = np.arange(ITEMS)
    expected = [update(old, ~lane) for update, old in zip(ATOMICS.values(), before)]
    assert np.array_equal(x, [*expected, np.where(lane % 2, before[-1], ~lane)])
    assert np.array_equal(y, before[::2].sum(0))


@from_both
@everywhere
def test_lanes_disagree_on_the_resource_and_on_soffset(work, compiler, target):
    body = f"""
  %row = urem i32 %id, 3
  %base = getelementptr [128 x i32], ptr addrspace(1) %x, i32 %row
  {resource("%r", "%base", 512)}
  %skip = and i32 %id, 24
  %v = call i32 @llvm.amdgcn.raw.ptr.buffer.load({RESOURCE} %r, i32 %bytes, i32 %skip, i32 0)
  store i32 %v, ptr addrspace(1) %own"""
    x, y = run(work, compiler, target, body, numbers((3, 128)))
    assert list(y) == [x[i % 3, i + (i & 24) // 4] for i in range(ITEMS)]


@from_both
@everywhere
def test_scalar_loads(work, compiler, target):
    body = f"""
  {resource("%pointer", "%x", 200)}
  %wide = ptrtoint {RESOURCE} %pointer to i128
  %r = bitcast i128 %wide to <4 x i32>
  %at = add i32 %n, 16
  %four = call <4 x i32> @llvm.amdgcn.s.buffer.load.v4i32(<4 x i32> %r, i32 %at, i32 0)
  %a = call i32 @llvm.vector.reduce.add(<4 x i32> %four)
  %b = call i32 @llvm.amdgcn.s.buffer.load.i32(<4 x i32> %r, i32 8, i32 0)
  %c = call i32 @llvm.amdgcn.s.buffer.load.i32(<4 x i32> %r, i32 %bytes, i32 0)
  %ab = add i32 %a, %b
  %sum = add i32 %ab, %c
  store i32 %sum, ptr addrspace(1) %own"""
    x, y = run(work, compiler, target, body, numbers(ITEMS), n=12)
    assert np.array_equal(y, x[7:11].sum() + x[2] + x * (np.arange(ITEMS) < 50))


WALK = f"""
  {resource("%r", "%base", 1000)}
  %start = addrspacecast {RESOURCE} %r to {FAT}
  %first = getelementptr i32, {FAT} %start, i32 %id
  %end = getelementptr [{ITEMS} x i32], {FAT} %first, i32 %n
  br label %loop
loop:
  %p = phi {FAT} [%first, %entry], [%next, %loop]
  %sum = phi i32 [0, %entry], [%total, %loop]
  %v = load i32, {FAT} %p
  %total = add i32 %sum, %v
  %next = getelementptr i32, {FAT} %p, i64 {ITEMS}
  %again = icmp ne {FAT} %next, %end
  br i1 %again, label %loop, label %done
done:
  %offset = ptrtoint {FAT} %next to i32
  %result = add i32 %total, %offset
  store i32 %result, ptr addrspace(1) %own
  %nand = atomicrmw nand {FAT} %first, i32 %id syncscope("agent") monotonic
  %second = getelementptr i8, {FAT} %first, i32 {4 * ITEMS}
  %added = atomicrmw add {FAT} %second, i32 3 seq_cst
"""
UNIFORM_WALK = "%base = getelementptr i8, ptr addrspace(1) %x, i32 0" + WALK


@from_both
@everywhere
@pytest.mark.parametrize("rows", [1, 2])
def test_a_fat_pointer_walks_through_a_buffer(work, compiler, target, rows):
    body = f"%row = urem i32 %id, {rows}\n"
    body += "%base = getelementptr [256 x i32], ptr addrspace(1) %x, i32 %row"
    before = numbers((2, 4, ITEMS))
    x, y = run(work, compiler, target, body + WALK, before, n=4)
    lane = np.arange(ITEMS)
    own = before[lane % rows, :, lane]
    assert np.array_equal(y, own[:, :3].sum(1) + own[:, 3] * (lane < 58) + 4 * lane + 1024)
    assert np.array_equal(x[lane % rows, :2, lane].T, [~(own[:, 0] & lane), own[:, 1] + 3])


def test_a_divergent_offset_needs_no_loop_over_resources(work):
    code = compile_with_ours(work, "gfx1100", kernel(UNIFORM_WALK))
    listing = work.call(LLVM / "llvm-objdump", "-d", code).stdout
    assert "buffer_load_b32" in listing and "v_readfirstlane" not in listing


@from_both
def test_a_fat_pointer_in_memory_has_its_offset_first(work, compiler):
    body = f"""
  {resource("%r", "%x", 256)}
  %start = addrspacecast {RESOURCE} %r to {FAT}
  %p = getelementptr i32, {FAT} %start, i32 %id
  %slot = getelementptr [8 x i32], ptr addrspace(1) %y, i32 %id
  store volatile {FAT} %p, ptr addrspace(1) %slot
  %q = load volatile {FAT}, ptr addrspace(1) %slot
  store i32 %id, {FAT} %q"""
    x, y = run(work, compiler, "gfx1100", body, numbers(ITEMS), np.zeros((ITEMS, 8), np.int32))
    assert list(x) == list(y[:, 0] // 4) == list(range(ITEMS))
    assert (y[:, 3:5] == [256, RAW]).all()


@pytest.mark.parametrize("target", ["gfx803", "gfx942", "gfx1030", "gfx1100", "gfx1201"])
def test_cache_policies_are_llcs(work, target):
    body = resource("%r", "%x", 256)
    for policy in (0, 1, 2, 3, 4, 6, 16, 17, 25, 26):
        place = f"{RESOURCE} %r, i32 %bytes, i32 0, i32 {policy})"
        if split_target(target)[1] < 12 and policy > 24:
            continue
        body += f"""
  %v{policy} = call i32 @llvm.amdgcn.raw.ptr.buffer.load({place}
  call void @llvm.amdgcn.raw.ptr.buffer.store(i32 %v{policy}, {place}"""
    source = work.write("k.ll", kernel(body))
    ours = work.wavekiln("compile", source, "--target", target, "--emit", "asm", "-o", "-")
    theirs = work.call(LLVM / "llc", f"-mtriple={TRIPLE}", f"-mcpu={target}", source, "-o=-")
    policies = [
        [line.partition("offen")[2] for line in run.stdout.splitlines() if "offen" in line]
        for run in (ours, theirs)
    ]
    assert policies[0] == policies[1] != []


@pytest.mark.parametrize("target", TARGETS[1:])
def test_two_shorts_are_loaded_into_one_register(work, target):
    body = f"""
  {resource("%r", "%x", 400)}
  %low = call half @llvm.amdgcn.raw.ptr.buffer.load({RESOURCE} %r, i32 %bytes, i32 0, i32 0)
  %far = add i32 %bytes, 202
  %high = call half @llvm.amdgcn.raw.ptr.buffer.load({RESOURCE} %r, i32 %far, i32 0, i32 0)
  %one = insertelement <2 x half> poison, half %low, i32 0
  %both = insertelement <2 x half> %one, half %high, i32 1
  store <2 x half> %both, ptr addrspace(1) %own"""
    x, y = run(work, compile_with_ours, target, body, numbers(100).view(np.uint16))
    assert np.array_equal(y.view(np.uint16).reshape(-1, 2).T, [x[:128:2], [*x[101::2], *[0] * 14]])
    listing = work.call(LLVM / "llvm-objdump", "-d", "k.hsaco").stdout
    assert ("_d16_hi" in listing) == (split_target(target)[1] >= 10)


@everywhere
def test_narrow_atomics_and_copies_through_fat_pointers(work, target):
    body = f"""
  {resource("%r", "%x", 256)}
  %start = addrspacecast {RESOURCE} %r to {FAT}
  %byte = getelementptr i8, {FAT} %start, i32 %id
  %old = atomicrmw add {FAT} %byte, i8 3 monotonic
  fence syncscope("agent") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("agent") acquire
  %word = getelementptr i32, {FAT} %start, i32 %id
  call void @llvm.memcpy(ptr addrspace(1) %own, {FAT} %word, i32 %n, i1 false)"""
    before = numbers(ITEMS).view(np.uint8)
    x, y = run(work, compile_with_ours, target, body, before, np.zeros(256, np.uint8), n=3)
    assert np.array_equal(x, before + np.uint8(3) * (np.arange(256) < ITEMS))
    assert np.array_equal(y, x * (np.arange(256) % 4 < 3))


def test_the_interpreter_refuses_buffers(work):
    source = work.write("k.ll", kernel(UNIFORM_WALK))
    launch = ["--kernel", "k", "--grid", 1, "--device", "interp", "null", "null", "i32:1"]
    assert "use --device sim" in work.wavekiln("run", source, *launch, status=1).stderr


def test_vulkan_refuses_buffers(work):
    source = work.write("k.ll", kernel(UNIFORM_WALK))
    errors = work.wavekiln("compile", source, "--target", "vulkan", status=1).stderr
    assert "error: Vulkan has no buffer resources" in errors
