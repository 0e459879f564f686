"""Seeded OpenCL kernels with the loops, exits, copies and addresses that the optimizer rewrites."""

import random

LANES = 8
SLICE = 256  # Words of each buffer that a lane may touch.

HEAD = f"""
typedef struct {{ uint w[3]; uchar b[4]; ulong q; }} Record;

static uint search(global uint *p, uint key, int n) {{
  for (int i = 0; i < n; ++i) {{
    uint here = p[i];
    if ((here & 3) == (key & 3)) return here + i;
  }}
  return key;
}}

kernel void k(global uint *restrict first, global uint *restrict second, int n, int stride) {{
  uint id = __builtin_amdgcn_workitem_id_x();
  global uint *p = first + {SLICE} * id + {SLICE // 2}, *q = second + {SLICE} * id + {SLICE // 2};
  global uint *either = id & 1 ? p : q;
  uint a = p[0], b = q[1], c = id, t[4] = {{1, 2, 3, id}};
  Record r = {{{{a, b, 7}}, {{1, 2, 3, 4}}, 9}}, s = r;
"""
TAIL = """
end:
  p[-1] = a + 3 * b + 5 * c + t[0] + 7 * t[1] + 9 * t[2] + 11 * t[3];
  *(global Record *)(q + 96) = r;
  *(global Record *)(q + 104) = s;
}
"""


class Program:
    def __init__(self, seed):
        self.rng = random.Random(seed)
        self.counters = []  # Each stays within 0 to 7.

    def pick(self, *choices):
        choice = self.rng.choice(choices)
        return choice() if callable(choice) else choice

    def small(self):
        return self.pick(*self.counters * 2, "0", "1", "3", "n")

    def index(self):
        wide = self.pick("", "", "(long)")
        return self.pick(
            self.small,
            lambda: f"{wide}{self.small()} * stride + {self.small()}",
            lambda: f"{self.small()} - {wide}{self.small()} * 4",
            lambda: f"({wide}{self.small()} + {self.small()}) * stride",
            lambda: f"(uint){self.small()} * 2u",
        )

    def place(self):
        return self.pick(
            "a", "b", "c",
            lambda: f"{self.pick('p', 'q', 'p', 'q', 'either')}[{self.index()}]",
            lambda: f"{self.pick('p', 'q')}[{self.index()}]",
            lambda: f"t[{self.small()} & 3]",
            lambda: f"{self.pick('r', 's')}.{self.pick('w[0]', 'w[2]', 'b[1]', 'b[3]', 'q')}",
            lambda: f"((uchar *)&{self.pick('r', 's')})[{self.rng.randrange(24)}]",
            lambda: f"((ushort *)&r.q)[{self.rng.randrange(4)}]",
        )  # fmt: skip

    def value(self, depth=2):
        if depth == 0:
            return "(uint)" + self.pick(self.place, self.place, self.small, "0xff00", "255")
        x, y = self.value(depth - 1), self.value(self.rng.randrange(depth))
        return self.pick(
            f"({x} {self.pick(*'+-*^&|')} {y})",
            f"({x} {self.pick(*'+-*^&|')} {y})",
            f"({x} >> 8 {self.pick('', '<< 8')})",
            lambda: f"({self.condition(0)} ? {x} : {y})",
            lambda: f"search(q, {x}, {self.small()})",
        )

    def condition(self, depth=1):
        if depth == 0:
            return self.pick("(a & 1)", "(b > c)", "(n == 5)", lambda: f"({self.value(0)} & 2)")
        return f"({self.condition(0)} {self.pick('&&', '||', '!=')} {self.condition(0)})"

    def loop(self, depth):
        i = f"i{len(self.counters)}"
        bound = self.pick("2", "3", "7", "n", "n", "(int)(id & 3)", *self.counters)
        head = self.pick(
            f"for (int {i} = 0; {i} < {bound}; ++{i})",
            f"for (long {i} = 0; {i} != {bound}; ++{i})",
            f"for (int {i} = {bound}; {i} > 0; {i} -= 2)",
        )
        self.counters.append(i)
        body = self.block(depth - 1)
        self.counters.pop()
        return f"{head} {body}"

    def reduction(self):
        bound = self.pick("n * 3", "n", "32", "24", "(int)(id * 3)", "n - 4", "21")
        start = self.pick("0", "1", "n")
        kind, step = self.pick("int", "long"), self.pick(1, 1, 2)
        head = self.pick(
            f"for ({kind} j = {start}; j {self.pick('<', '<=')} {bound}; j += {step})",
            f"for ({kind} j = {bound}; j {self.pick('>', '>=')} {start}; --j)",
            f"for ({kind} j = -2; j != n * 4; ++j)",
        )
        index = self.pick("j", "j * 2 + 1", "j * (stride % 3)", "-j")
        carried = self.pick("b", "old")
        return f"{head} {{ uint old = a; a = a * 3 + p[{index}] + b; b = {carried}; }}"

    def copy(self):
        size = self.rng.randint(1, 12)
        to, source = (f"(uchar *)&{x} + {self.rng.randrange(12)}" for x in self.pick("rs", "sr"))
        return self.pick(
            f"__builtin_memcpy({to}, {source}, {size});",
            f"for (int j = 0; j < {size}; ++j) ({to})[j] = ({source})[j];",
            "s = r;",
        )

    def statement(self, depth):
        def update():
            return f"{self.place()} {self.pick('=', '+=', '^=')} {self.value()};"

        def leave():
            ways = ["break", "continue"] * 2 if self.counters else []
            return f"if ({self.condition()} && (c & 4)) {self.pick('goto end', *ways)};"

        if depth == 0:
            return self.pick(*[update] * 4, self.copy, self.reduction, leave)
        return self.pick(
            update,
            lambda: self.loop(depth),
            lambda: self.loop(depth),
            lambda: f"if ({self.condition()}) {self.block(depth - 1)} else {self.block(0)}",
        )

    def block(self, depth):
        statements = (self.statement(depth) for _ in range(self.rng.randint(1, 3)))
        # A variable of its own makes clang leave the block through a switch.
        return f"{{ uint own = {self.value(0)};\n" + "\n".join(statements) + "\nc += own; }"


def source(seed):
    program = Program(seed)
    return HEAD + "\n".join(program.statement(1 + i % 3) for i in range(4)) + TAIL
