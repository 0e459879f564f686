"""What the tests of `wavekiln fortran` share."""

import json

from harness import BUILD, PROJECT
from vulkan import ENVIRONMENT

SOURCES = PROJECT / "tests/fortran"
DEVICES = ["host", "sim", "vulkan"]
ON_TEST_HIP = {"LD_LIBRARY_PATH": str(BUILD / "lib/test")}


def build(work, *arguments, **options):
    """Gives the messages."""
    return work.wavekiln("fortran", "-O2", *arguments, **options).stderr


def build_text(work, text, *flags, **options):
    return build(work, work.write("test.f90", text).name, *flags, **options)


def run(work, device, *arguments, launcher=(), status=0, **variables):
    """Runs a.out with stale copies poisoned. The result has the run's `stats`."""
    stats = work.folder / "stats.json"
    environment = {
        **ENVIRONMENT,
        "WAVEKILN_DEVICE": device,
        "WAVEKILN_POISON": "1",
        "WAVEKILN_STATS": str(stats),
        "WAVEKILN_THREADS": "3",
        **{name: str(value) for name, value in variables.items()},
    }
    result = work.call(*launcher, "./a.out", *arguments, env=environment, status=status)
    result.stats = json.loads(stats.read_text()) if stats.exists() else None
    return result


def array_bytes(result):
    return result.stats["bytes_to_device"], result.stats["bytes_to_host"]
