"""Input beyond each limit of the manual is refused, in little memory."""

import resource

import pytest

from harness import SANITIZER

MEMORY_CAP = 10**9
CPU_SECONDS = 5  # Each takes a small part of one; this only stops a runaway.


def kernel(body, parameters="ptr addrspace(1) %p"):
    return f"define amdgpu_kernel void @k({parameters}) {{\n{body}\nret void\n}}"


def open_branches(count):
    head = "%id = atomicrmw xchg ptr addrspace(1) %p, i32 0 monotonic\nbr label %in0\n"
    down = "".join(
        f"in{i}:\n%c{i} = icmp ne i32 %id, {i}\nstore volatile i32 {i}, ptr addrspace(1) %p\n"
        f"br i1 %c{i}, label %in{i + 1}, label %out{i}\n"
        for i in range(count)
    )
    up = "".join(
        f"br label %out{i}\nout{i}:\nstore volatile i32 {i}, ptr addrspace(1) %p\n"
        for i in reversed(range(count))
    )
    return kernel(f"{head}{down}in{count}:\n{up}")


def nested_loops(count):
    down = "".join(f"br label %in{i}\nin{i}:\n" for i in range(count))
    up = "".join(
        f"%c{i} = load volatile i1, ptr addrspace(1) %p\n"
        f"br i1 %c{i}, label %in{i}, label %out{i}\nout{i}:\n"
        for i in reversed(range(count))
    )
    return kernel(down + up)


def copy_of(type):
    return kernel(
        f"%v = load volatile {type}, ptr addrspace(1) %p\nstore {type} %v, ptr addrspace(1) %p"
    )


LLVM_IR = {
    "limit of 256": "@a = global " + "[1 x " * 10**6,
    "at most 16 casts": "@a = global i8 0\n@b = alias i8, ptr "
    + "getelementptr (i8, ptr " * 17 + "@a" + ", i64 1)" * 17,
    "1 to 16383 bits": "@a = global i16384 0",
    "1 to 16383 elements": "@a = global <16384 x i8> undef",
    "above 16383": "@a = addrspace(16384) global i8 0",
    "2^48 bytes": f"@a = global [{2**48 + 1} x i8] undef",
    "1 to 1024 work-items": "define amdgpu_kernel void @k() !reqd_work_group_size "
    "!{i32 1025, i32 1, i32 1} { ret void }",
    "at most 1048576 bytes": kernel("", f"ptr addrspace(4) byref([{2**40} x i8]) %a"),
    "past 131072 bytes": kernel(
        f"%a = alloca [{2**40} x i8], addrspace(5)\nstore volatile i8 0, ptr addrspace(5) %a"
    ),
    "more than 65536 parts": copy_of(f"[{2**40} x i8]"),
    "at most 128 can be passed": "declare <129 x i32> @f()\n" + kernel("call <129 x i32> @f()"),
    "branches nest more than 2048 deep": open_branches(2100),
    "loops nest more than 2048 deep": nested_loops(10000),
    "initialized bytes": f"@a = addrspace(1) global {{ [{2**40} x i8], i8 }} "
    f"{{ [{2**40} x i8] zeroinitializer, i8 1 }}",
}  # fmt: skip
MLIR = {
    "a.fir": "func.func @f(%a: " + "!fir.ref<" * 10**6,
    "b.fir": "module {" * 10**6,
    "c.mlir": "spirv.module Logical GLSL450 { spirv.GlobalVariable @a : " + "!spirv.ptr<" * 10**6,
}


def capped():
    if SANITIZER:
        return  # It maps terabytes, and is many times slower.
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY_CAP, MEMORY_CAP))
    resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS))


def refusal(work, *arguments):
    return work.wavekiln(*arguments, status=1, preexec_fn=capped).stderr


@pytest.mark.parametrize("level", ["-O0", "-O2"])
@pytest.mark.parametrize("message", LLVM_IR)
def test_llvm_ir(work, message, level):
    module = work.write("a.ll", LLVM_IR[message])
    assert message in refusal(work, "compile", module, "--target", "gfx942", level)


@pytest.mark.parametrize("name", MLIR)
def test_mlir(work, name):
    assert "more deeply than the limit" in refusal(work, "check", work.write(name, MLIR[name]))


@pytest.mark.parametrize(
    "role, size", [("input", 2**30), ("library", 2**30), ("buffer", 2**32 - 1)]
)
def test_files(work, role, size):
    with work.write("huge", "").open("wb") as sparse:
        sparse.truncate(size + 1)
    run = ["run", work.write("a.ll", kernel("")), "--kernel", "k", "--grid", 1]
    commands = {
        "input": ["check", "huge"],
        "library": [*run, "--link", "huge", "null"],
        "buffer": [*run, "in:huge"],
    }
    assert "'huge' is larger than the limit" in refusal(work, *commands[role])
