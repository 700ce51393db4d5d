"""What `python3 run.py test` runs: linters, type checks, pytest and strict nbval.

Arguments go to pytest. Without a path among them, it runs tests/ and every built notebook.
"""

import os
import subprocess
import sys
from contextlib import nullcontext
from pathlib import Path
from tempfile import TemporaryDirectory

from warm.forking import warm_kernels

from course_tools.jupyter import prefer_this_environment

ROOT = Path(__file__).resolve().parent.parent
LINTERS = [["ruff", "check"], ["ruff", "format", "--check"]]
# loadscope keeps a notebook's cells on one worker, in order. A browser test waits for frames half
# of the time, so it takes three workers to fill two cores.
PYTEST = ["pytest", "--nbval", "-n", "3", "--dist", "loadscope", "--no-loadscope-reorder"]
PYTEST += ["-o", "testpaths=tests notebooks", "-p", "shared_runs"]


def main(pytest_arguments: list[str]) -> int:
    prefer_this_environment()
    for variable in ("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS"):
        os.environ[variable] = "1"  # the workers share the cores
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # or each process compiles the course again
    module, statuses = [sys.executable, "-m"], {}
    # With no cache mypy takes half a minute, so it works beside the others and reports last.
    types = [sys.executable, "tests/lesson_types.py"]
    with (
        subprocess.Popen(types, cwd=ROOT, stdout=subprocess.PIPE, text=True) as mypy,
        warm_kernels() if sys.platform == "linux" else nullcontext(),
        TemporaryDirectory() as os.environ["MPNN_TEST_RUNS"],
    ):
        for command in [*LINTERS, [*PYTEST, *pytest_arguments]]:
            print(f"\n$ {' '.join(command)}", flush=True)
            statuses[" ".join(command[:2])] = subprocess.call([*module, *command], cwd=ROOT)
        print(f"\n$ mypy\n{mypy.communicate()[0]}", end="")
    failed = [name for name, status in (statuses | {"mypy": mypy.returncode}).items() if status]
    print(f"\nFAILED: {', '.join(failed)}" if failed else "\nEverything passed.")
    return int(bool(failed))


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
