"""Programs whose DO CONCURRENT loops run on each device, and the data that they move."""

import re

import pytest
from fortran import DEVICES, ON_TEST_HIP, SOURCES, array_bytes, build, build_text, run
from harness import PROJECT

EXAMPLES = {
    "histogram": ("2\\*\\*22", "3000"),
    "jacobi": ("n = 1024, sweeps = 200", "n = 31, sweeps = 10"),
    "matmul_mask": ("n = 512", "n = 24"),
    "nbody": ("n = 2048", "n = 70"),
    "stream": ("2\\*\\*23", "3000"),
}
MPI = ["-I/usr/include/x86_64-linux-gnu/mpich", "-lmpichfort"]


def passes_everywhere(work, report, loops):
    """Every loop is offloaded, and is launched on each device."""
    assert len(re.findall("remark: this loop (was offloaded|runs as part)", report)) == loops
    assert "warning" not in report
    on_host = run(work, "host").stats["launches"]
    assert on_host >= report.count("was offloaded") - 1  # One test has a loop with no iterations.
    for device in [*DEVICES, "hip", "sim:gfx942"]:
        result = run(work, device, **ON_TEST_HIP)
        assert result.stdout.startswith("PASS") and result.stdout.count("\n") == 1, device
        assert result.stats["device"] == device.split(":")[0]
        assert result.stats["launches"] >= on_host


def loops_in(text):
    return len(re.findall(r"^ *do concurrent", text, re.MULTILINE))


@pytest.mark.parametrize("name", EXAMPLES)
def test_example(work, name):
    text = (PROJECT / f"examples/fortran/{name}.f90").read_text()
    small, count = re.subn(*EXAMPLES[name], text)
    assert count == 1
    passes_everywhere(work, build_text(work, small, "-fopenmp", "--offload-report"), loops_in(text))
    assert run(work, "sim", WAVEKILN_CHECK=1).stdout.startswith("PASS")


@pytest.mark.parametrize("path", sorted(SOURCES.glob("offload/*.f90")), ids=lambda path: path.stem)
def test_feature(work, path):
    report = build(work, path, "-fopenmp", "--offload-report")
    passes_everywhere(work, report, loops_in(path.read_text()))
    assert run(work, "sim", WAVEKILN_EAGER=1).stdout == "PASS\n"


def test_applications_agree_with_flang(work):
    source = SOURCES / "applications.f90"
    work.call("flang-22", "-O2", source)
    expected = [float(word) for word in work.call("./a.out").stdout.split()]
    assert len(expected) > 10 and build(work, source) == ""
    for device in DEVICES:
        actual = [float(word) for word in run(work, device).stdout.split()]
        assert actual == pytest.approx(expected, rel=1e-12)


def test_atomic_updates_need_no_flag(work):
    text = (PROJECT / "examples/fortran/histogram.f90").read_text().replace("2**22", "30000")
    assert build_text(work, text) == ""
    for device in DEVICES:
        assert run(work, device).stdout.startswith("PASS")


def test_sharing_that_flang_gets_wrong(work):
    """The body has DO WHILE, and its scalars have no locality specifier."""
    text = """
        integer, allocatable :: b(:,:); integer t; real s
        allocate(b(50,300)); s = 0
        do concurrent (i = 1:300)
          t = i
          do j = 1, 50; b(j,i) = t + j; end do
        end do
        do concurrent (i = 1:300) local(k) reduce(+:s)
          k = 0
          do while (k < i); k = k + 1; end do; s = s + k
        end do
        if (s /= 45150 .or. any(b /= reshape([((i + j, j = 1, 50), i = 1, 300)], [50, 300]))) stop 1
        print '(a)', 'PASS'
        end"""
    passes_everywhere(work, build_text(work, text, "--offload-report"), 2)


@pytest.mark.parametrize("device", ["sim", "vulkan"])
def test_jacobi_moves_no_more_for_more_steps(work, device):
    text = (PROJECT / "examples/fortran/jacobi.f90").read_text()
    moved = []
    for steps in (10, 100):
        build_text(work, text.replace("n = 1024, sweeps = 200", f"n = 15, sweeps = {steps}"))
        moved.append(array_bytes(run(work, device)))
    assert moved[0] == moved[1] and moved[0][0] > 0


@pytest.mark.parametrize("form", ["objects", "archive", "shared"])
def test_solver_in_three_files(work, form):
    for name in ("stencil", "sweeps", "main"):
        assert build(work, "-c", "-fPIC", SOURCES / f"solver/{name}.f90") == ""
    inputs = ["stencil.o", "sweeps.o"]
    if form == "archive":
        work.call("ar", "rc", "libsolver.a", *inputs)
    if form == "shared":
        assert build(work, "-shared", *inputs, "-o", "libsolver.so") == ""
    if form != "objects":
        inputs = ["-L.", "-lsolver", "-Wl,-rpath,."]
    assert build(work, "main.o", *inputs) == ""
    for device in DEVICES:
        short, long = (run(work, device, steps) for steps in (10, 100))
        assert short.stdout == long.stdout == "PASS\n"
        assert long.stats["device"] == device and long.stats["launches"] >= 100
        assert array_bytes(short) == array_bytes(long)


def test_array_syntax_keeps_data_in_place(work):
    text = (SOURCES / "offload/array_syntax.f90").read_text()
    build_text(work, re.sub(r"call check_step|.*error stop 2", "", text))
    assert array_bytes(run(work, "sim", 3)) == array_bytes(run(work, "sim", 9))


def test_c_and_the_system_see_current_values(work):
    work.call("cc", "-c", SOURCES / "foreign/library.c")
    assert build(work, SOURCES / "foreign/calls_c.f90", "library.o") == ""
    for device in DEVICES:
        assert run(work, device).stdout == "PASS\n"


def test_halo_exchange(work):
    assert build(work, SOURCES / "foreign/halo.f90", *MPI) == ""
    two_ranks = ["mpirun.mpich", "-n", "2"]
    for device in DEVICES:
        result = run(work, device, launcher=two_ranks)
        assert result.stdout.count("PASS") == 2 and result.stats["device"] == device

    # The second rank takes the second GPU, for which there is no code.
    gpus = {**ON_TEST_HIP, "WAVEKILN_TEST_HIP_GPUS": "gfx90a,gfx900"}
    result = run(work, "hip", launcher=two_ranks, status=None, **gpus)
    assert result.returncode != 0 and result.stderr.count("no code for gfx900") == 1
