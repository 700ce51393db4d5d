"""The manual's miniature lesson in JupyterLab, on slides and on the site."""

from pathlib import Path

import nbformat
import pytest
from lab import course_command, failures, run_all, wait_for_kernel, watched_page
from manual_lesson import write_manual_lesson
from playwright.sync_api import expect
from slides import presenting, walk

from course_lessons import SETTINGS_VARIABLE
from course_tools.lesson_source import unsolved_notebook
from course_tools.main import main

expect.set_options(timeout=60_000)
PANEL = "jupyterapp.shell.currentWidget"


@pytest.fixture(autouse=True)
def course(tmp_path, monkeypatch):
    source, settings = write_manual_lesson(tmp_path)
    nbformat.write(unsolved_notebook(source), tmp_path / "20_averaging.ipynb")
    monkeypatch.setenv(SETTINGS_VARIABLE, str(settings))


def results(page):
    """An output and a sentence that each give the Predict away."""
    output = page.locator(".jp-OutputArea, .outputs").get_by_text("about doubles")
    return output, page.locator(".mpq-reveal p", has_text="The variance grows")


def expect_covered(page, covered):
    for result in results(page):
        result.wait_for(state="attached")
        # Playwright takes all that is in a closed <details> for hidden, whatever its style.
        page.wait_for_function(
            "([element, covered]) => element.checkVisibility() !== covered",
            arg=[result.element_handle(), covered],
        )


def run_command(page, command):
    page.evaluate(f"async () => {{ await jupyterapp.commands.execute('{command}') }}")


def test_in_jupyterlab(browser):
    with course_command("lab") as lab, watched_page(browser) as (page, problems):
        lab.open(page)
        run_all(page)
        card, cells = page.locator(".mpq-predict"), page.evaluate(f"{PANEL}.model.cells.length")
        card.scroll_into_view_if_needed()
        expect_covered(page, True)
        expect(card.get_by_text("add up")).to_be_hidden()
        expect(page.locator(".jp-PlaceholderText", has_text="Measure the variance")).to_be_visible()

        card.get_by_role("button", name="About 4").press("Enter")
        expect(card.get_by_text("the same number")).to_be_visible()
        expect_covered(page, False)
        page.keyboard.press("x")  # would cut the cell
        page.keyboard.press("Shift+Enter")
        page.wait_for_function(
            f"{PANEL}.content.activeCell.model.toJSON().source.includes('randn')"
        )
        expect(card.get_by_text("Not correct")).to_be_visible()  # though the cell ran again

        box = page.get_by_label("Your answer")
        box.click()
        page.keyboard.type("x dd")
        page.keyboard.press("Control+s")
        saved = Path(lab.folder, "20_averaging.ipynb")
        page.wait_for_function(f"!{PANEL}.model.dirty")
        assert "showCard" in saved.read_text(encoding="utf-8")
        expect(box).to_have_value("x dd")
        page.keyboard.press("Shift+Enter")
        page.wait_for_function(f"{PANEL}.content.activeCellIndex === {cells - 1}")
        assert page.evaluate(f"{PANEL}.model.cells.length") == cells

        # The next day, with nothing run, and with cells taken out of the page as they scroll away.
        run_command(page, "docmanager:save")
        page.reload()
        page.wait_for_function(f"window.jupyterapp && {PANEL}?.sessionContext")
        wait_for_kernel(page)
        page.evaluate(f"""() => {{
            const notebook = {PANEL}.content;
            notebook.notebookConfig = {{ ...notebook.notebookConfig, windowingMode: "full" }};
        }}""")
        page.evaluate(f"() => {PANEL}.content.scrollToItem(0)")
        expect(card.get_by_text("Not correct")).to_be_visible()
        expect_covered(page, False)
        card.get_by_role("button", name="Ask again").click()
        expect_covered(page, True)
        card.evaluate("(card) => card.closest('.jp-Cell').remove()")
        page.locator("[data-jpf-cell-tags*=reveal] .jp-OutputArea").click(
            position={"x": 200, "y": 20}
        )
        expect_covered(page, False)
        assert failures(page) == []

        page.evaluate("() => { localStorage.removeItem('mpnn-course-answers') }")
        page.evaluate(f"() => {PANEL}.model.cells.get(5).sharedModel.setSource('1 / 0')")
        run_all(page)
        page.evaluate(f"() => {PANEL}.content.scrollToItem(5)")
        expect(page.locator(".jp-OutputArea-output", has_text="ZeroDivisionError")).to_be_visible()

        page.evaluate(f"() => {PANEL}.content.scrollToItem(0)")
        page.get_by_role("link", name="glossary").click()
        expect(page.locator(".jp-MarkdownViewer h1")).to_contain_text("Glossary")
        assert problems == []


def test_on_slides_the_forward_key_shows_the_answer_first(browser):
    with presenting(browser, "20", "--dark") as (page, problems):
        page.keyboard.press("PageDown")
        answer = page.locator(".mpq-predict").get_by_text("add up")
        expect(page.get_by_role("button", name="About 4")).to_be_visible()
        expect(answer).to_be_hidden()
        page.keyboard.press("PageDown")
        expect(answer).to_be_visible()
        page.get_by_role("button", name="Ask again").click()
        page.keyboard.press("PageUp")
        assert list(walk(page, None)) == [[], [], [], []]
        assert problems == []


def test_on_the_site(browser, tmp_path, monkeypatch):
    monkeypatch.setattr("course_tools.site_pages.playground.CODE", "# Nothing to train")
    assert main(["site", str(tmp_path / "site")]) == 0
    with watched_page(browser) as (page, problems):
        page.goto((tmp_path / "site" / "20_averaging.html").as_uri())
        expect_covered(page, True)
        expect(page.get_by_text("import dgl").first).to_be_hidden()
        page.emulate_media(media="print")
        expect_covered(page, False)
        expect(page.locator(".mpq-predict").get_by_text("add up")).to_be_visible()
        page.emulate_media(media="screen")
        page.get_by_role("button", name="About 2").click()
        expect_covered(page, False)

        card, prompts = page.locator(".mpq-practice"), set()
        for spell, verdict in [
            (lambda x: f"{sum(x)} / {len(x)}", "✓ Correct"),
            (lambda x: f"{sum(x) / len(x):.2f}".replace(".", ","), "✓ Correct"),
            (lambda x: f"√{sum(x) ** 2}/{len(x)}", "✓ Correct"),
            (lambda x: "many", "Type one number"),
            (lambda x: "1/0", "Type one number"),
            (lambda x: f"−{sum(x) / len(x)}", "✗ Not correct"),
            (lambda x: f"{sum(x)}", "That is the sum"),
        ]:
            card.get_by_role("button", name="Another").click()
            values = [int(text) for text in card.locator(".mpq-prompt mn").all_text_contents()]
            prompts.add(tuple(values))
            expect(card.locator(".mpx-node")).to_have_count(len(values) + 1)
            page.keyboard.type(spell(values) + "\n")
            expect(card.get_by_text(verdict)).to_be_visible()
        assert len(prompts) == 7
        expect(card.get_by_text("3 of 5 correct")).to_be_visible()
        assert problems == []
