"""What the Python tests share: where things are, and running the program in a scratch folder."""

import os
import subprocess
from pathlib import Path

import numpy as np
import pytest

PROJECT = Path(__file__).resolve().parents[2]
BUILD = PROJECT / os.environ.get("WAVEKILN_BUILD", "build")
WAVEKILN = BUILD / "bin/wavekiln"
LLVM = Path("/usr/lib/llvm-22/bin")
LLVM_TESTS = Path(os.environ.get("WAVEKILN_LLVM_TESTS", PROJECT.parent / "shared/llvm-tests"))
DEVICE_LIBRARIES = Path("/usr/lib/x86_64-linux-gnu/amdgcn/bitcode")

SANITIZER = os.environ.get("WAVEKILN_SANITIZER")  # Its library, under `make sanitize`.
FOR_PYTHON = {"LD_PRELOAD": SANITIZER} if SANITIZER else {}  # What another interpreter then needs.

SECONDS = 1200 if SANITIZER else 120  # Only a hang takes this long.

needs_llvm_tests = pytest.mark.skipif(
    not LLVM_TESTS.is_dir(), reason="LLVM's test inputs are not in ../shared/llvm-tests"
)


class Workspace:
    def __init__(self, folder):
        self.folder = folder

    def write(self, name, content):
        path = self.folder / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def call(self, *command, status=0, **options):
        """Runs a program, and checks its exit status unless `status` is None."""
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
        result = subprocess.run(
            list(map(str, command)), cwd=self.folder, timeout=SECONDS, errors="replace", **options
        )
        assert status in (None, result.returncode), f"{result.returncode}: {result.stderr}"
        return result

    def wavekiln(self, *arguments, **options):
        return self.call(WAVEKILN, *arguments, **options)

    def assemble(self, text, name="module.bc", version=22):
        self.call(f"/usr/lib/llvm-{version}/bin/llvm-as", "-o", name, input=text)
        return self.folder / name

    def opencl(self, text, *flags, name="kernel.bc", version=22):
        """Bitcode from clang, without the device libraries."""
        self.write("kernel.cl", text)
        flags += ("--target=amdgcn-amd-amdhsa", "-nogpulib", "-O2", "-c", "-emit-llvm")
        self.call(f"/usr/lib/llvm-{version}/bin/clang", *flags, "kernel.cl", "-o", name)
        return self.folder / name

    def compile_with_llc(self, path, target):
        flags = ["-mtriple=amdgcn-amd-amdhsa", f"-mcpu={target}", "-filetype=obj"]
        self.call(LLVM / "llc", *flags, path, "-o", "llc.o")
        self.call(LLVM / "ld.lld", "-shared", "llc.o", "-o", "llc.hsaco")
        return self.folder / "llc.hsaco"

    def run(self, module, *arguments, kernel="k", grid=1, options=(), device="interp"):
        """Runs a kernel of IR text or of a file, and gives each array argument as it left it."""
        if isinstance(module, str):
            module = self.write("module.ll", module)
        words, files = [], []
        for argument in arguments:
            if isinstance(argument, np.ndarray):
                files.append((self.write(f"{len(files)}.bin", argument.tobytes()), argument))
                argument = f"inout:{files[-1][0]}"
            words.append(argument)
        launch = ["--kernel", kernel, "--grid", grid, "--device", device, *options]
        self.wavekiln("run", module, *launch, *words)
        return [np.fromfile(path, array.dtype).reshape(array.shape) for path, array in files]
