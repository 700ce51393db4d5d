# %% [markdown] slideshow={"slide_type": "slide"}
# # 3. The graph convolutional network
#
# **How do we train a network on a graph, and why does so simple a layer work?**
#
# You need lessons 1 and 2. The main path takes about 60 minutes, and its exercises about 60 more.
# Afterwards you can write a graph neural network and its training loop, starting from an empty
# file.

# %% [markdown] slideshow={"slide_type": "skip"}
# Lesson 2 ended with ChebNet, whose layer has one matrix for each term of a polynomial. We now
# simplify that layer, and train it on real data.

# %% tags=["fold"] slideshow={"slide_type": "skip"}
# Imports
import copy

import dgl
import dgl.function as fn
import torch
import torch.nn.functional as F
from dgl.nn import GraphConv
from torch import nn

from course_lessons.gcn import checks, experiments, figures, questions
from course_lessons.gcn.explorers import embeddings_in_training, homophily_slider
from course_lessons.gcn.tasks import mixed_graph
from course_lessons.gcn.vote_explorer import one_prediction
from course_lib import GCNLayer, MessagePassing, SAGELayer, load_cora, progress, train_gcn
from course_lib.data import (
    CORA_CLASSES,
    KARATE_CLUBS,
    adjacency,
    cora_citations,
    karate,
    undirected,
)
from course_lib.exercises import claim, measured, show_source, table
from course_lib.training import LayerStack, NodeLinear, NodeTask, adam, recorded, train_nodes
from course_lib.viz import Practice

SEED = 0

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Many papers, few labels
#
# *Cora* is a graph of 2,708 scientific papers. Two papers are linked if one cites the other. We
# know which words each paper uses, but we are told the topic of only 140 papers.

# %% tags=["fold"]
# Draw a small part of Cora
figures.part_of_cora()

# %% [markdown] slideshow={"slide_type": "skip"}
# The task is to find the topics of the other papers. Learning from a few labelled examples together
# with many unlabelled ones is called **semi-supervised learning**. The picture shows why it may be
# possible here: linked papers often have the same topic. So we want a layer that mixes the features
# of a paper with those of its neighbours.

# %% [markdown] slideshow={"slide_type": "slide"}
# ## From a polynomial filter to one matrix
#
# Lesson 2 built filters from $A_\text{sym} = D^{-1/2} A D^{-1/2}$, where the diagonal matrix $D$
# holds the degrees. Kipf and Welling simplified ChebNet in three steps.
#
# *First, keep only the terms of order 0 and 1.* This gives $H W_0 - A_\text{sym} H W_1$. The matrix
# $W_1$ is learned, so we can rename $-W_1$ as $W_1$:
#
# $$H W_0 + A_\text{sym} H W_1$$
#
# *Second, use one matrix $W$ for both terms.* This halves the number of weights:
#
# $$(I + A_\text{sym})\, H W$$

# %% [markdown] slideshow={"slide_type": "skip"}
# The first step uses ChebNet's layer $\sum_k T_k(\tilde L)\, H\, W_k$ from lesson 2, with
# $T_0(\tilde L) = I$ and $T_1(\tilde L) = \tilde L = -A_\text{sym}$. We leave out the bias for now.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### The renormalisation trick
#
# In $I + A_\text{sym}$ we normalise $A$, and then add $I$. *Third, exchange these two operations.*
#
# A **self-loop** is an edge from a node to itself. With one at every node, the adjacency matrix is
# $A + I$, and each degree is $\tilde d_i = d_i + 1$. Now normalise with these new degrees:
#
# $$\hat A = (D + I)^{-1/2} (A + I) (D + I)^{-1/2}$$
#
# This step is the **renormalisation trick**, and $\hat A$ is the **normalised adjacency matrix**
# with self-loops. We read $\hat A$ as "A hat".

# %% [markdown] slideshow={"slide_type": "skip"}
# This hat is only a part of the name. It does not mean a Fourier transform, as it did in $\hat x$.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Three filters to compare


# %%
def normalised(matrix):
    scale = matrix.sum(dim=1) ** -0.5  # 1 / √degree
    return scale[:, None] * matrix * scale[None, :]


club = karate()  # the karate club: 34 people and their friendships
A, I = adjacency(club), torch.eye(34)
A_hat = normalised(A + I)
filters = {"A + I": A + I, "I + A_sym": I + normalised(A), "Â": A_hat}

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Which filters can a deep network use?

# %% tags=["predict"]
questions.repeated_filter()

# %% [markdown] slideshow={"slide_type": "slide"}
# ### One filter, applied many times

# %% tags=["fold", "reveal"]
# Apply each filter ten times
figures.repeated_filters(filters)

# %% tags=["fold", "reveal"] slideshow={"slide_type": "skip"}
# Find the eigenvalues of each filter
largest = {name: torch.linalg.eigvalsh(matrix).abs().max() for name, matrix in filters.items()}
table(["Filter", "Largest eigenvalue"], [(name, f"{size:.2f}") for name, size in largest.items()])
claim("I + A_sym can double the length of a signal", abs(largest["I + A_sym"] - 2) < 1e-4)
claim("Â never increases it", abs(largest["Â"] - 1) < 1e-4)

# %% [markdown] tags=["reveal"] slideshow={"slide_type": "skip"}
# Each application multiplies the part of the signal along an eigenvector by its eigenvalue. With an
# eigenvalue of 2, ten layers can multiply a signal by $2^{10} = 1024$, which can make training
# unstable. On every undirected graph, the eigenvalues of $\hat A$ lie between $-1$ and $1$. You
# will prove this in "On paper 1".

# %% [markdown] slideshow={"slide_type": "slide"}
# ## The GCN layer
#
# One layer of the **graph convolutional network** (GCN) has a weight matrix $W$, a bias $b$ and a
# non-linearity $\sigma$:
#
# $$H' = \sigma(\hat A H W + b)$$
#
# The entry $\hat A_{ij}$ is $1 / \sqrt{\tilde d_i \tilde d_j}$ if $j$ is a neighbour of $i$ or $i$
# itself, and 0 otherwise. We write $W h_j$ for row $j$ of $HW$. So row $i$ is one round of message
# passing:
#
# $$m_{ij} = \frac{W h_j}{\sqrt{\tilde d_i \tilde d_j}}, \qquad
#   a_i = \sum_{j \in N(i) \cup \{i\}} m_{ij}, \qquad h_i' = \sigma(a_i + b)$$

# %% [markdown] slideshow={"slide_type": "slide"}
# ### A worked example
#
# This **star** has one centre, linked to six other nodes: its *leaves*. The centre holds 0, each
# leaf holds 1, and $W = 1$. With self-loops, the centre has $\tilde d = 7$ and a leaf has
# $\tilde d = 2$:
#
# $$a_\text{centre} = \frac{0}{\sqrt{7 \cdot 7}} + 6 \cdot \frac{1}{\sqrt{7 \cdot 2}} = 1.60, \qquad
#   a_\text{leaf} = \frac{1}{\sqrt{2 \cdot 2}} + \frac{0}{\sqrt{2 \cdot 7}} = 0.5$$

# %% tags=["predict"]
questions.leaf_without_loops()

# %% [markdown] slideshow={"slide_type": "slide"}
# ### What do the self-loops and the normalisation each do?

# %% tags=["fold", "reveal"]
# One round on the star, under three rules
star = undirected([(0, leaf) for leaf in range(1, 7)], num_nodes=7)
S, x = adjacency(star), torch.tensor([0.0, 1, 1, 1, 1, 1, 1])
rounds = {
    "Start": x,
    "No self-loops": normalised(S) @ x,
    "No normalisation": (S + torch.eye(7)) @ x,
    "With both: Â": normalised(S + torch.eye(7)) @ x,
}
claim("Without self-loops, a leaf loses its own value", rounds["No self-loops"][1] == 0)
claim("Without normalisation, the centre gets 6, its degree", rounds["No normalisation"][0] == 6)
by_hand = torch.tensor([1.6, 0.5])
claim("Â gives the numbers of the example", rounds["With both: Â"][:2].allclose(by_hand, atol=5e-3))
figures.rounds_on(star, rounds)

# %% [markdown] tags=["reveal"] slideshow={"slide_type": "skip"}
# The self-loop keeps a part of a node's own state. The normalisation reduces the difference between
# nodes with many neighbours and nodes with few.

# %% [markdown] slideshow={"slide_type": "skip"}
# **Exercise 1.** Node $i$ has 3 neighbours. One of them, $j$, has 8 neighbours. What is
# $\hat A_{ij}$?
#
# <details><summary>Hint</summary>
#
# The self-loop adds 1 to each degree. You may write a fraction, such as `1 / 5`.
#
# </details>

# %% tags=["exercise"] exercise="edge-weight" slideshow={"slide_type": "skip"}
edge_weight = 1 / 6  # SOLUTION

checks.check_edge_weight(edge_weight)

# %% [markdown] slideshow={"slide_type": "slide"}
# ## The whole program, in seven steps
#
# We now write and train a GCN with PyTorch and DGL alone. The course supplies only the data. A new
# file starts with these lines, and continues with the code of the seven steps:
#
# ```python
# import copy
#
# import dgl
# import dgl.function as fn
# import torch
# import torch.nn.functional as F
# from torch import nn
#
# from course_lib import load_cora
#
# SEED = 0
# ```

# %% [markdown] slideshow={"slide_type": "skip"}
# You can try this in a new notebook (File → New → Notebook). End it with `print(test_accuracy)`.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Step 1: the data
#
# A **split** divides the labelled nodes into three sets, and each has one job.
#
# - The **training set** gives the loss, from which the weights are learned.
# - The **validation set** is for our choices, such as how long to train.
# - The **test set** is used once, at the end, to report the result.

# %%
cora = dgl.add_self_loop(load_cora(SEED))  # the seed chooses a random split
for name in ("train_mask", "val_mask", "test_mask"):
    print(name, "selects", int(cora.ndata[name].sum()), "nodes")
print("feat", cora.ndata["feat"].shape, "label", cora.ndata["label"].shape)

# %% [markdown] slideshow={"slide_type": "skip"}
# `"feat"` has one column for each of 1,433 words. Row $i$ has a 1 where paper $i$ uses the word. A
# paper's `"label"` is its topic, from 0 to 6. A **mask** holds one `True` or `False` for each node,
# and `scores[mask]` keeps the rows where it is `True`. The training set has 20 papers of each
# topic. These are the 140 labels from which the model learns. The other labels only serve to
# measure it.
#
# We do not cut the graph into three parts. All papers send messages, and only their *labels* are
# hidden. This is the transductive setting of lesson 0.
#
# `dgl.add_self_loop` returns a new graph. Call it only once, because each call adds another loop
# to every node.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Step 2: the layer
#
# The sender divides by $\sqrt{\tilde d_j}$. The receiver adds up the messages, and then divides by
# $\sqrt{\tilde d_i}$.


# %%
class PlainGCNLayer(nn.Module):
    def __init__(self, in_dim, out_dim):
        super().__init__()
        self.W = nn.Linear(in_dim, out_dim, bias=False)
        self.bias = nn.Parameter(torch.zeros(out_dim))

    def forward(self, graph, h):  # the graph must have its self-loops already
        graph = graph.local_var()  # what we store now does not reach the caller's graph
        scale = graph.in_degrees()[:, None] ** -0.5  # 1 / √degree, as a column
        graph.ndata["h"] = scale * self.W(h)  # what each node sends
        graph.update_all(fn.copy_u("h", "m"), fn.sum("m", "agg"))
        return scale * graph.ndata["agg"] + self.bias


# %% [markdown] slideshow={"slide_type": "skip"}
# `fn.copy_u` sends each node's `"h"` along its edges, and `fn.sum` adds up what arrives. We apply
# $W$ before sending, because it makes the messages shorter: 16 numbers in the model below, and not
# 1,433. The result is the same, because $\hat A (H W) = (\hat A H) W$. The bias is a separate
# parameter because it is added after the sum. The layer leaves $\sigma$ to the model.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Step 3: the model
#
# Two layers turn the features $X$ into one score for each paper and topic:
#
# $$\text{scores} = \hat A \; \text{ReLU}(\hat A X W_1 + b_1) \; W_2 + b_2$$


# %%
class GCN(nn.Module):
    def __init__(self, in_dim, hidden_dim, num_classes):
        super().__init__()
        self.first = PlainGCNLayer(in_dim, hidden_dim)
        self.second = PlainGCNLayer(hidden_dim, num_classes)
        self.dropout = nn.Dropout(0.5)

    def forward(self, graph, X):  # X is 2708 × 1433
        h = F.relu(self.first(graph, X))  # 2708 × 16
        return self.second(graph, self.dropout(h))  # 2708 × 7


# %% [markdown] slideshow={"slide_type": "skip"}
# `hidden_dim` is the width of the state between the two layers. The model has about 23,000 weights
# and only 140 labels. It can easily learn rules that fit these papers and fail on others. This is
# called **overfitting**. **Dropout** works against it: during training it sets each entry of the
# *hidden* state `h`, between the two layers, to 0 with probability 0.5. It doubles the other
# entries, so that the mean stays the same. The model then cannot depend on any single entry.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Step 4: one update of the weights
#
# The **softmax** turns the scores $s$ of a paper into probabilities,
# $p_c = e^{s_c} / \sum_k e^{s_k}$. The **cross-entropy loss** is $-\ln p_c$ for the true topic $c$,
# averaged over the training set.


# %%
def train_step(model, optimizer, graph):
    X, label, mask = graph.ndata["feat"], graph.ndata["label"], graph.ndata["train_mask"]
    model.train()  # switch dropout on
    scores = model(graph, X)  # scores for all nodes
    loss = F.cross_entropy(scores[mask], label[mask])  # only the training labels count
    optimizer.zero_grad()  # erase the gradients of the previous step
    loss.backward()  # compute the gradient of the loss for every weight
    optimizer.step()  # change each weight a little, to lower the loss
    return loss.item()


# %% [markdown] slideshow={"slide_type": "skip"}
# An optimiser is a rule for changing the weights from their gradients. Step 6 creates it.
#
# `F.cross_entropy` applies the softmax itself, so the model must not. `loss.backward()` passes
# through `update_all` as it does through any PyTorch operation. It *adds* to the stored gradients,
# which is why we erase them first.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Step 5: measuring
#
# The predicted topic is the one with the highest score. The accuracy is the share of right
# predictions.


# %%
def evaluate(model, graph, mask_name):
    X, label, mask = graph.ndata["feat"], graph.ndata["label"], graph.ndata[mask_name]
    model.eval()  # switch dropout off
    with torch.no_grad():  # we will not call backward, so record nothing for it
        scores = model(graph, X)[mask]
    loss = F.cross_entropy(scores, label[mask])
    accuracy = (scores.argmax(dim=1) == label[mask]).float().mean()
    return loss.item(), accuracy.item()


# %% [markdown] slideshow={"slide_type": "slide"}
# ### Step 6: the training loop
#
# An **epoch** is one pass over the training set. Here it is one update. The **training loop**
# repeats epochs, and keeps the weights that had the lowest *validation* loss.


# %%
def train(model, graph, epochs=60, lr=0.01):
    optimizer = torch.optim.Adam(model.parameters(), lr=lr, weight_decay=5e-4)
    history, best_loss = [], float("inf")
    for _ in range(epochs):
        train_loss = train_step(model, optimizer, graph)
        val_loss, val_accuracy = evaluate(model, graph, "val_mask")
        history.append((train_loss, val_loss, val_accuracy))
        if val_loss < best_loss:
            best_loss, best_weights = val_loss, copy.deepcopy(model.state_dict())
    model.load_state_dict(best_weights)
    return history


# %% [markdown] slideshow={"slide_type": "skip"}
# Adam is a common optimiser, and the learning rate `lr` sets the size of its steps. **Weight
# decay** moves every weight slightly towards 0, which also works against overfitting.
#
# `state_dict()` refers to the model's own tensors, which later steps change. So we must copy it.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Before the first update

# %% tags=["predict"]
questions.first_loss()

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Step 7: train, and test once

# %%
torch.manual_seed(SEED)
model = GCN(in_dim=1433, hidden_dim=16, num_classes=7)
history = train(model, cora)
test_loss, test_accuracy = evaluate(model, cora, "test_mask")

# %% tags=["fold"]
# Report the run
print("Test accuracy:", measured(test_accuracy, ".1%"))
claim("It is over 74% (published mean over random splits: 80.1%)", test_accuracy > 0.74)

# %% [markdown] slideshow={"slide_type": "slide"}
# ### How the training went

# %% tags=["fold", "reveal"]
# Draw the run
train_losses, val_losses, _ = torch.tensor(history).T
claim("The first loss is close to ln 7 = 1.95", abs(train_losses[0] - 1.95) < 0.05)
claim("The last training loss is below 0.15", train_losses[-1] < 0.15)
claim("The validation loss never goes below 0.4", val_losses.min() > 0.4)
figures.training_curves(history)

# %% [markdown] tags=["reveal"] slideshow={"slide_type": "skip"}
# The line "kept" marks the epoch whose weights we kept. The training loss falls almost to 0, while
# the validation loss stays much higher. So the training loss does not tell us how good the model is
# on other papers. The validation loss is also slightly too optimistic, because we chose the epoch
# with it. The test set took part in no choice.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### How much do the citations help?
#
# Remove all citations, and keep the self-loops. Then $\hat A = I$, and the same model is an MLP.

# %% tags=["predict"]
questions.without_citations()

# %% [markdown] slideshow={"slide_type": "slide"}
# ### The same program without citations

# %%
no_citations = dgl.add_self_loop(dgl.remove_edges(cora, cora.edges("eid")))  # "eid": all edges
torch.manual_seed(SEED)
mlp = GCN(in_dim=1433, hidden_dim=16, num_classes=7)
mlp_history = train(mlp, no_citations)

# %% tags=["fold", "reveal"]
# Test both models
_, mlp_accuracy = evaluate(mlp, no_citations, "test_mask")
tested = {"GCN": test_accuracy, "MLP": mlp_accuracy}
table(["Model", "Test accuracy"], [(name, measured(a, ".1%")) for name, a in tested.items()])
claim("Without the citations, the accuracy is between 40% and 62%", 0.4 < mlp_accuracy < 0.62)

# %% [markdown] slideshow={"slide_type": "skip"}
# A simple model that we compare with, like this MLP, is called a **baseline**.
#
# ### Now write it yourself
#
# Try the next two exercises without looking back, and without the classes and functions above.
#
# **Exercise 2.** Write the whole model. `MyGCN(in_dim, hidden_dim, num_classes)` computes
#
# $$\hat A \; \text{dropout}\big(\text{ReLU}(\hat A X W_1 + b_1)\big) \; W_2 + b_2$$
#
# Dropout has the probability 0.5. The graph is undirected. This time it has *no* self-loops, so
# `forward` must add them. You may choose the names, and add methods or classes.
#
# <details><summary>Hint</summary>
#
# Create two `nn.Linear` without bias, two `nn.Parameter` and one `nn.Dropout`. Inside `forward`,
# write a function that multiplies by $\hat A$: scale, `update_all`, and scale again.
#
# </details>


# %% tags=["exercise", "whole"] exercise="whole-model" slideshow={"slide_type": "skip"}
class MyGCN(nn.Module):
    def __init__(self, in_dim, hidden_dim, num_classes):
        super().__init__()
        # BEGIN SOLUTION
        self.W1 = nn.Linear(in_dim, hidden_dim, bias=False)
        self.W2 = nn.Linear(hidden_dim, num_classes, bias=False)
        self.b1 = nn.Parameter(torch.zeros(hidden_dim))
        self.b2 = nn.Parameter(torch.zeros(num_classes))
        self.dropout = nn.Dropout(0.5)
        # END SOLUTION

    def forward(self, graph, X):
        # BEGIN SOLUTION
        graph = dgl.add_self_loop(graph)
        scale = graph.in_degrees()[:, None] ** -0.5

        def times_A_hat(h):
            graph.ndata["h"] = scale * h
            graph.update_all(fn.copy_u("h", "m"), fn.sum("m", "agg"))
            return scale * graph.ndata["agg"]

        h = F.relu(times_A_hat(self.W1(X)) + self.b1)
        return times_A_hat(self.W2(self.dropout(h))) + self.b2
        # END SOLUTION


checks.check_whole_model(MyGCN)

# %% [markdown] slideshow={"slide_type": "skip"}
# **Exercise 3.** Write the whole training loop. `graph.ndata` holds `"feat"`, `"label"`,
# `"train_mask"`, `"val_mask"` and `"test_mask"`, and `model(graph, X)` returns the scores.
#
# 1. Use Adam, with the learning rate `lr` and a weight decay of `5e-4`.
# 2. In each of the `epochs` epochs, make one update, and then measure the validation loss.
# 3. Give `model` the weights that had the lowest validation loss.
# 4. Return its test accuracy, as a number from 0 to 1.
#
# The check trains a small model of its own with your loop, and watches what happens to it.
#
# <details><summary>Hint</summary>
#
# One update is: `train()`, scores, loss, `zero_grad()`, `backward()`, `step()`. Call `eval()`
# before you measure. Keep the best weights with `copy.deepcopy(model.state_dict())`.
#
# </details>


# %% tags=["exercise", "whole"] exercise="training-loop" slideshow={"slide_type": "skip"}
def train_and_test(model, graph, epochs, lr):
    # BEGIN SOLUTION
    X, label = graph.ndata["feat"], graph.ndata["label"]
    training, val, test = (graph.ndata[f"{part}_mask"] for part in ("train", "val", "test"))
    optimizer = torch.optim.Adam(model.parameters(), lr=lr, weight_decay=5e-4)
    best_loss = float("inf")
    for _ in range(epochs):
        model.train()
        loss = F.cross_entropy(model(graph, X)[training], label[training])
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()

        model.eval()
        with torch.no_grad():
            val_loss = F.cross_entropy(model(graph, X)[val], label[val])
        if val_loss < best_loss:
            best_loss, best_weights = val_loss, copy.deepcopy(model.state_dict())
    model.load_state_dict(best_weights)
    predicted = model(graph, X).argmax(dim=1)
    return (predicted[test] == label[test]).float().mean().item()
    # END SOLUTION


checks.check_training_loop(train_and_test)

# %% [markdown] slideshow={"slide_type": "skip"}
# When both checks show ✓, add a cell here and train your own program on Cora. It should reach about
# 0.8.
#
# ```python
# train_and_test(MyGCN(1433, 16, 7), load_cora(SEED), epochs=60, lr=0.01)
# ```

# %% [markdown] slideshow={"slide_type": "slide"}
# ## The same layer in libraries
#
# The course's `GCNLayer` is our layer, in the form of lesson 1. With `self_loops = True`, its base
# class gives each node exactly one self-loop.

# %% tags=["fold"] excerpt=["self_loops", "def prepare", "def message", "def update"]
# Show the library's layer
show_source(GCNLayer)

# %% [markdown] slideshow={"slide_type": "slide"}
# ### The layers of DGL and PyG
#
# DGL's layer is `dgl.nn.GraphConv`. It adds *no* self-loops, and it raises an error if a node has
# no incoming edge. It stores $W$ transposed, compared with `nn.Linear`. In PyG the layer is
# `GCNConv`, which does add self-loops.

# %% tags=["fold"]
# Give all the layers the same weights, and compare them on the karate club
torch.manual_seed(SEED)
plain, ours, theirs = PlainGCNLayer(5, 3), GCNLayer(5, 3), GraphConv(5, 3)
nn.init.normal_(plain.bias)
ours.load_state_dict(plain.state_dict())
theirs.load_state_dict({"weight": plain.W.weight.T, "bias": plain.bias})
H, looped = torch.randn(34, 5), dgl.add_self_loop(club)
formula = plain.W(A_hat @ H) + plain.bias
claim("PlainGCNLayer computes Â H W + b", plain(looped, H).allclose(formula, atol=1e-5))
claim("GCNLayer computes Â H W + b", ours(club, H).allclose(formula, atol=1e-5))
claim("GraphConv does too, if we add the loops", theirs(looped, H).allclose(formula, atol=1e-5))
claim("If we forget them, it gives other numbers", not theirs(club, H).allclose(formula, atol=0.01))
try:
    theirs(dgl.add_nodes(club, 1), torch.randn(35, 5))
    refusal = ""
except dgl.DGLError as error:
    refusal = str(error)
claim("It refuses a graph with a node that receives nothing", "0-in-degree" in refusal)

# %% [markdown] slideshow={"slide_type": "skip"}
# Most later lessons do not write the program again. They use these parts of `course_lib.training`:
#
# | Name | What it replaces |
# |---|---|
# | `NodeTask.of(graph)` | Step 1: it holds the graph, the features and the split |
# | `LayerStack.of(GCNLayer, [1433, 16, 7])` | Step 3, for any layer and any widths |
# | `NodeLinear` | A layer that ignores the edges. A stack of them is an MLP |
# | `adam(model, lr)` | The optimiser of step 6 |
# | `train_nodes(model, task, optimizer, epochs)` | Steps 4 to 7. Its loop is the function `fit` |
#
# `train_gcn(graph, seed)` combines them, with the settings of Kipf and Welling's paper.
#
# **Exercise 4.** The rows of $\hat A$ do not sum to 1, so $\hat A H$ is not exactly a mean. The
# mean over a node and its neighbours is $PH$, with $P = (D + I)^{-1}(A + I)$. Write a layer without
# weights that computes $PH$, for a graph that has no self-loops.
#
# <details><summary>Hint</summary>
#
# The base class already copies messages, and returns the aggregate. `nodes.mailbox["m"]` has the
# shape (nodes, messages, width).
#
# </details>


# %% tags=["exercise"] exercise="walk-layer" slideshow={"slide_type": "skip"}
class LoopedMean(MessagePassing):
    self_loops = True  # SOLUTION

    def reduce(self, nodes):
        # BEGIN SOLUTION
        return {"agg": nodes.mailbox["m"].mean(dim=1)}
        # END SOLUTION


checks.check_walk_layer(LoopedMean)

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Why does it work?
#
# The scores that the last layer gives to paper $i$ are a sum:
#
# $$\text{scores}_i = b_2 + \sum_{j \in N(i) \cup \{i\}} \hat A_{ij}\, W_2 h_j$$
#
# We call each term a *vote*. Every neighbour votes, and so does the paper itself. Here $h_j$ is the
# state after the first layer, so it already contains the words of the neighbours of $j$. To
# look at the votes, we train a GCN with the library.

# %%
run = train_gcn(load_cora(SEED), SEED)

# %% tags=["fold"] slideshow={"slide_type": "slide"}
# Open one prediction of this run
one_prediction(run, CORA_CLASSES, headings=figures.SHORT_TOPICS)

# %% [markdown] slideshow={"slide_type": "skip"}
# Each row of the table is one vote, with one number for each topic. The last row is their total,
# and its largest entry is the prediction. We have shared the bias $b_2$ among the votes, in
# proportion to $\hat A_{ij}$, and subtracted each row's mean. Neither changes the prediction.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Homophily
#
# The neighbours can correct a paper's own vote, or they can make it wrong. They tend to help when
# they have its topic. The tendency of linked nodes to be in the same class is **homophily**. We
# measure it as the share of edges that join two nodes of one class, without counting self-loops.

# %% tags=["fold"]
# Measure homophily on Cora
topic, (src, dst) = cora.ndata["label"], dgl.remove_self_loop(cora).edges()
agree, in_test = topic[src] == topic[dst], cora.ndata["test_mask"]
claim("The homophily of Cora is 0.81", round(agree.float().mean().item(), 2) == 0.81)

# %% [markdown] slideshow={"slide_type": "skip"}
# We divide the test papers into two groups: those with at least one neighbour in their own topic,
# and those with none. We compare this GCN with the MLP that we trained earlier, with simpler
# settings. A difference between two accuracies is given in **percentage points**, or *points* for
# short: 80% is 30 points above 50%.

# %% tags=["fold"] slideshow={"slide_type": "skip"}
# Compare the GCN with the MLP on two groups of test papers
supported = torch.isin(cora.nodes(), dst[agree])
groups = {"At least one": in_test & supported, "None": in_test & ~supported}
both_scores = (run.logits, mlp(no_citations, cora.ndata["feat"]))
shares = {
    name: [(scores.argmax(dim=1) == topic)[group].float().mean() for scores in both_scores]
    for name, group in groups.items()
}
table(
    ["Neighbours in the paper's own topic", "GCN", "MLP"],
    [(name, *(measured(share, ".0%") for share in pair)) for name, pair in shares.items()],
)
gain_with, gain_without = (of_gcn - of_mlp for of_gcn, of_mlp in shares.values())
claim("With such a neighbour, the GCN is over 20 points above the MLP", gain_with > 0.2)
claim("With none, it loses at least half of this advantage", gain_without < gain_with / 2)

# %% [markdown] slideshow={"slide_type": "skip"}
# The second group is hard for the MLP too, so the GCN's low score there proves little. We must
# compare the two models within each row. The citations help where linked papers share a topic.

# %% [markdown] slideshow={"slide_type": "skip"}
# **Exercise 5.** Measure homophily at each node, with `update_all`: what share of its senders are
# in its own class? `label` holds the class of each node. Return one float for each node, and 0 for
# a node with no senders.
#
# <details><summary>Hint</summary>
#
# Write a message function that sends `(edges.src["label"] == edges.dst["label"]).float()`. DGL
# cannot average `True` and `False`, so `.float()` is needed. Store the mean in `"share"`. That
# starts as zeros, because a Python aggregator never runs on a graph with no edges.
#
# </details>


# %% tags=["exercise"] exercise="like-minded" slideshow={"slide_type": "skip"}
def like_minded(graph, label):
    graph = graph.local_var()
    graph.ndata["label"], graph.ndata["share"] = label, torch.zeros(len(label))

    # BEGIN SOLUTION
    def same_class(edges):
        return {"m": (edges.src["label"] == edges.dst["label"]).float()}

    graph.update_all(same_class, fn.mean("m", "share"))
    return graph.ndata["share"]
    # END SOLUTION


checks.check_like_minded(like_minded)

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Is the ReLU needed?
#
# Remove the ReLU and the biases from our model. Then $W_1 W_2$ is just one matrix $W$:
#
# $$\hat A (\hat A X W_1) W_2 = (\hat A^2 X)\, W$$
#
# This is the **simple graph convolution** (SGC). $\hat A^2 X$ has no weights, so we compute it
# once. What remains to train is a linear classifier.

# %% tags=["predict"]
questions.without_relu()

# %% [markdown] slideshow={"slide_type": "slide"}
# ### SGC on Cora

# %%
smoothed = cora.local_var()
scale = smoothed.in_degrees()[:, None] ** -0.5
for _ in range(2):  # X becomes Â X, and then Â² X
    smoothed.ndata["h"] = scale * smoothed.ndata["feat"]
    smoothed.update_all(fn.copy_u("h", "m"), fn.sum("m", "agg"))
    smoothed.ndata["feat"] = scale * smoothed.ndata["agg"]

torch.manual_seed(SEED)
sgc = NodeLinear(1433, 7)  # it ignores the edges
sgc_history = train(sgc, smoothed, lr=0.1)  # this model needs a larger learning rate

# %% tags=["fold", "reveal"]
# Test SGC, and as a control the same classifier on X itself
linear = NodeLinear(1433, 7)
train(linear, cora, lr=0.1)
_, sgc_accuracy = evaluate(sgc, smoothed, "test_mask")
_, linear_accuracy = evaluate(linear, cora, "test_mask")
all_four = tested | {"SGC": sgc_accuracy, "SGC without Â": linear_accuracy}
table(["Model", "Test accuracy"], [(name, measured(a, ".1%")) for name, a in all_four.items()])
claim("SGC is within 4 percentage points of the GCN", abs(sgc_accuracy - test_accuracy) < 0.04)
claim("Without Â, it loses over 15 points", linear_accuracy < sgc_accuracy - 0.15)

# %% [markdown] tags=["reveal"] slideshow={"slide_type": "skip"}
# These are single runs on one split. They show the large effect of $\hat A$, but they cannot say
# whether SGC or the GCN is better. A small difference needs many splits, as in the next experiment.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Which of the three simplifications mattered?
#
# An **ablation** changes one part of a model and keeps the rest. We train each filter on the way
# from ChebNet to GCN with `train_gcn`, on ten random splits.

# %% tags=["predict"]
questions.halved_weights()

# %% [markdown] slideshow={"slide_type": "skip"}
# The table has seven filters. $K$ is the order of a Chebyshev filter. "Single parameter" is the
# paper's name for the filter with one matrix $W$. Each seed gives another split and other starting
# weights.
#
# These 70 runs take a few minutes, so their results are *recorded*. The command
# `mpnn-course reproduce propagation-cora` repeats them. We give the mean ± the standard deviation.
# The published results are for one fixed split.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Seven filters on Cora

# %% tags=["fold", "reveal"]
# Read the recorded runs
ablation = recorded(experiments, "propagation-cora")
figures.ablation_table(ablation)

# %% tags=["fold", "reveal"] slideshow={"slide_type": "skip"}
# Compare the rows
means = {rule: outcome.mean for rule, outcome in ablation.items()}
with_graph = [mean for rule, mean in means.items() if rule != "MLP"]
halving = means["Single parameter"] - means["First order"]
renormalising = means["GCN"] - means["Single parameter"]
claim("Every graph filter is over 20 points above the MLP", min(with_graph) > means["MLP"] + 0.2)
claim("The graph filters are within 3 points", max(with_graph) - min(with_graph) < 0.03)
claim("Halving the weights changes the mean by under 1 point", abs(halving) < 0.01)
claim("The renormalisation trick adds 1 to 3 points", 0.01 < renormalising < 0.03)
claim(
    "ChebNet with K = 2 has three times the weights of GCN, and is within 1 point of it",
    abs(means["Chebyshev, K = 2"] - means["GCN"]) < 0.01,
)

# %% [markdown] tags=["reveal"] slideshow={"slide_type": "slide"}
# ### What the experiments show
#
# Using the graph matters much more than the choice of filter. Fewer weights make the layer cheaper,
# but these runs do not show that they make it more accurate.
#
# The words of one paper are noisy evidence of its topic, and its neighbours mostly have the same
# topic. So averaging over the neighbours reduces the noise and keeps the topic. On Cora this
# averaging gives almost all of the improvement. "On paper 2" calculates the effect.

# %% [markdown] slideshow={"slide_type": "slide"}
# ## What if linked nodes tend to differ?
#
# In a graph that links each animal to the animals that it eats, linked animals are usually of
# different kinds. The tendency of linked nodes to be in *different* classes is **heterophily**.
#
# `mixed_graph(homophily)` generates 900 nodes in three equal classes, with three noisy features.
# Only the links change with the homophily.


# %%
def accuracy_at(homophily, layer):
    task = NodeTask.of(mixed_graph(homophily, seed=SEED), normalise=False)  # unscaled features
    torch.manual_seed(SEED)
    model = LayerStack.of(layer, [3, 8, 3])
    return train_nodes(model, task, adam(model, lr=0.05), epochs=30).test_accuracy


levels = [k / 6 for k in range(7)]
models = {"GCN": GCNLayer, "GraphSAGE": SAGELayer, "MLP": NodeLinear}

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Links that are drawn at random

# %% tags=["predict"]
questions.random_links()

# %% tags=["fold", "reveal"] slideshow={"slide_type": "slide"}
# Train each model at each level of homophily
accuracy = {
    name: [accuracy_at(level, layer) for level in levels]
    for name, layer in progress(models.items(), "models")
}
samples = {level: mixed_graph(level, 36, SEED) for level in levels}
homophily_slider(accuracy, samples)

# %% [markdown] tags=["reveal"] slideshow={"slide_type": "slide"}
# ### Reading the curves
#
# At ⅓ the links are random. A GCN must mix this noise into a node's own features, because one $W$
# serves both the node and its neighbours.
#
# At 0 the links are informative again: a node is *not* in the class of its neighbours. To use this,
# a layer should give the node and its neighbours weights of opposite sign. GraphSAGE can, because
# it has a separate matrix for the node. In a GCN the two parts partly cancel.

# %% tags=["fold", "reveal"]
# Compare the curves
of_gcn, of_sage, of_mlp = (torch.tensor(accuracy[name]) for name in ("GCN", "GraphSAGE", "MLP"))
claim("At homophily 1, GCN is over 25 points above the MLP", of_gcn[6] > of_mlp[6] + 0.25)
claim("At ⅙ and ⅓, GCN is below the MLP", (of_gcn < of_mlp)[1:3].all())
claim("There, GraphSAGE is above GCN on average", (of_sage - of_gcn)[1:3].mean() > 0)
claim("At 0, GraphSAGE is over 8 points above both", of_sage[0] > max(of_gcn[0], of_mlp[0]) + 0.08)

# %% [markdown] slideshow={"slide_type": "skip"}
# **Exercise 6.** GraphSAGE differs from GCN in two ways: it takes a mean, and it has a separate
# matrix for the node's own state. Make an ablation that adds only the separate matrix to GCN:
#
# $$H' = \hat A H W + b + H W_\text{self}$$
#
# <details><summary>Hint</summary>
#
# `super().update(nodes)["h"]` is the output of GCN. `nodes.data` holds all that `prepare` stored.
#
# </details>


# %% tags=["exercise"] exercise="kept-apart" slideshow={"slide_type": "skip"}
class KeptApart(GCNLayer):
    def __init__(self, in_dim, out_dim):
        super().__init__(in_dim, out_dim)
        self.W_self = torch.nn.Linear(in_dim, out_dim, bias=False)

    def prepare(self, graph, h):
        super().prepare(graph, h)
        graph.ndata["input"] = h

    def update(self, nodes):
        # BEGIN SOLUTION
        return {"h": super().update(nodes)["h"] + self.W_self(nodes.data["input"])}
        # END SOLUTION


checks.check_kept_apart(KeptApart)

# %% [markdown] slideshow={"slide_type": "skip"}
# When the check shows ✓, add a cell here to see your layer beside the others:
#
# ```python
# mine = [accuracy_at(level, KeptApart) for level in levels]
# homophily_slider(accuracy | {"Mine": mine}, samples)
# ```

# %% [markdown] paper="eigenvalues-of-a-hat" slideshow={"slide_type": "skip"}
# **On paper 1.** A graph is undirected and has no self-loops. Prove that every eigenvalue of its
# $\hat A$ lies between $-1$ and $1$, and that 1 is an eigenvalue.
#
# Write $y_i = x_i / \sqrt{\tilde d_i}$, and use $|y_i y_j| \le (y_i^2 + y_j^2) / 2$ to bound
# $|x^\top \hat A x|$. For the second part, try the vector with entries $\sqrt{\tilde d_i}$.

# %% [markdown] tags=["solution"] slideshow={"slide_type": "skip"}
# Write $\tilde A = A + I$. It is symmetric, no entry is negative, and row $i$ sums to $\tilde d_i$.
# For any vector $x$,
#
# $$|x^\top \hat A x| = \Big| \sum_{i,j} \tilde A_{ij}\, y_i y_j \Big|
#   \le \sum_{i,j} \tilde A_{ij} \frac{y_i^2 + y_j^2}{2}
#   = \sum_i \tilde d_i\, y_i^2 = x^\top x.$$
#
# The two halves of the second sum are equal because $\tilde A$ is symmetric. $\hat A$ is symmetric
# too, so its eigenvalues are real. If $\hat A x = g x$ with $x \ne 0$, then
# $x^\top \hat A x = g\, x^\top x$. Hence $|g| \le 1$.
#
# Now let $v_i = \sqrt{\tilde d_i}$. Then
#
# $$(\hat A v)_i = \sum_j \frac{\tilde A_{ij}}{\sqrt{\tilde d_i \tilde d_j}} \sqrt{\tilde d_j}
#   = \frac{\tilde d_i}{\sqrt{\tilde d_i}} = v_i,$$
#
# so $v$ is an eigenvector with eigenvalue 1.

# %% [markdown] paper="signal-and-noise" slideshow={"slide_type": "skip"}
# **On paper 2.** There are two classes. A node's feature is $+1$ in one class and $-1$ in the
# other, plus independent noise with mean 0 and standard deviation $s$. Every node has $d$
# neighbours, and a share $p$ of them are in its own class.
#
# 1. For a node of the first class, find the mean and the standard deviation of $(\hat A x)_i$.
# 2. Call |mean| / standard deviation the *signal-to-noise ratio*. By what factor does $\hat A$
#    change it, for $d = 8$ and $p = 1$, $p = 1/2$ and $p = 0$?
# 3. At which $p$ does $(\hat A x)_i$ say nothing about the class?

# %% [markdown] tags=["solution"] slideshow={"slide_type": "skip"}
# All degrees are equal, so every entry of $\hat A$ that is not 0 is $1 / (d + 1)$.
#
# 1. The node contributes $+1$. Of its neighbours, $pd$ contribute $+1$ and $(1 - p) d$ contribute
#    $-1$. So the mean is $\big(1 + (2p - 1) d\big) / (d + 1)$. The variances of the $d + 1$
#    independent terms add up to $(d + 1) s^2 / (d + 1)^2$, so the standard deviation is
#    $s / \sqrt{d + 1}$.
# 2. The ratio was $1 / s$. It is multiplied by $|1 + (2p - 1) d| / \sqrt{d + 1}$. For $d = 8$ this
#    factor is $3$ at $p = 1$, it is $1/3$ at $p = 1/2$, and it is $7/3$ at $p = 0$. Random links
#    make the feature worse, and complete heterophily makes it better. (With more classes, the
#    neighbours are spread over several other classes, and heterophily helps less.)
# 3. Both classes have mean 0 when $p = (d - 1) / (2d)$, which is $7/16$ for $d = 8$. This is a
#    little below the $1/2$ of random links: the neighbours then cancel the node's own term.

# %% [markdown] slideshow={"slide_type": "slide"}
# ## What you learned
#
# - A GCN layer is $H' = \sigma(\hat A H W + b)$. To get $\hat A$, add self-loops, then normalise.
# - Compute scores for all nodes, and the loss on the training nodes only. Choose the epoch on the
#   validation set. Use the test set once.
# - Under homophily, averaging over neighbours reduces noise. On Cora that is the main effect.
# - With random links or heterophily, a GCN can be worse than an MLP. Always train that MLP too.
#
# Lesson 4 lets each node *learn* how much of its own state to keep.

# %% [markdown] slideshow={"slide_type": "skip"}
# ## Practice

# %% tags=["fold"] slideshow={"slide_type": "skip"}
# Practice questions
Practice(questions.PRACTICE)

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Going deeper
#
# ### Can two labels classify a whole club?
#
# The karate club divided in two after a conflict between its instructor (node 0, "Mr. Hi") and an
# officer (node 33). Only these two have a label: their side. The members have no features, so
# member $i$ gets row $i$ of $I$.

# %% tags=["predict"]
questions.two_labels()

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Training on two labels
#
# Two layers give each member an embedding in the plane. A linear layer turns it into two scores.


# %%
def train_on_club(layer):
    graph = club.local_var()
    graph.ndata["train_mask"] = torch.isin(graph.nodes(), torch.tensor([0, 33]))
    torch.manual_seed(SEED)
    model = LayerStack([layer(34, 8), layer(8, 2), NodeLinear(2, 2)], activation=torch.tanh)
    optimizer, snapshots = adam(model, lr=0.01), []
    for _ in range(41):
        _, embedding, scores = model.states(graph, graph.ndata["feat"])  # after each layer
        snapshots.append((embedding.detach(), scores.argmax(dim=1)))
        train_step(model, optimizer, graph)
    return snapshots


histories = {"GCN": train_on_club(GCNLayer), "MLP": train_on_club(NodeLinear)}

# %% [markdown] slideshow={"slide_type": "skip"}
# Row $i$ of $I$ selects row $i$ of the first layer's $W$. So with these features, each member has
# weights of their own, and the model works only on this graph.

# %% tags=["fold", "reveal"] slideshow={"slide_type": "slide"}
# Watch the embeddings
embeddings_in_training(histories, club, labelled=[0, 33], classes=KARATE_CLUBS)

# %% [markdown] tags=["reveal"] slideshow={"slide_type": "slide"}
# ### What happens to the unlabelled members
#
# The loss moves the two labelled nodes apart. Their embeddings are computed from the inputs of
# their friends, so the gradient also changes the weights that belong to those friends. In the MLP,
# nothing connects an unlabelled member to a labelled one.

# %% tags=["fold", "reveal"]
# Count the right predictions
right = {name: (h[-1][1] == club.ndata["label"])[1:33].sum() for name, h in histories.items()}
table(["Model", "Right, of 32"], [(name, measured(count, ".0f")) for name, count in right.items()])
claim("From two labels, the GCN classifies at least 29 of the other 32", right["GCN"] >= 29)
claim("The MLP can only guess: at most 25 are right", right["MLP"] <= 25)

# %% [markdown] slideshow={"slide_type": "skip"}
# ### Two linked nodes

# %% tags=["predict"] slideshow={"slide_type": "skip"}
questions.linked_pair()

# %% tags=["fold", "reveal"] slideshow={"slide_type": "skip"}
# Run both layers on two linked nodes
pair = undirected([(0, 1)], num_nodes=2)
from_gcn, from_sage = (layer(2, 8)(pair, torch.eye(2)) for layer in (GCNLayer, SAGELayer))
claim("GCN gives both nodes the same output", from_gcn[0].allclose(from_gcn[1]))
claim("GraphSAGE gives them different outputs", not from_sage[0].allclose(from_sage[1]))

# %% [markdown] slideshow={"slide_type": "skip"}
# **Exercise 7.** A node keeps more of its own state if its self-loop has a larger weight. Given the
# dense matrix `A` of an undirected graph, normalise $A + \text{weight} \cdot I$ on both sides, with
# its own row sums as the degrees.
#
# <details><summary>Hint</summary>
#
# `torch.eye(len(A))` is $I$. Add the loops before you compute the degrees.
#
# </details>


# %% tags=["exercise"] exercise="weighted-loops" slideshow={"slide_type": "skip"}
def heavy_loops(A, weight):
    # BEGIN SOLUTION
    return normalised(A + weight * torch.eye(len(A)))
    # END SOLUTION


checks.check_weighted_loops(heavy_loops)

# %% [markdown] slideshow={"slide_type": "skip"}
# ### The settings of the paper
#
# `train_gcn` follows Kipf and Welling, and differs from our seven steps in five ways. It scales
# each row of features to sum to 1. It applies dropout to the input too. It applies weight decay to
# the first layer only. It starts from larger random weights (Glorot initialisation). It trains for
# 200 epochs. The ablation used these settings for every filter, so a filter might do better with
# settings of its own.

# %% tags=["fold"] slideshow={"slide_type": "skip"}
# Show the recipe, and the result of the run above
show_source(train_gcn)
print("Test accuracy:", measured(run.test_accuracy, ".1%"))
claim("This run is over 74% too", run.test_accuracy > 0.74)

# %% [markdown] slideshow={"slide_type": "skip"}
# You can add input dropout to our model, with `self.first(graph, self.dropout(X))`. Training then
# takes several times as long, because every epoch draws a random number for each of the 3.9 million
# entries of $X$. Almost all of these entries are 0, and dropout cannot change a 0. So the library
# stores only the other entries, and draws random numbers only for them.
#
# Books and papers give three different numbers for the "edges" of Cora. Some pairs of papers cite
# each other, and DGL stores each link as two edges.

# %% tags=["fold"] slideshow={"slide_type": "skip"}
# Count the zeros and the edges
claim("Over 98% of the features are 0", (cora.ndata["feat"] == 0).float().mean() > 0.98)
citations = cora_citations()
links = citations.sort(dim=1).values.unique(dim=0)
counts = (len(citations), len(links), cora.num_edges() - cora.num_nodes())
claim("5,429 citations are 5,278 links, or 10,556 DGL edges", counts == (5429, 5278, 10556))

# %% [markdown] slideshow={"slide_type": "skip"}
# ## Read on
#
# - Kipf and Welling, *Semi-Supervised Classification with Graph Convolutional Networks* (2017).
#   The published results here are from its Tables 2 and 3.
# - Wu and others, *Simplifying Graph Convolutional Networks* (2019), introduces SGC.
# - Zhu and others, *Beyond Homophily in Graph Neural Networks* (2020), studies heterophily.
# - [Our results](docs/results.md) compare our GCN with the paper's on Cora, Citeseer and Pubmed.
# - Cora comes from the LINQS group. `assets/data/README.md`, in the course's folder, says whom to
#   cite.
