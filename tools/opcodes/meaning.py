"""What an opcode's name and one sample say about its operands and effects."""

import re
from typing import NamedTuple

from survey import Sample


class Signature(NamedTuple):
    """OperandType names, in the places that instruction.h gives them."""

    dst: list[str]
    src: list[str]


TYPE_BY_DWORDS = {1: "b32", 2: "b64", 3: "b96", 4: "b128", 6: "b192", 8: "b256", 16: "b512",
                  32: "b1024"}
FLOAT_TYPES = {"f16", "bf16", "f32", "f64", "v2f16", "v2bf16", "v2f32"}

# The vector address, and then the scalar operands.
ADDRESS_OPERANDS = {"flat": ["b64"], "global": ["b64", "b64"], "scratch": ["b32", "b32"],
                    "mubuf": ["b32", "b128", "b32"]}

# Where the types in a name mislead: "results = sources".
SIGNATURES = {
    r"v_ldexp_f16": "f16 = f16 b16",
    r"v_(?:ldexp|trig_preop)_(f32|f64)": r"\1 = \1 b32",
    r"v_cmpx?_class_f16": "lane_mask = f16 b16",
    r"v_cmpx?_class_(f32|f64)": r"lane_mask = \1 b32",
    r"v_cndmask_(b16|b32)": r"\1 = \1 \1 lane_mask",
    r"v_(add|sub|subrev)_co_u32": "b32 lane_mask = b32 b32",
    r"v_(add|sub|subrev)_co_ci_u32": "b32 lane_mask = b32 b32 lane_mask",
    r"v_mad_(u64_u32|i64_i32)": "b64 lane_mask = b32 b32 b64",
    r"v_div_scale_(f32|f64)": r"\1 lane_mask = \1 \1 \1",
    r"v_div_fmas_(f32|f64)": r"\1 = \1 \1 \1 lane_mask",
    r"v_mad_(u32_u16|i32_i16)": "b32 = b16 b16 b32",
    r"v_sad_u16": "b32 = b32 b32 b32",
    r"v_sat_pk_u8_i16": "b16 = b32",
    r"v_ashr_pk_[iu]8_i32": "b16 = b32 b32 b32",
    r"v_cvt_pk_u8_f32": "b32 = f32 b32 b32",
    r"v_cvt_(pkaccum_u8|sr_(fp8|bf8|f16|bf16))_f32": "b32 = f32 b32",
    r"v_cvt_pk_(fp8|bf8)_f32": "b16 = f32 f32",
    r"v_cvt_pk_f32_(fp8|bf8)": "v2f32 = b16",
    r"v_(fma|mad)_mix(lo|hi)_f16": "v2f16 = f32 f32 f32",
    r"v_dot2_(f32|f16|bf16)_(f16|bf16)": r"\1 = v2\2 v2\2 \1",
    r"v_dot2(?:c|acc)_f32_(f16|bf16)": r"f32 = v2\1 v2\1",
    r"v_dot2_[iu]32_[iu]16": "b32 = v2b16 v2b16 b32",
    r"v_dot2c_i32_i16": "b32 = v2b16 v2b16",
    r"v_dot4_f32_\w+": "f32 = b32 b32 f32",
    r"v_(?:swap|swaprel|permlane\d+_swap)_(b16|b32)": r"\1 \1 = \1 \1",
    r"s_cvt_hi_f32_f16": "f32 = b32",
    r"s_(setpc|rfe)_b64": "= b64",
    r"s_rfe_restore_b64": "= b64 b32",
    r"s_cbranch_g_fork": "= b64 b64",
    r"s_cbranch_i_fork": "= b64",
    r"s_sendmsg_rtn_(b32|b64)": r"\1 =",
    r"s_(cmpk_\w+|setreg_\w+|waitcnt_\w+cnt|cbranch_join|set_gpr_idx_idx|sleep_var)": "= b32",
    r"s_(set_gpr_idx_on|barrier_signal\w*)": "= b32",
    r"s_version": "=",
}

INTEGER_LOGIC = r"(and|or|xor|nand|nor|xnor|not|and_not[01]|or_not[01])"
TRAITS = {
    "reads_scc": r"s_(cmovk?|cselect|addc|subb)_\w+|s_cbranch_scc.",
    "writes_scc": rf"s_(cmpk?|bitcmp.|{INTEGER_LOGIC}|bfe|bcnt.|quadmask|wqm|lsh[lr]|ashr)_\w+"
                  r"|s_(add[ck]?|subb?|abs|absdiff|min|max|lshl._add)_[iu]32"
                  r"|s_barrier_signal_isfirst",
    "writes_exec": r"s_\w+_(save|wr)exec_\w+|v_cmps?x_\w+",
    "reads_m0": r"[sv]_(movrel|swaprel)\w+|s_sendmsg(halt)?|s_ttracedata"
                r"|ds_(\w+_addtid_b32|append|consume)",
    "accumulates": r"[sv]_(pk_)?f?mac_\w+|v_dot\d(c|acc)_\w+|v_writelane_b32|v_s\w*fmac_\w+"
                   r"|v_swmmac_\w+|v_permlanex?16(_var)?_b32|v_\w+_mix(lo|hi)_f16"
                   r"|v_cvt_(pkaccum_u8|(pk|sr)_(fp8|bf8)|sr_b?f16)_f32"
                   r"|s_(addk|mulk|cmovk?|bitset.)_\w+|\w+_load_\w*d16\w*",
    "transcendental": r"v_(s_)?(rcp|rsq|sqrt|exp|log|sin|cos)_\w+",
    "loads": r"\w+_(load|atomic)_\w+|ds_(?!store_|nop|swizzle|b?permute)\w+",
    "stores": r"\w+_(store|atomic)_\w+|ds_(?!load_|read_|nop|swizzle|b?permute)\w+",
    "branches": r"s_(branch|cbranch_\w+|setpc_b64|endpgm\w*|rfe\w+)",
    "has_effects": r"s_(swappc|call|getpc|[gs]etreg|sendmsg|set_gpr|mem\w*time|barrier|get_|sleep"
                   r"|wait|setvskip|movrel)\w*|v_(nop|illegal|pipeflush|clrexcp|movrel|swaprel)\w*"
                   r"|ds_nop|(s|buffer|global)_(\w+_)?(inv|wb)\w*",
    "scalar_result": r"v_(readlane|readfirstlane|s)_\w+",
    "swaps": r"v_(swap|swaprel|permlane\d+_swap)_b\d+",
    "has_constant_k": r"[sv]_(fma|mad)[am]k_\w+",
    "mixed_precision": r"v_(fma|mad)_mix\w+",
    "dot_product": r"v_dot\w+",
    "matrix": r"v_(mfma|smfmac|wmma|swmmac)_\w+",
    "permutes_lanes": r"v_permlane\w+",
    "signed_immediate": r"s_(c?movk|addk|mulk|cmpk_\w+)_i32|s_(branch|cbranch_\w+|call_b64)",
    "two_addresses": r"ds_\w+_2addr_\w+",
}

COMMUTATIVE = (
    r"[sv]_(pk_)?(add[c3]?|mul|(f?ma[dc]?|fmaak|madak)(?=_)|(min|max)(imum)?3?(?!\w*legacy)|med3"
    r"|minmax|maxmin|x?n?or3?|n?and|xad)_(?!not|\w*exec)\w+"
    r"|[sv]_cmps?x?_(f|t|eq|ne|lg|o|u|nlg|neq)_\w+"
)
MIRRORED = {"lt": "gt", "le": "ge", "nlt": "ngt", "nle": "nge", "sub": "subrev"}
MIRRORED |= {right: left for left, right in MIRRORED.items()}


def dwords(operand: str) -> int:
    match = re.search(r"\[(\d+):(\d+)\]", operand)
    return int(match[2]) - int(match[1]) + 1 if match else 1


def plain_types(operands: list[str]) -> list[str]:
    return [TYPE_BY_DWORDS[dwords(operand)] for operand in operands]


def operand_type(operand: str, element: str, packed: bool) -> str:
    """`element` is the part of the opcode's name that describes the operand."""
    size = dwords(operand)
    if size == 2 and packed and element in ("f32", "b32"):
        return "v2f32"
    if size == 1 and re.fullmatch(r"([iubf]|bf)16", element):
        return ("v2" if packed else "") + (element if "f" in element else "b16")
    if (size, element) in ((1, "f32"), (2, "f64")):
        return element
    return TYPE_BY_DWORDS[size]


def alu_signature(name: str, sample: Sample) -> Signature:
    for pattern, template in SIGNATURES.items():
        if match := re.fullmatch(pattern, name):
            results, sources = match.expand(template).split("=")
            return Signature(results.split(), sources.split())
    operands = sample.operands
    if sample.format == "sopp" or not operands:
        return Signature([], [])
    if sample.format == "sopk":
        return Signature(plain_types(operands[:1]), [])
    elements = re.findall(r"_([iubf]\d+|bf\d+|fp\d|iu\d|ubyte\d)(?=_|$)", name) or ["b32"]
    if name.startswith("s_"):
        elements = [element if "f" in element else "b32" for element in elements]
    packed = name.startswith("v_pk_")
    if sample.format in ("sopc", "vopc"):
        src = [operand_type(operand, elements[-1], False) for operand in operands[-2:]]
        return Signature(["lane_mask"] if sample.format == "vopc" else [], src)
    if re.fullmatch(TRAITS["matrix"], name) or "scalef32" in name:
        return Signature(plain_types(operands[:1]), plain_types(operands[1:]))
    return Signature([operand_type(operands[0], elements[0], "_pk_" in name)],
                     [operand_type(operand, elements[-1], packed) for operand in operands[1:]])


def memory_signature(name: str, sample: Sample) -> Signature:
    operands = plain_types(sample.operands)
    if not operands or re.search("_(inv|wb)", name):
        return Signature([], [])
    if sample.format == "ds":
        dst = [operands.pop(0)] if re.search("load|read|rtn|swizzle|permute|consume|append", name) \
            else []
        return Signature(dst, ["none", *operands] if "store_addtid" in name else operands)
    is_atomic, is_load = "_atomic_" in name, "_load_" in name
    if sample.format == "smem":
        if len(operands) == 1:
            return Signature(operands, [])
        return Signature(operands[:1], [operands[1], "b32"])
    data = operands[0]
    if sample.format != "mubuf" and not is_load and "addtid" not in name:
        data = operands[-1 if sample.format == "flat" else -2]
    result = data
    if "cmpswap" in name:
        result = "b32" if data == "b64" else "b64"
    address, *scalars = ADDRESS_OPERANDS[sample.format]
    return Signature([result] if is_load or is_atomic else [],
                     ["none" if "addtid" in name else address, "none" if is_load else data,
                      *scalars])


def is_memory(sample: Sample) -> bool:
    return sample.format in ("smem", "ds", "flat", "global", "scratch", "mubuf")


def signature(name: str, sample: Sample) -> Signature:
    dst, src = memory_signature(name, sample) if is_memory(sample) else alu_signature(name, sample)
    if re.fullmatch(TRAITS["accumulates"], name):
        if sample.format == "mubuf":
            src[1] = dst[0]
        else:
            src = (src + ["none"] * 3)[:3] + dst if is_memory(sample) else src + dst
    return Signature(dst, src)


def traits(name: str, sample: Sample) -> list[str]:
    found = [trait for trait, pattern in TRAITS.items() if re.fullmatch(pattern, name)]
    if sample.format == "sopp" and not {"branches", "has_effects"} & set(found):
        found.append("has_effects")
    takes_floats = FLOAT_TYPES & set(signature(name, sample).src[:1]) or "v_cndmask" in name
    has_no_modifiers = name == "v_pk_mov_b32" or "has_constant_k" in found
    if name.startswith("v_") and takes_floats and not has_no_modifiers:
        found.append("float_modifiers")
    return found


def commuted(name: str) -> str:
    """Returns the name of the opcode that takes the first two sources the other way round."""
    if re.fullmatch(COMMUTATIVE, name):
        return name
    match = re.fullmatch(r"([sv]_cmps?x?_|v_)([a-z]+)(_\w+)", name)
    return match[1] + MIRRORED[match[2]] + match[3] if match and match[2] in MIRRORED else "none"
