# %% [markdown] slideshow={"slide_type": "slide"}
# # 8. Over-squashing
#
# **Why does distant information not arrive?**
#
# You need lessons 0 to 7. The main path takes about 65 minutes, and its exercises about 70 more.

# %% [markdown] slideshow={"slide_type": "skip"}
# Lesson 7 made deep networks trainable, but Cora did not need their depth. Now we study tasks that
# do need information from distant nodes.

# %% tags=["fold"] slideshow={"slide_type": "skip"}
# Imports
import random

import dgl
import dgl.function as fn
import networkx as nx
import numpy as np
import torch

from course_lessons.over_squashing import checks, experiments, figures, graphs, questions
from course_lessons.over_squashing.experiments import FULLY_ADJACENT, held_out, short
from course_lessons.over_squashing.explorers import rewiring, unrolled
from course_lessons.over_squashing.tree_layers import TREE_LAYERS, NormedResidual
from course_lib.data import SharedTrees, TreeMatch, to_dgl, to_networkx
from course_lib.exercises import claim, show_source, table
from course_lib.layers import GCNLayer
from course_lib.theory import (
    balanced_forman,
    effective_resistance,
    gcn_operator,
    hops_to,
    laplacian,
    sensitivity,
    sensitivity_bound,
    spectral_gap,
    spectral_rate,
    walk_operator,
)
from course_lib.training import LayerStack, TreeModel, recorded, train_tree_match
from course_lib.viz import Practice

SEED = 0
_ = torch.manual_seed(SEED)

# %% [markdown] slideshow={"slide_type": "slide"}
# ## How much must fit into one state?
#
# Early translation networks (lesson 6) read a sentence word by word into one state, whose width was
# the same for every sentence. That is message passing on a path, and it did badly on long
# sentences. On a tree, the same number of layers brings far more into one state.

# %% tags=["fold"]
# Draw a path and a tree
figures.path_and_tree()

# %% [markdown] slideshow={"slide_type": "skip"}
# The top node of a tree is its root, and the bottom nodes are its leaves. In a binary tree, each
# node above the leaves has two children. The nodes between the root and the leaves are inner nodes.
# In this lesson, *depth* always belongs to a tree, and not to a network: it is the number of hops
# from a leaf to the root. We use the everyday word *route* for a way from one node to another.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### The receptive field grows
#
# After $k$ layers, the receptive field of a node (lesson 1) holds every node within $k$ hops. All
# that the node knows about them is in its one state.

# %% tags=["predict"]
questions.growth()

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Nodes in reach, layer by layer

# %% tags=["fold", "reveal"]
# Count the nodes in reach
hops = {
    "path": hops_to(graphs.path(20), 10),
    "grid": hops_to(graphs.grid(21, 21), 220),
    "binary tree": hops_to(to_dgl(nx.balanced_tree(2, 10)), 0),
}
ks = torch.arange(11)
in_reach = {name: (distance <= ks[:, None]).sum(dim=1) for name, distance in hops.items()}
claim("On the path, 2k + 1 nodes are in reach", in_reach["path"].equal(2 * ks + 1))
claim("On the grid, 2k² + 2k + 1", in_reach["grid"].equal(2 * ks**2 + 2 * ks + 1))
claim("On the tree, 2ᵏ⁺¹ − 1", in_reach["binary tree"].equal(2 ** (ks + 1) - 1))
figures.growth(in_reach)

# %% [markdown] tags=["reveal"] slideshow={"slide_type": "skip"}
# The growth is exponential only on graphs that branch as a tree does. On a grid it is polynomial.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### The routes into one node
#
# In the computation tree (lesson 1), each copy of a node is one walk from it to the receiver.

# %% tags=["fold"]
# Explore computation trees
unrolled(
    {"Tree": graphs.tree(3), "Grid": graphs.grid(3, 5), "Path": graphs.path(14)},
    presets={
        "Root of the tree": {"graph": "Tree", "node": 0},
        "Middle of the grid": {"graph": "Grid", "node": 7},
        "Middle of the path": {"graph": "Path", "node": 7},
    },
)

# %% [markdown] slideshow={"slide_type": "skip"}
# Look at the bottom row. For the root of the tree, each leaf appears once: it has only one route.
# For the middle of the grid, each corner has three routes, so the four corners appear as 12 blue
# circles. (Every node also keeps its own state. The picture leaves that out.)

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Two problems with one name
#
# **Over-squashing** means that information from inside the receptive field is lost, or becomes
# very weak, on its way to the receiver. It has two causes, which need different remedies.
#
# 1. The **capacity** of a state is how much information it can hold. The **load** is how much the
#    task needs it to hold. The load can be larger than the capacity.
# 2. The **topology** of a graph is which nodes are linked to which. It can leave so few routes
#    between two nodes that one has almost no effect on the other.

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Does the information arrive at all?
#
# First we look at a simpler failure. The function below spreads a mark: in each layer, a node
# becomes marked if it or any of its senders is marked.


# %%
def spread(graph, mark, layers):
    graph = dgl.add_self_loop(graph)
    graph.ndata["h"] = mark
    for _ in range(layers):
        graph.update_all(fn.copy_u("h", "m"), fn.max("m", "h"))
    return graph.ndata["h"]


seven_nodes, mark = to_dgl(nx.path_graph(7)), torch.eye(7)[:, :1]  # node 0 has the mark

# %% [markdown] slideshow={"slide_type": "slide"}
# ### A mark that is far away

# %% tags=["predict"]
questions.too_few_layers()

# %% [markdown] slideshow={"slide_type": "slide"}
# ### How far the mark gets

# %% tags=["fold", "reveal"]
# Spread the mark
reached = {k: spread(seven_nodes, mark, k)[:, 0] for k in (4, 6)}
wide = LayerStack.of(GCNLayer, [1, 256, 256, 256, 256])
changed = (wide(seven_nodes, mark) != wide(seven_nodes, 0 * mark)).any(dim=1)
claim("4 layers mark the nodes within 4 hops", reached[4].tolist() == [1] * 5 + [0] * 2)
claim(
    "In a 4-layer GCN of width 256, the mark affects the same nodes", changed.equal(reached[4] > 0)
)
claim("6 layers reach the far end", reached[6].all())
figures.marked(seven_nodes, reached)

# %% [markdown] tags=["reveal"]
# This failure is **under-reaching**: the information is more hops away than the network has
# layers. Only more layers or shorter routes help.

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Capacity: how many numbers fit into a state?
#
# Six binary trees are joined at their roots. Every leaf holds a random number. Each root must
# report the 8 numbers of its own tree, which are 3 hops away.

# %% tags=["fold"]
# Draw the six trees
six_trees = graphs.joined_at_roots(branches=2, depth=3)
figures.roots_and_leaves(six_trees)

# %% [markdown] slideshow={"slide_type": "skip"}
# The model is a GCN with no non-linearity, $H = \hat{A}^k X$. The features of a leaf are its
# number times a fixed vector, which stands for its place in the tree. The width is the number of
# entries in that vector. All other nodes start at zero. `gcn_operator` gives $\hat{A}$.
#
# One linear map turns the state of a root into its 8 answers. We find the best map exactly, by
# least squares, so a failure cannot come from poor training. The score is the share that the roots
# recover, $1 - \|\text{error}\|^2 / \|\text{true numbers}\|^2$. So 1 is perfect, and 0 is no
# better than always answering zero.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### A linear GCN with the best possible output map

# %%
numbers = torch.randn(500, 6, 8).double()  # 500 examples, 6 trees, 8 leaves
places = torch.randn(8, 16).double()  # one fixed vector for each place in a tree


def recovered(graph, layers, width):
    X = (numbers[..., None] * places[:, :width]).flatten(1, 2)  # the rows of the 48 leaves
    A_hat = torch.tensor(gcn_operator(graph).toarray())
    leaves_to_roots = A_hat.matrix_power(layers)[graph.ndata["root"]][:, graph.ndata["leaf"]]
    H = (leaves_to_roots @ X).flatten(0, 1)  # one row for each root in each example
    wanted = numbers.flatten(0, 1)
    reported = H @ (H.pinverse(rcond=1e-10) @ wanted)  # least squares
    return float(1 - (reported - wanted).square().sum() / wanted.square().sum())


# %% [markdown] slideshow={"slide_type": "slide"}
# ### A narrow state

# %% tags=["predict"]
questions.narrow_state()

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Layers against width

# %% tags=["fold", "reveal"]
# Try each number of layers with each width
layer_counts, widths = [1, 2, 3, 4, 8, 16, 32, 64, 128], [16, 8, 4, 2, 1]
score = {(k, width): recovered(six_trees, k, width) for k in layer_counts for width in widths}
claim("2 layers recover nothing, at any width", not any(score[2, width] for width in widths))
claim(
    "3 layers recover width / 8, up to width 8",
    all(abs(score[3, width] - min(width / 8, 1)) < 0.03 for width in widths),
)
claim("128 layers recover about 1/6, even at width 16", abs(score[128, 16] - 1 / 6) < 0.03)
figures.depth_against_width(score, layer_counts, widths)

# %% [markdown] tags=["reveal"] slideshow={"slide_type": "slide"}
# ### Three ways to fail
#
# In the table of scores, start at 3 layers and width 8, where the score is 1.
#
# | Move | Failure | What happens | What helps |
# |---|---|---|---|
# | Left | Under-reaching | The numbers never arrive | More layers |
# | Down | Over-squashing, by capacity | They arrive, but do not fit | More width |
# | Far right | Over-smoothing (lesson 7) | All roots hold one mix of all trees | Fewer layers |
#
# Why does width $c$ give the score $c/8$? The 8 answers are a linear function of $c$ numbers, so
# they lie in a subspace of dimension at most $c$. The best answer is the projection of the true
# numbers onto that subspace. Independent numbers of equal variance have one eighth of their total
# variance in each of 8 orthogonal directions, and the projection keeps $c$ of these directions.

# %% [markdown] tags=["reveal"] slideshow={"slide_type": "skip"}
# After very many layers, all six roots hold the same state. They can then only report the mean of
# the six trees' numbers, so the score is at best about 1/6.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Is the tree the cause?
#
# We can test this with a control, in which the leaves are as near to the root as possible.

# %% tags=["predict"]
questions.stars()

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Trees against stars

# %% tags=["fold", "reveal"]
# Compare trees with stars
six_stars = graphs.joined_at_roots(branches=8, depth=1)
on_stars = {width: recovered(six_stars, 1, width) for width in widths}
claim(
    "Stars with 1 layer score the same as trees with 3 layers, at every width",
    all(abs(on_stars[width] - score[3, width]) < 1e-6 for width in widths),
)
figures.trees_against_stars(six_stars, {width: score[3, width] for width in widths}, on_stars)

# %% [markdown] tags=["reveal"]
# This limit comes from the width alone. A tree matters only because it puts many nodes in reach.

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Do trained networks have the same limit?
#
# A non-linear network might store several values in one number. Alon and Yahav (2021) tested this
# with a task called Tree-NeighborsMatch. Each leaf holds a key (a number) and a value (a letter).
# The root holds one key, the query, and must name that key's value.

# %% tags=["fold"]
# Draw one example
example = TreeMatch(depth=3, keys=8)
figures.match(example, example.random_values(1)[0], query=6)

# %% [markdown] slideshow={"slide_type": "skip"}
# The values are shuffled again for each tree. The edges point towards the root, so no other node
# learns which key is wanted. Each node must therefore pass on all the pairs below it, and the load
# is the number of keys.
#
# `TreeMatch(depth, keys)` is the task. If there are fewer keys than leaves, the other leaves are
# blank. `train_tree_match` builds a network of a given width from one of the `TREE_LAYERS`. The
# network turns each node's key and value into a learned vector, runs one more layer than the tree
# is deep, and classifies the state of the root. So it cannot under-reach. It trains on 1,024 trees.
# A network can memorise these, so we score it on test trees, which it did not see in training.
# These are also called *held-out* trees.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Change one thing at a time
#
# We use GATv2 (lesson 6), and give every run the same 125 training steps.

# %%
settings = {  # depth, keys, width
    "depth 4, 8 keys, width 32": (4, 8, 32),
    "depth 5": (5, 8, 32),
    "16 keys": (4, 16, 32),
    "width 8": (4, 8, 8),
}
runs = {
    name: train_tree_match(TREE_LAYERS["GATv2"], TreeMatch(depth, keys), 125, width, SEED)
    for name, (depth, keys, width) in settings.items()
}

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Distance, load or width?

# %% tags=["predict"]
questions.one_change()

# %% [markdown] slideshow={"slide_type": "slide"}
# ### The four runs

# %% tags=["fold", "reveal"]
# Compare the four runs
first, deeper, heavier, narrower = (run.held_out for run in runs.values())
claim("With 8 keys and width 32, over 70% is right at depth 4 and 5", min(first, deeper) > 0.7)
claim("With 16 keys, or with width 8, under 35% is right", max(heavier, narrower) < 0.35)
figures.one_change(runs)

# %% [markdown] tags=["reveal"] slideshow={"slide_type": "skip"}
# The distance matters little here. What matters is the load, compared with the width. These runs
# are short, so the two low scores are not the most that these networks can learn. They show that
# the same training achieves much less.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### What long training gives
#
# Alon and Yahav trained for up to 50,000 epochs, with a key on every leaf. At depth 5, no network
# could fit even its training trees. GCN and GIN already failed at depth 4.

# %% tags=["fold"]
# Draw the published results beside ours
results = recorded(experiments, "tree-match")
figures.published_and_ours(results)

# %% [markdown] slideshow={"slide_type": "skip"}
# Here, depth does harm because each level doubles the number of keys, and so the load.
#
# The authors point out that GCN and GIN add up all messages with fixed weights. With attention or
# gates, the state of the receiver can affect what is kept.
#
# Our runs take minutes, so they are recorded, by `mpnn-course reproduce tree-match`. They are far
# shorter than the published runs, and stop at depth 4. "Going deeper" shows why they cannot tell us
# which layer is best. A line is the mean of three seeds, and its band is one standard deviation to
# each side.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### A shortcut in the last layer
#
# Alon and Yahav proposed a **fully adjacent layer**: the last layer runs on the complete graph, so
# every node sends to every node. The layer and its weights stay as they are. They reported gains
# on molecules and on program code. We try it on the trees.

# %% tags=["predict"]
questions.fully_adjacent()

# %% [markdown] slideshow={"slide_type": "slide"}
# ### With and without the shortcut

# %% tags=["fold", "reveal"]
# Compare the recorded runs with and without it
usual = {name: held_out(results[short(name)]) for name in ("GCN", "GAT", "GATv2")}
direct = {name: held_out(results[short(name, FULLY_ADJACENT)]) for name in usual}
gain = {name: np.mean(direct[name]) - np.mean(usual[name]) for name in usual}
claim("GATv2 gains over 30 points", gain["GATv2"] > 0.3)
claim("GCN and GAT change by under 5 points", max(abs(gain["GCN"]), abs(gain["GAT"])) < 0.05)
figures.with_and_without(usual, direct)

# %% [markdown] tags=["reveal"]
# GATv2 can choose one leaf before it sums, so its load falls to one pair. GCN cannot choose, and
# GAT ranks its senders in the same order for every query (lesson 6). In these runs of 500 training
# steps, the shortcut helps only the layer that can choose by the query.

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Topology: how much can one distant node matter?
#
# Now let the load be small: node $i$ needs the features of only one node $j$. The **sensitivity**
# of $i$ to $j$ is the size of the Jacobian (lesson 7):
#
# $$J_{ij}^{(k)} = \left\lVert \frac{\partial h_i^{(k)}}{\partial x_j} \right\rVert_2$$
#
# The norm $\lVert M \rVert_2$ is the largest factor by which the matrix $M$ can lengthen a vector.
# For a GCN with ReLU or tanh, the sensitivity has this bound:
#
# $$J_{ij}^{(k)} \le \lVert W_1 \rVert_2 \cdots \lVert W_k \rVert_2 \; (\hat{A}^k)_{ij}$$
#
# The weights give one factor, which is the same for all pairs of nodes. The graph gives the other.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Why the bound holds
#
# One layer is $h_i^{(k)} = \sigma\big(\sum_l \hat{A}_{il} W_k h_l^{(k-1)}\big)$. By the chain rule,
#
# $$\frac{\partial h_i^{(k)}}{\partial x_j} =
# S \sum_l \hat{A}_{il} W_k \frac{\partial h_l^{(k-1)}}{\partial x_j}$$
#
# where the diagonal matrix $S$ holds the slopes of $\sigma$, which are at most 1. The norm of a
# sum is at most the sum of the norms. The norm of a product is at most the product of the norms. So
#
# $$J_{ij}^{(k)} \le \lVert W_k \rVert_2 \sum_l \hat{A}_{il} \, J_{lj}^{(k-1)}$$
#
# Before the first layer, the numbers $J_{ij}^{(0)}$ form the identity matrix. Each layer multiplies
# their bound by $\lVert W \rVert_2 \hat{A}$, and $k$ layers give the result.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### An example
#
# The entry $(\hat{A}^k)_{ij}$ is a sum over the walks of $k$ steps from $j$ to $i$. A step between
# nodes $a$ and $b$ gives a factor $1/\sqrt{\tilde{d}_a \tilde{d}_b}$. In a binary tree of depth 2,
# one walk leads from a leaf ($\tilde{d} = 2$) through an inner node ($\tilde{d} = 4$) to the root
# ($\tilde{d} = 3$). It gives $\frac{1}{\sqrt{2 \cdot 4}} \cdot \frac{1}{\sqrt{4 \cdot 3}} =
# \frac{1}{4\sqrt{6}}$. Each further level adds an inner node, and divides this by 4.

# %% tags=["predict"]
questions.decay_on_a_path()

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Measure it
#
# `sensitivity` uses autograd, and `sensitivity_bound` uses the formula. Each gives one number for
# every sender $j$. In our paths and trees, the last node is $k$ hops from node 0.


# %%
def orthogonal_gcn(layers):
    model = LayerStack.of(GCNLayer, [4] * (layers + 1), torch.tanh)
    for layer in model.layers:
        torch.nn.init.orthogonal_(layer.W.weight)  # ‖W‖ = 1, so only the graph's factor is left
    return model


def measured_and_bound(graph, layers):
    model, X = orthogonal_gcn(layers), 0.5 * torch.randn(graph.num_nodes(), 4)
    return sensitivity(model, graph, X, node=0)[-1], sensitivity_bound(model, graph, node=0)[-1]


# %% [markdown] slideshow={"slide_type": "slide"}
# ### Sensitivity against distance

# %% tags=["fold", "reveal"]
# Measure on paths and on trees
levels = np.arange(2, 8)
on_path = np.array([measured_and_bound(graphs.path(k), k) for k in levels]).T
on_tree = np.array([measured_and_bound(graphs.tree(k), k) for k in levels]).T
claim(
    "On a path, each hop divides the bound by 3", np.allclose(on_path[1], 3.0 ** (1 - levels) / 2)
)
claim("On the tree, by 4", np.allclose(on_tree[1], 4.0 ** (1 - levels) / 6**0.5))
claim("No measurement is above its bound", all((m <= b).all() for m, b in (on_path, on_tree)))
figures.decay(levels, {"path": on_path, "binary tree": on_tree})

# %% [markdown] tags=["reveal"] slideshow={"slide_type": "skip"}
# The decay is exponential on the path too, so it is not a sign of branching. Branching only makes
# it faster. Larger weights would raise the bound, but equally for near and far nodes. So the useful
# question is how much a far node matters *compared with a near one*. The next section answers it.

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Which pairs of nodes are badly connected?
#
# A **bottleneck** is a small set of links through which all routes between two large parts of a
# graph must pass. Distance does not detect it. The barbell below has one: a single path joins its
# two cliques. A **clique** is a set of nodes in which every two are linked.

# %% tags=["fold"]
# Draw three pairs of nodes
barbell = graphs.barbell()
pairs = {
    "path": (graphs.path(5), 0, 5),
    "barbell": (barbell, 0, 8),
    "grid": (graphs.grid(3, 4), 0, 11),
}
claim("Each pair is 5 hops apart", all(hops_to(graph, i)[j] == 5 for graph, i, j in pairs.values()))
figures.three_pairs(pairs)

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Effective resistance counts all routes
#
# Make every link a resistor of 1 ohm. Send a current of 1 into node $i$ and out of node $j$. The
# **effective resistance** $R_{ij}$ is the voltage between the two nodes.
#
# Let $y$ hold the voltages of all nodes. The current on a link is the difference between the
# voltages of its ends. So the links of node $a$ together carry away
#
# $$\sum_{b \in N(a)} (y_a - y_b) = (Ly)_a$$
#
# where $L = D - A$ is the Laplacian of lesson 2.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### A formula for the resistance
#
# The current that the links carry away must be 1 at $i$, $-1$ at $j$, and 0 elsewhere. Let
# $\delta_i$ be the vector that is 1 at $i$ and 0 elsewhere. Then $L y = \delta_i - \delta_j$, and
#
# $$R_{ij} = y_i - y_j = (\delta_i - \delta_j)^\top L^{+} (\delta_i - \delta_j)$$
#
# $L$ has no inverse, because adding a constant to all voltages changes no current. The
# pseudo-inverse $L^{+}$ gives the solution whose mean is 0.
#
# For some graphs, two rules are enough. Resistances along a route add up. Two separate routes,
# with resistances $r$ and $r'$, give $rr'/(r+r')$. Two nodes of a triangle have routes of 1 and 2
# links, so their resistance is 2/3.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Commute time
#
# A random walker moves to a random neighbour at each step. Unlike the walk of lesson 7, it never
# stays. The **commute time** $\tau_{ij}$ is the expected number of steps from $i$ to $j$ and back
# to $i$. On a connected graph with $m$ links, a classical result says that
# $\tau_{ij} = 2 m R_{ij}$. For two nodes of a triangle, this gives $2 \cdot 3 \cdot 2/3 = 4$.

# %% tags=["predict"]
questions.longest_commute()

# %% [markdown] slideshow={"slide_type": "slide"}
# ### The three pairs, measured


# %% tags=["fold", "reveal"]
# Compute both for the three pairs
def steps_to(graph, target):  # each node needs one step more than the mean of its neighbours
    L, others = laplacian(graph).toarray(), np.arange(graph.num_nodes()) != target
    return np.insert(np.linalg.solve(L[others][:, others], L.diagonal()[others]), target, 0)


R = {name: effective_resistance(graph, [(i, j)]).item() for name, (graph, i, j) in pairs.items()}
commute = {name: steps_to(g, i)[j] + steps_to(g, j)[i] for name, (g, i, j) in pairs.items()}
links = {name: graph.num_edges() // 2 for name, (graph, _, _) in pairs.items()}
factor = {}
for name, (graph, i, j) in pairs.items():
    A_hat = gcn_operator(graph).toarray()
    factor[name] = np.array([np.linalg.matrix_power(A_hat, k)[i, j] for k in (5, 10, 20)])
table(
    ["Graph", "Links", "Resistance", "Commute time", "Entry of Â⁵", "of Â¹⁰", "of Â²⁰"],
    [
        (n, links[n], f"{R[n]:.2f}", f"{commute[n]:.0f}", *(f"{x:.4f}" for x in factor[n]))
        for n in R
    ],
)
claim("Commute time = 2 × links × R", all(np.isclose(commute[n], 2 * links[n] * R[n]) for n in R))
claim(
    "The barbell has the longest commute, and the smallest factor at all three values of k",
    max(commute, key=commute.get) == "barbell"
    and (factor["barbell"] < np.minimum(factor["path"], factor["grid"])).all(),
)
claim(
    "The order of the path and the grid depends on k",
    0 < (factor["path"] < factor["grid"]).sum() < 3,
)

# %% [markdown] tags=["reveal"] slideshow={"slide_type": "skip"}
# The path has the highest resistance. But the barbell has many more links, so its commute time is
# the longest. The last columns give the graph's factor $(\hat{A}^k)_{ij}$ of the ringed pair, for
# $k = 5$, 10 and 20 layers. It is smallest on the barbell each time.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Sensitivity and commute time
#
# Take $k$ layers that only average, $H = P^k X$ (lesson 7). The sensitivity of $i$ to $j$ is then
# exactly $(P^k)_{ij}$. Divide it by the sender's $\tilde{d}$: $q_{ij} = (P^k)_{ij} / \tilde{d}_j$.
# The next number says how much more two nodes depend on themselves than on each other:
#
# $$\Delta_k = (q_{ii} - q_{ij}) + (q_{jj} - q_{ji})$$
#
# **Theorem.** On a connected undirected graph,
#
# $$\Delta_0 + \Delta_1 + \Delta_2 + \dots = R_{ij} = \frac{\tau_{ij}}{2m}$$
#
# So within one graph, a long commute time marks the pairs that over-squashing affects most: summed
# over all $k$, the two nodes depend much more on themselves than on each other.

# %% [markdown] slideshow={"slide_type": "skip"}
# *Proof.* Write $v = \delta_i - \delta_j$ and $\tilde{D} = D + I$.
#
# 1. The numbers $q$ form the matrix $P^k \tilde{D}^{-1}$.
#    So $\Delta_k = v^\top P^k \tilde{D}^{-1} v$.
#    Their sum is therefore $v^\top y$, where $y = \sum_k P^k \tilde{D}^{-1} v$.
# 2. In $y - Py$, all terms but the first cancel, so $(I - P) y = \tilde{D}^{-1} v$.
# 3. Multiply by $\tilde{D}$. Since $\tilde{D}(I - P) = D - A = L$, we get $L y = v$. So $y$ holds
#    the voltages, and $v^\top y = y_i - y_j = R_{ij}$. ∎
#
# "On paper 2" asks why the sum converges. The theorem is about the sum over all $k$. It does not
# say which pair has the lowest sensitivity for one fixed
# $k$. Di Giovanni and others (2023) also relate sensitivity to commute time, for networks with
# weights, under further assumptions.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Check the theorem
#
# `walk_operator` gives $P$. We add up the first 2,000 terms.


# %%
def sum_of_deltas(graph, i, j, layers=2000):
    P = walk_operator(graph).toarray()
    q = np.diag(1 / (graph.in_degrees().numpy() + 1))
    total = 0
    for _ in range(layers):
        total += (q[i, i] - q[i, j]) + (q[j, j] - q[j, i])
        q = P @ q
    return total


# %% tags=["fold"]
# Compare the sum with the resistance
claim(
    "On all three graphs the sum is R", all(np.isclose(sum_of_deltas(*pairs[n]), R[n]) for n in R)
)

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Which links form the bottleneck?
#
# Resistance describes a pair of nodes. **Curvature** describes one link. It is negative when the
# neighbours of the two ends have few other ways to reach each other. We use the balanced Forman
# curvature of Topping and others (2022):
#
# $$\mathrm{Ric}_{ij} = \frac{2}{d_i} + \frac{2}{d_j} - 2 + \frac{2t}{d_{\max}} +
# \frac{t}{d_{\min}} + \text{a term for squares}$$
#
# Here $t$ is the number of triangles that contain the link, and $d_{\max}$ and $d_{\min}$ are the
# larger and the smaller of the two degrees. High degrees lower the curvature. Triangles and
# squares, which are other short routes, raise it. A link to a leaf has curvature 0 by definition.

# %% [markdown] slideshow={"slide_type": "skip"}
# "Ric" is short for Ricci curvature, an idea from geometry. A triangle is a cycle of 3 links, and a
# square is a cycle of 4 links. The term for squares is 0 if no square contains the link. "Going
# deeper" gives its formula.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### An example of curvature
#
# In the barbell, the link 4–5 leaves a clique. Its ends have the degrees 5 and 2, and no triangle
# or square contains it. Its curvature is $2/5 + 2/2 - 2 = -0.6$.

# %% tags=["predict"]
questions.curvature_signs()

# %% [markdown] slideshow={"slide_type": "slide"}
# ### The curvature of every link

# %% tags=["fold", "reveal"]
# Colour each link by its curvature
curved = {"Barbell": barbell, "Grid": graphs.grid(5, 5), "Tree": graphs.tree(3)}
claim("In a clique it is positive", balanced_forman(barbell, [(0, 1)]) > 0)
claim("Inside a grid it is 0", balanced_forman(curved["Grid"], [(11, 12)]) == 0)
claim("Inside a tree it is negative", balanced_forman(curved["Tree"], [(1, 3)]) < 0)
claim("In the middle of the barbell it is 0", balanced_forman(barbell, [(5, 6)]) == 0)
figures.curvatures(curved)

# %% [markdown] tags=["reveal"] slideshow={"slide_type": "skip"}
# Curvature looks only at the surroundings of a link. The middle link of the barbell gets 0, like
# any link of a path, although every route between the cliques uses it.

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Can we change the graph?
#
# Messages need not travel on the graph that we were given. **Rewiring** changes that graph,
# usually by adding a few links. One measure of its effect is the **spectral gap**: the second
# smallest eigenvalue of $L_\text{sym}$ (lesson 2). It is 0 for a disconnected graph, and small for
# a graph with a bottleneck.

# %% tags=["predict"]
questions.second_bridge()

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Add links by hand

# %% tags=["fold", "reveal"]
# Rewire the barbell by hand
five_layers, signal = orthogonal_gcn(5), 0.1 * torch.randn(12, 4)
new_links = {
    "A second route": [(3, 11)],
    "A direct link": [(0, 8)],
    "A link on one side": [(0, 5)],
}
rewiring(five_layers, barbell, signal, sender=0, receiver=8, presets=new_links)

# %% [markdown] tags=["reveal"] slideshow={"slide_type": "skip"}
# The colour of a node is the sensitivity of node 8 to it, in a GCN with 5 layers. Thick links have
# a negative curvature. The middle chart shows the graph's factor from node 0 to node 8. The right
# chart shows $\rho^k$ from lesson 7: the largest share of the differences between nodes that $k$
# layers can leave. When the middle curve rises sooner, the right curve falls sooner. So new links
# across this bottleneck bring less over-squashing, but more over-smoothing.

# %% tags=["fold", "reveal"] slideshow={"slide_type": "skip"}
# Measure one change
bridged = dgl.add_edges(barbell, [3, 11], [11, 3])
before, after = (sensitivity(five_layers, graph, signal, 8)[0] for graph in (barbell, bridged))
claim("A second route makes the sensitivity over 10 times larger", after > 10 * before)
claim("It more than triples the spectral gap", spectral_gap(bridged) > 3 * spectral_gap(barbell))
claim("It makes smoothing faster", spectral_rate(bridged) < spectral_rate(barbell))

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Rewiring by curvature
#
# Find the link with the lowest curvature. Add the nearby link that raises this curvature most.
# `balanced_forman` gives the curvature of every edge, or of the listed ones.


# %%
def linked(graph, a, b):
    return dgl.add_edges(graph, [a, b], [b, a])


def support_worst_link(graph):
    worst = balanced_forman(graph).argmin()
    i, j = (int(ends[worst]) for ends in graph.edges())
    near_i, near_j = ([node, *graph.predecessors(node).tolist()] for node in (i, j))
    new = [(a, b) for a in near_i for b in near_j if a != b and not graph.has_edges_between(a, b)]
    a, b = max(new, key=lambda link: balanced_forman(linked(graph, *link), [(i, j)]))
    return linked(graph, a, b)


rewired = barbell
for _ in range(3):
    rewired = support_worst_link(rewired)

# %% [markdown] slideshow={"slide_type": "skip"}
# In the code, `near_i` holds node $i$ and its neighbours. `new` lists the missing links between
# `near_i` and `near_j`, and `max` tries each of them.
#
# The new link *supports* the worst link: it gives a second route beside it. This is the main step
# of the method SDRF (stochastic discrete Ricci flow) of Topping and others. Their version chooses
# with some randomness, and can also remove links of high curvature. As a control, we add three
# links at random instead, and repeat that 20 times.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Curvature against random links

# %% tags=["fold"]
# Compare with three random links
unlinked, chance = sorted(nx.non_edges(to_networkx(barbell).to_undirected())), random.Random(SEED)
draws = [torch.tensor(chance.sample(unlinked, 3)) for _ in range(20)]
at_random = [dgl.add_edges(barbell, ends.flatten(), ends.flip(1).flatten()) for ends in draws]
versions = {"Original": [barbell], "By curvature": [rewired], "At random": at_random}
across = {n: np.mean([effective_resistance(g, [(0, 8)]) for g in gs]) for n, gs in versions.items()}
claim("Curvature's links more than halve the resistance", across["By curvature"] < R["barbell"] / 2)
claim("Random links lower it further, on average", across["At random"] < across["By curvature"])
figures.rewired(barbell, versions, across)

# %% [markdown] slideshow={"slide_type": "slide"}
# ### What rewiring costs
#
# On the barbell, random links lower the resistance more, because most missing links join the two
# cliques. But they link nodes that were far apart. Rewiring by curvature only links nodes that
# were at most 3 hops apart, so each step keeps more of the shape of the graph. Which is better
# depends on the task, so compare any rewiring with this control.
#
# A simpler remedy is a **virtual node**: one new node that is linked to every node. No two nodes
# are then more than 2 hops apart. It costs only $N$ links, but all that it passes on must fit into
# its one state. PyG adds one with the transform `VirtualNode`.

# %% [markdown] slideshow={"slide_type": "skip"}
# ## Exercises
#
# **Exercise 1.** In a very large tree, every node has 3 neighbours. How many nodes are in the
# receptive field of one node after 4 layers? Count the node itself too.
#
# <details><summary>Hint</summary>
#
# Count the new nodes at each distance. The first node has 3 new neighbours. How many neighbours of
# each later node have not been counted yet?
#
# </details>

# %% tags=["exercise"] exercise="reach" slideshow={"slide_type": "skip"}
nodes_in_reach = 1 + 3 + 6 + 12 + 24  # SOLUTION

checks.check_reach(nodes_in_reach)

# %% [markdown] slideshow={"slide_type": "skip"}
# **Exercise 2.** Return the smallest number of layers that carries a mark from `source` to every
# node that it can reach. The graph may be directed or disconnected.
#
# <details><summary>Hint</summary>
#
# `hops_to(graph, node)` gives the distance from every node *to* `node`. It is infinite where there
# is no route. See also `graph.reverse()` and `Tensor.isfinite()`.
#
# </details>


# %% tags=["exercise"] exercise="layers-needed" slideshow={"slide_type": "skip"}
def layers_needed(graph, source):
    # BEGIN SOLUTION
    away = hops_to(graph.reverse(), source)
    return int(away[away.isfinite()].max())
    # END SOLUTION


checks.check_layers_needed(layers_needed)

# %% [markdown] slideshow={"slide_type": "skip"}
# **Exercise 3.** Three models fail on tasks that need information from 5 hops away. Name each
# failure: `"under-reaching"`, `"over-smoothing"` or `"over-squashing"`.
#
# | Model | Sensitivity at 5 hops | Scale-free energy | Twice the width | Half the layers |
# |---|---|---|---|---|
# | A | 0.0004 | 0.3 | better | worse |
# | B | 0 | 0.4 | the same | the same |
# | C | 0.002 | 0.000001 | the same | better |
#
# <details><summary>Hint</summary>
#
# Ask first whether anything arrives at all. Then ask whether the nodes still differ: the energy of
# lesson 7 is near 0 when they do not. The last two columns should confirm your answer.
#
# </details>

# %% tags=["exercise"] exercise="diagnosis" slideshow={"slide_type": "skip"}
a, b, c = "over-squashing", "under-reaching", "over-smoothing"  # SOLUTION

checks.check_diagnosis(a, b, c)

# %% [markdown] slideshow={"slide_type": "skip"}
# **Exercise 4.** `A` is the adjacency matrix of a connected undirected graph. Return the matrix of
# all $R_{ij}$, with no loop over the pairs.
#
# <details><summary>Hint</summary>
#
# Multiply out the formula for $R_{ij}$: it has four entries of $L^{+}$. See `torch.linalg.pinv`.
#
# </details>


# %% tags=["exercise"] exercise="resistances" slideshow={"slide_type": "skip"}
def resistances(A):
    # BEGIN SOLUTION
    inverse = torch.linalg.pinv(A.sum(dim=1).diag() - A)
    return inverse.diag()[:, None] + inverse.diag() - 2 * inverse
    # END SOLUTION


checks.check_resistances(resistances)

# %% [markdown] slideshow={"slide_type": "skip"}
# **Exercise 5.** Two cliques of 10 nodes are joined by a single link. What is its curvature?
#
# <details><summary>Hint</summary>
#
# Count the degree of each end, the new link included. Does any triangle or square use that link?
#
# </details>

# %% tags=["exercise"] exercise="bridge" slideshow={"slide_type": "skip"}
bridge_curvature = 2 / 10 + 2 / 10 - 2  # SOLUTION

checks.check_bridge(bridge_curvature)

# %% [markdown] slideshow={"slide_type": "skip"}
# **Exercise 6.** Add a virtual node to a DGL graph. Return a new graph that has the old edges and
# one more node, numbered last. That node sends to every old node, and receives from every old node.
#
# <details><summary>Hint</summary>
#
# `dgl.add_nodes` and `dgl.add_edges` return new graphs. Each link is two edges.
#
# </details>


# %% tags=["exercise"] exercise="virtual-node" slideshow={"slide_type": "skip"}
def with_virtual_node(graph):
    # BEGIN SOLUTION
    old = graph.nodes()
    new = torch.full_like(old, graph.num_nodes())
    return dgl.add_edges(dgl.add_nodes(graph, 1), torch.cat([old, new]), torch.cat([new, old]))
    # END SOLUTION


checks.check_virtual_node(with_virtual_node)

# %% [markdown] slideshow={"slide_type": "skip"}
# **Exercise 7.** Write a whole rewiring method. `graph` is connected and undirected. Add `count`
# links to it, one at a time, and return the new graph. Each time, link the pair that has the
# highest effective resistance among the pairs that are not linked yet. If several pairs are equal,
# take any of them. Stop early if every pair is linked.
#
# <details><summary>Hint</summary>
#
# `effective_resistance(graph, pairs)` takes a list of pairs $(i, j)$, and returns a tensor. Each
# new link changes the resistances, so compute them again. You can use `linked` from above.
#
# </details>


# %% tags=["exercise", "whole"] exercise="rewire-by-resistance" slideshow={"slide_type": "skip"}
def rewire_by_resistance(graph, count):
    # BEGIN SOLUTION
    for _ in range(count):
        candidates = []
        for i in range(graph.num_nodes()):
            for j in range(i):
                if not graph.has_edges_between(i, j):
                    candidates.append((i, j))
        if not candidates:
            break
        highest = effective_resistance(graph, candidates).argmax()
        graph = linked(graph, *candidates[highest])
    return graph
    # END SOLUTION


checks.check_rewiring(rewire_by_resistance)

# %% [markdown] paper="tree-factor" slideshow={"slide_type": "skip"}
# **On paper 1.** An undirected tree has depth $k \ge 1$, and every node above the leaves
# has $b$ children. Derive $(\hat{A}^k)_{ij}$ for the root $i$ and a leaf $j$. What does your
# formula give for a path, $b = 1$, and for a binary tree, $b = 2$? Then add it up over all leaves.
# Does the sum also fall exponentially with $k$?

# %% [markdown] tags=["solution"] slideshow={"slide_type": "skip"}
# The leaf is $k$ hops from the root, so only one walk of $k$ steps joins them. It uses no
# self-loop. The leaf has $\tilde{d} = 2$, the root has $\tilde{d} = b + 1$, and each of the $k - 1$
# inner nodes has $\tilde{d} = b + 2$. An inner node lies on two steps of the walk, and each end
# lies on one. So
#
# $$(\hat{A}^k)_{ij} = \frac{1}{\sqrt{2(b+1)} \, (b+2)^{k-1}}$$
#
# With $b = 1$ this is $1 / (2 \cdot 3^{k-1})$, as on the path. With $b = 2$ it is
# $1 / (\sqrt{6} \cdot 4^{k-1})$. There are $b^k$ leaves, so each further level multiplies their sum
# by $b / (b+2)$. That is below 1, so the sum over all leaves also falls exponentially.

# %% [markdown] paper="resistance-proofs" slideshow={"slide_type": "skip"}
# **On paper 2.** A graph is connected and undirected. The vector $\delta_i$ is 1 at node $i$, and 0
# elsewhere.
#
# 1. A bridge is a link whose removal disconnects the graph. Prove that its two ends have the
#    effective resistance $R_{ij} = 1$. Find a vector $y$ with $Ly = \delta_i - \delta_j$.
# 2. Let $P = \tilde{D}^{-1} (A + I)$. Show that $\sum_k P^k \tilde{D}^{-1} (\delta_i - \delta_j)$
#    converges. You may use this fact: every row of $P^k$ tends to the stationary distribution
#    $\pi_n = \tilde{d}_n / \sum_l \tilde{d}_l$, and the error is at most a constant times $\rho^k$,
#    with $\rho < 1$.

# %% [markdown] tags=["solution"] slideshow={"slide_type": "skip"}
# 1. Removing the bridge leaves two components. Let $y$ be 1 on the component of $i$, and 0 on the
#    component of $j$. In $(Ly)_a = \sum_{b \in N(a)} (y_a - y_b)$, a link inside a component gives
#    0. Only the bridge is left. It gives $1$ at $i$ and $-1$ at $j$. So $Ly = \delta_i - \delta_j$,
#    and $R_{ij} = y_i - y_j = 1$.
# 2. Entry $a$ of term $k$ is $(P^k)_{ai} / \tilde{d}_i - (P^k)_{aj} / \tilde{d}_j$. Both fractions
#    tend to the same number, $1 / \sum_l \tilde{d}_l$. So their difference is at most a constant
#    times $\rho^k$. The geometric series $\sum_k \rho^k$ converges, and so does our sum.

# %% [markdown] slideshow={"slide_type": "slide"}
# ## What you learned
#
# - Under-reaching: the information is more hops away than there are layers.
# - Over-squashing by capacity: the load is too large for the width. Use a wider state, or a layer
#   that chooses before it sums. Shorter routes alone do not help.
# - Over-squashing by topology: $\hat{A}^k$ bounds the sensitivity of a GCN. Commute time shows
#   which pairs are badly connected, and curvature shows which links to support.
# - Rewiring across a bottleneck also makes over-smoothing faster.
# - Before you explain a failure by over-squashing, show that the model succeeds with a smaller
#   load.
#
# This ends the core of the course. Lessons 9 to 11 can be taken in any order. Lesson 14 returns to
# the tree task, with attention over all nodes.

# %% [markdown] slideshow={"slide_type": "skip"}
# ## Practice

# %% tags=["fold"] slideshow={"slide_type": "skip"}
# Practice questions
Practice(questions.PRACTICE)

# %% [markdown] slideshow={"slide_type": "skip"}
# ## Going deeper
#
# ### Do our runs rank the architectures?
#
# The chart shows our long runs at depth 4, with 16 keys and width 32. The learning rate falls to
# zero during the last 2,000 steps.

# %% tags=["fold"] slideshow={"slide_type": "skip"}
# Draw the recorded learning curves
ggnn, gat = results["GGNN, depth 4"], results["GAT, depth 4"]
at_3000 = [np.mean([trial["curve"][119] for trial in row.trials]) for row in (ggnn, gat)]
claim("At step 3,000, GAT is ahead of GGNN on average", at_3000[1] > at_3000[0])
claim("At the end, GGNN is ahead on the training trees", ggnn.mean > gat.mean)
claim("On held-out trees, GGNN gets under half right", max(held_out(ggnn)) < 0.5)
claim("There GCN is ahead of it", min(held_out(results["GCN, depth 4"])) > max(held_out(ggnn)))
figures.long_runs(results)

# %% [markdown] slideshow={"slide_type": "skip"}
# GGNN fits its 1,024 training trees largely by memorising them. The order depends on when we stop,
# on the seed, and on which trees we score. So these runs cannot rank the layers. A low training
# accuracy after short training does not prove a lack of capacity either: the
# published GAT reaches 100% at this depth.
#
# ### Does width add capacity, or only help to memorise?
#
# A wider network also has more weights, with which it can memorise its training trees. Held-out
# trees separate the two effects. Each row below makes one change to depth 4, 16 keys and width 32.
# It gives the mean of three recorded runs of 500 training steps.

# %% tags=["fold"] slideshow={"slide_type": "skip"}
# Tabulate the recorded controls
both = ("GCN", "GATv2")
rows = {(n, change): results[short(n, change)] for n in both for change in experiments.CHANGES}
new_trees = {key: np.mean(held_out(row)) for key, row in rows.items()}
table(
    ["Layer", "Change", "Training trees", "Held-out trees"],
    [(n, c or "none", f"{row.mean:.0%}", f"{new_trees[n, c]:.0%}") for (n, c), row in rows.items()],
)
claim(
    "Width 128 helps both on held-out trees",
    all(new_trees[n, "width 128"] > new_trees[n, ""] + 0.1 for n in both),
)
claim(
    "The wide GCN scores over 30 points less there than on its training trees",
    rows["GCN", "width 128"].mean > new_trees["GCN", "width 128"] + 0.3,
)

# %% [markdown] slideshow={"slide_type": "skip"}
# Width does both. Training accuracy alone would overstate how much the wide GCN can carry.
#
# ### How the tree networks are trained
#
# As in the paper, every layer except GGNN has a residual connection and layer normalisation. The
# second function below is the whole network. It takes one graph for each layer, so a fully adjacent
# last layer only changes the last graph. `GAIN` is a fixed factor of 4.

# %% tags=["fold"] slideshow={"slide_type": "skip"}
# Show the network
show_source(NormedResidual.forward, TreeModel.one_tree_per_query)

# %% [markdown] slideshow={"slide_type": "skip"}
# `embed` gives each node its first state, and `read` classifies. The slice `h[:: x.shape[2]]` takes
# the root of each tree.
#
# This code runs one copy of the tree for each query, which repeats much work: all queries on one
# tree share every state below the root. Training computes each distinct state only once. It uses
# blocks, which are DGL graphs that give new states only to their receivers. That is why `change`
# can have fewer rows than `h`.

# %% tags=["fold"] slideshow={"slide_type": "skip"}
# Compare the two ways
task = TreeMatch(depth=4, keys=16)
network, values = TreeModel(TREE_LAYERS["GATv2"], task, width=32), task.random_values(2)
plain = network.one_tree_per_query(task.graphs(trees=2), task.features(values))
claim("Both give the same scores", network(SharedTrees(task, 2), values).allclose(plain, atol=1e-3))

# %% [markdown] slideshow={"slide_type": "skip"}
# To learn in so few training steps, we also use the optimiser SOAP, which the paper does not use.
# [The results page](docs/results.md#tree-match) lists every difference.
#
# ### The term for squares
#
# Take the cycles of 4 links that contain the link $i$–$j$ and have no diagonal. Let $s$ be the
# number of other nodes on them, and let $\gamma$ be the largest number of these cycles that pass
# through one such node. The term is $s / (\gamma \, d_{\max})$, or 0 if there is no such cycle.
# Inside a grid, a link lies on two squares, so $s = 4$ and $\gamma = 1$. Its curvature is
# $2/4 + 2/4 - 2 + 4/4 = 0$.
#
# ### What each remedy does to smoothing
#
# We run 5 layers that only average on the barbell. Together they form one matrix, whose row $i$
# says what share of $h_i$ comes from each node. We read two numbers from it: the share that the
# right clique gets from the left clique, and how much the rows still differ, compared with
# no remedy.

# %% tags=["fold"] slideshow={"slide_type": "skip"}
# Compare three remedies
hub = to_dgl(nx.compose(to_networkx(barbell).to_undirected(), nx.star_graph([12, *range(12)])))
remedies = {  # the graph of each layer
    "none": [barbell] * 5,
    "by curvature": [rewired] * 5,
    "virtual node": [hub] * 5,
    "fully adjacent": [barbell] * 4 + [to_dgl(nx.complete_graph(12))],
}
crossed, distinct = {}, {}
for name, per_layer in remedies.items():
    shares = np.linalg.multi_dot([walk_operator(g).toarray() for g in per_layer[::-1]])[:12, :12]
    crossed[name], distinct[name] = shares[7:, :5].sum(axis=1).mean(), shares.std(axis=0).sum()
claim(
    "The more a remedy brings across, the less the nodes differ",
    sorted(remedies, key=crossed.get) == sorted(remedies, key=distinct.get, reverse=True),
)
claim("A mean over the complete graph makes all nodes equal", distinct["fully adjacent"] < 1e-12)
figures.remedies(crossed, distinct)

# %% [markdown] slideshow={"slide_type": "skip"}
# So combine these remedies with one from lesson 7, such as a residual connection, which keeps the
# node's own state. A fully adjacent layer also needs $N^2$ edges. The Transformer of lesson 6 has
# that cost in every layer.

# %% [markdown] slideshow={"slide_type": "skip"}
# ## Read on
#
# - Alon and Yahav (2021), *On the Bottleneck of Graph Neural Networks and its Practical
#   Implications*: the tree task, and the fully adjacent layer.
# - Topping and others (2022), *Understanding Over-Squashing and Bottlenecks on Graphs via
#   Curvature*: balanced Forman curvature, and rewiring by it.
# - Di Giovanni and others (2023), *On Over-Squashing in Message Passing Neural Networks: The Impact
#   of Width, Depth, and Topology*: sensitivity and commute time.
# - Black, Wan, Nayyeri and Wang (2023), *Understanding Oversquashing in GNNs through the Lens of
#   Effective Resistance*: rewiring by resistance.
