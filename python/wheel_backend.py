"""Builds the wheel: for pip, and as `wheel_backend.py BUILD FOLDER` from a finished build.

It needs no Python package, so pip can build the project without an index.
"""

import base64
import email
import hashlib
import re
import subprocess
import sys
import sysconfig
import tarfile
import tempfile
import zipfile
from pathlib import Path

PROJECT = Path(__file__).resolve().parents[1]
TAG = "py3-none-" + re.sub(r"\W", "_", sysconfig.get_platform())
WHEEL = f"Wheel-Version: 1.0\nGenerator: wavekiln\nRoot-Is-Purelib: false\nTag: {TAG}\n"
SOURCES = ("CMakeLists.txt", "README.md", "cmake", "include", "pyproject.toml", "python", "src")


def configure(build: Path) -> None:
    options = ["-DWAVEKILN_TESTS=OFF", "-DWAVEKILN_INSTALL=OFF"]
    subprocess.run(["cmake", "-S", str(PROJECT), "-B", str(build), "-GNinja", *options], check=True)


def release_name(build: Path) -> str:
    metadata = email.message_from_bytes((build / "python/METADATA").read_bytes())
    return f"{metadata['Name']}-{metadata['Version']}"


def record_line(name: str, data: bytes) -> str:
    digest = base64.urlsafe_b64encode(hashlib.sha256(data).digest()).rstrip(b"=").decode()
    return f"{name},sha256={digest},{len(data)}\n"


def pack(build: Path, folder: Path) -> str:
    package, release = build / "python/wavekiln", release_name(build)
    files = {f"wavekiln/{p.name}": p.read_bytes() for p in sorted(package.iterdir()) if p.is_file()}
    with tempfile.NamedTemporaryFile() as stripped:
        subprocess.run(["strip", str(package / "libwavekiln.so"), "-o", stripped.name], check=True)
        files["wavekiln/libwavekiln.so"] = Path(stripped.name).read_bytes()
    files[f"{release}.dist-info/METADATA"] = (build / "python/METADATA").read_bytes()
    files[f"{release}.dist-info/WHEEL"] = WHEEL.encode()
    record = f"{release}.dist-info/RECORD"
    files[record] = ("".join(map(record_line, files, files.values())) + f"{record},,\n").encode()

    wheel = folder / f"{release}-{TAG}.whl"
    with zipfile.ZipFile(wheel, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return wheel.name


def build_wheel(
    wheel_directory: str, config_settings: object = None, metadata_directory: object = None
) -> str:
    with tempfile.TemporaryDirectory() as build:
        configure(Path(build))
        subprocess.run(["cmake", "--build", build, "--target", "wavekiln_library"], check=True)
        return pack(Path(build), Path(wheel_directory))


def build_sdist(sdist_directory: str, config_settings: object = None) -> str:
    with tempfile.TemporaryDirectory() as build:
        configure(Path(build))
        release = release_name(Path(build))
        with tarfile.open(Path(sdist_directory, f"{release}.tar.gz"), "w:gz") as archive:
            archive.add(Path(build, "python/METADATA"), f"{release}/PKG-INFO")
            for name in SOURCES:
                archive.add(PROJECT / name, f"{release}/{name}")
    return f"{release}.tar.gz"


if __name__ == "__main__":
    print(pack(*map(Path, sys.argv[1:3])))
