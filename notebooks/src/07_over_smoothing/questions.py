"""Lesson 7's predictions, and its generated practice questions."""

import math
import random
from fractions import Fraction

import networkx as nx

from course_lib.data import adjacency, karate
from course_lib.viz import GraphView, Question


def limit_of_a_hat() -> Question:
    return Question(
        r"Under $P$, all nodes end with the same state. We now apply $\hat A$ to the karate club"
        " 200 times. What are the states at the end?",
        "Different multiples of one vector",
        r"Row $i$ becomes $(d_i + 1)^{1/2}$ times one vector that all nodes share.",
        {
            "The same vector at every node": (
                r"That needs rows that sum to 1. The rows of $\hat A$ do not."
            ),
            "The zero vector at every node": (
                r"$\hat A$ has the eigenvalue 1, so one pattern never shrinks."
            ),
            "One vector for each of the two groups": (
                "Links join the two groups, so their difference also disappears, though last."
            ),
        },
    )


def doubled_weights() -> Question:
    return Question(
        r"We give every layer the weights $W = 2I$, so that $H^{(k)} = 2^k \hat A^k X$. We compare"
        " it with $W = I$ after 40 layers. What has changed?",
        "The energy is larger, but the nodes are no easier to tell apart",
        "Every state is multiplied by the same number, $2^{40}$. That multiplies the energy by"
        " $4^{40}$, and adds no information.",
        {
            "The energy is larger, and the nodes are much easier to tell apart": (
                "A classifier could undo the factor $2^{40}$, so it sees nothing new."
            ),
            "The energy is the same, and the nodes are no easier to tell apart": (
                "The energy is a sum of squares: doubling $H$ multiplies it by 4."
            ),
        },
    )


def three_graphs() -> dict[str, nx.Graph]:
    return {
        "barbell": nx.barbell_graph(17, 0),
        "karate": nx.from_numpy_array(adjacency(karate()).numpy(), edge_attr=None),
        "random": nx.random_regular_graph(6, 34, seed=0),
    }


def slowest_graph() -> Question:
    return Question(
        "Each of these graphs has 34 nodes. The barbell has two groups, joined by one link. Within"
        " a group, all pairs are linked. In the random graph every node has six links. On which"
        " graph does the energy fall most slowly in the end?",
        "The barbell",
        "Each half of the barbell becomes uniform almost at once. But the difference between the"
        " halves can only shrink through one link.",
        {
            "The karate club": "It has the fewest links, but several of them join its two groups.",
            "The random graph": "It is the fastest: many links leave every large group of nodes.",
        },
        panels=[
            GraphView(graph, title=f"{name}: {graph.number_of_edges()} links", text="")
            for name, graph in three_graphs().items()
        ],
        alt="A barbell, the karate club and a random graph, each with 34 nodes.",
    )


def walk_direction() -> Question:
    return Question(
        "In the karate club, node 0 has 16 neighbours. Node 11 has only one, which is node 0."
        " After three steps of $P$, what is the influence of node 0 on node 11?",
        "The probability that a walk of three steps from 11 ends at 0",
        "The influence is $(P^3)_{11,0}$, and row 11 of $P^3$ describes a walk that starts at 11.",
        {
            "The probability that a walk of three steps from 0 ends at 11": (
                "The message travels that way, but it is the receiver that divides by its degree."
            ),
            "The probability of a walk in either direction, since the two are equal": (
                "One step from 11 reaches 0 with probability 1/2. One step from 0 reaches 11 with"
                " probability 1/17."
            ),
        },
    )


def accuracy_by_steps() -> Question:
    return Question(
        "Most links in Cora join two papers of the same class. How does the accuracy change"
        " between 0 and 4,096 steps?",
        "It rises, and falls below its start only after more than 32 steps",
        "The first steps reduce the MLP's errors. The classes become alike much later, because"
        " Cora's rate is close to 1.",
        {
            "It falls from the first step, quickly at first and then slowly": (
                "Neighbours mostly share a class, so their predictions correct a paper's own."
            ),
            "It rises for 2 steps, and falls below its start before step 16": (
                "Deep GCNs lose accuracy about that early, but propagation alone does not."
            ),
            "It rises for a few steps, and then stays at that level to the end": (
                "In the limit, all papers of a component get one class."
            ),
        },
    )


def failing_control() -> Question:
    return Question(
        "The GCN with 20 layers fails. Which of the two controls fails too, at depth 20?",
        "Only `many_weights`",
        "Twenty weight matrices are hard to train even with two steps. Twenty steps do little"
        " harm on Cora.",
        {
            "Only `many_steps`": "That would be so if over-smoothing were the cause.",
            "Both": "We saw that even 32 steps improve on the MLP.",
            "Neither": "That would mean that only the combination is harmful.",
        },
    )


def scaled_branch() -> Question:
    return Question(
        "We train two residual GCNs with 32 layers, one with $s = 1$ and one with $s = 1/32$."
        " Which comes near the accuracy of the GCN with two layers?",
        "Only $s = 1/32$",
        "With $s = 1$, each layer adds a term about as large as the state, so the states grow"
        " exponentially. Training then starts from a very large loss.",
        {
            "Only $s = 1$": "A small $s$ loses nothing: training can make the weights larger.",
            "Both": "Consider the size of the states after 30 additions.",
            "Neither": "With a small $s$, the network starts close to a GCN with two layers.",
        },
    )


def late_steps() -> Question:
    return Question(
        r"We run APPNP on the karate club with $\alpha = 0.1$. By how much do steps 33 to 200"
        " change the states?",
        "By less than 1%, and the nodes stay different",
        "Only walks of 32 steps or more are affected. Together they have the weight"
        " $0.9^{32} = 0.03$, and they are already almost smooth.",
        {
            "Greatly: the states become smooth, only later than before": (
                r"Every step adds $\alpha H^{(0)}$ again, and that term is not smooth."
            ),
            "By less than 1%, as the nodes are already alike": (
                r"The term $\alpha H^{(0)}$ keeps the nodes different at every depth."
            ),
        },
    )


def negative_weights() -> Question:
    return Question(
        r"A residual layer with $W = -I$ and no ReLU computes $H' = H - \hat A H$. What does the"
        " scale-free energy do over 128 such layers?",
        "It rises, and stays high",
        "The gains are $1 - g_n$. The roughest eigenvector now has the largest gain.",
        {
            "It falls to 0, but more slowly": "That is the case $W = I$, with the gains $1 + g_n$.",
            "It grows without limit": "The states do. The scale-free energy is always below 2.",
        },
    )


def no_edges() -> Question:
    return Question(
        "We remove every edge of the club, and run an untrained GIN with 64 layers again. No"
        " messages are sent. Do the 34 states still end close to one line?",
        "Yes",
        "Each random layer with a ReLU makes the angles between different inputs smaller, on"
        " average. That needs no graph.",
        {"No": "That would be so if message passing were the only cause."},
    )


def _small_graph(rng: random.Random) -> nx.Graph:
    """Connected, with 4 or 5 nodes whose degrees are not all equal."""
    while True:
        count = rng.choice([4, 5])
        graph = nx.gnm_random_graph(count, rng.choice([count - 1, count]), rng.randrange(10**6))
        if nx.is_connected(graph) and not nx.is_regular(graph):
            return graph


def _picture(graph: nx.Graph, values: list[int] | None = None) -> list[GraphView]:
    return [GraphView(graph, notes=[f"h = {value}" for value in values] if values else None)]


def _described(graph: nx.Graph) -> str:
    return "A graph with the links " + ", ".join(f"{i}–{j}" for i, j in graph.edges) + "."


def common_value(seed: int) -> Question:
    rng = random.Random(seed)
    graph = _small_graph(rng)
    values = rng.sample(range(20), len(graph))
    d_tilde = [graph.degree[i] + 1 for i in graph]

    def mean(weights: list[int]) -> float:
        return sum(w * value for w, value in zip(weights, values, strict=True)) / sum(weights)

    terms = " + ".join(rf"{d} \cdot {value}" for d, value in zip(d_tilde, values, strict=True))
    return Question(
        f"Nodes 0 to {len(graph) - 1} hold the numbers {values}. We apply $P$, the mean with"
        " self-loops, again and again. Which number does every node approach?",
        mean(d_tilde),
        rf"The degrees with the self-loop are $\tilde d$ = {d_tilde}. The limit is the mean with"
        f" these weights: $({terms}) / {sum(d_tilde)} = {mean(d_tilde):.2f}$.",
        {
            mean([1] * len(graph)): "This is the plain mean. A node with more links counts more.",
            mean([d - 1 for d in d_tilde]): r"Count the self-loop too: $\tilde d = d + 1$.",
        },
        panels=_picture(graph, values),
        alt=_described(graph),
        given={"links": list(graph.edges), "values": values},
    )


def energy_by_hand(seed: int) -> Question:
    rng = random.Random(seed)
    graph = rng.choice([nx.cycle_graph(3), nx.cycle_graph(4), nx.cycle_graph(5), nx.wheel_graph(4)])
    values = rng.sample(range(-2, 6), len(graph))
    d_tilde = graph.degree[0] + 1
    differences = [abs(values[i] - values[j]) for i, j in graph.edges]
    total = sum(difference**2 for difference in differences)
    terms = " + ".join(f"{difference}^2" for difference in differences)
    return Question(
        f"Nodes 0 to {len(graph) - 1} hold the numbers {values}. What is the Dirichlet energy"
        r" $\mathcal E$ (not the scale-free one)?",
        total / d_tilde,
        rf"Every node has $\tilde d = {d_tilde}$, so each link adds $(h_i - h_j)^2 / {d_tilde}$."
        f" The sum is $({terms}) / {d_tilde} = {total / d_tilde:.2f}$.",
        {
            2 * total / d_tilde: "Each link is two edges, and the ½ makes it count once.",
            total: r"Divide each state by $\sqrt{\tilde d}$ first.",
            total / (d_tilde - 1): r"Count the self-loop too: $\tilde d = d + 1$.",
            total / math.sqrt(d_tilde): r"The factor $1 / \sqrt{\tilde d}$ is squared too.",
        },
        panels=_picture(graph, values),
        alt=_described(graph),
        given={"links": list(graph.edges), "values": values},
    )


def steps_to_smooth(seed: int) -> Question:
    rng = random.Random(seed)
    second, lowest = (twentieths / 20 for twentieths in rng.sample(range(6, 20), 2))
    gains, factor = [1, second, 0.2, -lowest], rng.choice([10, 20, 50, 100, 1000])
    rate = max(second, lowest)

    def steps(per_step: float) -> float:
        return math.log(1 / factor) / math.log(per_step)

    return Question(
        rf"The eigenvalues of some $\hat A$ are {gains}. What is the smallest number of steps"
        rf" $H' = \hat A H$ that is sure to divide the Dirichlet energy by {factor} or more?",
        math.ceil(steps(rate**2)),
        rf"Apart from 1, the eigenvalue that is largest in size gives $\rho = {rate}$. A step"
        rf" multiplies the energy by at most $\rho^2 = {rate**2:.4g}$. So we need"
        rf" $k \ge \log(1/{factor}) / \log {rate**2:.4g} = {steps(rate**2):.3f}$."
        f" The next whole number is {math.ceil(steps(rate**2))}.",
        {
            math.ceil(steps(rate)): r"The energy is a sum of squares, so the factor is $\rho^2$.",
            math.ceil(steps(min(second, lowest) ** 2)): (
                "The slowest term has the eigenvalue that is largest in size, whatever its sign."
            ),
            math.floor(steps(rate**2)): "That is one step too few. Round up.",
        },
        given={"gains": gains, "factor": factor},
    )


def influence_by_hand(seed: int) -> Question:
    rng = random.Random(seed)
    graph = _small_graph(rng)
    unequal = [link for link in graph.edges if graph.degree[link[0]] != graph.degree[link[1]]]
    i, j = rng.sample(rng.choice(unequal), 2)
    stops = sorted({i, *graph[i]} & {j, *graph[j]})

    def move(node: int) -> Fraction:
        return Fraction(1, graph.degree[node] + 1)

    def walk(start: int) -> float:
        return float(sum(move(start) * move(stop) for stop in stops))

    routes = "\n".join(f"- {i} → {k} → {j}: probability {move(i)} · {move(k)}" for k in stops)
    return Question(
        f"What is the influence of node {j} on node {i} after two steps of $P$, the mean with"
        " self-loops?",
        walk(i),
        f"The walk starts at the receiver, node {i}. It may stay where it is. These walks end at"
        f" node {j}:\n\n{routes}\n\nThe probabilities add up to {walk(i):.3f}.",
        {
            walk(j): "That walk starts at the sender. Start at the receiver.",
            float(move(i)): "That is the influence after one step.",
            float(move(i) * move(j)): f"The walk may also wait at node {i} first.",
        },
        panels=_picture(graph),
        alt=_described(graph),
        given={"links": list(graph.edges), "receiver": i, "sender": j},
    )


def appnp_by_hand(seed: int) -> Question:
    rng = random.Random(seed)
    own, other = rng.sample(range(0, 21, 2), 2)
    alpha, steps = rng.choice([0.1, 0.2, 0.25, 0.4]), rng.choice([2, 10, 100])
    mean = (own + other) / 2
    answer = (1 - alpha) * mean + alpha * own
    return Question(
        f"A graph has two nodes and one link. In $H^{{(0)}}$, node 0 holds {own} and node 1 holds"
        rf" {other}. What does node 0 hold after {steps} steps of APPNP with $\alpha = {alpha}$?",
        answer,
        r"Every entry of $\hat A$ is ½, so $\hat A H$ gives both nodes their mean. No step changes"
        f" that mean, which is {mean:g}. So after every step, node 0 holds"
        rf" ${1 - alpha:g} \cdot {mean:g} + {alpha} \cdot {own} = {answer:g}$.",
        {
            mean: r"That is plain propagation. Each step adds $\alpha H^{(0)}$ again.",
            alpha * mean + (1 - alpha) * own: r"$\alpha$ is the share of $H^{(0)}$.",
            mean + alpha**steps * (own - mean): (
                "Each step mixes in the first state, not the state of the step before."
            ),
        },
        given={"first": [own, other], "alpha": alpha, "steps": steps},
    )


PRACTICE = {
    "The limit of averaging": common_value,
    "Dirichlet energy": energy_by_hand,
    "Steps needed": steps_to_smooth,
    "Influence": influence_by_hand,
    "APPNP": appnp_by_hand,
}
