"""Time lmkata on Linux: python benchmarks/run.py [against_peers|overhead|scaling|commands]...

The other graders are installed on first use, each in its own environment under the temporary
folder. They take about 1.2 GB.
"""

import compileall
import os
import sys
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory, gettempdir

PARTS = ("against_peers", "overhead", "scaling", "commands")

if __name__ == "__main__":
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    # Every side may keep its bytecode, as it does once it is installed.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    for folder in ("grader", "solutions", "tests/lessons", "demos"):
        compileall.compile_dir(Path(__file__).parents[1] / folder, quiet=1, maxlevels=1)
    if not set(sys.argv[1:]) <= set(PARTS):
        sys.exit(__doc__)
    print("| Job | lmkata | Beside | Ours / theirs | Theirs / ours |\n|---|---|---|---|---|")
    for part in sys.argv[1:] or PARTS:
        with TemporaryDirectory() as work:
            import_module(part).measure(Path(gettempdir(), "lmkata-peers"), Path(work))
