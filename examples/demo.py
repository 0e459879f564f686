"""Compile a matrix product for an AMD GPU, run it on the simulator, and check it against NumPy."""

import argparse
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

SIDE = 64
# Each of the SIDE steps rounds a sum of at most SIDE once, and these errors mostly cancel.
TOLERANCE = 1e-4


def show_and_run(wavekiln: Path, folder: Path, arguments: str) -> None:
    print(f"\n$ wavekiln {arguments}", flush=True)
    status = subprocess.run([wavekiln, *shlex.split(arguments)], cwd=folder).returncode
    if status != 0:
        sys.exit(status)


def multiplies_correctly(wavekiln: Path, folder: Path, target: str) -> bool:
    show_and_run(wavekiln, folder, f"compile matmul.ll --target {target} -o matmul.hsaco --report")
    show_and_run(
        wavekiln,
        folder,
        f"run matmul.hsaco --kernel matmul --grid {SIDE},{SIDE} --stats -"
        f" in:a.npy in:b.npy out:c.npy:f32:{SIDE}x{SIDE} i32:{SIDE}",
    )
    a, b, c = (np.load(folder / f"{name}.npy").astype(np.float64) for name in "abc")
    expected = a @ b
    error = float(np.abs(c - expected).max())
    is_correct = error <= TOLERANCE
    print(f"\nsimulator: c[0, :4] = {c[0, :4].round(5)}")
    print(f"NumPy:     c[0, :4] = {expected[0, :4].round(5)}")
    verdict = "correct" if is_correct else "WRONG"
    print(f"{target}: {verdict}; the largest error in {c.size} elements is {error:.1e}")
    return is_correct


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--wavekiln", type=Path, default=Path("build/bin/wavekiln"))
    parser.add_argument("--target", nargs="+", default=["gfx942", "gfx1100"])
    args = parser.parse_args()

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        shutil.copy(Path(__file__).with_name("matmul.ll"), folder)
        random = np.random.default_rng(0)
        for matrix in "ab":
            np.save(folder / matrix, random.uniform(-1, 1, (SIDE, SIDE)).astype(np.float32))
        results = [multiplies_correctly(args.wavekiln.resolve(), folder, t) for t in args.target]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
