"""The gallery's explorers as a file:// page, with no kernel and no widget manager."""

import re
from itertools import pairwise

import gallery
import networkx as nx
import numpy as np
import pytest
from driving import click_node, picture, press, use_every_control
from holding_up import assert_legible, assert_tooltip_is_at_the_pointer, picture_faults
from lab import watched_page

from course_lib import viz
from course_lib.viz.marks import rows
from course_lib.viz.routes import edge_curve


@pytest.fixture
def show(browser, tmp_path):
    with watched_page(browser) as (page, problems):

        def show(*explorers):
            file = tmp_path / "page.html"
            body = "".join(explorer.to_html() for explorer in explorers)
            file.write_text(f'<!doctype html><meta charset="utf-8">{body}', encoding="utf-8")
            page.goto(file.as_uri())
            return page.locator(".mpx")

        yield show
        assert problems == []


def test_explorers_work_and_an_editor_keeps_its_presets_and_other_controls(show):
    explorers = show(gallery.step, gallery.pair, gallery.kinds)
    assert explorers.count() == 3
    for explorer in explorers.all():
        use_every_control(explorer, assert_legible)
    pair = explorers.nth(1)
    assert "Editing the graph needs the notebook" in pair.inner_text()
    press(pair.locator(".mpx-preset"))
    pair.locator("input").press("End")
    assert pair.locator(".mpx-readout").inner_text() == "links: 1 and 14, power 9"


def fixed(*panels):
    scene = viz.Scene(*panels, alt="A test.")
    return viz.Explorer("Fixed", "Look.", {}, lambda: scene)


def crowded_club():
    club = nx.karate_club_graph()
    return viz.GraphView(
        club,
        notes=[f"[0.25, {k}]" for k in club],
        edge_text=np.linspace(0, 1, 78),
        messages={(j, 33): f"[{j}, 0.5]" for j in club[33]},
    )


def test_a_crowded_club_is_legible_and_the_inspection_can_fail(show, monkeypatch):
    assert picture_faults(show(fixed(crowded_club()))) == []
    monkeypatch.setattr("course_lib.viz.graph_view.MAX_ROUTED_NODES", 0)
    monkeypatch.setattr("course_lib.viz.graph_labels.place", lambda labels, *_: [0] * len(labels))
    faults = " ".join(picture_faults(show(fixed(crowded_club()))))
    assert "passes behind" in faults and "overlap" in faults


def test_edges_bend_round_a_dragged_node_as_python_would_bend_them(show):
    explorer = show(fixed(viz.GraphView(nx.cycle_graph(4)), crowded_club()))
    square, club = explorer.locator(".mpx-panel").all()

    def drag(panel, to):
        panel.locator(".mpx-body").first.hover()
        explorer.page.mouse.down()
        for box in to:
            explorer.page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
        explorer.page.mouse.up()

    def curves():
        return club.locator(".mpx-line").evaluate_all(
            "(lines) => lines.map((line) => line.getAttribute('d'))"
        )

    drag(square, [square.locator(".mpx-line").nth(2).bounding_box()])  # onto the edge 1–2
    assert picture_faults(explorer) == []
    before, home = curves(), club.locator(".mpx-body").first.bounding_box()
    drag(club, [home | {"x": home["x"] + 20}, home | {"x": home["x"] + 1}])
    assert 0.6 < np.mean(np.array(before) == curves()) < 1  # node 0 has 16 of the 78 edges


def test_a_tooltip_stays_with_the_pointer_on_a_zoomed_page(show):
    explorer = show(gallery.smoothing)
    explorer.page.set_viewport_size({"width": 1920, "height": 1080})
    explorer.evaluate("(root) => { root.style.zoom = 1.85 }")
    assert_tooltip_is_at_the_pointer(explorer)
    explorer.locator(".mpx-body").last.hover(force=True)
    assert explorer.locator(".mpx-tip").is_visible()


def test_on_a_phone_panels_stack_and_keep_their_type(show):
    figure = viz.figure(*gallery.smoothing.scene().panels, alt="Three panels.")
    page = show(gallery.step, figure).page
    page.set_viewport_size({"width": 390, "height": 800})
    page.wait_for_function("document.querySelector('.mpx-panel').viewBox.baseVal.width <= 360")
    boxes = [panel.bounding_box() for panel in page.locator(".mpx-panel").all()]
    assert len(boxes) == 5 and min(box["width"] for box in boxes) > 0.9 * 360
    assert all(a["y"] + a["height"] <= b["y"] + 1 for a, b in pairwise(boxes))
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_each_state_shows_its_own_frame_and_names_stay_text(show):
    explorer = show(gallery.step)
    click_node(explorer, 2)
    press(explorer.get_by_role("button", name="mean"))
    assert explorer.locator("strong").inner_text() == "</script> receives -0.38"  # (-1 + 0.25) / 2
    assert explorer.locator(".mpx-node .mpx-note").all_text_contents() == gallery.names


def test_hovering_previews_without_choosing(show):
    explorer = show(gallery.step)
    first = picture(explorer)
    explorer.locator(".mpx-body").first.hover()
    assert explorer.locator("strong").inner_text().startswith("Ada receives")
    assert explorer.locator(".mpx-tip").inner_text() == "Ada\nh: 0.5"
    explorer.page.mouse.move(0, 0)
    assert picture(explorer) == first


def test_a_dragged_node_stays_until_reset(show):
    explorer = show(gallery.kinds)
    first, node = picture(explorer), explorer.locator(".mpx-body").first
    x = node.bounding_box()["x"]
    node.hover()
    explorer.page.mouse.down()
    explorer.page.mouse.move(x + 120, node.bounding_box()["y"] + 30, steps=3)
    explorer.page.mouse.up()
    explorer.locator("input").click()
    picture(explorer)
    assert node.bounding_box()["x"] > x + 90
    press(explorer.locator(".mpx-reset"))
    assert picture(explorer) == first


def test_play_runs_to_the_end_and_stops(show):
    explorer = show(gallery.smoothing)
    explorer.page.emulate_media(reduced_motion="reduce")
    explorer.page.clock.install()
    explorer.locator(".mpx-play").click()
    explorer.page.clock.run_for(12_000)
    assert explorer.locator(".mpx-value").inner_text() == "16"
    assert explorer.locator(".mpx-play").get_attribute("aria-label") == "play Depth"


@pytest.mark.parametrize(("motion", "moving"), [("no-preference", 3), ("reduce", 0)])
def test_messages_move_unless_motion_is_unwanted(show, motion, moving):
    explorer = show(gallery.step)
    explorer.page.emulate_media(reduced_motion=motion)
    explorer.get_by_role("button", name="mean").click()
    assert explorer.evaluate("(root) => root.getAnimations({ subtree: true }).length") == moving


def test_a_message_rests_on_its_edge_and_a_node_follows_the_pointer_on_a_zoomed_slide(show):
    explorer = show(gallery.step)
    explorer.page.emulate_media(reduced_motion="reduce")
    explorer.evaluate("(root) => { root.style.zoom = 1.25 }")
    explorer.get_by_role("button", name="mean").click()
    off_its_line = """(root) => [...root.querySelectorAll(".mpx-parcel")].map((parcel, k) => {
      const line = root.querySelectorAll(".mpx-routes .mpx-line")[k];
      const [x, y] = getComputedStyle(parcel).translate.split(" ").map(parseFloat);
      const length = line.getTotalLength();
      const points = Array.from({ length }, (_, at) => line.getPointAtLength(at));
      return Math.min(...points.slice(5, -5).map((point) => Math.hypot(point.x - x, point.y - y)));
    })"""
    assert [distance < 1 for distance in explorer.evaluate(off_its_line)] == [True] * 3
    body, mouse = explorer.locator(".mpx-body").first, explorer.page.mouse
    box = body.bounding_box()
    mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    mouse.down()
    mouse.move(box["x"] + box["width"] / 2 + 30, box["y"] + box["height"] / 2)
    assert body.bounding_box()["x"] - box["x"] == pytest.approx(30, abs=2)


def test_browser_and_png_draw_the_same_curves(show):
    panel = gallery.kinds.scene().render()["panels"][0]
    nodes = rows(panel["nodes"])
    lines = show(gallery.kinds).locator(".mpx-panel").first.locator(".mpx-line").all()
    for edge, line in zip(rows(panel["edges"]), lines, strict=True):
        drawn = np.array(re.findall(r"-?[\d.]+", line.get_attribute("d")), float).view(complex)
        assert np.allclose(
            drawn, edge_curve(nodes[edge["a"]], nodes[edge["b"]], edge)[0], atol=0.01
        )


def test_the_driver_notices_a_control_that_does_nothing(show):
    scene = gallery.kinds.scene()
    idle = viz.Explorer("Idle", "Nothing.", {"on": viz.Toggle("On")}, lambda on: scene)
    with pytest.raises(AssertionError, match="does nothing"):
        use_every_control(show(idle))


def test_a_preset_leaves_a_kept_control_as_it_is(show):
    def draw(nodes, word):
        return viz.Scene(
            viz.GraphView(nx.path_graph(nodes)), readout=f"{nodes} {word}", alt="A path."
        )

    controls = {"nodes": viz.Slider("Nodes", [2, 3]), "word": viz.Choice("Word", ["one", "other"])}
    explorer = show(
        viz.Explorer("Path", "Try.", controls, draw, {"Long": {"nodes": 3}}, keep=["word"])
    )
    explorer.get_by_text("other", exact=True).click()
    explorer.locator(".mpx-preset").click()
    assert explorer.locator(".mpx-readout").text_content() == "3 other"
    assert explorer.locator(".mpx-preset").get_attribute("aria-pressed") == "true"
    explorer.locator(".mpx-reset").click()
    assert explorer.locator(".mpx-readout").text_content() == "2 one"
