"""Compiled code on the simulator, in the cases that shape the back end."""

import numpy as np
import pytest


both_waves = pytest.mark.parametrize("target", ["gfx942", "gfx1100"])
generations = pytest.mark.parametrize(
    "target", ["gfx700", "gfx803", "gfx900", "gfx942", "gfx1030", "gfx1201"]
)
LANES = 100
IDS = np.arange(LANES, dtype=np.int32)


def per_lane(work, target, body, extra="", options=()):
    """Runs a body that computes %result from %id, and gives each lane's."""
    module = f"""{extra}
        define amdgpu_kernel void @k(ptr addrspace(1) %out) {{
        entry:
          %id = call i32 @llvm.amdgcn.workitem.id.x()
          %slot = getelementptr i32, ptr addrspace(1) %out, i32 %id
          {body}
          store i32 %result, ptr addrspace(1) %slot
          ret void
        }}"""
    options = ["--target", target, "--verify", "--block", LANES, *options]
    return work.run(module, np.zeros_like(IDS), grid=LANES, options=options, device="sim")[0]


@both_waves
def test_a_counter_leaves_a_divergent_loop_for_the_outer_loops_phi(work, target):
    body = """br label %outer
        outer:
          %start = phi i32 [0, %entry], [%next, %latch]
          %round = phi i32 [0, %entry], [%rounds, %latch]
          br label %inner
        inner:
          %count = phi i32 [%start, %outer], [%next, %inner]
          %next = add i32 %count, 1
          %more = icmp ult i32 %count, %id
          br i1 %more, label %inner, label %latch
        latch:
          %rounds = add i32 %round, 1
          %again = icmp ult i32 %rounds, 3
          br i1 %again, label %outer, label %done
        done:
          %result = add i32 %start, 0"""
    np.testing.assert_array_equal(per_lane(work, target, body), IDS + 2)


@both_waves
def test_a_loop_with_two_entries(work, target):
    body = """%odd = trunc i32 %id to i1
          br i1 %odd, label %triple, label %bump
        triple:
          %a = phi i32 [%id, %entry], [%bumped, %bump]
          %tripled = mul i32 %a, 3
          br label %bump
        bump:
          %b = phi i32 [%id, %entry], [%tripled, %triple]
          %bumped = add i32 %b, 1
          %small = icmp ult i32 %bumped, 200
          br i1 %small, label %triple, label %done
        done:
          %result = add i32 %bumped, 0"""

    def serial(x):
        x = (3 * x if x % 2 else x) + 1
        while x < 200:
            x = 3 * x + 1
        return x

    assert per_lane(work, target, body).tolist() == list(map(serial, range(LANES)))


@generations
def test_recursion_through_a_pointer_that_differs_by_lane(work, target):
    functions = """
        define i32 @sum(i32 %n) {
          %zero = icmp eq i32 %n, 0
          br i1 %zero, label %stop, label %deeper
        stop:
          ret i32 0
        deeper:
          %m = sub i32 %n, 1
          %rest = call i32 @sum(i32 %m)
          %all = add i32 %rest, %n
          ret i32 %all
        }
        define i32 @negate(i32 %n) {
          %r = sub i32 0, %n
          ret i32 %r
        }
        @table = addrspace(4) constant [2 x ptr] [ptr @sum, ptr @negate]"""
    body = """%which = and i32 %id, 1
          %at = getelementptr ptr, ptr addrspace(4) @table, i32 %which
          %callee = load ptr, ptr addrspace(4) %at
          %n = and i32 %id, 15
          %result = call i32 %callee(i32 %n)"""
    n = IDS % 16
    expected = np.where(IDS % 2, -n, n * (n + 1) // 2)
    np.testing.assert_array_equal(per_lane(work, target, body, functions), expected)


@generations
def test_dynamic_allocas_of_a_size_that_differs_by_lane(work, target):
    body = """%count = add i32 %id, 1
          %first = alloca i32, i32 %count, addrspace(5)
          %second = alloca i32, i32 %count, align 64, addrspace(5)
          %last = getelementptr i32, ptr addrspace(5) %first, i32 %id
          store volatile i32 %id, ptr addrspace(5) %last
          store volatile i32 -1, ptr addrspace(5) %second
          %kept = load volatile i32, ptr addrspace(5) %last
          %address = ptrtoint ptr addrspace(5) %second to i32
          %misaligned = and i32 %address, 63
          %result = add i32 %kept, %misaligned"""
    np.testing.assert_array_equal(per_lane(work, target, body), IDS)


@generations
def test_arguments_and_results_beyond_the_registers(work, target):
    function = """
        define <40 x i32> @twice(<20 x i32> inreg %u, <40 x i32> %v,
                                 ptr addrspace(5) byval(i32) %p) noinline {
          %x = load i32, ptr addrspace(5) %p
          store i32 0, ptr addrspace(5) %p
          %y = extractelement <20 x i32> %u, i32 19
          %z = add i32 %x, %y
          %w = insertelement <40 x i32> %v, i32 %z, i32 38
          %r = add <40 x i32> %w, %w
          ret <40 x i32> %r
        }"""
    body = """%p = alloca i32, addrspace(5)
          store i32 5, ptr addrspace(5) %p
          %v = insertelement <40 x i32> zeroinitializer, i32 %id, i32 39
          %r = call <40 x i32> @twice(<20 x i32> inreg splat (i32 1), <40 x i32> %v,
                                      ptr addrspace(5) byval(i32) %p)
          %total = call i32 @llvm.vector.reduce.add.v40i32(<40 x i32> %r)
          %own = load i32, ptr addrspace(5) %p
          %result = add i32 %total, %own"""
    np.testing.assert_array_equal(per_lane(work, target, body, function), 2 * IDS + 12 + 5)


@generations
def test_both_register_files_spill_beyond_an_offsets_reach(work, target):
    count = 40
    body = "%big = alloca [9000 x i8], addrspace(5)\nstore volatile i8 0, ptr addrspace(5) %big\n"
    for i in range(count):
        body += f'%s{i} = call i32 asm sideeffect "s_mov_b32 $0, {i}", "=s"()\n'
        body += f'%v{i} = call i32 asm sideeffect "v_xor_b32 $0, {i}, $1", "=v,v"(i32 %id)\n'
    body += 'call void asm sideeffect "", ""()\n%t0 = add i32 0, 0\n'
    for i in range(count):
        body += f"%m{i} = mul i32 %s{i}, %v{i}\n%t{i + 1} = add i32 %t{i}, %m{i}\n"
    limits = ["--max-vgprs", 12, "--max-sgprs", 20]
    got = per_lane(work, target, body + f"%result = add i32 %t{count}, 0", options=limits)
    np.testing.assert_array_equal(got, sum(i * (IDS ^ i) for i in range(count)))
    report = work.wavekiln("compile", "module.ll", "--target", target, "--report", *limits).stdout
    figures = dict(zip(*map(str.split, report.splitlines())))
    assert (
        int(figures["VGPRs"]) <= 12
        and int(figures["VGPR-spills"]) > 20
        and int(figures["SGPR-spills"]) > 15
    )


@both_waves
def test_a_branch_too_far_for_its_immediate(work, target):
    steps = 20000
    chain = "".join(
        f"%x{i + 1} = {'xor' if i % 2 else 'mul'} i32 %x{i}, {100001 + 2 * i}\n"
        for i in range(steps)
    )
    body = f"""%x0 = add i32 %id, 0
          %low = icmp ult i32 %id, 10
          br i1 %low, label %long, label %done
        long:
          {chain}br label %done
        done:
          %result = phi i32 [%x{steps}, %long], [-1, %entry]"""
    x = IDS.copy()
    for i in range(steps):
        x = x ^ np.int32(100001 + 2 * i) if i % 2 else x * np.int32(100001 + 2 * i)
    np.testing.assert_array_equal(per_lane(work, target, body), np.where(IDS < 10, x, -1))


@generations
def test_branches_nested_beyond_the_sgprs(work, target):
    """Two nests in a loop, so that the slots of their masks are used again."""
    depth = 90

    def add(name, amount):
        return f"%{name} = atomicrmw add ptr addrspace(1) %slot, i32 {amount} monotonic\n"

    def nest(n):
        down = "".join(
            f"%{n}c{i} = icmp ugt i32 %id, {i}\n"
            f"br i1 %{n}c{i}, label %{n}in{i}, label %{n}{'else' if i % 3 else 'out'}{i}\n"
            f"{n}in{i}:\n"
            for i in range(depth)
        )
        other = "{n}else{i}:\n" + add("{n}y{i}", 1000) + "br label %{n}out{i}\n"
        up = "".join(
            f"br label %{n}out{i}\n{other.format(n=n, i=i) if i % 3 else ''}{n}out{i}:\n"
            + add(f"{n}z{i}", 1)
            for i in reversed(range(depth))
        )
        return down + up

    body = f"""br label %head
        head:
          %trip = phi i32 [0, %entry], [%next, %bout0]
          {nest("a")}{nest("b")}
          %next = add i32 %trip, 1
          %again = icmp ult i32 %next, 40
          br i1 %again, label %head, label %done
        done:
          %result = load volatile i32, ptr addrspace(1) %slot"""
    once = np.minimum(IDS + 1, depth) + 1000 * ((IDS < depth) & (IDS % 3 != 0))
    np.testing.assert_array_equal(per_lane(work, target, body), 80 * once)


@both_waves
def test_more_uniform_values_than_the_lanes_of_all_vgprs(work, target):
    count = 17000
    down = "".join(f"%u{i + 1} = mul i32 %u{i}, %u0\n" for i in range(count))
    up = "".join(f"%x{i} = xor i32 %x{i + 1}, %u{i}\n" for i in reversed(range(count)))
    body = f"""%group = call i32 @llvm.amdgcn.workgroup.id.x()
        %u0 = add i32 %group, 3
        {down}%x{count} = add i32 %id, %u{count}
        {up}%result = add i32 %x0, 0"""
    powers = np.cumprod(np.full(count + 1, 3, np.int32), dtype=np.int32)
    expected = (IDS + powers[-1]) ^ np.bitwise_xor.reduce(powers[:-1])
    np.testing.assert_array_equal(per_lane(work, target, body), expected)


def test_a_long_chain_of_calls_is_inlined_whole(work):
    links = 200
    chain = "".join(
        f"""define internal i32 @f{i}(i32 %x) {{
          %y = mul i32 %x, {2 * i + 3}
          %z = {f"call i32 @f{i + 1}(i32 %y)" if i + 1 < links else "add i32 %y, 1"}
          %w = xor i32 %z, %x
          ret i32 %w
        }}\n"""
        for i in range(links)
    )
    arguments = [IDS]
    for i in range(links):
        arguments.append(arguments[-1] * np.int32(2 * i + 3))
    expected = np.bitwise_xor.reduce([arguments[-1] + 1, *arguments[:-1]])
    result = per_lane(work, "gfx1100", "%result = call i32 @f0(i32 %id)", chain)
    np.testing.assert_array_equal(result, expected)
    options = ["--target", "gfx1100", "--emit", "asm"]
    assert "s_swappc" not in work.wavekiln("compile", "module.ll", *options).stdout


@both_waves
def test_functions_of_unrelated_kernels_share_the_lds(work, target):
    def user(name, words):
        return f"""
            @{name}.tile = internal addrspace(3) global [{words} x i32] poison
            define internal i32 @{name}(i32 %id, i32 %x) noinline {{
              %at = getelementptr i32, ptr addrspace(3) @{name}.tile, i32 %id
              %old = atomicrmw xchg ptr addrspace(3) %at, i32 %x monotonic
              ret i32 %old
            }}"""

    extra = user("first", 12000) + user("second", 12000) + user("common", 100)
    extra += """
        define amdgpu_kernel void @other() {
          call i32 @second(i32 0, i32 0)
          call i32 @common(i32 0, i32 0)
          ret void
        }"""
    body = """call i32 @first(i32 %id, i32 %id)
          call i32 @common(i32 %id, i32 1000)
          %a = call i32 @first(i32 %id, i32 0)
          %b = call i32 @common(i32 %id, i32 0)
          %result = add i32 %a, %b"""
    np.testing.assert_array_equal(per_lane(work, target, body, extra), IDS + 1000)


@generations
def test_a_leaf_with_a_dynamic_alloca_keeps_its_callers_frame(work, target):
    functions = """
        define internal void @leaf(i32 %n) noinline {
          %p = alloca i32, i32 %n, addrspace(5)
          store volatile i32 -1, ptr addrspace(5) %p
          ret void
        }
        define i32 @caller(i32 %id) noinline {
          %own = alloca i32, addrspace(5)
          store volatile i32 %id, ptr addrspace(5) %own
          %n = add i32 %id, 1
          call void @leaf(i32 %n)
          call void @leaf(i32 %n)
          %kept = load volatile i32, ptr addrspace(5) %own
          ret i32 %kept
        }"""
    got = per_lane(work, target, "%result = call i32 @caller(i32 %id)", functions)
    np.testing.assert_array_equal(got, IDS)


@generations
def test_a_barrier_without_fences_still_hands_over_lds(work, target):
    body = f"""%mine = getelementptr i32, ptr addrspace(3) @tile, i32 %id
          store i32 %id, ptr addrspace(3) %mine
          call void @llvm.amdgcn.s.barrier()
          %other = sub i32 {LANES - 1}, %id
          %theirs = getelementptr i32, ptr addrspace(3) @tile, i32 %other
          %result = load i32, ptr addrspace(3) %theirs"""
    tile = f"@tile = addrspace(3) global [{LANES} x i32] poison"
    np.testing.assert_array_equal(per_lane(work, target, body, tile), IDS[::-1])


@pytest.mark.parametrize("target", ["gfx803", "gfx942", "gfx1030", "gfx1100", "gfx1201"])
def test_cross_lane_operations_in_a_divergent_branch(work, target):
    calls = [
        "i64 @llvm.amdgcn.ballot.i64(i1 %odd)",
        "i64 @llvm.amdgcn.ballot.i64(i1 true)",
        "i64 @llvm.amdgcn.readfirstlane.i64(i64 %x)",
        "i64 @llvm.amdgcn.readlane.i64(i64 %x, i32 %lane)",
        "i64 @llvm.amdgcn.writelane.i64(i64 7, i32 %lane, i64 %x)",
        "i64 @llvm.amdgcn.update.dpp.i64(i64 5, i64 %x, i32 273, i32 15, i32 15, i1 false)",
        "i32 @llvm.amdgcn.ds.bpermute(i32 %neighbour, i32 %id)",
        "i32 @llvm.amdgcn.ds.swizzle(i32 %id, i32 32795)",
        "i32 @llvm.amdgcn.mbcnt.lo(i32 -21846, i32 3)",
    ]
    stores = "".join(
        f"%r{i} = call {call}\n%p{i} = getelementptr i64, ptr addrspace(1) %row, i32 {i}\n"
        f"store {call[:3]} %r{i}, ptr addrspace(1) %p{i}\n"
        for i, call in enumerate(calls)
    )
    module = f"""
        define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %lane) {{
          %id = call i32 @llvm.amdgcn.workitem.id.x()
          %row = getelementptr [{len(calls)} x i64], ptr addrspace(1) %out, i32 %id
          %odd = trunc i32 %id to i1
          %wide = zext i32 %id to i64
          %x = mul i64 %wide, 4294967299
          %other = xor i32 %id, 1
          %neighbour = shl i32 %other, 2
          %quad = and i32 %id, 4
          %active = icmp ne i32 %quad, 0
          br i1 %active, label %some, label %done
        some:
          {stores}br label %done
        done:
          ret void
        }}"""
    out, options = np.zeros((128, len(calls)), np.uint64), ["--target", target, "--block", 128]
    got, expected = (
        work.run(module, out, "i32:6", grid=128, options=options, device=device)[0]
        for device in ("sim", "interp")
    )
    assert expected[5].all()
    np.testing.assert_array_equal(got, expected)
