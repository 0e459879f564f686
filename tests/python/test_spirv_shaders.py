"""SPIR-V as an input: GLSL shaders give the same results on the simulator as on Vulkan."""

import random
import re

import numpy as np
import pytest
from vulkan import SHADERS, from_glsl, run, validate

NAMES = sorted(path.stem for path in SHADERS.glob("*.comp"))
TARGETS = ["gfx1030", "gfx942", "gfx1100", "gfx900", "gfx1201"]
HEADER = "#version 450\nlayout(local_size_x = 1) in;\nlayout(binding = 0) buffer B { uint b[]; };\n"


def results(work, name, module, device, *options):
    chance = np.random.default_rng(1)
    floats = chance.uniform(-1, 1, 4096).astype("f4")
    words = chance.integers(0, 2**32, 4096, "u4")
    grid = re.search(r"grid: (\S+)", (SHADERS / f"{name}.comp").read_text())
    # A module has only the buffers that its shader uses.
    buffers = [floats, words, np.zeros_like(floats), np.zeros_like(words)]
    listing = work.call("spirv-dis", module).stdout
    used = [i for i in range(4) if f"Binding {i}" in listing]
    arguments = [buffers[i] for i in used] + ["u32:32", "f32:1.5"] * ("PushConstant" in listing)
    launch = dict(device=device, grid=grid[1] if grid else 256, options=options)
    for i, contents in zip(used, run(work, module, *arguments, **launch)):
        buffers[i] = contents
    return buffers[2:]


def assert_same(actual, expected):
    assert expected[0].any() or expected[1].any()
    np.testing.assert_allclose(actual[0], expected[0], rtol=1e-3, atol=1e-3, equal_nan=False)
    np.testing.assert_array_equal(actual[1], expected[1])


@pytest.mark.parametrize("name", NAMES)
def test_the_simulator_and_the_interpreter_agree_with_vulkan(work, name):
    module = from_glsl(work, SHADERS / f"{name}.comp")
    expected = results(work, name, module, "vulkan")
    target = TARGETS[NAMES.index(name) % len(TARGETS)]
    assert_same(results(work, name, module, "sim", "--target", target, "--verify"), expected)
    assert_same(results(work, name, module, "interp"), expected)

    # spirv-opt brings phis, and the text must lose nothing.
    work.call("spirv-opt", "-O", module, "-o", "optimized.spv")
    for binary in module, "optimized.spv":
        work.wavekiln("print", binary, "-o", "text.mlir")
        work.wavekiln("compile", "text.mlir", "--target", "vulkan")
        assert_same(results(work, name, validate(work, "text.spv"), "sim", "--verify"), expected)


def test_specialization_sets_the_group_and_the_length_of_an_array(work):
    module = from_glsl(work, SHADERS / "scan_tree.comp")
    words = np.random.default_rng(1)
    words.uniform(-1, 1, 4096)
    small = (words.integers(0, 2**32, 4096, "u4")[:1024] & 255).reshape(-1, 128)
    for device in "sim", "vulkan":
        _, sums = results(work, "scan_tree", module, device, "--spec", "0=32", "--spec", "1=4")
        np.testing.assert_array_equal(sums[:1024], (small.cumsum(axis=1) - small).ravel())
    assert "no specialization constant 9" in run(work, module, options=["--spec", "9=1"], status=2)


def test_a_code_object_takes_the_shaders_arguments(work):
    source = """layout(push_constant) uniform P { uint a; uvec2 v; };
    layout(set = 1, binding = 0) uniform U { uint table[2]; };
    void main() { b[0] = b.length(); b[1] = a + v.y; b[2] = table[1]; }"""
    module = from_glsl(work, HEADER + source, "vulkan1.0")
    work.wavekiln("compile", module, "--target", "gfx1030")
    arguments = (
        np.zeros(5, "u4"),
        np.arange(8, dtype="u4"),
        "u32:3",
        "hex:00000000",
        "u32:1",
        "u32:20",
    )
    for file, device in ("shader.hsaco", "sim"), (module, "vulkan"):
        assert list(run(work, file, *arguments, device=device)[0]) == [5, 23, 4, 0, 0]
        assert "have 16 bytes, not 4" in run(work, file, *arguments[:3], device=device, status=2)


def test_images_and_graphics_stages_are_refused(work):
    image = "layout(binding = 1, r32ui) uniform uimage2D i;"
    image += "void main() { b[0] = imageLoad(i, ivec2(0)).x; }"
    message = work.wavekiln("check", from_glsl(work, HEADER + image), status=1).stderr
    assert re.match(
        r".*shader.spv: word \d+: error: OpTypeImage is for images or graphics", message
    )
    vertex = from_glsl(work, work.write("shader.vert", "#version 450\nvoid main() {}"))
    assert "'main' is a Vertex shader" in work.wavekiln("check", vertex, status=1).stderr


def test_a_damaged_binary_gets_an_error_with_its_word(work):
    words = np.fromfile(from_glsl(work, SHADERS / "matrices.comp"), "u4")
    work.wavekiln("check", work.write("swapped.spv", words.byteswap().tobytes()))
    chance = random.Random(1)
    for size in 7, 19, 20, *chance.sample(range(21, 4 * len(words)), 20):
        cut = work.write("cut.spv", words.tobytes()[:size])
        assert re.search(r": word \d+: error: ", work.wavekiln("check", cut, status=1).stderr)
    refused = 0
    for attempt in range(300):
        garbled = words.copy()
        place = chance.randrange(1, len(words))
        garbled[place] = chance.choice(
            [words[place] ^ 1 << chance.randrange(32), chance.randrange(words[3])]
        )
        command = ["print"] if attempt % 3 == 0 else ["compile", "--target", "gfx1030", "--verify"]
        result = work.wavekiln(*command, work.write("garbled.spv", garbled.tobytes()), status=None)
        assert result.returncode in (0, 1), (place, garbled[place], result.stderr)
        refused += bool(re.search(r": word \d+: error: ", result.stderr))
    assert refused > 150
