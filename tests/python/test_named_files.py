"""The four back-end tests of LLVM that name what this compiler must do, in old and new syntax."""

import re

import numpy as np
import pytest

from harness import LLVM, LLVM_TESTS, needs_llvm_tests

pytestmark = [
    needs_llvm_tests,
    pytest.mark.parametrize("version", [11, 21]),
    pytest.mark.parametrize("name", ["llvm.amdgcn.atomic.dec", "bitreverse", "s_movk_i32", "or3"]),
]

COUNTED = re.compile(
    r"^\t(?!s_(?:nop|wait|delay_alu|clause|sendmsg|code_end))(?:[sv]|ds|flat|global|buffer)_", re.M
)


def configurations(path):
    """The triple, processor and features of each RUN line."""

    def option(line, name, default):
        return (re.findall(rf"-{name}=(\S+)", line) or [default])[0]

    lines = re.findall(r"RUN:.*", path.read_text())
    return sorted(
        {
            (
                option(x, "mtriple", "amdgcn"),
                option(x, "mcpu", "tahiti"),
                ",".join(re.findall(r"-mattr=(\S+)", x)),
            )
            for x in lines
        }
    )


def test_the_code_is_as_short_as_llcs(work, version, name):
    path = LLVM_TESTS / f"named/llvm-{version}/{name}.ll"
    for triple, cpu, features in configurations(path):
        ours = work.wavekiln(
            "compile", path, "--target", cpu, "--features", features, "--emit", "asm"
        )
        llc = work.call(
            LLVM / "llc",
            path,
            f"-mtriple={triple}",
            f"-mcpu={cpu}",
            f"-mattr={features}",
            "-o",
            "-",
        )
        assert 0 < len(COUNTED.findall(ours.stdout)) <= 1.05 * len(COUNTED.findall(llc.stdout)), cpu


def with_kernels(text):
    """Makes each shader a function, and adds a kernel that calls it on loaded values."""
    for result, name, parameters in re.findall(r"define amdgpu_ps (\w+) @(\w+)\((.*)\)", text):
        arguments = [
            f"{p.rpartition(' ')[0]} %{'u' if 'inreg' in p else 'v'}{i}"
            for i, p in enumerate(parameters.split(", "))
        ]
        loads = "".join(
            f"%q{i} = getelementptr i32, ptr addrspace(1) %at, i32 {64 * (i + 1)}\n"
            f"%v{i} = load i32, ptr addrspace(1) %q{i}\n"
            for i in range(3)
        )
        text += f"""
            define amdgpu_kernel void @run_{name}(ptr addrspace(1) %p, i32 %u0, i32 %u1, i32 %u2) {{
              %id = call i32 @llvm.amdgcn.workitem.id.x()
              %at = getelementptr i32, ptr addrspace(1) %p, i32 %id
              {loads}%r = call {result} @{name}({", ".join(arguments)})
              store {result} %r, ptr addrspace(1) %at
              ret void
            }}"""
    return text.replace("amdgpu_ps ", "")


def arguments_for(parameters, rng):
    for parameter in parameters.split(", "):
        if "addrspace(3)" in parameter:
            yield "local:256"
        elif "ptr" in parameter:
            # Zeros, small numbers and large ones: each side of a decrement's bound.
            yield rng.integers(0, 2**32, 1024, np.uint32) >> rng.choice([0, 27, 32], 1024).astype(
                "u8"
            )
        else:
            lanes, bits = re.search(r"(?:<(\d+) x )?i(\d+)", parameter).groups()
            yield f"hex:{rng.bytes(int(lanes or 1) * int(bits) // 8).hex()}"


def test_the_kernels_give_the_interpreters_results(work, version, name):
    path = LLVM_TESTS / f"named/llvm-{version}/{name}.ll"
    text = with_kernels(work.wavekiln("print", path).stdout)
    # LDS starts as junk, and some kernels take addresses from `undef` or their data.
    text = re.sub(
        r"(?m)^(.*)( = atomicrmw .* (ptr addrspace\(3\) [^,]*), (i\d+) .*)$",
        r"store \4 7, \3\n\1\2",
        text,
    )
    module = work.write("named.ll", text)
    kernels = re.findall(r"amdgpu_kernel void @(\w+)\((.*)\)", text)
    assert kernels
    for _, cpu, features in configurations(path):
        for kernel, parameters in kernels:
            arguments = (
                list(arguments_for(parameters, np.random.default_rng(len(kernel))))
                if parameters
                else []
            )
            # One lane decides what is stored where several would race.
            grid = 64 if kernel.startswith("run_") else 1
            options = ["--target", cpu, "--features", features, "--verify"]
            results = [
                work.run(
                    module, *arguments, kernel=kernel, grid=grid, options=options, device=device
                )
                for device in ("sim", "interp")
            ]
            for got, expected in zip(*results):
                np.testing.assert_array_equal(got, expected, f"{kernel} on {cpu}")
