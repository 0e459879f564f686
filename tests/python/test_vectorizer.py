"""The load/store vectorizer keeps what programs compute, and merges as much as LLVM's."""

import random
import re

import numpy as np
import pytest

from harness import LLVM, LLVM_TESTS, needs_llvm_tests

PASS = "load-store-vectorizer"
BUFFER_BYTES = 256
# Each group's elements have one size, so its members may merge.
TYPE_GROUPS = [
    {"i8": 1, "<2 x i8>": 2},
    {"i16": 2, "half": 2, "<2 x half>": 4},
    {"i32": 4, "float": 4, "ptr addrspace(3)": 4, "<2 x i32>": 8, "<3 x float>": 12},
    {"i64": 8, "double": 8, "ptr addrspace(1)": 8},
]
GLOBAL, LOCAL, PRIVATE = (f"ptr addrspace({space})" for space in (1, 3, 5))
# Several of these overlap. %mystery does too, and the pass cannot tell how.
BASES = [
    (GLOBAL, "%a"), (GLOBAL, "%own"), (GLOBAL, "%mystery"), ("ptr", "%flat.a"),
    (LOCAL, "@lds"), ("ptr", "%flat.lds"), (PRIVATE, "%stack"),
]  # fmt: skip
PROGRAM = f"""
@lds = addrspace(3) global [{BUFFER_BYTES} x i8] undef, align 16
define amdgpu_kernel void @k({GLOBAL} %a, {GLOBAL} noalias %own, {GLOBAL} noalias %log, i8 %n,
                             i8 %shift, i1 %which) {{
  %stack = alloca [{BUFFER_BYTES} x i8], align 1, addrspace(5)
  %flat.a = addrspacecast {GLOBAL} %a to ptr
  %flat.lds = addrspacecast {LOCAL} @lds to ptr
  %moved = getelementptr i64, {GLOBAL} %a, i8 %shift
  %mystery = freeze {GLOBAL} %moved
  %even = shl i8 %n, 1
  call void @llvm.memcpy.p3.p1.i32({LOCAL} @lds, {GLOBAL} %a, i32 {BUFFER_BYTES}, i1 false)
  call void @llvm.memcpy.p5.p1.i32({PRIVATE} %stack, {GLOBAL} %own, i32 {BUFFER_BYTES}, i1 false)
  BODY
  %rest = getelementptr i8, {GLOBAL} %log, i32 {BUFFER_BYTES}
  call void @llvm.memcpy.p1.p3.i32({GLOBAL} %log, {LOCAL} @lds, i32 {BUFFER_BYTES}, i1 false)
  call void @llvm.memcpy.p1.p5.i32({GLOBAL} %rest, {PRIVATE} %stack, i32 {BUFFER_BYTES}, i1 false)
  ret void
}}
"""


class RandomProgram:
    """A few sweeps of loads or stores, interleaved. Every loaded value ends up in the log."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        # Indices have four bits, so that they often wrap.
        self.n = self.random.randrange(16)
        self.lines = [f"{name}.4 = trunc i8 {name} to i4" for name in ("%n", "%even")]
        self.loaded = []
        bases = self.random.sample(BASES, self.random.randint(1, 3))
        groups = self.random.sample(TYPE_GROUPS, self.random.randint(1, 2))
        for round_number in range(5):
            sweeps = [
                self.sweep(self.random.choice(bases), self.random.choice(groups), round_number > 0)
                for _ in range(self.random.randint(1, 3))
            ]
            while sweeps:
                sweep = self.random.choice(sweeps)
                if not next(sweep, False):
                    sweeps.remove(sweep)
        for i, (kind, value) in enumerate(self.loaded):
            place = self.emit(f"getelementptr i8, {GLOBAL} %log, i32 {2 * BUFFER_BYTES + 16 * i}")
            self.lines.append(f"store volatile {kind} {value}, {GLOBAL} {place}, align 1")
        self.text = PROGRAM.replace("BODY", "\n  ".join(self.lines))

    def emit(self, text):
        self.lines.append(f"%v{len(self.lines)} = {text}")
        return f"%v{len(self.lines) - 1}"

    def chance(self, probability):
        return self.random.random() < probability

    def sweep(self, base, group, may_store):
        """Accesses that are mostly neighbours; yields after each."""
        style = self.random.choice(["constant", "constant", "select", "sext", "zext"])
        source = self.random.choice(["%n", "%even"])
        stores = may_store and self.chance(0.6)
        unit = min(group.values())
        steps, step = [], self.random.randrange(3)
        while step < 8:
            steps.append((step, self.random.choice(list(group))))
            step += group[steps[-1][1]] // unit if self.chance(0.85) else self.random.randrange(3)
        if self.chance(0.5):
            self.random.shuffle(steps)
        for step, kind in steps:
            place = f"{base[0]} {self.address(base, unit, style, source, step)}"
            is_aligned = base[1] != "%stack" and self.chance(0.8)
            self.access(kind, f"{place}, align {unit if is_aligned else 1}", stores)
            yield True

    def address(self, base, unit, style, source, step):
        pointer, name = base
        middle = self.emit(f"getelementptr i8, {pointer} {name}, i32 64")

        def element(index):
            return self.emit(f"getelementptr [{unit} x i8], {pointer} {middle}, i32 {index}")

        if style == "constant":
            return element(step)
        if style == "select":
            first, second = element(step), element(step - 1 - self.chance(0.2))
            return self.emit(f"select i1 %which, {pointer} {first}, {pointer} {second}")
        return element(self.wrapping_index(style, source, step))

    def wrapping_index(self, extension, source, step):
        """A sum whose flags are there at random, but only where they are true."""
        bits = (self.n if source == "%n" else 2 * self.n) % 16
        truths = {"nuw": bits + step < 16, "nsw": (bits ^ 8) + step < 16}
        flags = [flag for flag, is_true in truths.items() if is_true and self.chance(0.7)]
        total = self.emit(f"add {' '.join(flags)} i4 {source}.4, {step}")
        is_marked = extension == "zext" and (bits + step) % 16 < 8 and self.chance(0.5)
        return self.emit(f"{extension} {'nneg' * is_marked} i4 {total} to i32")

    def access(self, kind, place, stores):
        volatile = "volatile" * self.chance(0.02)
        values = [value for other, value in self.loaded if other == kind]
        if stores:
            value = self.random.choice(values or ["zeroinitializer"])
            self.lines.append(f"store {volatile} {kind} {value}, {place}")
        else:
            self.loaded.append((kind, self.emit(f"load {volatile} {kind}, {place}")))


def accesses(text):
    return re.findall(r"(?m)^\s+(?:%\S+ = )?(load|store) +(<.*?>|ptr addrspace\(\d\)|\S+)", text)


def vectorize(work, path, target):
    work.wavekiln("opt", path, "--target", target, "--passes", PASS, "-o", "merged.ll")
    return work.folder / "merged.ll"


@pytest.mark.parametrize("target", ["gfx700", "gfx1100"])
def test_random_programs_compute_the_same(work, target):
    before = after = 0
    for seed in range(150):
        program = RandomProgram(f"{target} {seed}")
        original = work.write("original.ll", program.text)
        merged = vectorize(work, original, target)
        data = np.random.default_rng(seed).integers(0, 256, (2, BUFFER_BYTES), np.uint8)
        scalars = [f"i8:{program.n}", f"i8:{seed % 3}", f"u8:{seed % 2}"]
        arguments = [*data, np.zeros(4096, np.uint8), *scalars]
        for wanted, actual in zip(work.run(original, *arguments), work.run(merged, *arguments)):
            np.testing.assert_array_equal(actual, wanted, f"seed {seed}")
        before += len(accesses(program.text)) - len(program.loaded)
        after += len(accesses(merged.read_text())) - len(program.loaded)
    assert after < 0.85 * before


def vectorize_with_llvm(work, path, target):
    flags = ["-mtriple=amdgcn-amd-amdhsa", f"-mcpu={target}", f"-passes={PASS}", "-S"]
    return work.call(LLVM / "opt", *flags, path).stdout


@needs_llvm_tests
@pytest.mark.parametrize("target", ["gfx700", "gfx900", "gfx942", "gfx1100"])
def test_it_leaves_no_more_accesses_than_llvm(work, target):
    paths = sorted(LLVM_TESTS.glob("vectorizer/*/*.ll"))
    worse = []
    for path in paths:
        merged = vectorize(work, path, target)
        work.call(LLVM / "opt", "-passes=verify", "-disable-output", merged)
        theirs = vectorize_with_llvm(work, path, target)
        if len(accesses(merged.read_text())) > len(accesses(theirs)):
            worse.append(f"{path.parent.name}/{path.name}")
    assert len(worse) <= 0.05 * len(paths) and paths, worse


@needs_llvm_tests
@pytest.mark.parametrize("version", ["llvm-11", "llvm-12", "llvm-21"])
def test_pointer_elements_merge_as_in_llvm(work, version):
    def by_function(text):
        bodies = re.findall(r"(?ms)^define .*?@(\w+)(.*?)^}", text)
        return {name: accesses(body) for name, body in bodies}

    path = LLVM_TESTS / "named" / version / "pointer-elements.ll"
    ours = by_function(vectorize(work, path, "gfx942").read_text())
    assert ours and ours == by_function(vectorize_with_llvm(work, path, "gfx942"))
