"""Lesson 0's predictions, and its generated practice questions."""

import random
from collections.abc import Iterable
from itertools import permutations

import networkx as nx

from course_lessons.graphs.figures import LINKS, PLACES
from course_lib.viz import GraphView, Question, circle_layout, matrix


def walks_back() -> Question:
    return Question(
        "How many walks of length 2 start at node 2 and also end at node 2?",
        3,
        "The walk goes to a neighbour and comes back. Node 2 has three neighbours: 0, 1 and 3.",
        {
            0: "That would be right for paths. A walk may visit a node twice.",
            2: "Going round the triangle takes three steps. Count the walks with two steps.",
            6: "That counts the single steps. Each walk has two of them.",
        },
        panels=[GraphView(nx.Graph(LINKS), positions=PLACES, rings=[2])],
        alt="Node 2 is linked to 0, 1 and 3. The other links are 0–1 and 3–4.",
    )


def after_renumbering() -> Question:
    return Question(
        "The MLP was trained on one numbering, and is right for its 400 training graphs. We"
        " renumber the nodes of *those same graphs*, and ask it again. How many will it get right?",
        "About half",
        "Each weight in the MLP's first layer belongs to one entry of the matrix. Renumbering moves"
        " the 1s to other entries, so the MLP receives a vector that it has never seen.",
        {
            "All of them": "The graphs are the same, but the MLP receives only their matrices.",
            "Almost none": "To be always wrong, it would need to know the right answer.",
        },
    )


def _listed(items: Iterable[object]) -> str:
    return ", ".join(map(str, items)) or "none"


def _links(graph: nx.Graph) -> str:
    return _listed(f"{a}–{b}" for a, b in graph.edges)


def degree_from_matrix(seed: int) -> Question:
    rng = random.Random(seed)
    degree = rng.randint(1, 5)  # drawn first, so that no answer is common
    node, graph = rng.randrange(6), nx.empty_graph(6, nx.DiGraph)
    while graph.in_degree(node) != degree or graph.out_degree(node) in (0, degree):
        graph = nx.gnp_random_graph(6, 0.5, rng, directed=True)
    A = nx.to_numpy_array(graph, dtype=int).T
    return Question(
        f"A directed graph on the nodes 0 to 5 has the adjacency matrix $A = {matrix(A)}$, where"
        f" $A_{{ij}} = 1$ means an edge $j \\to i$. What is the in-degree of node {node}?",
        A[node].sum(),
        f"Row {node}, counted from 0, is ${matrix(A[node])}$. Each 1 marks a node that sends"
        f" to node {node}. The sum of the row is {A[node].sum()}.",
        {
            A[:, node].sum(): "That is the sum of the column, which is the out-degree.",
            A[node].sum() + A[:, node].sum(): "That also counts the edges that leave the node.",
        },
        given={"edges": list(graph.edges), "node": node},
    )


def count_walks(seed: int) -> Question:
    rng = random.Random(seed)
    shared = rng.randint(0, 4)
    pairs: list[tuple[int, int]] = []
    while not pairs:
        graph = nx.gnm_random_graph(6, 9, rng)
        pairs = [
            (i, j)
            for i, j in permutations(graph, 2)
            if len({*graph[i]} & {*graph[j]}) == shared != graph.has_edge(i, j)
            and nx.is_connected(graph)
        ]
    i, j = rng.choice(pairs)
    A = nx.to_numpy_array(graph, dtype=int)
    return Question(
        f"An undirected graph has the links {_links(graph)}, and $A$ is its adjacency matrix. What"
        f" is the entry of $A^2$ in row {i} and column {j}? Both are counted from 0.",
        shared,
        f"The entry counts the walks of length 2 from {j} to {i}. The middle node must be a"
        f" neighbour of both. Row {i} of $A$ is ${matrix(A[i])}$, and column {j} is"
        f" ${matrix(A[:, j])}$. The number of places where both have a 1 is {shared}.",
        {
            A[i, j]: "That is the square of one entry. $A^2$ is the matrix product $A A$.",
            A[i].sum() * A[j].sum(): "That multiplies the degrees. Count nodes linked to both.",
        },
        panels=[GraphView(graph, positions=circle_layout(6), rings=[i, j])],
        alt=f"The graph, with nodes {j} and {i} marked.",
        given={"links": list(graph.edges), "i": i, "j": j},
    )


def count_components(seed: int) -> Question:
    rng = random.Random(seed)
    count, cycles = rng.randint(2, 6), rng.randint(1, 2)
    graph = nx.empty_graph(10)
    while nx.number_connected_components(graph) != count or not nx.number_of_isolates(graph):
        graph = nx.gnm_random_graph(10, 10 - count + cycles, rng)
    parts = sorted(map(sorted, nx.connected_components(graph)))
    return Question(
        f"An undirected graph has the nodes 0 to {len(graph) - 1} and the links {_links(graph)}."
        " How many components does it have?",
        len(parts),
        "Follow the links from each node until nothing new is reached. The components are "
        + _listed(f"{{{_listed(part)}}}" for part in parts)
        + f", so there are {len(parts)}.",
        {
            sum(len(part) > 1 for part in parts): "A node with no link is a component by itself.",
            len(graph) - len(graph.edges): "A link that closes a cycle joins no two components.",
        },
        given={"nodes": len(graph), "links": list(graph.edges)},
    )


def count_bridges(seed: int) -> Question:
    rng = random.Random(seed)
    nodes, length = rng.sample(range(9), 9), rng.randint(3, 7)
    cycle, graph = nx.cycle_graph(nodes[:length]), nx.empty_graph(9)
    graph.add_edges_from(cycle.edges)
    graph.add_edges_from((nodes[k], rng.choice(nodes[:k])) for k in range(length, 8))
    graph.add_edge(nodes[8], rng.choice(nodes[length:8]))  # so that some bridge ends at no leaf
    bridges = nx.Graph(nx.bridges(graph))
    leaves = sum(degree == 1 for _, degree in graph.degree)
    return Question(
        f"An undirected graph has the links {_links(graph)}. How many of them are bridges?",
        len(bridges.edges),
        "A link is a bridge exactly when it lies on no cycle. The only cycle uses"
        f" {length} of the 9 links: {_links(cycle)}. The other"
        f" {len(bridges.edges)} are bridges: {_links(bridges)}.",
        {
            len(cycle): "Those links lie on the cycle. Without one of them, the rest still joins.",
            leaves: "That counts only the links to nodes of degree 1. There are other bridges.",
            9: "That would be right for a tree, but this graph has a cycle.",
        },
        panels=[GraphView(graph)],
        alt="The graph, which has nine nodes and one cycle.",
        given={"links": list(graph.edges)},
    )


PRACTICE = {
    "Degree from the matrix": degree_from_matrix,
    "Walks": count_walks,
    "Components": count_components,
    "Bridges": count_bridges,
}
