"""Compiled atomics, with every lane of several waves on one location."""

import numpy as np
import pytest

LANES = 200
TARGETS = "gfx600 gfx700 gfx803 gfx900 gfx90a gfx942 gfx1010 gfx1100 gfx1201".split()
TYPES = {
    "i8": "u1",
    "i16": "u2",
    "i32": "u4",
    "i64": "u8",
    "half": "f2",
    "float": "f4",
    "double": "f8",
}


def signed(x):
    return x.view(x.dtype.str.replace("u", "i"))


# With one operand for all lanes, the old values are those of a serial run, in some order.
STEPS = {
    "xchg": lambda old, x: x,
    "add": lambda old, x: old + x,
    "sub": lambda old, x: old - x,
    "and": lambda old, x: old & x,
    "nand": lambda old, x: ~(old & x),
    "or": lambda old, x: old | x,
    "xor": lambda old, x: old ^ x,
    "max": lambda old, x: np.where(signed(old) > signed(x), old, x),
    "min": lambda old, x: np.where(signed(old) < signed(x), old, x),
    "umax": np.maximum,
    "umin": np.minimum,
    "uinc_wrap": lambda old, x: np.where(old >= x, x - x, old + x // x),
    "udec_wrap": lambda old, x: np.where((old == 0) | (old > x), x, old - x // x),
    "usub_cond": lambda old, x: np.where(old >= x, old - x, old),
    "usub_sat": lambda old, x: np.maximum(old, x) - x,
    "cmpxchg": lambda old, x: np.where(old == 0, x, old),
}
FLOAT_STEPS = {
    "xchg": STEPS["xchg"],
    "fadd": STEPS["add"],
    "fsub": STEPS["sub"],
    "fmax": np.maximum,
    "fmin": np.minimum,
    "fmaximum": np.maximum,
    "fminimum": np.minimum,
}


def kernel(cases, kind, space):
    """Case i works on cell 2i + 1, whose neighbours must not change."""
    size = np.dtype(TYPES[kind]).itemsize * (2 * len(cases) + 1)
    copy = "call void @llvm.memcpy.p{0}.p{1}.i32"
    copy += "(ptr addrspace({0}) {2}, ptr addrspace({1}) {3}, i32 %n, i1 0)"
    fence = 'fence syncscope("workgroup") acq_rel'
    barrier = f"{fence}\ncall void @llvm.amdgcn.s.barrier()\n{fence}"
    home, cells = (3, "@lds") if "local" in space else (1, "%cells")
    pointer = 0 if "flat" in space else home
    lines = [
        "%id = call i32 @llvm.amdgcn.workitem.id.x()",
        "%first = icmp eq i32 %id, 0",
        f"%n = select i1 %first, i32 {size}, i32 0",
    ]
    if home == 3:
        lines += [copy.format(3, 1, "@lds", "%cells"), barrier]
    lines.append(
        f"%cast = {'bitcast' if pointer == home else 'addrspacecast'}"
        f" ptr addrspace({home}) {cells} to ptr addrspace({pointer})"
    )
    # Through an integer, the optimizer cannot tell where a flat pointer points.
    lines.append(f"%bits = ptrtoint ptr addrspace({pointer}) %cast to i64")
    lines.append("%group = call i32 @llvm.amdgcn.workgroup.id.x()")
    lines += ["%zero = zext i32 %group to i64", "%same = xor i64 %bits, %zero"]
    lines.append(f"%base = inttoptr i64 %same to ptr addrspace({pointer})")
    for i, (op, _) in enumerate(cases):
        at, order = f"ptr addrspace({pointer}) %p{i}", 'syncscope("agent") monotonic'
        lines.append(
            f"%p{i} = getelementptr inbounds {kind},"
            f" ptr addrspace({pointer}) %base, i32 {2 * i + 1}"
        )
        if op == "cmpxchg":
            lines.append(f"%c{i} = cmpxchg {at}, {kind} 0, {kind} %x {order} monotonic")
            lines.append(f"%o{i} = extractvalue {{{kind}, i1}} %c{i}, 0")
        else:
            lines.append(
                f"%o{i} = atomicrmw {op} {at}, {kind} %x {order},"
                " !amdgpu.no.fine.grained.memory !{}"
            )
        lines.append(
            f"%q{i} = getelementptr [{LANES} x {kind}], ptr addrspace(1) %olds, i32 {i}, i32 %id"
        )
        lines.append(f"store {kind} %o{i}, ptr addrspace(1) %q{i}")
    if home == 3:
        lines += [barrier, copy.format(1, 3, "%cells", "@lds")]
    return "\n".join(
        [f"@lds = addrspace(3) global [{size} x i8] poison, align 8"]
        + [
            f"define amdgpu_kernel void @k(ptr addrspace(1) %cells,"
            f" ptr addrspace(1) %olds, {kind} %x) {{"
        ]
        + [*lines, "ret void", "}"]
    )


@pytest.mark.parametrize("space", ["global", "local", "flat global", "flat local"])
@pytest.mark.parametrize("target", TARGETS)
def test_every_operation_under_contention(work, target, space):
    if target == "gfx600" and "flat" in space:
        module = work.write("flat.ll", kernel([("add", 0)], "i32", space))
        message = work.wavekiln("compile", module, "--target", target, status=1).stderr
        assert "gfx600 has no flat addressing" in message
        return
    for kind, code in TYPES.items():
        steps = FLOAT_STEPS if code[0] == "f" else STEPS
        # Zero, below the operand, above it, and with the sign bit set.
        cases = [(op, start) for op in steps for start in (0, 3, 100, -5)]
        x, cells = np.array([7], code), np.full(2 * len(cases) + 1, 55, code)
        cells[1::2] = np.array([start for _, start in cases]).astype(code)
        olds = np.zeros((len(cases), LANES), code)
        got_cells, got_olds = work.run(
            kernel(cases, kind, space), cells, olds, f"hex:{x.tobytes().hex()}",
            grid=LANES, device="sim",
            options=["--target", target, "--block", LANES, "--verify"],
        )  # fmt: skip
        for i, op in enumerate(steps):
            cell = cells[1::2][4 * i : 4 * i + 4]
            for lane in range(LANES):
                olds[4 * i : 4 * i + 4, lane] = cell
                cell[:] = steps[op](cell, x)
        np.testing.assert_array_equal(got_cells, cells, kind)
        np.testing.assert_array_equal(np.sort(got_olds), np.sort(olds), kind)
