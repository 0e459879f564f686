"""Seeded random kernels in LLVM IR, free of undefined behaviour.

A kernel is `@fuzz(in, out, i32 uniform)`. Each work-item owns SLICE bytes of `in`, of `out`, of LDS
and of private memory, so the result does not depend on the order in which lanes run.
"""

import random
import struct
from dataclasses import dataclass, field

GROUP = 80  # More than one wave, the last of them partial.
SLICE = 256
FLOATS = {"half": 16, "bfloat": 16, "float": 32, "double": 64}
SUFFIXES = {"half": "f16", "bfloat": "bf16", "float": "f32", "double": "f64"}
WIDTHS = [1, 1, 3, 8, 8, 16, 16, 24, 32, 32, 32, 32, 32, 48, 64, 64, 64, 96, 128]
INTEGER_PREDICATES = "eq ne ult ule ugt uge slt sle sgt sge".split()
FLOAT_PREDICATES = "oeq ogt oge olt ole one ord ueq ugt uge ult ule une uno".split()
ATOMICS = "xchg add sub and nand or xor max min umax umin uinc_wrap udec_wrap usub_sat".split()


@dataclass(frozen=True)
class Type:
    element: str
    lanes: int = 0

    def __str__(self) -> str:
        return f"<{self.lanes} x {self.element}>" if self.lanes else self.element

    @property
    def is_float(self) -> bool:
        return self.element in FLOATS

    @property
    def width(self) -> int:
        return FLOATS.get(self.element) or int(self.element[1:])

    @property
    def bits(self) -> int:
        return self.width * max(self.lanes, 1)

    @property
    def suffix(self) -> str:
        return (f"v{self.lanes}" if self.lanes else "") + SUFFIXES.get(self.element, self.element)

    def of(self, element: str) -> "Type":
        return Type(element, self.lanes)

    def splat(self, text: object) -> str:
        return f"splat ({self.element} {text})" if self.lanes else str(text)


I1, I32, I64 = Type("i1"), Type("i32"), Type("i64")


@dataclass(frozen=True)
class Value:
    type: Type
    name: str
    uniform: bool = True  # As far as its operands say.

    def __str__(self) -> str:
        return f"{self.type} {self.name}"


@dataclass
class Callee:
    name: str
    result: Type
    parameters: list[Type]


@dataclass
class Code:
    """Straight-line code over the values that are available to it."""

    rng: random.Random
    declarations: set[str]
    callees: list[Callee]
    pointers: list[tuple[str, str]] = field(default_factory=list)  # Type and name.
    values: list[Value] = field(default_factory=list)
    lines: list[str] = field(default_factory=list)
    count: int = 0
    only_uniform: bool = False
    indexing: float = 0.5  # How likely an index or a shift amount is to be a variable.

    def name(self) -> str:
        self.count += 1
        return f"%v{self.count}"

    def emit(self, kind: Type, text: str, *operands: Value) -> Value:
        value = Value(kind, self.name(), all(x.uniform for x in operands))
        self.lines.append(f"  {value.name} = {text}")
        return value

    def binary(self, op: str, a: Value, b: Value) -> Value:
        return self.emit(a.type, f"{op} {a}, {b.name}", a, b)

    def cast(self, op: str, x: Value, to: Type) -> Value:
        return x if x.type == to else self.emit(to, f"{op} {x} to {to}", x)

    def compare(self, predicate: str, a: Value, b: Value) -> Value:
        op = "fcmp" if a.type.is_float else "icmp"
        return self.emit(a.type.of("i1"), f"{op} {predicate} {a}, {b.name}", a, b)

    def select(self, condition: Value, a: Value, b: Value) -> Value:
        return self.emit(a.type, f"select {condition}, {a}, {b}", condition, a, b)

    def intrinsic(self, name: str, result: Type, *operands: Value) -> Value:
        types = ", ".join(str(x.type) for x in operands)
        self.declarations.add(f"declare {result} @llvm.{name}({types})")
        arguments = ", ".join(map(str, operands))
        return self.emit(result, f"call {result} @llvm.{name}({arguments})", *operands)

    def number(self, kind: Type, number: int) -> Value:
        half = 1 << kind.width - 1
        return Value(kind, kind.splat((number + half) % (2 * half) - half))

    def random_type(self) -> Type:
        rng = self.rng
        element = rng.choice([*FLOATS, "float"]) if rng.random() < 0.3 else f"i{rng.choice(WIDTHS)}"
        lanes = rng.choice([1, 2, 2, 3, 4, 4, 8]) if rng.random() < 0.2 else 0
        return Type(element, lanes if Type(element, lanes).bits <= 512 else 2)

    def constant(self, kind: Type) -> Value:
        rng = self.rng
        if kind.is_float:
            number = rng.choice([0.0, -0.0, 0.5, 1.0, -1.0, 2.0, -4.0, 3.0, 0.375, -96.0, 1024.0])
            return Value(kind, kind.splat(f"0x{struct.pack('>d', number).hex()}"))
        power = 1 << rng.randrange(kind.width)
        choices = [0, 1, -1, power, power - 1, -power, rng.randrange(-20, 70)]
        return self.number(kind, rng.choice([*choices, rng.getrandbits(kind.width)]))

    def any_value(self) -> Value:
        """Recent values are likelier, so that chains of single uses form."""
        values = [x for x in self.values if x.uniform] if self.only_uniform else self.values
        return self.rng.choice(values[-3:] if self.rng.random() < 0.6 else values)

    def without_nan(self, x: Value) -> Value:
        """A NaN's sign and payload are not defined."""
        return self.select(self.compare("uno", x, x), Value(x.type, "zeroinitializer"), x)

    def as_integer(self, x: Value) -> Value:
        return self.cast(
            "bitcast", self.without_nan(x) if x.type.is_float else x, Type(f"i{x.type.bits}")
        )

    def resize(self, x: Value, to: Type) -> Value:
        op = "trunc" if to.width < x.type.width else self.rng.choice(["zext", "sext"])
        return self.cast(op, x, to)

    def convert(self, x: Value, to: Type) -> Value:
        if x.type == to:
            return x
        if x.type.lanes == to.lanes and self.rng.random() < 0.8:
            if not x.type.is_float and not to.is_float:
                return self.resize(x, to)
            if not x.type.is_float:
                return self.cast(self.rng.choice(["sitofp", "uitofp"]), x, to)
            if to.is_float and to.width != x.type.width:
                return self.cast("fpext" if to.width > x.type.width else "fptrunc", x, to)
            if not to.is_float and to.width <= 64:
                name = f"fpto{self.rng.choice('su')}i.sat.{to.suffix}.{x.type.suffix}"
                return self.intrinsic(name, to, x)
        return self.cast("bitcast", self.resize(self.as_integer(x), Type(f"i{to.bits}")), to)

    def operand(self, kind: Type) -> Value:
        if self.rng.random() < 0.25:
            return self.constant(kind)
        for _ in range(4):
            if (x := self.any_value()).type == kind:
                break
        return self.convert(x, kind)

    def below(self, kind: Type, limit: int) -> Value:
        if self.rng.random() >= self.indexing:
            return self.number(kind, self.rng.randrange(limit))
        if limit & limit - 1 == 0:
            return self.binary("and", self.operand(kind), self.number(kind, limit - 1))
        return self.binary("urem", self.operand(kind), self.number(kind, limit))

    def condition(self, kind: Type = I1) -> Value:
        if self.rng.random() < 0.25:
            return self.operand(kind)
        a = self.any_value()
        a = self.convert(a, kind.of(a.type.element))
        predicates = FLOAT_PREDICATES if a.type.is_float else INTEGER_PREDICATES
        return self.compare(self.rng.choice(predicates), a, self.operand(a.type))

    def integer_operation(self, a: Value) -> Value:
        rng, kind = self.rng, a.type
        choice = rng.random()
        if choice < 0.5:
            return self.binary(
                rng.choice("add add sub mul and or xor".split()), a, self.operand(kind)
            )
        if choice < 0.68:
            return self.binary(rng.choice(["shl", "lshr", "ashr"]), a, self.below(kind, kind.width))
        if choice < 0.76 and kind.width > 1:
            b = self.constant(kind) if rng.random() < 0.5 else self.operand(kind)
            is_safe = self.compare(
                "ugt", self.binary("add", b, self.number(kind, 1)), self.number(kind, 1)
            )
            return self.binary(
                rng.choice("udiv sdiv urem srem".split()),
                a,
                self.select(is_safe, b, self.number(kind, 3)),
            )
        name = rng.choice(
            "smin smax umin umax sadd.sat uadd.sat ssub.sat usub.sat"
            " fshl fshr abs ctlz cttz ctpop bitreverse bswap".split()
        )
        if name == "bswap" and kind.width % 16:
            name = "bitreverse"
        if name in ("abs", "ctlz", "cttz"):
            return self.intrinsic(f"{name}.{kind.suffix}", kind, a, Value(I1, "false"))
        count = (
            0 if name in ("ctpop", "bitreverse", "bswap") else 2 if name.startswith("fsh") else 1
        )
        return self.intrinsic(
            f"{name}.{kind.suffix}", kind, a, *[self.operand(kind) for _ in range(count)]
        )

    def float_operation(self, a: Value) -> Value:
        rng, kind = self.rng, a.type
        name = rng.choice(
            "fadd fadd fsub fmul fmul fdiv frem fneg fneg fabs fma fma sqrt floor ceil trunc"
            " rint round minnum maxnum minimum maximum copysign ldexp class".split()
        )
        if name in ("fadd", "fsub", "fmul", "fdiv", "frem"):
            return self.binary(name, a, self.operand(kind))
        if name == "fneg":
            return self.emit(kind, f"fneg {a}", a)
        if name == "class":
            mask = rng.getrandbits(8) << 2 | rng.choice([0, 3])
            return self.intrinsic(
                f"is.fpclass.{kind.suffix}", kind.of("i1"), a, self.number(I32, mask)
            )
        if name == "ldexp":
            exponent = self.resize(self.operand(kind.of("i8")), kind.of("i32"))
            return self.intrinsic(f"ldexp.{kind.suffix}.{exponent.type.suffix}", kind, a, exponent)
        count = 2 if name == "fma" else 1 if name[:3] in ("min", "max", "cop") else 0
        operands = [a, *[self.operand(kind) for _ in range(count)]]
        if count == 1:
            operands = [self.without_nan(x) for x in operands]
        result = self.intrinsic(f"{name}.{kind.suffix}", kind, *operands)
        # Either zero may be the lesser.
        return (
            self.binary("fadd", result, Value(kind, "zeroinitializer")) if "num" in name else result
        )

    def vector_operation(self, a: Value) -> Value:
        rng, kind, element = self.rng, a.type, Type(a.type.element)
        lane = self.below(I32, kind.lanes)
        choice = rng.randrange(3)
        if choice == 0:
            return self.emit(element, f"extractelement {a}, {lane}", a, lane)
        if choice == 1:
            x = self.operand(element)
            return self.emit(kind, f"insertelement {a}, {x}, {lane}", a, x, lane)
        b, lanes = self.operand(kind), rng.choice([2, kind.lanes])
        mask = ", ".join(f"i32 {rng.randrange(2 * kind.lanes)}" for _ in range(lanes))
        return self.emit(
            Type(kind.element, lanes), f"shufflevector {a}, {b}, <{lanes} x i32> <{mask}>", a, b
        )

    def address(self, size: int, alignment: int) -> str:
        kind, base = self.rng.choice(self.pointers)
        steps = self.below(self.rng.choice([I32, I64]), self.rng.choice([2, 4]))
        offset = self.rng.randrange((SLICE // 2 - size) // alignment - 3) * alignment
        first, second = self.name(), self.name()
        self.lines.append(
            f"  {first} = getelementptr inbounds [{alignment} x i8], {kind} {base}, {steps}"
        )
        self.lines.append(f"  {second} = getelementptr inbounds i8, {kind} {first}, i32 {offset}")
        return f"{kind} {second}"

    def memory_operation(self, a: Value) -> Value:
        rng = self.rng
        choice = rng.random()
        if choice < 0.15:
            kind = Type(f"i{rng.choice([8, 16, 32, 32, 64])}")
            x, y, at = self.operand(kind), self.operand(kind), self.address(8, 8)
            order = rng.choice(["monotonic", "seq_cst", 'syncscope("agent") acquire'])
            if rng.random() < 0.8:
                return Value(
                    kind,
                    self.emit(kind, f"atomicrmw {rng.choice(ATOMICS)} {at}, {x} {order}").name,
                    False,
                )
            pair = self.emit(kind, f"cmpxchg {at}, {x}, {y} {order} monotonic")
            return Value(
                kind, self.emit(kind, f"extractvalue {{{kind}, i1}} {pair.name}, 0").name, False
            )
        if choice < 0.2:
            to, source = self.address(40, 1), self.address(40, 1)
            size = self.below(I32, 40)
            kinds = [pointer.rpartition(" ")[0] for pointer in (to, source)]
            spaces = ".".join("p" + (kind[-2] if "(" in kind else "0") for kind in kinds)
            self.declarations.add(
                f"declare void @llvm.memmove.{spaces}.i32({', '.join(kinds)}, i32, i1)"
            )
            self.lines.append(
                f"  call void @llvm.memmove.{spaces}.i32({to}, {source}, {size}, i1 false)"
            )
            return a
        kind = a.type if a.type.width % 8 == 0 and a.type.bits <= 256 else I32
        alignment = rng.choice([1, 2, 4, 4, 8, 16])
        if choice < 0.6:
            x = self.convert(a, kind)
            x = self.without_nan(x) if kind.is_float else x
            self.lines.append(
                f"  store {x}, {self.address(kind.bits // 8, alignment)}, align {alignment}"
            )
            return a
        loaded = self.emit(
            kind, f"load {kind}, {self.address(kind.bits // 8, alignment)}, align {alignment}"
        )
        return Value(kind, loaded.name, False)

    def call(self) -> Value:
        callee = self.rng.choice(self.callees)
        arguments = ", ".join([str(self.operand(kind)) for kind in callee.parameters])
        target = callee.name
        if self.rng.random() < 0.3:
            chosen = self.condition()
            self.lines.append(
                f"  {(target := self.name())} = select {chosen},"
                f" ptr {callee.name}, ptr {callee.name}.twin"
            )
        return Value(
            callee.result,
            self.emit(callee.result, f"call {callee.result} {target}({arguments})").name,
            False,
        )

    def run_of_products(self) -> Value:
        """What unrolling leaves of (k + c) * y + z."""
        k, y, z = (self.operand(I32) for _ in range(3))
        for _ in range(self.rng.randint(2, 5)):
            factor = self.binary("add", k, self.number(I32, self.rng.randrange(-2, 5)))
            product = self.binary("mul", factor, y)
            self.values.append(self.rng.choice([product, self.binary("add", product, z)]))
            z = self.binary("xor", z, self.values[-1]) if self.rng.random() < 0.2 else z
        return self.binary("xor", self.values[-1], self.values[-2])

    def run_of_accesses(self) -> Value:
        """Neighbouring loads and stores, through a pointer that may be one of two."""
        rng = self.rng
        kind = rng.choice([Type("i16"), I32, I32, I64])
        size, result = kind.bits // 8, self.operand(kind)
        first, second = self.address(48, 8), self.address(48, 8)
        space = first.rpartition(" ")[0]
        if second.rpartition(" ")[0] == space:
            condition, chosen = self.condition(), self.name()
            self.lines.append(f"  {chosen} = select {condition}, {first}, {second}")
            first = f"{space} {chosen}"
        stores = rng.choice([0.0, 0.3, 1.0])
        for _ in range(rng.randint(2, 6)):
            at = self.name()
            self.lines.append(f"  {at} = getelementptr {kind}, {first}, i32 {rng.randrange(6)}")
            if rng.random() < stores:
                self.lines.append(f"  store {result}, {space} {at}, align {size}")
                result = self.binary("add", result, self.number(kind, 1))
            else:
                loaded = self.emit(kind, f"load {kind}, {space} {at}, align {size}")
                result = self.binary("sub", loaded, result)
        return Value(kind, result.name, False)

    def step(self) -> None:
        rng = self.rng
        self.only_uniform = rng.random() < 0.25
        a, choice = self.any_value(), rng.random()
        if choice < 0.1:
            result = self.convert(a, self.random_type())
        elif choice < 0.18:
            result = self.select(
                self.condition(rng.choice([I1, a.type.of("i1")])), a, self.operand(a.type)
            )
        elif choice < 0.23:
            result = self.condition(a.type.of("i1"))
        elif choice < 0.36 and self.pointers:
            result = self.memory_operation(a)
        elif choice < 0.39 and self.callees:
            result = self.call()
        elif 0.39 <= choice < 0.41:
            result = self.run_of_products()
        elif 0.41 <= choice < 0.46 and self.pointers:
            result = self.run_of_accesses()
        elif choice < 0.6 and a.type.lanes:
            result = self.vector_operation(a)
        else:
            result = self.float_operation(a) if a.type.is_float else self.integer_operation(a)
        self.values.append(result)
        self.only_uniform = False

    def mix(self, digest: Value, x: Value) -> Value:
        bits = self.as_integer(x)
        for shift in range(0, bits.type.width, 32):
            word = self.resize(self.binary("lshr", bits, self.number(bits.type, shift)), I32)
            digest = self.binary("add", self.binary("mul", digest, self.number(I32, 31)), word)
        return digest
