"""MFMA and WMMA give NumPy's products, from llc's code and from ours."""

import re

import numpy as np
import pytest

from harness import LLVM, PROJECT
from machine_code import COMPILERS, TRIPLE, link, split_target
from small_floats import float8_values

BITS = {"f64": 64, "f32": 32, "xf32": 32, "i32": 32, "f16": 16, "bf16": 16, "iu4": 4}
NAMES = re.findall(
    r'WK_MFMA\((\w+), "(\S+)"|"llvm\.amdgcn\.wmma\.(\w+)\.(\S+)"',
    (PROJECT / "src/ir/builtins.def").read_text(),
)
MFMAS = [f"mfma.{sums}.{rest}" for sums, rest, _, _ in NAMES if sums]
WMMAS = [f"wmma.{sums}.{rest}" for _, _, sums, rest in NAMES if sums]


def names_on(target):
    """The products that the target has."""
    absent = {
        "gfx908": r"\.1k|f64|x\d+\.",
        "gfx90a": r"x\d+\.",
        "gfx942": r"\dbf16$|32x32x8i8|16x16x16i8|\.b?f16|32x32x32|16x16x64",
        "gfx950": r"\dbf16$|32x32x8i8|16x16x16i8|xf32",
        "gfx1100": r"[pf]8|x32",
        "gfx1100/64": r"[pf]8|x32",
        "gfx1201": r"tied",
        "gfx1201/64": r"tied|x16\.iu4",
    }[target]
    return [name for name in (MFMAS if "gfx9" in target else WMMAS) if not re.search(absent, name)]


class Product:
    """One intrinsic, and where the manuals put each element of its matrices."""

    def __init__(self, name, target):
        self.name, self.target = name, target
        _, self.generation, self.lanes = split_target(target)
        pattern = r"\w+\.(\w+)\.(\d+)x\d+x(\d+)\.?(\w+)(?:\.([fb][pf]8))?"
        self.sums, m, k, self.a, b = re.match(pattern, name).groups()
        self.m, self.k, self.b = int(m), int(k), b or self.a
        per_lane = {"f32": 1, "f64": 1, "f16": 4, "i8": 4, "bf16": 4 if "1k" in name else 2}
        is_single = self.generation > 9 or re.search(r"x\d+\.", name)
        self.blocks = 1 if is_single else per_lane[self.a] * 64 // (self.m * self.k)
        copies = self.lanes // 16 if self.generation == 11 else 1
        self.factors = self.blocks * self.m * self.k * copies // self.lanes
        self.spread = 2 if self.generation == 11 and BITS[self.sums] == 16 else 1
        self.totals = self.blocks * self.m * self.m // self.lanes

    def factor_type(self):
        words = self.factors * BITS.get(self.a, 8) // 32
        if self.a in ("f32", "xf32", "f64", "f16", "bf16"):
            is_new = self.a == "bf16" and self.generation == 9 and self.factors == 8
            return vector("bfloat" if is_new else self.a, self.factors)
        return "i64" if words == 2 and self.generation == 9 else vector("i32", words)

    def call(self, a, b, c, controls):
        factor, sums = self.factor_type(), vector(self.sums, self.totals * self.spread)
        a, b, c = f"{factor} {a}", f"{factor} {b}", f"{sums} {c}"
        if self.generation == 9:
            arguments = [a, b, c, *(f"i32 {number}" for number in controls)]
        elif self.sums == "i32":
            arguments = ["i1 true", a, "i1 false", b, c, "i1 false"]
        else:
            arguments = [a, b, c] + [f"i1 {self.spread - 1}"] * (BITS[self.sums] == 16)
        return f"call {sums} @llvm.amdgcn.{self.name}({', '.join(arguments)})"

    def kernel(self, name, controls=(0, 0, 0)):
        """C becomes 3 A B + C, the last two steps in a loop, and D becomes A B."""
        factor, sums = self.factor_type(), vector(self.sums, self.totals * self.spread)
        pointers = ", ".join(f"ptr addrspace(1) %{x}s" for x in "abcd")
        return f"""
define amdgpu_kernel void @{name}({pointers}, i32 %n) "amdgpu-flat-work-group-size"="1,64" {{
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %pa = getelementptr {factor}, ptr addrspace(1) %as, i32 %id
  %pb = getelementptr {factor}, ptr addrspace(1) %bs, i32 %id
  %pc = getelementptr {sums}, ptr addrspace(1) %cs, i32 %id
  %pd = getelementptr {sums}, ptr addrspace(1) %ds, i32 %id
  %a = load {factor}, ptr addrspace(1) %pa
  %b = load {factor}, ptr addrspace(1) %pb
  %c = load {sums}, ptr addrspace(1) %pc
  %d = {self.call("%a", "%b", "zeroinitializer", controls)}
  store {sums} %d, ptr addrspace(1) %pd
  %first = {self.call("%a", "%b", "%c", controls)}
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%step, %loop]
  %sum = phi {sums} [%first, %entry], [%next, %loop]
  %next = {self.call("%a", "%b", "%sum", controls)}
  %step = add i32 %i, 1
  %again = icmp ult i32 %step, %n
  br i1 %again, label %loop, label %done
done:
  store {sums} %next, ptr addrspace(1) %pc
  ret void
}}"""

    def factor_registers(self, matrix):
        """From [block, row of A or column of B, k] to [lane, slot]."""
        lane, slot = np.indices((self.lanes, self.factors))
        part = 0 if self.generation == 11 else lane // (self.m * self.blocks)
        return matrix[lane // self.m % self.blocks, lane % self.m, part * self.factors + slot]

    def sum_registers(self, matrix):
        """From [block, row, column] to [lane, slot]."""
        lane, slot = np.indices((self.lanes, self.totals))
        group, block = lane // self.m, 0
        if self.generation == 11:
            row = slot * (self.lanes // 16) + group
        elif self.generation == 12:
            row = np.array([0, 8, 4, 12])[group] + slot
        elif self.sums == "f64":
            block, row = (group % 4, lane // 16) if self.m == 4 else (0, 4 * slot + group)
        elif self.m == 4:
            block, row = group, slot
        elif self.m == 16:
            block, row = slot // 4, 4 * group + slot % 4
        else:
            block, row = slot // 16, slot // 4 % 4 * 8 + 4 * group + slot % 4
        return matrix[block, row, lane % self.m].repeat(self.spread, axis=1)

    def encode(self, kind, values):
        if kind in ("fp8", "bf8"):
            table = float8_values(kind, self.target)
            return np.argmax(values[..., None] == table, axis=-1).astype(np.uint8)
        if kind == "bf16":
            return (values.astype(np.float32).view(np.uint32) >> 16).astype(np.uint16)
        if kind == "iu4":
            return (values[:, ::2] & 15 | values[:, 1::2] << 4).astype(np.uint8)
        return values.astype(f"{'i' if kind[0] == 'i' else 'f'}{BITS.get(kind, 8) // 8}")

    def check(self, work, code, name="k", rearrange=lambda a, b: (a, b)):
        chance = np.random.default_rng(0)
        a = chance.integers(-2, 3, (self.blocks, self.m, self.k))
        b = chance.integers(0, {"iu4": 16, "iu8": 256}.get(self.a, 3), a.shape)
        c = chance.integers(-9, 9, (self.blocks, self.m, self.m))
        product = np.einsum("bik,bjk->bij", *rearrange(a, b))
        sums = self.encode(self.sums, self.sum_registers(c))
        factors = [self.encode(kind, self.factor_registers(x)) for kind, x in
                   ((self.a, a), (self.b, b))]  # fmt: skip
        launch = {"kernel": name, "grid": self.lanes, "device": "sim"}
        *_, total, alone = work.run(code, *factors, sums, sums, "i32:2", **launch)
        for actual, expected in ((total, 3 * product + c), (alone, product)):
            expected = self.encode(self.sums, self.sum_registers(expected))
            used = np.s_[:, self.spread - 1 :: self.spread]
            assert np.array_equal(actual[used], expected[used]), self.name
        assert "tied" not in self.name or np.array_equal(total[:, ::2], sums[:, ::2])


def vector(kind, count):
    names = {"f64": "double", "f32": "float", "xf32": "float", "f16": "half", "bf16": "i16"}
    return names.get(kind, kind) if count == 1 else f"<{count} x {names.get(kind, kind)}>"


TARGETS = ["gfx908", "gfx90a", "gfx942", "gfx950", "gfx1100", "gfx1100/64", "gfx1201", "gfx1201/64"]


@pytest.mark.parametrize("compiler", COMPILERS)
@pytest.mark.parametrize("target", TARGETS)
def test_every_product(work, target, compiler):
    products = [Product(name, target) for name in names_on(target)]
    text = "".join(product.kernel(f"k{i}") for i, product in enumerate(products))
    printed = work.wavekiln("print", work.write("source.ll", text), "-o", "-").stdout
    code = compiler(work, target, printed)
    for i, product in enumerate(products):
        product.check(work, code, f"k{i}")


def test_every_product_is_on_some_target():
    assert {name for target in TARGETS for name in names_on(target)} == {*MFMAS, *WMMAS}


@pytest.mark.parametrize("compiler", COMPILERS)
@pytest.mark.parametrize(
    "controls, blocks_of_a, blocks_of_b",
    [((1, 1, 0), [1, 1, 3, 3], [0, 1, 2, 3]), ((2, 2, 3), [2] * 4, [1, 2, 3, 0]),
     ((0, 0, 2), [0, 1, 2, 3], [2, 3, 2, 3]), ((0, 0, 5), [0, 1, 2, 3], [1] * 4)],
)  # fmt: skip
def test_blocks_are_broadcast(work, compiler, controls, blocks_of_a, blocks_of_b):
    product = Product("mfma.f32.16x16x4f16", "gfx942")
    code = compiler(work, "gfx942", product.kernel("k", controls))
    product.check(work, code, rearrange=lambda a, b: (a[blocks_of_a], b[blocks_of_b]))


@pytest.mark.parametrize("target", ["gfx908", "gfx90a", "gfx942", "gfx950"])
@pytest.mark.parametrize("name", ["f32.32x32x8f16", "f32.16x16x4f32", "i32.16x16x4i8"])
def test_one_wait_state_fewer_than_llcs_faults(work, target, name):
    product = Product(f"mfma.{name}", target)
    flags = [f"-mtriple={TRIPLE}", f"-mcpu={target}"]
    text = work.call(LLVM / "llc", *flags, work.write("k.ll", product.kernel("k")), "-o=-").stdout
    padded = r"(v_mfma.*\n(?:(?!\tv_mfma).*\n)*?\ts_nop )([1-9]\d*)"
    text, count = re.subn(padded, lambda m: f"{m[1]}{int(m[2]) - 1}", text)
    assert count > 0
    flags = [f"-triple={TRIPLE}", f"-mcpu={target}", "-filetype=obj"]
    work.call(LLVM / "llvm-mc", *flags, work.write("k.s", text), "-o", "k.o")
    with pytest.raises(AssertionError, match="hazard: .* MFMA"):
        product.check(work, link(work))


@pytest.mark.parametrize("compiler", COMPILERS)
def test_a_wmma_multiplies_the_result_of_another(work, compiler):
    call = "call <8 x half> @llvm.amdgcn.wmma.f16.16x16x16.f16(<8 x half> {}, <8 x half> {}, "
    call += "<8 x half> zeroinitializer, i1 false)"
    text = f"""
define amdgpu_kernel void @k(ptr addrspace(1) %p) {{
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr <8 x half>, ptr addrspace(1) %p, i32 %id
  %x = load <8 x half>, ptr addrspace(1) %own
  %square = {call.format("%x", "%x")}
  %cube = {call.format("%x", "%square")}
  store <8 x half> %cube, ptr addrspace(1) %own
  ret void
}}"""
    registers = Product("wmma.f16.16x16x16.f16", "gfx1201").sum_registers
    x = np.random.default_rng(0).integers(-1, 2, (1, 16, 16)).astype(np.float16)
    x += x.transpose(0, 2, 1)
    [cube] = work.run(compiler(work, "gfx1201", text), registers(x), grid=32, device="sim")
    assert np.array_equal(cube, registers(x @ x @ x))


@pytest.mark.parametrize(
    "source, target, message",
    [("gfx1100", "gfx1201", "has other types on gfx1201"), ("gfx1100", "gfx942", "no instruction")],
)
def test_a_product_of_another_chip_is_refused(work, source, target, message):
    module = work.write("k.ll", Product("wmma.f32.16x16x16.f16", source).kernel("k"))
    errors = work.wavekiln("compile", module, "--target", target, status=1).stderr
    assert re.match(rf".*k\.ll:\d+:\d+: error: .*{message}", errors)


@pytest.mark.parametrize("target", ["gfx908", "gfx90a", "gfx942", "gfx950", "gfx1100", "gfx1201"])
def test_products_that_feed_each_other_are_kept_apart(work, target):
    """Each takes its factors and sums from the last two results, which the simulator must allow."""
    products = [Product(name, target) for name in names_on(target)]
    # The others leave half of each register undefined.
    products = [product for product in products if product.spread == 1 or "tied" in product.name]
    chance = np.random.default_rng(0)
    lines = [
        'define amdgpu_kernel void @k(ptr addrspace(1) %p) "amdgpu-flat-work-group-size"="1,64" {',
        "%id = call i32 @llvm.amdgcn.workitem.id.x()",
        "%own = getelementptr <32 x i32>, ptr addrspace(1) %p, i32 %id",
        "%r0 = load <32 x i32>, ptr addrspace(1) %own",
        "%r1 = xor <32 x i32> %r0, splat (i32 1)",
    ]

    def shuffle(name, first, second, size, picks):
        mask = f"<{len(picks)} x i32> <{', '.join(f'i32 {pick}' for pick in picks)}>"
        kind = f"<{size} x i32>"
        lines.append(f"{name} = shufflevector {kind} {first}, {kind} {second}, {mask}")

    for i in range(2, 60):
        product = chance.choice(products)
        sums = vector(product.sums, product.totals * product.spread)
        size = product.totals * product.spread * BITS[product.sums] // 32
        factor = product.factor_type(), product.factors * BITS.get(product.a, 8) // 32
        for name, (kind, words) in zip("abc", (factor, factor, (sums, size))):
            source = f"%r{i - chance.integers(1, 3)}"
            if product.generation == 11 and name != "c":
                lines.append(f"%{name}{i} = bitcast <{words} x i32> splat (i32 {i}) to {kind}")
                continue
            shuffle(f"%{name}w{i}", source, source, 32, range(words))
            lines.append(f"%{name}{i} = bitcast <{words} x i32> %{name}w{i} to {kind}")
        lines.append(f"%d{i} = {product.call(f'%a{i}', f'%b{i}', f'%c{i}', (0, 0, 0))}")
        lines.append(f"%e{i} = bitcast {sums} %d{i} to <{size} x i32>")
        shuffle(f"%f{i}", f"%e{i}", "poison", size, np.arange(32) % size)
        shuffle(f"%r{i}", f"%f{i}", f"%r{i - 1}", 32, [*range(size), *range(32 + size, 64)])
        lines.append(f"store volatile <32 x i32> %r{i}, ptr addrspace(1) %own" * (i % 4 == 3))
    lanes = products[0].lanes
    data = chance.integers(0, 1 << 30, (lanes, 32), np.int32)
    text = "\n".join([*lines, "ret void }"])
    theirs, ours = (
        work.run(compiler(work, target, text), data, grid=lanes, device="sim")[0]
        for compiler in COMPILERS
    )
    assert ours.tobytes() == theirs.tobytes() != data.tobytes()


@pytest.mark.parametrize("target", ["gfx90a", "gfx942", "gfx950"])
def test_sums_beyond_the_vgprs_stay_in_agprs(work, target):
    """20 sums of 16 registers, each of which adds up ones times its own number."""
    tiles, sums = range(20), "<16 x float>"

    def each(line):
        return "\n".join(line.replace("#", str(tile)) for tile in tiles)

    product = "@llvm.amdgcn.mfma.f32.32x32x2f32(float 1.0, float #.0"
    kernel = f"""
define amdgpu_kernel void @k(ptr addrspace(1) %p, i32 %n) "amdgpu-flat-work-group-size"="1,256" {{
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  {each(f"%at# = getelementptr [20 x {sums}], ptr addrspace(1) %p, i32 %id, i32 #")}
  {each(f"%first# = load {sums}, ptr addrspace(1) %at#")}
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%step, %loop]
  {each(f"%sum# = phi {sums} [%first#, %entry], [%next#, %loop]")}
  {each(f"%next# = call {sums} {product}, {sums} %sum#, i32 0, i32 0, i32 0)")}
  %step = add i32 %i, 1
  %again = icmp ult i32 %step, %n
  br i1 %again, label %loop, label %done
done:
  {each(f"store {sums} %next#, ptr addrspace(1) %at#")}
  ret void
}}"""
    start = np.arange(64 * 20 * 16, dtype=np.float32).reshape(64, 20, 16)
    options = ["--target", target, "--verify"]
    (result,) = work.run(kernel, start, "i32:3", grid=64, options=options, device="sim")
    np.testing.assert_array_equal(result, start + 3 * 2 * np.arange(20)[:, None])

    text = work.wavekiln("compile", "module.ll", *options, "--emit", "asm", "-o", "-").stdout
    assert ".amdhsa_private_segment_fixed_size 0" in text
    loop = re.search(r"(\.LBB\w+):\n(.*)s_cbranch\w+ \1\n", text, re.DOTALL)[2]
    assert re.search(r"v_mfma\w+ a\[", loop) and "accvgpr" not in loop
