"""Each kind of fault, with a twin that passes.

Instructions are parted by `;`. One that starts with `-` is only in the wrong kernel, and one that
starts with `+` only in the right one.
"""

import re

import numpy as np
import pytest

from machine_code import assemble

LOAD = "global_load_dword v2, v1, s[2:3]"
STORE = "global_store_dword v1, v2, s[2:3]"
BUFFER = "s_mov_b64 s[4:5], s[2:3]; s_mov_b32 s6, 512; s_mov_b32 s7, 0xf000"
OTHER_WAVE = "v_xor_b32 v3, 256, v1"

WAITS = {
    "load read early": (
        "gfx942", f"{LOAD}; +s_waitcnt vmcnt(0); v_mov_b32 v3, v2", "v2 is read before a wait on vm"
    ),
    "load overwritten": (
        "gfx1100", f"{LOAD}; +s_waitcnt vmcnt(0); v_mov_b32 v2, 0", "v2 is overwritten before"
    ),
    "count one too high": (
        "gfx1100",
        f"{LOAD}; global_load_dword v3, v1, s[2:3]; -s_waitcnt vmcnt(2); +s_waitcnt vmcnt(1);"
        "v_mov_b32 v4, v2",
        "v2 is read",
    ),
    "stores count apart from gfx10": (
        "gfx1030",
        f"{LOAD}; global_store_dword v1, v0, s[2:3]; -s_waitcnt vmcnt(1); +s_waitcnt vmcnt(0);"
        "v_mov_b32 v4, v2",
        "v2 is read",
    ),
    "scalar loads return in any order": (
        "gfx1100",
        "s_load_dword s4, s[2:3], 0; s_load_dword s5, s[2:3], 4; -s_waitcnt lgkmcnt(1);"
        "+s_waitcnt lgkmcnt(0); s_mov_b32 s6, s4",
        "s4 is read before a wait on lgkmcnt",
    ),
    "only loads in order share a result": (
        "gfx1100", f"-ds_load_b32 v2, v1; +{LOAD}; {LOAD}", "overwritten before a wait on lgkmcnt"
    ),
    "gfx12 loads write in any order": (
        "gfx1201", f"{LOAD}; +s_wait_loadcnt 0; {LOAD}", "overwritten before a wait on loadcnt"
    ),
    "flat load from LDS": (
        "gfx942",
        "s_mov_b64 s[4:5], src_shared_base; v_mov_b32 v2, v1; v_mov_b32 v3, s5;"
        "flat_load_dword v4, v[2:3]; s_waitcnt vmcnt(0); +s_waitcnt lgkmcnt(0); v_mov_b32 v5, v4",
        "v4 is read before a wait on lgkmcnt",
    ),
    "gfx6 store data": (
        "gfx600",
        f"{BUFFER}; buffer_store_dword v0, v1, s[4:7], 0 offen; +s_waitcnt expcnt(0);"
        "v_mov_b32 v0, 0",
        "v0 is overwritten before a wait on expcnt",
    ),
    "LDS through a barrier": (
        "gfx942",
        f"ds_write_b32 v1, v0; +s_waitcnt lgkmcnt(0); s_barrier; {OTHER_WAVE}; ds_read_b32 v2, v3",
        "wrote these bytes, and reached the barrier without a wait",
    ),
    "LDS overwritten after a barrier": (
        "gfx942",
        f"ds_read_b32 v2, v1; +s_waitcnt lgkmcnt(0); s_barrier; {OTHER_WAVE}; ds_write_b32 v3, v0",
        "read these bytes, and reached the barrier without a wait",
    ),
    "global data through a barrier": (
        "gfx1100",
        f"{STORE}; +s_waitcnt_vscnt null, 0; s_barrier; {OTHER_WAVE};"
        "global_load_dword v2, v3, s[2:3]",
        "wrote these bytes",
    ),
    "scalar cache": (
        "gfx1100",
        f"+s_load_dword s4, s[2:3], 0; {STORE}; -s_load_dword s4, s[2:3], 0",
        "a scalar load reads what a vector store wrote",
    ),
}  # fmt: skip

HAZARDS = {
    "SGPR to memory": (
        "gfx900",
        "v_mov_b32 v3, s2; v_readfirstlane_b32 s2, v3; -s_nop 3; +s_nop 4; " + LOAD,
        "after 4 of the 5 wait states",
    ),
    "across a branch": (
        "gfx942",
        "v_cmp_eq_u32 vcc, 0, v0; s_branch next; s_nop 7; next:; +s_nop 0;"
        "v_cndmask_b32 v2, 0, v0, vcc",
        "reads an SGPR that another wrote",
    ),
    "around a loop": (
        "gfx942",
        "s_mov_b32 s4, 1; again:; v_cndmask_b32 v2, 0, v0, vcc; s_sub_u32 s4, s4, 1;"
        "v_cmp_eq_u32 vcc, 0, v0; +s_nop 0; s_cbranch_scc0 again",
        "reads an SGPR that another wrote",
    ),
    "SGPR to scalar load": (
        "gfx600",
        "v_mov_b32 v3, s2; v_readfirstlane_b32 s2, v3; +s_nop 3; s_load_dword s4, s[2:3], 0",
        "a scalar load reads an SGPR",
    ),
    "lane number": (
        "gfx700", "v_readfirstlane_b32 s4, v0; +s_nop 3; v_readlane_b32 s5, v0, s4", "lane number"
    ),
    "div_fmas": (
        "gfx803", "v_cmp_eq_u32 vcc, 0, v0; +s_nop 3; v_div_fmas_f32 v2, v0, v0, v0", "v_div_fmas"
    ),
    "setreg": (
        "gfx900",
        "s_setreg_imm32_b32 hwreg(1, 4, 2), 3; +s_nop 1; s_getreg_b32 s4, hwreg(1)",
        "s_getreg reads",
    ),
    "wide store": (
        "gfx942",
        "v_mov_b32 v1, 0; global_store_dwordx4 v1, v[4:7], s[2:3]; s_nop 0; +s_nop 0;"
        "v_mov_b32 v5, 0",
        "wide store",
    ),
    "DPP": ("gfx900", "v_mov_b32 v2, 1; +s_nop 1; v_mov_b32 v3, v2 row_shr:1", "DPP reads a VGPR"),
    "DPP after EXEC": (
        "gfx900", "v_cmpx_eq_u32 vcc, v0, v0; +s_nop 4; v_mov_b32 v3, v0 row_shr:1", "write of EXEC"
    ),
    "M0 index": ("gfx900", "s_mov_b32 m0, 1; +s_nop 0; s_movrels_b32 s4, s2", "index in M0"),
    "transcendental": ("gfx942", "v_rcp_f32 v2, v0; +s_nop 0; v_mov_b32 v3, v2", "transcendental"),
    "partial write": (
        "gfx942", "v_mov_b32_sdwa v2, v0 dst_sel:WORD_1; +s_nop 0; v_mov_b32 v3, v2", "in part"
    ),
    "readlane": ("gfx942", "v_mov_b32 v2, 1; +s_nop 0; v_readlane_b32 s4, v2, 0", "a lane is read"),
    "lane swap": (
        "gfx950", "v_mov_b32 v2, 1; +s_nop 1; v_permlane32_swap_b32 v2, v3", "lanes are swapped"
    ),
    "XNACK clause": (
        "gfx900", f"{LOAD}; +s_nop 0; global_load_dword v1, v1, s[2:3]", "XNACK may replay"
    ),
    "stale VCCZ": (
        "gfx900", "s_mov_b32 vcc_lo, 0; +s_mov_b64 vcc, vcc; s_cbranch_vccz end; end:", "VCCZ"
    ),
    "SGPR under a vector access": (
        "gfx1010", f"{LOAD}; +s_waitcnt_depctr 0xffe3; s_mov_b32 s2, 0", "may still read it"
    ),
    "SGPR under a scalar load": (
        "gfx1010",
        "s_load_dword s4, s[2:3], 0; +s_mov_b32 null, 0; v_readfirstlane_b32 s2, v0",
        "a scalar load may still read",
    ),
    "EXEC under a scalar read": (
        "gfx1010",
        "s_mov_b32 s4, exec_lo; +s_waitcnt_depctr 0xfffe; v_cmpx_eq_u32 0, v0",
        "overwrites EXEC",
    ),
    "LDS, branch, memory": (
        "gfx1010",
        f"ds_read_b32 v3, v1; s_branch next; next:; +s_waitcnt_vscnt null, 0; {LOAD}",
        "a branch parts",
    ),
    "denorm mode": (
        "gfx1030",
        "global_atomic_fmax v1, v0, s[2:3]; s_nop 1; +s_nop 0; s_denorm_mode 15",
        "s_denorm_mode",
    ),
    "permlane": (
        "gfx1100",
        "v_cmpx_eq_u32 v0, v0; v_nop; +v_mov_b32 v0, v0; v_permlane16_b32 v2, v0, 0, 0",
        "v_permlane follows v_cmpx",
    ),
    "transcendental use": (
        "gfx1100",
        "v_rcp_f32 v2, v0;" + "v_mov_b32 v3, 0;" * 5 + "+v_mov_b32 v3, 0; v_mov_b32 v4, v2",
        "va_vdst",
    ),
    "partial forwarding": (
        "gfx1100/64",
        "v_mov_b32 v2, 0; s_mov_b64 exec, 1; v_mov_b32 v3, 0; +s_waitcnt_depctr 0x0fff;"
        "v_add_f32 v4, v2, v3",
        "either side of a change of EXEC",
    ),
    "lane mask": (
        "gfx1100/64",
        "v_cndmask_b32 v2, 0, 1, s[4:5]; s_mov_b64 s[4:5], 0; +s_waitcnt_depctr 0xfffe;"
        "s_mov_b32 s6, s4",
        "sa_sdst",
    ),
    "SGPR pair": (
        "gfx1201",
        "v_mov_b32 v2, s4; s_mov_b32 s5, 0; +s_wait_alu 0xfffe; s_mov_b32 s6, s5",
        "sa_sdst",
    ),
}  # fmt: skip

# llvm-mc refuses most wrong operands, so those instructions are spelled as words.
OPERANDS = {
    "VGPR count": ("gfx942", "-v_mov_b32 v8, 0; +v_mov_b32 v7, 0", "v8 is beyond the 8 registers"),
    "SGPR count": ("gfx942", "-s_mov_b32 s18, 0; +s_mov_b32 s17, 0", "s18 and 6 hidden SGPRs"),
    "indexed VGPR": (
        "gfx1100", "-s_mov_b32 m0, 6; +s_mov_b32 m0, 5; v_movrels_b32 v0, v2", "v8 is beyond"
    ),
    "constant bus": (
        "gfx900", "-.long 0xd1010002, 0x00000a04; +.long 0xd1010002, 0x00000804", "constant bus"
    ),
    "constant bus of a wide shift": (
        "gfx1100", "-.long 0xd73c0002, 0x00000c04; +.long 0xd73c0002, 0x00020c04", "constant bus"
    ),
    "SGPR tuple": ("gfx900", "-.long 0xbe850180; +.long 0xbe840180", "multiple of 2, not on s5"),
    "VGPR tuple": ("gfx942", "-.long 0x7e067080; +.long 0x7e047080", "multiple of 2, not on v3"),
    "VOPD banks": (
        "gfx1100", "-.long 0xca100100, 0x02020104; +.long 0xca100100, 0x02020105", "same register"
    ),
    "negative scratch offset": (
        "gfx942",
        "s_mov_b64 exec, 0; -scratch_load_dword v2, v1, off offset:-4;"
        "+scratch_load_dword v2, v1, off offset:4",
        "the offset -4 is outside 0 to 4095",
    ),
    "mad64 overlap": (
        "gfx1100",
        "-v_mad_u64_u32 v[0:1], null, v0, v0, 0; +v_mad_u64_u32 v[2:3], null, v0, v0, 0",
        "may not overlap",
    ),
    "omod": ("gfx900", "-v_add_f32 v2, v0, v0 mul:2; +v_add_f32 v2, v0, v0 clamp", "omod"),
    "no instruction": ("gfx942", "-.long 0xffffffff", "no compute instruction of gfx942"),
}  # fmt: skip

ACCESSES = {
    "write past the end": (
        "gfx942",
        f"{STORE}; -{STORE} offset:4",
        "wave 1, lane 63: a write of 4 bytes .* outside the buffer of argument 1, at offset 512",
    ),
    "read before the start": ("gfx1100", f"-{LOAD} offset:-4; +{LOAD}", "lane 0: .* offset -4"),
    "lost carry": (
        "gfx900",
        "v_mov_b32 v3, s3; v_add_co_u32 v2, vcc, s2, v1; +v_addc_co_u32 v3, vcc, 0, v3, vcc;"
        "global_load_dword v4, v[2:3], off",
        "outside the buffer",
    ),
    "null": (
        "gfx942", "v_mov_b64 v[2:3], 0; -flat_load_dword v4, v[2:3]", "outside every buffer"
    ),
    "kernel arguments": (
        "gfx942", "v_mov_b32 v1, 0; -global_store_dword v1, v0, s[0:1]; +" + STORE, "read-only"
    ),
    "LDS": ("gfx1100", "ds_load_b32 v2, v1; -ds_load_b32 v2, v1 offset:4", "the group's LDS"),
    "M0 bounds LDS": ("gfx803", "+s_mov_b32 m0, -1; ds_read_b32 v2, v1", "beyond M0"),
    "negative LDS base": (
        "gfx600",
        "s_mov_b32 m0, -1; -v_mov_b32 v1, -4; +v_mov_b32 v1, 0; ds_read_b32 v2, v1 offset:4",
        "negative LDS base",
    ),
    "misaligned atomic": (
        "gfx1100", "-v_mov_b32 v1, 2; global_atomic_add v1, v0, s[2:3]", "not aligned to 4"
    ),
    "scratch not enabled": ("gfx1100", "-scratch_load_b32 v2, off, off", "does not enable"),
    "wild jump": ("gfx942", "-s_setpc_b64 s[2:3]", "where there is no code"),
    "trap": ("gfx942", "-s_trap 2; +s_trap 3", "trapped"),
}  # fmt: skip

WAIT_FOR_FLAG = (
    "v_mov_b32 v1, 0; spin:; global_load_dword v2, v1, s[2:3] glc; s_waitcnt vmcnt(0);"
    "v_cmp_eq_u32 vcc_lo, 0, v2; s_cbranch_vccnz spin"
)
SET_FLAG = "v_mov_b32 v1, 0; v_mov_b32 v2, 1; " + STORE

DEADLOCKS = {
    "a later wave sets the flag": (
        "gfx1100",
        "v_readfirstlane_b32 s4, v0; s_cmp_eq_u32 s4, 96; +s_cbranch_scc1 last;"
        f"{WAIT_FOR_FLAG}; last:; {SET_FLAG}",
        "deadlocked in group",
    ),
    "the setter waits at a barrier": (
        "gfx1100",
        "v_readfirstlane_b32 s4, v0; s_cmp_eq_u32 s4, 96; s_cbranch_scc1 last;"
        f"{WAIT_FOR_FLAG}; last:; -s_barrier; {SET_FLAG}",
        "deadlocked in group .*, wave 0",
    ),
    "barrier never signalled": ("gfx1201", "+s_barrier_signal -1; s_barrier_wait -1", "deadlock"),
}

CASES = WAITS | HAZARDS | OPERANDS | ACCESSES | DEADLOCKS


def variant(text, dropped="-"):
    instructions = (instruction.strip() for instruction in text.split(";"))
    return "\n".join(each.lstrip("+-") for each in instructions if not each.startswith(dropped))


def launch(work, code, status, grid=128, size=512):
    options = ["--kernel", "k", "--grid", grid, "--block", 128]
    return work.wavekiln("run", code, *options, f"out:out.bin:{size}", status=status)


@pytest.mark.parametrize("name", CASES)
def test_only_the_wrong_twin_faults(work, name):
    target, text, cause = CASES[name]
    message = launch(work, assemble(work, target, variant(text, dropped="+")), status=3).stderr
    assert re.search(cause, message), message
    assert re.search(r"kernel 'k' .*lane.*\n  at +0x\w+ <k\+0x\w+>: \S", message), message
    assert not (work.folder / "out.bin").exists()
    launch(work, assemble(work, target, variant(text)), status=0)


def test_a_conflict_shows_both_instructions(work):
    message = launch(work, assemble(work, "gfx942", f"{LOAD}\nv_not_b32 v3, v2"), status=3).stderr
    assert re.search(r"at .*: v_not_b32\w* v3, v2\n +after .*: " + re.escape(LOAD), message)


def test_an_aligned_read_past_the_end_gives_junk(work):
    read = "v_mov_b32 v1, 0; global_load_b128 v[4:7], v1, s[2:3] offset:{}; s_waitcnt vmcnt(0);"
    keep = "global_store_b64 v1, v[6:7], s[2:3]"
    launch(work, assemble(work, "gfx1100", variant(read.format(0) + keep)), 0, grid=1, size=12)
    assert list(np.fromfile(work.folder / "out.bin", np.uint32)[:2]) == [0, 0xDEDEDEDE]
    launch(work, assemble(work, "gfx1100", variant(read.format(4) + keep)), 3, grid=1, size=12)


@pytest.mark.parametrize("source", ["v_mov_b32 v2, v7", "v_mov_b32 v2, s9", "ds_read_b32 v2, v1"])
def test_registers_and_lds_start_as_junk(work, source):
    launch(work, assemble(work, "gfx942", f"{source}\ns_waitcnt lgkmcnt(0)\n{STORE}"), status=0)
    assert np.all(np.fromfile(work.folder / "out.bin", np.uint32) >> 24 == 0xDE)


def test_scratch_ends_at_its_declared_size(work):
    scratch = {"enable_private_segment": 1, "private_segment_fixed_size": 16}
    store = "scratch_store_b32 off, v0, off offset:{}"
    launch(work, assemble(work, "gfx1100", store.format(12), **scratch), status=0)
    result = launch(work, assemble(work, "gfx1100", store.format(16), **scratch), status=3)
    assert "outside the work-item's scratch" in result.stderr
    stack = assemble(work, "gfx1100", store.format(4000), uses_dynamic_stack=1, **scratch)
    launch(work, stack, status=0)


def test_a_descriptor_must_work_on_its_chip(work):
    result = launch(work, assemble(work, "gfx1100", "", user_sgpr_count=2), status=3)
    assert "must initialize 16 SGPRs" in result.stderr


def test_a_group_can_wait_for_a_later_one(work):
    body = f"s_cmp_eq_u32 s15, 9; s_cbranch_scc1 last; {WAIT_FOR_FLAG}; last:; {SET_FLAG}"
    code = assemble(work, "gfx1100", variant(body))
    launch(work, code, status=0, grid=10 * 128)
    assert "deadlocked" in launch(work, code, status=3, grid=9 * 128).stderr


def test_a_long_quiet_loop_is_no_deadlock(work):
    body = "s_mov_b32 s4, 1000000; again:; s_sub_u32 s4, s4, 1; s_cbranch_scc0 again"
    launch(work, assemble(work, "gfx942", variant(body)), status=0)


def test_an_instruction_that_is_not_simulated_is_refused(work):
    code = assemble(work, "gfx942", "v_smfmac_f32_16x16x32_f16 v[4:7], v[0:1], v[0:3], v0")
    assert re.search("does not support.*\n.*v_smfmac", launch(work, code, status=1).stderr)
