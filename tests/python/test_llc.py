"""`wavekiln llc` takes llc's flags."""

import pytest

from harness import BUILD, PROJECT

SAXPY = (PROJECT / "examples/saxpy.ll").read_text()


def test_it_writes_what_compile_writes(work):
    module = work.assemble(SAXPY)
    options = ["--target", "gfx1100", "--features", "+wavefrontsize64,+cumode", "--emit", "obj"]
    work.wavekiln("compile", module, *options, "-O0", "-o", "expected.o")
    flags = "--mtriple amdgcn-amd-amdhsa -march=amdgcn -mcpu gfx1100 -O=0 --relocation-model=pic"
    flags += " -mattr=+wavefrontsize64 -mattr=+cumode -filetype=obj -global-isel=0 -misched gcn"
    work.call(BUILD / "bin/wavekiln-llc", *flags.split(), module)
    assert (work.folder / "module.o").read_bytes() == (work.folder / "expected.o").read_bytes()


@pytest.mark.parametrize(
    "name, flags, outputs",
    [
        ("in/a.b.ll", [], ["in/a.b.s"]),
        ("in/a.txt", ["-filetype=obj"], ["in/a.txt.o"]),
        ("in/a.ll", ["-o", "in/b"], ["in/b"]),
        ("in/a.ll", ["-filetype=null"], []),
    ],
)
def test_outputs_have_llcs_names(work, name, flags, outputs):
    (work.folder / "in").mkdir()
    work.write(name, SAXPY)
    work.wavekiln("llc", "-mcpu=gfx942", name, *flags)
    files = {path for path in work.folder.rglob("*") if path.is_file()}
    assert files == {work.folder / path for path in (name, *outputs)}


def test_it_is_a_filter_and_the_module_may_name_the_processor(work):
    assert "-mcpu" in work.wavekiln("llc", input=SAXPY, status=2).stderr
    text = SAXPY.replace("!reqd", '"target-cpu"="gfx90a" !reqd')
    assert "amdgcn-amd-amdhsa--gfx90a" in work.wavekiln("llc", input=text).stdout


@pytest.mark.parametrize(
    "flag",
    ["-mc=gfx942", "-O4", "-fp-contract=off", "-mtriple=amdgcn--amdpal", "-march=r600", "-o"],
)
def test_what_could_change_meaning_is_refused(work, flag):
    assert work.wavekiln("llc", "-mcpu=gfx942", flag, input=SAXPY, status=2).stdout == ""
