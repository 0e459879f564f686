"""Compiles a kernel for gfx1100 and runs it on the simulator, through the Python package."""

from pathlib import Path

import numpy as np
import wavekiln

code = wavekiln.compile(Path(__file__).with_suffix(".ll"), target="gfx1100")
x = np.array([1, 2, 3, 4], np.float32)
y = 10 * x
wavekiln.Module(code).launch("saxpy", np.float32(2), x, y, grid=len(x))
print(*y.astype(int))
