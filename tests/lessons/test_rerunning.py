"""Run a lesson, then every cell from the last to the first, then the lesson again, in one kernel.

It takes lesson 3. For others, set MPNN_RERUN to their numbers, such as "1 7".
"""

import ast
import os

import pytest
from nbformat.v4 import new_code_cell, new_notebook

from course_lessons import find_lesson
from course_tools.lesson_audit import faults, output_text
from course_tools.lesson_run import execute
from course_tools.lesson_source import solved_notebook

CHOSEN = [int(number) for number in os.environ.get("MPNN_RERUN", "3").split()]
SOURCES = [find_lesson(number).source for number in CHOSEN]
CENSUS = """
def _census():
    import ctypes, gc, sys, ipywidgets, psutil, torch
    gc.collect()
    if sys.platform == "linux":  # glibc keeps a varying 200 MB of freed feature matrices
        ctypes.CDLL(None).malloc_trim(0)
    alive = gc.get_objects()
    tensors = [t for t in alive if issubclass(type(t), torch.Tensor) and t.layout == torch.strided]
    storages = {t.untyped_storage().data_ptr(): t.untyped_storage().nbytes() for t in tensors}
    return {
        "widgets": sum(issubclass(type(w), ipywidgets.Widget) and bool(w.comm) for w in alive),
        "objects": sys.getallocatedblocks(),
        "tensor bytes": sum(storages.values()),
        "process bytes": psutil.Process().memory_info().rss,
    }
print(_census())
"""
# A process keeps freed pages, so only the first three are exact.
ALLOWED_GROWTH = {"widgets": 0, "objects": 50_000, "tensor bytes": 2e6, "process bytes": 150e6}


@pytest.mark.parametrize("source", SOURCES, ids=lambda source: source.parent.name)
def test_cells_run_again_and_out_of_order_without_faults_or_leaks(source):
    cells = [cell for cell in solved_notebook(source).cells if cell.cell_type == "code"]
    again = [new_code_cell(c.source, metadata=c.metadata) for c in [*cells[::-1], *cells]]
    first, second = new_code_cell(CENSUS), new_code_cell(CENSUS)
    notebook = new_notebook()
    notebook.cells = [*cells, first, *again, second]
    # IPython keeps every cell's result in Out. That is its history, so it is emptied for a count.
    for census in (first, second):
        census.source = "%reset -f out\n" + census.source
    execute(notebook)
    assert faults(new_notebook(cells=again), solved=True) == []
    before, after = (
        ast.literal_eval(output_text(cell).splitlines()[-1]) for cell in (first, second)
    )
    print(before, after, sep="\n")
    assert before["widgets"] > 0
    growth = {kind: after[kind] - before[kind] for kind in before}
    assert {kind: grown for kind, grown in growth.items() if grown > ALLOWED_GROWTH[kind]} == {}
