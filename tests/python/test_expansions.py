"""An intrinsic that becomes plain operations gives what its instruction gives in llc's code."""

import numpy as np
import pytest

ITEMS = 256
WORDS, FLOATS = ["i32"] * 3, ["float"] * 3
SWITCHES = ["i1 false", "i1 true"]

# The processor, the result, the name, and the arguments: types to load, or constants.
CALLS = [
    *(("gfx942", "i32", name, WORDS) for name in "sad.u8 sad.hi.u8 sad.u16 msad.u8 lerp".split()),
    *(
        ("gfx942", "i32", f"{sign}dot{count}", [kind, kind, "i32", clamp])
        for sign in "su"
        for count, kind in [(2, "<2 x i16>"), (4, "i32"), (8, "i32")]
        for clamp in SWITCHES
    ),
    ("gfx1100", "i32", "sudot4", ["i1 true", "i32", "i1 false", "i32", "i32", "i1 true"]),
    ("gfx1100", "i32", "sudot8", ["i1 false", "i32", "i1 true", "i32", "i32", "i1 false"]),
    *(("gfx942", "<2 x i16>", f"cvt.pk.{kind}", WORDS[:2]) for kind in ("i16", "u16")),
    ("gfx942", "float", "cvt.off.f32.i4", ["i32"]),
    ("gfx942", "float", "fmul.legacy", FLOATS[:2]),
    ("gfx1100", "float", "fma.legacy", FLOATS),
    *(("gfx942", "i32", f"mulhi.{kind}", WORDS[:2]) for kind in ("i24", "u24")),
    *(("gfx942", "i64", f"mul.{kind}.i64", WORDS[:2]) for kind in ("i24", "u24")),
]


def kernel(result, name, arguments):
    """Each work-item has 64 bytes. They hold its arguments, and then its result."""
    lines = [
        "define amdgpu_kernel void @k(ptr addrspace(1) %data) {",
        "%id = call i32 @llvm.amdgcn.workitem.id.x()",
        "%own = getelementptr [64 x i8], ptr addrspace(1) %data, i32 %id",
    ]
    operands = list(arguments)
    for i, kind in enumerate(arguments):
        if kind not in SWITCHES:
            lines.append(f"%p{i} = getelementptr i64, ptr addrspace(1) %own, i32 {i}")
            lines.append(f"%x{i} = load {kind}, ptr addrspace(1) %p{i}")
            operands[i] = f"{kind} %x{i}"
    lines.append(f"%result = call {result} @llvm.amdgcn.{name}({', '.join(operands)})")
    return "\n".join([*lines, f"store {result} %result, ptr addrspace(1) %own", "ret void }"])


@pytest.mark.parametrize("target, result, name, arguments", CALLS, ids=[c[2] for c in CALLS])
def test_it_agrees_with_the_instruction(work, target, result, name, arguments):
    chance = np.random.default_rng(0)
    if "float" in arguments:
        # With ties and zeros, and infinity as a factor.
        choices = [0.0, -0.0, 1.5, -1.5, 0.3, -7.0, 1e30]
        data = chance.choice(choices, (ITEMS, 16)).astype(np.float32)
        data[::9, 0] = np.inf
    else:
        # Mostly the bytes that make sums overflow and masks apply.
        data = chance.choice([0, 0, 0xFF, 0xFF, 0x7F, 0x80, 1, 0x5A], (ITEMS, 64)).astype(np.uint8)
    source = work.write("k.ll", kernel(result, name, arguments))
    launch = {"grid": ITEMS, "options": ["--block", ITEMS]}
    [expected] = work.run(work.compile_with_llc(source, target), data, device="sim", **launch)
    [actual] = work.run(source, data, **launch)
    assert actual.tobytes() == expected.tobytes() != data.tobytes()
