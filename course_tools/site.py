"""Write the course as a static site that needs no kernel and no network."""

import argparse
import os
from collections.abc import Iterable
from multiprocessing.pool import ThreadPool
from pathlib import Path

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell

from course_lessons import Lesson, chosen_lessons
from course_tools.lesson_audit import marks
from course_tools.lesson_run import cell_name, execute
from course_tools.lesson_source import LessonError
from course_tools.site_pages import INDEX, PAGE_FORMAT, Outline, file_names, site_files
from course_tools.written import WrittenFiles

WORKERS = min(os.cpu_count() or 1, 4)  # each kernel takes up to 1 GB
# One thread for each kernel, since they share the cores; and a form of each picture that needs no
# kernel. The lesson's own imports and outputs stay as they are.
FIRST_CELL = f"""
def _():
    import os
    from IPython.core.formatters import BaseFormatter

    def for_a_page(shown):
        from course_lib.viz import Explorer, Practice, Question
        from course_lib.viz.figures import Picture

        if isinstance(shown, Explorer | Picture | Practice | Question):
            return shown.to_html()

    os.environ.setdefault("OMP_NUM_THREADS", "1")
    formatter = BaseFormatter(type_printers={{object: for_a_page}})
    get_ipython().display_formatter.formatters["{PAGE_FORMAT}"] = formatter
_()
del _
"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="DIR", help="where to write the pages")


def run(args: argparse.Namespace) -> int:
    try:
        write_site([lesson.source for lesson in chosen_lessons()], args.folder)
    except LessonError as error:
        raise SystemExit(str(error)) from None
    except OSError as error:
        raise SystemExit(f"Could not write the site to {args.folder}: {error}") from None
    print(f"Open {(args.folder / INDEX).resolve().as_uri()}")
    return 0


def write_site(sources: list[Path], folder: Path) -> None:
    """Nothing is written until every lesson has run, so a failure leaves an earlier site whole."""
    folder.mkdir(parents=True, exist_ok=True)
    outline = Outline([Lesson(source.parent) for source in sources])
    notebooks = [page.notebook for page in outline.notebooks]
    _records(folder, file_names(outline))  # refuse before the long part
    print(f"Running {len(sources)} lessons and the playground, {WORKERS} at a time.", flush=True)
    with ThreadPool(WORKERS) as pool:  # unlike an executor, it does not hold up Ctrl-C
        finished = pool.imap(_execute_for_site, notebooks)
        for count, page in enumerate(outline.notebooks, start=1):
            try:
                next(finished)
            except LessonError as error:
                raise SystemExit(f"{page.title}: {error}") from None
            print(f"[{count}/{len(notebooks)}] {page.title}", flush=True)
    _save(folder, site_files(outline))


def _save(folder: Path, files: dict[str, bytes]) -> None:
    records = _records(folder, files)
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        records[path.parent].write(path, content)
    for page in folder.glob("[0-9][0-9]_*.html"):  # a lesson that students no longer get
        if page.name not in files and records[folder].may_replace(page):
            page.unlink()


def _records(folder: Path, names: Iterable[str]) -> dict[Path, WrittenFiles]:
    """The record of each folder that these files go into, if they may all be written."""
    paths = [folder / name for name in names]
    records = {parent: WrittenFiles(parent) for parent in {path.parent for path in paths}}
    for path in paths:
        if not records[path.parent].may_replace(path):
            raise SystemExit(
                f"{path} is not as this command wrote it, so it stays."
                " Move it away, or choose another folder."
            )
    return records


def _execute_for_site(notebook: NotebookNode) -> None:
    notebook.cells.insert(0, new_code_cell(FIRST_CELL))
    execute(notebook)
    del notebook.cells[0]
    if untrue := [cell for cell in notebook.cells if "✗" in marks(cell)]:
        raise LessonError(f"a claim fails in {cell_name(untrue[0])}")
