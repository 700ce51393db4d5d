# %% [markdown] slideshow={"slide_type": "slide"}
# # 14. Graph Transformers
#
# **What if every node hears every other node?**
#
# You need lessons 2, 5 to 8, and 10. The main path takes about 65 minutes, and its exercises about
# 50 more.

# %% [markdown] slideshow={"slide_type": "skip"}
# In lessons 12 and 13, messages followed the links of the graph. In this last lesson, we let them
# travel between all pairs of nodes, and ask what we gain and what we lose.

# %% tags=["fold"] slideshow={"slide_type": "skip"}
# Imports
import warnings

import dgl
import dgl.function as fn
import networkx as nx
import torch
from dgl.nn import BiasedMHA, SpatialEncoder
from torch import nn

from course_lessons.graph_transformers import checks, experiments, explorers, figures, questions
from course_lessons.graph_transformers.lookup import MarkTask, MatchTask, train_on_trees
from course_lessons.graph_transformers.mark_explorer import mark_explorer
from course_lessons.graph_transformers.models import (
    BRANCHES,
    BiasedAttention,
    BranchedLayer,
    GlobalAttention,
    Network,
    VirtualNode,
)
from course_lessons.graph_transformers.network_check import check_gps
from course_lessons.graph_transformers.positions import laplacian_encoding, walk_encoding
from course_lessons.graph_transformers.skip_links import SKIPS, skip_links
from course_lib.data import pairs, to_dgl
from course_lib.exercises import claim, measured, show_source, table
from course_lib.layers import GINLayer
from course_lib.theory import fourier_basis, relabelled, symmetric_laplacian, wl_classes
from course_lib.training import recorded
from course_lib.viz import Practice

SEED = 0
_ = torch.manual_seed(SEED)

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Why should every node hear every other?
#
# In an MPNN, information moves one hop in each layer, and over-squashing can weaken it (lesson 8).
# In a Transformer, every token reads every other token in one layer (lesson 6). A **graph
# Transformer** uses the nodes of a graph as its tokens. Attention over all nodes of a graph is
# called **global attention**.

# %% tags=["fold", "cover"]
# Draw who sends to one node
decalin, bicyclopentyl = pairs.decalin_and_bicyclopentyl()
figures.who_is_heard(decalin, node=2)

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Global attention in code
#
# Lesson 6 showed that `nn.MultiheadAttention` is message passing on the complete graph with
# self-loops. We give it the nodes of each graph as one sequence, and use 4 heads.

# %% tags=["fold"]
# Show the layer
show_source(GlobalAttention)

# %% [markdown] slideshow={"slide_type": "skip"}
# `graph.batch_size` is the number of graphs in the batch (lesson 5). `HEADS` is 4. The three
# arguments `t` become the queries, the keys and the values. The method `bias` does nothing yet. We
# will use it later.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### A path and a star

# %%
path, star = to_dgl(nx.path_graph(5)), to_dgl(nx.star_graph(4))
x = torch.randn(5, 8)  # the same five rows of features on both graphs
attention = GlobalAttention(8)

# %% tags=["predict"]
questions.path_and_star()

# %% [markdown] slideshow={"slide_type": "slide"}
# ### What global attention knows about the graph

# %% tags=["fold", "reveal"]
# Run the layer on both graphs
gin = GINLayer(8, 8)
claim("Attention gives the same output on both", attention(path, x).allclose(attention(star, x)))
claim("A GIN layer does not", not gin(path, x).allclose(gin(star, x)))

# %% [markdown] tags=["reveal"]
# The layer never reads a link. It sees only the multiset of the features, so we must tell it about
# the graph. There are three places where we can do so:
#
# | We put the graph into | Method |
# |---|---|
# | the features | Laplacian and random-walk encodings |
# | the attention scores | a distance bias |
# | a second branch of the layer | the model GPS |

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Where is a node in its graph?
#
# A Transformer for text gives each word a positional encoding, made of sines and cosines of its
# position (lesson 6). A graph has no first or second node. But it has waves: the eigenvectors $u_k$
# of its Laplacian (lesson 2). On a path they are cosines, except at its two ends.

# %% tags=["fold"]
# Draw the slowest waves of a path and of a grid
figures.waves(to_dgl(nx.path_graph(20)), figures.grid(6, 4))

# %% [markdown] slideshow={"slide_type": "slide"}
# ### The Laplacian encoding
#
# The **Laplacian encoding** of node $i$ lists its entry $u_k(i)$ in each of the $K$ slowest waves
# of $L_\text{sym}$ after $u_0$:
#
# $$p_i = \big(u_1(i),\; u_2(i),\; \dots,\; u_K(i)\big)$$
#
# A slow wave changes little along a link, so linked nodes get similar encodings. The network
# starts from $x_i \,\Vert\, p_i$, which means the features followed by the encoding.

# %% tags=["fold"]
# Show the function
show_source(laplacian_encoding)

# %% [markdown] slideshow={"slide_type": "skip"}
# We leave out $u_0$. On a connected graph its entries are proportional to $\sqrt{d_i}$, so it shows
# only the degrees. The other waves have this factor too, which makes them smaller at a path's ends.
# `clamp(min=1)` prevents a division by zero at a node without links.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### An eigenvector has no fixed sign
#
# If $L_\text{sym} u = \lambda u$, then also $L_\text{sym} (-u) = \lambda (-u)$. Both vectors have
# length 1. The *solver*, which is the program that finds eigenvectors, may return either. Its
# choice can change when we renumber the nodes. This is the **sign ambiguity**. With $K$ waves, one
# graph has at least $2^K$ equally correct encodings.

# %% tags=["predict"]
questions.waves_of_a_ring()

# %% [markdown] slideshow={"slide_type": "slide"}
# ### What a solver may return

# %% tags=["fold", "reveal"]
# Explore what a solver may return
grid, ring = figures.grid(4, 3), figures.ring(12)
explorers.wave_explorer({"Grid": grid, "Ring": ring, "Square grid": figures.grid(3, 3)})

# %% [markdown] tags=["reveal"] slideshow={"slide_type": "slide"}
# ### The eigenvalues of the two waves
#
# Suppose that $u_1$ and $u_2$ have the same eigenvalue $\lambda$, as on the ring. For any angle
# $\theta$,
#
# $$L_\text{sym} (u_1 \cos\theta + u_2 \sin\theta) = \lambda (u_1 \cos\theta + u_2 \sin\theta)$$
#
# The same holds for $u_2 \cos\theta - u_1 \sin\theta$, and the new pair is orthonormal too. So
# the solver may return any rotation of the pair. This is the **basis ambiguity**. It is common in
# graphs with symmetries.

# %% tags=["fold", "reveal"]
# Compare the eigenvalues
on_ring, on_grid = (fourier_basis(graph, symmetric_laplacian)[0] for graph in (ring, grid))
claim("On the ring, λ₁ = λ₂", abs(on_ring[2] - on_ring[1]) < 1e-6)
claim("On the 4 × 3 grid, λ₁, λ₂ and λ₃ all differ", on_grid[1:4].diff().min() > 0.01)

# %% [markdown] tags=["reveal"] slideshow={"slide_type": "skip"}
# Because of these two ambiguities, a network that reads this encoding is not permutation
# equivariant: in a renumbered copy, a node can get another output. The usual remedy is to flip the
# sign of each column at random during training, so that the network learns to ignore the signs.
# This does not cover rotations, and it guarantees nothing.

# %% [markdown] slideshow={"slide_type": "skip"}
# DGL's function is `dgl.lap_pe`. It flips the signs at random in every call, so two calls can give
# different results. PyG calls it `AddLaplacianEigenvectorPE`.

# %% tags=["fold"] slideshow={"slide_type": "skip"}
# Compare with DGL
overlap = dgl.lap_pe(path, 3).T @ laplacian_encoding(path, 3)
claim(
    "On a path, lap_pe gives our waves, up to sign", overlap.abs().allclose(torch.eye(3), atol=1e-4)
)

# %% [markdown] slideshow={"slide_type": "skip"}
# **Exercise 1.** Row $i$ of the $N \times K$ matrix `U` is the encoding $p_i$. Return the
# $N \times N$ matrix of the squared distances $\lVert p_i - p_j \rVert^2$. Flipping or rotating the
# columns of `U` does not change this matrix.
#
# <details><summary>Hint</summary>
#
# `U[:, None] - U` has the shape (N, N, K), and holds all the differences.
#
# </details>


# %% tags=["exercise"] exercise="encoding-distances" slideshow={"slide_type": "skip"}
def encoding_distances(U):
    return (U[:, None] - U).square().sum(dim=2)  # SOLUTION


checks.check_encoding_distances(encoding_distances)

# %% [markdown] slideshow={"slide_type": "slide"}
# ## What does the graph look like around a node?
#
# A random walk moves to a random neighbour at every step. The matrix $M = D^{-1} A$ holds the
# probabilities of one step, and $(M^k)_{ij}$ is the probability that a walk from $i$ is at $j$
# after $k$ steps. The **random-walk encoding** lists the probabilities of being back after 1 to $K$
# steps:
#
# $$p_i = \big(M_{ii},\; (M^2)_{ii},\; \dots,\; (M^K)_{ii}\big)$$

# %% tags=["fold"]
# Show the function
show_source(walk_encoding)

# %% [markdown] slideshow={"slide_type": "skip"}
# Unlike $P$ in lesson 7, $M$ has no added self-loops. Its row $i$ belongs to the walk that *starts*
# at $i$, so each row adds up to 1.
#
# Take a graph that is one triangle. After one step the walk is never back. After two steps it is
# back with probability $1/2$. After three steps it is back if it passed both other nodes, in either
# direction, which has probability $2 \cdot (1/2)^3$. So $p_i = (0, 1/2, 1/4)$. DGL's function is
# `dgl.random_walk_pe` (lesson 10), and PyG's is `AddRandomWalkPE`.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### The encodings on a ring

# %% tags=["predict"]
questions.walks_on_a_ring()

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Return probabilities, drawn on the graph

# %% tags=["fold", "reveal"]
# Explore the encoding
hexagon, triangles = pairs.hexagon_and_triangles()
explorers.walk_explorer(
    {"Bicyclopentyl": bicyclopentyl, "Decalin": decalin, "Hexagon": hexagon, "Triangles": triangles}
)

# %% [markdown] tags=["reveal"] slideshow={"slide_type": "skip"}
# The four graphs are the two pairs that 1-WL confuses (lesson 10). The encoding tells the triangles
# from the hexagon after 3 steps. It tells the two molecules apart after 5 steps, because only
# bicyclopentyl has rings of five nodes.

# %% tags=["fold", "reveal"] slideshow={"slide_type": "skip"}
# Test both encodings on the ring, and compare with DGL
by_walks, by_waves = walk_encoding(ring, 20), laplacian_encoding(ring, 2)
claim("On the ring, all nodes share one random-walk encoding", by_walks.allclose(by_walks[0]))
claim("Two waves give all 12 nodes different encodings", torch.pdist(by_waves).min() > 0.1)
with warnings.catch_warnings(action="ignore"):  # DGL hands torch a read-only array
    from_dgl = dgl.random_walk_pe(decalin, 8)
claim("dgl.random_walk_pe equals walk_encoding", from_dgl.allclose(walk_encoding(decalin, 8)))

# %% [markdown] tags=["reveal"] slideshow={"slide_type": "slide"}
# ### Position or structure?
#
# | | Laplacian encoding | Random-walk encoding |
# |---|---|---|
# | It describes | where a node is | the shape of the graph around it |
# | Similar encodings often mean | that two nodes are near | that their surroundings are alike |
# | After renumbering | signs and basis can change | each node keeps its encoding |
#
# The random-walk encoding is also called a **structural encoding**. It is a structural feature
# (lesson 10). Any network, including an MPNN, can read either encoding.

# %% [markdown] slideshow={"slide_type": "skip"}
# **Exercise 2.** Random walks can also describe *pairs* of nodes. `A` is the adjacency matrix
# of an undirected graph in which every node has a link. Return a tensor of the shape (N, N,
# `steps`). Its entry `[i, j, k - 1]` is the probability that a random walk from $i$ is at $j$ after
# $k$ steps.
#
# <details><summary>Hint</summary>
#
# Each row of $M = D^{-1} A$ must add up to 1. In `torch.stack`, the argument `dim` says where the
# new dimension goes.
#
# </details>


# %% tags=["exercise"] exercise="walk-pairs" slideshow={"slide_type": "skip"}
def walk_pairs(A, steps):
    # BEGIN SOLUTION
    M = A / A.sum(dim=1, keepdim=True)
    return torch.stack([M.matrix_power(k) for k in range(1, steps + 1)], dim=2)
    # END SOLUTION


checks.check_walk_pairs(walk_pairs)

# %% [markdown] slideshow={"slide_type": "slide"}
# ## How far apart are two nodes?
#
# An attention score belongs to a *pair* of nodes. A **distance bias** adds a learned number to each
# score. The number depends only on the distance between the two nodes:
#
# $$s_{ij} = \frac{q_i \cdot k_j}{\sqrt{c}} + b_{\operatorname{dist}(i, j)}, \qquad
# \alpha_{ij} = \frac{\exp s_{ij}}{\sum_l \exp s_{il}}$$
#
# As in lesson 6, $q_i$ is a query and $k_j$ is a key, each with $c$ entries. Each head has its own
# numbers $b_0, b_1, b_2, \dots$ This is the main idea of **Graphormer** (Ying and others, 2021).

# %% [markdown] slideshow={"slide_type": "skip"}
# For example, take the path 0–1–2 and the receiver 0. Let all dot products be 0, and let
# $b = (0, \ln 3, 0)$. The exponentials are 1, 3 and 1, so the weights are $1/5$, $3/5$ and $1/5$.
# In the explorer, too, all dot products are 0, so that you see the bias alone.
#
# The word *bias* now has three meanings. A distance bias is not the bias vector of a linear map,
# and it is not an inductive bias.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### From a Transformer to message passing

# %% tags=["fold"]
# Explore five biases
explorers.bias_explorer(figures.grid(3, 6))

# %% [markdown] slideshow={"slide_type": "skip"}
# A bias of 0 everywhere gives the plain Transformer. A bias of $-\infty$ beyond distance 1 gives
# the attention mask of lesson 6, and so message passing along the links. A learned bias can lie
# anywhere between these two.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### The distance bias in plain DGL
#
# The messages travel on the complete graph. The given graph supplies only the distances.


# %% excerpt=["complete", "j, i =", "distance =", "scores ="]
class PlainBiasedAttention(nn.Module):
    def __init__(self, width):
        super().__init__()
        self.qkv, self.out = nn.Linear(width, 3 * width), nn.Linear(width, width)
        self.b = nn.Embedding(10, 4)  # for 4 heads: no path, and the distances 0 to 8

    def forward(self, graph, h):
        complete = dgl.add_self_loop(to_dgl(nx.complete_graph(len(h))))
        j, i = complete.edges()
        q, k, v = self.qkv(h).view(len(h), 3, 4, -1).unbind(dim=1)  # each (nodes, heads, c)
        distance = dgl.shortest_dist(graph)[j, i].clamp(max=8)  # -1: no path
        scores = (q[i] * k[j]).sum(dim=2) / q.shape[2] ** 0.5 + self.b(distance + 1)
        complete.edata["alpha"] = dgl.ops.edge_softmax(complete, scores[:, :, None])
        complete.ndata["v"] = v
        complete.update_all(fn.u_mul_e("v", "alpha", "m"), fn.sum("m", "agg"))
        return self.out(complete.ndata["agg"].flatten(1))


# %% [markdown] slideshow={"slide_type": "skip"}
# `dgl.shortest_dist` returns the matrix of all distances, with −1 where there is no path. `self.b`
# is a table of learned numbers, with one row for each distance and one column for each head. We add
# 1 so that −1 gets row 0. All distances of 8 or more share the last row.
#
# When all pairs are needed, matrix products are faster than a list of edges. So we train with the
# layer below, which passes the bias to PyTorch. If `attn_mask` holds floats, PyTorch adds it to the
# scores. The distances are computed once, and stored in the graph. `FARTHEST` is 8.

# %% tags=["fold"] slideshow={"slide_type": "skip"}
# Show the layer that we train
show_source(BiasedAttention)

# %% [markdown] slideshow={"slide_type": "skip"}
# In `dgl.nn`, `SpatialEncoder` makes the bias and `BiasedMHA` uses it. They take no graph, but
# tensors whose first dimension lists the graphs. `BiasedMHA` applies dropout to the weights unless
# you set `attn_drop=0`. Be careful with PyG's `TransformerConv`: it attends only along the edges
# that you give it, so it is not global attention.

# %% tags=["fold"] slideshow={"slide_type": "skip"}
# Give all three layers the same weights
plain, dense = PlainBiasedAttention(8), BiasedAttention(8)
dense.mha.in_proj_weight, dense.mha.in_proj_bias = plain.qkv.weight, plain.qkv.bias
dense.mha.out_proj, dense.b = plain.out, plain.b
theirs, spatial = BiasedMHA(8, 4, attn_drop=0), SpatialEncoder(max_dist=8, num_heads=4)
theirs.out_proj, spatial.embedding_table = plain.out, plain.b
for k, linear in enumerate([theirs.q_proj, theirs.k_proj, theirs.v_proj]):
    linear.load_state_dict({name: w.chunk(3)[k] for name, w in plain.qkv.state_dict().items()})

molecule, h = decalin.clone(), torch.randn(10, 8)
molecule.ndata["distance"] = dgl.shortest_dist(molecule)
outputs = dense(molecule, h), theirs(h[None], spatial(molecule.ndata["distance"][None]))[0]
claim(
    "BiasedAttention and DGL's BiasedMHA give the same as the plain layer",
    all(output.allclose(plain(molecule, h), atol=1e-5) for output in outputs),
)

# %% [markdown] slideshow={"slide_type": "slide"}
# ### The path and the star again

# %% tags=["predict"]
questions.bias_with_equal_features()

# %% [markdown] slideshow={"slide_type": "slide"}
# ### What the bias can see

# %% tags=["fold", "reveal"]
# Run the layer with different and with equal features
ones = torch.ones(5, 8)
claim("With different features, the outputs differ", not plain(path, x).allclose(plain(star, x)))
claim("With equal features, they do not", plain(path, ones).allclose(plain(star, ones), atol=1e-5))

# %% [markdown] tags=["reveal"]
# If all nodes send the same value $v$, then $\sum_j \alpha_{ij} v = v$, whatever the weights are.
# Attention cannot count (lesson 6), and a bias does not change that. Graphormer also adds a learned
# vector for each node's degree to its features, which tells the path from the star.

# %% [markdown] slideshow={"slide_type": "skip"}
# **Exercise 3.** Compute the attention weights of one head. `scores[i, j]` is the score of the
# receiver $i$ for the sender $j$, and `distance[i, j]` is their distance in a connected graph.
# `b[0]` is the bias for the distance 0, and so on. All distances that are too large for `b` use its
# last entry. Add the bias to the scores, and return the attention weights of each receiver as a
# row.
#
# <details><summary>Hint</summary>
#
# Indexing a vector with a matrix of integers gives a matrix. Use `clamp` first.
#
# </details>


# %% tags=["exercise"] exercise="biased-weights" slideshow={"slide_type": "skip"}
def biased_weights(scores, distance, b):
    return (scores + b[distance.clamp(max=len(b) - 1)]).softmax(dim=1)  # SOLUTION


checks.check_biased_weights(biased_weights)

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Can one layer be both local and global?
#
# **GPS** (Rampášek and others, 2022) stands for "general, powerful, scalable". Its layer has two
# *branches*, which read the same states. One passes messages along the links, and the other is
# global attention:
#
# $$z_i = \operatorname{norm}\big(h_i + \operatorname{MPNN}(H)_i\big) +
# \operatorname{norm}\big(h_i + \operatorname{Attention}(H)_i\big)$$
#
# $$h_i' = \operatorname{norm}\big(z_i + \operatorname{MLP}(z_i)\big)$$
#
# Without the MPNN term, this is the Transformer layer of lesson 6, where $z_i$ was called $u_i$.
# Without the attention term, it is an MPNN with residual connections.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### One class for three models

# %% tags=["fold"] excerpt=["def forward"]
# Show the layer
show_source(BranchedLayer)

# %% slideshow={"slide_type": "skip"}
gps_layer = BranchedLayer(8, [GINLayer(8, 8), GlobalAttention(8)])

# %% tags=["fold"] slideshow={"slide_type": "skip"}
# Test what one layer of GPS can see
changed = torch.cat([x[:4], -x[4:]])
claim("GPS tells the path from the star", not gps_layer(path, x).allclose(gps_layer(star, x)))
claim(
    "In one layer, node 0 hears the far end of the path",
    not gps_layer(path, x)[0].allclose(gps_layer(path, changed)[0]),
)

# %% [markdown] slideshow={"slide_type": "skip"}
# `mlp(width)` makes two linear maps with a ReLU between them. `dgl.nn` has no GPS layer. PyG calls
# it `GPSConv`, and uses batch normalisation by default where we use layer normalisation.
#
# The experiments below use `Network(branches, in_dim, out_dim, layers)`. It has a linear map to
# width 32, then `layers` of these layers, and then a linear map to the outputs. The dictionary
# `BRANCHES` gives the branches of each model: GIN for `"MPNN"`, global attention for
# `"Transformer"`, and both for `"GPS"`. So the models differ in nothing else.

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Do Transformers go beyond 1-WL?
#
# A **circular skip link graph** is a ring in which each node is also linked to the nodes that are
# a fixed number of places away. That number is the *skip*. A standard task has 41 nodes and ten
# different skips, and asks for the skip. The nodes have no features.

# %% tags=["fold"]
# Draw three of the ten graphs
ten = [skip_links(41, skip) for skip in SKIPS]
claim("Every node has degree 4", all((graph.in_degrees() == 4).all() for graph in ten))
claim("1-WL confuses all ten graphs", len(wl_classes(ten).unique()) == 1)
figures.skip_links({skip: ten[SKIPS.index(skip)] for skip in (5, 9, 16)})

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Three models on the ten graphs
#
# The data set holds 15 renumbered copies of each graph. We score each model by cross-validation
# with five folds (lesson 5). A guess is right in 10% of the cases.

# %% tags=["predict"]
questions.without_an_encoding()

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Test accuracy on circular skip links

# %% tags=["fold", "reveal"]
# Show the recorded runs
skips = recorded(experiments, "skip-links")
models, encodings = [*experiments.MAIN_MODELS, "No layers"], list(experiments.EPOCHS)
score = {encoding: [skips[f"{m}, {encoding}"].mean for m in models] for encoding in encodings}
table(["Input", *models], [[name, *(f"{s:.0%}" for s in row)] for name, row in score.items()])
blind, with_walks, with_waves = score.values()
claim("Without an encoding, every model scores 10%", all(abs(s - 0.1) < 1e-6 for s in blind))
claim("With random walks, all score over 95%, even with no layers", min(with_walks) > 0.95)
mpnn, transformer, gps_score, _ = with_waves
claim("With waves, the MPNN and GPS score over 95%", min(mpnn, gps_score) > 0.95)
claim("With waves, the Transformer stays under 20% in this training", transformer < 0.2)

# %% [markdown] tags=["reveal"] slideshow={"slide_type": "skip"}
# These runs are recorded, by `mpnn-course reproduce skip-links`. The control "No layers" is a
# linear classifier on the mean of the encodings. The other models have 2 layers. Both encodings
# have 20 columns, and the signs of the waves are flipped at random in training.
#
# So an encoding lets a model tell apart graphs that 1-WL confuses. Global attention alone does not.
# For GIN, Dwivedi and others (2023) report 10% without an encoding, and 99.3% with the Laplacian
# encoding.
#
# With the Laplacian encoding, the signs and the basis can differ from copy to copy. The MPNN and
# GPS can compare the encodings of linked nodes. The Transformer has no links to help it, and it
# learns almost nothing in 60 epochs. But we did not *tune* any model here: we did not try several
# settings and keep the best. So this result does not show that a Transformer must fail.

# %% [markdown] tags=["reveal"] slideshow={"slide_type": "slide"}
# ### Why random walks make the task easy

# %% tags=["fold", "reveal"]
# Compute the encodings of the graphs, and of their copies
returns = torch.stack([walk_encoding(graph, 12)[0] for graph in ten])
copies = [walk_encoding(relabelled(graph, SEED), 12) for graph in ten]
claim("The ten graphs have ten different encodings", torch.pdist(returns).min() > 1e-4)
claim(
    "Every node of a renumbered copy has the same encoding as node 0 of its graph",
    all(copy.allclose(row) for copy, row in zip(copies, returns, strict=True)),
)
figures.returns(returns, SKIPS)

# %% [markdown] tags=["reveal"] slideshow={"slide_type": "slide"}
# ### What this task does not show
#
# *Every test graph is a renumbered copy of a training graph.* With the random-walk encoding, a
# model needs only to remember ten rows of numbers. With the Laplacian encoding, it must also learn
# to ignore the signs and the basis.
#
# A score of 100% shows that a model can tell these ten graphs apart, however they are numbered. It
# says nothing about graphs that the model has not seen.

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Does distant information arrive?
#
# We use two tasks on trees, in which the root must name one of 8 values. The first is
# Tree-NeighborsMatch from lesson 8: find the value of the leaf whose key equals the query. In the
# second, each value moves to a new node *below* its leaf. The answer is below the marked leaf.

# %% tags=["fold"]
# Draw one example of each task
match_task, mark_task = MatchTask(), MarkTask()
figures.two_tasks(match_task, mark_task)

# %% [markdown] slideshow={"slide_type": "skip"}
# In the picture, the digits are keys, the letters are values, and ★ is the mark. They are one-hot
# features of the nodes, and not the keys and values that attention computes. In lesson 8, all edges
# pointed towards the root. Here they go in both directions.
#
# A test tree holds each of the 8 values once, in a random order, so a guess scores 12.5% on
# average. In the training trees, values repeat. A frequent value is then more often the answer,
# which helps the training to start.
#
# `train_on_trees` trains a `Network` to classify the state of the root. It takes `steps` training
# steps, each on 32 trees. For now, no model gets an encoding.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Tree-NeighborsMatch
#
# The MPNN needs 3 layers to reach the leaves. The Transformer gets only one.

# %%
on_match = {
    name: train_on_trees(BRANCHES[name], match_task, layers, steps=150, seed=SEED).test
    for name, layers in [("MPNN", 3), ("Transformer", 1)]
}

# %% tags=["predict"]
questions.transformer_on_match()

# %% [markdown] slideshow={"slide_type": "slide"}
# ### The results on Tree-NeighborsMatch

# %% tags=["fold", "reveal"]
# Compare the two models
table(["Model", *on_match], [["Test accuracy", *(measured(a, ".0%") for a in on_match.values())]])
claim("The Transformer scores over 70%", on_match["Transformer"] > 0.7)
claim("After the same 150 training steps, the MPNN is under 30%", on_match["MPNN"] < 0.3)

# %% [markdown] tags=["reveal"]
# The root can compare its query with every key, and read only the leaf that matches. No state has
# to hold all 8 pairs. But the Transformer never saw a link, so *this task does not need the graph*.

# %% [markdown] tags=["reveal"] slideshow={"slide_type": "skip"}
# This short run compares only how soon the two models learn, with one setting. The low score of the
# MPNN is not its limit: in the longer runs of lesson 8, GIN fitted trees of this depth.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### The marked leaf
#
# Now the mark and the value are on different nodes. We first ask what two layers of each kind can
# do without an encoding.

# %%
on_mark = {
    name: train_on_trees(BRANCHES[name], mark_task, layers=2, steps=120, seed=SEED)
    for name in ["MPNN", "Transformer", "GPS"]
}

# %% tags=["predict"]
questions.who_finds_the_mark()

# %% [markdown] slideshow={"slide_type": "slide"}
# ### The results on the marked leaf

# %% tags=["fold", "reveal"]
# Compare the three models
found = {name: run.test for name, run in on_mark.items()}
table(["Model", *found], [["Test accuracy", *(measured(a, ".0%") for a in found.values())]])
claim("GPS scores over 80%", found["GPS"] > 0.8)
claim("The other two stay under 20%", max(found["MPNN"], found["Transformer"]) < 0.2)

# %% [markdown] tags=["reveal"]
# - The MPNN under-reaches: the values are 4 hops away.
# - The Transformer sees one mark and the same 8 values in every test tree. So it can only guess.
# - GPS can pass the mark along one link in its first layer. In its second layer, the root can
#   attend to the node that received the mark.

# %% [markdown] tags=["reveal"] slideshow={"slide_type": "skip"}
# There are 512 test trees, so a guess can score a few percentage points more or less than 12.5%.

# %% [markdown] tags=["reveal"] slideshow={"slide_type": "slide"}
# ## Which model is the best?
#
# The last table cannot tell us. The MPNN had too few layers and the Transformer had no encoding, so
# neither could succeed. A fair comparison tunes every model on the same eight settings:
#
# - The model has 2 or 4 layers, and one of two learning rates.
# - It gets no encoding, or the Laplacian encoding with 8 waves.
# - Each setting gets 600 training steps, and we choose the best on validation trees. Only then do
#   we look at the test trees.

# %% [markdown] tags=["reveal"] slideshow={"slide_type": "slide"}
# ### Two more models
#
# We add the Transformer with a distance bias. We also add a control for GPS, in which a virtual
# node (lesson 8) replaces the attention. The virtual node also reaches every node, but it sends
# all of them the same message.

# %% tags=["fold"]
# Show the branch
show_source(VirtualNode)

# %% [markdown] slideshow={"slide_type": "slide"}
# ### The same tuning for all

# %% tags=["predict"]
questions.after_tuning()

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Test accuracy after tuning

# %% tags=["fold", "reveal"]
# Show the recorded runs
tuned = recorded(experiments, "equal-tuning")
rows, chosen = [], {}
for name, outcome in tuned.items():
    chosen[name] = [trial["setting"] for trial in outcome.trials]
    layers, waves, _ = (", ".join(map(str, each)) for each in zip(*chosen[name], strict=True))
    rows.append([name, ", ".join(f"{a:.0%}" for a in outcome.scores), layers, waves])
table(["Model", "Test accuracy on three seeds", "Chosen layers", "Chosen waves"], rows)
claim("Every model scores over 95%", all(min(o.scores) > 0.95 for o in tuned.values()))
claim("The MPNN chooses 4 layers and no encoding", all(s[:2] == [4, 0] for s in chosen["MPNN"]))
claim("The Transformer chooses the encoding", all(s[1] == 8 for s in chosen["Transformer"]))
others = [s for name in chosen if name not in ("MPNN", "Transformer") for s in chosen[name]]
claim("The other three choose 2 layers and no encoding", all(s[:2] == [2, 0] for s in others))

# %% [markdown] tags=["reveal"] slideshow={"slide_type": "skip"}
# These runs are recorded, by `mpnn-course reproduce equal-tuning`. When settings score equally, we
# choose the one with fewer layers, and then the one without an encoding (0 waves).
#
# All five models solve the task, so none is more accurate here. They differ in what they need. The
# MPNN needs one layer for each hop. The Transformer needs the encoding, which is its only
# information about the links. The other three succeed with 2 layers and no encoding. One of them is
# the MPNN with a virtual node, so this task does not need attention, even with 2 layers.
#
# All our trees have one shape, and get the same waves, scaled so that their entries are about as
# large as the features. So the Transformer can remember which positions are linked. On graphs of
# many shapes, its task is harder.

# %% [markdown] tags=["reveal"] slideshow={"slide_type": "slide"}
# ### The answers before and after tuning

# %% tags=["fold", "reveal"]
# Explore the answers of the trained networks
mark_explorer(on_mark, tuned)

# %% [markdown] tags=["reveal"] slideshow={"slide_type": "slide"}
# ### Tuning on real data
#
# The Long Range Graph Benchmark is a collection of data sets. Graph Transformers were first
# reported to be clearly better than MPNNs on it. Tönshoff and others (2023) then tuned both kinds.
# On several of the data sets, the difference disappeared.
#
# When you read that a new model is better, ask whether the other models got enough layers, the
# same choice of encodings, and as much tuning.

# %% [markdown] slideshow={"slide_type": "slide"}
# ## What does global attention cost?
#
# An MPNN layer computes one message for each edge. One head of global attention computes one score
# for each ordered pair of nodes, which makes $N^2$ scores.

# %% tags=["predict"]
questions.ten_times_the_nodes()

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Messages and scores in one layer


# %% tags=["fold", "reveal"]
# Count them on circular skip link graphs
def counted(N):
    t = torch.zeros(1, N, 8)
    weights = attention.mha(t, t, t, average_attn_weights=False)[1]
    return skip_links(N, 2).num_edges(), weights.numel()


rows = [
    [f"{N:,}", f"{4 * N:,}", f"{4 * N**2:,}", f"{16 * N**2 / 1e6:,.2f} MB"]
    for N in (41, 410, 4_100, 41_000)
]
table(["Nodes of degree 4", "Messages", "Scores of 4 heads", "Their size in float32"], rows)
claim(
    "The real layers have 4N messages and 4N² scores, for N = 41 and N = 410",
    all(counted(N) == (4 * N, 4 * N**2) for N in (41, 410)),
)

# %% [markdown] tags=["reveal"]
# For a molecule, the cost is small. For a large graph, the scores take far more work than the
# messages. A virtual node needs only $2N$ more messages.

# %% [markdown] slideshow={"slide_type": "skip"}
# Some implementations compute the scores in small groups and never store them all. That saves
# memory, but all $N^2$ scores are still computed. The inputs have a cost too: a distance bias needs
# $N^2$ distances, and `eigh` takes a number of operations that grows as $N^3$.
#
# ## Build it and prove it
#
# **Exercise 4.** To use global attention on a batch of graphs of different sizes, we can treat all
# nodes as one sequence, and forbid attention between different graphs. The tensor `sizes` holds the
# number of nodes of each graph, as `graph.batch_num_nodes()` does. The nodes of the first graph
# come first. Return the square boolean matrix that is `True` where two nodes belong to different
# graphs.
#
# <details><summary>Hint</summary>
#
# First give each node the number of its graph, with `repeat_interleave`.
#
# </details>


# %% tags=["exercise"] exercise="forbidden-pairs" slideshow={"slide_type": "skip"}
def forbidden_pairs(sizes):
    # BEGIN SOLUTION
    owner = torch.arange(len(sizes)).repeat_interleave(sizes)
    return owner[:, None] != owner
    # END SOLUTION


checks.check_forbidden_pairs(forbidden_pairs)

# %% [markdown] slideshow={"slide_type": "skip"}
# **Exercise 5.** Build a whole GPS network. `MyGPS(in_dim, out_dim)` is called with a batch of
# graphs of any sizes and their features `x`. It returns `out_dim` numbers for each node.
#
# 1. Join `walk_encoding(graph, 4)` to `x`, and map the result linearly to width 16.
# 2. Run one GPS layer. Its branches are a `GINLayer` and an `nn.MultiheadAttention` with 4 heads.
#    Add the state to the output of each branch, normalise each with `nn.LayerNorm`, and add the two
#    to get $z$. Then normalise $z + \operatorname{MLP}(z)$. Build the MLP from two linear maps with
#    a ReLU between them.
# 3. End with a linear map.
#
# A node must not read the other graphs of the batch. The check tests what each node can see. It
# does not test the residual connections or the norms, so check those yourself.
#
# <details><summary>Hint</summary>
#
# `self.mha(h, h, h, attn_mask=forbidden)[0]` takes `h` of the shape (nodes, width). A boolean mask
# forbids the pairs at which it is `True`. Make it from `graph.batch_num_nodes()`.
#
# </details>


# %% tags=["exercise", "whole"] exercise="my-gps" slideshow={"slide_type": "skip"}
class MyGPS(nn.Module):
    # BEGIN SOLUTION
    def __init__(self, in_dim, out_dim):
        super().__init__()
        self.embed, self.out = nn.Linear(in_dim + 4, 16), nn.Linear(16, out_dim)
        self.gin, self.mha = GINLayer(16, 16), nn.MultiheadAttention(16, 4)
        self.mlp = nn.Sequential(nn.Linear(16, 32), nn.ReLU(), nn.Linear(32, 16))
        self.norms = nn.ModuleList(nn.LayerNorm(16) for _ in range(3))

    def forward(self, graph, x):
        sizes = graph.batch_num_nodes()
        owner = torch.arange(len(sizes)).repeat_interleave(sizes)
        h = self.embed(torch.cat([x, walk_encoding(graph, 4)], dim=1))
        near = self.gin(graph, h)
        far = self.mha(h, h, h, attn_mask=owner[:, None] != owner)[0]
        z = self.norms[0](h + near) + self.norms[1](h + far)
        return self.out(self.norms[2](z + self.mlp(z)))

    # END SOLUTION


check_gps(MyGPS)

# %% [markdown] paper="share-of-the-neighbours" slideshow={"slide_type": "skip"}
# **On paper 1.** In a graph of $N$ nodes, node $i$ has 4 neighbours, and attends to all $N$ nodes.
# Its attention score is $b$ for each neighbour, and 0 for every other node, itself included. What
# total attention weight do the neighbours get? Find the $b$ that gives them one half when $N = 40$.
# What do they get with that same $b$ when $N = 400$?

# %% [markdown] tags=["solution"] slideshow={"slide_type": "skip"}
# The exponentials are $e^b$ for 4 nodes, and 1 for the other $N - 4$. So the neighbours get
#
# $$\frac{4 e^b}{4 e^b + N - 4}$$
#
# For $N = 40$, this is one half if $4 e^b = 36$, so $b = \ln 9$. For $N = 400$, the same $b$ gives
# $36 / (36 + 396) = 1/12$. A bias that was learned on small graphs can be too weak on large ones.
# Message passing along the links does not have this problem.

# %% [markdown] paper="walks-from-waves" slideshow={"slide_type": "skip"}
# **On paper 2.** An undirected graph has the adjacency matrix $A$ and the degree matrix $D$, and
# every node has a link. Let $M = D^{-1} A$. Let $u_0, \dots, u_{N-1}$ be orthonormal eigenvectors
# of $L_\text{sym} = I - D^{-1/2} A D^{-1/2}$, with the eigenvalues $\lambda_n$. Write $u_n(i)$ for
# entry $i$ of $u_n$. Prove that
#
# $$(M^k)_{ii} = \sum_n (1 - \lambda_n)^k\, u_n(i)^2$$
#
# Why does the right side not depend on the signs of the eigenvectors, or on the basis that is
# chosen for a repeated eigenvalue?

# %% [markdown] tags=["solution"] slideshow={"slide_type": "skip"}
# Write $A_\text{sym} = I - L_\text{sym} = D^{-1/2} A D^{-1/2}$. Then
# $M = D^{-1/2} A_\text{sym} D^{1/2}$. In a power of $M$, the inner factors cancel, so
# $M^k = D^{-1/2} A_\text{sym}^k D^{1/2}$. The entry $(i, i)$ of $A_\text{sym}^k$ is divided and
# multiplied by $\sqrt{d_i}$, so $(M^k)_{ii} = (A_\text{sym}^k)_{ii}$.
#
# $A_\text{sym}$ has the eigenvectors $u_n$, with the eigenvalues $1 - \lambda_n$. So
# $A_\text{sym}^k = \sum_n (1 - \lambda_n)^k\, u_n u_n^\top$. Its entry $(i, i)$ is the sum that we
# wanted.
#
# A square does not depend on the sign. The eigenvectors of one repeated eigenvalue share the factor
# $(1 - \lambda)^k$. It multiplies the sum of their $u_n(i)^2$, which is the squared length of node
# $i$'s entries in these vectors. A change to another orthonormal basis keeps that length.

# %% [markdown] tags=["reveal"] slideshow={"slide_type": "slide"}
# ## What you learned
#
# - Global attention reaches every node in one layer, but it does not see the links.
# - The Laplacian encoding says where a node is. Its signs and its basis are ambiguous.
# - The random-walk encoding describes a node's surroundings, and has no ambiguity.
# - A distance bias puts the graph into the scores. GPS adds a branch that passes messages.
# - Encodings can tell apart graphs that 1-WL confuses, and an MPNN can use them too.
# - Global attention costs $N^2$ scores. It can save layers, and so can a virtual node. With equal
#   tuning, all five models found the value below the marked leaf.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### The end of the course
#
# You can now understand a new GNN by asking five questions.
#
# | Question | Lessons |
# |---|---|
# | Who sends to whom? | 0, 8, 14 |
# | What are the message, the aggregate and the update? | 1 to 4, 6, 9 |
# | What can it tell apart? | 5, 10 |
# | What happens with more layers, and over long distances? | 7, 8 |
# | Is it better than a simple baseline, on data that it has not seen? | 3, 11 to 14 |
#
# A good next step is to take a graph that matters to you, and to begin with lesson 11.

# %% [markdown] slideshow={"slide_type": "skip"}
# ## Practice

# %% tags=["fold"] slideshow={"slide_type": "skip"}
# Practice questions
Practice(questions.PRACTICE)

# %% [markdown] slideshow={"slide_type": "skip"}
# ## Going deeper
#
# ### A network that cannot see the signs
#
# Instead of learning to ignore the signs, a network can be built so that they have no effect. For
# any function $f$, the sum $f(u) + f(-u)$ is the same for $u$ and $-u$. **SignNet** (Lim and
# others, 2023) applies such a sum to each wave. If $f$ is a GNN, it can still see whether two
# linked nodes have the same sign. The absolute value $|u|$ loses that.

# %% slideshow={"slide_type": "skip"}
f = Network(BRANCHES["MPNN"], in_dim=1, out_dim=4, layers=2)


def sign_net(graph, U):
    return torch.cat([f(graph, u) + f(graph, -u) for u in U.split(1, dim=1)], dim=1)


# %% tags=["fold"] slideshow={"slide_type": "skip"}
# Flip one wave, and then rotate both
U = laplacian_encoding(ring, 2)
original = sign_net(ring, U)
flipped, rotated = U * torch.tensor([1, -1]), U @ torch.tensor([[0.8, 0.6], [-0.6, 0.8]])
claim("A flipped sign changes nothing", sign_net(ring, flipped).allclose(original, atol=1e-5))
claim("The output for |u| is different", not sign_net(ring, U.abs()).allclose(original, atol=1e-3))
claim("A rotation still changes it", not sign_net(ring, rotated).allclose(original, atol=1e-3))

# %% [markdown] slideshow={"slide_type": "skip"}
# ### What the random-walk encoding still confuses
#
# The two boards of lesson 10 have the same numbers of closed walks at every node, and every degree
# is 6. So all their nodes have the same random-walk encoding. They then keep equal states in every
# layer of GPS, and a distance bias cannot help, as we saw for equal features.

# %% tags=["fold"] slideshow={"slide_type": "skip"}
# Run GPS on both boards
boards = dgl.batch(pairs.shrikhande_and_rook())
gps = Network(BRANCHES["GPS"], in_dim=20, out_dim=4, layers=2)
states = gps(boards, walk_encoding(boards, 20))
claim("All 32 nodes of the two boards get the same output", states.allclose(states[0], atol=1e-4))

# %% [markdown] slideshow={"slide_type": "skip"}
# ### How the published models differ from ours
#
# - *Graphormer* also encodes the degrees, and the edge features along a shortest path. `dgl.nn` has
#   these parts as `DegreeEncoder` and `PathEncoder`, and the whole layer as `GraphormerLayer`.
# - *GPS* lets you choose the encodings, the MPNN and the attention. The word
#   "scalable" refers to approximations of attention whose cost grows only as $N$.
# - Our virtual node keeps no state from one layer to the next. The usual one does.
#
# ## Read on
#
# - Dwivedi and others, *Benchmarking Graph Neural Networks* (2023): the Laplacian encoding, and
#   its test on circular skip links.
# - Murphy and others, *Relational Pooling for Graph Representations* (2019): the skip link task.
# - Dwivedi and others, *Graph Neural Networks with Learnable Structural and Positional
#   Representations* (2022): the random-walk encoding.
# - Ying and others, *Do Transformers Really Perform Bad for Graph Representation?* (2021):
#   Graphormer.
# - Rampášek and others, *Recipe for a General, Powerful, Scalable Graph Transformer* (2022): GPS.
# - Lim and others, *Sign and Basis Invariant Networks for Spectral Graph Representation Learning*
#   (2023).
# - Tönshoff, Ritzert, Rosenbluth and Grohe, *Where Did the Gap Go? Reassessing the Long-Range Graph
#   Benchmark* (2023).
