"""The six findings of a diagnosis: the numbers, and what they mean for the choice of model.

A number that does not exist is NaN. The thresholds between the sentences are rules of thumb.
"""

import math
import textwrap
from dataclasses import dataclass

import numpy as np

from course_lib.data.wording import counted

HUB = 10  # times the median in-degree
CLEAR_OF_CHANCE = 0.1  # adjusted homophily
ENOUGH_EDGES = 30  # between labelled nodes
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
            meaning = "The graph is in one piece."
        else:
            meaning = "No depth carries a message between components: they share only the weights."
        if self.one_way:
            meaning += " A node hears only its senders, so try the graph undirected too."
        return meaning


@dataclass(frozen=True, eq=False, repr=False)
class Degrees(Finding):
    title = "Degrees"
    each: np.ndarray  # edges into each node, loops aside

    def facts(self) -> str:
        return (
            f"from {self.each.min():,} to {self.each.max():,} incoming edges, median"
            f" {np.median(self.each):g}. Nodes that hear no other: {(self.each == 0).sum():,}."
        )

    def meaning(self) -> str:
        if not self.each.any():
            return "Every node has only its own features to go on."
        if self.each.min() == self.each.max():
            return "All degrees are equal, so a sum says no more than a mean."
        if self.each.max() >= HUB * np.median(self.each[self.each > 0]):
            return (
                "There are hubs, where a sum (GIN, GGNN) is far larger than elsewhere. Start with"
                " a layer that normalises: GCN, GraphSAGE or GAT."
            )
        return "There are no great hubs, so a sum is as safe as a mean, and it also counts."


@dataclass(frozen=True, eq=False, repr=False)
class Homophily(Finding):
    title = "Homophily"
    edges: int  # between two different labelled nodes
    share: float  # of those, within one class
    chance: float  # the share if the same senders and receivers were paired at random

    @property
    def adjusted(self) -> float:
        """0 at chance, 1 if no edge leaves its class, and negative if edges avoid it."""
        return (self.share - self.chance) / (1 - self.chance) if self.chance < 1 else math.nan

    def facts(self) -> str:
        if not self.edges:
            return "not measured, since no edge joins two labelled nodes."
        adjusted = "" if math.isnan(self.adjusted) else f" Adjusted: {self.adjusted:z.2f}."
        return (
            f"{self.share:.0%} of {counted(self.edges, 'edge')} between labelled nodes stay in"
            f" their class. Chance would give {self.chance:.0%}.{adjusted}"
        )

    def meaning(self) -> str:
        if self.edges < ENOUGH_EDGES or math.isnan(self.adjusted):
            return "It takes more labelled neighbours, of several classes, to say what links mean."
        if self.adjusted > CLEAR_OF_CHANCE:
            return "Neighbours tend to be alike, so averaging them (GCN, GraphSAGE) should help."
        if self.adjusted < -CLEAR_OF_CHANCE:
            return (
                "Neighbours tend to differ. Keep a node's own state apart from theirs, as"
                " GraphSAGE does and GCN does not."
            )
        return (
            "That is close to chance. Links may still follow another pattern, but the MLP may"
            " well be hard to beat."
        )


@dataclass(frozen=True, eq=False, repr=False)
class Gap(Finding):
    title = "Spectral gap"
    value: float  # the second smallest eigenvalue of the largest component's L_sym
    exact: bool  # if not, the value is an upper bound

    def facts(self) -> str:
        if math.isnan(self.value):
            return "none, since there are no links."
        size = f"{self.value:.2g}" if self.exact else f"at most about {self.value:.2g}"
        how = "" if self.exact else " At this size it is estimated from above, with fixed effort."
        return f"{size} in the largest component, directions ignored.{how}"

    def meaning(self) -> str:
        if math.isnan(self.value):
            return "Nothing mixes, so nothing is smoothed."
        if self.value < SMALL:
            return (
                "The component mixes slowly. Distant parts stay distinct for many layers, though"
                " close neighbours still blur."
            )
        return (
            f"The component {'mixes' if self.exact else 'seems to mix'} within a few layers of"
            " averaging. Keep the model shallow, or add residual connections."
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
            f"the narrowest cut found parts {counted(len(self.side), 'node')} from the rest by"
            f" {counted(len(self.links), 'link')} (conductance {self.conductance:.2g})."
            f" One joins {self.ends[0]!r} and {self.ends[1]!r}"
        )
        if math.isnan(self.curvature):
            return f"{facts}. Curvature and resistance are left out at this size."
        return f"{facts}: curvature {self.curvature:z.2f}, resistance {self.resistance:.2f}."

    def meaning(self) -> str:
        if not len(self.links):
            return "Nothing travels, so nothing is squashed."
        if self.conductance < SMALL:
            return (
                "Little gets across. That matters only if labels depend on the far side: then add"
                " links or a virtual node, rather than layers."
            )
        return "That is not narrow, so this cut gives no reason to rewire."


@dataclass(frozen=True, eq=False, repr=False)
class Colours(Finding):
    title = "1-WL classes"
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
            f"Message passing{depth} gives nodes of one 1-WL class one output, unless it reads"
            " edge data. If their labels differ, add features that tell them apart."
        )
