"""The number of threads changes neither the bytes nor the error."""

import pytest

KERNELS = 60  # With their callees, enough that every stage is shared out.


def kernel(i):
    """Each brings types, a signature and assembly that no other has, and names later globals."""
    shape = f"{{ i32, [{i + 1} x i16] }}"
    steps = "".join(f"  %x{n + 1} = udiv i32 %x{n}, {n + i + 3}\n" for n in range(i * 7 % 150))
    return f"""
define amdgpu_kernel void @k{i}(ptr addrspace(1) %p) {{ ; a brace in a comment: }}
  %at = getelementptr {shape}, ptr addrspace(1) %p, i32 1
  %pair = load {shape}, ptr addrspace(1) %at, !nontemporal !{{i32 1}}
  %x0 = call i32 @middle{i % 7}(i32 {i})
{steps}  %y = call i32 @first{i}({shape} %pair)
  %z = call i32 asm "v_add_nc_u32 $0, {i}, $1 ; }}", "=v,v"(i32 %x{i * 7 % 150})
  %sum = add i32 %y, %z
  store i32 %sum, ptr addrspace(1) @total
  ret void
}}
define internal i32 @first{i}({shape} %pair) noinline {{
  %x = extractvalue {shape} %pair, 0
  ret i32 %x
}}"""


def callee(i):
    return f"""
define internal i32 @middle{i}(i32 %x) {{
  %y = call i32 @leaf(i32 %x)
  %z = mul i32 %y, {i + 2}
  ret i32 %z
}}"""


MODULE = (
    'target triple = "amdgcn-amd-amdhsa"\n@total = addrspace(1) global i32 0'
    + "".join([*map(kernel, range(KERNELS)), *map(callee, range(7))])
    + """
define internal i32 @leaf(i32 %x) {
  %y = atomicrmw add ptr addrspace(1) @total, i32 %x monotonic
  ret i32 %y
}
"""
)


def compile_with(work, module, threads, *options, **checks):
    words = ["compile", module, "--target", "gfx1100", "-j", threads, *options, "-o", "out"]
    return work.wavekiln(*words, **checks)


@pytest.mark.parametrize("emit", ["hsaco", "llvm"])
@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_threads_do_not_change_the_bytes(work, emit, level):
    outputs = set()
    for module in (work.write("many.ll", MODULE), work.assemble(MODULE)):
        for threads in (1, 2, 3, 8):
            compile_with(work, module, threads, level, "--emit", emit)
            outputs.add((work.folder / "out").read_bytes())
    assert len(outputs) == 1


@pytest.mark.parametrize(
    "mistake, message",
    [
        ("%sum = plus i32 %y, %z", "expected an instruction"),
        ("%sum = call i32 @nobody()", "'@nobody' is not defined"),
        ("%sum = add i32 %y, %z, !note !7", "'!7' is not defined"),
        ("%sum = add i32 %sum, %z", "not defined on every path"),
        ("%sum = add i32 %y, {", "expected a value"),
        ("%sum = add i32 %y, }", "expected a value"),
        ('%sum = add i32 %y, "', "expected a value"),
    ],
)
def test_threads_report_the_first_mistake(work, mistake, message):
    right = "%sum = add i32 %y, %z"
    *before, after = MODULE.split(right, 20)
    start = right.join(before)
    module = work.write("wrong.ll", start + mistake + after.replace(right, mistake))
    for threads in (1, 4):
        first_line = compile_with(work, module, threads, status=1).stderr.splitlines()[0]
        assert f"wrong.ll:{start.count(chr(10)) + 1}:" in first_line and message in first_line
