"""Text tests: each file's RUN lines run, and FileCheck matches what they print.

    /usr/lib/llvm-22/bin/lit -sv tests/lit [--param build=FOLDER]

`wavekiln` and LLVM's tools (FileCheck, not, split-file, opt, llc, llvm-mc...) are on the PATH.
"""

import os
from pathlib import Path

import lit.formats

here = Path(__file__).resolve().parent
project = here.parent.parent
build = project / lit_config.params.get("build", "build")

config.name = "wavekiln"
config.test_format = lit.formats.ShTest(execute_external=False)
config.suffixes = [".ll", ".s", ".test"]
config.excludes = ["Inputs"]
config.test_source_root = str(here)
config.test_exec_root = str(build / "lit")
config.environment["PATH"] = os.pathsep.join(
    [str(build / "bin"), "/usr/lib/llvm-22/bin", config.environment["PATH"]]
)
config.substitutions += [("%python", "/usr/bin/python3"), ("%examples", str(project / "examples"))]
