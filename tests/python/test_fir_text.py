"""Reading, verifying and printing FIR."""

import re

import pytest

from harness import LLVM, LLVM_TESTS, PROJECT, needs_llvm_tests

FORTRAN = PROJECT / "tests/fortran"
RULES = re.findall(
    r"^(in|in-2020|top): (.*)\n((?:  .*\n)+)", (FORTRAN / "broken-rules.txt").read_text(), re.M
)
FUNCTION = """!ref = !fir.ref<i32>
!t = !fir.type<t{a:i32}>
!tref = !fir.ref<!t>
!vref = !fir.ref<!fir.array<4xf32>>
!aref = !fir.ref<!fir.array<?x?xf32>>
!cref = !fir.ref<!fir.char<1,?>>
!vbox = !fir.box<!fir.array<?xf32>>
!grid = !fir.array<2x2xi32>
!s1 = !fir.shape<1>
!s2 = !fir.shape<2>
func.func @f(%i: i32, %n: index, %f: f32, %b: i1, %r: !ref, %t: !t, %rt: !tref, %v: !vref,
    %a: !aref, %c: !cref, %box: !vbox, %rbox: !fir.ref<!vbox>, %grid: !grid, %s1: !s1, %s2: !s2,
    %shift: !fir.shift<2>, %slice: !fir.slice<1>, %proc: () -> ()) {
"""


def error_of(work, text, *command, name="case.fir"):
    """The line and the text of the error."""
    work.write(name, text)
    stderr = work.wavekiln(*(command or ["check"]), name, status=1).stderr
    found = re.match(r"case.fir:(\d+):\d+: error: (.*)", stderr, re.S)
    assert found, stderr
    return int(found[1]), found[2]


def tokens(text):
    return re.findall(r"[-\w.$]+|\S", re.sub(r"//.*", "", text))


def without_optional_punctuation(text):
    return [token for token in tokens(text.replace("-> ()", "")) if token not in '()"']


def printed_twice(work, path):
    work.wavekiln("print", path, "-o", "first.fir")
    text = (work.folder / "first.fir").read_text()
    assert work.wavekiln("print", "first.fir").stdout == text
    return text


def as_fir_opt_sees_it(work, path):
    flags = ["--mlir-print-op-generic", "--mlir-print-local-scope"]
    return work.call(LLVM / "fir-opt", *flags, path).stdout


@pytest.mark.parametrize("place, message, case", RULES, ids=[rule[1] for rule in RULES])
def test_a_broken_rule_is_reported_at_its_line(work, place, message, case):
    before, after = ("", "") if place == "top" else (FUNCTION, "return\n}\n")
    line = before.count("\n") + 1 + case[: max(0, case.find("<--"))].count("\n")
    text = before + case.replace("<--", "").replace("MANY", ", ".join(["%n"] * 300)) + after
    version = ["--format", "fir-2020"] if place == "in-2020" else []
    found_line, found = error_of(work, text, "check", *version)
    assert found_line == line and message in found.splitlines()[0]


def test_every_rule_is_broken_by_a_case():
    sources = "".join(path.read_text() for path in (PROJECT / "src/fir/verify").glob("*.cpp"))
    reasons = set(re.findall(r'(?:need|require)\([^;]*?"([^"]* [^"]*)"\);', sources))
    assert len(reasons) > 100
    assert not reasons - {message for _, message, _ in RULES}


def test_the_2020_dialect_is_printed_whole(work):
    source = FORTRAN / "dialect-2020.fir"
    printed = printed_twice(work, source)
    assert without_optional_punctuation(printed) == without_optional_punctuation(source.read_text())


@pytest.mark.parametrize("flag", ["--mlir-print-debuginfo", "--mlir-print-op-generic"])
def test_what_flang_writes_is_printed_whole(work, flag):
    source = FORTRAN / "features.f90"
    work.call(LLVM / "flang", "-fc1", "-emit-fir", "-mmlir", flag, source, "-o", "flang.fir")
    printed = printed_twice(work, "flang.fir")
    assert as_fir_opt_sees_it(work, "first.fir") == as_fir_opt_sees_it(work, "flang.fir")
    assert printed.count("loc(") == (work.folder / "flang.fir").read_text().count("loc(")


@needs_llvm_tests
@pytest.mark.parametrize("name", ["fir-ops.fir", "fir-types.fir"])
@pytest.mark.parametrize("release", [11, 12, 21])
def test_llvms_files_are_printed_whole(work, release, name):
    source = LLVM_TESTS / f"named/llvm-{release}/{name}"
    printed = printed_twice(work, source)
    if release == 21:
        assert as_fir_opt_sees_it(work, "first.fir") == as_fir_opt_sees_it(work, source)
    else:
        # A record that is named alone is printed with its body.
        original = source.read_text().replace("<minez>", "<minez(f:i32)>").replace(" x !", "x!")
        assert without_optional_punctuation(printed) == without_optional_punctuation(original)


@needs_llvm_tests
@pytest.mark.parametrize("name, count", [("invalid.fir", 144), ("invalid-types.fir", 36)])
def test_llvms_invalid_cases_are_rejected_at_their_lines(work, name, count):
    text = (LLVM_TESTS / "fir/llvm-21" / name).read_text()
    cases = [case for case in re.split(r"(?m)^// -----.*", text) if "expected-error" in case]
    assert len(cases) == count
    for case in cases:
        mark = re.search(r"expected-error\s*@\s*(?:\+(\d+)|below)", case)
        line = case[: mark.start()].count("\n") + 1 + int(mark[1] or 1)
        assert error_of(work, case)[0] == line, case


@pytest.mark.parametrize(
    "location, aliases",
    [
        ('loc("a.f90":12:3)', ""),
        ("loc(#outer)", '#inner = loc("a.f90":12:3)\n#outer = loc(fused<#x.y>[#inner])'),
    ],
)
def test_an_error_names_the_fortran_line(work, location, aliases):
    text = f"{FUNCTION}fir.store %f to %r : !ref {location}\nreturn\n}}\n{aliases}"
    assert "note: this comes from a.f90:12:3" in error_of(work, text)[1]


@pytest.mark.parametrize(
    "change",
    [
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: "\ufeff" + text,
        lambda text: text.replace("  ", "\t"),
        lambda text: "// déjà vu\n" + text.rstrip(),
    ],
)
def test_how_a_file_was_saved_does_not_matter(work, change):
    source = FORTRAN / "dialect-2020.fir"
    work.write("changed.fir", change(source.read_text()))
    for command in [["print"], ["compile", "--target", "host"]]:
        expected = work.wavekiln(*command, source).stdout
        assert work.wavekiln(*command, "changed.fir").stdout == expected


def test_a_format_settles_the_version_of_a_file_that_shows_none(work):
    text = """fir.global @s : !fir.array<2x!fir.char<1>> {
      %0 = fir.string_lit "ab"(2) : !fir.char<1>
      fir.has_value %0 : !fir.array<2x!fir.char<1>>
    }"""
    assert error_of(work, text)[0] == 3
    work.wavekiln("check", "-", "--format", "fir-2020", input=text)


@pytest.mark.parametrize(
    "text",
    [
        "!a = " + "tuple<" * 1000,
        "#a = " + "[" * 1000,
        "#a = dense<" + "[" * 1000,
        "func.func @f(%b: i1) {" + "fir.if %b {" * 1000,
        "!a0 = i1\n" + "".join(f"!a{i + 1} = tuple<!a{i}>\n" for i in range(1000)),
    ],
    ids=["types", "attributes", "literals", "regions", "aliases"],
)
def test_deep_nesting_is_refused(work, text):
    assert "more deeply than the limit of 256" in error_of(work, text)[1]


def test_shared_types_do_not_multiply_the_printed_text(work):
    lines = ["func.func private @f0(!fir.type<t0{a:i8}>)"]
    lines += [
        f"func.func private @f{i + 1}(!fir.type<t{i + 1}{{a:!fir.type<t{i}>,b:!fir.type<t{i}>}}>)"
        for i in range(400)
    ]
    assert len(printed_twice(work, work.write("chain.fir", "\n".join(lines)))) < 500_000


@pytest.mark.parametrize(
    "body, message",
    [
        ("%x = fir.array_load %v : (!vref) -> !fir.array<4xf32>", "cannot be lowered"),
        ("%x = fir.alloca !fir.type<loop{a:!fir.type<loop>}>", "holds itself"),
        ("%x = fir.alloca !fir.array<4294967296x4294967296xi8>", "more than 2^64"),
        ("%x = fir.alloca !fir.int<3>", "there is no kind 3"),
        ("%x = fir.address_of(@missing) : !fir.ref<i32>", "is not declared"),
        ("%x = fir.type_desc !fir.type<_QMmTt{a:i8}>", "'@_QMmE.dt.t'"),
        ("%x = fir.alloca !fir.char<1,?>", "needs the length"),
    ],
)
def test_what_cannot_be_lowered_is_a_located_error(work, body, message):
    text = f"!vref = !fir.ref<!fir.array<4xf32>>\nfunc.func @f(%v: !vref) {{\n{body}\nreturn\n}}"
    line, found = error_of(work, text, "compile", "--target", "host")
    assert line == 3 and message in found


def test_fir_is_only_for_the_host(work):
    source = FORTRAN / "dialect-2020.fir"
    refusal = work.wavekiln("compile", source, "--target", "gfx942", status=1)
    assert "--target host" in refusal.stderr
    work.wavekiln("compile", source, "--target", "host", "--emit", "obj", status=2)
