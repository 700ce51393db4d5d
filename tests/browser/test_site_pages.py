"""The real site in Chromium: from file://, and served under a sub-path."""

from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import nbformat
import pytest
from axe_playwright_python.base import AXE_SCRIPT
from driving import picture, press, show_every_answer, use_every_control
from lab import watched_page
from playwright.sync_api import expect
from shared_runs import execute_once

from course_lessons import chosen_lessons
from course_tools.lesson_audit import output_text
from course_tools.main import main

PAGES = [*(f"{lesson.name}.html" for lesson in chosen_lessons()), "playground.html"]
PHONE = {"width": 390, "height": 800}
A4_TEXT = {"width": 672, "height": 994}  # inside the margins
UNTYPESET = """() => {
  const copy = document.querySelector("main").cloneNode(true);
  for (const part of copy.querySelectorAll(".katex, pre, code, script, style")) part.remove();
  const failed = [...copy.querySelectorAll("math, .katex-error")].map((e) => e.textContent);
  const red = [...document.querySelectorAll(".katex [mathcolor='#cc0000']")];  // unknown commands
  const leftOver = copy.textContent.match(/.{0,30}[$\\\\].{0,30}/g) ?? [];
  return [...failed, ...red.map((e) => e.textContent), ...leftOver];
}"""
LAYOUT = """async () => {
  await document.fonts.ready;
  for (let k = 0; k < 4; k++) await new Promise(requestAnimationFrame);
  const those = (selector, isFaulty) => [...document.querySelectorAll(selector)]
    .filter((e) => e.checkVisibility() && isFaulty(e))
    .map((e) => e.outerHTML.slice(0, 60) + e.textContent.slice(0, 60));
  const hasCue = (e) => getComputedStyle(e, "::after").content.includes("scroll");
  const hides = (e) => e.scrollWidth > e.clientWidth + 1
    && getComputedStyle(e).overflowX === "auto";
  return {
    sideways: document.documentElement.scrollWidth > innerWidth,
    cut: those("main :is(div, pre, code, .formula)", (e) => hides(e) && !hasCue(e)),
    small: those("button, select, summary", (e) => Math.min(e.offsetWidth, e.offsetHeight) < 40),
  };
}"""


@pytest.fixture(scope="module")
def site(browser, tmp_path_factory):
    folder = tmp_path_factory.mktemp("www") / "our course"
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("course_tools.site.execute", execute_once)
        assert main(["site", str(folder)]) == 0
    return folder


def serious_faults(page, part="html", **options):
    # To preload, axe would fetch the style sheets, which a file may not.
    options |= {"resultTypes": ["violations"], "preload": False}
    page.evaluate(AXE_SCRIPT)
    run = "async ([part, options]) => (await axe.run(part, options)).violations"
    violations = page.evaluate(run, [part, options])
    return [
        (violation["id"], node["html"][:200], node["failureSummary"])
        for violation in violations
        if violation["impact"] in ("serious", "critical")
        for node in violation["nodes"]
    ]


def assert_fits_a_phone_and_paper(page):
    page.set_viewport_size(PHONE)
    assert page.evaluate(LAYOUT) == {"sideways": False, "cut": [], "small": []}
    page.emulate_media(media="print")
    page.set_viewport_size(A4_TEXT)
    layout = page.evaluate(LAYOUT)
    assert not layout["sideways"] and layout["cut"] == []


@pytest.mark.parametrize(
    "lesson", [each.notebook for each in chosen_lessons()], ids=lambda path: path.stem
)
def test_a_lesson_works_from_a_file(browser, site, lesson):
    cells = nbformat.read(lesson, as_version=4).cells
    with watched_page(browser) as (page, problems):
        page.goto((site / f"{lesson.stem}.html").as_uri())
        show_every_answer(page)
        explorers = page.locator(".mpx").all()
        assert len(explorers) == sum(output_text(cell).count("<Explorer: ") for cell in cells)
        for explorer in explorers:  # the slides' test uses every control of the same code
            first = picture(explorer)
            presets = explorer.locator(".mpx-preset").all()
            if presets:
                assert any(press(preset) or picture(explorer) != first for preset in presets)
            else:
                use_every_control(explorer)

        following = PAGES[PAGES.index(f"{lesson.stem}.html") + 1]
        assert page.locator("a[rel=next]").get_attribute("href") == following
        assert page.evaluate(UNTYPESET) == []
        assert page.locator("img:not([alt]), img[alt='']").count() == 0
        assert page.locator("details").count() > page.locator("details[open]").count() == 0
        assert_fits_a_phone_and_paper(page)
        assert problems == []


def test_the_playground_replays(browser, site):
    with watched_page(browser) as (page, problems):
        page.goto((site / "playground.html").as_uri())
        explorer = page.locator(".mpx")
        explorer.locator("input[type=range]").press("Home")
        untrained = picture(explorer)
        explorer.locator("input[type=range]").press("End")
        assert picture(explorer) != untrained
        assert_fits_a_phone_and_paper(page)
        assert problems == []


def test_the_front_page_and_the_manual_fit_too(browser, site):
    with watched_page(browser) as (page, problems):
        for file in [*site.glob("manual-*.html"), site / "index.html"]:
            page.emulate_media(media="screen")
            page.goto(file.as_uri())
            assert page.evaluate(UNTYPESET) == [], file.name
            assert_fits_a_phone_and_paper(page)
        widths = page.locator(".lessons img").evaluate_all(
            "(all) => all.map((i) => i.naturalWidth)"
        )
        assert len(widths) == page.locator(".lessons li").count() and min(widths) > 0
        assert problems == []


@pytest.mark.parametrize(
    "address", ["index.html", "search.html?q=mailbox", "manual-reference.html", "00_graphs.html"]
)
def test_axe_finds_no_serious_fault_in_any_kind_of_page(browser, site, address):
    with watched_page(browser) as (page, _):
        page.goto(f"{site.as_uri()}/{address}")
        show_every_answer(page)
        assert serious_faults(page) == []
        page.emulate_media(color_scheme="dark")
        page.set_viewport_size(PHONE)
        page.evaluate(LAYOUT)  # waits for the cues
        assert serious_faults(page, runOnly=["color-contrast", "scrollable-region-focusable"]) == []


def test_axe_finds_no_serious_fault_in_explorers_and_cards(browser, site):
    with watched_page(browser) as (page, _):
        page.goto((site / "03_gcn.html").as_uri())
        show_every_answer(page)
        assert serious_faults(page, ".mpx, .mpq, .mpx-figure") == []


def test_a_misspelt_search_from_a_file_leads_to_the_term(browser, site):
    with watched_page(browser) as (page, problems):
        page.goto((site / "index.html").as_uri())
        page.get_by_role("searchbox").fill("adjacancy matri")
        page.keyboard.press("Enter")
        page.locator("#results a").first.click()
        expect(page.locator(":target")).to_have_text("adjacency matrix")
        page.go_back()
        page.get_by_role("searchbox").fill("<b>(xylophone")
        expect(page.get_by_role("status")).to_contain_text("Nothing found")
        assert problems == []


def test_on_a_phone_the_contents_open_and_a_new_question_is_typeset(browser, site):
    with watched_page(browser, viewport=PHONE) as (page, problems):
        page.goto((site / "03_gcn.html").as_uri())
        page.get_by_role("button", name="Contents").click()
        page.locator("#contents").get_by_role("link", name="Practice").click()
        expect(page.locator("#contents")).to_be_hidden()
        expect(page.locator("h2#practice")).to_be_in_viewport()
        page.get_by_role("button", name="Another").click()
        expect(page.locator(".mpq-practice .katex").first).to_be_attached()
        loaded = "[...document.fonts].filter((f) => f.status === 'loaded').map((f) => f.family)"
        assert "KaTeX_Math" in page.evaluate(loaded) and problems == []


def test_printing_opens_hints_and_covered_results_but_not_solutions(browser, site):
    parts = {
        "hint": "[data-jpf-cell-tags=',,'] details > p",
        "text": ".mpq-reveal > p",
        "output": "[data-jpf-cell-tags*=',reveal,'] .output",
        "solution": "[data-jpf-cell-tags*=',solution,'] details > :not(summary)",
    }
    shown = """(parts) => Object.keys(parts).filter(
        (name) => [...document.querySelectorAll(parts[name])].every((e) => e.checkVisibility()))"""
    with watched_page(browser) as (page, _):
        page.goto((site / "00_graphs.html").as_uri())
        assert page.evaluate(shown, parts) == []
        page.emulate_media(media="print")
        page.evaluate("dispatchEvent(new Event('beforeprint'))")
        assert page.evaluate(shown, parts) == ["hint", "text", "output"]
        page.evaluate("dispatchEvent(new Event('afterprint'))")
        assert page.locator("details[open]").count() == 0


def test_links_lead_from_page_to_page_under_a_sub_path(browser, site):
    handler = partial(SimpleHTTPRequestHandler, directory=site.parent)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        try:
            with watched_page(browser) as (page, problems):
                page.goto(f"http://127.0.0.1:{server.server_port}/our%20course/")
                last = chosen_lessons()[-1].name
                page.locator(f".lessons a[href^='{last}']").click()
                page.wait_for_url(f"**/our%20course/{last}.html")
                page.locator("a[rel=next]").click()
                page.wait_for_url("**/our%20course/playground.html")
                assert page.locator("a[rel=next]").count() == 0 and problems == []
        finally:
            server.shutdown()
