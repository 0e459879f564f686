"""Asks llvm-mc which instructions a processor has, and what their numbers are."""

import re
import subprocess
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

LLVM_MC = "/usr/lib/llvm-22/bin/llvm-mc"
V0 = 256  # As a nine-bit source.


class Chip(NamedTuple):
    """The processor that stands for one member of InstructionSet."""

    instruction_set: str
    name: str
    generation: int


class Layout(NamedTuple):
    """Where a format keeps its opcode, and operand bits that make its instructions valid."""

    format: str
    mask: int
    match: int
    shift: int
    width: int
    fillings: tuple[int, ...] = (0,)


@dataclass
class Sample:
    """One instruction as llvm-mc writes it."""

    mnemonic: str
    operands: list[str]
    text: str
    format: str
    number: int


def memory_layouts(generation: int) -> Iterator[Layout]:
    top6 = 0xFC000000
    if generation <= 7:
        yield Layout("smem", 0xF8000000, 0xC0000000, 22, 5)
    elif generation <= 9:
        yield Layout("smem", top6, 0xC0000000, 18, 8)
    else:
        shift, width = (13, 6) if generation == 12 else (18, 8)
        yield Layout("smem", top6, 0xF4000000, shift, width)
    gds = 1 << (16 if generation in (8, 9) else 17)
    yield Layout("ds", top6, 0xD8000000, 17 if generation in (8, 9) else 18, 8, (0, gds))
    if generation == 12:
        returns = 1 << 52
        for name, top in (("flat", 0xEC), ("scratch", 0xED), ("global", 0xEE)):
            yield Layout(name, 0xFF << 24, top << 24, 14, 8, (0x7C | returns, 0x7C))
        yield Layout("mubuf", top6, 0xC4000000, 14, 8, (1 << 55, 1 << 55 | returns))
        return
    segment, returns = (16, 1 << 14) if generation == 11 else (14, 1 << 16)
    off = {10: 0x7D, 11: 0x7C}.get(generation, 0x7F) << 48
    for number, name in enumerate(("flat", "scratch", "global")[: 3 if generation >= 9 else 1]):
        fillings = (off | returns, returns, off, 0)
        yield Layout(name, top6 | 3 << segment, 0xDC000000 | number << segment, 18, 7, fillings)
    yield Layout("mubuf", top6, 0xE0000000, 18, 8 if generation >= 10 else 7, (0, 1 << 14))


def layouts(generation: int) -> Iterator[Layout]:
    """Yields the formats, each before any other whose fixed bits are a prefix of its own."""
    top9 = 0xFF800000
    yield Layout("sop1", top9, 0xBE800000, 8, 8)
    yield Layout("sopc", top9, 0xBF000000, 16, 7)
    yield Layout("sopp", top9, 0xBF800000, 16, 7)
    yield Layout("sopk", 0xF0000000, 0xB0000000, 23, 5)
    yield Layout("sop2", 0xC0000000, 0x80000000, 23, 7)
    yield Layout("vop1", 0xFE000000, 0x7E000000, 9, 8, (V0, 0))
    yield Layout("vopc", 0xFE000000, 0x7C000000, 17, 8, (V0,))
    yield Layout("vop2", 0x80000000, 0, 25, 6, (V0,))
    sources = tuple(bits << 32 for bits in (V0 | V0 << 9 | V0 << 18, V0 | V0 << 9, V0, 0))
    if generation >= 9:
        high_halves = tuple(bits | 1 << 14 | 3 << 59 for bits in sources)
        match = 0xD3800000 if generation == 9 else 0xCC000000
        yield Layout("vop3p", top9, match, 16, 7, sources + high_halves)
    shift, width = (17, 9) if generation <= 7 else (16, 10)
    match = 0xD4000000 if generation >= 10 else 0xD0000000
    yield Layout("vop3", 0xFC000000, match, shift, width, sources)
    yield from memory_layouts(generation)


def run_llvm_mc(chip: Chip, lines: Iterable[str], *options: str) -> str:
    """Returns the listing of the lines that llvm-mc accepts."""
    command = [LLVM_MC, "-triple=amdgcn", f"-mcpu={chip.name}", "-show-encoding", *options]
    result = subprocess.run(command, input="\n".join(lines), text=True, capture_output=True)
    if result.returncode < 0:
        raise RuntimeError(f"llvm-mc crashed on {chip.name}: {result.stderr[-2000:]}")
    return result.stdout


def read_listing(chip: Chip, listing: str) -> Iterator[Sample]:
    formats = list(layouts(chip.generation))
    for text, encoding in re.findall(r"^\t(\w[^;\n]*?) *; encoding: \[(.*)\]", listing, re.M):
        word = int.from_bytes(bytes(int(byte, 16) for byte in encoding.split(",")[:4]), "little")
        layout = next((each for each in formats if word & each.mask == each.match), None)
        if layout is None:
            continue
        mnemonic, _, rest = text.partition(" ")
        operands = [operand.split(" ")[0] for operand in rest.split(", ") if operand]
        number = word >> layout.shift & (1 << layout.width) - 1
        yield Sample(re.sub("_e(32|64)$", "", mnemonic), operands, text, layout.format, number)


def first_of_each(samples: Iterable[Sample]) -> dict[str, Sample]:
    found: dict[str, Sample] = {}
    for sample in samples:
        known = found.get(sample.mnemonic)
        if known is None or ("Invalid" in known.text and known.format == sample.format):
            found[sample.mnemonic] = sample
    return found


def disassemble_all(chip: Chip) -> dict[str, Sample]:
    """Tries every opcode number of every format."""
    lines = []
    for layout in layouts(chip.generation):
        size = 12 if chip.generation == 12 else 8
        for number in range(1 << layout.width):
            for filling in layout.fillings:
                bits = layout.match | number << layout.shift | filling
                lines.append(f"[{','.join(map(hex, bits.to_bytes(size, 'little')))}]")
    halves = ["-mattr=+real-true16"] if chip.generation >= 11 else []
    return first_of_each(read_listing(chip, run_llvm_mc(chip, lines, "-disassemble", *halves)))


def assemble_all(chip: Chip, lines: Iterable[str]) -> dict[str, Sample]:
    """For the processors that llvm-mc cannot disassemble."""
    return first_of_each(read_listing(chip, run_llvm_mc(chip, lines)))


def respell(chip: Chip, samples: Iterable[Sample]) -> dict[str, str]:
    """Returns what the chip calls other generations' mnemonics, where it knows them."""
    lines = (f"is_{sample.mnemonic}: {sample.text.replace('.l', '')}" for sample in samples)
    listing = run_llvm_mc(chip, lines, "-mattr=-real-true16")
    return dict(re.findall(r"^is_(\w+):\n\t(\w+?)(?:_e32|_e64)? ", listing, re.M))
