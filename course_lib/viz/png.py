"""The matplotlib back end: a rendered scene as a small PNG."""

import base64
import io
import itertools
import warnings
from typing import Any, NamedTuple

import numpy as np
from matplotlib.artist import Artist
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.image import BboxImage
from matplotlib.patches import PathPatch
from matplotlib.path import Path
from matplotlib.patheffects import withStroke
from matplotlib.text import Text
from matplotlib.transforms import Affine2D, Bbox, Transform, TransformedBbox
from PIL import Image

from course_lib.viz import marks
from course_lib.viz.colors import NEUTRALS, SHAPES
from course_lib.viz.flatten import graph_marks
from course_lib.viz.marks import Mark
from course_lib.viz.scene import Frame

MAX_BYTES = 60_000
DPI = 96
POINTS = 72 / DPI  # per pixel
FONT_POINTS = 0.92 * POINTS  # DejaVu Sans runs wider than a browser's font
LINE_HEIGHT = 19
_ALIGNMENTS: dict[str, Any] = {"start": "left", "middle": "center", "end": "right"}


class Png(NamedTuple):
    data: bytes
    width: int  # on the page; the file has more pixels, for sharp text


def figure_png(fig: Figure) -> Png:
    """The sharpest rendering that fits in MAX_BYTES, or else the smallest one tried."""
    canvas = FigureCanvasAgg(fig)
    for zoom, colors in ((1.5, 255), (1.0, 128), (1.0, 32)):
        fig.set_dpi(DPI * zoom)
        with warnings.catch_warnings():
            # A name in a script that the font lacks gets boxes here; the browser draws it.
            warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not")
            canvas.draw()
        picture = Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB")
        reduced = picture.quantize(colors, Image.Quantize.FASTOCTREE)
        # The octree averages white with its neighbours, which would tint the page.
        palette = np.array(reduced.getpalette(), np.uint8).reshape(-1, 3)
        palette[palette.min(axis=1) >= 250] = 255
        reduced.putpalette(palette.tobytes())
        buffer = io.BytesIO()
        reduced.save(buffer, "png")
        if buffer.tell() <= MAX_BYTES:
            break
    return Png(buffer.getvalue(), round(fig.get_figwidth() * DPI))


def frame_png(frame: Frame, title: str = "") -> Png:
    panels, columns = frame["panels"], frame["columns"]
    lefts = np.cumsum([0] + [panel["size"][0] for panel in panels[:columns]])
    top, row_height = 30 * bool(title), panels[0]["size"][1]
    bottom = top + row_height * len(panels) // columns
    readout = _readout(frame["readout"], bottom + 16)
    width = max([lefts[-1], *(min(mark["end"] + 14, 1200) for mark in readout)])
    height = bottom + (LINE_HEIGHT * len(frame["readout"]) + 14 if readout else 0)

    fig = Figure((width / DPI, height / DPI), facecolor="white")
    fig.set_layout_engine("none")  # even under house_style
    page = Affine2D().scale(1 / width, -1 / height).translate(0, 1) + fig.transFigure
    heading = marks.text(title, 14, 15, "start", size=16, fill="ink", bold=True)
    artists = [_artist(mark, page) for mark in [heading, *readout]]
    for index, panel in enumerate(panels):
        corner = lefts[index % columns], top + row_height * (index // columns)
        place = Affine2D().translate(*corner) + page
        artists += [_artist(mark, place) for mark in panel["back"]]
        for mark in panel.get("data", ()):
            artists.append(_artist(mark, place))
            if "clip" in panel:
                artists[-1].set_clip_box(TransformedBbox(_bbox(panel["clip"]), place))
        graph = graph_marks(panel) if "nodes" in panel else ()
        artists += [_artist(m, place) for m in [*graph, *panel.get("notes", ()), *panel["guides"]]]
    for artist in artists:
        artist.set_zorder(1)
        fig.add_artist(artist)
    return figure_png(fig)


def _readout(rows: list[Any], top: float) -> list[Mark]:
    drawn = []
    for _, group in itertools.groupby(rows, key=lambda row: len(row) > 1):
        block = list(group)
        columns = itertools.zip_longest(*block, fillvalue=("", 0))
        widths = [max(marks.text_width(cell[0]) for cell in column) + 20 for column in columns]
        lefts = np.cumsum([14, *widths])
        for row in block:
            for (content, strong), left in zip(row, lefts, strict=False):
                end = left + marks.text_width(content)
                drawn.append(
                    marks.text(content, left, top, "start", fill="ink", bold=strong, end=end)
                )
            top += LINE_HEIGHT
    return drawn


def _color(name: str | None) -> str:
    return "none" if name is None else NEUTRALS.get(name, name)


def _bbox(box: list[float]) -> Bbox:
    return Bbox.from_extents(*box)


def _artist(mark: Mark, place: Transform) -> Artist:
    if "text" in mark:
        return _text(mark, place)
    if "image" in mark:
        cells = BboxImage(TransformedBbox(_bbox(mark["box"]), place), interpolation="nearest")
        cells.set_data(np.asarray(Image.open(io.BytesIO(base64.b64decode(mark["image"])))))
        return cells
    if "runs" in mark:
        paths = [Path(np.reshape(run, (-1, 2))) for run in mark["runs"]]
    else:
        corners = SHAPES[mark["shape"]]
        unit = Path([*corners, corners[0]], closed=True) if corners else Path.unit_circle()
        centers = zip(mark["x"], mark["y"], strict=True)
        paths = [Path(unit.vertices * mark["radius"] + center, unit.codes) for center in centers]
    width = max(mark.get("width", 0), 0.01)
    dashes = [float(length) / width for length in mark.get("dash", "").split()]
    return PathPatch(
        Path.make_compound_path(*paths),
        transform=place,
        facecolor=_color(mark.get("fill")),
        edgecolor=_color(mark.get("stroke")),
        linewidth=width * POINTS,
        linestyle=(0, dashes) if dashes else "solid",
        joinstyle="round",
        # Snapped to whole pixels, a level line of many points would get kinks.
        snap=False if any(len(run) > 20 for run in mark.get("runs", ())) else None,
        alpha=mark.get("opacity"),
    )


def _text(mark: Mark, place: Transform) -> Text:
    pill = {"boxstyle": "round,pad=0.3,rounding_size=0.7", "linewidth": 0}
    return Text(
        mark["x"],
        mark["y"],
        mark["text"],
        transform=place,
        parse_math=False,
        color=_color(mark["fill"]),
        alpha=mark.get("opacity"),
        fontfamily="DejaVu Sans",
        fontsize=mark["size"] * FONT_POINTS,
        fontweight="bold" if mark.get("bold") else "normal",
        horizontalalignment=_ALIGNMENTS[mark["anchor"]],
        verticalalignment="center_baseline",
        rotation=-mark.get("rotate", 0),
        rotation_mode="anchor",
        path_effects=[withStroke(linewidth=3.5, foreground="white")] if mark.get("halo") else [],
        bbox=pill | {"facecolor": mark["pill"]} if "pill" in mark else None,
    )
