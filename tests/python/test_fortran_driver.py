"""`wavekiln fortran` as a compiler: its verdicts, its failures, and build systems."""

import os

import pytest
from fortran import DEVICES, ON_TEST_HIP, SOURCES, build, build_text, run
from harness import BUILD, SANITIZER, WAVEKILN

FILL = """real a(5000)
do concurrent (i = 1:5000)
  a(i) = i
end do
print '(f0.0)', a(77)
end
"""

# A declaration, a loop's body, what it prints, and the reason in its warning.
REFUSED = {
    "output": ("", "if (i == 3) print '(i0)', i", "3\n0.", "in order, because it does input or"),
    "volatile": ("volatile a", "a(i) = 1", "50.", "in order, because 'a' is ASYNCHRONOUS or"),
    "carried": ("k = 0", "k = k + 1; a(k) = k", "1275.", "in order, because 'k' carries a value"),
    "temporary": (
        "real, allocatable :: w(:); allocate(w(2))",
        "w(1) = i; w(2) = 1; a(i) = w(mod(i, 2) + 1)",
        "675.",
        "in order, because every iteration uses the same elements of 'w'",
    ),
    "heap": (
        "",
        "block; real w(i); w = 1; a(i) = sum(w); end block",
        "1275.",
        "on its threads, because it needs an array whose size may vary",
    ),
    "recursion": ("", "a(i) = depth(i)", "1275.", "on its threads, because it calls 'depth'"),
    "quad": ("", "a(i) = real(i, 10)/1.0_10**i", "1275.", "on its threads, because"),
}


@pytest.mark.parametrize("case", REFUSED)
def test_loop_that_stays_on_the_host_warns_and_is_right(work, case):
    declaration, body, output, reason = REFUSED[case]
    text = f"""real a(50); {declaration}
        do concurrent (i = 1:50)
          a(i) = 0
        end do
        do concurrent (i = 1:50)
          {body}
        end do
        print '(f0.0)', sum(a)
        contains
        pure recursive integer function depth(n) result(d)
          integer, intent(in) :: n
          d = 0
          if (n > 0) d = depth(n - 1) + 1
        end function
        end"""
    assert f"test.f90:5:9: warning: this loop stays on the host, {reason}" in build_text(work, text)
    for device in DEVICES:
        assert run(work, device).stdout == output + "\n"


def test_each_warning_comes_once(work):
    work.write(
        "uses.f90",
        """real a(9), b(9)
        interface; pure real function f(x); real, intent(in) :: x; end; end interface
        do concurrent (i = 1:9); a(i) = f(2.0); end do
        do concurrent (i = 1:1); print '(f0.0)', a(i); end do
        end""",
    )
    work.write("f.f90", "pure real function f(x); real, intent(in) :: x; f = x + 1; end")
    early = build(work, "-c", "uses.f90", "--offload-report").splitlines()
    assert "uses.f90:3:9: remark" in early[0] and "when it is linked" in early[0]
    assert "uses.f90:4:9: warning" in early[1]
    assert build(work, "uses.o", "f.f90") == ""
    assert run(work, "sim").stdout == "3.\n"

    work.call("flang-22", "-c", "f.f90")
    [late] = build(work, "uses.o", "f.o").splitlines()
    assert late.startswith("uses.f90:3:9: warning") and "it calls 'f', which is not" in late
    assert run(work, "sim").stdout == "3.\n"


@pytest.mark.parametrize("stop, status, text", [("7 + i/99", 7, "code 7"), ("'oh'", 1, "oh")])
def test_error_stop(work, stop, status, text):
    source = f"""real a(90), s; s = 0
        do concurrent (i = 1:90) reduce(+:s)
          a(i) = checked(i); s = s + a(i)
        end do
        print *, 'not stopped', s
        contains
        pure real function checked(i)
          integer, intent(in) :: i
          if (i > 40) error stop {stop}
          checked = i
        end function
        end"""
    assert build_text(work, source) == ""
    for device in DEVICES:
        result = run(work, device, status=status)
        assert result.stdout == "" and result.stderr.count(f"ERROR STOP: {text}") == 1
        assert ("test.f90:2:9: note" in result.stderr) == (device != "host")


def test_error_stop_on_a_host_thread_beside_a_gpu(work):
    source = """real a(900)
        do concurrent (i = 1:900); a(i) = i; end do
        do concurrent (i = 1:900)
          if (i > 400 .and. a(i)/3.0_10 > 0) error stop 9
        end do
        end"""
    assert "on its threads" in build_text(work, source)
    run(work, "sim", status=9)


def test_named_device_is_never_replaced(work):
    assert build_text(work, FILL, "--offload=host") == ""
    assert run(work, "").stdout == "77.\n"
    assert "no code for gfx1100" in run(work, "sim", status=1).stderr

    build(work, "-c", "test.f90")
    work.call("flang-22", "test.o", BUILD / "lib/libwavekiln_runtime.a")
    assert "warning: this program has no kernels" in run(work, "").stderr
    assert "did not link it" in run(work, "sim", status=1).stderr


def test_check_finds_a_loop_that_is_not_parallel(work):
    text = "integer a(0:999); a = 1\ndo concurrent (i = 1:999)\na(i) = a(i-1) + 1\nend do\nend"
    build_text(work, text)
    run(work, "sim")
    message = run(work, "sim", WAVEKILN_CHECK=1, status=1).stderr
    assert "test.f90:2:1: error: this loop leaves 2 in 'a' at byte 8, but leaves 3" in message


def test_failures_of_the_device_name_the_loop(work):
    build_text(work, FILL, "--offload=gfx90a")
    cases = [
        ("vulkan", {}, 1, "no code for vulkan; add that to --offload"),
        ("vulkan", {"VK_ICD_FILENAMES": "absent.json"}, 1, "Vulkan"),
        ("hip", {**ON_TEST_HIP, "WAVEKILN_TEST_HIP_MEMORY": 9000}, 1, "memory"),
        ("hip", {**ON_TEST_HIP, "WAVEKILN_TEST_HIP_LOSE_AT": 1}, 3, "HIP"),
    ]
    for device, variables, status, text in cases:
        result = run(work, device, status=status, **variables)
        assert result.stdout == "" and "test.f90:2:1: error: " in result.stderr
        assert text in result.stderr
    assert "must be hip, vulkan, sim or host" in run(work, "cuda", status=1).stderr


def test_full_device_gives_back_what_the_loop_does_not_need(work):
    loops = "".join(f"do concurrent (i = 1:5000); {x}(i) = i; end do\n" for x in "abc")
    build_text(work, f"real a(5000), b(5000), c(5000)\n{loops}print '(f0.0)', a(1)+b(2)+c(3)\nend")
    assert run(work, "hip", WAVEKILN_TEST_HIP_MEMORY=50000, **ON_TEST_HIP).stdout == "6.\n"


def test_best_device_is_chosen(work):
    build_text(work, FILL)
    assert run(work, "").stats["device"] == "host"  # Lavapipe is no GPU.
    assert run(work, "", **ON_TEST_HIP).stats["device"] == "hip"
    assert run(work, "", WAVEKILN_TEST_HIP_GPUS="gfx900", **ON_TEST_HIP).stats["device"] == "host"


def test_flags_and_awkward_files(work):
    folder = work.folder / "it's \"déjà\" vu"
    (folder / "modules").mkdir(parents=True)
    (folder / "size.h").write_text("#define SIZE 5000\n")
    text = '#include "size.h"\nmodule m\nend\n' + FILL.replace("5000", "SIZE").replace("77", "AT")
    source = folder / "ré sumé.F90"
    source.write_bytes(b"\xef\xbb\xbf" + text.strip().replace("\n", "\r\n").encode())
    flags = ["-g", "-DAT=9", "-I", folder, "-J", folder / "modules", "-lm", "--offload-report"]
    assert build(work, source, *flags).startswith(f"{folder.name}/{source.name}:5:1: remark")
    assert (folder / "modules/m.mod").exists() and run(work, "sim").stdout == "9.\n"


def test_failed_build_leaves_nothing(work):
    scratch = work.folder / "scratch"
    scratch.mkdir()
    work.write("test.o", "old")
    environment = {**os.environ, "TMPDIR": str(scratch)}
    for text, message in [
        ("x = = 1\nend", "test.f90:1:"),
        ("x = 1\n!$omp parallel\nprint *, x\n!$omp end parallel\nend", "only ATOMIC is supported"),
    ]:
        assert message in build_text(work, text, "-c", "-fopenmp", status=1, env=environment)
    assert (work.folder / "test.o").read_text() == "old" and not list(scratch.iterdir())
    assert "gfx9999" in build(work, "test.f90", "--offload=gfx9999", status=1)
    assert "unknown argument" in build(work, "test.f90", "-fwhatever", status=1)


def test_failed_link_keeps_the_old_program(work):
    build_text(work, FILL)
    assert "undefined" in build_text(work, "call nowhere()\nend", status=1)
    assert run(work, "sim").stdout == "77.\n"


@pytest.mark.parametrize("flags", [["-c"], ["-S"], []])
def test_missing_folder_is_named(work, flags):
    assert "cannot write 'no/a'" in build_text(work, FILL, *flags, "-o", "no/a", status=1)


@pytest.mark.parametrize("flag", ["-fuse-ld=lld", "-static", "-no-pie", "-O0", "-Wl,--gc-sections"])
def test_ways_of_linking(work, flag):
    if SANITIZER and flag == "-static":
        pytest.skip("a sanitizer needs the dynamic linker")
    build_text(work, FILL, flag)
    result = run(work, "sim")
    assert result.stdout == "77.\n" and result.stats["launches"] == 1


def test_make(work):
    work.write("Makefile", "a.out: test.o\n\t$(FC) $^\n%.o: %.f90\n\t$(FC) -c $<\n")
    work.write("test.f90", FILL)
    work.call("make", f"FC={WAVEKILN} fortran")
    assert run(work, "sim").stats["launches"] == 1


@pytest.mark.parametrize("compiler", [f"{WAVEKILN} fortran", f"{BUILD}/bin/wavekiln-fortran"])
def test_cmake(work, compiler):
    solver = SOURCES / "solver"
    work.write(
        "CMakeLists.txt",
        f"""cmake_minimum_required(VERSION 3.25)
        project(Solver Fortran)
        add_library(solver "{solver}/stencil.f90" "{solver}/sweeps.f90")
        add_executable(a.out "{solver}/main.f90")
        target_link_libraries(a.out solver)
        """,
    )
    work.call("cmake", "-G", "Ninja", ".", env={**os.environ, "FC": compiler})
    work.call("cmake", "--build", ".")
    result = run(work, "sim", 5)
    assert result.stdout == "PASS\n" and result.stats["device"] == "sim"
