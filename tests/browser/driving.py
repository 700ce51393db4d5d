"""Use an explorer in a page, knowing nothing about its lesson. `explorer` is a `.mpx` locator."""

_SETTLED = """async (root) => {
  const frame = () => new Promise(requestAnimationFrame);
  const deadline = performance.now() + 60000;
  let moved = true;
  const observer = new MutationObserver(() => { moved = true });
  observer.observe(root, { subtree: true, childList: true, attributes: true, characterData: true });
  while (moved || root.ariaBusy === "true") {
    if (performance.now() > deadline) return [null, "it never came to rest"];
    moved = false;
    await frame();
    await frame();
  }
  observer.disconnect();
  const unseen = ["tabindex", "data-lm-suppress-shortcuts"];  // focus is not drawn
  const describe = (element) => [
    element.getAttributeNames().filter((name) => !unseen.includes(name)).sort()
      .map((name) => `${name}=${element.getAttribute(name)}`),
    element.firstElementChild ? "" : element.textContent,
  ];
  const drawn = [...root.querySelectorAll(".mpx-stage *")].map(describe).join();
  const text = (selector) => root.querySelector(selector).textContent;
  return [drawn + text(".mpx-readout"), text(".mpx-notice")];
}"""
UNANSWERED = ".mpq-predict:not(:has([data-answered]))"


def settle(explorer):
    """Wait for the kernel and for gliding nodes. Returns what is drawn, and any notice."""
    return explorer.evaluate(_SETTLED)


def picture(explorer):
    drawn, notice = settle(explorer)
    assert not notice, f"{title(explorer)}: {notice}"
    return hash(drawn)


def by_id(page, name):
    """A CSS locator would search the whole lesson again for each action."""
    return page.locator(f"xpath=id('{name}')")


def title(explorer):
    return explorer.locator(".mpx-title").inner_text()


def press(button):
    """Click, then move the pointer off, so that no node is previewed."""
    button.click()
    button.page.mouse.move(0, 0)


def click_node(panel, index):
    """By position, as a user would: where nodes overlap, the one on top gets the click."""
    panel.locator(".mpx-body").nth(index).click(force=True)


def use_every_control(explorer, check=lambda explorer, place: None):
    """Each control must change the picture, from the start or a preset, and reset must undo it.

    `check` is called at the start, and at each preset.
    """
    name, first = title(explorer), picture(explorer)
    check(explorer, name)
    reset, presets = explorer.locator(".mpx-reset"), explorer.locator(".mpx-preset").all()
    for number, preset in enumerate(presets, 1):
        press(preset)
        picture(explorer)
        assert preset.get_attribute("aria-pressed") == "true"
        check(explorer, f"{name}, preset {number}")
    if presets:
        press(reset)
        assert picture(explorer) == first, f"{name}: reset does not undo a preset"

    controls = explorer.locator(".mpx-control:not(:has(:disabled)), .mpx-panel[data-role]").all()
    assert controls or presets, f"{name} has no controls"
    for control in controls:
        kind = control.get_attribute("data-kind") or f"panel {control.get_attribute('data-role')}"
        for preset in [None, *presets]:
            if preset:
                press(preset)
            before = picture(explorer) if preset else first
            if {picture(explorer) for _ in _MOVES[kind](control)} - {before}:
                break
        else:
            raise AssertionError(f"{name}: the {kind} {control.text_content()[:30]!r} does nothing")
        press(reset)
        assert picture(explorer) == first, f"{name}: reset does not undo the {kind}"


def _slide(control):
    for key in ("ArrowRight", "End", "ArrowLeft", "Home"):
        control.locator("input").press(key)
        yield
    for play in control.locator(".mpx-play").all():
        play.click()
        assert control.locator("input").input_value() != "0", "play does not advance"
        control.locator("input").press("Home")
        yield


def _choose(control):
    for button in control.locator("button").all():
        press(button)
        yield


def _toggle(control):
    control.locator("input").press("Space")
    yield


def _pick_from_menu(control):
    for index in _spread(control.locator("option").count()):
        control.locator("select").select_option(index=index)
        yield


def _pick_on_graph(panel):
    for index in _spread(panel.locator(".mpx-node").count()):
        if index < panel.locator(".mpx-node").count():  # picking may change the graph
            click_node(panel, index)
            panel.page.mouse.move(0, 0)
            yield


def _edit(panel):
    click_node(panel, 0)
    click_node(panel, panel.locator(".mpx-node").count() - 1)
    yield
    panel.locator(".mpx-node").first.focus()
    for key in ("Enter", "ArrowRight", "Enter"):
        panel.page.keyboard.press(key)
    yield


def _spread(count):
    return sorted({0, count // 2, count - 1})


_MOVES = {
    "slider": _slide,
    "choice": _choose,
    "toggle": _toggle,
    "node": _pick_from_menu,
    "panel node": _pick_on_graph,
    "panel edges": _edit,
}


def show_every_answer(page):
    """Uncover all that the Predicts cover."""
    skips = page.locator(f"{UNANSWERED} .mpq-skip")
    skips.evaluate_all("(buttons) => buttons.forEach((button) => button.click())")
