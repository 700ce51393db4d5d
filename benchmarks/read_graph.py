"""Time and peak memory of `read_graph` and then `diagnose`, on generated files (Linux).

python benchmarks/read_graph.py csv 10000000 --shape grid   # one file, in place of the usual ones
"""

import argparse
import resource
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

from function_cases.case import tables, write_table
from timing import print_table, take_turns

from course_lib.data.reader import read_graph
from course_lib.theory.diagnosis import diagnose

FORMATS = {"csv": "CSV", "xlsx": "xlsx", "graphml": "GraphML", "gml": "GML"}
SHAPES = ["random", "heavy-tailed", "grid"]
USUAL = [
    ("csv", "random", 100_000),
    *(("csv", shape, 1_000_000) for shape in SHAPES),
    *((suffix, "random", 50_000) for suffix in ["xlsx", "graphml", "gml"]),
]


def write(paths: list[Path], shape: str, links: int) -> None:
    for frame, path in zip(tables(shape, links), paths, strict=True):
        write_table(frame, path)


def measure(paths: list[Path]) -> list[str]:
    loaded = []
    steps = {
        "read": lambda: loaded.append(read_graph(*paths)),
        "diagnose": lambda: diagnose(loaded[0].graph, loaded[0].names),
    }
    times = [f"{seconds:.1f} s" for seconds in take_turns(steps, 1).values()]
    return [*times, f"{resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9:.2f} GB"]


def apart(function, *arguments):
    """In a process of its own, so that its memory is its own."""
    with ProcessPoolExecutor(1) as process:
        return process.submit(function, *arguments).result()


def row(suffix: str, shape: str, links: int) -> list[str]:
    with TemporaryDirectory() as folder:
        paths = [Path(folder, f"graph.{suffix}"), Path(folder, "nodes.csv")]
        apart(write, paths, shape, links)
        size = f"{paths[0].stat().st_size / 1e6:.0f} MB"
        return [FORMATS[suffix], shape, f"{links:,}", size, *apart(measure, paths)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("format", nargs="?", choices=FORMATS)
    parser.add_argument("links", nargs="?", type=int, default=100_000)
    parser.add_argument("--shape", choices=SHAPES, default="random")
    chosen = parser.parse_args()
    files = [(chosen.format, chosen.shape, chosen.links)] if chosen.format else USUAL
    header = ["Format", "Shape", "Links", "File", "Read", "Diagnose", "Peak memory"]
    print_table(header, (row(*file) for file in files))


if __name__ == "__main__":
    main()
