"""The compiler and the simulator know each hazard as LLVM does, at every distance.

A case is machine IR with a gap, which is filled with ever more instructions. llc's hazard passes
say which of those sequences need a cure.
"""

import re

import pytest
from harness import LLVM
from machine_code import TRIPLE, assemble, split_target

DISTANCES = range(22)
CURE = re.compile(r"\b(s_nop|v_nop|s_waitcnt_depctr|s_wait_alu|s_waitcnt_vscnt|s_mov_b32 null)")
E = "implicit $exec"
FLOAT = f"implicit $mode, {E}"
SALU_GAP = "$sgpr15 = S_MOV_B32 0"
VALU_GAP = f"$vgpr63 = V_MOV_B32_e32 0, {E}"


def v(first, count=1, file="vgpr"):
    return "$" + "_".join(f"{file}{first + i}" for i in range(count))


def s(first, count=1):
    return v(first, count, "sgpr")


def move(to, source=0):
    return f"{v(to)} = V_MOV_B32_e32 {source}, {E}"


def first_lane(to):
    return f"{s(to)} = V_READFIRSTLANE_B32 $vgpr0, {E}"


def mfma(name, size, result=16, a=2, sums=16, width=1):
    operands = f"{v(a, width)}, {v(4, width)}, {v(sums, size)}"
    return f"{v(result, size)} = V_MFMA_{name}_vgprcd_e64 {operands}, 0, 0, 0, {FLOAT}"


def buffer_store(offset):
    return f"BUFFER_STORE_DWORDX4_OFFSET {v(4, 4)}, {s(4, 4)}, {offset}, 0, 0, 0, {E}"


def wmma(name, width, result, a):
    operands = f"8, {v(a, width)}, 8, {v(8, width)}, 8, {v(result, 8)}, 0, 0"
    return f"early-clobber {v(result, 8)} = V_WMMA_F32_16X16X16_F16_{name} {operands}, {E}"


SET_M0 = "$m0 = S_MOV_B32 0"
CMPX = f"V_CMPX_EQ_U32_e32 0, $vgpr0, implicit-def $vcc, implicit-def $exec, {E}"
NEW_CMPX = f"V_CMPX_EQ_U32_nosdst_e32 0, $vgpr0, implicit-def $exec, {E}"
RCP = f"$vgpr2 = V_RCP_F32_e32 $vgpr0, {FLOAT}"
OTHER_RCP = f"$vgpr5 = V_RCP_F32_e32 $vgpr0, {FLOAT}"
DPP = f"$vgpr3 = V_MOV_B32_dpp $vgpr3, $vgpr2, 1, 15, 15, 0, {E}"
SWAP = f"$vgpr2, $vgpr3 = V_PERMLANE32_SWAP_B32_e32 $vgpr2, $vgpr3, {E}"
PERMLANE = f"$vgpr3 = V_PERMLANE16_B32_e64 0, $vgpr2, 0, $sgpr4, 0, $sgpr5, $vgpr3, 0, {E}"
SETREG = "S_SETREG_B32 $sgpr4, 1, implicit-def $mode, implicit $mode"
SCALAR_LOAD = f"$sgpr8 = S_LOAD_DWORD_IMM {s(2, 2)}, 0, 0"
GLOBAL_STORE = f"GLOBAL_STORE_DWORD_SADDR $vgpr1, $vgpr16, {s(4, 2)}, 0, 0, {E}"
WIDE_STORE = f"FLAT_STORE_DWORDX4 {v(2, 2)}, {v(4, 4)}, 0, 0, {E}, implicit $flat_scr"
SDWA = f"$vgpr2 = V_MOV_B32_sdwa 0, $vgpr0, 0, 5, 0, 6, {E}"
HIGH_HALF = f"$vgpr2 = V_ADD_I16_e64 8, $vgpr0, 0, $vgpr0, 0, 0, {E}"
DOT = f"$vgpr2 = V_DOT4_I32_I8 8, $vgpr0, 8, $vgpr0, 8, $vgpr1, 0, 0, 0, {E}"
USE_BOTH = f"$vgpr4 = V_ADD_F32_e32 $vgpr2, $vgpr3, {FLOAT}"
SET_EXEC = "$exec = S_MOV_B64 0"
MASKED = f"$vgpr2 = V_CNDMASK_B32_e64 0, 0, 0, 1, {s(4, 2)}, {E}"
GFX9 = "gfx900 gfx90a gfx942"

# Targets, then the instructions before the gap, the gap, and those after it.
CASES = {
    "scalar load of a VALU result": (
        "gfx600",
        [first_lane(6)],
        SALU_GAP,
        [f"$sgpr8 = S_BUFFER_LOAD_DWORD_IMM {s(4, 4)}, 0, 0"],
    ),
    "fresh descriptor": (
        "gfx600",
        ["$sgpr6 = S_MOV_B32 0"],
        SALU_GAP,
        [f"$sgpr8 = S_BUFFER_LOAD_DWORD_IMM {s(4, 4)}, 0, 0"],
    ),
    "address from a VALU": (GFX9, [first_lane(4)], SALU_GAP, [GLOBAL_STORE]),
    "lane from a VALU": (
        f"gfx600 gfx803 {GFX9}",
        [first_lane(4)],
        SALU_GAP,
        ["$sgpr5 = V_READLANE_B32 $vgpr1, $sgpr4"],
    ),
    "setreg, getreg": (
        "gfx700 gfx900",
        [SETREG],
        SALU_GAP,
        ["$sgpr5 = S_GETREG_B32 1, implicit $mode"],
    ),
    "setreg twice": ("gfx700 gfx803", [SETREG], SALU_GAP, [SETREG]),
    "wide store": (f"gfx700 {GFX9} gfx950", [WIDE_STORE], SALU_GAP, [move(5)]),
    "wide buffer store": ("gfx700 gfx900 gfx942", [buffer_store(0)], SALU_GAP, [move(5)]),
    "DPP source": ("gfx803 gfx942", [move(2)], SALU_GAP, [DPP]),
    "DPP after cmpx": ("gfx803 gfx942", [CMPX], SALU_GAP, [DPP]),
    "message": ("gfx803 gfx900", [SET_M0], SALU_GAP, [f"S_SENDMSG 1, implicit $m0, {E}"]),
    "relative move": (
        "gfx900",
        [SET_M0],
        SALU_GAP,
        ["$sgpr5 = S_MOVRELS_B32 $sgpr4, implicit $m0"],
    ),
    "LDS by lane": (
        "gfx900 gfx942",
        [SET_M0],
        SALU_GAP,
        [f"DS_WRITE_ADDTID_B32 $vgpr0, 0, 0, implicit $m0, {E}"],
    ),
    "transcendental": ("gfx942 gfx950", [RCP], SALU_GAP, [move(3, v(2))]),
    "SDWA result": ("gfx942", [SDWA], SALU_GAP, [move(3, v(2))]),
    "op_sel result": ("gfx942", [HIGH_HALF], SALU_GAP, [move(3, v(2))]),
    "op_sel result overwritten": ("gfx942", [HIGH_HALF], SALU_GAP, [move(2)]),
    "SGPR from a VALU": ("gfx942", [first_lane(4)], SALU_GAP, [move(3, s(4))]),
    "lane of a fresh VGPR": ("gfx942", [move(0)], SALU_GAP, [first_lane(4)]),
    "lane after cmpx": ("gfx942", [CMPX], SALU_GAP, [first_lane(4)]),
    "swap after cmpx": ("gfx950", [CMPX], SALU_GAP, [SWAP]),
    "swap of a fresh VGPR": ("gfx950", [move(2)], SALU_GAP, [SWAP]),
    "dot product": ("gfx90a gfx942", [DOT], SALU_GAP, [move(3, v(2))]),
    "MFMA of a fresh VGPR": ("gfx90a gfx942", [move(2)], SALU_GAP, [mfma("F32_16X16X4F32", 4)]),
    "MFMA after cmpx": ("gfx90a gfx942", [CMPX], SALU_GAP, [mfma("F32_16X16X4F32", 4)]),
    "SGPR under a store": ("gfx1010", [GLOBAL_STORE], VALU_GAP, ["$sgpr4 = S_MOV_B32 0"]),
    "SGPR under a scalar load": ("gfx1010", [SCALAR_LOAD], SALU_GAP, [first_lane(2)]),
    "EXEC under a reader": ("gfx1010", ["$sgpr4 = S_MOV_B32 $exec_lo"], first_lane(9), [NEW_CMPX]),
    "denormal mode": (
        "gfx1010 gfx1030",
        [f"GLOBAL_ATOMIC_FMIN {v(2, 2)}, $vgpr0, 0, 0, {E}"],
        SALU_GAP,
        ["S_DENORM_MODE 15, implicit-def $mode, implicit $mode"],
    ),
    "permlane after cmpx": ("gfx1010 gfx1100 gfx1201", [NEW_CMPX], VALU_GAP, [PERMLANE]),
    "transcendental, VALUs between": ("gfx1100", [RCP], VALU_GAP, [move(3, v(2))]),
    "transcendental, others between": ("gfx1100", [RCP], OTHER_RCP, [move(3, v(2))]),
    "forwarding, between the writes": (
        "gfx1100/64 gfx1150/64",
        [move(2), SET_EXEC],
        VALU_GAP,
        [move(3), USE_BOTH],
    ),
    "forwarding, after the writes": (
        "gfx1100/64",
        [move(2), SET_EXEC, move(3)],
        VALU_GAP,
        [USE_BOTH],
    ),
    "WMMA of a WMMA": (
        "gfx1100",
        [wmma("twoaddr_w32", 8, 16, 0)],
        VALU_GAP,
        [wmma("twoaddr_w32", 8, 24, 16)],
    ),
    "WMMA of a WMMA on gfx12": (
        "gfx1201",
        [wmma("w32_twoaddr", 4, 16, 0)],
        VALU_GAP,
        [wmma("w32_twoaddr", 4, 24, 16)],
    ),
    "lane mask rewritten": (
        "gfx1100/64",
        [MASKED, f"{s(4, 2)} = S_MOV_B64 0"],
        SALU_GAP,
        ["$sgpr8 = S_MOV_B32 $sgpr4"],
    ),
    "other SGPR of a pair": (
        "gfx1201",
        [move(2, s(4)), "$sgpr5 = S_MOV_B32 0"],
        SALU_GAP,
        [move(2, s(5))],
    ),
    "SGPR rewritten by a VALU": (
        "gfx1201",
        [move(2, s(4)), first_lane(4)],
        SALU_GAP,
        [move(3, s(4))],
    ),
}

for name, size, width in [
    ("F32_4X4X1F32", 4, 1),
    ("F32_16X16X4F32", 4, 1),
    ("F32_32X32X2F32", 16, 1),
    ("F32_4X4X4F16", 4, 2),
    ("F32_16X16X16F16", 4, 2),
    ("F32_32X32X8F16", 16, 2),
    ("F64_4X4X4F64", 2, 2),
    ("F64_16X16X4F64", 8, 2),
]:
    product = mfma(name, size, width=width)
    for use, then in {
        "read": move(3, v(16)),
        "overwritten": move(16),
        "stored": GLOBAL_STORE,
        "as a factor": mfma(name, size, 40, 16, 40, width),
        "as part of the sums": mfma("F32_32X32X2F32", 16, 40, 2, 14),
    }.items():
        is_free = "F64" in name and "sums" in use  # On gfx90a.
        CASES[f"{name} {use}"] = (
            "gfx942 gfx950" + " gfx90a" * (not is_free),
            [product],
            SALU_GAP,
            [then],
        )


def a(first, count=1):
    return v(first, count, "agpr")


def old_mfma(name, size, result=16, factor=v(2), sums=16):
    """On gfx908 the sums are always in AGPRs."""
    operands = f"{factor}, {v(4)}, {a(sums, size)}"
    return f"{a(result, size)} = V_MFMA_{name}_e64 {operands}, 0, 0, 0, {FLOAT}"


def from_agpr(to, source):
    return f"{v(to)} = V_ACCVGPR_READ_B32_e64 {a(source)}, {E}"


def to_agpr(to, source=0):
    return f"{a(to)} = V_ACCVGPR_WRITE_B32_e64 {v(source)}, {E}"


SMALL = old_mfma("F32_4X4X1F32", 4)
GFX908 = {
    "MFMA of a fresh VGPR": ([move(2)], SMALL),
    "MFMA after cmpx": ([CMPX], SMALL),
    "AGPR of a fresh VGPR": ([move(0)], to_agpr(16)),
    "AGPR after cmpx": ([CMPX], to_agpr(16)),
    "sums just written": ([to_agpr(16)], SMALL),
    "factor just written": ([to_agpr(0)], old_mfma("F32_4X4X1F32", 4, factor=a(0))),
    "AGPR just written": ([to_agpr(16)], from_agpr(2, 16)),
    "AGPR stored": ([from_agpr(16, 0)], GLOBAL_STORE),
}
for name, size in [("F32_4X4X1F32", 4), ("F32_16X16X4F32", 4), ("F32_32X32X2F32", 16)]:
    product = [old_mfma(name, size)]
    GFX908[f"{name} read"] = (product, from_agpr(2, 16))
    GFX908[f"{name} overwritten"] = (product, to_agpr(16))
    GFX908[f"{name} as a factor"] = (product, old_mfma(name, size, 40, a(16), 40))
    GFX908[f"{name} as part of the sums"] = (product, old_mfma("F32_32X32X2F32", 16, 40, sums=14))
    if name != "F32_4X4X1F32":
        GFX908[f"{name} sums overwritten"] = ([old_mfma(name, size, 40)], to_agpr(16))
for name, (before, then) in GFX908.items():
    CASES[f"gfx908 {name}"] = ("gfx908", before, SALU_GAP, [then])


def machine_ir(before, gap, after):
    return "".join(
        f"---\nname: f{n}\nbody: |\n  bb.0:\n"
        + "".join(f"    {line}\n" for line in [*before, *[gap] * n, *after])
        + "...\n"
        for n in DISTANCES
    )


def functions_of(assembly):
    bodies = re.findall(r"^f\d+:(.*?)^\.Lfunc_end|^f\d+:(.*?)s_endpgm", assembly, re.M | re.S)
    lines = (re.findall(r"^\t([a-z][^;\n]*)", "".join(body), re.M) for body in bodies)
    return [
        [
            line.replace("sendmsg(MSG_INTERRUPT)", "1")
            for line in body
            if not line.startswith("s_delay_alu")
        ]
        for body in lines
    ]


@pytest.mark.parametrize(
    "name, target", [(name, target) for name in CASES for target in CASES[name][0].split()]
)
def test_cures_are_where_llc_has_them(work, name, target):
    chip, generation, lanes = split_target(target)
    source = work.write("k.mir", machine_ir(*CASES[name][1:]))
    features = f"+wavefrontsize{lanes}"
    llc = [LLVM / "llc", f"-mtriple={TRIPLE}", f"-mcpu={chip}", f"-mattr={features}", "-o", "-"]
    plain = functions_of(work.call(*llc, source, "-start-after=amdgpu-wait-sgpr-hazards").stdout)
    cured = functions_of(work.call(*llc, source, "-start-before=post-RA-hazard-rec").stdout)
    needed = [len(after) > len(before) for before, after in zip(plain, cured)]
    assert len(needed) == len(DISTANCES) and needed[0]

    kernels = "".join(
        f'define amdgpu_kernel void @f{n}() {{\n  call void asm sideeffect "{text}", "~{{v63}}"()\n'
        "  ret void\n}\n"
        for n, text in enumerate("\\0A".join(lines) for lines in plain)
    )
    options = ["--target", chip, f"--features={features}", "--emit", "asm", "-o", "-"]
    ours = work.wavekiln("compile", work.write("k.ll", kernels), *options).stdout
    for is_needed, before, after in zip(needed, plain, ours.split("s_endpgm")):
        has_cure = CURE.search(after) or len(re.findall(r"\bv_", after)) > sum(
            line.startswith("v_") for line in before
        )
        assert has_cure or not is_needed, after

    # With no lane active, and an empty buffer, nothing but a hazard can fault.
    start = [f"s_mov_b32 s{n}, 0" for n in range(4, 8)] + [
        "s_mov_b32 m0, 0",
        "s_mov_b64 exec, 0",
        "s_nop 7",
    ]
    registers = {
        "next_free_vgpr": 64,
        **({"accum_offset": 64} if chip[3:] in ("90a", "942", "950") else {}),
    }
    last = max(n for n in DISTANCES if needed[n])
    for n in DISTANCES[last : last + 2]:
        code = assemble(work, target, "\n".join(start + plain[n]), **registers)
        result = work.wavekiln("run", code, "--kernel", "k", "--grid", 1, "out:o:4", status=None)
        assert ("hazard" in result.stderr) == needed[n] and result.returncode == 3 * needed[n], (
            n,
            result.stderr,
        )
