"""Lesson 7: the depth slider, and influence beside the random walk."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache
from itertools import takewhile
from typing import Any

import dgl
import torch
from torch import Tensor, nn

from course_lib.data.float64 import InFloat64
from course_lib.data.intake import AnyGraph, check_finite, take_features
from course_lib.data.layer_intake import CheckedLayer, as_read_by, build_layer, run_layer
from course_lib.theory.influence import influence
from course_lib.theory.smoothing import (
    predicted_energies,
    random_walk,
    scale_free_energies,
)
from course_lib.training.loop import seeded
from course_lib.training.remedies import (
    InitialResidual,
    JumpingKnowledge,
    Residual,
    drop_links,
    pair_norm,
)
from course_lib.training.stack import LayerStack, MakeLayer
from course_lib.viz import (
    Chart,
    Choice,
    Explorer,
    GraphView,
    Line,
    NodePicker,
    Points,
    Rule,
    Scale,
    Scene,
    Slider,
    layout,
)
from course_lib.viz.graphs import drawable, structure

DEPTHS = (0, 1, 2, 4, 8, 16, 24, 32, 48, 64, 96, 128)
WALK_LENGTHS = (1, 2, 3, 4, 6, 8)
ENERGY_RANGE = (1e-16, 10)
Sigma = Callable[[Tensor], Tensor]


class _Activated(nn.Module):
    def __init__(self, layer: nn.Module, sigma: Sigma) -> None:
        super().__init__()
        self.layer, self.sigma = layer, sigma

    def forward(self, graph: dgl.DGLGraph, h: Tensor) -> Tensor:
        return self.sigma(self.layer(graph, h))


REMEDIES: dict[str, Callable[[list[nn.Module], Sigma], LayerStack | InitialResidual]] = {
    "none": LayerStack,
    "residual": lambda layers, sigma: LayerStack(map(Residual, layers), sigma),
    "jumping knowledge": JumpingKnowledge,
    "PairNorm": lambda layers, sigma: LayerStack(layers, lambda h: sigma(pair_norm(h))),
    "DropEdge": LayerStack,  # on a thinned graph
    "initial residual": lambda layers, sigma: InitialResidual(
        [_Activated(layer, sigma) for layer in layers]
    ),
}


def leading_share(h: Tensor) -> float:
    """σ₁² / ‖H‖²: 1 when all rows lie on one line through 0, whichever line that is."""
    check_finite(h, "the feature matrix")
    squares = torch.linalg.svdvals(h.detach().double() / (h.abs().max() or 1)).square()
    return float(squares[0] / squares.sum()) if squares[0] else 1.0


def _untrained(
    layers: Mapping[str, MakeLayer], graph: dgl.DGLGraph, x: Tensor, count: int, seed: int
) -> dict[str, tuple[list[nn.Module], Sigma]]:
    """By name, fresh layers and the σ between them: ReLU, unless they have no weights."""
    if not isinstance(layers, Mapping) or not layers:
        raise TypeError('each depth needs fresh layers, so pass classes: {"GCN": GCNLayer}')
    built, width = {}, x.shape[1]
    for name, make in layers.items():
        with seeded(seed):
            fresh = [build_layer(make, width, width).eval() for _ in range(count)]
        run_layer(fresh[0].float(), graph, x.float(), width)
        sigma: Sigma = torch.relu if list(fresh[0].parameters()) else nn.Identity()
        stack: list[nn.Module] = [CheckedLayer(layer, width).to(x.dtype) for layer in fresh]
        built[name] = stack, sigma
    return built


@dataclass(frozen=True)
class _Descent:
    """One model's states from depth 0 until the end or an overflow, with their two energies."""

    graph: dgl.DGLGraph  # the one that the model saw
    states: list[Tensor]
    by_degree: list[float]
    equal_rows: list[float]


def depth_slider(
    graph: AnyGraph,
    x: Tensor,
    layers: Mapping[str, MakeLayer],
    remedies: bool = False,
    seed: int = 0,
    equal_rows: bool = True,
) -> Explorer:
    """Untrained stacks of `layers[name](width, width)`: to depth 128, or 64 with `remedies`.

    `equal_rows` adds the second energy, which is the one for layers that take a mean.
    """
    names, graph = structure(graph).names, drawable(graph)
    x = take_features(graph, x, torch.float64)  # float32 would stop the energy at 1e-14
    positions = layout(graph)
    depths = [depth for depth in DEPTHS if depth <= 64 or not remedies]
    # One layer more than is shown, since a stack's last layer gets no σ.
    built = _untrained(layers, graph, x, depths[-1] + 1, seed)
    with InFloat64():
        read = {name: as_read_by(stack[0], graph, x) for name, (stack, _) in built.items()}
    with seeded(seed):
        thinned = drop_links(graph, 0.5) if remedies else graph

    @cache
    def descent(layer: str, remedy: str) -> _Descent:
        seen = thinned if remedy == "DropEdge" else graph
        with torch.no_grad(), InFloat64():
            deeper = REMEDIES[remedy](*built[layer]).states(seen, x)[:-1]
        states = list(takewhile(lambda h: h.isfinite().all(), [x, *deeper]))
        energies = (scale_free_energies(read[layer], states, mean) for mean in (False, True))
        return _Descent(seen, states, *energies)

    @cache
    def prediction(layer: str, mean: bool) -> tuple[list[Line], str]:
        try:
            line = predicted_energies(read[layer], x, depths[-1], mean)
        except ValueError as reason:
            return [], f"No predicted line: {reason}."
        name = f"predicted, {'P' if mean else 'Â'} alone"
        return [Line(range(len(line)), line, name, color="ink", dashed=True, width=1.4)], ""

    def draw(depth: int, layer: str = next(iter(layers)), remedy: str = "none") -> Scene:
        run = descent(layer, remedy)
        reached = min(depth, len(run.states) - 1)
        h, steps = run.states[reached], range(len(run.states))
        plain = descent(layer, "none")
        takes_a_mean = plain.equal_rows[-1] < plain.by_degree[-1]
        predicted, note = prediction(layer, equal_rows and takes_a_mean)
        if reached < depth:
            note = f"The states overflow after depth {reached}, which is the one shown."
        elif not h.any():
            note = "Every state is 0."
        sums = h.sum(dim=1)
        curves = (
            {"energy (rows ∝ √d̃)": run.by_degree, "energy (equal rows)": run.equal_rows}
            if equal_rows
            else {"scale-free energy": run.by_degree}
        )
        numbers = (curve[reached] for curve in curves.values())
        return Scene(
            GraphView(
                run.graph,
                names=names,
                positions=positions,
                values=sums / (sums.abs().max() or 1),
                scale=Scale("row sum ÷ largest", -1, 1),
                title=f"States at depth {reached}",
            ),
            Chart(
                *(Line(steps, curve, name, markers=False) for name, curve in curves.items()),
                *predicted,
                Rule(x=reached),
                title="Scale-free energy",
                x_label="depth",
                x_range=(0, depths[-1]),
                y_range=(1e-8, 10) if remedies else ENERGY_RANGE,
                log_y=True,
            ),
            readout=[
                (*curves, "along one line", "largest entry"),
                (*(f"{n:.1e}" for n in numbers), f"{leading_share(h):.1%}", f"{h.abs().max():.1e}"),
                *filter(None, [note]),
            ],
            alt=f"The nodes' states after {reached} layers of {layer}, and their energy by depth.",
        )

    controls: dict[str, Any] = {"depth": Slider("Depth", depths, value=8, play=True)}
    presets: dict[str, dict[str, Any]] = {"The input": {"depth": 0}}
    if len(layers) > 1:
        controls["layer"] = Choice("Layer", list(layers))
    if remedies:
        controls["remedy"] = Choice("Remedy", list(REMEDIES))
        presets = {
            "Residual": {"depth": 64, "remedy": "residual"},
            "PairNorm": {"depth": 64, "remedy": "PairNorm"},
            "Initial residual": {"depth": 64, "remedy": "initial residual"},
        }
        title, hint = "Remedies by depth", "Does a remedy slow the smoothing, or stop it?"
    else:
        presets["The limit"] = {"depth": 128}
        presets |= {f"{name} at 64": {"depth": 64, "layer": name} for name in list(layers)[1:3]}
        title, hint = "Smoothing by depth", "Which pattern disappears last, and what is left?"
    return Explorer(title, f"Go to depth 0 and press play. {hint}", controls, draw, presets)


def influence_and_walk(
    graph: AnyGraph, x: Tensor, layers: Mapping[str, MakeLayer], seed: int = 0
) -> Explorer:
    """Each node's influence on a chosen one, through untrained `layers[name](width, width)`."""
    names, graph = structure(graph).names, drawable(graph)
    x, positions, count = take_features(graph, x, torch.float32), layout(graph), graph.num_nodes()
    longest = WALK_LENGTHS[-1]
    built = _untrained(layers, graph, x, longest, seed)

    @cache
    def walks(layer: str) -> Tensor:
        read = as_read_by(built[layer][0][0], graph, x)
        return torch.stack([random_walk(read, start, longest) for start in range(count)])

    @cache
    def shares(layer: str, depth: int, node: int) -> Tensor:
        stack, sigma = built[layer]
        return influence(LayerStack(stack[:depth], sigma), graph, x, node)

    def draw(node: int, depth: int, walk: str, layer: str = next(iter(layers))) -> Scene:
        found = shares(layer, depth, node)
        outwards = walk == "from i"
        chance = walks(layer)[node, depth] if outwards else walks(layer)[:, depth, node]
        top = float(max(found.max(), chance.max()))
        common: dict[str, Any] = {"positions": positions, "names": names, "rings": [node]}
        return Scene(
            GraphView(
                graph,
                values=found,
                scale=Scale("share", 0, top),
                title=f"Influence of each j on {node}",
                **common,
            ),
            GraphView(
                graph,
                values=chance,
                scale=Scale("probability", 0, top),
                title=f"Walk from {node} to j" if outwards else f"Walk from j to {node}",
                **common,
            ),
            Chart(
                Points(chance, found, "a node j"),
                Line([0, top], [0, top], "equal", color="muted", dashed=True, width=1.2),
                x_label="walk",
                y_label="influence",
            ),
            widths=(3, 3, 2),
            readout=f"Largest difference between the two: {(found - chance).abs().max():.3f}"
            if found.any()
            else f"Node {node}'s state depends on no input here.",
            alt=f"The influence on node {node} after {depth} layers, beside a random walk.",
        )

    leaf, hub = int(graph.in_degrees().argmin()), int(graph.in_degrees().argmax())
    controls: dict[str, Any] = {
        "node": NodePicker("Receiver i", names or count, value=leaf, panel=(0, 1)),
        "depth": Slider("Depth", WALK_LENGTHS, value=3),
        "walk": Choice("Walk", ["from i", "towards i"]),
    }
    presets: dict[str, dict[str, Any]] = {
        "The wrong way round": {"walk": "towards i"},
        "A hub": {"node": hub},
    }
    if len(layers) > 1:
        controls["layer"] = Choice("Layer", list(layers))
        presets[list(layers)[1]] = {"layer": list(layers)[1]}
    return Explorer(
        "Influence and the random walk",
        "Click a node, then raise the depth. Which other nodes gain influence on it?",
        controls,
        draw,
        presets,
        live=True,  # a Jacobian for every node, depth and layer would take many seconds
    )
