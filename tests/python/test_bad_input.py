"""Bad input gets status 1 and a message that points at the mistake."""

import random
import re

import pytest

from harness import LLVM_TESTS, PROJECT, needs_llvm_tests

EXAMPLE = (PROJECT / "examples/matmul.ll").read_text()

# In each case, a `¦` stands where the message must point.
STATEMENTS = [
    ("%y = ¦frobnicate i32 %x", "expected an instruction"),
    ("%y = add i32 %x, ¦%missing", "'%missing' is not defined"),
    ("%y = add i64 ¦%x, 1", "is i32 elsewhere, but i64 here"),
    ("¦%x = add i32 1, 1", "defined twice"),
    ("%5 = add i32 1, 1\n ¦%3 = add i32 1, 1", "at least '%6'"),
    ("¦%y = fadd i32 %x, %x", "must be a float"),
    ("¦%y = add float %f, %f", "must be an integer"),
    ("%y = add ¦fast i32 %x, %x", "cannot have this flag"),
    ("%y = fadd float %f, ¦0.1", "cannot hold this number exactly"),
    ("%y = fadd float %f, ¦1", "a float such as 1.0"),
    ("%y = icmp ¦oeq i32 %x, %x", "a predicate"),
    ("¦%y = trunc i32 %x to i64", "narrower"),
    ("¦%y = zext i32 %x to <2 x i64>", "for each lane"),
    ("¦%y = bitcast i32 %x to double", "cannot bitcast i32 to double"),
    ("¦%y = bitcast ptr %p to ptr addrspace(1)", "cannot bitcast"),
    ("¦%y = select i32 %x, i32 1, i32 2", "must be i1"),
    ("¦%y = load i32, i32 %x", "must be a pointer"),
    ("%y = load i32, ptr %p, align ¦3", "power of two"),
    ("¦%y = load atomic i32, ptr %p release, align 4", "cannot have this ordering"),
    ("¦%y = atomicrmw fadd ptr %p, i32 1 seq_cst", "must be a float"),
    ("¦%y = cmpxchg ptr %p, i32 1, i32 2 seq_cst release", "when it fails"),
    ('fence syncscope(¦"block") acquire', "unknown scope"),
    ("¦%y = store i32 1, ptr %p", "no result to name"),
    ("%y = getelementptr { i32 }, ptr %p, i32 0, ¦i32 %x", "names a member"),
    ("%y = getelementptr i32, ptr %p, i32 0, ¦i32 0", "one index too many"),
    ("%y = extractvalue { i32 } undef, ¦1", "has no member 1"),
    ("¦%y = shufflevector <1 x i8> undef, <1 x i8> undef, <1 x i32> <i32 2>", "constant mask"),
    ("%y = add <2 x i32> <i32 1¦>, undef", "has 2 members"),
    ("%y = add <1 x i32> <i32 ¦%x>, undef", "expected a constant"),
    ("%y = add ¦i20000 0, 0", "1 to 16383 bits"),
    ("%y = add ¦<20000 x i8> undef, undef", "1 to 16383 elements"),
    ("%y = alloca ¦[1000000000 x [1000000000 x i8]]", "larger than the limit"),
    ("%y = alloca ¦%nowhere", "is not defined"),
    ("%y = call i32 ¦@llvm.amdgcn.made.up(i32 %x)", "unknown or not supported"),
    ("¦%y = call i32 @llvm.smax.i32(i32 %x)", "takes 2 operands"),
    ("¦call void @llvm.amdgcn.s.sleep(i32 %x)", "a constant i32"),
    ('%y = call i32 @llvm.read_register.i32(metadata ¦!{!"m0"})', "cannot read the register"),
    ('%y = call float @llvm.experimental.constrained.sqrt(float %f, metadata ¦!"round.upward")',
     "only the rounding mode"),
    ("¦%y = call i32 @llvm.amdgcn.lerp(i32 %x, i32 %x)", "takes 3 operands, but has 2"),
    ("call void ¦@absent()", "'@absent' is not defined"),
    ("¦call void @f(i32 1)", "has 1 arguments, but the function takes 3"),
    ("%y = load i32, ptr %p, !tbaa ¦!9", "'!9' is not defined"),
    ("¦invoke void @f() to label %a unwind label %b", "'invoke' is not supported"),
    ("br label ¦%nowhere\nnext:", "no block has the label"),
    ("¦br label %entry\nnext:", "first block"),
    ("%y = add i32 1, 1\n¦next:", "does not end in a terminator"),
    ("¦ret i32 1\nnext:", "what the function returns"),
    ("¦%y = add i32 %z, 1\n %z = add i32 1, 1", "not defined on every path"),
    ("br i1 true, label %a, label %b\na:\n %y = add i32 1, 1\n br label %b\nb:\n"
     "¦%z = add i32 %y, 1", "not defined on every path"),
    ("br label %a\na:\n ¦%y = phi i32 [ 1, %a ]", "does not branch here"),
    ("br i1 true, label %a, label %b\na:\n br label %b\nb:\n ¦%y = phi i32 [ 1, %a ]",
     "lists 1 blocks, but 2 branch here"),
    ("br i1 true, label %a, label %a\na:\n ¦%y = phi i32 [ 1, %entry ], [ 2, %entry ]",
     "two different values"),
    ("br label %a\na:\n %y = add i32 1, 1\n ¦%z = phi i32 [ 1, %entry ]", "start of its block"),
    ("¦switch i8 0, label %a [ i8 -1, label %a  i8 255, label %a ]\na:", "has a case twice"),
]  # fmt: skip

MODULES = [
    ("¦kernel void f() {}", "expected a function"),
    ("@a = global i8 0\n¦@a = global i8 0", "defined twice"),
    ("@a = addrspace(1) global i8 0\n@b = global ptr ¦@a", "address space 0 here"),
    ('@a = global [2 x i8] ¦c"abc"', r"\[3 x i8\], but \[2 x i8\] is needed"),
    ('@a = global [2 x i8] c¦"ab', "never ends"),
    ("%a = type { %a }\n@a = global ¦%a zeroinitializer", "recursive"),
    ("¦@a = thread_local global i8 0", "thread-local"),
    ("define amdgpu_kernel i32 ¦@k() {\n ret i32 0\n}", "returns void"),
    ("define amdgpu_kernel void @k() {\n ¦call void @k()\n ret void\n}", "cannot be called"),
    ("define ¦amdgpu_vs void @k() {\n ret void\n}", "calling convention"),
    ("define void @f() ¦nounwnd {\n ret void\n}", "an attribute or '{'"),
    ('define void @f() ¦"amdgpu-flat-work-group-size"="9,x" {\n ret void\n}', "number"),
    ('target datalayout = ¦"E-p:64:64"', "big-endian"),
    ('target datalayout = ¦"e-p:64"', "cannot understand 'p:64'"),
    ("@a = global i8 0\n@b = alias i8, ¦ptr getelementptr (i8, ptr @a, i8 ptrtoint (ptr @a to i8))",
     "an alias is an address"),
    ('¦module asm "s_nop 0"', "assembly outside functions"),
    ("!0 = !¦{ i32 1", "never closed"),
    ("define void @f() {\n ret void\n¦", "the input ends here"),
    ("@a = global " + "[1 x " * 256 + "¦[1 x i8" + "]" * 257 + " undef", "nested more deeply"),
]  # fmt: skip


def in_function(statement):
    return f"define void @f(i32 %x, float %f, ptr %p) {{\nentry:\n {statement}\n ret void\n}}\n"


@pytest.mark.parametrize(
    "text, message",
    [(in_function(text), message) for text, message in STATEMENTS] + MODULES,
    ids=[message for _, message in STATEMENTS + MODULES],
)
def test_the_message_points_at_the_mistake(work, text, message):
    before = text[: text.index("¦")].split("\n")
    work.write("bad.ll", text.replace("¦", ""))
    headline = work.wavekiln("check", "bad.ll", status=1).stderr.splitlines()[0]
    assert re.match(rf"bad\.ll:{len(before)}:{len(before[-1]) + 1}: error: .*{message}", headline)


@pytest.mark.parametrize(
    "name, text",
    [("a.ll", "declare\u00a0void @f()"), ("a.fir", "func.func\u00a0@f() {\nreturn\n}")],
)
def test_a_no_break_space_is_named(work, name, text):
    errors = work.wavekiln("check", work.write(name, text), status=1).stderr
    assert f":1:{text.index(chr(0xA0)) + 1}: error: this is a no-break space" in errors


def test_a_message_shows_the_line_and_a_caret(work):
    work.write("bad.ll", "define void @f() {\r\n\tret i32 %é\r\n}\r\n")
    assert work.wavekiln("check", "bad.ll", status=1).stderr.splitlines()[1:] == [
        "\tret i32 %é",
        "\t        ^",
    ]


@pytest.mark.parametrize(
    "text",
    [
        "@a = global " + "{" * 100_000,
        "@a = global i64 " + "add (i64 " * 100_000,
        "@a = alias i8, ptr @b\n@b = alias i8, ptr @a",
        "".join(f"%t{i + 1} = type {{ %t{i} }}\n" for i in range(100_000)) + "%t0 = type { i8 }",
        "".join(f"%t{i} = type {{ %t{i + 1} }}\n" for i in range(100_000)),
    ],
    ids=["types", "expressions", "aliases", "named types", "named types used early"],
)
def test_deep_nesting_is_refused(work, text):
    errors = work.wavekiln("check", work.write("deep.ll", text), status=1).stderr
    assert "more deeply than the limit of 256" in errors and len(errors) < 1000


def test_nesting_up_to_the_limit_is_read(work):
    types = "".join(f"%t{i} = type {{ %t{i + 1} }}\n" for i in range(256)) + "%t256 = type i8\n"
    total = "add (i8 1, i8 " * 256 + "1" + ")" * 256
    text = f"{types}@a = global %t0 zeroinitializer\n@b = global i8 {total}"
    assert work.wavekiln("print", work.write("deep.ll", text)).stdout.count("add (") == 256


@pytest.mark.parametrize(
    "content, advice",
    [
        (b"__CLANG_OFFLOAD_BUNDLE__", "--no-gpu-bundle-output"),
        (EXAMPLE.encode("utf-16"), "save it as UTF-8"),
    ],
    ids=["bundle", "UTF-16"],
)
def test_other_formats_are_named(work, content, advice):
    assert advice in work.wavekiln("check", work.write("a.ll", content), status=1).stderr


def assert_is_read_or_refused_at_a_place(work, path):
    result = work.wavekiln("print", path, "-o", "/dev/null", status=None)
    assert result.returncode == 0 or (
        result.returncode == 1 and re.match(r".*:\d+:\d+: error: ", result.stderr)
    ), f"{path}: {result.stderr}"


@pytest.mark.parametrize("path", sorted(PROJECT.glob("tests/lit/llvm/*.ll")), ids=lambda p: p.stem)
def test_damaged_text_never_crashes(work, path):
    tokens = re.findall(r"[\w.%@!#]+|\s+|.", re.sub(r"(?m)^;.*\n", "", path.read_text()))
    chance = random.Random(path.name)
    for _ in range(60):
        damaged = list(tokens)
        at = chance.randrange(len(tokens))
        damaged[at : at + chance.choice([0, 1, 1, 3, len(tokens)])] = [chance.choice(tokens)]
        assert_is_read_or_refused_at_a_place(work, work.write("a.ll", "".join(damaged)))


@needs_llvm_tests
def test_llvms_own_tests_never_crash(work):
    paths = [*LLVM_TESTS.glob("amdgpu/*.ll"), *LLVM_TESTS.glob("vectorizer/*/*.ll")]
    assert paths
    for path in paths:
        assert_is_read_or_refused_at_a_place(work, path)


@needs_llvm_tests
def test_llvms_own_tests_compile_or_are_refused_at_a_place(work):
    rows = [line.split() for line in (LLVM_TESTS / "amdgpu/MANIFEST.tsv").read_text().splitlines()]
    del rows[0]
    compiled = 0
    for name, _, processor in rows:
        options = ["--target", processor, "--verify", "--emit", "obj", "-o", "out.o"]
        result = work.wavekiln("compile", LLVM_TESTS / "amdgpu" / name, *options, status=None)
        compiled += result.returncode == 0
        if result.returncode != 0:
            assert result.returncode == 1, result.stderr
            assert re.match(r".*\.ll:\d+:\d+: error: ", result.stderr), result.stderr
    assert compiled >= 0.9 * len(rows)
