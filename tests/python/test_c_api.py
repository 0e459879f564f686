"""The shared library, used from C as the manual shows."""

import re

import pytest

from harness import BUILD, LLVM, PROJECT

EXAMPLE = PROJECT / "examples/matmul.ll"


@pytest.fixture
def client(work):
    flags = ["-std=c99", "-Wall", "-Wextra", "-pedantic", "-Werror", f"-I{PROJECT}/include"]
    library = [f"-L{BUILD}/lib", f"-Wl,-rpath,{BUILD}/lib", "-lwavekiln"]
    work.call("gcc", *flags, PROJECT / "examples/embed.c", *library, "-o", "embed")
    return work.folder / "embed"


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
