"""Fetch and build what a site needs from elsewhere, with npm and pip."""

import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from grader.errors import BadInput

WEB = Path(__file__).with_name("web")
# These are built for the Pyodide that web/package.json names.
PLATFORM = [
    "--platform=pyemscripten_2026_0_wasm32",
    "--python-version=3.14",
    "--ignore-requires-python",
]
PACKAGES = {
    "python": ["numpy==2.6.0", "msgspec==0.23.0"],
    "demos": ["rich==15.0.0", "markdown-it-py==4.4.0", "mdurl==0.1.2", "pygments==2.21.1"],
}
UNUSED = ("bin", "tests", "f2py", "include", "_pyinstaller", "*.a", "*.pyi", "*.pxd")
NEEDS = "Building a site needs Node.js 26 or later, pip, and a connection to the package registries"


class Tools:
    """It starts fetching at once, while the lessons are being recorded."""

    def __init__(self, folder: Path) -> None:
        self._npm, self._node = _program("npm"), _program("node")
        self._web, self._packages = folder / "web", folder / "packages"
        self._background = ThreadPoolExecutor(1)

    def __enter__(self) -> Tools:
        shutil.copytree(WEB, self._web, ignore=shutil.ignore_patterns("node_modules"))
        self._fetched = self._background.submit(self._fetch)
        return self

    def __exit__(self, *exception: object) -> None:
        self._background.shutdown()

    def packages(self) -> Path:
        """A folder that holds python/ and demos/, with the libraries that each needs."""
        self._fetched.result()
        return self._packages

    def compile(self, folder: Path) -> None:
        """Put bytecode in place of each .py file."""
        self._run(self._node, "compile.mjs", folder)
        for path in folder.rglob("*.py"):
            path.unlink()

    def bundle(self, assets: Path) -> None:
        self._run(self._node, "bundle.mjs", assets)

    def _fetch(self) -> None:
        self._run(
            self._npm, "install", "--omit=dev", "--no-audit", "--no-fund", "--no-package-lock"
        )
        pip = [sys.executable, "-m", "pip", "install", "--no-deps", "--no-compile", *PLATFORM]
        for name, wanted in PACKAGES.items():
            self._run(*pip, "--target", self._packages / name, *wanted)
        for path in [path for pattern in UNUSED for path in self._packages.rglob(pattern)]:
            shutil.rmtree(path) if path.is_dir() else path.unlink(missing_ok=True)
        self.compile(self._packages)

    def _run(self, *command: str | Path) -> None:
        done = subprocess.run(command, cwd=self._web, capture_output=True, check=False)
        if done.returncode:
            said = " ".join((done.stderr or done.stdout).decode(errors="replace").split())
            step = " ".join(Path(part).name for part in command[:3])
            raise BadInput(f"{NEEDS}. `{step}` failed: {said[-400:]}")


def _program(name: str) -> str:
    if not (path := shutil.which(name)):
        raise BadInput(f"{NEEDS}, and {name} was not found. Install Node.js and try again.")
    return path
