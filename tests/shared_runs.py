"""A pytest plugin: nbval's run of a lesson also gives the outputs for the site's tests."""

import hashlib
import json
import os
from pathlib import Path

import nbformat
import pytest
from nbformat import NotebookNode

from course_lib.files import write_whole
from course_tools.lesson_run import execute, make_storable
from course_tools.site import FIRST_CELL
from course_tools.site_pages import PAGE_FORMAT

FOLDER = "MPNN_TEST_RUNS"  # run_suite.py makes it anew, for all workers
_RAN = pytest.StashKey[list]()


def execute_once(notebook):
    """Like `execute` on a page of the site, but with nbval's outputs if it has run that code."""
    cells = _code_cells(notebook)[1:]  # after FIRST_CELL
    if FOLDER in os.environ and _file(cells).exists():
        for cell, ran in zip(cells, json.loads(_file(cells).read_bytes()), strict=True):
            cell.outputs = nbformat.from_dict(ran["outputs"])
    else:
        execute(notebook)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item):
    if FOLDER not in os.environ or not hasattr(item, "cell_num"):
        return (yield)
    lesson = item.parent
    if item.cell_num == 0:
        lesson.kernel.kc.execute(FIRST_CELL, silent=True)
        lesson.skip_compare += (PAGE_FORMAT,)
    result = yield  # a failure raises, so that its run is never complete
    ran = lesson.stash.setdefault(_RAN, [])
    ran.append(nbformat.from_dict(item.cell | {"outputs": item.test_outputs}))
    if len(ran) == len(_code_cells(lesson.nb)):
        make_storable(NotebookNode(cells=ran))
        write_whole(_file(ran), json.dumps(ran).encode())
    return result


def _code_cells(notebook):
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


def _file(cells):
    code = repr([cell.source for cell in cells])
    return Path(os.environ[FOLDER], hashlib.sha256(code.encode()).hexdigest())
