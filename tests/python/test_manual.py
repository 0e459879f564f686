"""The manual's sessions give the output that it shows, and its links lead somewhere."""

import os
import re

import pytest
from harness import BUILD, FOR_PYTHON, PROJECT

PAGES = [PROJECT / "README.md", *sorted(PROJECT.glob("docs/*.md"))]
WITH_SESSIONS = [page for page in PAGES if "```console" in page.read_text()]


@pytest.mark.parametrize("page", WITH_SESSIONS, ids=lambda page: page.name)
def test_sessions(work, page):
    (work.folder / "build").symlink_to(BUILD)
    for name in ("examples", "include"):
        (work.folder / name).symlink_to(PROJECT / name)
    environment = {**os.environ, **FOR_PYTHON, "PATH": f"{BUILD / 'bin'}:{os.environ['PATH']}"}
    sessions = "".join(re.findall(r"```console\n(.*?)```", page.read_text(), re.DOTALL))
    steps = re.findall(r"^\$ (.*)\n((?:[^$].*\n)*)", sessions, re.MULTILINE)
    assert steps
    for command, output in steps:
        assert work.call("sh", "-c", f"{command} 2>&1", env=environment).stdout == output, command


def anchors_of(page):
    titles = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    for path, anchor in re.findall(r"\]\(([^)#:]*)#?([^):]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists() and (not anchor or anchor in anchors_of(target)), f"{path}#{anchor}"
