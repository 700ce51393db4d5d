"""Present a lesson, list its faulty slides, and save all slides as contact sheets."""

import argparse
import io
import signal
import sys
from contextlib import contextmanager
from pathlib import Path

from driving import by_id, press, settle
from lab import PATIENCE, chromium, course_command, failures, wait_for_widgets, watched_page
from PIL import Image

SCREEN = {"width": 1280, "height": 720}
SHEET_COLUMNS, SHEET_ROWS, GUTTER = 3, 4, 6
_INSPECT = Path(__file__).with_name("inspect_slide.js").read_text(encoding="utf-8")
_PLACE = "jupyterapp.shell.currentWidget.content.activeCellIndex"
_HAS_RUN = """() => {
    if (!/ready|stopped/.test(document.querySelector(".slide-footer")?.dataset.state)) return false;
    const prose = [...document.querySelectorAll(".jp-MarkdownOutput")];
    const awaitsMathJax = prose.some(({ textContent }) => /\\$.+\\$/.test(textContent));
    return !awaitsMathJax || !!document.querySelector("mjx-container");
}"""


@contextmanager
def presenting(browser, *arguments, notebooks=None):
    """The page of `mpnn-course present ARGUMENTS` once it has run itself, and its problems."""
    with (
        course_command("present", *arguments, notebooks=notebooks) as lab,
        watched_page(browser, viewport=SCREEN, reduced_motion="reduce") as (page, problems),
    ):
        lab.open(page)
        wait_until_run(page)
        yield page, problems


def wait_until_run(page):
    page.wait_for_function(_HAS_RUN, timeout=5 * PATIENCE * 1000, polling=200)
    wait_for_widgets(page)


def inspect(page):
    """What is in view, once it is at rest: its number, first words, faults and so on."""
    return page.evaluate(_INSPECT)


def walk(page, use_explorer):
    """Press through every fragment. Yields each slide, whole, with the faults of all its steps."""
    faults, slide = [], inspect(page)
    while True:
        faults += slide["faults"]
        if slide["whole"] and not slide["asks"]:
            for explorer in slide["explorers"]:
                use_explorer(by_id(page, explorer))
                used = inspect(page)  # a readout may have grown
                assert used["number"] == slide["number"], f"`{slide['words']}` turned the slide"
                faults += used["faults"]
                page.evaluate(f"{_PLACE} = {slide['place']}")  # a click hides the fragments below
            name = f"slide {slide['number']} `{slide['words']}`"
            yield [f"{name} {fault}" for fault in dict.fromkeys(faults)]
            faults = []
            if slide["last"]:
                return
        page.keyboard.press("PageDown")  # on a Predict, it shows the answer and stays
        before, slide = slide, inspect(page)
        assert slide != before, f"`{slide['words']}` does not go on"


def _try_presets(explorer):
    for button in [*explorer.locator(".mpx-preset").all(), explorer.locator(".mpx-reset")]:
        press(button)
        settle(explorer)


def _save_sheets(pictures, folder):
    width, height = (side // 2 + GUTTER for side in Image.open(io.BytesIO(pictures[0])).size)
    per_sheet = SHEET_COLUMNS * SHEET_ROWS
    for number, start in enumerate(range(0, len(pictures), per_sheet), 1):
        sheet = Image.new("RGB", (SHEET_COLUMNS * width, SHEET_ROWS * height), "grey")
        for index, picture in enumerate(pictures[start : start + per_sheet]):
            row, column = divmod(index, SHEET_COLUMNS)
            sheet.paste(Image.open(io.BytesIO(picture)).reduce(2), (column * width, row * height))
        sheet.save(folder / f"sheet-{number}.png")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lesson", metavar="N")
    parser.add_argument("outdir", type=Path)
    parser.add_argument("--dark", action="store_true", help="use the dark theme")
    parser.add_argument("--size", type=int, nargs=2, metavar=("WIDTH", "HEIGHT"))
    arguments = parser.parse_args()
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the server is stopped too
    arguments.outdir.mkdir(parents=True, exist_ok=True)
    options = [arguments.lesson, *["--dark"] * arguments.dark]
    with chromium() as browser, presenting(browser, *options) as (page, problems):
        if arguments.size:
            page.set_viewport_size(dict(zip(SCREEN, arguments.size, strict=True)))
        found, pictures = failures(page), []
        for number, faults in enumerate(walk(page, _try_presets), 1):
            found += faults
            path = arguments.outdir / f"slide-{number:02}.png"
            pictures.append(page.screenshot(path=path))
        found += problems
    _save_sheets(pictures, arguments.outdir)
    print(*found, f"{len(pictures)} slides, {len(found)} faults: {arguments.outdir}", sep="\n")
    return bool(found)


if __name__ == "__main__":
    sys.exit(main())
