"""Bitcode gives what its text gives, from each version of LLVM, and damage is refused."""

import random

import numpy as np
import pytest
import wavekiln

from harness import DEVICE_LIBRARIES, LLVM, PROJECT

RARE_RECORDS = (PROJECT / "tests/inputs/rare-records.ll").read_text()

KERNEL = """
struct Sample { char tag; float values[3]; };
constant struct Sample kSamples[2] = {{1, {1, 2, 3}}, {2, {4, 5, 6}}};
__attribute__((noinline)) float pick(struct Sample s, int i) { return s.values[i % 3] * s.tag; }
kernel void k(global float* x, global int* count) {
  local float shared[64];
  const int i = get_global_id(0);
  shared[i] = sin(x[i]) + pick(kSamples[i % 2], i);
  barrier(CLK_LOCAL_MEM_FENCE);
  x[i] = shared[63 - i];
  atomic_add(count, i);
}"""

OUT_OF_BOUNDS = "kernel void k(global int* p) {\n  p[0] = 1;\n  p[1000] = 2;\n}\n"
TOO_NEW = "kernel void k(global long* p) {\n\n  *p = __builtin_amdgcn_s_memrealtime();\n}\n"


@pytest.mark.parametrize(
    "text",
    [RARE_RECORDS, *(path.read_text() for path in sorted(PROJECT.glob("examples/*.ll")))],
    ids=lambda text: str(len(text)),
)
def test_bitcode_is_read_as_its_text(work, text):
    printed = work.wavekiln("print", work.write("a.ll", text)).stdout
    assert "define" in printed and work.wavekiln("print", work.assemble(text)).stdout == printed


@pytest.mark.parametrize("version", [14, 16, 19, 22])
def test_each_clang_s_bitcode_runs(work, version):
    module = work.opencl(KERNEL, "-g", "-mcpu=gfx1030", version=version)
    x, i = np.linspace(-4, 4, 64, dtype=np.float32), np.arange(64)
    options = ["--link", DEVICE_LIBRARIES]
    y, count = work.run(module, x, np.zeros(1, np.int32), grid=64, options=options, device="sim")
    np.testing.assert_allclose(y[::-1], np.sin(x) + (i % 3 + 1 + i % 2 * 3) * (i % 2 + 1), 1e-6)
    assert count[0] == i.sum()


@pytest.mark.parametrize("form", [[], ["-S"]])
def test_clang_14_s_hidden_arguments_are_those_of_version_4(work, form):
    source = "kernel void k(global long* p) {"
    source += " *p = *(constant long*)__builtin_amdgcn_implicitarg_ptr(); }"
    module, launch = work.opencl(source, *form, version=14), {"options": ["--offset", 9]}
    assert work.run(module, np.zeros(1, np.int64), device="sim", **launch)[0] == 9


@pytest.mark.parametrize("version, form", [(14, []), (22, []), (22, ["-S"])])
def test_a_diagnostic_gives_the_source_line(work, version, form):
    module = work.opencl(TOO_NEW, "-g", "-mcpu=gfx900", *form, version=version)
    errors = work.wavekiln("compile", module, "--target", "gfx600", status=1).stderr
    assert "note: this comes from kernel.cl:3:8\n" in errors


@pytest.mark.parametrize("device", ["sim", "interp"])
def test_a_fault_gives_the_source_line(work, device):
    launch = ["--kernel", "k", "--grid", 1, "--device", device, "out:p.bin:16"]
    result = work.wavekiln("run", work.opencl(OUT_OF_BOUNDS, "-g"), *launch, status=3)
    assert "note: this comes from kernel.cl:3:11\n" in result.stderr


def test_an_unknown_record_names_the_producer(work):
    bitcode = work.assemble("").read_bytes()
    # The identification block ends at its length in words; the module's id is 8 bits after that.
    start = 12 + 4 * int.from_bytes(bitcode[8:12], "little")
    work.write("new.bc", bitcode[:start] + bytes([1 | 63 << 2]) + bitcode[start + 1 :])
    assert "block 63 is unknown; 'LLVM22." in work.wavekiln("check", "new.bc", status=1).stderr


@pytest.mark.parametrize(
    "text, message",
    [
        ("@a = thread_local global i8 0", "thread-local"),
        ("define void @f(<vscale x 2 x i8> %v) { ret void }", "scalable"),
        ("define void @f(ptr %p) { %x = va_arg ptr %p, i32 ret void }", "va_arg"),
        ("@a = global " + "{" * 300 + "i8" + "}" * 300 + " undef", "limit of 256"),
    ],
    ids=lambda text: text[:12],
)
def test_what_text_may_not_hold_is_refused(work, text, message):
    assert message in work.wavekiln("check", work.assemble(text), status=1).stderr


def test_two_modules_in_one_file_are_refused(work):
    work.call(LLVM / "llvm-cat", "-b", work.assemble(""), "module.bc", "-o", "two.bc")
    assert "more than one module" in work.wavekiln("check", "two.bc", status=1).stderr


def test_damage_is_refused_or_harmless(work):
    bitcode, chance, refused = work.assemble(RARE_RECORDS).read_bytes(), random.Random(1), 0
    for _ in range(3000):
        damaged = bytearray(bitcode[: chance.choice([len(bitcode)] * 9 + [chance.randrange(999)])])
        if damaged:
            damaged[chance.randrange(len(damaged))] ^= 1 << chance.randrange(8)
        try:
            wavekiln.compile(bytes(damaged), target="gfx942", emit="llvm", optimize=False)
        except wavekiln.Error as error:
            assert "internal error" not in str(error)
            refused += 1
    assert 0 < refused < 3000
