"""What is installed works from another folder, each way that the manual gives."""

import os
import re
import sys
import zipfile

import pytest

from harness import BUILD, FOR_PYTHON, PROJECT, Workspace

SUMS = "12 24 36 48\n"
CONSUMER = f"""
cmake_minimum_required(VERSION 3.25)
project(Consumer C)
find_package(Wavekiln 0.1 REQUIRED)
add_executable(saxpy {PROJECT}/examples/saxpy.c)
target_link_libraries(saxpy Wavekiln::library)
"""


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    work = Workspace(tmp_path_factory.mktemp("installation"))
    work.call("cmake", "--install", BUILD, "--prefix", work.folder / "first")
    return (work.folder / "first").rename(work.folder / "moved")


def test_cmake_finds_the_library(work, prefix):
    work.write("CMakeLists.txt", CONSUMER)
    work.call("cmake", "-GNinja", "-Bbuild", f"-DCMAKE_PREFIX_PATH={prefix}")
    work.call("cmake", "--build", "build")
    assert work.call(work.folder / "build/saxpy").stdout == SUMS


def test_pkg_config_finds_the_library(work, prefix):
    (config,) = prefix.rglob("wavekiln.pc")
    flags = work.call("pkg-config", "--cflags", "--libs", config).stdout.split()
    work.call("gcc", PROJECT / "examples/saxpy.c", *flags, f"-Wl,-rpath,{config.parents[1]}")
    assert work.call(work.folder / "a.out").stdout == SUMS


def test_both_programs_are_there(work, prefix):
    flags = ["-mcpu=gfx942", prefix / "share/doc/wavekiln/examples/saxpy.ll", "-o", "-"]
    assert "s_endpgm" in work.call(prefix / "bin/wavekiln-llc", *flags).stdout


def test_the_manual_page_has_every_option(work, prefix):
    page = prefix / "share/man/man1/wavekiln.1"
    shown = work.call("man", "--warnings", "-l", page, env={**os.environ, "MANWIDTH": "500"})
    helps = "".join(work.wavekiln(name, "--help").stdout for name in ("compile", "opt", "run"))
    options = set(re.findall(r"--[a-z-]+", helps))
    assert len(options) > 15 and not shown.stderr
    assert options <= set(re.findall(r"--[a-z-]+", shown.stdout))


def test_the_wheel_holds_all_that_python_needs(work):
    name = work.call(sys.executable, PROJECT / "python/wheel_backend.py", BUILD, ".").stdout
    zipfile.ZipFile(work.folder / name.strip()).extractall(work.folder / "site")
    environment = {**os.environ, **FOR_PYTHON, "PYTHONPATH": "site"}
    assert work.call(sys.executable, PROJECT / "examples/saxpy.py", env=environment).stdout == SUMS
