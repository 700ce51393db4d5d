"""The findings of a diagnosis: the numbers, and what they mean for the choice of model.

A number that does not exist is NaN. The thresholds between the sentences are rules of thumb.
"""

import math
import textwrap
from dataclasses import dataclass

import numpy as np

from course_lib.data.wording import counted, listed

HUB = 10  # times the median in-degree
SMALL = 0.1  # a spectral gap, or a conductance


class Finding:
    """Shows as a heading with the facts, and their meaning below."""

    title: str

    def facts(self) -> str:
        raise NotImplementedError

    def meaning(self) -> str:
        raise NotImplementedError

    def __repr__(self) -> str:
        facts = textwrap.fill(f"{self.title}: {self.facts()}", 80, subsequent_indent="  ")
        meaning = textwrap.fill(self.meaning(), 80, initial_indent="  → ", subsequent_indent="    ")
        return f"{facts}\n{meaning}"


@dataclass(frozen=True, eq=False, repr=False)
class Reading(Finding):
    title = "Read"
    num_nodes: int
    num_edges: int
    weights: tuple[float, float] | None  # the smallest and the largest
    zero: int  # edges
    negative: int
    unread: tuple[str, ...]  # other edge data

    def facts(self) -> str:
        weights = "no weights"
        if self.weights:
            weights = f"weights from {self.weights[0]:.3g} to {self.weights[1]:.3g}"
        facts = (
            f"{counted(self.num_nodes, 'node')} and {counted(self.num_edges, 'edge')} (a two-way"
            f" link is two), with {weights}."
        )
        if self.zero:
            facts += f" Left out, since a weight of 0 is no link: {counted(self.zero, 'edge')}."
        if self.negative:
            facts += f" Negative: {counted(self.negative, 'edge')}."
        if self.unread:
            facts += f" Edge data that is not read: {listed(self.unread)}."
        return facts

    def meaning(self) -> str:
        if not self.weights:
            return "Every edge counts the same."
        meaning = (
            "A larger weight counts as a stronger link when we compare neighbours and look for a"
            " bottleneck. If yours are distances, invert them."
        )
        if self.negative:
            meaning += (
                " A negative edge still carries a message, so it counts by its size. It is left"
                " out only where neighbours' labels are compared."
            )
        return meaning


@dataclass(frozen=True, eq=False, repr=False)
class Components(Finding):
    title = "Components"
    count: int  # directions ignored
    largest: int  # nodes
    num_nodes: int
    isolated: int
    one_way: int  # edges with no reverse
    strong: int  # sets of nodes that all reach each other along the arrows

    def facts(self) -> str:
        facts = (
            f"{self.count:,}. The largest has {self.largest:,} of"
            f" {counted(self.num_nodes, 'node')}. Nodes with no link: {self.isolated:,}."
        )
        if self.one_way:
            facts += (
                f" One-way edges: {self.one_way:,}. Following the arrows, there are"
                f" {counted(self.strong, 'strong component')}."
            )
        return facts

    def meaning(self) -> str:
        if self.isolated == self.num_nodes:
            return "There is nothing to pass messages along: use an MLP."
        if self.count == 1:
            meaning = "The graph is connected."
        else:
            meaning = "No message passes between components: they share only the model."
        if self.one_way:
            meaning += " A node hears only its senders, so try the graph undirected too."
        return meaning


@dataclass(frozen=True, eq=False, repr=False)
class Degrees(Finding):
    title = "Degrees"
    each: np.ndarray  # edges into each node, loops aside
    strength: np.ndarray | None = None  # the sum of their weights' sizes, if they have weights

    def facts(self) -> str:
        facts = (
            f"from {self.each.min():,} to {self.each.max():,} incoming edges, median"
            f" {np.median(self.each):g}. Nodes that hear no other: {(self.each == 0).sum():,}."
        )
        if self.strength is not None:
            low, high = self.strength.min(), self.strength.max()
            facts += f" Degrees by weight: from {low:.3g} to {high:.3g}."
        return facts

    def meaning(self) -> str:
        if not self.each.any():
            return "Every node can use only its own features."
        if self.each.min() == self.each.max():
            return "All degrees are equal, so a plain sum says no more than a mean."
        if self.each.max() >= HUB * np.median(self.each[self.each > 0]):
            return (
                "There are hubs, where a sum (GIN, GGNN) is far larger than elsewhere. Start with"
                " a layer that normalises: GCN, GraphSAGE or GAT."
            )
        return "There are no hubs, so a sum is as safe as a mean, and it can also count."


@dataclass(frozen=True, eq=False, repr=False)
class Gap(Finding):
    title = "Spectral gap"
    value: float  # the second smallest eigenvalue of the largest component's L_sym
    exact: bool  # if not, the value is an upper bound

    def facts(self) -> str:
        if math.isnan(self.value):
            return "none, since there are no links."
        size = f"{self.value:.2g}" if self.exact else f"at most about {self.value:.2g}"
        how = "" if self.exact else " The search for it was stopped before it settled."
        return f"{size} in the largest component, directions ignored.{how}"

    def meaning(self) -> str:
        if math.isnan(self.value):
            return "No messages are sent, so nothing is smoothed."
        if self.value < SMALL:
            return (
                "Smoothing is slow. Distant nodes keep different states for many layers, though"
                " neighbours still become alike."
            )
        return (
            f"Smoothing {'is' if self.exact else 'seems to be'} fairly fast, so many layers of"
            " averaging make all states alike. Use few layers, or add residual connections."
        )


@dataclass(frozen=True, eq=False, repr=False)
class Bottleneck(Finding):
    title = "Bottleneck"
    side: np.ndarray  # the nodes that the cut parts from the rest of the largest component
    links: np.ndarray  # (node on that side, node on the other) for each link across
    conductance: float
    # Of links[0], the most negatively curved of those tried; NaN on a large graph.
    ends: tuple[str, ...] = ()
    curvature: float = math.nan
    resistance: float = math.nan

    def facts(self) -> str:
        if not len(self.links):
            return "none, since there are no links."
        facts = (
            f"the best cut found separates {counted(len(self.side), 'node')} from the rest by"
            f" {counted(len(self.links), 'link')} (conductance {self.conductance:.2g})."
            f" One joins {self.ends[0]!r} and {self.ends[1]!r}"
        )
        if math.isnan(self.curvature):
            return f"{facts}. Curvature and resistance are left out at this size."
        return f"{facts}: curvature {self.curvature:z.2f}, resistance {self.resistance:.2f}."

    def meaning(self) -> str:
        if not len(self.links):
            return "No messages are sent, so there is no over-squashing."
        if self.conductance < SMALL:
            return (
                "Few messages cross this cut. That matters only if labels depend on the other side:"
                " then add links or a virtual node, rather than layers."
            )
        return "That is not narrow, so this cut gives no reason to rewire."


@dataclass(frozen=True, eq=False, repr=False)
class Colours(Finding):
    title = "1-WL colours"
    from_edges: int
    with_features: int
    num_nodes: int
    rounds: int | None  # where refinement was stopped, if it had not ended by itself

    def facts(self) -> str:
        stopped = f" Refinement was stopped after {self.rounds} rounds." if self.rounds else ""
        return (
            f"{self.from_edges:,} from the edges alone and {self.with_features:,} with the"
            f" features, among {counted(self.num_nodes, 'node')}.{stopped}"
        )

    def meaning(self) -> str:
        if self.with_features == self.num_nodes:
            return "Every node can be told from every other, so 1-WL is not what limits a model."
        depth = f" within {self.rounds} rounds" if self.rounds else ""
        return (
            f"Message passing{depth} gives nodes of one 1-WL colour one output, unless it reads"
            " edge data. If their labels differ, add features that tell them apart."
        )
