import os
import sys

import pytest

from harness import BUILD, SANITIZER, Workspace

sys.path.insert(0, str(BUILD / "python"))


def pytest_sessionstart(session):
    """The sanitizer is for this process and pytest's workers, not for the tools that tests start."""
    if SANITIZER and not session.config.pluginmanager.has_plugin("dsession"):
        del os.environ["LD_PRELOAD"]


@pytest.fixture
def work(tmp_path):
    return Workspace(tmp_path)
