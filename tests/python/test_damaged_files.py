"""Inputs with which the fuzzer once broke a reader."""

import pytest

from harness import PROJECT

FILES = sorted((PROJECT / "tests/damaged").iterdir())


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.name)
def test_it_is_refused_as_wrong_input(work, path):
    target = "host" if path.suffix == ".fir" else "gfx1100"
    errors = work.wavekiln("compile", path, "--target", target, "-o", "out", status=1).stderr
    assert path.name in errors and not (work.folder / "out").exists()
