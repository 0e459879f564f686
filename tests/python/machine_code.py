"""Code objects for the simulator's tests, made by LLVM's tools unless they say otherwise."""

from harness import LLVM

TRIPLE = "amdgcn-amd-amdhsa"

KERNEL = """
.text
.globl k
.p2align 8
.type k,@function
k:
  s_load_dwordx2 s[2:3], s[0:1], 0
  v_lshlrev_b32 v1, 2, v0
  s_waitcnt lgkmcnt(0)
{body}
  s_endpgm
.rodata
.p2align 6
.amdhsa_kernel k
{directives}
.end_amdhsa_kernel
.amdgpu_metadata
amdhsa.version: [1, 2]
amdhsa.kernels:
  - .name: k
    .symbol: k.kd
    .kernarg_segment_size: 8
    .kernarg_segment_align: 8
    .group_segment_fixed_size: 512
    .private_segment_fixed_size: 0
    .wavefront_size: {wave_size}
    .sgpr_count: 16
    .vgpr_count: 8
    .max_flat_workgroup_size: 128
    .args:
      - {{.offset: 0, .size: 8, .value_kind: global_buffer, .address_space: global}}
.end_amdgpu_metadata
"""


def split_target(target):
    """Takes `gfx1100` or `gfx1100/64`, and gives the chip, its generation and the wave size."""
    chip, _, lanes = target.partition("/")
    generation = int(chip[3:-2])
    return chip, generation, int(lanes or (32 if generation >= 10 else 64))


def link(work):
    work.call(LLVM / "ld.lld", "-shared", "k.o", "-o", "k.hsaco")
    return work.folder / "k.hsaco"


def assemble(work, target, body, **descriptor):
    """A kernel `k` whose body starts with its buffer in s[2:3] and four times its id in v1."""
    chip, generation, wave_size = split_target(target)
    descriptor = {
        "next_free_vgpr": 8,
        "next_free_sgpr": 16,
        "group_segment_fixed_size": 512,
        "user_sgpr_kernarg_segment_ptr": 1,
        **({"accum_offset": 8} if chip in ("gfx90a", "gfx942", "gfx950") else {}),
        **({"wavefront_size32": int(wave_size == 32)} if generation >= 10 else {}),
        **({"user_sgpr_count": 15} if chip == "gfx1100" else {}),
        **descriptor,
    }
    directives = "\n".join(f".amdhsa_{name} {value}" for name, value in descriptor.items())
    work.write("k.s", KERNEL.format(body=body, directives=directives, wave_size=wave_size))
    options = [f"-triple={TRIPLE}", f"-mcpu={chip}", f"-mattr=+wavefrontsize{wave_size}"]
    work.call(LLVM / "llvm-mc", *options, "-filetype=obj", "k.s", "-o", "k.o")
    return link(work)


def compile_with_llc(work, target, text, *options):
    chip, _, wave_size = split_target(target)
    work.write("k.ll", text)
    options += (f"-mtriple={TRIPLE}", f"-mcpu={chip}", f"-mattr=+wavefrontsize{wave_size}")
    work.call(LLVM / "llc", *options, "-filetype=obj", "k.ll", "-o", "k.o")
    return link(work)


def compile_with_ours(work, target, text):
    chip, _, lanes = split_target(target)
    options = ["--target", chip, f"--features=+wavefrontsize{lanes}", "--verify"]
    work.wavekiln("compile", work.write("k.ll", text), *options, "-o", "k.hsaco")
    return work.folder / "k.hsaco"


COMPILERS = [compile_with_llc, compile_with_ours]
