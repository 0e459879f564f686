"""One compilation, timed through each of Wavekiln's interfaces."""

import importlib
import os
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from typing import NamedTuple

PROJECT = Path(__file__).resolve().parents[2]
NO_WARNINGS = (os.POSIX_SPAWN_OPEN, 2, os.devnull, os.O_WRONLY, 0)
Word = str | Path


class Cost(NamedTuple):
    """The medians of some runs, in seconds."""

    cpu: float
    wall: float


@dataclass(frozen=True)
class Job:
    source: Path
    target: str
    level: int = 2
    threads: int = 1
    libraries: tuple[Path, ...] = ()


def medians(samples: Sequence[Sequence[float]]) -> Cost:
    return Cost(median(s[0] for s in samples), median(s[1] for s in samples))


def process_cost(command: Sequence[Word], runs: int) -> Cost:
    samples = []
    for _ in range(runs):
        start = time.monotonic()
        process = os.posix_spawn(command[0], tuple(command), os.environ, file_actions=[NO_WARNINGS])
        _, status, usage = os.wait4(process, 0)
        samples.append((usage.ru_utime + usage.ru_stime, time.monotonic() - start))
        if status != 0:
            raise SystemExit("failed: " + " ".join(map(str, command)))
    return medians(samples)


class Interfaces:
    """Each leaves its object in `output`."""

    def __init__(self, build: Path, work: Path) -> None:
        self.program, self.caller = build / "bin/wavekiln", work / "time_calls"
        self.output = work / "ours.o"
        flags = ["-O2", f"-I{PROJECT}/include", f"-L{build}/lib", f"-Wl,-rpath,{build}/lib"]
        source = Path(__file__).with_name("time_calls.c")
        subprocess.run(["cc", source, *flags, "-lwavekiln", "-o", self.caller], check=True)
        sys.path.insert(0, str(build / "python"))
        self.package = importlib.import_module("wavekiln")
        self.by_name: dict[str, Callable[[Job, int], Cost]] = {
            "Command line": self.command_line,
            "wavekiln llc": self.llc,
            "C API": self.c_api,
            "Python": self.python,
        }

    def command_line(self, job: Job, runs: int) -> Cost:
        options = [f"--target={job.target}", f"-O{job.level}", f"-j{job.threads}", "--emit=obj"]
        options += [f"--link={library}" for library in job.libraries]
        return process_cost(
            [self.program, "compile", job.source, *options, "-o", self.output], runs
        )

    def llc(self, job: Job, runs: int) -> Cost:
        flags = [f"-mcpu={job.target}", f"-O{job.level}", "-filetype=obj"]
        return process_cost([self.program, "llc", job.source, *flags, "-o", self.output], runs)

    def c_api(self, job: Job, runs: int) -> Cost:
        words = (job.target, job.level, job.threads, runs, self.output, job.source, *job.libraries)
        lines = subprocess.check_output([self.caller, *map(str, words)]).splitlines()
        return medians([list(map(float, line.split())) for line in lines])

    def python(self, job: Job, runs: int) -> Cost:
        source, *link = (path.read_bytes() for path in (job.source, *job.libraries))
        options = {"target": job.target, "optimize": job.level > 0, "threads": job.threads}
        samples = []
        for _ in range(1 + runs):
            cpu, wall = time.process_time(), time.monotonic()
            code = self.package.compile(source, link=link, emit="obj", **options)
            samples.append((time.process_time() - cpu, time.monotonic() - wall))
        self.output.write_bytes(code)
        return medians(samples[1:])
