"""A quick run of the differential fuzzer."""

import pytest
import vulkan
from harness import BUILD

FUZZER = BUILD / "bin/differential"


def test_the_devices_and_the_host_agree(work):
    samples = ["--vulkan-every", 97, "--host-every", 41]
    result = work.call(FUZZER, ".", "--count", 2000, *samples, env=vulkan.ENVIRONMENT, status=None)
    assert result.stdout == "2000 passed, 0 failed\n"


@pytest.mark.parametrize("seed", range(12))
def test_their_spirv_is_valid(work, seed):
    work.call(FUZZER, ".", "--first", seed, "--count", 1, "--keep")
    vulkan.from_ir(work, (work.folder / f"{seed}.ll").read_text())
