"""`--device hip`, against a libamdhip64 whose GPUs are simulators."""

import json
import os

import numpy as np
import pytest
from harness import BUILD

DOUBLE = """define amdgpu_kernel void @k(i8 %unused, ptr addrspace(1) %p, i32 %n) {
  %group = call i32 @llvm.amdgcn.workgroup.id.x()
  %item = call i32 @llvm.amdgcn.workitem.id.x()
  %first = mul i32 %group, 64
  %i = add i32 %first, %item
  %at = getelementptr i32, ptr addrspace(1) %p, i32 %i
  %x = load i32, ptr addrspace(1) %at
  %y = mul i32 %x, %n
  store i32 %y, ptr addrspace(1) %at
  ret void
}"""
NUMBERS = np.arange(256, dtype=np.int32)


def run(work, *options, module=None, grid=256, folder="test", status=0, **settings):
    environment = {f"WAVEKILN_TEST_HIP_{name}": value for name, value in settings.items()}
    environment = {**os.environ, **environment, "LD_LIBRARY_PATH": BUILD / "lib" / folder}
    data = work.write("data.bin", NUMBERS.tobytes())
    launch = ["--device", "hip", "--kernel", "k", "--grid", grid, "--block", 64, *options]
    module = module or work.write("k.ll", DOUBLE)
    arguments = ["i8:0", f"inout:{data}", "i32:2"]
    result = work.wavekiln("run", module, *launch, *arguments, env=environment, status=status)
    return result.stderr if status else np.fromfile(data, np.int32)


@pytest.mark.parametrize("folder", ["test", "test/rocm5"])
@pytest.mark.parametrize("grid", [256, 100])
def test_compiles_for_the_gpu_and_runs_there(work, folder, grid):
    gpus = "apu=gfx1100,gfx9999,gfx942:sramecc+:xnack-"
    result = run(work, "--stats", "stats.json", grid=grid, folder=folder, GPUS=gpus)
    assert (result == np.where(NUMBERS < grid, 2 * NUMBERS, NUMBERS)).all()
    assert json.loads((work.folder / "stats.json").read_text())["nanoseconds"] == 1_000_000


@pytest.mark.parametrize("folder", ["test", "test/rocm5"])
def test_a_code_object_must_suit_the_discrete_gpu(work, folder):
    work.wavekiln("compile", work.write("k.ll", DOUBLE), "--target", "gfx1100")
    assert run(work, module="k.hsaco", folder=folder, GPUS="apu=gfx1100")[1] == 2
    message = run(work, module="k.hsaco", folder=folder, GPUS="apu=gfx1100,gfx90a", status=1)
    assert "compiled for gfx1100, but the device is a gfx90a" in message


@pytest.mark.parametrize(
    "settings, status, message",
    [
        ({"GPUS": ""}, 1, "HIP finds no AMD GPU"),
        ({"GPUS": "gfx9999"}, 1, "gfx9999, which Wavekiln does not know"),
        ({"MEMORY": "1000"}, 1, "'Simulated GPU 0' is out of memory: 1024 bytes"),
        ({"LOSE_AT": "1"}, 3, "the HIP device was lost"),
    ],
)
def test_a_failure_is_named_and_leaves_the_files_alone(work, settings, status, message):
    assert message in run(work, status=status, **settings)
    assert (work.folder / "data.bin").read_bytes() == NUMBERS.tobytes()


def test_a_gpu_with_little_memory_still_holds_small_buffers(work):
    assert run(work, MEMORY="1024")[255] == 510


def test_an_offset_is_refused(work):
    assert "offset" in run(work, "--offset", 1, status=1)
