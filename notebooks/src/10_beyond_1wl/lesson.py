# %% [markdown] slideshow={"slide_type": "slide"}
# # 10. Beyond 1-WL
#
# **How can a network tell apart graphs that 1-WL confuses, and what does that cost?**
#
# You need lessons 1, 3 and 5. The main path takes about 65 minutes, and its exercises about 50
# more.

# %% tags=["fold"] slideshow={"slide_type": "skip"}
# Imports
import warnings
from functools import partial
from itertools import combinations, permutations
from math import comb

import dgl
import dgl.function as fn
import networkx as nx
import torch
from dgl.nn import SAGEConv
from torch import nn

from course_lessons.beyond_1wl import checks, costs, figures, questions
from course_lessons.beyond_1wl.explorers import ladder_explorer, marking_explorer
from course_lessons.beyond_1wl.network_check import check_subgraph_gnn
from course_lessons.beyond_1wl.tasks import triangle_task
from course_lib import contrast, wl_equivalent
from course_lib.data import adjacency, from_pairs, karate, pairs, to_networkx
from course_lib.exercises import claim, measured, show_source, table
from course_lib.layers import BasicLayer, GINLayer
from course_lib.theory import fwl_equivalent, refine_pairs, relabelled, wl_classes
from course_lib.training import LayerStack, readout, seeded
from course_lib.viz import Practice

SEED = 0
_ = torch.manual_seed(SEED)

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Which graphs are hard?
#
# Lesson 5 proved that message passing cannot tell apart graphs that 1-WL confuses. Here are two
# such pairs. We call them *the rings* and *the molecules*. A ring is a cycle.

# %% tags=["fold"]
# Draw the two pairs of lesson 5
rings, molecules = pairs.hexagon_and_triangles(), pairs.decalin_and_bicyclopentyl()
figures.known_pairs(rings, molecules)

# %% [markdown] slideshow={"slide_type": "skip"}
# This limit matters in practice. The rings of a molecule affect its chemistry, and a triangle in a
# social network is a group of three friends. More layers or more data cannot help, because the
# proof holds for all weights. We must change one of its assumptions. There are three ways:
#
# | We change | Methods in this lesson |
# |---|---|
# | the features that the nodes start with | structural features, random features, marks |
# | the graph on which messages travel | the $k$-GNN |
# | the layer | PPGN |

# %% [markdown] slideshow={"slide_type": "slide"}
# ### A third, harder pair: the boards
#
# The nodes are the 16 squares of a board. The *rook's graph* links any two squares in the same row
# or column. The *Shrikhande graph* links a square to the next one on its left and right, above and
# below, and both ways along one diagonal. A step off the board comes back on the opposite side.

# %% tags=["fold"]
# Draw the neighbours of one square
boards = pairs.shrikhande_and_rook()
figures.boards(boards)

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Why the boards are hard
#
# In a **regular graph**, all nodes have the same degree. A **common neighbour** of two nodes is
# linked to both. In a **strongly regular graph**, the number of these also depends only on whether
# the two nodes are linked. On both boards, every node has 6 neighbours, and any two nodes have
# exactly 2 in common.

# %% tags=["predict"]
questions.among_the_neighbours()

# %% [markdown] slideshow={"slide_type": "slide"}
# ### The links among the neighbours

# %% tags=["fold", "reveal"]
# Draw both graphs in full, and the neighbours of node 5 alone
around = [dgl.node_subgraph(graph, graph.predecessors(5)) for graph in boards]
figures.neighbourhoods(boards, around)

# %% tags=["fold", "reveal"] slideshow={"slide_type": "skip"}
# Test the three pairs
hard_pairs = {"Rings": rings, "Molecules": molecules, "Boards": boards}
claim(
    "On both boards, each node has 6 neighbours and any two nodes have 2 in common",
    all((A @ A).equal(2 + 4 * torch.eye(16)) for A in map(adjacency, boards)),
)
claim(
    "The neighbours form a hexagon on one board, and two triangles on the other",
    all(nx.is_isomorphic(*map(to_networkx, both)) for both in zip(around, rings, strict=True)),
)
claim(
    "In each pair, the two graphs are not isomorphic",
    not any(nx.is_isomorphic(*map(to_networkx, pair)) for pair in hard_pairs.values()),
)
claim("1-WL confuses all three pairs", all(wl_equivalent(*pair) for pair in hard_pairs.values()))

# %% [markdown] slideshow={"slide_type": "slide"}
# ## When are two outputs really different?
#
# A *method* is a function from a graph to one vector. As in lesson 5, we use random weights, since
# we first ask only what a network *can* see. The readout sums the states of all nodes, after each
# of four layers.


# %%
def random_network(make_layer, in_dim):
    with seeded(SEED):
        network = LayerStack.of(make_layer, [in_dim, 16, 16, 16, 16], torch.tanh).double()
        for weights in network.parameters():
            nn.init.normal_(weights, std=0.25)
    return network.requires_grad_(False)


def embed(network, graph, x=None):
    x = torch.ones(graph.num_nodes(), 1) if x is None else x
    return torch.cat(network.states(graph, x.double()), dim=1).sum(dim=0)


gin = partial(embed, random_network(GINLayer, 1))  # gin(graph) is embed(network, graph)

# %% [markdown] slideshow={"slide_type": "slide"}
# ### A graph and its own copy
#
# A **renumbered copy** is the same graph, with its nodes and edges listed in another order.

# %% tags=["predict"]
questions.equal_to_its_copy()

# %% tags=["fold", "reveal"] slideshow={"slide_type": "skip"}
# Measure the distance to ten copies
club = karate()
original = gin(club)
errors = [(gin(relabelled(club, k)) - original).norm() / original.norm() for k in range(10)]
claim("By ==, GIN gives the club and a copy of it different outputs", max(errors) > 0)
claim(f"They differ by only {measured(max(errors), '.0e')} of their length", max(errors) < 1e-14)

# %% [markdown] tags=["reveal"] slideshow={"slide_type": "slide"}
# ### Every test needs a control
#
# `contrast(method, first, second)` measures two distances, relative to the length of the outputs.
# The *gap* compares the outputs for the two graphs. The *control* compares each graph with five
# renumbered copies of it, and takes the largest distance.
#
# | Control | Gap | Verdict |
# |---|---|---|
# | above $10^{-12}$ | any | invalid: the method is not permutation invariant |
# | at most $10^{-12}$ | above $10^{-9}$ | yes: it tells the graphs apart |
# | at most $10^{-12}$ | at most $10^{-12}$ | no: the gap is only rounding |

# %% [markdown] tags=["reveal"] slideshow={"slide_type": "skip"}
# Float64 keeps about 16 digits, so $10^{-12}$ allows for thousands of roundings. A gap between the
# two limits gets the verdict "unclear". We use several copies because a method that depends on the
# order of the nodes can give the same output on one copy by chance.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### The test, on plain GIN
#
# We first try a pair of trees that 1-WL tells apart, to see that the test can say yes.

# %%
print("Two trees:", contrast(gin, *pairs.branched_paths()).verdict)

# %% tags=["fold"]
# Try GIN on the three hard pairs
methods, results = {}, {}


def judge(named_methods):
    """Show each method's verdicts and return them. Keep them for the table at the end."""
    methods.update(named_methods)
    for name, method in named_methods.items():
        results[name] = [contrast(method, *pair) for pair in hard_pairs.values()]
    verdicts = [[found.verdict for found in results[name]] for name in named_methods]
    rows = [[name, *row] for name, row in zip(named_methods, verdicts, strict=True)]
    table(["Tells apart", *hard_pairs], rows)
    return verdicts


claim("GIN tells none of the three pairs apart", judge({"GIN": gin}) == [["no", "no", "no"]])

# %% [markdown] slideshow={"slide_type": "skip"}
# One "yes" shows that suitable weights exist. One "no" shows less, because other weights might do
# better. So we will confirm each "no" with an exact test, such as 1-WL, that holds for all weights.

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Can we give the network the counts?
#
# A **structural feature** is computed from the links before the network runs. We try two kinds.
#
# A **closed walk** ends at the node where it began. The entry $(A^k)_{ij}$ counts the walks of $k$
# steps from $j$ to $i$, so $(A^k)_{ii}$ counts the closed ones. A corner of a single triangle has
# $(A^3)_{ii} = 2$, one walk in each direction.
#
# In a clique (lesson 8), every two nodes are linked. Node $i$ forms a 4-clique with $j$, $k$ and
# $l$ if all six links exist. These three can be listed in 6 orders, so the number of 4-cliques at
# $i$ is
#
# $$\frac{1}{6} \sum_{j, k, l} A_{ij} A_{ik} A_{il} A_{jk} A_{jl} A_{kl}$$

# %% [markdown] slideshow={"slide_type": "slide"}
# ### The counts become the input of GIN


# %%
def closed_walks(graph):
    A = adjacency(graph)
    return torch.stack([A.matrix_power(k).diag() for k in (3, 4, 5)], dim=1)


def four_cliques(graph):
    A = adjacency(graph)
    # einsum multiplies the named entries, and sums over each index that is not after the arrow.
    return torch.einsum("ij,ik,il,jk,jl,kl->i", A, A, A, A, A, A)[:, None] / 6


def with_features(count, width):
    network = random_network(GINLayer, width)
    # log(1 + count) keeps the inputs small, so that tanh does not turn them all into ±1.
    return lambda graph: embed(network, graph, count(graph).double().log1p())


by_walks, by_cliques = with_features(closed_walks, 3), with_features(four_cliques, 1)

# %% [markdown] slideshow={"slide_type": "slide"}
# ### What do closed walks show?

# %% tags=["predict"]
questions.what_walks_see()

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Closed walks and cliques in each graph

# %% tags=["fold", "reveal"]
# Count in each graph, and test both methods
rows = []
for name, pair in hard_pairs.items():
    totals = [[*closed_walks(graph).sum(dim=0), four_cliques(graph).sum() / 4] for graph in pair]
    rows.append([name, *(f"{a:.0f} and {b:.0f}" for a, b in zip(*totals, strict=True))])
table(["In total", "3 steps", "4 steps", "5 steps", "4-cliques"], rows)
walk_row, clique_row = judge({"Closed walks": by_walks, "4-cliques": by_cliques})

# %% tags=["fold", "reveal"] slideshow={"slide_type": "skip"}
# Confirm the verdicts with 1-WL
claim("Closed walks tell apart the rings and the molecules", walk_row == ["yes", "yes", "no"])
claim("4-cliques tell apart only the boards", clique_row == ["no", "no", "yes"])


def best_possible(pair, features):
    return "no" if wl_equivalent(*pair, colours=torch.cat([*map(features, pair)])) else "yes"


claim(
    "1-WL, started from the same counts, gives the same verdicts",
    [
        [best_possible(p, count) for p in hard_pairs.values()]
        for count in (closed_walks, four_cliques)
    ]
    == [walk_row, clique_row],
)

# %% [markdown] tags=["reveal"] slideshow={"slide_type": "skip"}
# The counts are computed once, and the network then costs what it did before. But *you must know
# what to count*. The 4-cliques solve the hardest pair and miss the two easy ones.

# %% [markdown] slideshow={"slide_type": "skip"}
# DGL has a function like `closed_walks`. `dgl.random_walk_pe(graph, k)` gives the *probability*
# that a random walk is back at its start after 1, 2, …, $k$ steps. Unlike the walk of lesson 7,
# this one moves at every step. If every degree is $d$, the probability is the count divided by
# $d^k$. PyG calls it `AddRandomWalkPE`.

# %% tags=["fold"] slideshow={"slide_type": "skip"}
# Compare with DGL
with warnings.catch_warnings(action="ignore"):  # DGL hands torch a read-only array
    returns = dgl.random_walk_pe(boards[0], 5)
claim(
    "On a board, random_walk_pe is the number of closed walks divided by 6ᵏ",
    torch.allclose(returns[:, 2:], closed_walks(boards[0]) / 6 ** torch.arange(3, 6)),
)

# %% [markdown] slideshow={"slide_type": "skip"}
# **Exercise 1.** `A` is the adjacency matrix of an undirected graph, with no self-loops and no
# repeated links. Return the number of triangles at each node.
#
# <details><summary>Hint</summary>
#
# Start from closed walks. How many of them does one triangle give to one of its corners?
#
# </details>


# %% tags=["exercise"] exercise="triangles" slideshow={"slide_type": "skip"}
def triangles(A):
    return (A @ A @ A).diag() / 2  # SOLUTION


checks.check_triangles(triangles)

# %% [markdown] slideshow={"slide_type": "skip"}
# **Exercise 2.** Find two graphs that are not isomorphic, but that 1-WL confuses even when each
# node is told its number of triangles. Give each as a list of links, such as `[(0, 1), (1, 2)]`.
#
# <details><summary>Hint</summary>
#
# Compare one long ring with two shorter ones.
#
# </details>

# %% tags=["exercise"] exercise="fooled" slideshow={"slide_type": "skip"}
links_a = [(i, (i + 1) % 8) for i in range(8)]  # SOLUTION
links_b = [(i, (i + 2) % 8) for i in range(8)]  # SOLUTION

checks.check_fooled(links_a, links_b)

# %% [markdown] slideshow={"slide_type": "slide"}
# ## What if every node had a name?
#
# A node cannot find a ring, because it cannot recognise its own message when that comes back. A
# name would make this possible. The node's number is a bad name, since it changes when we renumber
# the graph. A **random feature** is a name that is drawn at random, in the same way for every node.

# %%
naming_gin = random_network(GINLayer, 1)


def by_random_names(graph):
    return embed(naming_gin, graph, torch.randn(graph.num_nodes(), 1))


# %% [markdown] slideshow={"slide_type": "slide"}
# ### Do random names pass the test?

# %% tags=["predict"]
questions.random_names()

# %% tags=["fold", "reveal"] slideshow={"slide_type": "skip"}
# Test the method
with seeded(SEED):
    judge({"Random": by_random_names})
claim("Every gap is large", all(found.gap > 1e-6 for found in results["Random"]))
claim("So is every control", all(found.control > 1e-6 for found in results["Random"]))

# %% [markdown] tags=["reveal"] slideshow={"slide_type": "slide"}
# ### Many draws
#
# One draw proves nothing. But the *average* over many draws does not depend on the numbering.
#
# Let each name $r_i$ be $+1$ or $-1$, with equal chance. Then $r_i r_i = 1$, while $r_i r_j$
# averages to 0 for $j \neq i$. Three rounds of plain sums turn $r$ into $A^3 r$. Each node
# multiplies what arrives by its own name. With $\mathbb{E}$ for the average:
#
# $$\mathbb{E}\big[r_i\,(A^3 r)_i\big] = \sum_j (A^3)_{ij}\; \mathbb{E}[r_i r_j] = (A^3)_{ii}$$
#
# So on average, message passing can count closed walks by itself.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Closed walks from random names
#
# Each column of `r` is one draw. `dgl.ops.copy_u_sum(graph, h)` is one round of plain sums.


# %%
def returning_names(graph, draws):
    r = torch.randn(graph.num_nodes(), draws).sign()
    h = r
    for _ in range(3):
        h = dgl.ops.copy_u_sum(graph, h)
    return (r * h).mean(dim=1)


# %% tags=["fold", "reveal"]
# Estimate the closed walks at node 0
with seeded(SEED):
    estimates = {n: [returning_names(g, n)[0] for g in rings] for n in (1, 100, 10_000)}
rows = [
    [
        name,
        *(measured(both[k], ".2f") for both in estimates.values()),
        int(closed_walks(graph)[0, 0]),
    ]
    for k, (name, graph) in enumerate(zip(figures.RING_NAMES, rings, strict=True))
]
table(["At node 0", "1 draw", "100 draws", "10,000 draws", "Exact"], rows)
in_hexagon, in_triangle = estimates[10_000]
claim("10,000 draws come within 0.25 of 0 and 2", max(abs(in_hexagon), abs(in_triangle - 2)) < 0.25)

# %% [markdown] tags=["reveal"] slideshow={"slide_type": "skip"}
# One draw costs no more than ordinary message passing, but a good estimate needs many draws. We
# chose the product $r_i (A^3 r)_i$ ourselves. Sato and others (2021) train a GIN on random
# features, and let it learn what to compute from them.

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Can we have names that are not random?
#
# **Relational pooling** tries *every* naming. It gives the nodes one-hot names, runs a network $f$,
# and averages over all $N! = 1 \cdot 2 \cdots N$ ways $\pi$ to assign the names:
#
# $$\bar f(G) = \frac{1}{N!} \sum_\pi f(G, \text{names in the order } \pi)$$
#
# A renumbered copy has the same $N!$ named graphs, in another order. So the average is permutation
# invariant. But 16 nodes have about $2 \cdot 10^{13}$ namings.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Name only a few nodes
#
# **Node marking** gives one node the feature 1, and all others 0. We make one copy of the graph for
# each choice of that node, run the same network on all $N$ copies, and average. With two different
# marks there are $N (N - 1)$ copies.

# %% tags=["fold"]
# Draw the marked copies of the hexagon
figures.marked_copies(rings[0])

# %% [markdown] slideshow={"slide_type": "slide"}
# ### All copies in one batch


# %%
def relational_pooling(network, graph, marks):
    N = graph.num_nodes()
    chosen = torch.tensor(list(permutations(range(N), marks)))  # a row for each copy
    names = torch.eye(N)[chosen].transpose(1, 2)  # (copies, nodes, marks)
    x = torch.cat([torch.ones(len(chosen), N, 1), names], dim=2)
    copies = dgl.batch([graph] * len(chosen))
    return embed(network, copies, x.flatten(0, 1)) / len(chosen)


def with_marks(marks):
    return partial(relational_pooling, random_network(GINLayer, 1 + marks), marks=marks)


# %% [markdown] slideshow={"slide_type": "slide"}
# ### How does a mark measure a ring?

# %% tags=["predict"]
questions.round_of_the_ring()

# %% [markdown] slideshow={"slide_type": "slide"}
# ### 1-WL, started from a mark

# %% tags=["fold", "reveal"]
# Explore the marks
marking_explorer(*molecules)

# %% tags=["fold", "reveal"] slideshow={"slide_type": "skip"}
# Try every mark in both molecules


def marked_classes(pair, rounds=None):
    """A row for each graph: the class that 1-WL gives to each of its marked copies."""
    N = pair[0].num_nodes()
    copies = [graph for graph in pair for _ in range(N)]
    return wl_classes(copies, rounds, colours=torch.eye(N).flatten().repeat(2)).view(2, N)


claim(
    "After 2 rounds, every mark has a match in the other molecule",
    torch.isin(*marked_classes(molecules, 2)).all(),
)
claim("After 3 rounds, no mark has one", not torch.isin(*marked_classes(molecules, 3)).any())

# %% [markdown] tags=["reveal"] slideshow={"slide_type": "skip"}
# New colours spread from the mark in both directions around a ring. In a hexagon they meet at a
# node, and in a pentagon at a link.
#
# One pair of marks proves nothing. Even two copies of one molecule look different if we mark an
# outer atom in one and a central atom in the other. This is why we average over all marks.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### How many marks do the boards need?

# %% tags=["predict"]
questions.marks_for_the_boards()

# %% [markdown] slideshow={"slide_type": "slide"}
# ### The verdicts with marks

# %% tags=["fold", "reveal"]
# Test the marks
one_row, two_row = judge({"1 mark": with_marks(1), "2 marks": with_marks(2)})
claim("One mark tells apart the rings and the molecules", one_row == ["yes", "yes", "no"])
claim("1-WL confuses all boards with one mark", len(marked_classes(boards).unique()) == 1)
claim("Two marks tell apart all three pairs", two_row == ["yes", "yes", "yes"])

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Subgraph GNNs
#
# A **subgraph** consists of some of the nodes and links of a graph. A **subgraph GNN** runs a GNN
# on many changed copies of the graph, and combines the results. Three common rules make one copy
# for each node $i$:
#
# - Mark $i$, as we just did. This counts as a subgraph GNN, although each copy is the whole graph.
# - Delete $i$.
# - Keep only the nodes within a few hops of $i$. This is called its *ego network*.

# %% [markdown] slideshow={"slide_type": "skip"}
# **Exercise 3.** Build a whole subgraph GNN that deletes nodes. `DeletionGNN(in_dim, out_dim)` is
# called with one graph and its features `x`, and returns a vector of `out_dim` numbers. For each
# node, make a copy without it. Run the same four GIN layers of width 32 on every copy, with tanh
# between them. Sum over the nodes, average over the copies, and end with a linear map. The check
# tests invariance, and which graphs your network tells apart.
#
# <details><summary>Hint</summary>
#
# `dgl.node_subgraph(graph, kept)` keeps the nodes `kept`, and `x[kept]` holds their features.
# `LayerStack.of(GINLayer, widths, torch.tanh)` makes the layers.
#
# </details>


# %% tags=["exercise", "whole"] exercise="deletion-gnn" slideshow={"slide_type": "skip"}
class DeletionGNN(nn.Module):
    # BEGIN SOLUTION
    def __init__(self, in_dim, out_dim):
        super().__init__()
        self.gnn = LayerStack.of(GINLayer, [in_dim, 32, 32, 32, 32], torch.tanh)
        self.out = nn.Linear(32, out_dim)

    def forward(self, graph, x):
        nodes = graph.nodes()
        kept = [nodes[nodes != deleted] for deleted in nodes]
        copies = dgl.batch([dgl.node_subgraph(graph, part) for part in kept])
        h = self.gnn(copies, x[torch.cat(kept)])
        return self.out(readout(copies, h, "sum").mean(dim=0))

    # END SOLUTION


check_subgraph_gnn(DeletionGNN)

# %% [markdown] slideshow={"slide_type": "slide"}
# ## What if sets of nodes pass the messages?
#
# A ring is a property of several nodes together. A **higher-order GNN** keeps a state for each pair
# or larger group of nodes.
#
# The **k-GNN** builds a new graph, with one node for each set of $k$ nodes. For $k \le 3$, the
# feature of a set is the number of links inside it. Two sets are neighbours if we get one from the
# other by swapping one member. We use the *local* variant, in which the old and the new member must
# be linked.
#
# In the hexagon, node 0 is linked to 5 and 1, and node 1 to 0 and 2. So the set $\{0, 1\}$ has the
# two neighbours $\{5, 1\}$ and $\{0, 2\}$.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### The graph of sets


# %% excerpt=["ids =", "swaps =", "sets ="]
def set_graph(graph, k, local=True):
    A, nodes = adjacency(graph).tolist(), range(graph.num_nodes())
    ids = {frozenset(members): n for n, members in enumerate(combinations(nodes, k))}
    swaps = [
        (ids[(members - {old}) | {new}], n)
        for members, n in ids.items()
        for old in members
        for new in nodes
        if new not in members and (A[old][new] or not local)
    ]
    sets = from_pairs(swaps, len(ids), directed=True)
    inside = [int(sum(A[i][j] for i, j in combinations(members, 2))) for members in ids]
    sets.ndata["feat"] = torch.eye(comb(k, 2) + 1)[inside]  # one-hot: 0, 1, ... links inside
    return sets


# %% [markdown] slideshow={"slide_type": "slide"}
# ### The rings, as graphs of pairs

# %% tags=["fold"]
# Draw both graphs of sets, for k = 2
figures.graphs_of_pairs([set_graph(graph, k=2) for graph in rings])

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Ordinary message passing on the new graph
#
# Each set $s$ hears its neighbours $t$: $\;h_s' = \sigma\big(W_\text{self}\, h_s + W_\text{neigh}
# \sum_t h_t + b\big)$.


# %% excerpt=["def forward", "def k_gnn"]
class SetLayer(nn.Module):
    def __init__(self, in_dim, out_dim):
        super().__init__()
        self.W_self = nn.Linear(in_dim, out_dim)
        self.W_neigh = nn.Linear(in_dim, out_dim, bias=False)

    def forward(self, sets, h):
        sets = sets.local_var()
        sets.ndata["h"] = h
        sets.update_all(fn.copy_u("h", "m"), fn.sum("m", "agg"))
        return self.W_self(h) + self.W_neigh(sets.ndata["agg"])


def k_gnn(network, graph, k, local=True):
    sets = set_graph(graph, k, local)
    return embed(network, sets, sets.ndata["feat"])


two_gnn = partial(k_gnn, random_network(SetLayer, 2), k=2)
three_gnn = partial(k_gnn, random_network(SetLayer, 4), k=3)

# %% [markdown] slideshow={"slide_type": "skip"}
# This layer is the library's `BasicLayer`, from lesson 1. PyG calls it `GraphConv`. Be careful with
# that name: in DGL, `GraphConv` is the GCN. DGL's nearest layer is `SAGEConv`, which takes a mean.
# It gives our sum if each edge is weighted by the degree of its receiver.

# %% tags=["fold"] slideshow={"slide_type": "skip"}
# Compare the three layers
plain, ours, theirs = SetLayer(2, 8), BasicLayer(2, 8), SAGEConv(2, 8, "mean")
ours.load_state_dict(plain.state_dict())
theirs.fc_self, theirs.fc_neigh = plain.W_self, plain.W_neigh
sets = set_graph(molecules[0], k=2)
h, degree_of_receiver = sets.ndata["feat"], sets.in_degrees(sets.edges()[1]).float()
outputs = ours(sets, h), theirs(sets, h, edge_weight=degree_of_receiver)
claim(
    "BasicLayer and the weighted SAGEConv give the same as SetLayer",
    all(torch.allclose(output, plain(sets, h), atol=1e-5) for output in outputs),
)

# %% [markdown] slideshow={"slide_type": "slide"}
# ### The verdicts with sets
#
# The bound of lesson 5 still holds, but now it is 1-WL *on the graph of sets*.

# %% tags=["fold"]
# Test k = 2 and k = 3, and confirm with 1-WL
set_rows = judge({"2-GNN": two_gnn, "3-GNN": three_gnn})


def bound_on_sets(k, local):
    both = [[set_graph(graph, k, local) for graph in pair] for pair in hard_pairs.values()]
    return ["no" if wl_equivalent(*sets, colours="feat") else "yes" for sets in both]


claim("The 2-GNN tells apart the rings and the molecules", set_rows[0] == ["yes", "yes", "no"])
claim("The 3-GNN tells apart all three pairs", set_rows[1] == ["yes", "yes", "yes"])
claim("1-WL on the graphs of sets agrees", set_rows == [bound_on_sets(k, True) for k in (2, 3)])

# %% [markdown] slideshow={"slide_type": "skip"}
# Why do sets of three succeed on the boards? Suppose that a swap turns the triangle $\{a, b, c\}$
# into the triangle $\{a, b, d\}$. The swap is local, so $c$ and $d$ are linked too, and the four
# nodes form a 4-clique. Only the rook's graph has one.
#
# **Exercise 4.** A molecule has 20 atoms and 30 bonds. We build its local graph of sets, for
# $k = 3$. How many nodes and how many DGL edges does that graph have? `comb(n, k)` is the number of
# ways to choose $k$ things from $n$.
#
# <details><summary>Hint</summary>
#
# A swap consists of one DGL edge of the molecule, and two other atoms that stay in the set.
#
# </details>

# %% tags=["exercise"] exercise="set-graph-size" slideshow={"slide_type": "skip"}
set_nodes, set_edges = comb(20, 3), 60 * comb(18, 2)  # SOLUTION

checks.check_set_graph_size(set_nodes, set_edges)

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Can a matrix product do it?
#
# The entry $(AA)_{ij}$ counts the common neighbours of $i$ and $j$. Multiply it by $A$ entry by
# entry, written $\odot$. What remains is the number of triangles on each link.

# %% tags=["fold"]
# Draw the products for the rings
figures.products(rings)

# %% [markdown] slideshow={"slide_type": "slide"}
# ### A layer that learns what to multiply
#
# The *provably powerful graph network*, or **PPGN**, keeps a state $H_{ij}$ for every ordered pair
# of nodes. It starts with two numbers: $A_{ij}$, and whether $i = j$. The pair $(i, j)$ gets one
# message for each node $k$, made from the states of $(i, k)$ and $(k, j)$:
#
# $$a_{ij} = \sum_k \operatorname{MLP}_1(H_{ik}) \odot \operatorname{MLP}_2(H_{kj}), \qquad
# H_{ij}' = W \big[ H_{ij} \,\Vert\, a_{ij} \big]$$
#
# Here $\Vert$ joins two vectors. For each column of the state, the sum is a matrix product. If the
# MLPs return $A_{ik}$ and $A_{kj}$, then $a_{ij}$ is the $(AA)_{ij}$ of the picture.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### PPGN in plain PyTorch
#
# A layer of PPGN is called a *block*. A message has two senders, so we cannot use `update_all`.
# `dgl.nn` has no such layer.


# %% excerpt=["def forward", "def ppgn"]
class PPGNBlock(nn.Module):
    def __init__(self, in_dim, out_dim):
        super().__init__()
        self.left = nn.Sequential(nn.Linear(in_dim, out_dim), nn.Tanh())
        self.right = nn.Sequential(nn.Linear(in_dim, out_dim), nn.Tanh())
        self.W = nn.Linear(in_dim + out_dim, out_dim)

    def forward(self, H):  # H has the shape (N, N, width)
        product = torch.einsum("ikc,kjc->ijc", self.left(H), self.right(H))
        return self.W(torch.cat([H, product], dim=2))


def ppgn(blocks, graph):
    H = torch.stack([adjacency(graph), torch.eye(graph.num_nodes())], dim=2).double()
    sums = []
    for block in blocks:
        H = torch.tanh(block(H))
        sums.append(H.sum(dim=(0, 1)))  # the readout sums over all pairs
    return torch.cat(sums)


by_ppgn = partial(ppgn, random_network(PPGNBlock, 2).layers)

# %% [markdown] slideshow={"slide_type": "slide"}
# ### The test that bounds PPGN
#
# **2-FWL**, the "folklore" Weisfeiler–Leman test, refines the colours of ordered pairs. It starts
# with three colours: *same* node, *linked* and *unlinked*. The dictionary `names` gives each new
# signature a number. Pairs of equal colour have equal states in PPGN, by the same induction as in
# the proof of lesson 5.

# %% tags=["fold"]
# Show one round of 2-FWL
show_source(refine_pairs)

# %% [markdown] slideshow={"slide_type": "slide"}
# ### PPGN on the boards

# %% tags=["predict"]
questions.ppgn_on_the_boards()

# %% [markdown] slideshow={"slide_type": "slide"}
# ### The verdicts with pairs

# %% tags=["fold", "reveal"]
# Test PPGN and 2-FWL
(ppgn_row,) = judge({"PPGN": by_ppgn})
claim("PPGN tells apart the rings and the molecules", ppgn_row == ["yes", "yes", "no"])
claim(
    "2-FWL also confuses only the boards",
    [fwl_equivalent(*pair) for pair in hard_pairs.values()] == [False, False, True],
)

# %% [markdown] tags=["reveal"]
# "Provably powerful" means that suitable weights reach 2-FWL. It does not mean that PPGN tells all
# graphs apart.

# %% [markdown] tags=["reveal"] slideshow={"slide_type": "skip"}
# Take a linked pair $(i, j)$ on either board. Of the other 14 nodes, 2 are linked to both. Node $i$
# has 6 neighbours, so $6 - 2 - 1 = 3$ others are linked only to $i$, and likewise 3 only to $j$.
# The last 6 are linked to neither. So every linked pair hears the same, on both boards. The same
# kind of count works for unlinked pairs, and no colour ever splits.
#
# Papers measure expressive power on the scale of **k-WL**, which refines the colours of ordered
# lists of $k$ nodes. 2-WL is only as strong as 1-WL, 3-WL is as strong as 2-FWL, and each larger
# $k$ is stronger again. No fixed $k$ tells all graphs apart. Subgraph GNNs with one copy for each
# node are at most as strong as 3-WL (Frasca and others, 2022). That agrees with our result for one
# mark.

# %% [markdown] slideshow={"slide_type": "skip"}
# **Exercise 5.** Compute what one PPGN block could learn. `A` is as in exercise 1. Return the
# matrix that has 1 where two nodes are at a distance of exactly 2, and 0 elsewhere. Use one matrix
# product, and otherwise work entry by entry.
#
# <details><summary>Hint</summary>
#
# Which pairs are joined by a walk of two steps, but are nearer than that?
#
# </details>


# %% tags=["exercise"] exercise="two-apart" slideshow={"slide_type": "skip"}
def two_apart(A):
    return (A @ A > 0) * (1 - A - torch.eye(len(A)))  # SOLUTION


checks.check_two_apart(two_apart)

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Which method sees what, and at what cost?

# %% tags=["fold", "reveal"]
# Explore the methods
ladder_explorer({n: m for n, m in methods.items() if n not in ("2 marks", "3-GNN")}, hard_pairs)

# %% [markdown] slideshow={"slide_type": "skip"}
# If a method tells the graphs apart, the gap is above both dashed lines, and the control is below
# both. The two slowest methods are left out. To try a function of your own, from a graph to a
# float64 vector, run `ladder_explorer({"Mine": my_method}, hard_pairs)` in a new cell.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Messages in one layer
#
# The graph has $N$ nodes and $|E|$ edges. In the last two columns, each node has 6 neighbours, so
# $|E| = 6N$.

# %% tags=["fold", "reveal"]
# Put the verdicts beside the costs
rows = [
    [name, *(c.verdict for c in results[name]), formula, *(f"{n(N, 6 * N):,}" for N in (16, 1000))]
    for name, (formula, n) in costs.MESSAGES.items()
]
table(["Method", *hard_pairs, "Messages", "N = 16", "N = 1,000"], rows)

# %% tags=["fold", "reveal"] slideshow={"slide_type": "skip"}
# Test the formulas and the tolerances
claim(
    "The formulas give the numbers of edges in the graphs of sets",
    all(
        costs.MESSAGES[f"{k}-GNN"][1](16, 96) == set_graph(boards[0], k).num_edges() for k in (2, 3)
    ),
)
exact = [found for name, row in results.items() if name != "Random" for found in row]
noise = max(max(found.control, found.gap * (found.verdict != "yes")) for found in exact)
signal = min(found.gap for found in exact if found.verdict == "yes")
claim("Any tolerance from 1e-13 to 1e-8 gives the same verdicts", noise < 1e-13 and signal > 1e-8)

# %% [markdown] tags=["reveal"] slideshow={"slide_type": "skip"}
# No single cheap method tells all three pairs apart. Closed walks and 4-cliques together would, but
# we chose them after looking at the pairs. Two marks and the 3-GNN need no such knowledge. On 1,000
# nodes they send billions of messages, where GIN sends 6,000. So they suit small graphs, such as
# molecules.

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Does more expressive power give better predictions?
#
# So far we have trained nothing. Now the task is to say whether a graph contains a triangle. Every
# graph has 20 nodes of degree 3, so 1-WL confuses them all. Half of them contain a triangle.
#
# We train the same GIN on three inputs. Each node keeps its random features throughout training. As
# a control, we also draw new ones at every training step.

# %%
graphs, labels = triangle_task(300, SEED)  # the first 100 are for training, the rest for the test
with seeded(SEED):
    inputs = {
        "No features": [torch.ones(20, 1) for graph in graphs],
        "Closed walks": [closed_walks(graph).log1p() for graph in graphs],
        "Fixed random features": [torch.randn(20, 8) for graph in graphs],
    }

# %% [markdown] slideshow={"slide_type": "slide"}
# ### The training loop of lesson 3


# %% excerpt=["def scores", "for _ in"]
def train_and_test(xs, redraw=False):
    batch, x = dgl.batch(graphs[:100]), torch.cat(xs[:100])
    network = LayerStack.of(GINLayer, [x.shape[1], 32, 32])
    classify = nn.Linear(32, 2)
    optimizer = torch.optim.Adam([*network.parameters(), *classify.parameters()], lr=0.01)

    def scores(batch, x):
        return classify(readout(batch, network(batch, x), "mean"))

    for _ in range(100):
        x = torch.randn_like(x) if redraw else x
        loss = nn.functional.cross_entropy(scores(batch, x), labels[:100])
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
    right = (scores(dgl.batch(graphs), torch.cat(xs)).argmax(dim=1) == labels).float()
    return right[:100].mean(), right[100:].mean()


# %% [markdown] slideshow={"slide_type": "slide"}
# ### What will the random features do?

# %% tags=["predict"]
questions.after_training()

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Accuracy on old and new graphs

# %% tags=["fold", "reveal"]
# Train on each input
with seeded(SEED):
    accuracy = {name: train_and_test(xs) for name, xs in inputs.items()}
    accuracy["New random features"] = train_and_test(inputs["Fixed random features"], redraw=True)
rows = [[name, *(measured(a, ".0%") for a in both)] for name, both in accuracy.items()]
table(["Input", "Training set", "Test set"], rows)
blind, counted, named, redrawn = accuracy.values()
claim("Without features, GIN cannot even fit the training set", max(blind) < 0.65)
claim("With closed walks, it is right on new graphs", counted[1] > 0.9)
claim("With fixed random features, it fits only the training set", named[0] > 0.9 > 0.65 > named[1])
claim("With new ones at every step, it stays near chance on both sets", max(redrawn) < 0.65)

# %% [markdown] tags=["reveal"] slideshow={"slide_type": "skip"}
# The random features make all the graphs look different, and the network uses this to memorise the
# labels. The closed walks succeed because they already contain what this task asks for. Expressive
# power says that suitable weights exist. It does not say that training finds them.
#
# Drawing new features at every training step prevents the memorising. The network must then learn
# to compare names, and 100 training steps are too few for that. This does not show that longer
# training would fail.

# %% [markdown] paper="pairs-by-hand" slideshow={"slide_type": "skip"}
# **On paper 1.** Do one round of 2-FWL for the linked pair $(0, 1)$, once in the hexagon
# 0–1–2–3–4–5–0, and once in the two triangles 0–1–2 and 3–4–5. Write S for the same node, L for
# linked and U for unlinked. For each of the six nodes $k$, list the colours of $(0, k)$ and
# $(k, 1)$. Would the pair still notice a difference if it received the six first colours and the
# six second colours as two separate multisets?

# %% [markdown] tags=["solution"] slideshow={"slide_type": "skip"}
# | $k$ | 0 | 1 | 2 | 3 | 4 | 5 |
# |---|---|---|---|---|---|---|
# | Hexagon | S, L | L, S | U, L | U, U | U, U | L, U |
# | Triangles | S, L | L, S | L, L | U, U | U, U | U, U |
#
# Only the triangles have the entry (L, L), so one round tells the graphs apart.
#
# Separately, the first colours are one S, two L and three U in both graphs, and so are the second
# colours. The difference is lost. That weaker test is 2-WL. PPGN keeps the two colours of each $k$
# together, because it multiplies before it sums.

# %% [markdown] paper="walks-on-the-boards" slideshow={"slide_type": "skip"}
# **On paper 2.** Two boards, the rook's graph and the Shrikhande graph, have 16 nodes each. On
# both, every node has 6 neighbours, and any two nodes have exactly 2 neighbours in common. Prove
# that, for every $k$, all nodes of both boards have the same number of closed walks of $k$ steps.
# Let $J$ be the matrix in which every entry is 1. First write $A^2$ and $AJ$ in terms of $I$ and
# $J$. Then find the number for $k = 4$.

# %% [markdown] tags=["solution"] slideshow={"slide_type": "skip"}
# $A^2$ counts common neighbours: 6 on the diagonal and 2 elsewhere. So $A^2 = 4I + 2J$. Each row of
# $A$ has six ones, so $AJ = 6J$. Both equations hold on both boards.
#
# We show by induction that $A^k = aI + bA + cJ$, with the same three numbers on both boards. For
# $k = 1$ they are 0, 1 and 0. If it holds for $k$, then
#
# $$A^{k+1} = aA + b\,(4I + 2J) + 6cJ = 4b\,I + a\,A + (2b + 6c)\,J$$
#
# The new numbers depend only on the old ones. The diagonal of $A$ is 0, so every node of either
# board has $a + c$ closed walks.
#
# The steps give $A^3 = 4A + 12J$ and $A^4 = 16I + 80J$. So there are 96 closed walks of 4 steps at
# each node, and $16 \cdot 96 = 1536$ in the whole graph.

# %% [markdown] tags=["reveal"] slideshow={"slide_type": "slide"}
# ## What you learned
#
# - A difference between two outputs counts only if renumbered copies show none.
# - Structural features are cheap, but you must know what to count.
# - Random features work on average. Relational pooling makes the average exact.
# - A subgraph GNN averages over marked or smaller copies of the graph.
# - A $k$-GNN passes messages between sets. PPGN multiplies matrices, and can reach 2-FWL.
# - These exact, general methods multiply the cost by $N$ or more.
# - Telling graphs apart is not the same as predicting well on new graphs.

# %% [markdown] slideshow={"slide_type": "skip"}
# Lesson 11 applies the course to a graph of your own. Lesson 12 uses node marking to predict links.
# Lesson 14 gives structural features to a Transformer, and asks whether that goes beyond 1-WL.

# %% [markdown] slideshow={"slide_type": "skip"}
# ## Practice

# %% tags=["fold"] slideshow={"slide_type": "skip"}
# Practice questions
Practice(questions.PRACTICE)

# %% [markdown] slideshow={"slide_type": "skip"}
# ## Going deeper
#
# ### Does the variant of the k-GNN matter?
#
# The *global* variant allows every swap, whether or not the old and the new member are linked.

# %% tags=["predict"] slideshow={"slide_type": "skip"}
questions.more_swaps()

# %% tags=["fold", "reveal"] slideshow={"slide_type": "skip"}
# Run 1-WL on the global graphs of sets
global_rows = {k: bound_on_sets(k, local=False) for k in (2, 3)}
table(["Can tell apart", *hard_pairs], [[f"Global {k}-GNN", *r] for k, r in global_rows.items()])
claim("Global sets of two tell no pair apart", global_rows[2] == ["no", "no", "no"])
claim("Global sets of three confuse the boards", global_rows[3] == ["yes", "yes", "no"])

# %% [markdown] tags=["reveal"] slideshow={"slide_type": "skip"}
# A local swap shows that two nodes are linked, and a global swap does not. You will often read that
# "a $k$-GNN is as strong as $k$-WL". But our local 3-GNN tells the boards apart, which 3-WL cannot
# do. The strength depends on the variant, so always ask which one is meant.

# %% [markdown] slideshow={"slide_type": "skip"}
# ### Can random names tell the boards apart?
#
# A *probe* is a number that is computed from one draw. Our first two probes sum $r_i (A^k r)_i$
# over the nodes, for $k = 3$ and $k = 5$. The third sums the cube of $\sum_{j \in N(i)} r_j
# (Ar)_j$.
#
# A term of that cube is a product of six names. It averages to 0 unless each name occurs an even
# number of times. One term that remains is $(r_j r_k)(r_k r_l)(r_l r_j)$, for three neighbours of
# $i$ that form a triangle. Together with $i$, they are a 4-clique.
#
# We divide the difference between two averages by its standard error (lesson 5). A result above 5
# is very unlikely to come from chance.

# %% slideshow={"slide_type": "skip"}
DRAWS = 50_000


def random_probes(graph):
    spread = partial(dgl.ops.copy_u_sum, graph)  # multiplies by A
    r = torch.randn(graph.num_nodes(), DRAWS).sign()
    thrice = spread(spread(spread(r)))
    c = r - r.mean(dim=0)  # centred names make the third probe far less noisy
    probes = [r * thrice, r * spread(spread(thrice)), spread(c * spread(c)) ** 3]
    return torch.stack([probe.sum(dim=0) for probe in probes]).double()


def standard_errors_apart(first, second):
    a, b = random_probes(first), random_probes(second)
    return (a.mean(dim=1) - b.mean(dim=1)).abs() / ((a.var(dim=1) + b.var(dim=1)) / DRAWS).sqrt()


# %% tags=["fold"] slideshow={"slide_type": "skip"}
# Compare each pair, and each first graph with a renumbered copy
with seeded(SEED):
    apart = torch.stack([standard_errors_apart(*pair) for pair in hard_pairs.values()])
    chance = torch.stack([standard_errors_apart(a, relabelled(a)) for a, _ in hard_pairs.values()])
shown = torch.cat([apart, chance.amax(dim=1, keepdim=True)], dim=1)
rows = [[name, *(measured(z, ".1f") for z in r)] for name, r in zip(hard_pairs, shown, strict=True)]
table(["Standard errors", "Probe 1", "Probe 2", "Probe 3", "Largest control"], rows)
claim("Probe 1 tells apart the rings, 2 the molecules, and 3 the boards", (apart.diag() > 5).all())
claim("No probe tells a graph from its own copy", chance.max() < 5)

# %% [markdown] slideshow={"slide_type": "skip"}
# ### How the published models differ from ours
#
# - *Relational pooling.* The authors' RP-GIN names all the nodes. It trains on one random order at
#   each step, and averages a few orders to predict. So it is close to random features.
# - *The k-GNN.* The authors' 1-2-3-GNN first runs on the nodes, and starts each set from the states
#   of its members. Their code averages the messages, and for MUTAG it keeps only the connected sets
#   of three. It calls our local rule "Malkin", and its own "local" allows more swaps. Our verdicts
#   are not claims about that model.
# - *PPGN.* The authors' MLPs are deeper and use ReLU. We use tanh, and read out with one sum.
#
# ## Read on
#
# - Hamilton, *Graph Representation Learning* (2020), chapters 5 to 7: the GNN model, its use in
#   practice, and its theory. It explains the same ideas in other words.
# - Bouritsas, Frasca, Zafeiriou and Bronstein, *Improving Graph Neural Network Expressivity via
#   Subgraph Isomorphism Counting* (2020): counts as features.
# - Sato, Yamada and Kashima, *Random Features Strengthen Graph Neural Networks* (2021).
# - Murphy and others, *Relational Pooling for Graph Representations* (2019):
#   [PurdueMINDS/RelationalPooling](https://github.com/PurdueMINDS/RelationalPooling).
# - Frasca, Bevilacqua, Bronstein and Maron, *Understanding and Extending Subgraph GNNs by
#   Rethinking Their Symmetries* (2022).
# - Morris and others, *Weisfeiler and Leman Go Neural* (2019):
#   [chrsmrrs/k-gnn](https://github.com/chrsmrrs/k-gnn).
# - Maron, Ben-Hamu, Serviansky and Lipman, *Provably Powerful Graph Networks* (2019):
#   [their PyTorch code](https://github.com/hadarser/ProvablyPowerfulGraphNetworks_torch).
