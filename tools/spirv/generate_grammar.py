#!/usr/bin/env python3
"""Writes src/spirv/format/grammar.def to standard output, from spirv-headers' grammar."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

HEADERS = Path("/usr/include/spirv/unified1")
# Vendors' fixed-function units, ray tracing, and OpenCL's pipes and queues.
OMITTED_CLASSES = {"@exclude", "Reserved", "Pipe", "Device-Side_Enqueue"}
GRAPHICS_CLASSES = {"Image", "Derivative", "Primitive"}
QUANTIFIERS = {"?": "maybe", "*": "many"}

Json = dict[str, Any]


def operand_list(operands: list[Json]) -> str:
    return "".join(
        f", {QUANTIFIERS.get(operand.get('quantifier', ''), 'one')}({operand['kind']})"
        for operand in operands
    )


def first_of_each(rows: list[Json], key: str) -> list[Json]:
    """The rows in order of `key`, without the later spellings of a number."""
    first = {int(str(row[key]), 0): row for row in reversed(rows)}
    return [first[number] for number in sorted(first)]


def lines() -> Iterator[str]:
    core = json.loads((HEADERS / "spirv.core.grammar.json").read_text())
    glsl = json.loads((HEADERS / "extinst.glsl.std.450.grammar.json").read_text())
    instructions = [i for i in core["instructions"] if i["class"] not in OMITTED_CLASSES]
    instructions = [i for i in instructions if not i["opname"].endswith("INTEL")]

    yield "// SPIR-V's grammar. Written by tools/spirv/generate_grammar.py; do not edit."
    yield ""
    yield "#ifdef WK_KIND  // (name, category)"
    for kind in core["operand_kinds"]:
        yield f"WK_KIND({kind['kind']}, {kind['category']})"
    yield "#endif"
    yield ""
    yield "#ifdef WK_INSTRUCTION  // (name, opcode, is for graphics, operands...)"
    for row in first_of_each(instructions, "opcode"):
        graphics = str(row["class"] in GRAPHICS_CLASSES).lower()
        operands = operand_list(row.get("operands", []))
        yield f"WK_INSTRUCTION({row['opname'][2:]}, {row['opcode']}, {graphics}{operands})"
    yield "#endif"
    yield ""
    yield "#ifdef WK_ENUMERANT  // (kind, name, value, parameters...)"
    for kind in core["operand_kinds"]:
        for row in sorted(kind.get("enumerants", []), key=lambda row: int(str(row["value"]), 0)):
            parameters = operand_list(row.get("parameters", []))
            yield f"WK_ENUMERANT({kind['kind']}, {row['enumerant']}, {row['value']}{parameters})"
    yield "#endif"
    yield ""
    yield "#ifdef WK_GLSL  // (name, number, operand count)"
    for row in glsl["instructions"]:
        yield f"WK_GLSL({row['opname']}, {row['opcode']}, {len(row['operands'])})"
    yield "#endif"


if __name__ == "__main__":
    print("\n".join(lines()))
