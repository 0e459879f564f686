"""Random control flow, irreducible too, around the random code of `programs`."""

import random

from programs import GROUP, I32, SLICE, Callee, Code, Value

FUEL = 6  # Backward branches that a work-item may take.


def random_graph(rng: random.Random, size: int) -> list[list[int]]:
    """Each block's successors. The first one is always later, and the last block ends."""
    loopiness = rng.choice([0.0, 0.2, 0.4])
    graph = []
    for block in range(size - 1):
        successors = [min(block + rng.choice([1, 1, 1, 2]), size - 1)]
        for _ in range(rng.choice([0, 1, 1, 1, 1, 1, 3, 9])):
            backward = block > 0 and rng.random() < loopiness
            successors.append(
                rng.randint(max(1, block - 4), block)
                if backward
                else min(block + rng.randint(1, 5), size - 1)
            )
        graph.append(successors)
    return [*graph, []]


def dominators(graph: list[list[int]]) -> list[set[int]]:
    """An unreachable block keeps all the blocks."""
    found = [{0}] + [set(range(len(graph))) for _ in graph[1:]]
    for _ in graph:
        for block, successors in enumerate(graph):
            for successor in successors:
                found[successor] &= found[block] | {successor}
    return found


def branch(code: Code, block: int, successors: list[int], fuel: Value, divergence: float) -> Value:
    """Ends a block, and returns the fuel that is left."""
    code.only_uniform = code.rng.random() >= divergence
    has_fuel = code.compare("sgt", fuel, code.number(I32, 0))
    loops = min(successors) <= block
    left = code.binary("sub", fuel, code.number(I32, int(loops)))
    labels = [f"label %b{successor}" for successor in successors]
    if len(successors) == 1:
        code.lines.append(f"  br {labels[0]}")
    elif len(successors) == 2:
        taken = has_fuel if loops and code.rng.random() < 0.3 else code.condition()
        taken = code.binary("and", taken, has_fuel) if loops and taken != has_fuel else taken
        if code.rng.random() < 0.5:
            taken = code.binary("xor", taken, Value(taken.type, "true"))
        else:
            labels.reverse()
        code.lines.append(f"  br {taken}, {', '.join(labels)}")
    else:
        case = code.select(has_fuel, code.below(I32, 16), code.number(I32, 99))
        numbers = code.rng.sample(range(16), len(labels) - 1)
        cases = " ".join(f"i32 {number}, {label}" for number, label in zip(numbers, labels[1:]))
        code.lines.append(f"  switch {case}, {labels[0]} [{cases}]")
    code.only_uniform = False
    return left


def body(code: Code, size: int, steps: int) -> Value:
    """Appends `size` blocks to the entry code, and returns a digest of what they compute."""
    rng = code.rng
    graph = random_graph(rng, size)
    above = dominators(graph)
    divergence = rng.choice([0.0, 0.3, 0.7, 1.0])
    # The fuel, the digest, then variables: each block has a phi for each.
    first = [code.number(I32, FUEL), code.number(I32, 0)] + [
        code.any_value() for _ in range(rng.randrange(5))
    ]
    entry_values = code.values
    defined: list[list[Value]] = []
    outgoing: list[list[Value]] = []
    phis: list[tuple[int, int, int, Value]] = []
    for block, successors in enumerate(graph):
        variables = first
        if block > 0:
            code.lines.append(f"b{block}:")
            variables = [Value(x.type, code.name(), x.uniform) for x in first]
            for index, phi in enumerate(variables):
                phis.append((len(code.lines), block, index, phi))
                code.lines.append("")
        inherited = [x for other in range(block) if other in above[block] for x in defined[other]]
        code.values = entry_values + inherited + variables[2:]
        start = len(entry_values) + len(inherited)
        for _ in range(rng.randint(0, steps)):
            code.step()
        digest = variables[1]
        for x in code.values[start:] + rng.sample(code.values, 2):
            if rng.random() < 0.4:
                digest = code.mix(digest, x)
        defined.append(code.values[start:])
        updated = [
            Value(x.type, code.operand(x.type).name) if rng.random() < 0.5 else x
            for x in variables[2:]
        ]
        fuel = branch(code, block, successors, variables[0], divergence) if successors else digest
        outgoing.append([fuel, digest, *updated])
    for line, block, index, phi in phis:
        edges = [
            source for source, successors in enumerate(graph) for to in successors if to == block
        ]
        inputs = ", ".join(f"[{outgoing[source][index].name}, %b{source}]" for source in edges)
        code.lines[line] = f"  {phi.name} = " + (
            f"phi {phi.type} {inputs}" if edges else f"freeze {phi.type} zeroinitializer"
        )
    return digest


def function(rng: random.Random, declarations: set[str], callees: list[Callee]) -> str:
    """Adds a callee, and a twin of it for calls through a pointer."""
    code = Code(rng, declarations, list(callees))
    parameters = [I32] + [code.random_type() for _ in range(rng.choice([1, 3, 20]))]
    callee = Callee(f"@f{len(callees)}", code.random_type(), parameters)
    code.values = [Value(kind, f"%p{i}", False) for i, kind in enumerate(parameters)]
    header = ", ".join(map(str, code.values))
    code.values += [code.constant(I32), code.constant(I32)]
    result = code.convert(body(code, rng.randint(1, 5), 6), callee.result)
    callees.append(callee)
    lines = "\n".join(code.lines)
    inlining = rng.choice(["", "noinline", "noinline"])
    return (
        f"define internal {callee.result} {callee.name}({header}) {inlining} {{"
        f"\nb0:\n{lines}\n  ret {result}\n}}\n"
        f"define internal {callee.result} {callee.name}.twin({header}) {{"
        f"\n  ret {code.constant(callee.result)}\n}}\n"
    )


ENTRY = f"""
@lds = internal addrspace(3) global [{GROUP} x [{SLICE // 2} x i8]] poison, align 16
declare i32 @llvm.amdgcn.workitem.id.x()
declare void @llvm.memcpy.p3.p1.i32(ptr addrspace(3), ptr addrspace(1), i32, i1)
declare void @llvm.memcpy.p5.p1.i32(ptr addrspace(5), ptr addrspace(1), i32, i1)
define amdgpu_kernel void @fuzz(ptr addrspace(1) %ins, ptr addrspace(1) %outs, i32 %u) #0 {{
b0:
  %private = alloca [{SLICE // 2} x i8], align 16, addrspace(5)
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %in = getelementptr [{SLICE} x i8], ptr addrspace(1) %ins, i32 %id
  %out = getelementptr [{SLICE} x i8], ptr addrspace(1) %outs, i32 %id
  %local = getelementptr [{SLICE // 2} x i8], ptr addrspace(3) @lds, i32 %id
  %digest = getelementptr i8, ptr addrspace(1) %out, i32 {SLICE - 4}
"""


def module(seed: int, has_flat: bool) -> str:
    rng = random.Random(seed)
    declarations: set[str] = set()
    callees: list[Callee] = []
    functions = [function(rng, declarations, callees) for _ in range(rng.choice([0, 0, 0, 1, 2]))]
    code = Code(rng, declarations, callees, [("ptr addrspace(1)", "%out")])
    code.indexing = rng.choice([0.0, 0.05, 0.5, 0.5])
    for space, name in ((3, "%local"), (5, "%private")):
        if rng.random() < 0.5:
            continue
        code.pointers.append((f"ptr addrspace({space})", name))
        code.lines.append(
            f"  call void @llvm.memcpy.p{space}.p1.i32(ptr addrspace({space}) align 16 {name},"
            f" ptr addrspace(1) align 16 %in, i32 {SLICE // 2}, i1 false)"
        )
    for pointer, name in list(code.pointers):
        if rng.random() < 0.3 and has_flat:
            code.lines.append(f"  {name}.flat = addrspacecast {pointer} {name} to ptr")
            code.pointers.append(("ptr", f"{name}.flat"))
    code.values = [Value(I32, "%u"), Value(I32, "%id", False)]
    for offset in range(0, SLICE - 63, 64):
        kind, uniform = code.random_type(), rng.random() < 0.4
        kind = kind if kind.width % 8 == 0 else I32
        at, base = code.name(), "%ins" if uniform else "%in"
        code.lines.append(f"  {at} = getelementptr i8, ptr addrspace(1) {base}, i32 {offset}")
        code.values.append(
            Value(
                kind, code.emit(kind, f"load {kind}, ptr addrspace(1) {at}, align 16").name, uniform
            )
        )
    digest = body(code, rng.choice([1, 3, 6, 10, 16]), rng.choice([2, 6, 15]))
    code.lines += [f"  store {digest}, ptr addrspace(1) %digest", "  ret void", "}"]
    attributes = f'attributes #0 = {{ "amdgpu-flat-work-group-size"="1,{GROUP}" }}\n'
    return "\n".join([*functions, ENTRY, *code.lines, *sorted(declarations), attributes])
