# %% [markdown] slideshow={"slide_type": "slide"}
# # 6. Attention
#
# **Which neighbours matter?**
#
# A mean treats all neighbours alike, and a GCN weighs them by their degrees. In this lesson the
# *features* set the weights. We find what such a layer can do and what it cannot do, and then we
# build a Transformer from it.
#
# You need lessons 1, 3 and 5. The main path takes about 60 minutes, and its exercises about 45
# more.

# %% tags=["fold"] slideshow={"slide_type": "skip"}
# Imports
import dgl
import dgl.function as fn
import networkx as nx
import torch
import torch.nn.functional as F
from dgl.nn import GATConv, GATv2Conv, GlobalAttentionPooling
from torch import nn

from course_lessons.attention import checks, experiments, explorers, figures, questions
from course_lessons.attention.lookup import (
    LookupModel,
    asker_accuracy,
    constructed_gat,
    train_askers,
)
from course_lessons.attention.tasks import dictionaries, five_people, flagged_stars, one_way_paths
from course_lib import load_cora, train_gat
from course_lib.data import adjacency, to_dgl, undirected
from course_lib.exercises import claim, measured, show_source, table
from course_lib.layers import GATLayer, GCNLayer, GGNNLayer, GINLayer, MessagePassing
from course_lib.layers.gatv2 import GATv2Layer
from course_lib.layers.tracing import trace, trace_all
from course_lib.theory import attention_matrix, normalised_entropy
from course_lib.training import LayerStack, NodeLinear, recorded, seeded
from course_lib.viz import Practice

SEED = 0
torch.manual_seed(SEED)
torch.set_printoptions(precision=2, sci_mode=False)

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Where does attention come from?
#
# A network translates English into French, one word at a time. For each French word, it needs
# only a few of the English words, and they are not always at the same position.

# %% tags=["fold"]
# Draw an illustration of attention in translation
figures.translation()

# %% [markdown] slideshow={"slide_type": "skip"}
# We chose the numbers in this picture to show the idea. No trained network produced them. French
# puts *noir* (black) after *chat* (cat), so two thick arrows cross. The word *le* also reads
# *cat*, because the French word for "the" depends on the noun.
#
# Early translation networks compressed the whole English sentence into one vector of fixed length.
# Bahdanau, Cho and Bengio (2015) kept one vector for each English word. For each French word, their
# network computes new weights with a small MLP, and takes a weighted sum of those vectors. It
# learns to compute the weights from example translations alone. A weighted sum whose weights are
# computed from the data is called **attention**.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### The three steps of attention
#
# The receiver $i$ has a **query** $q_i$, which says what it looks for. Each sender $j$ has a
# **key** $k_j$, which says what it is, and a **value** $v_j$, which is what it sends.
#
# 1. Give each sender an **attention score**: $s_{ij} = q_i \cdot k_j / \sqrt{c}$, where $c$ is the
#    number of entries in a key.
# 2. Turn the scores into **attention weights** with the softmax:
#    $\alpha_{ij} = \exp(s_{ij}) \,/\, \sum_l \exp(s_{il})$.
# 3. Take the weighted sum of the values: $a_i = \sum_j \alpha_{ij}\, v_j$.

# %% [markdown] slideshow={"slide_type": "skip"}
# The index $l$ runs over all senders of $i$. For example, take the scores 0, 0 and 2. Their
# exponentials are 1, 1 and 7.39, which add up to 9.39. So the weights are 0.11, 0.11 and 0.79. The
# weights are always positive, and before rounding their sum is 1. Dividing by $\sqrt{c}$ keeps the
# scores from growing with the number of entries.
#
# In this lesson, a *weight* is an attention weight $\alpha_{ij}$, which is computed again for every
# input. The numbers that training changes are called *parameters*.
#
# In **self-attention**, the words of one sentence are both the receivers and the senders. A network
# learns $q$, $k$ and $v$ as linear maps of the words' states. Here we set them ourselves, so that
# you can follow every number.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Self-attention in one sentence
#
# A key is the word's kind: article, noun or verb. Nouns look for a verb, and the others for a noun.

# %%
words = ["the", "cat", "saw", "a", "dog"]
article, noun, verb = torch.eye(3)
K = torch.stack([article, noun, verb, article, noun])  # one row for each word
Q = 6 * torch.stack([noun, verb, noun, noun, verb])  # the factor 6 makes the preference strong
V = torch.eye(5)  # each word sends its own one-hot code

alpha = (Q @ K.T / 3**0.5).softmax(dim=1)

# %% tags=["predict"]
questions.cat_or_dog()

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Several heads on one sentence
#
# One set of queries, keys and values is a **head**. **Multi-head attention** runs several heads and
# concatenates their results. Head 1 is the one that we just built. We set the other two ourselves
# too, so none of them is trained.

# %% tags=["fold", "reveal"]
# Add two heads whose keys are positions, and draw all three
place = torch.eye(5)
previous = (12 * place[[0, 0, 1, 2, 3]] @ place.T / 5**0.5).softmax(dim=1)
following = (12 * place[[1, 2, 3, 4, 4]] @ place.T / 5**0.5).softmax(dim=1)
claim("In head 1, 'the' gives equal weights to 'cat' and 'dog'", alpha[0, 1].isclose(alpha[0, 4]))
figures.heads(words, {"kind of word": alpha, "previous word": previous, "next word": following})

# %% [markdown] tags=["reveal"] slideshow={"slide_type": "skip"}
# Head 1 compares only kinds of word. Nothing tells it that *cat* stands next to *the*. In heads 2
# and 3, we made each key a code for the word's position, and each query asks for the position
# before or after. A word that has no such position asks for its own. One softmax expresses one
# preference, so a word that needs several kinds of information needs several heads. To
# *concatenate* their results means to join them into one longer vector.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Attention as message passing
#
# On a graph, node $i$ reads only its neighbours. Each message holds a score and a value, and the
# softmax runs over the edges *into* $i$.


# %%
def softmax_and_sum(nodes):
    weights = nodes.mailbox["score"].softmax(dim=1)  # dimension 1 lists the incoming edges
    return {"agg": (weights * nodes.mailbox["value"]).sum(dim=1)}


def attend(graph, q, k, v):
    def message(edges):
        score = (edges.dst["q"] * edges.src["k"]).sum(dim=-1, keepdim=True)
        return {"score": score / q.shape[-1] ** 0.5, "value": edges.src["v"]}

    graph = graph.local_var()
    graph.ndata.update({"q": q, "k": k, "v": v})
    graph.update_all(message, softmax_and_sum)
    return graph.ndata["agg"]


# %% [markdown] slideshow={"slide_type": "slide"}
# ### The graph says who may read whom
#
# A **complete graph** links every pair of nodes. We try it with self-loops, and then we try a path.


# %%
def all_pairs(n):
    return dgl.add_self_loop(to_dgl(nx.complete_graph(n)))


on_all_pairs = attend(all_pairs(5), Q, K, V)
on_a_path = attend(to_dgl(nx.path_graph(5)), Q, K, V)

# %% tags=["fold"]
# Test both results
claim(
    "On all pairs, the result equals the matrix product alpha @ V", on_all_pairs.allclose(alpha @ V)
)
claim("On the path of words, 'the' reads only 'cat'", on_a_path[0].allclose(V[1]))

# %% [markdown] slideshow={"slide_type": "skip"}
# `nx` is networkx, a library that can make many standard graphs. `to_dgl` turns such a graph into a
# DGL graph, with two edges for each link.
#
# **Exercise 1.** With a **temperature** $T$, the weights are the softmax of $s_{ij} / T$. A small
# $T$ concentrates the weight on the highest score, and a large $T$ spreads it. `scores` holds one
# number for each edge, in the order of `graph.edges()`. Return one weight for each edge, so that
# the weights into each node add up to 1. DGL has this softmax as `dgl.ops.edge_softmax`, but write
# it yourself.
#
# <details><summary>Hint</summary>
#
# Start with `src, dst = graph.edges()`. The call `torch.zeros(graph.num_nodes()).index_add(0, ids,
# x)` adds each `x[e]` into place `ids[e]`. Which ids do you need? Then index the totals with the
# same ids, to give each edge its denominator.
#
# </details>


# %% tags=["exercise"] exercise="tempered-softmax" slideshow={"slide_type": "skip"}
def tempered_softmax(graph, scores, T):
    # BEGIN SOLUTION
    _, dst = graph.edges()
    raised = (scores / T).exp()  # a library first subtracts each node's maximum, against overflow
    totals = torch.zeros(graph.num_nodes()).index_add(0, dst, raised)
    return raised / totals[dst]
    # END SOLUTION


checks.check_tempered_softmax(tempered_softmax)

# %% [markdown] slideshow={"slide_type": "slide"}
# ## How does a GAT weigh its neighbours?
#
# Here are five people. Their features `X` are age and wealth, measured from the average. Suppose
# that Ana wants advice from older friends. Her weights should then grow with the sender's age.

# %% tags=["fold"]
# Make the graph `people` and its features `X`, and draw the weights into Ana
people, X, names = five_people()
two_heads = GATLayer(2, 1, heads=2).requires_grad_(False)
two_heads.W.weight[:] = torch.eye(2)
two_heads.a_src[:], two_heads.a_dst[:] = 1.0, 1.0
figures.weights_into_first(trace(two_heads, people, X), people, names)

# %% [markdown] slideshow={"slide_type": "slide"}
# ### The graph attention network
#
# The **graph attention network** (**GAT**) sends $W h_j$ as the value. In place of queries and
# keys, it has two learned vectors, $\mathbf a_\text{dst}$ and $\mathbf a_\text{src}$:
#
# $$s_{ij} = \text{LeakyReLU}(\mathbf a_\text{dst} \cdot W h_i
#   + \mathbf a_\text{src} \cdot W h_j) \qquad
# h_i' = \sum_{j \in N(i) \cup \{i\}} \alpha_{ij}\, W h_j$$
#
# **LeakyReLU** keeps a positive number, and multiplies a negative number by 0.2. The weights
# $\alpha_{ij}$ are the softmax of the scores. As in a GCN, every node has a self-loop.

# %% [markdown] slideshow={"slide_type": "skip"}
# The bold $\mathbf a$ is a parameter, and is not the aggregate $a_i$. As in DGL, *dst* means the
# receiver and *src* the sender. $N(i) \cup \{i\}$ is the neighbours of $i$ together with $i$
# itself. The five people have names from lesson 1, but other links and features.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### A worked example
#
# In the picture, $W h$ is the age, and $\mathbf a_\text{dst} = \mathbf a_\text{src} = 1$. Ana's age
# is 0, so her score for $j$ is $\text{LeakyReLU}(0 + \text{age}_j)$.

# %% tags=["fold"]
# Compute the weights into Ana
ages = X[:4, 0]
anas_scores = F.leaky_relu(X[0, 0] + ages, 0.2)
anas_weights = anas_scores.exp() / anas_scores.exp().sum()
steps = {"age": ages, "score": anas_scores, "exp(score)": anas_scores.exp(), "weight": anas_weights}
table(["sender", *names[:4]], [(k, *(f"{v:.2f}" for v in row)) for k, row in steps.items()])
print(f"Ana's new state is the weighted sum of the ages: {anas_weights @ ages:.2f}")
claim(
    "The layer in the picture gives the same",
    two_heads(people, X)[0, 0].isclose(anas_weights @ ages),
)

# %% [markdown] slideshow={"slide_type": "slide"}
# ### One head of GAT in plain DGL


# %% excerpt=["def message", "def forward"]
class PlainGAT(nn.Module):
    def __init__(self, in_dim, out_dim):
        super().__init__()
        self.W = nn.Linear(in_dim, out_dim, bias=False)
        self.a_dst = nn.Parameter(torch.randn(out_dim, 1))
        self.a_src = nn.Parameter(torch.randn(out_dim, 1))

    def message(self, edges):
        score = edges.dst["Wh"] @ self.a_dst + edges.src["Wh"] @ self.a_src
        return {"score": F.leaky_relu(score, 0.2), "value": edges.src["Wh"]}

    def forward(self, graph, h):
        graph = dgl.add_self_loop(dgl.remove_self_loop(graph))  # a copy, with one loop per node
        graph.ndata["Wh"] = self.W(h)
        graph.update_all(self.message, softmax_and_sum)
        return graph.ndata["agg"]


# %% [markdown] slideshow={"slide_type": "slide"}
# ### The library's layer
#
# `GATLayer(in_dim, out_dim, heads)` runs several heads, each with its own $W$ and $\mathbf a$. It
# concatenates their outputs, and adds a bias.

# %% excerpt=["def score", "graph.edata[\"score\"]", "attention =", "def message"]
show_source(GATLayer.score, GATLayer.prepare, GATLayer.message, GATLayer.update)

# %% [markdown] slideshow={"slide_type": "skip"}
# All heads are computed at once. `self.W` has `heads * out_dim` outputs, and `unflatten` reshapes
# them to (nodes, heads, out_dim). `a_src` and `a_dst` have the shape (heads, out_dim). So
# multiplying entry by entry, and summing over the last axis, gives one dot product for each head.
# At the end, `flatten(1)` puts the heads side by side.
#
# This layer computes the weights before it sends the messages, with `edge_softmax`, so its
# aggregator is a plain sum. In DGL's names, `u` is an edge's sender and `v` is its receiver. So
# `u_add_v` adds the sender's number to the receiver's number on each edge. The two `dropout` calls
# do nothing unless you ask for dropout.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### The same layer in `dgl.nn`
#
# DGL calls it `GATConv`. It adds no self-loops, it refuses a node with no incoming edge, and its
# output has an extra axis for the heads. PyG's `GATConv` adds the loops and concatenates the heads.

# %% tags=["fold"]
# Give the three layers the same parameters, and compare them
with seeded(SEED):
    plain, ours, theirs = PlainGAT(2, 3), GATLayer(2, 3), GATConv(2, 3, num_heads=1)
ours.W.weight.data = theirs.fc.weight.data = plain.W.weight.data
ours.a_src.data, theirs.attn_l.data = plain.a_src.data.T, plain.a_src.data.T[None]
ours.a_dst.data, theirs.attn_r.data = plain.a_dst.data.T, plain.a_dst.data.T[None]
wanted, with_loops = plain(people, X), theirs(dgl.add_self_loop(people), X)
try:
    theirs(dgl.add_nodes(people, 1), torch.ones(6, 2))
    refused = False
except dgl.DGLError:
    refused = True
claim("GATLayer gives the same as PlainGAT", ours(people, X).allclose(wanted, atol=1e-5))
claim("GATConv does too, once we add the loops", with_loops[:, 0].allclose(wanted, atol=1e-5))
claim("Without the loops it differs", not theirs(people, X)[:, 0].allclose(wanted, atol=1e-5))
claim("Its output has the shape (nodes, heads, out_dim)", with_loops.shape == (5, 1, 3))
claim("It raises an error if a node has no incoming edge", refused)

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Two heads on the five people
#
# Head 1 scores by age, as in the worked example. Head 2 scores by wealth.

# %% tags=["predict"]
questions.dee_grows_older()

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Change one feature

# %% tags=["fold", "reveal"]
# Explore the weights
explorers.weights_explorer(two_heads, people, X, names, columns=["age", "wealth"])

# %% [markdown] tags=["reveal"] slideshow={"slide_type": "slide"}
# ### What the explorer shows
#
# The weights into a node add up to 1. So when the weight for Dee rises in head 1, all the others
# fall. Weights also have a direction: $\alpha_{ij}$ and $\alpha_{ji}$ come from the softmaxes of
# two different nodes, and they usually differ.

# %% tags=["fold", "reveal"]
# Test these statements
ANA, BO, CY, DEE, ELI = range(5)
older_dee = X.clone()
older_dee[DEE, 0] += 2
before, after = (attention_matrix(trace(two_heads, people, x)) for x in (X, older_dee))
claim("The weights into each node add up to 1", before.sum(dim=2).allclose(torch.ones(2, 5)))
claim("In head 1, the weight for Bo falls as Dee ages", after[0, ANA, BO] < before[0, ANA, BO])
claim("In head 2, no weight changes", after[1].allclose(before[1]))
claim("Ana gives Bo more weight than Bo gives Ana", before[0, ANA, BO] > before[0, BO, ANA])

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Can a node find the one neighbour that matters?
#
# A node with many neighbours is a *hub*. Ours is the centre of a star, with 12 neighbours. The
# features of each are a one-hot colour (of four) and a flag, which is 1 for exactly one of them.
# The hub must name the colour of the flagged neighbour. `train_stars` and `test_stars` are batches
# of stars.

# %% tags=["fold"]
# Make stars for training and for testing, and draw one
train_stars, test_stars = flagged_stars(256, 12, SEED), flagged_stars(1000, 12, SEED + 1000)
one_star = flagged_stars(1, 12, SEED + 2000)
figures.the_task(one_star)

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Three networks
#
# Each network is one layer of message passing, followed by a linear classifier.

# %% tags=["predict"]
questions.who_finds_the_flag()

# %% [markdown] slideshow={"slide_type": "skip"}
# As controls, we add two more layers without attention. One sums messages that an MLP makes. The
# other takes the maximum of linear messages. The class `Pooling` builds both: it replaces the
# aggregator of the base class by a built-in, and its new state is the aggregate.
#
# The MLP uses ELU, a variant of ReLU that gives $e^x - 1$ for a negative $x$. Its gradient is never
# 0, so training gets stuck less often.
#
# `train_askers` is lesson 3's training loop, with the loss taken only at the nodes that must give
# an answer. Here these are the hubs.


# %% slideshow={"slide_type": "skip"}
class Pooling(MessagePassing):
    def __init__(self, make_message, reduce):
        super().__init__()
        self.make_message, self.reduce = make_message, reduce("m", "agg")

    def prepare(self, graph, h):
        graph.ndata["h"] = self.make_message(h)


with seeded(SEED):
    mlp = nn.Sequential(nn.Linear(5, 32), nn.ELU(), nn.Linear(32, 16))
    layers = {
        "GCN": GCNLayer(5, 16),
        "GIN": GINLayer(5, 16),
        "GAT": GATLayer(5, 16),
        "sum of MLP": Pooling(mlp, fn.sum),
        "max of linear": Pooling(nn.Linear(5, 16), fn.max),
    }
    finders = {name: LayerStack([layer, NodeLinear(16, 4)]) for name, layer in layers.items()}
for model in finders.values():
    train_askers(model, [train_stars], epochs=300, lr=0.01)

# %% [markdown] slideshow={"slide_type": "slide"}
# ### The results on 1,000 new stars
#
# The grey bar is the best guess that ignores the flag: the most common colour in the star. The last
# two bars are the controls, which have no attention.

# %% tags=["fold", "reveal"]
# Test the five networks
found = {name: asker_accuracy(model, test_stars) for name, model in finders.items()}
stars = test_stars.ndata["feat"].view(1000, 13, 5)  # star, node, (four colours and the flag)
guess = stars[:, :, :4].sum(dim=1).amax(dim=1).mean().item() / 12
claim("GCN and GIN do no better than the guess", max(found["GCN"], found["GIN"]) < guess + 0.05)
claim("GAT and the two controls are over 95% right", min(list(found.values())[2:]) > 0.95)
figures.finders(guess, found, finders["GAT"], one_star)

# %% [markdown] tags=["reveal"] slideshow={"slide_type": "slide"}
# ### What explains these results?
#
# GCN and GIN add the neighbours' features first. The sum holds the count of each colour and the
# number of flags. It does not say which colour had the flag, so no training can recover that.
#
# The task needs a non-linear step that sees the flag and the colour together, *before* the messages
# are added. Attention is one such step. An MLP in the message and a maximum are two others.

# %% tags=["fold", "reveal"]
# Test the explanation
moved = stars.clone()
moved[:, 1:, 4] = moved[:, 1:, 4].roll(1, dims=1)  # pass each flag to the next neighbour
for name in ("GCN", "GIN"):
    was, now = (finders[name](test_stars, x.flatten(0, 1))[::13] for x in (stars, moved))
    claim(
        f"Moving the flag does not change {name}'s output at the hub", was.allclose(now, atol=1e-3)
    )
finding = trace(finders["GAT"], test_stars, test_stars.ndata["feat"])
from_flag = (finding.inputs[finding.src, 4] == 1) & (finding.src != finding.dst)
on_flag = finding.edge_data["attention"][from_flag].mean()
claim("GAT gives the flagged neighbour most of the weight", on_flag > 0.5)

# %% [markdown] tags=["reveal"] slideshow={"slide_type": "skip"}
# This agrees with lesson 5. There, GIN reached the expressive power of 1-WL, under the condition
# that it sums a suitable code, such as one-hot. A colour beside a flag is not such a code. A second
# GIN layer would have one, because the MLP of the first layer can make it.
#
# **Exercise 2.** A node has 101 incoming edges. One hundred of them have the score 0. What score
# does the last edge need, to get the weight 0.9? Store it in `lead`, with two decimal places.
#
# <details><summary>Hint</summary>
#
# Each of the hundred edges adds $\exp 0 = 1$ to the denominator. Solve for the score. How would
# your answer change for a million edges?
#
# </details>

# %% tags=["exercise"] exercise="lead" slideshow={"slide_type": "skip"}
lead = torch.tensor(9.0 * 100).log()  # SOLUTION

checks.check_lead(lead)

# %% [markdown] slideshow={"slide_type": "slide"}
# ## What can attention tell apart?

# %% tags=["predict"]
questions.how_many_outputs()

# %% [markdown] slideshow={"slide_type": "slide"}
# ### GAT and GIN on equal features

# %% tags=["fold", "reveal"]
# Run both layers, and colour the nodes by their outputs
kite = undirected(questions.KITE, num_nodes=6)
with seeded(SEED):
    untrained = {"GAT": GATLayer(4, 8, heads=8), "GIN": GINLayer(4, 64)}
groups = {}
for name, layer in untrained.items():
    out = layer(kite, torch.ones(6, 4))
    groups[name] = (
        ((out[:, None] - out).abs().amax(dim=2) < 1e-5).int().argmax(dim=1)
    )  # first equal
claim("GAT gives all nodes the same output", len(groups["GAT"].unique()) == 1)
claim("GIN gives one output for each degree", len(groups["GIN"].unique()) == 4)
figures.equal_outputs(kite, groups)

# %% [markdown] tags=["reveal"] slideshow={"slide_type": "slide"}
# ### The reason
#
# The weights add up to 1, so attention is a *weighted mean*. If every value is $v$, then
#
# $$\sum_j \alpha_{ij}\, v = \Big(\sum_j \alpha_{ij}\Big)\, v = v$$
#
# for all scores and any number of senders. After the layer, all nodes are equal again, so more
# layers and more training cannot help. Like lesson 5's mean, attention sees proportions, and it
# cannot count.

# %% [markdown] tags=["reveal"] slideshow={"slide_type": "skip"}
# When the features differ, the self-loop gives a GAT some information about the degree: the more
# neighbours a node has, the smaller the share of its own state. Equal features remove this effect.
#
# **Exercise 3.** Make a GAT that can count. Multiply each node's aggregate by the number of its
# messages, and then add the bias. `nodes.data["in_degree"]` holds this number, with the self-loop
# included.
#
# <details><summary>Hint</summary>
#
# Start from `GATLayer.update` above. `nodes.data["in_degree"]` has the shape (nodes, 1). Flatten
# the heads before you multiply.
#
# </details>


# %% tags=["exercise"] exercise="counting-gat" slideshow={"slide_type": "skip"}
class CountingGAT(GATLayer):
    def update(self, nodes):
        # BEGIN SOLUTION
        return {"h": nodes.data["in_degree"] * nodes.data["agg"].flatten(1) + self.bias}
        # END SOLUTION


checks.check_counting_gat(CountingGAT)

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Can two nodes prefer different neighbours?
#
# In the task *DictionaryLookup*, an *entry* node holds a letter and a number, such as B:4. A
# *query* node holds only a letter, such as B?, and must output the number for that letter. Every
# entry sends to every query.

# %% [markdown] slideshow={"slide_type": "skip"}
# Here a *query* is a node, and not the vector $q_i$ from above. Its *own entry* is the entry with
# the same letter.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### One head for three queries

# %% tags=["predict"]
questions.own_entry()

# %% [markdown] tags=["reveal"] slideshow={"slide_type": "slide"}
# ### How a GAT ranks its senders
#
# **Theorem** (Brody, Alon and Yahav). In one GAT head, if one receiver gives sender $j$ more weight
# than sender $l$, then so does every receiver that has both as senders.
#
# *Proof.* The score is made from one number for the receiver and one for the sender:
#
# $$s_{ij} = \text{LeakyReLU}(r_i + t_j) \qquad r_i = \mathbf a_\text{dst} \cdot W h_i \qquad
# t_j = \mathbf a_\text{src} \cdot W h_j$$
#
# Adding $r_i$, applying LeakyReLU and taking the softmax all keep the order of the senders. So
# $\alpha_{ij} > \alpha_{il}$ exactly when $t_j > t_l$. This condition does not contain $i$. ∎
#
# Attention with one ranking for all receivers is called **static attention**.

# %% [markdown] tags=["reveal"] slideshow={"slide_type": "slide"}
# ### A second way to score
#
# GAT reduces each node to one number before it combines the two nodes. **GATv2** combines the two
# vectors first, and applies $\mathbf a$ after the non-linearity:
#
# $$s_{ij} = \mathbf a \cdot \text{LeakyReLU}(W h_i + W h_j)$$
#
# This is an MLP on the pair, so the ranking can depend on the receiver. That is called **dynamic
# attention**. DGL and PyG call the layer `GATv2Conv`. Both give the sender and the receiver
# separate matrices, unless you pass `share_weights=True`.

# %% tags=["fold", "reveal"]
# Show the score
show_source(GATv2Layer.score)

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Counting the rankings
#
# We link ten nodes in all pairs, and count in how many different orders they put the senders.


# %% tags=["fold", "reveal"]
# Count the rankings of untrained layers, and compare with dgl.nn
def rankings(layer):
    weights = attention_matrix(trace(layer.double(), all_pairs(10), torch.randn(10, 8).double()))
    return len(weights[0].argsort(dim=1).unique(dim=0))


with seeded(SEED):
    of_gat = [rankings(GATLayer(8, 8)) for _ in range(20)]
    of_gatv2 = [rankings(GATv2Layer(8, 8)) for _ in range(20)]
    our_v2, their_v2 = GATv2Layer(2, 3, heads=2), GATv2Conv(2, 3, 2, bias=False, share_weights=True)
their_v2.fc_src.weight.data, their_v2.attn.data = our_v2.W.weight.data, our_v2.a.data[None]
from_dgl = their_v2(dgl.add_self_loop(people), X).flatten(1)
claim("Each of 20 random GATs has one ranking", max(of_gat) == 1)
claim("Each of 20 random GATv2s has several", min(of_gatv2) > 1)
claim("GATv2Layer gives the same as GATv2Conv", our_v2(people, X).allclose(from_dgl, atol=1e-5))

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Training on dictionaries
#
# `LookupModel` is a linear map with ReLU, one head of attention and a classifier. With five letters
# and five numbers, there are $5^5 = 3125$ dictionaries. We train the model with each layer on 60
# batches of 24, and test it on all the others. `dictionaries` turns rows of numbers into a batch of
# graphs.

# %%
with seeded(SEED):
    every = torch.cartesian_prod(*[torch.arange(5)] * 5)[torch.randperm(5**5)]  # in random order
    batches = [dictionaries(rows) for rows in every[:1440].split(24)]
    unseen = dictionaries(every[1440:])
    readers = {"GAT": LookupModel(GATLayer, 5, 64), "GATv2": LookupModel(GATv2Layer, 5, 64)}
    for model in readers.values():
        train_askers(model, batches, epochs=5, lr=0.01)

# %% tags=["fold", "reveal"]
# Test both models
looked_up = {name: asker_accuracy(model, unseen) for name, model in readers.items()}
table(["layer", "test accuracy"], [(name, measured(a, ".1%")) for name, a in looked_up.items()])
one = dictionaries(torch.tensor([[2, 4, 0, 3, 1]]))
favourite = {
    name: attention_matrix(trace(model, one, one.ndata["feat"]))[0, :5, 5:].argmax(dim=1).tolist()
    for name, model in readers.items()
}
claim("GAT is between 35% and 80% right", 0.35 < looked_up["GAT"] < 0.8)
claim("GATv2 is over 95% right", looked_up["GATv2"] > 0.95)
claim("All of GAT's queries prefer the same entry", len(set(favourite["GAT"])) == 1)
claim("Each of GATv2's queries prefers its own entry", favourite["GATv2"] == [0, 1, 2, 3, 4])

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Where each query looks

# %% tags=["fold", "reveal"]
# Explore the weights of the two trained models
explorers.lookup_explorer(readers, values=[2, 4, 0, 3, 1])

# %% [markdown] tags=["reveal"] slideshow={"slide_type": "skip"}
# GAT's outlined cells stand in one column, as the theorem says. GATv2's follow the diagonal. A
# random answer is right 20% of the time. GAT does better, partly because numbers can repeat, and
# the most common number is a good guess. With several heads, GAT has one fixed ranking for each
# head.

# %% [markdown] tags=["reveal"] slideshow={"slide_type": "slide"}
# ### Would more training help?
#
# No training can change the theorem: a GAT head cannot *select* a different entry for each query.
# The theorem does not limit the accuracy, so we measure that. These runs are recorded. They use the
# GATv2 paper's task, with ten letters and each number once. Each layer chooses its own learning
# rate and epoch on validation data, from three rates and 24 epochs.

# %% tags=["fold", "reveal"]
# Show the runs of `mpnn-course reproduce gatv2-lookup`
gat, gatv2 = (recorded(experiments, "gatv2-lookup")[name].trials for name in ("GAT", "GATv2"))
results = {
    "GAT, training accuracy": [run["train_accuracy"] for run in gat],
    "GAT, test accuracy": [run["accuracy"] for run in gat],
    "GATv2, test accuracy": [run["accuracy"] for run in gatv2],
}
table(["seed", *range(5)], [(k, *(f"{v:.0%}" for v in row)) for k, row in results.items()])
claim("GAT learns under half of its training set", max(results["GAT, training accuracy"]) < 0.5)
claim("GATv2 is over 99% right on every seed", min(results["GATv2, test accuracy"]) > 0.99)

# %% [markdown] tags=["reveal"] slideshow={"slide_type": "skip"}
# Guessing gives 10% here. GATv2 learns the task, and GAT learns little of it. This is a result
# about training, and "Going deeper" asks whether any GAT could solve the task.

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Can attention read a whole graph?
#
# An **attention readout** gives each node a score, takes the softmax over the nodes of one graph,
# and sums. A network learns the scores. Here a node's score is 10 if it has the flag, and else 0.


# %%
def attention_readout(batch, h, scores):
    batch = batch.local_var()
    batch.ndata["score"] = scores
    batch.ndata["part"] = dgl.softmax_nodes(batch, "score") * h
    return dgl.sum_nodes(batch, "part")


h = test_stars.ndata["feat"]  # four columns for the colour, then the flag
pooled = attention_readout(test_stars, h, scores=10 * h[:, 4:])  # one row for each star

# %% tags=["fold"]
# Test the readout
answers = test_stars.ndata["label"][::13]
pooled_by_dgl = GlobalAttentionPooling(lambda rows: 10 * rows[:, 4:])(test_stars, h)
claim("It reads the flagged colour of all 1,000 stars", pooled[:, :4].argmax(dim=1).equal(answers))
claim("DGL's GlobalAttentionPooling gives the same", pooled.allclose(pooled_by_dgl))

# %% [markdown] slideshow={"slide_type": "skip"}
# `dgl.softmax_nodes` and `dgl.sum_nodes` work on each graph of the batch separately. The first
# returns one row for each node, and the second one row for each graph.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### A readout during message passing
#
# A readout does not have to come last. Between two rounds, we can copy it back to every node of its
# graph. The next round then works with the node's own state and with a summary of the whole graph,
# even from nodes that no path connects to it.

# %%
summary = dgl.broadcast_nodes(test_stars, pooled)  # one row for each node
next_input = torch.cat([h, summary], dim=1)

# %% tags=["fold"]
# Test what each node now holds
informed = next_input[:, 5:9].argmax(dim=1).equal(answers.repeat_interleave(13))
claim("Every node now holds the flagged colour of its own star", informed)

# %% [markdown] slideshow={"slide_type": "skip"}
# **Exercise 4.** A **gated readout** has no softmax. It multiplies each node's state by the sigmoid
# (`torch.sigmoid`, a number between 0 and 1) of that node's own score, and sums over each graph. So
# it can also count the flagged nodes. Write it. `scores` has the shape (nodes, 1).
#
# <details><summary>Hint</summary>
#
# In `attention_readout`, one line makes a node's weight depend on the other nodes. Change that
# line.
#
# </details>


# %% tags=["exercise"] exercise="gated-readout" slideshow={"slide_type": "skip"}
def gated_readout(batch, h, scores):
    # BEGIN SOLUTION
    batch = batch.local_var()
    batch.ndata["part"] = scores.sigmoid() * h
    return dgl.sum_nodes(batch, "part")
    # END SOLUTION


checks.check_gated_readout(gated_readout)

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Is a Transformer a GNN?
#
# A **Transformer** is a stack of self-attention layers. It reads **tokens**, such as words. One
# linear map makes all of $q$, $k$ and $v$, and another mixes the heads. We take these maps from
# PyTorch's layer, and put our own `attend` between them.

# %%
with seeded(SEED):
    block = nn.TransformerEncoderLayer(8, nhead=2, dim_feedforward=16).eval().requires_grad_(False)
    tokens = torch.randn(7, 8)
mha = block.self_attn  # a torch.nn.MultiheadAttention


def project(x):
    qkv = F.linear(x, mha.in_proj_weight, mha.in_proj_bias)
    return qkv.view(len(x), 3, 2, 4).unbind(dim=1)  # q, k, v: each (nodes, 2 heads, 4)


def graph_attention(graph, x):
    return mha.out_proj(attend(graph, *project(x)).flatten(1))


# %% tags=["fold"]
# Compare with PyTorch
expected, torch_alpha = mha(tokens, tokens, tokens, average_attn_weights=False)
gap = (graph_attention(all_pairs(7), tokens) - expected).abs().max()
gap_without_loops = (graph_attention(to_dgl(nx.complete_graph(7)), tokens) - expected).abs().max()
claim("On the complete graph with loops, this equals PyTorch's attention", gap < 1e-5)
claim("Without the loops it does not", gap_without_loops > 0.01)

# %% [markdown] slideshow={"slide_type": "skip"}
# There are 7 tokens of width 8, and 2 heads. `in_proj_weight` makes 24 numbers for each token: a
# query, a key and a value of 4 entries for each head. `attend` needs no change for this, because it
# treats each head separately. `out_proj` is the map that mixes the heads.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### The whole Transformer layer
#
# The rest of the layer works on one node at a time, so it is an update. It adds the old state,
# applies an MLP, and twice applies **layer normalisation**, which rescales a node's vector to mean
# 0 and variance 1 before a learned scale and shift.


# %%
class TransformerLayer(MessagePassing):
    self_loops = True

    def prepare(self, graph, h):
        q, k, v = project(h)
        scores = dgl.ops.u_dot_v(graph, k, q) / 4**0.5  # the sender's k times the receiver's q
        graph.edata["attention"] = dgl.ops.edge_softmax(graph, scores)
        graph.ndata.update({"h": h, "v": v})

    def message(self, edges):
        return {"m": edges.data["attention"] * edges.src["v"]}

    def update(self, nodes):
        h = block.norm1(nodes.data["h"] + mha.out_proj(nodes.data["agg"].flatten(1)))
        return {"h": block.norm2(h + block.linear2(block.linear1(h).relu()))}


# %% tags=["fold"]
# Compare with PyTorch
whole = TransformerLayer()(all_pairs(7), tokens)
claim(
    "On all pairs, it equals nn.TransformerEncoderLayer", whole.allclose(block(tokens), atol=1e-5)
)

# %% [markdown] slideshow={"slide_type": "skip"}
# If $a_i$ holds the heads side by side, and $W_\text{out}$ is `out_proj`, the update is:
#
# $$u_i = \operatorname{norm}_1(h_i + W_\text{out}\, a_i) \qquad
# h_i' = \operatorname{norm}_2\big(u_i + \operatorname{MLP}(u_i)\big)$$
#
# The two normalisations and the two linear maps of the MLP come from PyTorch's `block`. With
# `self_loops = True`, the base class gives every node one self-loop.

# %% tags=["fold"] slideshow={"slide_type": "skip"}
# Count the rankings in its first head
orders = len(torch_alpha[0].argsort(dim=1).unique(dim=0))
claim("Its receivers rank the senders in different orders", orders > 1)

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Removing edges
#
# So a Transformer layer is message passing on the complete graph. It is not a GAT, because its
# scores are dot products, and they are dynamic. We can now run it on other graphs.

# %% tags=["predict"]
questions.an_edge_goes()

# %% [markdown] slideshow={"slide_type": "slide"}
# ### From a path to all pairs

# %% tags=["fold", "reveal"]
# Explore the attention matrix of the untrained layer
explorers.matrix_explorer(TransformerLayer(), to_dgl(nx.path_graph(7)), tokens)

# %% [markdown] tags=["reveal"] slideshow={"slide_type": "slide"}
# ### A graph as a mask
#
# When an edge is removed, the other weights in its row grow in proportion. In a Transformer, the
# table that says who may read whom is called an **attention mask**. It is an adjacency matrix. All
# pairs of $N$ tokens need $N^2$ scores, but message passing needs only one score for each edge.

# %% tags=["fold", "reveal"]
# Compare a path with PyTorch's mask
band = dgl.add_self_loop(to_dgl(nx.path_graph(7)))
forbidden = adjacency(band) == 0
masked, masked_alpha = mha(tokens, tokens, tokens, attn_mask=forbidden, average_attn_weights=False)
kept = torch_alpha * adjacency(band)
claim("Removing edges equals masking", graph_attention(band, tokens).allclose(masked, atol=1e-5))
claim("The rest of each row is rescaled", masked_alpha.allclose(kept / kept.sum(2, keepdim=True)))

# %% [markdown] slideshow={"slide_type": "skip"}
# **Exercise 5.** A model that predicts the next word must not read later words. To save time, it
# may also read only a few earlier ones. Build the DGL graph on `n` tokens in which each token
# receives from itself and from the `window` tokens before it. You can then pass it to
# `graph_attention`.
#
# <details><summary>Hint</summary>
#
# List the pairs with $0 \le i - j \le$ `window`. `dgl.graph` takes the senders first.
#
# </details>


# %% tags=["exercise"] exercise="window-graph" slideshow={"slide_type": "skip"}
def window_graph(n, window):
    # BEGIN SOLUTION
    pairs = [(j, i) for i in range(n) for j in range(max(0, i - window), i + 1)]
    return dgl.graph(([j for j, _ in pairs], [i for _, i in pairs]), num_nodes=n)
    # END SOLUTION


checks.check_window_graph(window_graph)

# %% [markdown] slideshow={"slide_type": "slide"}
# ### The order of the words

# %% tags=["predict"]
questions.reversed_sentence()

# %% [markdown] tags=["reveal"] slideshow={"slide_type": "slide"}
# ### What the layer knows about order
#
# Message passing is permutation equivariant (lesson 1), and reordering the nodes leaves the
# complete graph as it was. So each word gets the same output in any order. A Transformer therefore
# adds a **positional encoding** to each token: a vector that depends on its position, such as the
# sines of the position at several frequencies.


# %% tags=["fold", "reveal"]
# Reverse the tokens
def ignores_order(positions):
    forwards = graph_attention(all_pairs(7), tokens + positions)
    backwards = graph_attention(all_pairs(7), tokens.flip(0) + positions)
    return forwards.allclose(backwards.flip(0), atol=1e-5)


sines = (torch.arange(7.0)[:, None] / 2 ** torch.arange(8.0)).sin()
claim("Without a positional encoding, each token keeps its output", ignores_order(positions=0))
claim("With sines of the positions added, the outputs change", not ignores_order(sines))

# %% [markdown] slideshow={"slide_type": "skip"}
# ## Build it and prove it
#
# **Exercise 6.** Write GATv2 with several heads as a plain `nn.Module`, with separate matrices for
# the sender and the receiver. Each head computes
#
# $$s_{ij} = \mathbf a \cdot \text{LeakyReLU}(W_\text{dst} h_i + W_\text{src} h_j) \qquad
# h_i' = \sum_{j \in N(i)} \alpha_{ij}\, W_\text{src} h_j$$
#
# - `__init__(self, in_dim, out_dim, heads)` makes `self.W_src` and `self.W_dst`, each an
#   `nn.Linear(in_dim, heads * out_dim, bias=False)`, and the parameter `self.a`, of the shape
#   (heads, out_dim). The first `out_dim` outputs of each linear map belong to the first head.
# - `forward(self, graph, h)` returns the shape (nodes, heads × out_dim). Use the graph as it is,
#   and add no self-loops. In the check's graphs, every node has an incoming edge.
#
# <details><summary>Hint</summary>
#
# Start from `PlainGAT`. Reshape the results of both linear maps to (nodes, heads, out_dim), and
# store them in `graph.ndata`. With several heads, `@` no longer gives the product with $\mathbf a$.
# Take it as `GATv2Layer.score` does above.
#
# Use `keepdim=True`, so that the scores have the shape (edges, heads, 1). Then `softmax_and_sum`
# works for all heads at once. Flatten the heads at the end.
#
# </details>


# %% tags=["exercise", "whole"] exercise="plain-gatv2" slideshow={"slide_type": "skip"}
class PlainGATv2(nn.Module):
    # BEGIN SOLUTION
    def __init__(self, in_dim, out_dim, heads):
        super().__init__()
        self.W_src = nn.Linear(in_dim, heads * out_dim, bias=False)
        self.W_dst = nn.Linear(in_dim, heads * out_dim, bias=False)
        self.a = nn.Parameter(torch.randn(heads, out_dim))

    def message(self, edges):
        pair = F.leaky_relu(edges.dst["as_receiver"] + edges.src["as_sender"], 0.2)
        score = (pair * self.a).sum(dim=-1, keepdim=True)
        return {"score": score, "value": edges.src["as_sender"]}

    def forward(self, graph, h):
        graph = graph.local_var()
        graph.ndata["as_sender"] = self.W_src(h).view(len(h), *self.a.shape)
        graph.ndata["as_receiver"] = self.W_dst(h).view(len(h), *self.a.shape)
        graph.update_all(self.message, softmax_and_sum)
        return graph.ndata["agg"].flatten(1)

    # END SOLUTION


checks.check_plain_gatv2(PlainGATv2)

# %% [markdown] paper="repeated-senders" slideshow={"slide_type": "skip"}
# **On paper 1.** In a layer without self-loops, let the score be any function $s(h_i, h_j)$, and
# the value any function $v(h_j)$. Replace each of $i$'s senders by $n$ copies of itself. Prove that
# the aggregate $a_i$ stays the same. Is this aggregator injective on multisets?

# %% [markdown] tags=["solution"] slideshow={"slide_type": "skip"}
# Write $e_j = \exp s(h_i, h_j)$. At first, $a_i = \sum_j e_j\, v(h_j) \,/\, \sum_j e_j$. A copy of
# $j$ has the same state, so it has the same $e_j$ and the same value. With the copies, each term of
# both sums occurs $n$ times:
#
# $$\frac{\sum_j n\, e_j\, v(h_j)}{\sum_j n\, e_j} = \frac{\sum_j e_j\, v(h_j)}{\sum_j e_j} = a_i$$
#
# So the multisets {red, green} and {red, red, green, green} give the same aggregate, and the
# aggregator is not injective. This holds for GAT's score, for GATv2's and for the dot product.

# %% [markdown] paper="dynamic-example" slideshow={"slide_type": "skip"}
# **On paper 2.** Let each state be one number. GATv2 has the score
# $s_{ij} = \mathbf a \cdot \text{LeakyReLU}(W h_i + W h_j)$. Take $W h = (h, -h)$ and
# $\mathbf a = (-1, -1)$. Show that $s_{ij} = -0.8\, |h_i + h_j|$, if LeakyReLU has the slope 0.2
# below zero. Two receivers have the states $1$ and $-1$. Both receive from two senders, with the
# states $2$ and $-2$. Which sender does each receiver prefer?

# %% [markdown] tags=["solution"] slideshow={"slide_type": "skip"}
# Let $z = h_i + h_j$, so that $W h_i + W h_j = (z, -z)$. One entry is $|z|$, which LeakyReLU keeps.
# The other is $-|z|$, which becomes $-0.2\,|z|$. The product with $\mathbf a$ is $-|z| + 0.2\,|z| =
# -0.8\,|z|$.
#
# Receiver $1$ gives sender $2$ the score $-2.4$ and sender $-2$ the score $-0.8$, so it prefers
# sender $-2$. Receiver $-1$ gives them $-0.8$ and $-2.4$, so it prefers sender $2$. The two
# rankings differ, so this attention is dynamic.

# %% [markdown] tags=["reveal"] slideshow={"slide_type": "slide"}
# ## What you learned
#
# - Attention has three steps: a score for each edge, a softmax over the edges into each node, and
#   a weighted sum. Each head does this with its own parameters.
# - It can select one neighbour among many. It is a weighted mean, so it cannot count.
# - A GAT head ranks the senders in one order for all receivers. GATv2 and dot products can rank
#   them differently for each receiver.
# - Attention over all nodes of a graph is a readout.
# - A Transformer layer is message passing on the complete graph.
#
# Lesson 7 asks what repeated averaging does in a deep network. Lesson 14 runs a Transformer on the
# nodes of a graph.

# %% [markdown] slideshow={"slide_type": "skip"}
# ## Practice

# %% tags=["fold"] slideshow={"slide_type": "skip"}
# Practice questions
Practice(questions.PRACTICE)

# %% [markdown] slideshow={"slide_type": "skip"}
# ## Going deeper
#
# ### What does attention learn on Cora?
#
# `train_gat` follows the GAT paper: two layers, the first with 8 heads. The paper reports 83.0%, on
# another split and with longer training. We train for only 100 epochs.
#
# The **entropy** $-\sum_j \alpha_{ij} \ln \alpha_{ij}$ measures how evenly a node spreads its
# $d_i + 1$ weights. We divide it by its largest possible value, $\ln(d_i + 1)$. Then 1 means equal
# weights, and 0 means that one edge has all the weight.

# %% slideshow={"slide_type": "skip"}
cora = load_cora(SEED)
cora_run = train_gat(cora, SEED, epochs=100)

# %% tags=["predict"] slideshow={"slide_type": "skip"}
questions.entropy_on_cora()

# %% tags=["fold", "reveal"] slideshow={"slide_type": "skip"}
# Measure the entropies
first, second = trace_all(cora_run.model, cora, cora_run.task.features)
traces = {"flagged stars": finding, "Cora, layer 1": first, "Cora, layer 2": second}
entropies = {name: normalised_entropy(step) for name, step in traces.items()}
on_stars, *on_cora = (entropy.nanmean() for entropy in entropies.values())
claim("The mean entropy is under 0.5 on the stars", on_stars < 0.5)
claim("It is over 0.98 in both layers on Cora", min(on_cora) > 0.98)
figures.entropies(entropies)

# %% [markdown] tags=["reveal"] slideshow={"slide_type": "skip"}
# On Cora, the weights are almost equal. Do the small differences matter? To test this, we set every
# score of the trained network to 0, which makes each layer a plain mean.
#
# Why are the weights so similar? Our short training could be the cause, and so could weight decay,
# which pulls the scores towards 0. So the table adds recorded runs of up to 1,000 epochs, with and
# without weight decay.

# %% tags=["fold", "reveal"] slideshow={"slide_type": "skip"}
# Compare with equal weights, and with the runs of `mpnn-course reproduce gat-cora-weights`
in_full = recorded(experiments, "gat-cora-weights")
runs = {"GAT, 100 epochs": experiments.use_of_attention(cora_run, cora)}
for name, outcome in in_full.items():
    runs |= {f"{name}, recorded seed {seed}": run for seed, run in enumerate(outcome.trials)}
shown = {"accuracy": ".1%", "with_equal_weights": ".1%", "entropy": ".4f"}
table(
    ["run", "test accuracy", "with equal weights", "mean entropy"],
    [(name, *(measured(run[k], f) for k, f in shown.items())) for name, run in runs.items()],
)
changes = [abs(run["accuracy"] - run["with_equal_weights"]) for run in runs.values()]
claim("Every run is over 72% right", min(run["accuracy"] for run in runs.values()) > 0.72)
claim("Equal weights change the accuracy by under 2 points", max(changes) < 0.02)
claim("The entropy is always over 0.98", min(run["entropy"] for run in runs.values()) > 0.98)

# %% [markdown] tags=["reveal"] slideshow={"slide_type": "skip"}
# Equal weights hardly change the accuracy. The entropy also stays high with longer training and
# without weight decay, so neither is the cause. One possible reason, which these runs do not test,
# is Cora's high homophily (lesson 3): the mean of the neighbours is already a good summary. When a
# model with attention does well, test whether it needs its attention.

# %% [markdown] slideshow={"slide_type": "skip"}
# ### Do the weights explain the answer?
#
# You might read a large weight as "the answer came from this neighbour". Look again at the recorded
# GATv2 runs, which all solve the task.

# %% tags=["fold"] slideshow={"slide_type": "skip"}
# Show the weight that a query gives to its own entry
on_own = [run["weight_on_match"] for run in gatv2]
table(["seed", *range(5)], [("weight on the query's own entry", *(f"{w:.1%}" for w in on_own))])
claim("Some runs give that entry under 2% of the weight", min(on_own) < 0.02)

# %% [markdown] slideshow={"slide_type": "skip"}
# There is a second solution. Each number occurs once, so a query can read every entry *except* its
# own, and name the number that is missing. The neighbour that holds the answer then gets almost no
# weight.
#
# ### Can a GAT solve the lookup at all?
#
# In the GATv2 paper, GAT did not learn its training set, and neither did ours. That is a result
# about training. When each number occurs once, there are parameters with which one GAT head answers
# every query, although its ranking is static.
#
# Number the letters $0, 1, 2, \dots$, and let query $i$ give entry $j$ the score
# $\text{LeakyReLU}(j - i)$. Every query prefers the last entry. Let entry $j$ send the one-hot code
# of its number, multiplied by $-e^{-0.6 j}$. If $Z_i$ is the denominator of the softmax, query $i$
# receives, in the column of entry $j$'s number,
#
# $$-\frac{e^{\text{LeakyReLU}(j - i) - 0.6 j}}{Z_i} = -\frac{e^{-0.6 i}}{Z_i}\; e^{0.4\, |j - i|}$$
#
# To check this, take $j \ge i$ and $j < i$ separately. The result is always negative, and it is
# closest to zero for $j = i$. So the largest column is the right answer. The query's self-loop
# sends zeros to these columns. If a number repeats, two terms share a column, and the construction
# can fail.

# %% tags=["fold"] slideshow={"slide_type": "skip"}
# Build this GAT, and test it on 200 dictionaries of ten letters
with seeded(SEED):
    constructed, shuffled = constructed_gat(10), dictionaries(torch.rand(200, 10).argsort(dim=1))
in_order = dictionaries(torch.arange(10)[None])
preferred = attention_matrix(trace(constructed, in_order, in_order.ndata["feat"]))[0, :10, 10:]
claim("Every query gives the last entry the most weight", (preferred.argmax(dim=1) == 9).all())
claim("The GAT answers all 2,000 queries correctly", asker_accuracy(constructed, shuffled) == 1)

# %% [markdown] slideshow={"slide_type": "skip"}
# ### A self-loop, or a separate term?
#
# With a self-loop, a node's own state shares the total weight of 1 with all its neighbours. Another
# design takes the softmax over the neighbours only, and gives the node's state its own matrix, as
# GraphSAGE does: $h_i' = W_\text{self}\, h_i + \sum_{j \in N(i)} \alpha_{ij}\, W h_j$.


# %% slideshow={"slide_type": "skip"}
class CombiningGAT(GATLayer):
    self_loops = False

    def __init__(self, in_dim, out_dim, heads=1):
        super().__init__(in_dim, out_dim, heads)
        self.W_self = nn.Linear(in_dim, heads * out_dim, bias=False)

    def forward(self, graph, h):
        return self.W_self(h) + super().forward(graph, h)


# %% tags=["fold"] slideshow={"slide_type": "skip"}
# Try both designs on a hub with 99 neighbours whose features equal its own
crowd, alike = to_dgl(nx.star_graph(99)), torch.ones(100, 2)
with seeded(SEED):
    looped, combining = trace(GATLayer(2, 2), crowd, alike), CombiningGAT(2, 2)
on_loop = attention_matrix(looped)[0, 0, 0]
claim(
    "Among 99 equal neighbours, a GAT's self-loop gets the weight 1/100", abs(on_loop - 0.01) < 1e-6
)
moves = (combining(crowd, alike + torch.eye(100, 1)) - combining(crowd, alike))[0]  # add 1 to hub
in_full_size = moves.allclose(combining.W_self(torch.ones(2)), atol=1e-5)
claim("With a separate term, a change of the hub's state counts in full", in_full_size)

# %% [markdown] slideshow={"slide_type": "skip"}
# ### Attention across the steps
#
# Lesson 4's GGNN answers from its last state, so its gates must keep the information until the end.
# Attention can read the earlier states directly. The last state makes the query, and the node's
# states $h_i^{(0)}, \dots, h_i^{(5)}$ are the keys and the values.
#
# We try it on directed paths $0 \to 1 \to \dots \to 5$. Only node 0 is given one of four colours,
# and every node must name that colour. It reaches node $i$ at step $i$.


# %% slideshow={"slide_type": "skip"}
class AcrossSteps(nn.Module):
    def __init__(self):
        super().__init__()
        self.step, self.query, self.answer = GGNNLayer(16), nn.Linear(16, 16), nn.Linear(16, 4)

    def forward(self, graph, x):
        states = [F.pad(x, (0, 12))]  # from 4 columns to 16
        for _ in range(5):
            states.append(self.step(graph, states[-1]))
        H = torch.stack(states, dim=1)  # (nodes, steps, 16)
        scores = (self.query(H[:, -1:]) * H).sum(dim=2, keepdim=True) / 16**0.5
        self.alpha = scores.softmax(dim=1)  # over the steps
        return self.answer((self.alpha * H).sum(dim=1))


# %% tags=["fold"] slideshow={"slide_type": "skip"}
# Train it on one path for each colour, and draw its weights
paths = one_way_paths(6)
with seeded(SEED):
    across = AcrossSteps()
train_askers(across, [paths], epochs=200, lr=0.01)
claim("Every node names the colour", asker_accuracy(across, paths) == 1)
by_step = across.alpha.view(4, 6, 6).mean(dim=0)  # (node, step)
claim("Over 80% of the weight is on steps that have the colour", by_step.triu().sum() / 6 > 0.8)
figures.across_steps(by_step)

# %% [markdown] slideshow={"slide_type": "skip"}
# Equal weights would put 58% on the steps that have the colour. But reading only the last step
# would put 100% there, because the gates can keep one colour. So this shows the mechanism, and not
# an advantage over gates. It also has a cost: every state must be stored.
#
# ## Read on
#
# - Bahdanau, Cho and Bengio, *Neural Machine Translation by Jointly Learning to Align and
#   Translate* (2015), shows the attention weights of a real translation network.
# - Veličković and others, *Graph Attention Networks* (2018), introduces GAT.
# - Brody, Alon and Yahav, *How Attentive are Graph Attention Networks?* (2022), introduces static
#   attention, GATv2 and DictionaryLookup. Their experiments share one matrix $W$, as we do.
# - Zhang and Xie, *Improving Attention Mechanism in Graph Neural Networks via Cardinality
#   Preservation* (2020), builds attention that can count.
# - Vaswani and others, *Attention Is All You Need* (2017), introduces the Transformer.
# - Joshi, *Transformers are Graph Neural Networks* (2025), explains why attention on all pairs
#   suits today's hardware.
