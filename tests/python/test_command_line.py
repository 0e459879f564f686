"""Files, streams and exit statuses."""

import os
import resource
import signal
import stat
import subprocess

import pytest

from harness import LLVM, PROJECT, WAVEKILN

EXAMPLE = PROJECT / "examples/matmul.ll"
TEXT = EXAMPLE.read_text()


@pytest.fixture
def printed(work):
    text = work.wavekiln("print", EXAMPLE).stdout
    assert "define amdgpu_kernel void @matmul(" in text
    return text


@pytest.mark.parametrize(
    "variant",
    [
        TEXT.replace("\n", "\r\n"),
        "\ufeff" + TEXT,
        TEXT.rstrip(),
        TEXT + '; A last comment with no newline, in which é and " mean nothing',
        TEXT.replace("  ", "\t"),
        TEXT.rstrip().rjust(8192),
    ],
    ids=["CRLF", "byte-order mark", "no final newline", "last comment", "tabs", "whole pages"],
)
def test_how_a_file_was_saved_changes_nothing(work, printed, variant):
    assert work.wavekiln("print", work.write("a b é.ll", variant)).stdout == printed


def test_an_extension_may_be_in_capitals(work):
    module = work.write("a.ll", "define amdgpu_kernel void @k(ptr %x) { ret void }")
    work.wavekiln("run", module, "--kernel", "k", "--grid", 1, "out:X.NPY:u8:2")
    assert (work.folder / "X.NPY").read_bytes().startswith(b"\x93NUMPY")
    assert (
        "func.func" in work.wavekiln("print", work.write("A.FIR", "func.func private @f()")).stdout
    )


def test_a_dash_is_standard_input(work, printed):
    assert work.wavekiln("print", "-", "--format", "ll", input=TEXT).stdout == printed
    assert work.wavekiln("check", "-", input="?", status=1).stderr.startswith("<stdin>:1:1: ")


def test_an_empty_file_is_an_empty_module(work):
    assert "define" not in work.wavekiln("print", work.write("empty.ll", "")).stdout


def test_a_failure_keeps_the_old_output(work):
    output = work.write("out.ll", "old")
    work.wavekiln("print", work.write("bad.ll", "?"), "-o", output, status=1)
    assert output.read_text() == "old"


def test_a_failed_write_keeps_the_old_output_and_leaves_nothing(work):
    output = work.write("out.ll", "old")

    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))

    result = work.wavekiln("print", EXAMPLE, "-o", output, status=1, preexec_fn=limit_file_size)
    assert "cannot write" in result.stderr
    assert output.read_text() == "old" and os.listdir(work.folder) == ["out.ll"]


def test_a_run_writes_all_its_outputs_or_none(work):
    kept = work.write("x.bin", b"old!")
    module = work.write("a.ll", "define amdgpu_kernel void @k(ptr %x, ptr %y) {\n"
                                "  store i32 0, ptr %x\n  ret void\n}")  # fmt: skip

    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))

    launch = ["run", module, "--kernel", "k", "--grid", 1, "inout:x.bin", "out:y.bin:200"]
    work.wavekiln(*launch, status=1, preexec_fn=limit_file_size)
    assert kept.read_bytes() == b"old!" and sorted(os.listdir(work.folder)) == ["a.ll", "x.bin"]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_while_writing_leaves_a_whole_file(work, number):
    size = 1 << 26
    module = work.write("a.ll", "define amdgpu_kernel void @k(ptr %x) { ret void }")
    command = [WAVEKILN, "run", module, "--kernel", "k", "--grid", "1", f"out:x.bin:{size}"]
    with subprocess.Popen(command, cwd=work.folder) as process:
        while len(os.listdir(work.folder)) == 1 and process.poll() is None:
            pass
        process.send_signal(number)
    assert sorted(os.listdir(work.folder)) == ["a.ll", "x.bin"]
    assert (work.folder / "x.bin").stat().st_size == size


NAMES = ["noyau é", "0", "it's $(x);#", 'k "1"', "a\\b\n"]


# llvm-mc cannot name a kernel that has a double quote, a backslash or a control character.
@pytest.mark.parametrize(
    "name, device",
    [(name, device) for name in NAMES for device in ("sim", "interp", "vulkan")]
    + [(name, "assembler") for name in NAMES[:3]],
)
def test_any_name_serves_for_a_kernel_and_its_files(work, name, device):
    escaped = "".join(f"\\{byte:02X}" for byte in name.encode())
    text = f"""define amdgpu_kernel void @"{escaped}"(ptr addrspace(1) %"{escaped}") {{
      store i8 7, ptr addrspace(1) %"{escaped}"
      ret void
    }}"""
    module = work.assemble(text, f"{name}.bc")
    if device == "assembler":
        work.wavekiln("llc", "-mcpu=gfx942", module)
        flags = ["-triple=amdgcn-amd-amdhsa", "-mcpu=gfx942", "-filetype=obj"]
        work.call(LLVM / "llvm-mc", *flags, f"{name}.s", "-o", "a.o")
        work.call(LLVM / "ld.lld", "-shared", "a.o", "-o", module := "a.hsaco")
        device = "sim"
    launch = ["--kernel", name, "--grid", 1, "--device", device, f"out:{name}:1"]
    work.wavekiln("run", module, *launch)
    assert (work.folder / name).read_bytes() == b"\7"


def test_replacing_a_file_keeps_its_mode_and_links_to_it(work, printed):
    output = work.write("out.ll", "old")
    output.chmod(0o640)
    (work.folder / "link.ll").symlink_to("out.ll")
    work.wavekiln("print", EXAMPLE, "-o", "link.ll")
    assert output.read_text() == printed and stat.S_IMODE(output.stat().st_mode) == 0o640


def test_the_output_may_be_the_input(work, printed):
    path = work.write("both.ll", TEXT)
    work.wavekiln("print", path, "-o", path)
    assert path.read_text() == printed


def test_a_pipe_is_written_in_place(work, printed):
    os.mkfifo(work.folder / "pipe")
    with open(os.open(work.folder / "pipe", os.O_RDONLY | os.O_NONBLOCK)) as pipe:
        work.wavekiln("print", EXAMPLE, "-o", "pipe")
        assert pipe.read() == printed


@pytest.mark.parametrize(
    "arguments, status, message",
    [
        ([], 2, "a command is required"),
        (["compile", EXAMPLE], 2, "--target is required"),
        (["compile", EXAMPLE, "--target", "gfx942", "--emit", "exe"], 2, "--emit"),
        (["compile", EXAMPLE, "--target", "gfx942", "-O7"], 2, "-O"),
        (["run", EXAMPLE, "--kernel", "matmul", "--grid", "1,1,1,1"], 2, "at most three"),
        (["compile", EXAMPLE, "--target", "gfx9999"], 1, "gfx9999"),
        (["check", "absent.ll"], 1, "cannot read 'absent.ll': No such file"),
        (["check", "."], 1, "Is a directory"),
        (["print", EXAMPLE, "-o", "absent/out.ll"], 1, "cannot write 'absent/out.ll'"),
        (["print", EXAMPLE, "-o", "/dev/full"], 1, "No space left"),
    ],
)
def test_exit_statuses(work, arguments, status, message):
    assert message in work.wavekiln(*arguments, status=status).stderr


def test_a_module_for_another_machine_is_refused(work):
    work.write("host.ll", 'target triple = "x86_64-pc-linux-gnu"')
    errors = work.wavekiln("compile", "host.ll", "--target", "gfx942", status=1).stderr
    assert errors.startswith("host.ll:1:17: error: this module is for 'x86_64")


@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_what_clang_writes_with_debug_information_is_read(work, level):
    source = """
        typedef struct { float3 at; char tag[3]; } Point;
        constant char name[] = "a (name";
        kernel void k(global Point* points, local int* sum, Point first) {
          Point copy = points[first.tag[0]];
          for (int i = 0; i < 3; ++i) *sum += name[copy.tag[i]];
          points[1] = copy;
        }"""
    flags = ["--target=amdgcn-amd-amdhsa", "-mcpu=gfx942", "-nogpulib", "-g", "-S", "-emit-llvm"]
    work.call(LLVM / "clang", *flags, "-fno-discard-value-names", level, work.write("k.cl", source))
    assert "#dbg_" in (work.folder / "k.ll").read_text()
    work.wavekiln("print", "k.ll", "-o", "printed.ll")
    work.call(LLVM / "opt", "-passes=verify", "-disable-output", "printed.ll")
