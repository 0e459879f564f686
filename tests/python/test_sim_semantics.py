"""What instructions compute: llc's choice of them on each generation, against NumPy."""

import re

import numpy as np
import pytest

from machine_code import assemble, compile_with_llc, split_target

TARGETS = "gfx600 gfx803 gfx900 gfx942 gfx950 gfx1030 gfx1100 gfx1100/64 gfx1201".split()
COUNT = 2048
IR_TYPES = {"f2": "half", "f4": "float", "f8": "double"}


def signed(array):
    return array.view(f"i{array.itemsize}")


def exactly(function, view=np.asarray):
    """Computes with unbounded integers, given the width as a fourth operand."""

    def compute(*arrays):
        bits = 8 * arrays[0].itemsize
        rows = zip(*(view(array).tolist() for array in arrays))
        return [function(*row, bits) % 2**bits for row in rows]

    return compute


def clamp_signed(number, bits):
    return max(-(2 ** (bits - 1)), min(number, 2 ** (bits - 1) - 1))


# Each ends in %r. A NaN is met by any NaN.
FLOAT_OPERATIONS = {
    "add": ("%r = fadd T %a, %b", lambda a, b, c: a + b),
    "modifiers": (
        "%x = call T @llvm.fabs(T %a); %y = fneg T %b; %r = fmul T %x, %y",
        lambda a, b, c: np.abs(a) * -b,
    ),
    "divide": ("%r = fdiv T %a, %b", lambda a, b, c: a / b),
    "sqrt": ("%r = call T @llvm.sqrt(T %a)", lambda a, b, c: np.sqrt(a)),
    "floor": ("%r = call T @llvm.floor(T %a)", lambda a, b, c: np.floor(a)),
    "ceil": ("%r = call T @llvm.ceil(T %a)", lambda a, b, c: np.ceil(a)),
    "rint": ("%r = call T @llvm.rint(T %a)", lambda a, b, c: np.rint(a)),
    "minimum": ("%r = call T @llvm.minimum(T %a, T %c)", lambda a, b, c: np.minimum(a, c)),
    "maximumnum": ("%r = call T @llvm.maximumnum(T %a, T %c)", lambda a, b, c: np.fmax(a, c)),
    "select": (
        "%p = fcmp ult T %a, %b; %r = select B %p, T %c, T %a",
        lambda a, b, c: np.where(a >= b, a, c),
    ),
    "class": (
        "%p = call B @llvm.is.fpclass(T %a, i32 132); %r = select B %p, T %b, T %c",
        lambda a, b, c: np.where((a == -np.inf) | (a > 0) & (a < np.finfo(a.dtype).tiny), b, c),
    ),
}

INTEGER_OPERATIONS = {
    "mad": ("%x = mul T %a, %b; %r = add T %x, %c", lambda a, b, c: a * b + c),
    "logic": (
        "%x = xor T %a, %b; %y = and T %x, %c; %r = or T %y, %a", lambda a, b, c: (a ^ b) & c | a
    ),
    "divide": ("%x = or T %b, ONE; %r = udiv T %a, %x", lambda a, b, c: a // (b | 1)),
    "shift": (
        "%x = and T %b, LAST; %y = ashr T %a, %x; %r = shl T %y, ONE",
        exactly(lambda a, b, c, bits: a >> b % bits << 1, signed),
    ),
    "funnel": (
        "%r = call T @llvm.fshr(T %a, T %b, T %c)",
        exactly(lambda a, b, c, bits: (a << bits | b) >> c % bits),
    ),
    "uadd.sat": (
        "%r = call T @llvm.uadd.sat(T %a, T %b)",
        exactly(lambda a, b, c, bits: min(a + b, 2**bits - 1)),
    ),
    "usub.sat": (
        "%r = call T @llvm.usub.sat(T %a, T %b)", exactly(lambda a, b, c, bits: max(a - b, 0))
    ),
    "ssub.sat": (
        "%r = call T @llvm.ssub.sat(T %a, T %b)",
        exactly(lambda a, b, c, bits: clamp_signed(a - b, bits), signed),
    ),
    "extremes": (
        "%x = call T @llvm.smin(T %a, T %b); %r = call T @llvm.smax(T %x, T %c)",
        exactly(lambda a, b, c, bits: max(min(a, b), c), signed),
    ),
    "abs": ("%r = call T @llvm.abs(T %a, i1 0)", exactly(lambda a, b, c, bits: abs(a), signed)),
    "ctlz": ("%r = call T @llvm.ctlz(T %a, i1 0)", exactly(lambda a, b, c, n: n - a.bit_length())),
    "ctpop": ("%r = call T @llvm.ctpop(T %a)", exactly(lambda a, b, c, bits: a.bit_count())),
    "bswap": ("%r = call T @llvm.bswap(T %a)", lambda a, b, c: a.byteswap()),
    "reverse": (
        "%r = call T @llvm.bitreverse(T %a)",
        exactly(lambda a, b, c, bits: int(f"{a:0{bits}b}"[::-1], 2)),
    ),
}  # fmt: skip


def operands(dtype):
    """Random bits, with special values and numbers of ordinary size among them."""
    random = np.random.default_rng(0)
    values = np.frombuffer(random.bytes(3 * COUNT * dtype.itemsize), dtype).reshape(3, -1).copy()
    if dtype.kind == "f":
        limits = np.finfo(dtype)
        special = np.array([0, 1, 2.5, np.inf, np.nan, limits.max, limits.tiny, limits.tiny / 8])
        special = np.concatenate([special, -special])
        values[:, 256:512] = random.uniform(-9, 9, (3, 256))
        values[np.isnan(values)] = np.nan
    else:
        top = np.iinfo(dtype).max
        special = np.array([0, 1, 2, 64, top // 2, top // 2 + 1, top - 1, top], dtype)
        values[:, 256:512] >>= random.integers(0, 8 * dtype.itemsize, (3, 256)).astype(dtype)
    pairs = np.meshgrid(special, special)
    values[:2, : pairs[0].size] = [each.ravel() for each in pairs]
    return values


def elementwise_kernel(operations, dtype, lanes, index):
    """Stores the result of each operation in a row of its own."""
    element = IR_TYPES.get(dtype.str[1:], f"i{8 * dtype.itemsize}")
    words = {"T": element, "B": "i1", "ONE": "1", "LAST": str(8 * dtype.itemsize - 1)}
    if lanes > 1:
        words = {
            key: f"<{lanes} x {word}>" if len(key) == 1 else f"splat ({element} {word})"
            for key, word in words.items()
        }
    row = COUNT // lanes
    lines = [index]
    for number, name in enumerate("abc"):
        place = f"[{row} x T], ptr addrspace(1) %in, i32 {number}, i32 %i"
        lines += [f"%p{name} = getelementptr {place}"]
        lines += [f"%{name} = load T, ptr addrspace(1) %p{name}"]
    for number, (text, _) in enumerate(operations.values()):
        text += f"; %q = getelementptr [{row} x T], ptr addrspace(1) %out, i32 {number}, i32 %i"
        text += "; store T %r, ptr addrspace(1) %q"
        lines += re.sub(r"%([p-rx-z])\b", rf"%\g<1>{number}", text).split("; ")
    body = re.sub(r"\b(T|B|ONE|LAST)\b", lambda match: words[match[0]], "\n".join(lines))
    parameters = "ptr addrspace(1) noalias %in, ptr addrspace(1) noalias %out"
    return f"define amdgpu_kernel void @k({parameters}) {{\n{body}\nret void\n}}"


def simulate(work, code, *arguments, grid, block=None):
    options = ["--block", block or grid]
    return work.run(code, *arguments, grid=grid, options=options, device="sim")


@pytest.mark.parametrize("form", ["vector", "packed", "scalar"])
@pytest.mark.parametrize("dtype", map(np.dtype, ["f2", "f4", "f8", "u2", "u4", "u8"]), ids=str)
@pytest.mark.parametrize("target", TARGETS)
def test_arithmetic(work, target, dtype, form):
    operations = FLOAT_OPERATIONS if dtype.kind == "f" else INTEGER_OPERATIONS
    if (target, dtype) == ("gfx600", np.float64):
        # llc's x - min(fract(x), 1 - ulp) is above -1 for a tiny negative x.
        operations = {name: each for name, each in operations.items() if name != "floor"}
    lanes = 2 if form == "packed" else 1
    index = "%i = call i32 @llvm.amdgcn.workgroup.id.x()"
    if form != "scalar":
        index = """%group = call i32 @llvm.amdgcn.workgroup.id.x()
                   %item = call i32 @llvm.amdgcn.workitem.id.x()
                   %first = mul i32 %group, 64
                   %i = add i32 %first, %item"""
    code = compile_with_llc(work, target, elementwise_kernel(operations, dtype, lanes, index))
    inputs, empty = operands(dtype), np.zeros((len(operations), COUNT), dtype)
    block = 1 if form == "scalar" else 64
    _, results = simulate(work, code, inputs, empty, grid=COUNT // lanes, block=block)
    for (name, (_, reference)), actual in zip(operations.items(), results):
        with np.errstate(all="ignore"):
            expected = np.array(reference(*inputs), dtype)
        np.testing.assert_array_equal(actual, expected, err_msg=name)


@pytest.mark.parametrize("mode, expected", [("ieee", [1, 2**22]), ("preserve-sign", [0, 0])])
def test_denormals_follow_the_descriptor(work, mode, expected):
    text = f"""define amdgpu_kernel void @k(ptr addrspace(1) %p) "denormal-fp-math-f32"="{mode}" {{
                 %x = load <2 x float>, ptr addrspace(1) %p
                 %y = fmul <2 x float> %x, splat (float 0.5)
                 store <2 x float> %y, ptr addrspace(1) %p
                 ret void
               }}"""
    code = compile_with_llc(work, "gfx1100", text)
    assert simulate(work, code, np.array([2, 2**23], np.uint32), grid=1)[0].tolist() == expected


def float_bits(number):
    return int(np.float32(number).view(np.uint32))


JUNK = 0xDEADBEEF
RAW_BUFFER = "s_mov_b64 s[4:5], s[2:3]; s_mov_b32 s6, 12; s_mov_b32 s7, 0x31014fac"

# Instructions that llc reaches only through intrinsics. Lane i has i in v0, and leaves v2.
BY_LANE = [
    ("gfx900", "v_mov_b32 v2, v0 quad_perm:[3,2,1,0]", lambda i: i ^ 3),
    ("gfx900", "v_mov_b32 v2, v0 row_shr:3", lambda i: i - 3 if i % 16 >= 3 else JUNK),
    ("gfx900", "v_mov_b32 v2, v0 row_shl:1 bound_ctrl:1", lambda i: i + 1 if i % 16 < 15 else 0),
    ("gfx900", "v_mov_b32 v2, v0 row_ror:1", lambda i: i & 48 | (i - 1) % 16),
    ("gfx900", "v_mov_b32 v2, v0 wave_shr:1", lambda i: i - 1 if i else JUNK),
    (
        "gfx900",
        "v_mov_b32 v2, v0 row_bcast:15 row_mask:0xa",
        lambda i: i & 32 | 15 if i & 16 else JUNK,
    ),
    ("gfx1100", "v_add_nc_u32 v2, v0, v0 row_xmask:5", lambda i: (i ^ 5) + i),
    ("gfx1100", "v_mov_b32 v2, v0 dpp8:[7,6,5,4,3,2,1,0]", lambda i: i ^ 7),
    (
        "gfx1100",
        "v_permlanex16_b32 v2, v0, 0x76543210, 0",
        lambda i: (i & 16 ^ 16) + (i % 16 < 8) * (i % 8),
    ),
    ("gfx1100/64", "v_permlane64_b32 v2, v0", lambda i: i ^ 32),
    (
        "gfx950",
        "v_mov_b32 v2, 0; s_nop 1; v_permlane16_swap_b32 v2, v0",
        lambda i: i - 16 if i & 16 else 0,
    ),
    ("gfx900", "ds_swizzle_b32 v2, v0 offset:swizzle(SWAP,4)", lambda i: i ^ 4),
    ("gfx900", "ds_bpermute_b32 v2, v1, v0 offset:8", lambda i: (i + 2) % 64),
    ("gfx1100/64", "ds_bpermute_b32 v2, v1, v0 offset:8", lambda i: i & 32 | (i + 2) % 32),
    ("gfx900", "ds_permute_b32 v2, v1, v0 offset:8", lambda i: (i - 2) % 64),
    (
        "gfx900",
        "v_mbcnt_lo_u32_b32 v2, -1, 0; v_mbcnt_hi_u32_b32 v2, 1, v2",
        lambda i: min(i, 32) + (i > 32),
    ),
    (
        "gfx900",
        "v_mov_b32_sdwa v2, v0 dst_sel:BYTE_2 dst_unused:UNUSED_PRESERVE",
        lambda i: 0xDE00BEEF | i << 16,
    ),
    ("gfx900", "v_mov_b32_sdwa v2, sext(v2) src0_sel:BYTE_1", lambda i: 0xFFFFFFBE),
    ("gfx900", "v_add_u16 v2, 1, v0", lambda i: i + 1),
    ("gfx1030", "v_add_nc_u16 v2, 1, v0", lambda i: 0xDEAD0001 + i),
    ("gfx1100", "v_mov_b32 v3, 7; v_dual_mov_b32 v2, v3 :: v_dual_mov_b32 v3, v0", lambda i: 7),
    ("gfx1100", "v_dot4_i32_iu8 v2, -1, v0, 0 neg_lo:[1,0,0]", lambda i: -i % 2**32),
    (
        "gfx1100",
        "v_mov_b32 v3, 0x40003c00;"
        "v_fma_mix_f32 v2, v3, v3, 1.0 op_sel:[1,0,0] op_sel_hi:[1,1,0]",
        lambda i: float_bits(3),
    ),
    (
        "gfx1100",
        "v_cvt_f32_u32 v2, v0; v_mul_f32 v2, 0.25, v2 clamp",
        lambda i: float_bits(min(i / 4, 1)),
    ),
    ("gfx1100", "s_round_mode 1; v_add_f32 v2, 1.0, 0x30000000", lambda i: float_bits(1) + 1),
    ("gfx1100", "v_trig_preop_f64 v[2:3], 1.0, 0; v_mov_b32 v2, v3", lambda i: 0x3FE45F30),
    (
        "gfx900",
        "s_set_gpr_idx_on 2, gpr_idx(DST); v_mov_b32 v0, v1; s_set_gpr_idx_off",
        lambda i: 4 * i,
    ),
    (
        "gfx1100",
        f"{RAW_BUFFER}; buffer_load_b64 v[1:2], v1, s[4:7], 0 offen; s_waitcnt vmcnt(0);"
        "v_lshlrev_b32 v1, 2, v0",
        lambda i: 9 * (i < 2),
    ),
    (
        "gfx1100",
        "v_mov_b32 v3, 0; v_mov_b32 v4, 10; global_atomic_inc_u32 v2, v3, v4, s[2:3] glc",
        lambda i: (9 + i) % 11,
    ),
    (
        "gfx1100",
        "v_mov_b32 v3, 0; v_mov_b32 v4, 3; global_atomic_dec_u32 v2, v3, v4, s[2:3] glc",
        lambda i: -i % 4 if i else 9,
    ),
]  # fmt: skip


@pytest.mark.parametrize("target, text, expected", BY_LANE, ids=[case[1] for case in BY_LANE])
def test_by_lane(work, target, text, expected):
    lanes = split_target(target)[2]
    body = text.replace(";", "\n") + "\ns_waitcnt 0\nglobal_store_dword v1, v2, s[2:3]"
    code = assemble(work, target, body)
    (result,) = simulate(work, code, np.full(lanes, 9, np.uint32), grid=lanes)
    assert result.tolist() == [expected(lane) for lane in range(lanes)]


def test_a_negative_base_under_a_64_bit_address(work):
    body = """s_mov_b64 s[4:5], -4
              s_mov_b32 s7, 0xf000
              v_mov_b32 v3, s3
              v_add_i32 v2, vcc, s2, v1
              buffer_store_dword v0, v[2:3], s[4:7], 0 addr64 offset:8"""
    (result,) = simulate(work, assemble(work, "gfx600", body), np.full(3, 9, np.uint32), grid=2)
    assert result.tolist() == [9, 0, 1]


@pytest.mark.parametrize("real, bits", [("float", 32), ("double", 64)])
def test_a_scaled_quotient_is_rounded_once(work, real, bits):
    kernel = f"""define amdgpu_kernel void @k(ptr addrspace(1) %xs, ptr addrspace(1) %ys) {{
      %i = call i32 @llvm.amdgcn.workitem.id.x()
      %x_at = getelementptr {real}, ptr addrspace(1) %xs, i32 %i
      %y_at = getelementptr {real}, ptr addrspace(1) %ys, i32 %i
      %x = load {real}, ptr addrspace(1) %x_at
      %y = load {real}, ptr addrspace(1) %y_at
      %quotient = fdiv {real} %x, %y
      store {real} %quotient, ptr addrspace(1) %x_at
      ret void
    }}"""
    limits = np.finfo(f"f{bits // 8}")
    # A divisor of all ones puts the quotient just beside a tie, among huge and denormal numbers.
    x = np.array([1, *(limits.tiny * 2.0**n * k for n in range(8) for k in (1, 3))], limits.dtype)
    y = np.array([limits.tiny * 2, *[4096] * 16], limits.dtype) * (1 - limits.epsneg)
    y = y.astype(limits.dtype)
    [quotients, _] = work.run(kernel, x, y, grid=len(x), device="sim")
    np.testing.assert_array_equal(quotients, x / y)
