"""What the SPIR-V tests share: the validators, and Vulkan with its validation layers on."""

import os
import platform
from pathlib import Path

import numpy as np
from harness import PROJECT

SHADERS = PROJECT / "tests/shaders"
# Debian's spirv-val, and any newer one that the user names.
VALIDATORS = ["spirv-val", *os.environ.get("WAVEKILN_SPIRV_VAL", "").split()]
# The user's own settings win. The layers report on standard output, where a run prints nothing.
ENVIRONMENT = {
    "VK_ICD_FILENAMES": f"/usr/share/vulkan/icd.d/lvp_icd.{platform.machine()}.json",
    "VK_INSTANCE_LAYERS": "VK_LAYER_KHRONOS_validation",
    **os.environ,
}


def validate(work, binary):
    for validator in VALIDATORS:
        work.call(validator, "--target-env", "vulkan1.2", binary)
    return binary


def from_glsl(work, source, version="vulkan1.2"):
    if not isinstance(source, Path):
        source = work.write("shader.comp", source)
    work.call("glslangValidator", "-V", "--target-env", version, source, "-o", "shader.spv")
    return work.folder / "shader.spv"


def from_ir(work, text, *options):
    work.wavekiln("compile", work.write("kernel.ll", text), "--target", "vulkan", *options)
    return validate(work, work.folder / "kernel.spv")


def run(work, module, *arguments, device="vulkan", kernel="main", grid=1, options=(), status=0):
    """Gives each array argument as the kernel left it, or the message if it must fail."""
    arrays = [a for a in arguments if isinstance(a, np.ndarray)]
    files = [work.write(f"{i}.bin", array.tobytes()) for i, array in enumerate(arrays)]
    names = iter(files)
    words = [f"inout:{next(names)}" if isinstance(a, np.ndarray) else a for a in arguments]
    launch = ["--kernel", kernel, "--grid", grid, "--device", device, *options]
    result = work.wavekiln("run", module, *launch, *words, env=ENVIRONMENT, status=status)
    assert result.stdout == ""
    if status != 0:
        return result.stderr
    return [
        np.fromfile(path, array.dtype).reshape(array.shape) for path, array in zip(files, arrays)
    ]
