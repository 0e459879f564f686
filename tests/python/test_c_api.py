"""The shared library, used from C as the manual shows."""

import re

import pytest

from harness import BUILD, LLVM, PROJECT, SANITIZER

EXAMPLE = PROJECT / "examples/matmul.ll"


def build(work, source):
    flags = ["-std=c99", "-Wall", "-Wextra", "-pedantic", "-Werror", f"-I{PROJECT}/include"]
    library = [f"-L{BUILD}/lib", f"-Wl,-rpath,{BUILD}/lib", "-lwavekiln"]
    work.call("gcc", *flags, PROJECT / source, *library, "-o", "client")
    return work.folder / "client"


@pytest.fixture
def client(work):
    return build(work, "examples/embed.c")


def test_a_kernel_is_compiled_and_run(work):
    assert work.call(build(work, "examples/saxpy.c")).stdout == "12 24 36 48\n"


def test_calls_neither_leak_nor_crash_on_misuse(work):
    work.call(build(work, "tests/c/misuse.c"))


def test_it_writes_what_the_program_writes(work, client):
    assembly = work.call(client, "gfx942", EXAMPLE.read_text()).stdout
    expected = work.wavekiln("compile", EXAMPLE, "--target", "gfx942", "--emit", "asm").stdout
    assert "s_endpgm" in assembly and assembly == expected


def test_diagnostics_are_data(work, client):
    text = "@a = addrspace(1) global i8 0\n@b = global ptr @a"
    assert work.call(client, "gfx942", text, status=1).stderr.splitlines() == [
        "line 2, column 17: '@a' is in address space 0 here",
        "line 1, column 1: but '@a' is in address space 1 here",
    ]


@pytest.mark.parametrize("target, status", [("gfx1", 1), ("", 2)])
def test_bad_options_have_no_place(work, client, target, status):
    assert work.call(client, target, "", status=status).stderr.startswith("line 0, column 0: ")


def test_only_the_api_is_exported(work):
    symbols = work.call(LLVM / "llvm-nm", "-Dj", "--defined-only", BUILD / "lib/libwavekiln.so")
    declared = re.findall(r"(wavekiln_\w+)\(", (PROJECT / "include/wavekiln.h").read_text())
    assert set(symbols.stdout.split()) == set(declared)


@pytest.mark.skipif(bool(SANITIZER), reason="a sanitizer makes the library larger")
def test_the_stripped_library_is_small(work):
    work.call("strip", BUILD / "lib/libwavekiln.so", "-o", "stripped.so")
    assert (work.folder / "stripped.so").stat().st_size <= 10_000_000
