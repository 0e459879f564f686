"""Each operation gives on the interpreter what LLVM's constant folder gives for it."""

import itertools
import random
import re
import struct

import numpy as np
import pytest

from harness import LLVM

SLOT_BYTES = 64
FLOAT_BITS = {"half": 16, "bfloat": 16, "float": 32, "double": 64}


def integers(width):
    top = 1 << (width - 1)
    chance = random.Random(width)
    numbers = [0, 1, 3, width - 1, top - 1, top, -1, -2, *(chance.getrandbits(width) for _ in "ab")]
    return sorted({str(number % (2 * top)) for number in numbers})


def floats(kind):
    """Zero, one, two ties, the extremes of each range, infinity, a NaN and two more; both signs."""
    width = FLOAT_BITS[kind]
    fraction = {"half": 10, "bfloat": 7, "float": 23, "double": 52}[kind]
    infinity = (1 << (width - 1)) - (1 << fraction)
    one = (infinity >> 1) & infinity
    chance = random.Random(kind)
    patterns = [0, 1, 1 << fraction, one - (1 << fraction), one, one + (5 << (fraction - 2))]
    patterns += [infinity - 1, infinity, infinity | 1 << (fraction - 1)]
    patterns += [one + chance.getrandbits(fraction + 3) for _ in "ab"]
    patterns += [bits | 1 << (width - 1) for bits in patterns[::2]]
    if width == 16:
        return [f"0x{'H' if kind == 'half' else 'R'}{bits:04X}" for bits in patterns]
    doubles = np.array(patterns, f"u{width // 8}").view(f"f{width // 8}").astype(np.float64)
    return ["0x" + struct.pack(">d", number).hex() for number in doubles]


def samples(values, count):
    combinations = list(itertools.product(values, repeat=count))
    return random.Random(count).sample(combinations, min(len(combinations), 150))


def intrinsic(result, name, kind, operands, *more):
    arguments = ", ".join([*(f"{kind} {operand}" for operand in operands), *more])
    return result, f"call {result} @llvm.{name}({arguments})"


def integer_cases(width):
    kind, values = f"i{width}", integers(width)
    for a, b in samples(values, 2):
        for op in "add sub mul udiv sdiv urem srem shl lshr ashr and or xor".split():
            if (op, width) != ("sdiv", 1):  # There, LLVM gives an overflow a value.
                yield kind, f"{op} {kind} {a}, {b}"
        for predicate in "eq ne ugt uge ult ule sgt sge slt sle".split():
            yield "i1", f"icmp {predicate} {kind} {a}, {b}"
        for name in "smin smax umin umax sadd.sat uadd.sat ssub.sat usub.sat".split():
            yield intrinsic(kind, name, kind, (a, b))
        for name in "scmp", "ucmp":
            yield intrinsic("i8", name, kind, (a, b))
        for name in "sadd uadd ssub usub smul umul".split():
            yield intrinsic(f"{{ {kind}, i1 }}", f"{name}.with.overflow", kind, (a, b))
    for operands in samples(values, 3):
        yield from (intrinsic(kind, name, kind, operands) for name in ("fshl", "fshr"))
        vector = "<" + ", ".join(f"{kind} {lane}" for lane in operands) + ">"
        yield intrinsic(kind, "vector.reduce.smax", f"<3 x {kind}>", [vector])
    for a in values:
        for name in ["ctpop", "bitreverse"] + ["bswap"] * (width % 16 == 0):
            yield intrinsic(kind, name, kind, [a])
        yield from (intrinsic(kind, n, kind, [a], "i1 false") for n in ("abs", "ctlz", "cttz"))
        yield from (("i200", f"{op} {kind} {a} to i200") for op in ("zext", "sext"))
        for op, other in itertools.product(["sitofp", "uitofp"], FLOAT_BITS):
            yield other, f"{op} {kind} {a} to {other}"


def float_cases(kind):
    values = floats(kind)
    for a, b in samples(values, 2):
        yield from ((kind, f"{op} {kind} {a}, {b}") for op in "fadd fsub fmul fdiv frem".split())
        for predicate in "oeq ogt oge olt ole one ord uno ueq ugt uge ult ule une".split():
            yield "i1", f"fcmp {predicate} {kind} {a}, {b}"
        for name in "copysign minnum maxnum minimum maximum".split():
            yield intrinsic(kind, name, kind, (a, b))
    yield from (intrinsic(kind, "fma", kind, operands) for operands in samples(values, 3))
    for a in values:
        yield kind, f"fneg {kind} {a}"
        for name in "fabs floor ceil trunc rint round roundeven".split():
            yield intrinsic(kind, name, kind, [a])
        yield from (intrinsic("i1", "is.fpclass", kind, [a], f"i32 {1 << i}") for i in range(10))
        yield from (intrinsic(kind, "ldexp", kind, [a], f"i32 {n}") for n in (-140, -3, 9))
        for op, result in itertools.product(["fptosi", "fptoui"], ["i3", "i32", "i64", "i130"]):
            yield result, f"{op} {kind} {a} to {result}"
            yield intrinsic(result, f"{op}.sat", kind, [a])
        for other, width in FLOAT_BITS.items():
            if width != FLOAT_BITS[kind]:
                op = "fpext" if width > FLOAT_BITS[kind] else "fptrunc"
                yield other, f"{op} {kind} {a} to {other}"


def amdgpu_cases():
    for a, b, c in samples([*integers(32), "201918728", "117440515"], 3):
        yield intrinsic("i32", "amdgcn.perm", "i32", (a, b, c))
    for operands in samples(floats("float"), 2):
        yield intrinsic("<2 x half>", "amdgcn.cvt.pkrtz", "float", operands)
    for direction in samples(["0.0", "-0.0", "1.5", "-1.5", "4.0", "-7.0"], 3):
        for part in "id", "ma", "sc", "tc":
            yield intrinsic("float", f"amdgcn.cube{part}", "float", direction)
    for a in floats("float"):
        yield intrinsic("float", "amdgcn.fract", "float", [a])
    for a, segment in itertools.product(["1.0", "3.0e40", "-1.0e200", "1.0e300"], [0, 1, 2, 5, 20]):
        yield intrinsic("double", "amdgcn.trig.preop", "double", [a], f"i32 {segment}")
    for a in integers(24):
        yield "<3 x i8>", f"bitcast i24 {a} to <3 x i8>"
        yield "<8 x i3>", f"bitcast i24 {a} to <8 x i3>"


def kernel(cases):
    lines = ["define amdgpu_kernel void @k(ptr addrspace(1) %out) {"]
    for i, (kind, text) in enumerate(cases):
        lines.append(f"%r{i} = {text}")
        stored = f"{kind} %r{i}"
        if kind in FLOAT_BITS:  # Which NaN comes out is free.
            lines.append(f"%nan{i} = fcmp uno {stored}, %r{i}")
            lines.append(f"%s{i} = select i1 %nan{i}, {kind} 42.0, {stored}")
            stored = f"{kind} %s{i}"
        lines.append(f"%p{i} = getelementptr i8, ptr addrspace(1) %out, i64 {i * SLOT_BYTES}")
        lines.append(f"store {stored}, ptr addrspace(1) %p{i}, align 1")
    return "\n".join([*lines, "ret void", "}"])


@pytest.mark.parametrize(
    "cases",
    [pytest.param(integer_cases(w), id=f"i{w}") for w in (1, 7, 16, 32, 63, 64, 65, 128, 190)]
    + [pytest.param(float_cases(kind), id=kind) for kind in FLOAT_BITS]
    + [pytest.param(amdgpu_cases(), id="amdgpu")],
)
def test_results_are_llvms(work, cases):
    cases = list(cases)
    original = work.write("original.ll", kernel(cases))
    flags = ["-mtriple=amdgcn-amd-amdhsa", "-mcpu=gfx942", "-S"]
    folded = work.call(LLVM / "opt", *flags, "-passes=instsimplify,instcombine", original).stdout
    # What LLVM leaves unfolded would only be compared with itself.
    assert len(re.findall(r"%r\d+ = ", folded)) < len(cases) / 10

    zeros = np.zeros((len(cases), SLOT_BYTES), np.uint8)
    [actual], [expected] = work.run(original, zeros), work.run(folded, zeros)
    wrong = np.flatnonzero((actual != expected).any(axis=1))
    assert [cases[i][1] for i in wrong[:5]] == []
