"""`wavekiln run`: arguments, files, launch sizes and bad code objects."""

import json
import random
import struct

import numpy as np
import pytest

from harness import LLVM, Workspace
from machine_code import compile_with_llc

SCALARS = {"i8": "i8", "i16": "i16", "i32": "i32", "i64": "i64", "f32": "float", "v3": "<3 x i32>"}
MODULE = "".join(
    f"""
    define amdgpu_kernel void @put_{name}(ptr addrspace(1) %out, {type} %value) {{
      store {type} %value, ptr addrspace(1) %out
      ret void
    }}"""
    for name, type in SCALARS.items()
) + """
@table = addrspace(1) global [2 x i32] [i32 5, i32 42]
@pointer = addrspace(1) global ptr addrspace(1) getelementptr (i32, ptr addrspace(1) @table, i64 1)

define amdgpu_kernel void @relocated(ptr addrspace(1) %out) {
  %p = load ptr addrspace(1), ptr addrspace(1) @pointer
  %value = load i32, ptr addrspace(1) %p
  store i32 %value, ptr addrspace(1) %out
  ret void
}
define amdgpu_kernel void @twice(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %i = call i32 @llvm.amdgcn.workitem.id.x()
  %from = getelementptr float, ptr addrspace(1) %in, i32 %i
  %to = getelementptr float, ptr addrspace(1) %out, i32 %i
  %x = load float, ptr addrspace(1) %from
  %y = fadd float %x, %x
  store float %y, ptr addrspace(1) %to
  ret void
}
define amdgpu_kernel void @sizes(ptr addrspace(1) %out) {
  %packet = call ptr addrspace(4) @llvm.amdgcn.dispatch.ptr()
  %words = load <6 x i32>, ptr addrspace(4) %packet, align 4
  store <6 x i32> %words, ptr addrspace(1) %out, align 4
  ret void
}
define amdgpu_kernel void @required(ptr addrspace(1) %out) #0 !reqd_work_group_size !0 {
  ret void
}
define amdgpu_kernel void @locals(ptr addrspace(1) %out, ptr addrspace(3) %a, ptr addrspace(3) %b) {
  store volatile i32 1, ptr addrspace(3) %a
  store volatile i32 2, ptr addrspace(3) %b
  %value = load volatile i32, ptr addrspace(3) %a
  store i32 %value, ptr addrspace(1) %out
  ret void
}
define amdgpu_kernel void @offset(ptr addrspace(1) %out) {
  %hidden = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %version = load i32, ptr addrspace(1) %out
  %is_old = icmp eq i32 %version, 4
  %place = select i1 %is_old, i32 8, i32 48
  %p = getelementptr i8, ptr addrspace(4) %hidden, i32 %place
  %y = load i32, ptr addrspace(4) %p
  store i32 %y, ptr addrspace(1) %out
  ret void
}
attributes #0 = { "amdgpu-flat-work-group-size"="32,32" }
!0 = !{i32 8, i32 4, i32 1}
"""


@pytest.fixture(scope="module")
def code(tmp_path_factory):
    return compile_with_llc(Workspace(tmp_path_factory.mktemp("code")), "gfx1100", MODULE)


@pytest.fixture
def run(work, code):
    def launch(kernel, *arguments, grid="1", module=code, status=0):
        options = ["--kernel", kernel, "--grid", grid]
        return work.wavekiln("run", module, *options, *arguments, status=status)

    return launch


@pytest.mark.parametrize(
    "kernel, argument, expected",
    [
        ("i8", "i8:-128", b"\x80"),
        ("i8", "u8:255", b"\xff"),
        ("i16", "f16:1.5", struct.pack("<e", 1.5)),
        ("i16", "bf16:-2", b"\x00\xc0"),
        ("i16", "hex:0aFf", b"\x0a\xff"),
        ("i32", "i32:0xffffffff", struct.pack("<i", -1)),
        ("i32", "i32:010", struct.pack("<i", 10)),
        ("i64", "i64:-9223372036854775808", struct.pack("<q", -(2**63))),
        ("i64", "u64:18446744073709551615", b"\xff" * 8),
        ("i64", "f64:0x1p-3", struct.pack("<d", 0.125)),
        ("f32", "f32:-inf", struct.pack("<f", -np.inf)),
        ("v3", "hex:" + "01020304" * 3, b"\1\2\3\4" * 3),
    ],
)
def test_scalars(work, run, kernel, argument, expected):
    run(f"put_{kernel}", f"out:o:{len(expected)}", argument)
    assert (work.folder / "o").read_bytes() == expected


@pytest.mark.parametrize(
    "arguments, complaint",
    [
        ("out:o:4", "takes 2 arguments, not 1"),
        ("out:o:4 7", "expected TYPE:VALUE"),
        ("out:o:4 i32:2147483648", "not a value of type i32"),
        ("out:o:4 u32:-1", "not a value of type u32"),
        ("out:o:4 f32:1.5x", "not a value of type f32"),
        ("out:o:4 hex:123", "two hexadecimal digits"),
        ("out:o:4 i64:1", "parameter 2 takes a value of 4 bytes"),
        ("i64:1 i32:1", "parameter 1 takes a buffer"),
        ("out:o i32:1", "expected out:FILE:BYTES"),
        ("out:o:99999999999 i32:1", "below 4 GiB"),
        ("out:o.npy:4 i32:1", "out:FILE.npy:TYPE:SHAPE"),
        ("out:o.npy:real:4 i32:1", "'real' is not a type"),
        ("out:o.npy:f32:4x i32:1", "'' is not a size"),
        ("out:o.npy:f32:65536x65536 i32:1", "smaller than 4 GiB"),
        ("out:o:4 i32:1 --stats ./o", "named as an output twice"),
        ("out:o:4 i32:1 --block 2048", "at most 1024 work-items"),
        ("out:o:4 i32:1 --block 1,2", "more dimensions than --grid"),
    ],
)
def test_a_wrong_command_line_is_refused(work, run, arguments, complaint):
    assert complaint in run("put_i32", *arguments.split(), status=2).stderr
    assert not list(work.folder.iterdir())


@pytest.mark.parametrize(
    "kernel, arguments, complaint",
    [
        ("missing", "", "no kernel 'missing'; it has "),
        ("twice", "in:absent out:o:4", "absent"),
        ("twice", "out:o:4 out:no/folder:4", "its folder does not exist"),
        ("sizes", "out:o:24 --target gfx942", "compiled for gfx1100"),
        ("locals", "out:o:4 local:65536 local:4", "needs 65540 bytes of LDS"),
    ],
)
def test_a_wrong_input_is_refused(work, run, kernel, arguments, complaint):
    assert complaint in run(kernel, *arguments.split(), status=1).stderr
    assert not list(work.folder.iterdir())


@pytest.mark.parametrize("version", [(1, 0), (2, 0), (3, 0)])
def test_npy_in_and_out(work, run, version):
    values = np.arange(6, dtype=np.float32).reshape(2, 3)
    with open(work.folder / "a:b.npy", "wb") as file:
        np.lib.format.write_array(file, values, version)
    run("twice", "in:a:b.npy", "out:c:d.npy:f32:2x3", grid="6")
    result = np.load(work.folder / "c:d.npy")
    assert result.dtype == np.float32 and np.array_equal(result, 2 * values)


def test_inout_keeps_type_and_shape_and_in_is_not_written(work, run):
    np.save(work.folder / "a.npy", np.asfortranarray(np.ones((2, 3), np.float32)))
    np.save(work.folder / "b.npy", np.full(6, 4, np.float32))
    run("twice", "inout:a.npy", "in:b.npy", grid="6")
    run("twice", "in:b.npy", "inout:a.npy", grid="2")
    assert np.load(work.folder / "a.npy").tolist() == [[8, 1, 1], [8, 1, 1]]


@pytest.mark.parametrize(
    "array, damage, complaint",
    [
        (np.ones(4, ">f4"), bytes, "big-endian"),
        (np.array(["text"]), bytes, "plain numbers"),
        (np.ones(4, [("x", "f4")]), bytes, "plain numbers"),
        (np.ones(4, "f4"), lambda data: data[:-1], "holds 15 bytes"),
        (np.ones(4, "f4"), lambda data: data[:40], "cut short"),
        (np.ones(4, "f4"), lambda data: data[1:], "not a NumPy array"),
        (np.ones(4, "f4"), lambda data: data.replace(b"(4,", b"(?,"), "no valid type and shape"),
    ],
)
def test_a_bad_npy_is_refused(work, run, array, damage, complaint):
    np.save(work.folder / "a.npy", array)
    work.write("a.npy", damage((work.folder / "a.npy").read_bytes()))
    assert complaint in run("twice", "in:a.npy", "out:o:16", status=1).stderr


def test_a_fault_leaves_every_file_as_it_was(work, run):
    work.write("a", b"\1" * 16)
    work.write("stats", "old")
    run("twice", "out:b:20", "inout:a", "--stats", "stats", grid="5", status=3)
    files = {path.name: path.read_bytes() for path in work.folder.iterdir()}
    assert files == {"a": b"\1" * 16, "stats": b"old"}


@pytest.mark.parametrize(
    "grid, block", [("1000", (250, 1, 1)), ("257", (1, 1, 1)), ("12,40,3", (12, 20, 1))]
)
def test_the_default_block_divides_the_grid(work, run, grid, block):
    run("sizes", "out:o:24", grid=grid)
    _, dimensions, *sizes = struct.unpack("<5H2x3I", (work.folder / "o").read_bytes())
    extents = [int(extent) for extent in grid.split(",")]
    assert (dimensions, sizes) == (len(extents), [*block, *(extents + [1, 1])[:3]])


def test_the_required_block_is_the_default_and_the_only_choice(run):
    stats = json.loads(run("required", "null", "--stats", "-", grid="20,4").stdout)
    assert stats == {"groups": 3, "waves": 3, "wave_instructions": 3}
    result = run("required", "null", "--block", "32", grid="32", status=2)
    assert "requires --block 8,4,1" in result.stderr


@pytest.mark.parametrize(
    "kernel, arguments, expected", [("locals", ["local:4", "local:4"], 1), ("relocated", [], 42)]
)
def test_locals_are_apart_and_pointers_relocated(work, run, kernel, arguments, expected):
    run(kernel, "out:o:4", *arguments)
    assert (work.folder / "o").read_bytes() == struct.pack("<i", expected)


@pytest.mark.parametrize("version", [4, 5, 6])
def test_hidden_arguments_follow_the_metadata(work, run, version):
    flag = f"""!llvm.module.flags = !{{!1}}
               !1 = !{{i32 1, !"amdhsa_code_object_version", i32 {version}00}}"""
    module = compile_with_llc(work, "gfx900", MODULE + flag)
    assert module.read_bytes()[8] == version - 2
    work.write("o", struct.pack("<i", version))
    run("offset", "inout:o", "--offset", "3,77", grid="1,1", module=module)
    assert (work.folder / "o").read_bytes() == struct.pack("<i", 77)


def test_other_objects_are_refused(work, run, code):
    assert "not linked" in run("sizes", "null", module=code.with_suffix(".o"), status=1).stderr
    assert "not an AMDGPU" in run("sizes", "null", module=LLVM / "llvm-mc", status=1).stderr
    text = "declare void @f()\ndefine amdgpu_kernel void @k() { call void @f() ret void }"
    assert "needs 'f'" in run("k", module=compile_with_llc(work, "gfx942", text), status=1).stderr


def test_a_truncated_code_object_is_refused(work, run, code):
    whole = code.read_bytes()
    for size in [*range(4, len(whole), len(whole) // 40), len(whole) - 1]:
        result = run("sizes", "out:o:24", module=work.write("cut", whole[:size]), status=1)
        assert "truncated or damaged" in result.stderr


def test_a_garbled_code_object_never_crashes(work, run, code):
    generator = random.Random(1)
    statuses = set()
    for _ in range(300):
        data = bytearray(code.read_bytes())
        for _ in range(4):
            data[generator.randrange(4, len(data))] = generator.choice([0, 0x7F, 0xDD, 0xFF])
        module = work.write("garbled", bytes(data))
        statuses.add(run("sizes", "out:o:24", module=module, status=None).returncode)
    assert {0, 1} <= statuses <= {0, 1, 2, 3}
