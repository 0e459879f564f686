#!/usr/bin/env python3
"""Writes src/amdgpu/isa/opcodes.def to standard output."""

import itertools
import re
from collections import defaultdict
from collections.abc import Iterator

import meaning
from survey import Chip, Sample, assemble_all, disassemble_all, respell

# In the order of InstructionSet.
CHIPS = [
    Chip("gfx6", "gfx600", 6),
    Chip("gfx7", "gfx700", 7),
    Chip("gfx8", "gfx803", 8),
    Chip("gfx9_generic", "gfx9-generic", 9),
    Chip("gfx900", "gfx900", 9),
    Chip("gfx904", "gfx904", 9),
    Chip("gfx906", "gfx906", 9),
    Chip("gfx908", "gfx908", 9),
    Chip("gfx90a", "gfx90a", 9),
    Chip("gfx9_4_generic", "gfx9-4-generic", 9),
    Chip("gfx942", "gfx942", 9),
    Chip("gfx950", "gfx950", 9),
    Chip("gfx1010", "gfx1010", 10),
    Chip("gfx1011", "gfx1011", 10),
    Chip("gfx1030", "gfx1030", 10),
    Chip("gfx1100", "gfx1100", 11),
    Chip("gfx1150", "gfx1150", 11),
    Chip("gfx1200", "gfx1200", 12),
]
CHIP = {chip.instruction_set: chip for chip in CHIPS}

# Graphics, ray tracing, the global data share, and what no compiler for compute emits.
LEFT_OUT = re.compile(
    r"interp|tbuffer|_format_|_src2_|_gws_|_gs_reg_|_bvh_|ordered_(count|ps)|_lds_|_block$"
    r"|^s_(scratch_|(buffer_)?(store|atomic)_|atc_|dcache_discard|subvector|alloc_vgpr)"
    r"|^s_(buffer_)?prefetch|^s_barrier_(init|join|leave)|^s_get_barrier|mfma_(ld_)?scale"
)

# The names that llvm-mc's aliases do not give, or give wrongly: generations, pattern, name.
RENAMES = [
    (range(6, 8), r"v_(add|sub|subrev)_i32", r"v_\1_co_u32"),
    (range(8, 9), r"v_(add|sub|subrev)_u32", r"v_\1_co_u32"),
    (range(6, 10), r"v_addc_(co_)?u32", "v_add_co_ci_u32"),
    (range(6, 10), r"v_subb(rev|)_(co_)?u32", r"v_sub\1_co_ci_u32"),
    (range(8, 10), r"v_(add|sub|subrev)_([iu]16)", r"v_\1_nc_\2"),
    (range(6, 11), r"(\w+_atomic_)f(min|max|cmpswap)_x2", r"\1\2_f64"),
    (range(6, 11), r"v_dot[48]_i32_i[48]", r"\g<0>"),
    (range(12, 13), r"(\w+_atomic_\w+)_num_f32", r"\1_f32"),
    (range(12, 13), r"(\w+_atomic_)sub_clamp_u32", r"\1csub_u32"),
]

HEADER = """\
// Every compute opcode of gfx6 to gfx12. Written by tools/opcodes/generate.py; do not edit.
//
// WK_OPCODE(name, {results}, {sources}, {traits}, commuted,
//           {{first instruction set, last one, format, number, spelling if not the name}...})
"""


def before_gfx8_only() -> Iterator[str]:
    """Yields a line for each opcode that no later processor can suggest."""
    unary = ("log_clamp_f32", "rcp_clamp_f32", "rcp_legacy_f32", "rsq_clamp_f32", "rsq_legacy_f32")
    yield from (f"v_{name} v0, v0" for name in unary)
    yield from (f"v_{name}_clamp_f64 v[0:1], v[0:1]" for name in ("rcp", "rsq"))
    binary = ("min_legacy_f32", "max_legacy_f32", "lshl_b32", "lshr_b32", "ashr_i32")
    yield from (f"v_{name} v0, v0, v0" for name in binary)
    yield from (f"v_{name} v[0:1], v[0:1], v0" for name in ("lshl_b64", "lshr_b64", "ashr_i64"))
    yield from (f"v_{name}_i32 v0, vcc, v0, v0" for name in ("add", "sub", "subrev"))
    yield "buffer_wbinvl1_sc"
    yield "v_cndmask_b32 v0, v0, v0, vcc"  # The later samples overfill the constant bus.
    for condition in "f lt eq le gt lg ge o u nge nlg ngt nle neq nlt tru".split():
        for prefix in ("v_cmps", "v_cmpsx"):
            yield f"{prefix}_{condition}_f32 vcc, v0, v0"
            yield f"{prefix}_{condition}_f64 vcc, v[0:1], v[0:1]"


def survey_chips() -> dict[Chip, dict[str, Sample]]:
    found = {chip: disassemble_all(chip) for chip in CHIPS if chip.generation >= 8}
    later = [*found[CHIP["gfx8"]].values(), *found[CHIP["gfx1010"]].values()]
    lines = [re.sub(r"_e(32|64)\b", "", sample.text) for sample in later]
    for chip in CHIPS[:2]:
        found[chip] = assemble_all(chip, [*before_gfx8_only(), *lines])
    # llvm-mc takes these on gfx6, whose hardware lacks them.
    for mnemonic in ("buffer_load_dwordx3", "buffer_store_dwordx3"):
        del found[CHIP["gfx6"]][mnemonic]
    return found


def find_aliases(found: dict[Chip, dict[str, Sample]]) -> dict[str, str]:
    """Maps other generations' mnemonics to gfx11's, or for matrix opcodes to gfx942's."""
    gfx11 = CHIP["gfx1150"]
    matrix = [sample for sample in found[CHIP["gfx90a"]].values() if "mfma" in sample.mnemonic]
    aliases = respell(CHIP["gfx942"], matrix)
    for older in ("gfx90a", "gfx1011", "gfx1030"):
        aliases |= respell(gfx11, found[CHIP[older]].values())
    newer = respell(CHIP["gfx1200"], found[gfx11].values())
    return aliases | {new: old for old, new in newer.items()}


def opcode_name(mnemonic: str, chip: Chip, aliases: dict[str, str]) -> str:
    for generations, pattern, name in RENAMES:
        if chip.generation in generations and (match := re.fullmatch(pattern, mnemonic)):
            return match.expand(name)
    return aliases.get(mnemonic, mnemonic)


def braces(items: list[str]) -> str:
    return "{" + ", ".join(items) + "}"


def forms(name: str, samples: dict[Chip, Sample]) -> Iterator[str]:
    def describe(chip: Chip) -> list[str]:
        if (sample := samples.get(chip)) is None:
            return []
        spelling = [] if sample.mnemonic == name else [f'"{sample.mnemonic}"']
        return [sample.format, hex(sample.number), *spelling]

    for description, group in itertools.groupby(CHIPS, describe):
        if description:
            sets = [chip.instruction_set for chip in group]
            yield braces([sets[0], sets[-1], *description])


def main() -> None:
    found = survey_chips()
    aliases = find_aliases(found)
    opcodes: dict[str, dict[Chip, Sample]] = defaultdict(dict)
    for chip in reversed(CHIPS):
        for mnemonic, sample in found[chip].items():
            if not LEFT_OUT.search(mnemonic):
                opcodes[opcode_name(mnemonic, chip, aliases)].setdefault(chip, sample)

    print(HEADER)
    for name, samples in sorted(opcodes.items()):
        sample = samples.get(CHIP["gfx1150"]) or next(iter(samples.values()))
        dst, src = meaning.signature(name, sample)
        commuted = meaning.commuted(name)
        if not samples.keys() <= opcodes.get(commuted, {}).keys():
            commuted = "none"
        columns = [name, braces(dst), braces(src), braces(meaning.traits(name, sample)),
                   f"Op::{commuted}", braces(list(forms(name, samples)))]
        print(f"WK_OPCODE({', '.join(columns)})")


if __name__ == "__main__":
    main()
