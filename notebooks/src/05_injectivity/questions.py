"""Lesson 5's predictions, and its generated practice questions."""

import random
from collections.abc import Iterable, Sequence

import networkx as nx

from course_lessons.injectivity.figures import star_view
from course_lessons.injectivity.multisets import COLOURS
from course_lib.data import hexagon_and_triangles, to_dgl
from course_lib.theory import wl_colours
from course_lib.viz import GraphView, Question, circle_layout, matrix


def twice_as_many() -> Question:
    return Question(
        "Node A receives {red, green}. Node B receives {red, red, green, green}. Which of the"
        " aggregators sum, mean and max give them different aggregates?",
        "Only the sum",
        "The sums are $(1, 1, 0)$ and $(2, 2, 0)$. Both means are $(0.5, 0.5, 0)$, and both maxima"
        " are $(1, 1, 0)$.",
        {
            "Sum and mean": "B's sum is twice as large, but the mean divides it by twice as much.",
            "Sum and max": "Max is taken in each column, and a second 1 does not change it.",
            "All three": "A repeat of every message changes neither the mean nor the max.",
        },
    )


def best_on_numbers() -> Question:
    return Question(
        "There are 83 multisets of one to six neighbours. With the code *numbers*, which aggregator"
        " gives the most different aggregates?",
        "The mean",
        "A sum is a whole number from 1 to 18, and a max is 1, 2 or 3. A mean can also be a"
        " fraction, such as $7/5$, so it has 25 possible values.",
        {
            "The sum": "That is true for the one-hot code. Here $1 + 1 = 2$ and $1 + 3 = 2 + 2$.",
            "The max": "The max can only be 1, 2 or 3.",
        },
    )


def who_else_gets_11() -> Question:
    return Question(
        "With $\\varepsilon = 0$, a red node with one green neighbour gets $1 + 10 = 11$. Which"
        " other node, with at most nine neighbours, gets 11?",
        "A green node with one red neighbour",
        "It gets $10 + 1$. With $\\varepsilon = 0$, the sum does not show which of its terms is the"
        " node's own colour.",
        {
            "A red node with nine red neighbours": "That node gets $1 + 9 = 10$.",
            "A green node with one green neighbour": "That node gets $10 + 10 = 20$.",
            "No other node gets this number": "The node's own colour adds to the same digits.",
        },
    )


def triangle_or_hexagon() -> Question:
    return Question(
        "All nine nodes started with the same state, and passed through one GIN layer. Which"
        " readouts give the triangle and the hexagon different embeddings?",
        "Only the sum",
        "Every node has two neighbours, so all nine get the same state $h$. The sums are $3h$ and"
        " $6h$. The mean and the max are $h$ for both graphs.",
        {
            "All three": "That needs different states. Does any node receive something different?",
            "None of them": "The states are all equal, but their number differs.",
            "Sum and mean": "The mean of three equal states is also the mean of six.",
        },
    )


def rounds_needed() -> Question:
    return Question(
        "Graph A is a hexagon, and graph B is two separate triangles. All nodes start with the same"
        " colour. In which round does 1-WL first tell A from B?",
        "In no round",
        "Every node has two neighbours of its own colour. So all twelve signatures are equal, and"
        " the next round starts from the same situation.",
        {
            "In round 1": "Round 1 finds the degrees, and every degree is 2.",
            "In round 3": "A message goes round a triangle in three hops, but it carries no name."
            " A node cannot see that it has come back.",
            "In round 6": "If one round splits no colour, no later round does.",
        },
        panels=[
            GraphView(graph, text="", title=name)
            for name, graph in zip("AB", hexagon_and_triangles(), strict=True)
        ],
        alt="A cycle of six nodes, and two cycles of three nodes.",
    )


def embeddings_of_a_random_gin() -> Question:
    return Question(
        "All nodes start alike. 1-WL divides the 1,044 graphs into 1,022 groups. How many different"
        " embeddings does our GIN give them, with four layers of *random* weights?",
        "Exactly 1,022",
        "To tell graphs apart, the weights only have to avoid collisions. With tanh, random weights"
        " almost never make two different sums exactly equal.",
        {
            "Fewer than 100": "Training makes the embeddings useful. They can differ without it.",
            "About 500": "That needs many exact collisions, and random numbers rarely collide.",
            "Exactly 1,044": "The bound holds for all weights, so GIN cannot exceed 1-WL.",
        },
    )


def gin_or_atom_counts() -> Question:
    return Question(
        "The linear model sees no bonds. How does its test accuracy on MUTAG compare with GIN's?",
        "They are within 5 points",
        "The counts of the atoms already say much about the label, and the linear model has few"
        " weights to learn from about 150 molecules.",
        {
            "GIN is over 10 points better": "GIN can tell more molecules apart. That does not mean"
            " that it predicts the labels of new ones better.",
            "GIN is over 10 points worse": "GIN also gets the counts: its readout includes the sum"
            " of the one-hot inputs.",
        },
    )


def _listed(items: Iterable[object]) -> str:
    return ", ".join(map(str, items))


def which_reducers(seed: int) -> Question:
    rng = random.Random(seed)
    first = [*rng.sample(range(3), 2), *rng.choices(range(3), k=rng.randint(0, 1))]
    second = rng.choice(
        [first * 2, [*first, rng.choice(first)], rng.choices(range(3), k=3), list(first)]
    )
    rng.shuffle(second)
    sums = [[side.count(colour) for colour in range(3)] for side in (first, second)]
    results: dict[str, Sequence[Sequence[float]]] = {
        "sum": sums,
        "mean": [[count / sum(row) for count in row] for row in sums],
        "max": [[min(count, 1) for count in row] for row in sums],
    }
    options = {
        "None of them": "That holds only if each colour occurs equally often in both.",
        "Only the sum": "That holds if the counts differ and the proportions are equal.",
        "Sum and mean": "That holds if the proportions differ and the same colours occur.",
        "All three": "That holds only if some colour occurs in one and not in the other.",
    }
    a, b = (_listed(COLOURS[colour] for colour in side) for side in (first, second))
    return Question(
        f"Node A receives {{{a}}}, and node B receives {{{b}}}. The code is one-hot. Which of sum,"
        " mean and max give them different aggregates?",
        list(options)[sum(x != y for x, y in results.values())],
        "The columns are red, green and yellow.\n\n"
        + "\n".join(
            f"- The {name} is ${matrix(x)}$ for A, and ${matrix(y)}$ for B."
            for name, (x, y) in results.items()
        ),
        options,
        panels=[star_view("A", first), star_view("B", second)],
        alt="Nodes A and B with these neighbours.",
        given={"first": first, "second": second},
    )


def gin_by_hand(seed: int) -> Question:
    rng = random.Random(seed)
    own, eps = rng.randint(2, 6), rng.choice([0.5, 1, 2])
    neighbours = rng.choices(range(1, 7), k=rng.randint(2, 4))
    total, shift = sum(neighbours), rng.randint(1, 4)
    z = (1 + eps) * own + total
    return Question(
        f"A node has the state {own}, and its neighbours have the states {_listed(neighbours)}. A"
        f" GIN layer has $\\varepsilon = {eps}$ and $\\mathrm{{MLP}}(z) = 2 \\,\\mathrm{{ReLU}}(z -"
        f" {shift})$. What is the node's new state?",
        2 * (z - shift),
        f"The neighbours add up to {total}, so $z = (1 + {eps}) \\cdot {own} + {total} = {z:g}$."
        f" The MLP gives $2 \\cdot ({z:g} - {shift}) = {2 * (z - shift):g}$.",
        {
            z: "That is the input of the MLP.",
            2 * max(0, eps * own + total - shift): "The own weight is $1 + \\varepsilon$.",
            2 * max(0, own + total - shift): "That leaves out $\\varepsilon$.",
            2 * max(0, z - total + total / len(neighbours) - shift): "GIN takes no mean.",
        },
        given={"own": own, "neighbours": neighbours, "eps": eps, "shift": shift},
    )


def colours_after_two_rounds(seed: int) -> Question:
    rng = random.Random(seed)
    colours = rng.randint(3, 6)  # drawn first, so that no answer is common
    while True:
        graph = nx.gnm_random_graph(7, 8, rng)
        degree = dict(graph.degree)
        signatures = [
            f"{degree[i]}, {{{_listed(sorted(degree[j] for j in graph[i]))}}}" for i in graph
        ]
        if len({*degree.values()}) < len({*signatures}) == colours and nx.is_connected(graph):
            break
    after = [len(wl_colours(to_dgl(graph), rounds).unique()) for rounds in (1, 3)]
    return Question(
        "All nodes of this graph start with the same colour. How many different colours are there"
        " after two rounds of 1-WL?",
        colours,
        "After round 1, each node's colour stands for its degree. So a signature in round 2 is the"
        " node's degree with the degrees of its neighbours.\n\n"
        + "\n".join(f"- Node {i}: {text}" for i, text in enumerate(signatures))
        + f"\n\nThere are {colours} different signatures, and each gets a colour.",
        {
            after[0]: "That is the number of different degrees, which round 1 finds.",
            after[1]: "That is the number after three rounds.",
            7: "Nodes with the same signature share a colour.",
        },
        panels=[GraphView(graph, positions=circle_layout(7))],
        alt=f"Seven nodes with the links {_listed(f'{a}–{b}' for a, b in graph.edges)}.",
        given={"links": list(graph.edges)},
    )


def readout_of_a_batch(seed: int) -> Question:
    rng = random.Random(seed)
    sizes, index = rng.choices(range(2, 5), k=3), rng.randint(1, 2)
    states, how = rng.choices(range(1, 10), k=sum(sizes)), rng.choice(["sum", "mean"])
    start, size = sum(sizes[:index]), sizes[index]
    own, divisor = states[start : start + size], size if how == "mean" else 1
    return Question(
        f"A batch holds the graphs 0, 1 and 2, with {sizes[0]}, {sizes[1]} and {sizes[2]} nodes."
        f" The states of its nodes, in order, are ${matrix(states)}$. What is the {how} readout of"
        f" graph {index}?",
        sum(own) / divisor,
        f"The graphs before it have {start} nodes, so graph {index} has the nodes {start} to"
        f" {start + size - 1}. Their states are {_listed(own)}, and the {how} of these is"
        f" {sum(own) / divisor:.3g}.",
        {
            sum(states) / (len(states) if how == "mean" else 1): "That reduces the whole batch.",
            sum(states[:size]) / divisor: "A graph's nodes come after those of the earlier graphs.",
            sum(own) / len(states): "That divides by the number of nodes in the whole batch.",
        },
        given={"sizes": sizes, "states": states, "index": index, "how": how},
    )


PRACTICE = {
    "Which aggregators tell them apart?": which_reducers,
    "A GIN layer by hand": gin_by_hand,
    "Two rounds of 1-WL": colours_after_two_rounds,
    "The readout of a batch": readout_of_a_batch,
}
