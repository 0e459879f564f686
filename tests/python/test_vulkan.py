"""LLVM IR compiled for Vulkan: spirv-val accepts it, and it runs to the interpreter's results."""

import json
import os
import random

import numpy as np
import pytest
import test_atomics
from vulkan import ENVIRONMENT, from_glsl, from_ir, run

GLOBAL_ID = """
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %group = call i32 @llvm.amdgcn.workgroup.id.x()
  %packet = call ptr addrspace(4) @llvm.amdgcn.dispatch.ptr()
  %size.at = getelementptr i8, ptr addrspace(4) %packet, i64 4
  %size.16 = load i16, ptr addrspace(4) %size.at
  %size = zext i16 %size.16 to i32
  %first = mul i32 %group, %size
  %id = add i32 %first, %lane
"""


def kernel(body, top="", kind="i32"):
    """`body` turns the work-item's own element %x into %y."""
    return f"""{top}
    define amdgpu_kernel void @k(ptr addrspace(1) %data) {{ {GLOBAL_ID}
      %at = getelementptr {kind}, ptr addrspace(1) %data, i32 %id
      %x = load {kind}, ptr addrspace(1) %at
      {body}
      store {kind} %y, ptr addrspace(1) %at
      ret void
    }}"""


def both(work, text, data, block=64, options=()):
    launch = dict(kernel="k", grid=len(data), options=["--block", block])
    [actual] = run(work, from_ir(work, text, *options), data, **launch)
    [expected] = run(work, "kernel.ll", data, device="interp", **launch)
    return actual, expected


def agree(*arguments, **options):
    np.testing.assert_array_equal(*both(*arguments, **options))


def words(count):
    return np.random.default_rng(count).integers(0, 2**32, count, "u4")


def wandering(graph):
    """Each block stirs the state, which picks a successor until the fuel runs out."""
    lines = ["%state = alloca i32, addrspace(5)", "%fuel = alloca i32, addrspace(5)"]
    lines += [
        "store i32 %x, ptr addrspace(5) %state",
        "store i32 40, ptr addrspace(5) %fuel",
        "br label %b0",
    ]
    for b, successors in enumerate(graph):
        cases = " ".join(
            f"i32 {i}, label %b{s}" for i, s in enumerate(successors) if s < len(graph)
        )
        lines.append(
            f"""b{b}:
          %old{b} = load i32, ptr addrspace(5) %state
          %mixed{b} = mul i32 %old{b}, {2 * b + 1664525}
          %new{b} = add i32 %mixed{b}, {b + 1013904223}
          store i32 %new{b}, ptr addrspace(5) %state
          %had{b} = load i32, ptr addrspace(5) %fuel
          %left{b} = sub i32 %had{b}, 1
          store i32 %left{b}, ptr addrspace(5) %fuel
          %high{b} = lshr i32 %new{b}, 20
          %pick{b} = urem i32 %high{b}, {max(len(successors), 1)}
          %empty{b} = icmp eq i32 %left{b}, 0
          %way{b} = select i1 %empty{b}, i32 99, i32 %pick{b}
          switch i32 %way{b}, label %end [{cases}]"""
        )
    return kernel("\n".join([*lines, "end:", "%y = load i32, ptr addrspace(5) %state"]))


@pytest.mark.parametrize("seed", range(24))
def test_random_control_flow(work, seed):
    rng, last = random.Random(seed), 2 + seed

    def successors(block):
        near = range(max(1, block - 4), min(block + 5, last) + 1)
        return [
            min(block + rng.choice([1, 1, 2]), last),
            *rng.choices(near, k=rng.choice([0, 1, 1, 3])),
        ]

    graph = [*map(successors, range(last)), []]
    agree(work, wandering(graph), words(100), options=["-O0"] if seed % 4 == 0 else [])


def test_calls_through_a_table(work):
    top = "@table = addrspace(4) constant [2 x ptr] [ptr @times3, ptr @times5]\n"
    top += "".join(
        f"define i32 @times{n}(i32 %a) {{\n%r = mul i32 %a, {n}\nret i32 %r\n}}\n" for n in (3, 5)
    )
    body = """%bit = and i32 %x, 1
      %entry = getelementptr ptr, ptr addrspace(4) @table, i32 %bit
      %callee = load ptr, ptr addrspace(4) %entry
      %y = call i32 %callee(i32 %x)"""
    agree(work, kernel(body, top), words(70))


def test_a_chain_of_exits_deeper_than_any_driver_nests(work):
    tests = "\n".join(
        f"t{i}:\n%v{i + 1} = mul i32 %v{i}, 69069\n%c{i} = icmp ult i32 %v{i + 1}, 20000000\n"
        f"store volatile i32 %v{i}, ptr addrspace(1) %at\nbr i1 %c{i}, label %end, label %t{i + 1}"
        for i in range(120)
    )
    end = "t120:\nbr label %end\nend:\n%y = load volatile i32, ptr addrspace(1) %at"
    agree(work, kernel(f"%v0 = or i32 %x, 1\nbr label %t0\n{tests}\n{end}"), words(64))


def edge_floats(code, count):
    """Any normal numbers, then close ones, with zeros, infinities and NaN among them."""
    chance = np.random.default_rng(2)
    info = np.finfo(code)
    signs = chance.choice([-1, 1], count)
    wide = np.ldexp(
        chance.uniform(1, 2, count), chance.integers(info.minexp // 3, info.maxexp // 3, count)
    )
    numbers = np.where(np.arange(count) < count // 2, wide, chance.uniform(0.5, 8, count)) * signs
    numbers[chance.integers(0, count, count // 8)] = chance.choice(
        [0, -0.0, np.inf, -np.inf, np.nan, 1], count // 8
    )
    return numbers.astype(code)


def results_of(work, kind, code, expressions):
    """Each expression over %a, %b and %c, in as many lanes of a vector."""
    row = f"<16 x {kind}>"
    lines = [f"%{name} = extractelement {row} %x, i32 {i}" for i, name in enumerate("abc")]
    lines += [
        f"%p = fmul {kind} %a, %b",
        f"%minus = fneg {kind} %p",
        f"%y0 = freeze {row} zeroinitializer",
    ]
    for i, text in enumerate(expressions):
        text = text.replace("T", kind).replace("@", "@llvm.")
        lines += [
            f"%r{i} = {text}",
            f"%y{i + 1} = insertelement {row} %y{i}, {kind} %r{i}, i32 {i}",
        ]
    lines.append(f"%y = freeze {row} %y{len(expressions)}")
    return both(
        work, kernel("\n".join(lines), kind=row), edge_floats(code, 2048 * 16).reshape(-1, 16)
    )


@pytest.mark.parametrize("kind, code", [("half", "f2"), ("float", "f4"), ("double", "f8")])
def test_floats_round_as_ieee_says(work, kind, code):
    exact = ["fdiv T %a, %b", "call T @fma(T %a, T %b, T %c)", "call T @fma(T %a, T %b, T %minus)"]
    exact += [
        "call T @ldexp(T %a, i32 -3)",
        "call T @amdgcn.frexp.mant(T %a)",
        "call T @amdgcn.fract(T %a)",
    ]
    exact += [f"call T @{name}(T %a, T %b)" for name in ("minnum", "maximum", "copysign")]
    exact += [f"call T @{name}(T %a)" for name in ("sqrt", "round")]
    exact += ["call T @amdgcn.trig.preop(T %a, i32 1)"] * (kind == "double")
    actual, expected = results_of(work, kind, code, exact)
    np.testing.assert_array_equal(actual, expected)
    assert not (np.signbit(actual) != np.signbit(expected))[~np.isnan(expected)].any()


def test_amds_approximations_keep_their_accuracy(work):
    names = ["log", "exp"] + [f"amdgcn.{name}" for name in "rcp rsq sqrt log exp2 sin cos".split()]
    actual, expected = results_of(work, "float", "f4", [f"call T @{name}(T %a)" for name in names])
    np.testing.assert_allclose(actual[:, :7], expected[:, :7], rtol=2.0**-22, atol=2.0**-126)
    np.testing.assert_allclose(actual[:, 7:], expected[:, 7:], atol=2.0**-21)


@pytest.mark.parametrize("space", ["global", "local", "flat global", "flat local"])
def test_every_atomic_under_contention(work, space):
    for kind, code in test_atomics.TYPES.items():
        steps = test_atomics.FLOAT_STEPS if code[0] == "f" else test_atomics.STEPS
        text = test_atomics.kernel([(op, 100) for op in steps], kind, space)
        cells, olds = np.full(2 * len(steps) + 1, 100, code), np.zeros(
            (len(steps), test_atomics.LANES), code
        )
        cells[-2] = 0
        arguments = cells, olds, f"hex:{np.array([7], code).tobytes().hex()}"
        launch = dict(kernel="k", grid=test_atomics.LANES, options=["--block", test_atomics.LANES])
        actual = run(work, from_ir(work, text), *arguments, **launch)
        expected = run(work, "kernel.ll", *arguments, device="interp", **launch)
        np.testing.assert_array_equal(actual[0], expected[0], kind)
        np.testing.assert_array_equal(np.sort(actual[1]), np.sort(expected[1]), kind)


@pytest.mark.parametrize(
    "wide", ["", "%w = atomicrmw add ptr addrspace(3) @total, i64 4294967295 monotonic"]
)
def test_generic_pointers_calls_and_variables(work, wide):
    top = """
    @table = addrspace(4) constant [3 x i16] [i16 7, i16 -9, i16 11]
    @choice = addrspace(1) global ptr addrspace(4)
        getelementptr (i16, ptr addrspace(4) @table, i32 1)
    @cells = addrspace(3) global [64 x i32] poison
    @total = addrspace(3) global i64 poison
    define {i32, i8} @change(ptr %p, i8 %byte) noinline {
      %second = getelementptr i8, ptr %p, i32 1
      store i8 %byte, ptr %second
      %old = atomicrmw add ptr %p, i32 77 monotonic
      %half = getelementptr i8, ptr %p, i32 2
      store atomic i16 513, ptr %half release, align 2
      %pair = insertvalue {i32, i8} {i32 0, i8 1}, i32 %old, 0
      ret {i32, i8} %pair
    }"""
    body = f"""{wide}
      %own = alloca i32, addrspace(5)
      %cell = getelementptr i32, ptr addrspace(3) @cells, i32 %lane
      store i32 %x, ptr addrspace(5) %own
      store i32 %x, ptr addrspace(3) %cell
      %private = addrspacecast ptr addrspace(5) %own to ptr
      %shared = addrspacecast ptr addrspace(3) %cell to ptr
      %global = addrspacecast ptr addrspace(1) %at to ptr
      %odd = trunc i32 %x to i1
      %big = icmp slt i32 %x, 0
      %near = select i1 %odd, ptr %private, ptr %shared
      %p = select i1 %big, ptr %global, ptr %near
      %entry = load ptr addrspace(4), ptr addrspace(1) @choice
      %byte = load i8, ptr addrspace(4) %entry
      %pair = call {{i32, i8}} @change(ptr %p, i8 %byte)
      %old = extractvalue {{i32, i8}} %pair, 0
      %new = load i32, ptr %p
      %y = mul i32 %old, %new"""
    agree(work, kernel(body, top), words(150))


def test_grids_may_be_partial_and_longer_than_one_dispatch(work):
    module = from_ir(work, kernel("%y = add i32 %x, %id"))
    options = ["--block", 2, "--stats", "stats.json"]
    [ids] = run(work, module, np.ones(140_002, "u4"), kernel="k", grid=140_001, options=options)
    np.testing.assert_array_equal(ids, [*range(1, 140_002), 1])
    assert json.loads((work.folder / "stats.json").read_text())["groups"] == 70_001


@pytest.mark.parametrize("source", ["ir", "glsl"])
def test_a_long_loop_gives_its_result_or_an_error(work, source):
    if source == "ir":
        loop = """br label %loop
        loop:
          %i = phi i32 [0, %0], [%next, %loop]
          %sum = phi i32 [0, %0], [%y, %loop]
          %y = xor i32 %sum, %i
          %next = add i32 %i, 1
          %more = icmp ult i32 %next, %x
          br i1 %more, label %loop, label %end
        end:"""
        module, name = from_ir(work, kernel(loop)), "k"
    else:
        shader = """#version 450
        layout(binding = 0) buffer B { uint x; };
        void main() { uint sum = 0; for (uint i = 0; i < x; ++i) sum ^= i; x = sum; }"""
        module, name = from_glsl(work, shader, "vulkan1.0"), "main"
    assert run(work, module, np.array([60_001], "u4"), kernel=name)[0] == 60_000
    data = work.write("long.bin", np.array([100_001], "u4").tobytes())
    result = work.wavekiln(
        "run",
        module,
        "--device",
        "vulkan",
        "--kernel",
        name,
        "--grid",
        1,
        f"inout:{data}",
        status=None,
        env=ENVIRONMENT,
    )
    if result.returncode == 0:
        assert np.fromfile(data, "u4") == 100_000
    else:
        assert "ended the kernel's loops after 65,535 iterations" in result.stderr
        assert np.fromfile(data, "u4") == 100_001


def test_empty_assembly_is_no_obstacle_and_neither_is_another_kernel(work):
    other = "define amdgpu_kernel void @other() {\n"
    other += 'call void asm sideeffect "s_nop 0", ""()\nret void\n}'
    body = '%same = call i32 asm sideeffect "", "=v,0"(i32 %x)\n%y = add i32 %same, 1'
    assert (
        run(work, work.write("k.ll", kernel(body, other)), np.array([4], "u4"), kernel="k")[0] == 5
    )


def test_a_trap_is_a_fault(work):
    module = from_ir(work, kernel("call void @llvm.trap()\n%y = add i32 %x, 1"))
    assert "ran into a trap" in run(work, module, words(1), kernel="k", status=3)


def test_lanes_cooperate_only_where_the_wave_size_fits(work):
    body = """%odd = trunc i32 %x to i1
      %mask = call i32 @llvm.amdgcn.ballot.i32(i1 %odd)
      %rank = call i32 @llvm.amdgcn.mbcnt.lo(i32 %mask, i32 0)
      %from = shl i32 %rank, 2
      %moved = call i32 @llvm.amdgcn.ds.bpermute(i32 %from, i32 %x)
      %kept = call i32 @llvm.amdgcn.update.dpp(i32 %x, i32 %moved, i32 274, i32 15, i32 13, i1 0)
      %zeroed = call i32 @llvm.amdgcn.update.dpp(i32 %x, i32 %kept, i32 257, i32 1, i32 15, i1 1)
      %y = call i32 @llvm.amdgcn.ds.swizzle(i32 %zeroed, i32 5151)"""
    from_ir(work, kernel(body))
    launch = ["--kernel", "k", "--grid", 64, "--device", "vulkan", "out:out.bin:256"]
    result = work.wavekiln("run", "kernel.spv", *launch, status=None, env=ENVIRONMENT)
    if result.returncode == 0:
        agree(work, kernel(body), words(64))
    else:
        assert "works across waves of 32 lanes" in result.stderr


def test_what_the_device_lacks_is_named(work):
    shader = """#version 450
    layout(binding = 0) buffer B { uvec2 x; };
    void main() { x = uvec2(1); }"""
    binary = np.fromfile(from_glsl(work, shader), "u4")
    addresses = work.write(
        "addresses.spv", np.insert(binary, 5, [2 << 16 | 17, 4]).astype("u4").tobytes()
    )
    assert "the module needs Addresses, which the Vulkan device" in run(
        work, addresses, words(2), status=1
    )
    no_drivers = os.environ | {"VK_DRIVER_FILES": "none.json", "VK_ICD_FILENAMES": "none.json"}
    launch = ["--device", "vulkan", "--kernel", "main", "--grid", 1, "null"]
    assert (
        "no Vulkan device"
        in work.wavekiln("run", "shader.spv", *launch, env=no_drivers, status=1).stderr
    )


@pytest.mark.parametrize(
    "body, top, complaint",
    [
        ("%y = call i32 @f(i32 %x)", "declare i32 @f(i32)", "only the module's own functions"),
        (
            "%y = call i32 @f()",
            "define i32 @f() noinline {\n%r = call i32 @f()\nret i32 %r\n}",
            "recursion",
        ),
        ('%y = call i32 asm "v_mov_b32 $0, 1", "=v"()', "", "inline assembly"),
        (
            "%p = alloca i8, i32 %x, addrspace(5)\n%y = load volatile i32, ptr addrspace(5) %p",
            "",
            "constant size",
        ),
    ],
)
def test_what_vulkan_cannot_do_is_refused_at_its_place(work, body, top, complaint):
    message = work.wavekiln(
        "compile", work.write("k.ll", kernel(body, top)), "--target", "vulkan", status=1
    ).stderr
    assert complaint in message and "k.ll:" in message


def test_a_value_leaves_a_divergent_loop_as_it_was(work):
    kernel = """define amdgpu_kernel void @main(ptr addrspace(1) %p, i32 %rounds) {
    entry:
      %id = call i32 @llvm.amdgcn.workitem.id.x()
      %at = getelementptr double, ptr addrspace(1) %p, i32 %id
      %start = uitofp i32 %rounds to double
      br label %outer
    outer:
      %round = phi i32 [0, %entry], [%next_round, %after]
      br label %inner
    inner:
      %i = phi i32 [%round, %outer], [%next, %inner]
      %x = phi double [%start, %outer], [%sum, %inner]
      %square = fmul double %x, %x
      %sum = fadd double %x, %square
      %next = add i32 %i, 1
      %goes_on = icmp ule i32 %next, %id
      br i1 %goes_on, label %inner, label %after
    after:
      store volatile double %square, ptr addrspace(1) %at
      %next_round = add i32 %round, 1
      %again = icmp ult i32 %next_round, %rounds
      br i1 %again, label %outer, label %end
    end:
      ret void
    }"""
    [squares] = run(work, from_ir(work, kernel), np.zeros(4), "i32:1", grid=4)
    assert list(squares) == [1, 4, 36, 1764]


def test_lanes_keep_what_they_loaded_before_leaving_a_loop(work):
    """Debian 12's lavapipe needs help with this, in an inner loop too."""
    body = """br label %outer
    outer:
      %round = phi i32 [0, %0], [%next.round, %found]
      br label %search
    search:
      %k = phi i32 [0, %outer], [%next, %search]
      %entry = getelementptr <2 x i32>, ptr addrspace(1) @table, i32 %k
      %pair = load volatile <2 x i32>, ptr addrspace(1) %entry
      %key = extractelement <2 x i32> %pair, i32 0
      %wanted = and i32 %x, 3
      %next = add i32 %k, 1
      %is_found = icmp eq i32 %key, %wanted
      br i1 %is_found, label %found, label %search
    found:
      %y = extractelement <2 x i32> %pair, i32 1
      %next.round = add i32 %round, 1
      %again = icmp ult i32 %next.round, %wanted
      br i1 %again, label %outer, label %done
    done:"""
    pairs = ", ".join(f"i32 {key}, i32 {100 + key}" for key in range(4))
    agree(work, kernel(body, f"@table = addrspace(1) global [8 x i32] [{pairs}]"), words(64))


@pytest.mark.parametrize("zero", ["0.0", "-0.0"])
def test_a_constant_zero_gives_what_it_must(work, zero):
    operations = [
        f"{op} float {pair}"
        for op in ("fadd", "fsub", "fmul", "fdiv")
        for pair in ("%x, Z", "Z, %x")
    ]
    operations += [
        f"call float @llvm.fma.f32(float %x, float {b}, float {c})"
        for b, c in (("Z", "%x"), ("%x", "Z"), ("-2.0", "Z"))
    ]
    steps = "".join(
        f"""%y{n} = {operation.replace("Z", zero)}
        %to{n} = getelementptr float, ptr addrspace(1) %at, i32 {n}
        store float %y{n}, ptr addrspace(1) %to{n}\n"""
        for n, operation in enumerate(operations)
    )
    kernel = f"""define amdgpu_kernel void @main(ptr addrspace(1) %p) {{
      %i = call i32 @llvm.amdgcn.workitem.id.x()
      %at = getelementptr [{len(operations)} x float], ptr addrspace(1) %p, i32 %i
      %x = load float, ptr addrspace(1) %at
      {steps}
      ret void
    }}"""
    x = np.repeat(np.float32([0.0, -0.0, -3, 1e-30, np.inf, np.nan]), len(operations))
    [actual] = run(work, from_ir(work, kernel), x, grid=6)
    [expected] = run(work, "kernel.ll", x, grid=6, device="interp")
    assert str(actual.tolist()) == str(expected.tolist())
