"""The real commands in Chromium: one session per lesson as slides, and one as a student's copy."""

import nbformat
import pytest
from driving import by_id, show_every_answer, use_every_control
from holding_up import (
    assert_fits_a_laptop,
    assert_jupyter_keys_work,
    assert_legible,
    assert_tooltip_is_at_the_pointer,
)
from lab import course_command, failures, in_kernel, run_all, wait_for_kernel, watched_page
from slides import presenting, walk

from course_lessons import every_lesson, find_lesson
from course_tools.lesson_audit import faults, marks, output_text
from course_tools.lesson_run import make_storable

NAMED = "(roots) => roots.map((root) => (root.id ||= `explorer-${crypto.randomUUID()}`))"


def stored_cells(path):
    return nbformat.read(path, as_version=4).cells


@pytest.mark.parametrize("lesson", every_lesson(), ids=lambda lesson: lesson.name)
def test_solved_slides_pass_and_fit_and_every_control_works(browser, lesson):
    stored = sum(output_text(cell).count("<Explorer: ") for cell in stored_cells(lesson.notebook))
    with presenting(browser, str(lesson.number)) as (page, problems):
        assert failures(page) == []
        run = page.evaluate("jupyterapp.shell.currentWidget.model.toString()")
        notebook = nbformat.reads(run, as_version=4)
        make_storable(notebook)
        assert faults(notebook, solved=True) == []
        assert page.locator(".slide-footer").get_attribute("data-state") == "ready"
        assert page.locator(".mpx").count() >= stored > 0

        def use(explorer):
            use_every_control(explorer, assert_legible)
            assert_tooltip_is_at_the_pointer(explorer)
            explorer.evaluate("(root) => { root.dataset.used = true }")

        misfits = [fault for slide in walk(page, use) for fault in slide]
        assert not misfits, "\n".join(misfits)

        show_every_answer(page)
        page.evaluate("() => jupyterapp.commands.execute('deck:stop')")
        while (skipped := page.locator(".mpx:not([data-used])")).count():
            use(skipped.first)
        for name in page.locator(".mpx").evaluate_all(NAMED):
            assert_fits_a_laptop(by_id(page, name))
        assert_jupyter_keys_work(page.locator(".mpx-reset").first)
        assert problems == []


def test_a_student_runs_all_of_lesson_3_and_every_claim_is_ticked(browser, monkeypatch):
    monkeypatch.delenv("PYTHONPATH", raising=False)  # a kernel of its own, not one of tests/warm
    with course_command("lab", "3") as lab, watched_page(browser) as (page, problems):
        lab.open(page)
        wait_for_kernel(page)
        loaded = "[name in __import__('sys').modules for name in ('dgl', 'course_lib')]"
        assert in_kernel(page, f"{loaded}, 'dgl' in globals()") == "([True, False], False)"
        run_all(page)
        assert failures(page) == []
        assert (
            page.evaluate("jupyterapp.shell.currentWidget.context.path")
            == find_lesson(3).notebook.name
        )
        claims = sum(marks(cell).count("✓") for cell in stored_cells(find_lesson(3).notebook))
        shown = "".join(page.locator(".jp-OutputArea-output.jp-RenderedText").all_text_contents())
        assert "✓" in shown
        # JupyterLab puts off drawing the cells that are out of view, so count in its model.
        model = page.evaluate("jupyterapp.shell.currentWidget.model.toString()")
        cells = nbformat.reads(model, as_version=4).cells
        assert sum(marks(cell).count("✓") for cell in cells) == claims

        page.evaluate("() => jupyterapp.shell.currentWidget.context.save()")
        saved = (lab.folder / find_lesson(3).notebook.name).read_text(encoding="utf-8")
        # Tomorrow there is no kernel, so each explorer must have been saved as its picture.
        assert "widget-view" not in saved
        assert saved.count("<Explorer: ") == model.count("widget-view") > 0

        page.evaluate("document.body.dataset.jpThemeLight = false")
        figure = page.locator(".jp-RenderedImage img").first
        assert "invert" in figure.evaluate("(image) => getComputedStyle(image).filter")
        assert problems == []
