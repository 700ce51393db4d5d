# %% [markdown] slideshow={"slide_type": "slide"}
# # 5. Injectivity
#
# **Which graphs can a GNN tell apart, and which can it never tell apart?**
#
# You need lessons 1 and 3. The main path takes about 60 minutes, and its exercises about 50 more.

# %% [markdown] slideshow={"slide_type": "skip"}
# Lesson 4 gave the node a better update. But every update sees the messages only through their
# aggregate, so we now ask what the aggregator loses.

# %% tags=["fold"] slideshow={"slide_type": "skip"}
# Imports
from itertools import product

import dgl
import dgl.function as fn
import torch
from dgl.nn import GINConv
from torch import nn

from course_lessons.injectivity import checks, experiments, figures, questions
from course_lessons.injectivity.explorers import refinement_explorer, wl_beside_network
from course_lessons.injectivity.multiset_explorer import multiset_explorer
from course_lessons.injectivity.multisets import CODES, aggregates, all_multisets, lemma_code
from course_lessons.injectivity.network_check import check_graph_network
from course_lib import load_mutag, progress, separation, wl_equivalent
from course_lib.data import adjacency, fold_split, pairs, stratified_folds
from course_lib.exercises import claim, measured, show_source, table
from course_lib.layers import GATLayer, GCNLayer, GINLayer, MessagePassing
from course_lib.layers.reducers import reduce_max, reduce_mean, reduce_sum
from course_lib.theory import wl_classes
from course_lib.training import (
    GraphClassifier,
    GraphTask,
    LayerStack,
    adam,
    normalised_gin,
    readout,
    recorded,
    seeded,
    train_graphs,
)
from course_lib.viz import Practice

SEED = 0
_ = torch.manual_seed(SEED)

# %% [markdown] slideshow={"slide_type": "slide"}
# ## What does a node receive?
#
# A node's messages have no order, but they can repeat. Such a collection is a **multiset**.

# %% tags=["fold"]
# Draw three nodes and their neighbours
figures.three_neighbourhoods()

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Different inputs need different outputs
#
# The aggregator turns a multiset into one vector, the aggregate. The update sees only this vector,
# and the node's own state.
#
# Two different multisets **collide** if they give the same aggregate. The update then cannot tell
# them apart, whatever weights it learns.
#
# A function is **injective** if different inputs always give different outputs. So an injective
# aggregator has no collisions.

# %% [markdown] slideshow={"slide_type": "skip"}
# To *tell two inputs apart* means to give them different outputs. To *confuse* them means to give
# them the same output. The colours in the picture stand for messages: neighbours of one colour send
# the same vector.
#
# Suppose that a carbon atom with one oxygen neighbour and a carbon atom with two have the same
# aggregate. More training data cannot restore that difference. In this lesson we look for a layer
# that loses nothing. We then find that even this layer confuses some graphs.

# %% [markdown] slideshow={"slide_type": "slide"}
# ## What does an aggregator forget?
#
# Let each neighbour be red, green or yellow. A *code* is a rule that gives each colour a vector. We
# start with the **one-hot** code: red is $(1, 0, 0)$, green is $(0, 1, 0)$ and yellow is
# $(0, 0, 1)$.

# %% tags=["predict"]
questions.twice_as_many()

# %% [markdown] slideshow={"slide_type": "slide"}
# ### The three aggregates

# %% tags=["reveal"]
red, green, yellow = torch.eye(3)
for m in [torch.stack([red, green]), torch.stack([red, red, green, green])]:  # a row per message
    print("sum", m.sum(0).tolist(), " mean", m.mean(0).tolist(), " max", m.amax(0).tolist())

# %% [markdown] tags=["reveal"]
# | With a one-hot code, the | keeps | and forgets |
# |---|---|---|
# | sum | the count of each colour | nothing |
# | mean | the proportions of the colours | how many neighbours there are |
# | max | the set of colours that occur | how often each occurs |

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Does the choice of code matter?
#
# Here are three other codes for the same colours.
#
# | Code | Red | Green | Yellow |
# |---|---|---|---|
# | RGB | (1, 0, 0) | (0, 1, 0) | (1, 1, 0) |
# | blend | (1, 0, 0) | (0, 1, 0) | (½, ½, 0) |
# | numbers | 1 | 2 | 3 |

# %% tags=["predict"]
questions.best_on_numbers()

# %% [markdown] slideshow={"slide_type": "slide"}
# ### All 83 multisets, under four codes

# %% tags=["fold", "reveal"]
# Count the different aggregates of each aggregator under each code
RED, GREEN, YELLOW = 0, 1, 2
reducers = {"sum": reduce_sum, "mean": reduce_mean, "max": reduce_max}
small = all_multisets(6)
distinct = {
    name: {code: separation(aggregates(reduce, CODES[code], small)).count for code in CODES}
    for name, reduce in reducers.items()
}
figures.counts_by_code(distinct)

# %% tags=["fold", "reveal"] slideshow={"slide_type": "skip"}
# Test the counts
sums, means, maxes = distinct.values()
proportions = {tuple(m.count(colour) / len(m) for colour in range(3)) for m in small}
claim(
    "One-hot: the mean has one value for each mix of proportions, and max one for each set",
    (means["one-hot"], maxes["one-hot"]) == (len(proportions), len(set(map(frozenset, small)))),
)
injective = [(name, code) for name in reducers for code in CODES if distinct[name][code] == 83]
claim("Only the one-hot sum is injective", injective == [("sum", "one-hot")])
claim(
    "On the numbers 1, 2, 3, the mean tells the most multisets apart",
    means["numbers"] > max(sums["numbers"], maxes["numbers"]),
)

# %% [markdown] tags=["reveal"] slideshow={"slide_type": "skip"}
# The sum is injective only together with a suitable code. With the code *numbers*, $\{1, 1\}$ and
# $\{2\}$ have the same sum. With *RGB*, red plus green equals one yellow, and with *blend* it
# equals two yellows. The one-hot code works because none of its vectors is a linear combination of
# the others.
#
# Forgetting can also be useful. If the topic of a paper depends only on the proportions among its
# neighbours, the mean removes exactly what does not matter.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Make your own collisions

# %% tags=["fold", "reveal"]
# Explore two multisets
multiset_explorer(reducers)

# %% [markdown] slideshow={"slide_type": "skip"}
# **Exercise 1.** Would sum, mean and max together be injective? Find two different multisets of
# numbers with the same sum, the same mean and the same max. Give each as a list.
#
# <details><summary>Hint</summary>
#
# Take three numbers in each. Keep the largest, and change the other two.
#
# </details>

# %% tags=["exercise"] exercise="collision" slideshow={"slide_type": "skip"}
one, other = [1, 3, 4], [2, 2, 4]  # SOLUTION

checks.check_collision(one, other)

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Can one number hold a whole neighbourhood?
#
# The numbers 1, 2 and 3 are too close together. So we number the colours $x = 0, 1, 2$, and use
# the code $f(x) = 10^x$. Red sends 1, green sends 10 and yellow sends 100.
#
# With at most nine neighbours, each digit of the sum counts one colour. The sum 201 means two
# yellow neighbours, no green one and one red one.
#
# The node has its own colour $c$ too. We choose a number $\varepsilon$, and add
# $(1 + \varepsilon)\, f(c)$ to the sum.

# %% tags=["fold"] slideshow={"slide_type": "skip"}
# Show the function that computes this number
show_source(lemma_code)

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Do we need $\varepsilon$?

# %% tags=["predict"]
questions.who_else_gets_11()

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Five values of $\varepsilon$
#
# A node has one of 3 colours, and one of 220 multisets of up to nine neighbours: 660 cases in all.

# %% tags=["fold", "reveal"]
# Count the different numbers for each ε
neighbourhoods = list(product([RED, GREEN, YELLOW], [(), *all_multisets(9)]))
kept_apart = {}
for name, eps in {"0": 0, "1": 1, "1/3": 1 / 3, "1/1000": 0.001, "√2": 2**0.5}.items():
    codes = [[lemma_code(own, neighbours, eps)] for own, neighbours in neighbourhoods]
    kept_apart[name] = separation(torch.tensor(codes, dtype=torch.float64)).count

table(["ε", *kept_apart], [["Different numbers, of 660", *kept_apart.values()]])
claim("With ε = 0, a green node with a red neighbour gets 11", lemma_code(GREEN, [RED], 0) == 11)
claim("ε = 0, 1 and 1/3 all give collisions", max(kept_apart[e] for e in ["0", "1", "1/3"]) < 660)
claim("ε = 1/1000 and ε = √2 give none", kept_apart["√2"] == kept_apart["1/1000"] == 660)

# %% [markdown] tags=["reveal"] slideshow={"slide_type": "slide"}
# ### The sum lemma
#
# Suppose that the possible colours can be numbered $0, 1, 2, \dots$, and that the size of the
# multisets $S$ has a limit. Then there is a code $f$ such that, for every irrational $\varepsilon$:
#
# 1. The number $z(c, S) = (1 + \varepsilon)\, f(c) + \sum_{x \in S} f(x)$ is injective in the pair
#    $(c, S)$.
# 2. *Every* function $g$ of the pair can be written as $g(c, S) = \varphi\big(z(c, S)\big)$, for
#    some function $\varphi$.
#
# The first half says that the sum loses nothing. The second says that one function after the sum
# can compute anything that a layer could compute.

# %% [markdown] tags=["reveal"] slideshow={"slide_type": "slide"}
# ### Proof
#
# *First half.* Take $f(x) = b^x$, with an integer $b$ above that limit. Suppose that
# $z(c, S) = z(c', S')$. Move the terms with $\varepsilon$ to the left, and all others to the right:
#
# $$\varepsilon\,\big(f(c) - f(c')\big) = \text{an integer}$$
#
# If $f(c) \neq f(c')$, then $\varepsilon$ is a ratio of integers, and an irrational number is not.
# So $c = c'$. The sums over $S$ and $S'$ are then equal, and their digits in base $b$ show that
# $S = S'$.
#
# *Second half.* Each value of $z$ comes from only one pair $(c, S)$. Define $\varphi$ at that value
# to be $g(c, S)$. ∎

# %% [markdown] tags=["reveal"] slideshow={"slide_type": "skip"}
# The first half reads the digits as we did for 201: no colour occurs $b$ times or more, so digit
# $x$ in base $b$ is exactly the count of colour $x$.
#
# This is Corollary 6 of Xu and others (2019). Some rational values of $\varepsilon$ work too, as
# the table showed. The lemma says that a good code exists. It does not say that training finds it.

# %% [markdown] slideshow={"slide_type": "skip"}
# **Exercise 2.** An injective function can be undone, which is the idea of the second half. Given
# `code = lemma_code(own, neighbours, 0.001)`, return `own` and a list of how many neighbours are
# red, green and yellow. For 211.01, the result is `(1, [1, 0, 2])`.
#
# <details><summary>Hint</summary>
#
# The part after the decimal point is $\varepsilon f(c)$. Use `round`, since floats are not exact.
# The whole part is $f(c) + \sum f(x)$.
#
# </details>


# %% tags=["exercise"] exercise="decode" slideshow={"slide_type": "skip"}
def decode(code):
    # BEGIN SOLUTION
    f_own = round(code % 1 * 1000)
    total = int(code) - f_own
    return [1, 10, 100].index(f_own), [total % 10, total // 10 % 10, total // 100]
    # END SOLUTION


checks.check_decode(decode)

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Which layer follows from the lemma?
#
# We do not know $f$ and $\varphi$ in advance, so we learn them. The **universal approximation
# theorem** says that an MLP with enough hidden units can come as close as we like to any continuous
# function on a closed, bounded region. A *hidden unit* is one entry of the vector between an MLP's
# two linear maps.
#
# One layer ends with $\varphi$ and the next begins with $f$, so one MLP can learn both. The result
# is the *graph isomorphism network*, or **GIN**:
#
# $$h_i' = \operatorname{MLP}\Big((1 + \varepsilon)\, h_i + \sum_{j \in N(i)} h_j\Big)$$

# %% [markdown] slideshow={"slide_type": "skip"}
# The formula shows no $f$, because each state $h_j$ is already a code: the MLP of the layer before
# has made it.
#
# Our $f$ and $\varphi$ matter only at finitely many points, and some continuous function passes
# through any such points. So the theorem applies.
#
# A linear map would not be enough. If $f(x) = wx$, then $f(1) + f(3) = 4w = f(2) + f(2)$ for every
# weight $w$. One hidden unit removes this collision: with $f(x) = \operatorname{ReLU}(x - 2)$, the
# two sums are 1 and 0.
#
# The first layer has no $f$ before its sum. So its inputs must already be a good code, such as
# one-hot vectors. The common choice $\varepsilon = 0$ is called GIN-0. It is simpler, but the lemma
# does not cover it.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### GIN in plain DGL


# %%
class PlainGIN(nn.Module):
    def __init__(self, in_dim, out_dim, eps=0.0):
        super().__init__()
        self.eps = eps
        self.mlp = nn.Sequential(nn.Linear(in_dim, out_dim), nn.ReLU(), nn.Linear(out_dim, out_dim))

    def forward(self, graph, h):
        graph = graph.local_var()  # what we store here does not reach the caller's graph
        graph.ndata["h"] = h
        graph.update_all(fn.copy_u("h", "m"), fn.sum("m", "agg"))
        return self.mlp((1 + self.eps) * h + graph.ndata["agg"])


# %% [markdown] slideshow={"slide_type": "slide"}
# ### A worked example
#
# Node 0 is green, and has two yellow neighbours and a red one. With $\varepsilon = 0.001$ and no
# MLP, it gets $1.001 \cdot 10 + 100 + 100 + 1 = 211.01$.

# %%
star = dgl.graph(([1, 2, 3], [0, 0, 0]))
f = torch.tensor([[10.0], [100.0], [100.0], [1.0]])  # the codes of the four nodes

bare = PlainGIN(1, 1, eps=0.001)
bare.mlp = nn.Identity()
print(f"{bare(star, f)[0, 0]:.2f}")

# %% [markdown] slideshow={"slide_type": "slide"}
# ### The same layer in the course's library

# %% tags=["fold"] excerpt=["self.mlp", "def message", "def reduce", "def update"]
# Show the library's layer
show_source(GINLayer)

# %% [markdown] slideshow={"slide_type": "slide"}
# ### The same layer in DGL and PyG
#
# DGL and PyG both call it `GINConv`. It takes the MLP itself as its argument, and no widths.
# It needs no self-loops. If you add them, each node's own state gets the weight $2 + \varepsilon$.

# %%
plain = PlainGIN(3, 8, eps=0.5)
ours = GINLayer(3, 8, eps=0.5)
ours.mlp = plain.mlp
theirs = GINConv(plain.mlp, "sum", init_eps=0.5)  # without its first argument, it has no MLP

# %% tags=["fold"]
# Compare the three layers
h = torch.randn(4, 3)
formula = plain.mlp(1.5 * h + adjacency(star) @ h)
claim(
    "All three layers give MLP((1 + ε) H + A H)",
    all(torch.allclose(layer(star, h), formula, atol=1e-5) for layer in (plain, ours, theirs)),
)
claim(
    "With self-loops, GINConv adds each node's own state once more",
    theirs(star.add_self_loop(), h).allclose(plain.mlp(2.5 * h + adjacency(star) @ h), atol=1e-5),
)

# %% [markdown] slideshow={"slide_type": "skip"}
# **Exercise 3.** Let training choose $\varepsilon$, as `GINConv(..., learn_eps=True)` does. The
# base class `MessagePassing` already copies the states and sums them. Keep $\varepsilon$ in
# `self.eps`, start it at 0, and write the update.
#
# <details><summary>Hint</summary>
#
# An optimiser changes only tensors that are wrapped in `nn.Parameter`. The sum is in
# `nodes.data["agg"]`.
#
# </details>


# %% tags=["exercise"] exercise="learned-eps" slideshow={"slide_type": "skip"}
class LearnedEpsGIN(MessagePassing):
    def __init__(self, in_dim, out_dim):
        super().__init__()
        self.mlp = nn.Sequential(nn.Linear(in_dim, out_dim), nn.Tanh(), nn.Linear(out_dim, out_dim))
        self.eps = nn.Parameter(torch.zeros(()))  # SOLUTION

    def update(self, nodes):
        # BEGIN SOLUTION
        return {"h": self.mlp((1 + self.eps) * nodes.data["h"] + nodes.data["agg"])}
        # END SOLUTION


checks.check_learned_eps(LearnedEpsGIN)

# %% [markdown] slideshow={"slide_type": "slide"}
# ## How does a whole graph get one vector?
#
# A **batch of graphs** joins several graphs into one large graph, with no edges between them. No
# message passes from one to another, so one call of a layer computes the states of all the graphs.

# %% tags=["fold"]
# Draw a batch of two graphs
hexagon, two_triangles = pairs.hexagon_and_triangles()
triangle = dgl.node_subgraph(two_triangles, [0, 1, 2], store_ids=False)
figures.batch_of(triangle=triangle, hexagon=hexagon)

# %% [markdown] slideshow={"slide_type": "slide"}
# ### One row for each graph
#
# `dgl.batch` numbers the nodes of the second graph after those of the first. The readout of
# lesson 1 then reduces the states of each graph's nodes to one vector, the graph's embedding.
# `readout(batch, h, how)` does this with `"sum"`, `"mean"` or `"max"`.

# %%
rings = dgl.batch([triangle, hexagon])  # the two graphs of the picture
ring_states = PlainGIN(1, 8)(rings, torch.ones(9, 1))  # no features: every node starts with a 1

print("nodes in each graph:", rings.batch_num_nodes().tolist())
print(ring_states.shape, "→", readout(rings, ring_states, "sum").shape)

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Does the choice of readout matter?

# %% tags=["predict"]
questions.triangle_or_hexagon()

# %% tags=["fold", "reveal"] slideshow={"slide_type": "skip"}
# Compare the two rows of each readout
apart = [h for h in reducers if not torch.allclose(*readout(rings, ring_states, h), atol=1e-6)]
claim("All nine nodes have the same state", torch.allclose(ring_states, ring_states[0], atol=1e-6))
claim("Only the sum readout tells the two graphs apart", apart == ["sum"])

# %% [markdown] tags=["reveal"] slideshow={"slide_type": "skip"}
# The states of a graph's nodes are a multiset too, so a readout can lose information in the same
# ways as an aggregator. For this reason GIN uses the sum in both places.

# %% [markdown] slideshow={"slide_type": "slide"}
# ## What could the best possible network tell apart?
#
# An architecture *can tell two graphs apart* if some choice of its weights gives them different
# embeddings. Its **expressive power** is the set of all pairs of graphs that it can tell apart.
#
# One architecture is *more expressive* than another if it can tell apart every pair that the other
# can, and at least one more pair.

# %% [markdown] slideshow={"slide_type": "skip"}
# Isomorphic graphs (lesson 0) differ only in their numbering, so they always get the same
# embedding. The most that we could hope for is to tell all other pairs apart. To see how close
# message passing comes, we imagine a layer with no collisions at all. It needs no weights: it
# simply gives a new name to each different input. These names are called *colours*.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### The Weisfeiler–Leman test
#
# The following procedure is called **colour refinement**, or the one-dimensional Weisfeiler–Leman
# test, **1-WL**.
#
# 1. Give nodes with equal features the same colour. Without features, all have one colour.
# 2. Write down each node's *signature*: its own colour and the multiset of its neighbours' colours.
# 3. Give each different signature its own colour. Repeat from step 2 until no colour splits.
#
# If two graphs then have different numbers of nodes of some colour, they are not isomorphic.

# %% [markdown] slideshow={"slide_type": "skip"}
# Steps 2 and 3 together are one round. A colour *splits* if two nodes that had this colour now get
# different colours. To compare two graphs, we colour them together, so that a signature gets the
# same colour in both.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Two trees, round by round

# %% tags=["fold"]
# Explore colour refinement
refinement_explorer(*pairs.branched_paths())

# %% [markdown] slideshow={"slide_type": "skip"}
# After round 1, a node's colour stands for its degree. Each tree has three nodes of degree 1, two
# of degree 2 and one of degree 3, so the counts agree. In round 2, the two nodes of degree 3 get
# different colours. The one in A has two neighbours of degree 1, and the one in B has only one.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### One round, in Python


# %%
def refine(graph, colours):
    signatures = [
        (colours[i], tuple(sorted(colours[j] for j in graph.predecessors(i))))
        for i in range(graph.num_nodes())
    ]
    names = {signature: name for name, signature in enumerate(sorted(set(signatures)))}
    return [names[signature] for signature in signatures]


paths = dgl.batch(pairs.branched_paths())  # the two trees as one graph, so they share the names
round_1 = refine(paths, [0] * 12)
round_2 = refine(paths, round_1)
print("round 1:  A", sorted(round_1[:6]), " B", sorted(round_1[6:]))
print("round 2:  A", sorted(round_2[:6]), " B", sorted(round_2[6:]))

# %% [markdown] slideshow={"slide_type": "skip"}
# `colours` is a list with one integer for each node, and `graph.predecessors(i)` gives the senders
# of node `i`. Sorting their colours makes equal multisets into equal tuples. The module `pairs`
# holds the example graphs of this lesson. `refine` numbers the colours differently from the
# explorer, but it puts the same nodes together.
#
# **Exercise 4.** Max keeps only the *set* of colours. Write one round of the refinement that the
# best possible max network would do. Like `refine`, return a list with each node's new colour. The
# names of your colours do not matter, only which nodes share one.
#
# <details><summary>Hint</summary>
#
# Change the signature in `refine`. It must still ignore the order, and still hold the node's own
# colour.
#
# </details>


# %% tags=["exercise"] exercise="refine-by-set" slideshow={"slide_type": "skip"}
def refine_by_set(graph, colours):
    # BEGIN SOLUTION
    signatures = [
        (colours[i], frozenset(colours[j] for j in graph.predecessors(i)))
        for i in range(graph.num_nodes())
    ]
    return [signatures.index(signature) for signature in signatures]
    # END SOLUTION


checks.check_refine_by_set(refine_by_set)

# %% [markdown] slideshow={"slide_type": "slide"}
# ### 1-WL is an upper bound
#
# **Theorem.** Suppose that messages and updates read only node states. Then two nodes with the
# same colour after $k$ rounds have the same state after $k$ layers, whatever the weights are.
#
# *Proof*, by induction on $k$. For $k = 0$, the same colour means the same features. Now let two
# nodes have the same colour after round $k + 1$. After round $k$, they had the same colour and the
# same multiset of neighbours' colours. So after layer $k$, they had the same state and the same
# multiset of neighbours' states. Layer $k + 1$ gets equal inputs, and so gives equal outputs. ∎

# %% [markdown] slideshow={"slide_type": "slide"}
# ### GIN can reach the bound
#
# Two graphs with equal colour counts therefore have equal multisets of states, and equal readouts.
# *No such network is more expressive than 1-WL.*
#
# If every layer and the readout are injective, the same induction shows that different colours give
# different states. By the sum lemma, GIN has such weights for graphs up to any given size. *With
# enough layers, GIN is as expressive as 1-WL.*

# %% [markdown] slideshow={"slide_type": "skip"}
# So GIN is the most expressive kind of message passing network: given the same node features and
# no edge features, no other kind tells more graphs apart. This includes GCN, although its messages
# also read degrees. Round 1 finds the degrees, so $k$ GCN layers are bounded by $k + 1$ rounds.

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Does 1-WL tell all graphs apart?

# %% tags=["predict"]
questions.rounds_needed()

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Five networks with random weights
#
# To test the bound we need no training. `random_network` puts five layers in a row, with tanh
# between them. It computes in float64, so that rounding does not hide small differences.


# %%
def random_network(make_layer, in_dim=1, activation=torch.tanh):
    with seeded(SEED):
        network = LayerStack.of(make_layer, [in_dim] + [32] * 5, activation).double()
        for weights in network.parameters():
            nn.init.normal_(weights, std=0.25)
    return network.requires_grad_(False)


# %% [markdown] slideshow={"slide_type": "skip"}
# Inside `with seeded(SEED):`, the random numbers are the same on every run.
#
# The networks *mean* and *max* are GIN with only the aggregator changed. `reduce_sum`,
# `reduce_mean` and `reduce_max` are the library's three aggregators. All three networks use the
# irrational $\varepsilon = \sqrt{2} - 1$. The graph attention network (GAT), the subject of lesson
# 6, takes a weighted mean of the node itself and its neighbours.


# %% slideshow={"slide_type": "skip"}
def gin_with(reduce):
    def make_layer(in_dim, out_dim):
        layer = GINLayer(in_dim, out_dim, eps=2**0.5 - 1)
        layer.reduce = reduce
        return layer

    return make_layer


makers = {"GIN": gin_with(reduce_sum), "mean": gin_with(reduce_mean), "max": gin_with(reduce_max)}
makers |= {"GCN": GCNLayer, "GAT": GATLayer}
networks = {name: random_network(make_layer) for name, make_layer in makers.items()}

# %% [markdown] slideshow={"slide_type": "slide"}
# ### 1-WL beside a network

# %% tags=["fold", "reveal"]
# Explore colours and states
wl_beside_network(networks)

# %% [markdown] tags=["reveal"] slideshow={"slide_type": "skip"}
# The right panel has one point for each different node state, projected onto a plane. Close points
# may overlap, so read the number of different states below the panels. Try these four things:
#
# - Choose *Branched paths*, and step through the rounds. GIN's states split when the colours do.
# - Choose the network *mean*. All nodes get one state, because the mean of equal messages does not
#   depend on their number.
# - Choose *Hexagon, triangles* and GIN. One colour remains in every round. Now add a link, and
#   watch the difference spread.
# - Choose *Branched paths*, round 1 and GCN. It is one round ahead, because it reads the degrees.
#
# You can also pass your own layer and graphs:
# `wl_beside_network(random_network(GINLayer), hexagon, triangle)` is an example.

# %% [markdown] tags=["reveal"] slideshow={"slide_type": "slide"}
# ### An example from chemistry
#
# Equal colour counts do not prove that two graphs are isomorphic. These are the carbon atoms of two
# different molecules, both C₁₀H₁₈. 1-WL cannot measure the length of their *rings* (cycles).

# %% tags=["fold", "reveal"]
# Draw two molecules in their final colours
decalin, bicyclopentyl = pairs.decalin_and_bicyclopentyl()
figures.final_colours(Decalin=decalin, Bicyclopentyl=bicyclopentyl)

# %% [markdown] slideshow={"slide_type": "slide"}
# ### The embedding of a graph
#
# As in the GIN paper, we join the sum readouts of several layers. We use the first four.


# %%
def embed(network, batch, x=None, layers=4):
    x = torch.ones(batch.num_nodes(), 1) if x is None else x
    states = network.states(batch, x.double())[:layers]  # a list: one matrix for each layer
    return readout(batch, torch.cat(states, dim=1), "sum")


# %% tags=["fold", "reveal"]
# Embed both pairs with all five networks
hard = {
    "the hexagon and the triangles": [hexagon, two_triangles],
    "the two molecules": [decalin, bicyclopentyl],
}
for name, pair in hard.items():
    counts = [separation(embed(network, dgl.batch(pair))).count for network in networks.values()]
    claim(f"1-WL and all five networks confuse {name}", wl_equivalent(*pair) and max(counts) == 1)

# %% [markdown] slideshow={"slide_type": "skip"}
# **Exercise 5.** Find two *connected* graphs on six nodes that are not isomorphic, but that 1-WL
# cannot tell apart. Give each as a list of links, such as `[(0, 1), (1, 2)]`. You can search for
# them in the explorer.
#
# <details><summary>Hint</summary>
#
# Make the rings of the two molecules smaller. Or give every node three neighbours, once with
# triangles and once without.
#
# </details>

# %% tags=["exercise"] exercise="fooling-pair" slideshow={"slide_type": "skip"}
links_a = [(0, 1), (1, 2), (2, 3), (3, 4), (4, 5), (5, 0), (0, 3)]  # SOLUTION
links_b = [(0, 1), (1, 2), (2, 0), (3, 4), (4, 5), (5, 3), (0, 3)]  # SOLUTION

checks.check_fooling_pair(links_a, links_b)

# %% [markdown] slideshow={"slide_type": "slide"}
# ## How many graphs does each network tell apart?
#
# There are 1,044 graphs on seven nodes, if isomorphic graphs count as one. We embed them all.

# %% tags=["predict"]
questions.embeddings_of_a_random_gin()

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Count the different embeddings
#
# `separation(rows).count` is the number of different rows, if we ignore rounding errors.

# %%
sevens = pairs.atlas(7)  # a list of the 1,044 graphs
all_sevens = dgl.batch(sevens)
alike = {name: separation(embed(network, all_sevens)).count for name, network in networks.items()}

# %% tags=["fold", "reveal"]
# Draw the counts
wl_by_round = [wl_classes(sevens, rounds) for rounds in range(1, 6)]
wl_counts = [len(classes.unique()) for classes in wl_by_round]
wl_limit = len(wl_classes(sevens).unique())
figures.counts_by_network({"1-WL": wl_limit} | alike)

# %% [markdown] slideshow={"slide_type": "slide"}
# ### GIN and 1-WL, layer by layer

# %% tags=["fold", "reveal"]
# Compare GIN with 1-WL at each depth
gin_by_layer = [separation(embed(networks["GIN"], all_sevens, layers=k)) for k in range(1, 5)]
gin_counts = [found.count for found in gin_by_layer]
table(["Rounds or layers", 1, 2, 3, 4], [["1-WL", *wl_counts[:4]], ["GIN", *gin_counts]])
claim(
    "At each depth, GIN puts exactly the same graphs together as 1-WL",
    all(torch.equal(found.classes, wl_by_round[k]) for k, found in enumerate(gin_by_layer)),
)
isolated = {int((graph.in_degrees() == 0).sum()) for graph in sevens}
claim(
    "Mean and max have one embedding for each number of nodes without neighbours",
    alike["mean"] == alike["max"] == len(isolated) == 7,
)
claim("GAT has one embedding for all graphs", alike["GAT"] == 1)
empty_and_complete = dgl.batch([sevens[0], sevens[-1]])
claim(
    "GCN confuses the graph with no links and the graph with all links",
    separation(embed(networks["GCN"], empty_and_complete)).count == 1,
)

# %% [markdown] tags=["reveal"] slideshow={"slide_type": "skip"}
# An untrained GIN reaches the bound of 1,022. The mean or max of equal messages shows only whether
# any message arrived. So these two networks can only count the nodes without neighbours: 0, 1, 2,
# 3, 4, 5 or 7. In GAT every node also sends to itself, so even this difference is lost. GCN comes
# close to GIN because it reads the degrees. "On paper 2" below shows what it misses.
#
# This test is the hardest one for the mean, because all nodes start alike. "Going deeper" repeats
# it with features.
#
# **Exercise 6.** Build a whole network for graph tasks. `GraphNetwork(in_dim, out_dim, num_layers)`
# takes a batch and its node features, and returns `out_dim` numbers for each graph. Give it
# `num_layers` layers of width 32, each with its own weights. Choose the aggregator, the update and
# the readout so that it loses as little as possible. The check tests which graphs it tells apart.
#
# <details><summary>Hint</summary>
#
# Keep the layers in an `nn.ModuleList`. You may use the class `PlainGIN` from above, and `readout`.
# End with an `nn.Linear` that gives `out_dim` numbers.
#
# </details>


# %% tags=["exercise", "whole"] exercise="graph-network" slideshow={"slide_type": "skip"}
class GraphNetwork(nn.Module):
    def __init__(self, in_dim, out_dim, num_layers):
        super().__init__()
        # BEGIN SOLUTION
        self.layers = nn.ModuleList()
        width = in_dim
        for _ in range(num_layers):
            self.layers.append(PlainGIN(width, 32, eps=2**0.5 - 1))
            width = 32
        self.output = nn.Linear(32 * num_layers, out_dim)
        # END SOLUTION

    def forward(self, batch, x):
        # BEGIN SOLUTION
        h, readouts = x, []
        for layer in self.layers:
            h = torch.tanh(layer(batch, h))
            readouts.append(readout(batch, h, "sum"))
        return self.output(torch.cat(readouts, dim=1))
        # END SOLUTION


check_graph_network(GraphNetwork)

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Does it matter on real molecules?
#
# The MUTAG data set has 188 molecules. A molecule's label says whether it is *mutagenic*: whether
# it changes the genes of a bacterium. Nodes are atoms, and links are *bonds*. An atom's element is
# its one-hot feature.

# %% tags=["fold"]
# Draw two of the molecules
molecules, labels = load_mutag()
first, second = molecules[8], molecules[114]
figures.labelled_molecules([first, second], labels[[8, 114]])

# %% [markdown] slideshow={"slide_type": "slide"}
# ### 1-WL must start from the features
#
# These two molecules, `first` and `second`, differ in their atoms. `wl_equivalent` says whether
# 1-WL confuses two graphs. With `colours="atom"`, it starts from the elements.

# %%
print("Confused, from the links alone:", wl_equivalent(first, second))
print("Confused, with the elements:   ", wl_equivalent(first, second, colours="atom"))

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Does the bound limit us here?
#
# Molecules that 1-WL confuses get the same prediction. If their labels differ, some must be wrong.

# %% tags=["fold"]
# Find the highest accuracy that the bound allows
groups = {
    "Links": wl_classes(molecules),
    "Links and elements": wl_classes(molecules, colours="atom"),
    "Links, elements and bond types": wl_classes(molecules, colours="atom", edge_colours="bond"),
}
most_right = {
    name: sum(int(labels[group == k].bincount().max()) for k in group.unique())
    for name, group in groups.items()
}
table(
    ["1-WL reads", "Groups that it tells apart", "Most labels that can be right, of 188"],
    [(name, len(group.unique()), most_right[name]) for name, group in groups.items()],
)
claim("With the elements, the bound forces no mistake", most_right["Links and elements"] == 188)

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Test on every molecule once
#
# The bound allows a GIN to fit all 188 labels. But we want right answers for *new* molecules, and
# one small test set would give a very noisy score.
#
# In **cross-validation**, we divide the data into parts of equal size, called *folds*. Each fold is
# the test set once. We use the next fold to choose the best epoch, and train on the others.

# %% [markdown] slideshow={"slide_type": "skip"}
# The library's `GraphClassifier` is like your network of exercise 6. Its layers here are GIN-0 with
# **batch normalisation** in the MLP. That shifts and scales each column to mean 0 and variance 1
# over the nodes of the batch, so the sums do not grow from layer to layer. `train_graphs` runs the
# training loop of lesson 3, with one step of the optimiser for each batch of graphs. The first
# width is 7, because MUTAG has seven elements. `progress` only shows how far the loop has come.
#
# The *lead* of one model over another is the difference between their accuracies, in percentage
# points (lesson 3).

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Train GIN on five folds

# %%
task = GraphTask(molecules, labels)  # the 188 graphs of MUTAG, and a 0 or 1 for each
folds = stratified_folds(labels, 5, SEED)  # each fold has the same share of mutagenic molecules
scores = torch.zeros(5)
for fold in progress(range(5), "folds"):
    with seeded(SEED + fold):
        model = GraphClassifier(normalised_gin, widths=[7, 32, 32, 32], num_classes=2)
        split = fold_split(folds, fold)  # the molecules to train, validate and test on
        run = train_graphs(model, task, split, adam(model, 0.01), epochs=30, batch_size=64)
    scores[fold] = run.test_accuracy

# %% tags=["fold"]
# Show the scores
accuracies = [measured(score, ".1%") for score in [*scores, scores.mean()]]
table(["Fold", 1, 2, 3, 4, 5, "Mean"], [["Test accuracy", *accuracies]])
claim(
    "GIN is over 5 points above always answering 'mutagenic', which gives 66.5%",
    scores.mean() > labels.float().mean() + 0.05,
)

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Three less expressive models
#
# We compare GIN with the same network using mean or max, and with a linear model that knows only
# how many atoms of each element there are.

# %% tags=["predict"]
questions.gin_or_atom_counts()

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Recorded runs, on ten folds

# %% tags=["fold", "reveal"]
# Draw the comparison
outcomes = recorded(experiments, "gin-mutag")
by_fold = experiments.fold_accuracies(outcomes)
leads = experiments.leads_of_gin(outcomes)
figures.comparison(by_fold, leads)

# %% tags=["fold", "reveal"] slideshow={"slide_type": "skip"}
# Test the comparison
claim("GIN and the linear model are within 5 points", abs(leads["atom counts"][0]) < 0.05)
clear = [name for name, (lead, margin) in leads.items() if abs(lead) > margin]
claim("Only the interval for the mean network excludes zero", clear == ["mean"])
longer = outcomes["Mean, 250 epochs"]
lead, margin = experiments.paired_lead(by_fold["GIN"], longer.scores)
print(f"With 250 epochs, the mean scores {longer.mean:.1%}.")
print(f"GIN leads by {100 * lead:.1f} ± {100 * margin:.1f} points.")
claim("That interval includes zero", abs(lead) < margin)
claim("Mean and max score below the linear model", min(leads, key=leads.get) == "atom counts")

# %% [markdown] tags=["reveal"] slideshow={"slide_type": "skip"}
# The three networks have four layers and train for 100 epochs. That takes minutes, so their scores
# are recorded, by `mpnn-course reproduce gin-mutag`. The linear model is trained until its loss
# stops falling. The GIN paper reports 89.4%, but without a separate test set. "Going deeper"
# compares the two.
#
# A fold has about 19 molecules, so one molecule changes its score by 5 points. In the right panel
# we subtract the scores fold by fold. The **standard error** of the mean of $n$ such differences is
# their standard deviation divided by $\sqrt{n}$. For $n = 10$, the mean $\pm\, 2.26$ standard
# errors is a *95% interval*: it holds the values of the true lead that agree with the data. If it
# includes zero, the data do not show which model is better. Our intervals are somewhat too narrow,
# because the folds share most of their training molecules.

# %% [markdown] tags=["reveal"] slideshow={"slide_type": "slide"}
# ### What the comparison shows
#
# GIN's lead over the mean network is no longer clear when that trains for longer. So the sum may be
# better, but *these runs do not show it*. They do not even show that GIN is better than a model
# that sees no bonds. The mean and max networks also get the atom counts, because their readout sums
# the input features too. Yet they score below that model.
#
# Expressive power says what a network can tell apart with the best weights. It does not say which
# weights training finds from 150 examples, or how well they work on new graphs.

# %% [markdown] paper="refine-by-hand" slideshow={"slide_type": "skip"}
# **On paper 1.** Graph A is the path 0–1–2–3–4. Graph B is the triangle 0–1–2 together with a
# separate link 3–4. All nodes start alike. Run 1-WL by hand. In which round does it first tell A
# from B? How many GIN layers are needed for that?

# %% [markdown] tags=["solution"] slideshow={"slide_type": "skip"}
# Round 1 colours the nodes by degree. Call degree 1 colour $a$, and degree 2 colour $b$. Each graph
# has two nodes of colour $a$ and three of colour $b$, so the counts agree. Round 2 finds these
# signatures:
#
# | Signature | Nodes in A | Nodes in B |
# |---|---|---|
# | $a$, $\{b\}$ | 0, 4 | none |
# | $a$, $\{a\}$ | none | 3, 4 |
# | $b$, $\{a, b\}$ | 1, 3 | none |
# | $b$, $\{b, b\}$ | 2 | 0, 1, 2 |
#
# The counts differ in round 2. One GIN layer sees no more than one round of 1-WL, so it cannot tell
# the graphs apart. Two layers can, with suitable weights.

# %% [markdown] paper="regular-graphs" slideshow={"slide_type": "skip"}
# **On paper 2.** A graph is *$d$-regular* if every node has degree $d$. Take two graphs with $N$
# nodes each, and let all nodes start with the same state.
#
# 1. Prove that 1-WL never tells them apart if both are $d$-regular.
# 2. Prove that a GCN, $h_i' = \sigma\big(W \sum_j \hat A_{ij} h_j\big)$, does not tell them apart
#    even if one is $d$-regular and the other is $e$-regular, with $d \neq e$. What follows for the
#    expressive power of GCN and GIN?

# %% [markdown] tags=["solution"] slideshow={"slide_type": "skip"}
# 1. We show by induction that all $2N$ nodes have one colour after every round. At the start, they
#    do. If all have the colour $c$, then every signature is $c$ with $d$ copies of $c$, so all get
#    the same new colour. Both graphs therefore always have $N$ nodes of that colour.
# 2. In a $d$-regular graph, row $i$ of $\hat A$ has $d + 1$ entries that are not zero. Each is
#    $1 / \sqrt{(d + 1)(d + 1)}$, so the row adds up to 1. If all nodes have the state $h$, the new
#    state is $\sigma(W h)$ at every node, and this does not depend on $d$. By induction, all nodes
#    of both graphs have the same state after every layer, so the readouts are equal.
#
# 1-WL tells this second pair apart in round 1, and so GIN can too. GIN can also tell apart every
# pair that GCN can, because 1-WL bounds GCN. So GIN is more expressive than GCN.

# %% [markdown] tags=["reveal"] slideshow={"slide_type": "slide"}
# ## What you learned
#
# - With a one-hot code, the sum keeps counts, the mean keeps proportions and max keeps the set.
# - With a suitable code and $\varepsilon$, a sum is injective. GIN learns the code with an MLP.
# - A batch is one large graph, and the readout gives one row for each of its graphs.
# - 1-WL bounds the expressive power of message passing, and GIN can reach that bound.
# - 1-WL confuses a hexagon with two triangles. Lesson 10 goes beyond it.
# - A more expressive model is not always more accurate.
#
# In lesson 6, the features decide how much weight each neighbour gets.

# %% [markdown] slideshow={"slide_type": "skip"}
# ## Practice

# %% tags=["fold"] slideshow={"slide_type": "skip"}
# Practice questions
Practice(questions.PRACTICE)

# %% [markdown] slideshow={"slide_type": "skip"}
# ## Going deeper
#
# ### Continuous features, and PNA
#
# The sum lemma needs colours that can be numbered. A feature such as a temperature can be any real
# number. A multiset of $n$ real numbers can then change in $n$ independent directions, and a
# continuous function cannot map it injectively to fewer than $n$ numbers. So no fixed list of
# continuous aggregators is enough for every degree, but each further aggregator can remove
# collisions.
#
# *Principal neighbourhood aggregation* (**PNA**) uses four: the mean, min, max and standard
# deviation. It also multiplies and divides them by a factor that grows with $\ln(d_i + 1)$, so that
# the update can see the degree. DGL and PyG call the layer `PNAConv`.


# %% slideshow={"slide_type": "skip"}
def four_aggregates(*numbers):
    m = torch.tensor(numbers, dtype=torch.float64)
    return torch.stack([m.mean(), m.min(), m.max(), m.std(correction=0)])


# %% tags=["fold"] slideshow={"slide_type": "skip"}
# Try them on two pairs of multisets
examples = [(0, 3, 3, 6), (0, 1, 5, 6), (0, 1, 5, 6, 8), (0, 2, 3, 7, 8)]
fours = torch.stack([four_aggregates(*numbers) for numbers in examples])
table(
    ["Multiset", "Mean", "Min", "Max", "Standard deviation"],
    [(str(list(m)), *(f"{x:.3g}" for x in row)) for m, row in zip(examples, fours, strict=True)],
)
claim(
    "Only the standard deviation tells the first two apart",
    fours[0].isclose(fours[1]).tolist() == [True, True, True, False],
)
claim(
    "The last two have five numbers each, and collide under all four", fours[2].allclose(fours[3])
)

# %% [markdown] slideshow={"slide_type": "skip"}
# ### The aggregator matters most when the features are poor
#
# We embed the seven-node graphs again, but now each node starts with its degree as a one-hot
# feature. A mean times the degree is the sum, so the mean no longer loses anything.

# %% slideshow={"slide_type": "skip"}
degrees = torch.eye(7)[all_sevens.in_degrees()]
told = {
    name: separation(embed(random_network(make_layer, in_dim=7), all_sevens, degrees)).count
    for name, make_layer in makers.items()
}

# %% tags=["fold"] slideshow={"slide_type": "skip"}
# Compare the two starts
table(["Nodes start", *makers], [["alike", *alike.values()], ["with degrees", *told.values()]])
claim("No network passes the 1,022 of 1-WL", max(told.values()) <= wl_limit == 1022)
claim(
    "With degrees, the mean reaches it, and this max network does not",
    told["max"] < told["mean"] == 1022,
)

# %% [markdown] slideshow={"slide_type": "skip"}
# ### GCN is one round ahead
#
# GCN's message $h_j / \sqrt{\tilde d_i \tilde d_j}$ reads the degree of the sender, which is not
# part of its state. So the theorem applies to GCN only if we count the degrees as features, and
# they are the result of round 1.

# %% tags=["fold"] slideshow={"slide_type": "skip"}
# Count GCN's embeddings at each depth
gcn_counts = [separation(embed(networks["GCN"], all_sevens, layers=k)).count for k in range(1, 5)]
table(
    ["k", 1, 2, 3, 4],
    [
        ["1-WL, k rounds", *wl_counts[:4]],
        ["GCN, k layers", *gcn_counts],
        ["1-WL, k + 1 rounds", *wl_counts[1:]],
    ],
)
claim("One GCN layer tells more graphs apart than one round", gcn_counts[0] > wl_counts[0])
claim("k layers never pass k + 1 rounds", all(gcn_counts[k] <= wl_counts[k + 1] for k in range(4)))

# %% [markdown] slideshow={"slide_type": "skip"}
# ### A sum does not make every GIN injective
#
# With ReLU in place of tanh, a random GIN tells fewer graphs apart. ReLU is linear on each side
# of zero. If all inputs of a unit lie on one side, the unit is a linear code, and $1 + 3$ collides
# with $2 + 2$ again.
#
# If that is the cause, it should help to centre the inputs of each unit on zero. Batch
# normalisation does this, so it is our control.

# %% tags=["fold"] slideshow={"slide_type": "skip"}
# Count the embeddings of GIN-0 with tanh and with ReLU
with_relu = {
    name: separation(embed(random_network(make_layer, activation=torch.relu), all_sevens)).count
    for name, make_layer in {"ReLU": GINLayer, "ReLU, normalised": normalised_gin}.items()
}
with_tanh = separation(embed(random_network(GINLayer), all_sevens)).count
table(["GIN-0 with", "tanh", *with_relu], [["Embeddings", with_tanh, *with_relu.values()]])
claim("GIN-0 reaches 1,022 with tanh, but not with ReLU", with_relu["ReLU"] < with_tanh == 1022)
claim(
    "Batch normalisation helps, and comes within 10 of it",
    with_relu["ReLU, normalised"] > max(with_relu["ReLU"], 1012),
)

# %% [markdown] slideshow={"slide_type": "skip"}
# ### When are two embeddings the same?
#
# Sums that are taken in another order differ in their last digits. `separation` treats a distance
# as zero if it is below $10^{-12}$ times the length of the longest embedding. That is safe only if
# no distance lies near this limit, so we look at the distances for GIN with tanh.

# %% tags=["fold"] slideshow={"slide_type": "skip"}
# Find the distances on both sides of the limit
noise, gap = gin_by_layer[3].noise, gin_by_layer[3].gap
print("Largest distance counted as zero:", measured(noise, ".1e"))
print("Smallest other distance:         ", measured(gap, ".1e"))
claim("Any limit from 1e-14 to 1e-9 gives the same groups", noise < 1e-14 and gap > 1e-9)

# %% [markdown] slideshow={"slide_type": "skip"}
# ### How to read a published score
#
# The GIN paper reports 89.4 ± 5.6% on MUTAG. It uses no separate test set. It trains on nine folds,
# scores the tenth after every epoch, averages these ten curves, and reports the highest point. The
# same molecules therefore choose the epoch and give the score.
#
# For this section, we recorded further runs that follow this rule. As a control, we let the *other*
# nine curves choose the epoch for each fold.

# %% tags=["fold"] slideshow={"slide_type": "skip"}
# Draw the mean curve
by_rule = outcomes["GIN-0, the paper's rule"]
curves = torch.tensor([trial["curve"] for trial in by_rule.trials])
by_others = torch.tensor(experiments.at_epoch_of_others(by_rule.trials)).mean()
figures.best_epoch(curves.mean(dim=0), float(by_others), experiments.PUBLISHED)

# %% tags=["fold"] slideshow={"slide_type": "skip"}
# Test the scores
claim(
    "By the paper's rule, our mean lies in the 95% interval of theirs, 89.4 ± 4.0", by_rule.in_band
)
claim(
    "When the other folds choose the epoch, it is lower, here by under 1 point",
    0.001 < by_rule.mean - by_others < 0.01,
)
short, fitted = outcomes["Atom counts, stopped too early"].mean, by_fold["atom counts"].mean()
print(f"Atom counts: {short:.1%} with the training of GIN, {fitted:.1%} when trained fully")
claim("The short training costs the linear model over 5 points", fitted > short + 0.05)

# %% [markdown] slideshow={"slide_type": "skip"}
# The highest point of a noisy curve is too optimistic, by an amount that changes from run to run.
# Here it is small.
#
# The 5.6 in the published score is the standard deviation of single folds. The mean of ten folds is
# more certain: its 95% interval is $\pm\, 2.26 \cdot 5.6 / \sqrt{10} = \pm\, 4.0$ points. Our
# result lies in this interval. That is only weak evidence of agreement, because the score of the
# linear model lies in it too.
#
# A baseline also needs fair training. With GIN's optimiser and 100 epochs, the linear model scores
# much lower than when we train it until its loss stops falling. Stopping it early would make GIN
# look better than it is.
#
# [The recorded results](docs/results.md#gin-mutag) give all settings.

# %% [markdown] slideshow={"slide_type": "skip"}
# ## Read on
#
# - Xu, Hu, Leskovec and Jegelka, *How Powerful are Graph Neural Networks?* (2019): the sum lemma,
#   the bound and GIN.
# - Morris and others, *Weisfeiler and Leman Go Neural* (2019): the same bound, and networks beyond
#   it.
# - Corso, Cavalleri, Beaini, Liò and Veličković, *Principal Neighbourhood Aggregation for Graph
#   Nets* (2020): continuous features.
# - Errica, Podda, Bacciu and Micheli, *A Fair Comparison of Graph Neural Networks for Graph
#   Classification* (2020): proper splits, and baselines that ignore the edges.
