"""What must hold for every explorer in a page. `explorer` is a `.mpx` locator."""

from pathlib import Path

from driving import picture, press, title

LAPTOP = {"width": 1366, "height": 650}
_INSPECT = Path(__file__).with_name("inspect_picture.js").read_text(encoding="utf-8")
_HEIGHTS = "(root) => [root.offsetHeight, root.closest('.jp-WindowedPanel-outer').clientHeight]"
_NODE_AT = "([x, y]) => document.elementFromPoint(x, y).closest('.mpx-node')?.ariaLabel"
_JUPYTER_KEYS = {
    "Control+s": "docmanager:save",
    "Shift+Enter": "runmenu:run",
    "Control+Enter": "notebook:run-cell",
    "Alt+Enter": "notebook:run-cell-and-insert-below",
}


def picture_faults(explorer):
    """Each edge that passes behind a node, and each pair of labels that overlap."""
    picture(explorer)
    return explorer.evaluate(_INSPECT)


def assert_legible(explorer, place):
    """Of an explorer at rest."""
    faults = explorer.evaluate(_INSPECT)
    assert not faults, f"{place}: {faults}"


def assert_tooltip_is_at_the_pointer(explorer):
    """And on the screen, and about the node as it is after a click."""
    page, tip = explorer.page, explorer.locator(".mpx-tip")
    for body in explorer.locator(".mpx-body").all()[-1:]:
        body.scroll_into_view_if_needed()
        box = body.bounding_box()
        x, y = int(box["x"] + box["width"] / 2), int(box["y"] + box["height"] / 2)
        page.mouse.click(x, y)
        picture(explorer)
        said = page.evaluate(_NODE_AT, [x, y])
        if text := tip.text_content():
            box, screen = tip.bounding_box(), page.viewport_size
            assert said in (None, text), title(explorer)
            assert 0 <= box["x"] <= screen["width"] - box["width"], title(explorer)
            assert 0 <= box["y"] <= screen["height"] - box["height"], title(explorer)
            assert abs(box["x"] + box["width"] / 2 - x) < box["width"] / 2 + 20, title(explorer)
            assert abs(box["y"] + box["height"] / 2 - y) < box["height"] / 2 + 20, title(explorer)
    press(explorer.locator(".mpx-reset"))


def assert_fits_a_laptop(explorer):
    """In the notebook view. The page stays at that size."""
    explorer.page.set_viewport_size(LAPTOP)
    for button in [*explorer.locator(".mpx-preset").all(), explorer.locator(".mpx-reset")]:
        button.dispatch_event("click")  # `use_every_control` clicks as a user does
        picture(explorer)
        height, pane = explorer.evaluate(_HEIGHTS)
        assert height <= pane, f"{title(explorer)}, {button.inner_text()}: {height} px in {pane}"


def assert_jupyter_keys_work(control):
    """After a click on the control, each key reaches its command, which is noted and not run."""
    page = control.page
    page.evaluate("() => { jupyterapp.commands.execute = async (id) => window.asked?.push(id) }")
    for key, command in _JUPYTER_KEYS.items():
        control.click(force=True)
        page.evaluate("window.asked = []")
        page.keyboard.press(key)
        page.wait_for_function("(command) => asked.includes(command)", arg=command)
    page.evaluate("delete jupyterapp.commands.execute")
