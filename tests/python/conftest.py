import os
import sys

import pytest

from harness import BUILD, SANITIZER, Workspace

sys.path.insert(0, str(BUILD / "python"))
if SANITIZER:
    del os.environ["LD_PRELOAD"]  # It is for this process, not for the tools that tests start.


@pytest.fixture
def work(tmp_path):
    return Workspace(tmp_path)
