import sys

import pytest

from harness import BUILD, Workspace

sys.path.insert(0, str(BUILD / "python"))


@pytest.fixture
def work(tmp_path):
    return Workspace(tmp_path)
