"""Kernels on the reference interpreter: groups, waves, memory and faults."""

import numpy as np
import pytest

from harness import PROJECT


def kernel(body, top=""):
    """Each work-item stores the %result that `body` computes from its %id."""
    return f"""{top}
        define amdgpu_kernel void @k(ptr addrspace(1) %out) {{
        entry:
          %id = call i32 @llvm.amdgcn.workitem.id.x()
          {body}
          %place = getelementptr i32, ptr addrspace(1) %out, i32 %id
          store i32 %result, ptr addrspace(1) %place
          ret void
        }}"""


def results(work, text, items, target="gfx1100", device="interp"):
    options = ["--block", items, "--target", target]
    out = np.zeros(items, np.uint32)
    return work.run(text, out, grid=items, options=options, device=device)[0].tolist()


def test_the_example_multiplies_matrices(work):
    a, b = np.random.default_rng(0).integers(-9, 9, (2, 32, 32)).astype(np.float32)
    example = PROJECT / "examples/matmul.ll"
    _, _, c = work.run(example, a, b, np.zeros_like(a), "i32:32", kernel="matmul", grid="32,32")
    np.testing.assert_array_equal(c, a @ b)


def test_lanes_meet_again_after_a_branch_in_a_loop(work):
    """Lanes that skip the branch reach the next iteration's first ballot early, and must wait."""
    text = kernel("""
          %trips = and i32 %id, 3
          br label %loop
        loop:
          %i = phi i32 [ 0, %entry ], [ %next, %latch ]
          %sum = phi i32 [ 0, %entry ], [ %total, %latch ]
          %all = call i32 @llvm.amdgcn.ballot.i32(i1 true)
          %is.odd = trunc i32 %id to i1
          br i1 %is.odd, label %odd, label %latch
        odd:
          %odds = call i32 @llvm.amdgcn.ballot.i32(i1 true)
          br label %latch
        latch:
          %extra = phi i32 [ 0, %loop ], [ %odds, %odd ]
          %both = add i32 %all, %extra
          %total = add i32 %sum, %both
          %next = add i32 %i, 1
          %again = icmp ult i32 %i, %trips
          br i1 %again, label %loop, label %exit
        exit:
          %after = call i32 @llvm.amdgcn.ballot.i32(i1 true)
          %result = add i32 %total, %after""")
    masks = [0b1111, 0b1110, 0b1100, 0b1000]
    expected = [
        0b1111 + sum(mask + (mask & 0b1010) * (lane % 2) for mask in masks[: lane + 1])
        for lane in range(4)
    ]
    assert results(work, text, 4) == expected


def dpp(control, rows=15, banks=15, zeroes="false"):
    return f"update.dpp(i32 -1, i32 %x, i32 {control}, i32 {rows}, i32 {banks}, i1 {zeroes})"


CROSS_LANE = [
    *(("gfx942", dpp(control)) for control in (0x1B, 0x103, 0x112, 0x125, 0x130, 0x134, 0x138)),
    *(("gfx942", dpp(control)) for control in (0x13C, 0x140, 0x141)),
    ("gfx942", dpp(0x142, rows=10)),
    ("gfx942", dpp(0x143, rows=12)),
    ("gfx942", dpp(0x114, banks=5, zeroes="true")),
    ("gfx1100", dpp(0x153)),
    ("gfx1100", dpp(0x166)),
    ("gfx1100", "permlane16(i32 -1, i32 %x, i32 305419896, i32 -1698898192, i1 false, i1 false)"),
    ("gfx1100", "permlanex16(i32 -1, i32 %x, i32 305419896, i32 -1698898192, i1 false, i1 true)"),
    *(("gfx942", f"ds.swizzle(i32 %x, i32 {pattern})") for pattern in (0x0C5E, 0x801B)),
    ("gfx942", "ds.bpermute(i32 %x, i32 %id)"),
    ("gfx942", "ds.permute(i32 %x, i32 %id)"),
    ("gfx942", "readfirstlane(i32 %x)"),
    ("gfx1100", "readlane(i32 %x, i32 7)"),
    ("gfx942", "writelane(i32 9, i32 7, i32 %x)"),
    ("gfx942", "mbcnt.lo(i32 %x, i32 5)"),
    ("gfx942", "mbcnt.hi(i32 %x, i32 5)"),
]


@pytest.mark.parametrize("target, call", CROSS_LANE)
def test_cross_lane_operations_agree_with_llcs_code_on_the_simulator(work, target, call):
    """The last wave is partly empty."""
    body = f"%y = mul i32 %id, 20\n %x = add i32 %y, 4\n %result = call i32 @llvm.amdgcn.{call}"
    source = work.write("k.ll", kernel(body))
    expected = results(work, work.compile_with_llc(source, target), 107, target, device="sim")
    assert results(work, source, 107, target) == expected


def test_a_work_item_may_spin_on_a_later_ones_store(work):
    text = kernel("""
          %flag = getelementptr i32, ptr addrspace(1) %out, i32 64
          %is.last = icmp eq i32 %id, 64
          br i1 %is.last, label %done, label %spin
        spin:
          %seen = load atomic i32, ptr addrspace(1) %flag acquire, align 4
          %is.set = icmp ne i32 %seen, 0
          br i1 %is.set, label %done, label %spin
        done:
          %result = phi i32 [ 7, %entry ], [ %seen, %spin ]""")
    assert results(work, text, 65) == [7] * 65


def test_a_decrement_wraps_at_zero_and_above_its_bound(work):
    body = """
          store i32 9, ptr addrspace(3) @count
          call void @llvm.amdgcn.s.barrier()
          %flat = addrspacecast ptr addrspace(3) @count to ptr
          %result = atomicrmw udec_wrap ptr %flat, i32 2 seq_cst"""
    text = kernel(body, "@count = addrspace(3) global i32 undef")
    assert sorted(results(work, text, 6)) == [0, 1, 1, 2, 2, 9]


def test_calls_recurse_through_a_table_and_copy_what_is_byval(work):
    top = """
        @table = addrspace(4) constant [1 x ptr] [ptr @sum]
        define i32 @sum(ptr addrspace(5) byval(i32) %n) {
          %own = load i32, ptr addrspace(5) %n
          %is.zero = icmp eq i32 %own, 0
          br i1 %is.zero, label %stop, label %deeper
        deeper:
          %less = sub i32 %own, 1
          store i32 %less, ptr addrspace(5) %n
          %callee = load ptr, ptr addrspace(4) @table
          %rest = call i32 %callee(ptr addrspace(5) byval(i32) %n)
          %kept = load i32, ptr addrspace(5) %n
          %total = add i32 %kept, %rest
          ret i32 %total
        stop:
          ret i32 0
        }"""
    body = """
          %n = alloca i32, addrspace(5)
          store i32 %id, ptr addrspace(5) %n
          %result = call i32 @sum(ptr addrspace(5) byval(i32) %n)"""
    assert results(work, kernel(body, top), 6) == [0, 0, 1, 3, 6, 10]


@pytest.mark.parametrize("mode, expected", [("ieee", 2), ("preserve-sign", 0)])
def test_denormals_follow_the_functions_mode(work, mode, expected):
    body = """
          %tiny = bitcast i32 1 to float
          %sum = fadd float %tiny, %tiny
          %result = bitcast float %sum to i32"""
    text = kernel(body).replace("%out) {", f'%out) "denormal-fp-math-f32"="{mode}" {{')
    assert results(work, text, 1) == [expected]


@pytest.mark.parametrize(
    "statement, cause",
    [
        ("store i64 0, ptr addrspace(1) %out", "outside the buffer of argument 1, which has 4"),
        ("store i64 0, ptr addrspace(3) @lds", "outside '@lds', which has 4 bytes"),
        ("store i64 0, ptr addrspace(5) %stack", "outside an alloca"),
        ("load [5 x i32], ptr addrspace(1) %out", "a read of 20 bytes at offset 0 is outside"),
        ("load i8, ptr null", "address 0x0 is in no object"),
        ("store i8 0, ptr addrspace(1) @fixed", "'@fixed' is constant"),
        ("load i16, ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @lds, i8 1)", "aligned"),
        ("call void @llvm.trap()", "trapped"),
        ("call void null()", "no function"),
        ("call void @forever()", "nested more than"),
    ],
)
def test_a_fault_names_the_work_item_the_line_and_the_cause(work, statement, cause):
    top = """@lds = addrspace(3) global i32 undef
        @fixed = addrspace(1) constant i8 1
        define void @forever() { call void @forever() ret void }"""
    body = f"%stack = alloca i32, addrspace(5)\n {statement}\n %result = add i32 0, 0"
    work.write("k.ll", kernel(body, top))
    launch = ["--kernel", "k", "--grid", 1, "--device", "interp", "out:out.bin:4"]
    headline, line, _ = work.wavekiln("run", "k.ll", *launch, status=3).stderr.splitlines()
    assert "kernel 'k' faulted in work-item (0, 0, 0) of group (0, 0, 0)" in headline
    assert cause in headline and statement in line
    assert not (work.folder / "out.bin").exists()
