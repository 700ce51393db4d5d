# %% [markdown] slideshow={"slide_type": "slide"}
# # 13. Molecules
#
# **Can a network predict a measurement?**
#
# You need lessons 3 to 7, and no chemistry. The main path takes about 60 minutes, and its exercises
# about 50 more.

# %% [markdown] slideshow={"slide_type": "skip"}
# Lesson 5 gave each molecule a class, from its atoms and links alone. Here we predict a measured
# number, and the network also reads the kind of each bond.

# %% tags=["fold"] slideshow={"slide_type": "skip"}
# Imports
import random

import dgl
import dgl.function as fn
import networkx as nx
import torch
import torch.nn.functional as F
from dgl.dataloading import GraphDataLoader
from dgl.nn import GINEConv
from torch import nn

from course_lessons.molecules import checks, experiments, figures, questions
from course_lessons.molecules.chemistry import formula, molecule
from course_lessons.molecules.editor import molecule_editor
from course_lessons.molecules.experiments import search_and_tested
from course_lessons.molecules.network import MoleculeNetwork, explain, linear_model, with_hydrogens
from course_lessons.molecules.network_check import check_two_properties
from course_lessons.molecules.readout_explorer import SizeTest, readout_explorer
from course_lessons.molecules.scaffolds import scaffold_split
from course_lib import GatedGCNLayer, GINELayer, load_freesolv, wl_equivalent
from course_lib.data import from_networkx
from course_lib.exercises import claim, measured, show_source, table
from course_lib.theory import wl_classes
from course_lib.training import GraphTask, adam, readout, recorded, seeded, train_graphs
from course_lib.viz import Practice

SEED = 0
_ = torch.manual_seed(SEED)

# %% [markdown] slideshow={"slide_type": "slide"}
# ## How strongly does water hold a molecule?
#
# The **hydration free energy** measures how much a molecule prefers water to a gas. The more
# negative it is, the more strongly water holds the molecule. We call it simply the *energy*. Its
# unit is kcal/mol: kilocalories for one mole of molecules.

# %% tags=["fold"]
# Load the data, and draw three molecules with their measured energies
data = load_freesolv()
figures.measured_molecules(data, "propane", "ethanol", "phenol")

# %% [markdown] slideshow={"slide_type": "skip"}
# Each title ends with the measured energy. C is carbon and O is oxygen; the hydrogen atoms (H) are
# not drawn. Propane avoids water. Ethanol has one oxygen atom in place of a carbon atom, and
# prefers water. A chemist who designs a medicine wants to know such numbers *before* making a
# molecule, because each measurement takes work in a laboratory.
#
# This is a graph task, and its label is a number. As in lesson 0, we call this **regression**.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### 642 measurements
#
# The FreeSolv data set collects the measured energies of 642 small molecules. `load_freesolv()`
# gives us `data`, with one entry for each molecule in `data.graphs`, `data.labels` and
# `data.names`.

# %% tags=["fold"]
# Draw the labels and the sizes
figures.labels_and_sizes(data)

# %% [markdown] slideshow={"slide_type": "slide"}
# ## How does a molecule become a graph?
#
# | In the molecule | In the graph | Its features, one-hot |
# |---|---|---|
# | An atom, except hydrogen (H) | A node | The element: C, N, O, F, P, S, Cl, Br or I |
# | A bond | Two edges | The type: single, double, triple or aromatic |

# %%
acetaldehyde = data.graphs[data.names.index("acetaldehyde")]  # C–C=O
print(acetaldehyde.ndata["feat"].int())
print(acetaldehyde.edata["feat"].int())
print("hydrogens:", acetaldehyde.ndata["hydrogens"].tolist())

# %% [markdown] slideshow={"slide_type": "skip"}
# In C–C=O, the sign – is a single bond and = is a double bond. The first matrix has a row for each
# of the three atoms. The second has a row for each of the four edges: two for each bond. The
# columns are in the order of the table.
#
# A single, double or triple bond has the **bond order** 1, 2 or 3, and is drawn with that many
# lines. The bonds of some flat rings, such as the ring of phenol, are all alike and lie between
# single and double. They are called **aromatic**, and we draw them dashed.
#
# The orders of an atom's bonds add up to a number that depends on its element, its **valence**. It
# is 4 for carbon (C), 3 for nitrogen (N) and 2 for oxygen (O). Hydrogen atoms fill whatever is
# left, with one single bond each. So we need no nodes for them: the first carbon atom above uses 1
# of its 4, and must have three hydrogens.
#
# Files usually store a molecule as a line of text, in a notation called **SMILES**. This molecule
# is `CC=O`. The library RDKit reads such text, and we used it once to make these graphs.

# %% [markdown] slideshow={"slide_type": "skip"}
# **Exercise 1.** Count each atom's hydrogens with one round of message passing. `valence` has one
# number for each node. `order` has the bond order of each edge, and each bond is two edges. An
# atom's number of hydrogens is its valence minus the sum of the orders of its bonds.
#
# <details><summary>Hint</summary>
#
# Store the orders in `graph.edata`. The built-in `fn.copy_e` sends an edge's data as its message.
#
# </details>


# %% tags=["exercise"] exercise="hydrogens" slideshow={"slide_type": "skip"}
def count_hydrogens(graph, valence, order):
    graph = graph.local_var()
    # BEGIN SOLUTION
    graph.edata["order"] = order
    graph.update_all(fn.copy_e("order", "m"), fn.sum("m", "used"))
    return valence - graph.ndata["used"]
    # END SOLUTION


checks.check_hydrogens(count_hydrogens)

# %% [markdown] slideshow={"slide_type": "slide"}
# ## How well can we predict without the graph?
#
# Molecule $k$ of $n$ has the label $y_k$, and we write $\hat y_k$ for its prediction. Here the
# hat marks an estimate. We report the root mean squared error (RMSE, lesson 11) and the **mean
# absolute error** (MAE). Both have the unit of the labels.
#
# $$\text{RMSE} = \sqrt{\frac{1}{n} \sum_k (\hat y_k - y_k)^2} \qquad
# \text{MAE} = \frac{1}{n} \sum_k |\hat y_k - y_k|$$
#
# The errors 0, 0, 0 and 4 give an MAE of 1, but an RMSE of 2. So a few large errors weigh more in
# the RMSE. We train on its square, the **mean squared error**.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### A linear model on atom counts
#
# A molecule's **molecular formula**, such as C₂H₆O, counts its atoms of each element. Our baseline
# multiplies each count by a learned weight, and adds up the results and a learned constant.

# %%
search, tested = search_and_tested()  # the ids of 142 and of 500 molecules
test, val, rest = tested[torch.randperm(500)].split([64, 66, 370])
train = torch.cat([search, rest])
counts = torch.stack([with_hydrogens(graph).sum(dim=0) for graph in data.graphs])
by_counts = linear_model(counts, data.labels, train)  # a prediction for every molecule


def rmse(predictions, labels):
    return (predictions - labels).square().mean().sqrt()


# %% tags=["fold"]
# Score the baseline
mean_rmse = rmse(data.labels[train].mean(), data.labels[test])
counts_rmse = rmse(by_counts[test], data.labels[test])
table(
    ["Model", "Always the training mean", "Linear, on atom counts"],
    [["Test RMSE", measured(mean_rmse, ".2f"), measured(counts_rmse, ".2f")]],
)
claim("The counts do better than one constant", counts_rmse < mean_rmse)

# %% [markdown] slideshow={"slide_type": "skip"}
# We split the molecules at random: 512 to train, 66 to validate and 64 to test. The 142 molecules
# in `search` were used to choose the learning rate of the networks below, so no test set may
# contain them. The test set is drawn from the other 500, which are in `tested`.
#
# `with_hydrogens` appends each atom's number of hydrogens to its features, so the sum of the rows
# is the formula. `linear_model` finds the weights with the lowest mean squared error on the
# training set. For a linear model, linear algebra gives them exactly, with no training loop.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Would a larger model on the counts be enough?

# %% tags=["predict"]
questions.best_for_two_isomers()

# %% [markdown] tags=["reveal"] slideshow={"slide_type": "slide"}
# ### The same atoms, joined differently
#
# Molecules with the same formula and different graphs are called **isomers**. Only a model that
# reads the edges can tell them apart. Water holds an oxygen atom much more strongly if that atom
# carries a hydrogen, as it does in ethanol.

# %% tags=["fold", "reveal"]
# Draw two molecules
figures.measured_molecules(data, "ethanol", "methoxymethane")

# %% [markdown] slideshow={"slide_type": "skip"}
# **Exercise 2.** A model must give the same prediction to all molecules that have the same number
# in `groups`, for example because they have the same formula. Return the lowest RMSE that it can
# reach on these `labels`. Both arguments are vectors, with one entry for each molecule.
#
# <details><summary>Hint</summary>
#
# The constant with the lowest squared error on some numbers is their mean. `groups == k` selects
# the molecules of group `k`.
#
# </details>


# %% tags=["exercise"] exercise="lowest-rmse" slideshow={"slide_type": "skip"}
def lowest_rmse(groups, labels):
    # BEGIN SOLUTION
    best = torch.stack([labels[groups == k].mean() for k in groups])
    return (best - labels).square().mean().sqrt()
    # END SOLUTION


checks.check_lowest_rmse(lowest_rmse)

# %% [markdown] slideshow={"slide_type": "slide"}
# ## How can a message carry the bond?
#
# These two graphs have the same elements and the same links. GIN (lesson 5) reads nothing else, so
# it must give them the same prediction. But their energies differ, even in sign.

# %% tags=["fold"]
# Draw two rings
figures.measured_molecules(data, "benzene", "cyclohexane")

# %% tags=["fold"] slideshow={"slide_type": "skip"}
# Run 1-WL without and with the bond types
rings = [data.graphs[data.names.index(name)] for name in ("benzene", "cyclohexane")]
claim("From the elements and links, 1-WL confuses them", wl_equivalent(*rings, colours="atom"))
claim(
    "With the bond types, it tells them apart",
    not wl_equivalent(*rings, colours="atom", edge_colours="bond"),
)

# %% [markdown] slideshow={"slide_type": "slide"}
# ### GINE: add the bond to the sender's state
#
# **GINE**, which is GIN with edge features, changes only the message. A linear map $W_e$ gives the
# edge features $e_{ij}$ the width of a state, so that the two can be added.
#
# $$h_i' = \operatorname{MLP}\Big((1 + \varepsilon)\, h_i + \sum_{j \in N(i)}
# \operatorname{ReLU}(h_j + W_e\, e_{ij})\Big)$$
#
# Our $e_{ij}$ is one-hot, so $W_e\, e_{ij}$ is simply one learned vector for each bond type.

# %% [markdown] slideshow={"slide_type": "skip"}
# In lesson 5, the bond types helped 1-WL to tell molecules apart. GINE gives the same information
# to GIN. Lessons 4 and 9 used edge features too, with a whole matrix for each edge type or each
# edge. At width 32, such a matrix has 1,024 entries. GINE's vector has 32.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Do we need the ReLU?

# %% tags=["predict"]
questions.without_the_relu()

# %% [markdown] tags=["reveal"] slideshow={"slide_type": "slide"}
# ### A worked example, at width 1
#
# Let O have the state 2 and N the state 0. Let a single bond add 0, and a double bond add $-2$.
#
# | The carbon atom in | Sum without the ReLU | Sum with the ReLU |
# |---|---|---|
# | O=C–N | $(2 - 2) + (0 + 0) = 0$ | $0 + 0 = 0$ |
# | O–C=N | $(2 + 0) + (0 - 2) = 0$ | $2 + 0 = 2$ |
#
# Without the ReLU, the sum separates into $\sum_j h_j + \sum_j W_e\, e_{ij}$. It knows the
# neighbours and the bonds, but not which bond leads to which neighbour.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### GINE in plain DGL
#
# No built-in applies a ReLU, so we write the message in Python. We keep $\varepsilon = 0$.


# %% excerpt=["def message", "def forward"]
class PlainGINE(nn.Module):
    def __init__(self, in_dim, out_dim, edge_dim):
        super().__init__()
        self.W_e = nn.Linear(edge_dim, in_dim)
        self.mlp = nn.Sequential(nn.Linear(in_dim, out_dim), nn.ReLU(), nn.Linear(out_dim, out_dim))

    def message(self, edges):
        return {"m": torch.relu(edges.src["h"] + edges.data["We"])}

    def forward(self, graph, h):
        graph = graph.local_var()
        graph.ndata["h"], graph.edata["We"] = h, self.W_e(graph.edata["feat"])
        graph.update_all(self.message, fn.sum("m", "agg"))
        return self.mlp(h + graph.ndata["agg"])


# %% [markdown] slideshow={"slide_type": "slide"}
# ### The same layer in the course's library, DGL and PyG
#
# Ours is `GINELayer`. DGL and PyG call it `GINEConv`, and take the edge features as a third
# argument. With DGL's layer, you apply $W_e$ yourself. PyG's applies it if you pass `edge_dim`.

# %%
plain, ours = PlainGINE(9, 16, edge_dim=4), GINELayer(9, 16, edge_dim=4)
ours.load_state_dict(plain.state_dict())

x, e = acetaldehyde.ndata["feat"], acetaldehyde.edata["feat"]
from_dgl = GINEConv(plain.mlp)(acetaldehyde, x, plain.W_e(e))

# %% tags=["fold"]
# Compare the three layers, and repeat the worked example
claim(
    "All three layers give the same states",
    all(layer(acetaldehyde, x).allclose(from_dgl, atol=1e-5) for layer in (plain, ours)),
)
bare = PlainGINE(1, 1, edge_dim=1)
bare.W_e = bare.mlp = nn.Identity()
two_carbons = dgl.graph(([2, 3, 2, 3], [0, 0, 1, 1]))  # node 2 is O, and node 3 is N
two_carbons.edata["feat"] = torch.tensor([[-2.0], [0], [0], [-2]])
example = bare(two_carbons, torch.tensor([[0.0], [0], [2], [0]]))
claim("The worked example gives 0 and 2", example[:2, 0].tolist() == [0, 2])

# %% [markdown] slideshow={"slide_type": "skip"}
# **Exercise 3.** An edge's features can also *multiply* the sender's state. Write the layer
#
# $$h_i' = h_i + \sum_{j \in N(i)} (W_e\, e_{ij}) \odot h_j$$
#
# where $\odot$ multiplies entry by entry. `e` holds the $e_{ij}$, with one row for each edge.
#
# <details><summary>Hint</summary>
#
# The built-in `fn.u_mul_e` multiplies a field of the sender by a field of the edge.
#
# </details>


# %% tags=["exercise"] exercise="edge-factors" slideshow={"slide_type": "skip"}
class EdgeFactors(nn.Module):
    def __init__(self, width, edge_dim):
        super().__init__()
        self.W_e = nn.Linear(edge_dim, width)

    def forward(self, graph, h, e):
        graph = graph.local_var()
        # BEGIN SOLUTION
        graph.ndata["h"], graph.edata["We"] = h, self.W_e(e)
        graph.update_all(fn.u_mul_e("h", "We", "m"), fn.sum("m", "agg"))
        return h + graph.ndata["agg"]
        # END SOLUTION


checks.check_filter_layer(EdgeFactors)

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Can the bond decide how much passes?
#
# Lesson 4 ended with the **edge gate** $\eta_{ij}$: a number between 0 and 1 for each column of a
# message. It read the receiver and the sender. Now it reads the edge's features too:
#
# $$\eta_{ij} = \operatorname{sigmoid}(W_{\text{dst}} h_i + W_{\text{src}} h_j + W_e\, e_{ij})$$
#
# **GatedGCN** multiplies each message by its gate, and divides by the sum of the gates:
#
# $$h_i' = W_{\text{self}}\, h_i + \frac{\sum_{j \in N(i)} \eta_{ij} \odot W h_j}
# {\sum_{j \in N(i)} \eta_{ij} + 10^{-6}}$$

# %% [markdown] slideshow={"slide_type": "skip"}
# $W_{\text{dst}}$ and $W_{\text{src}}$ are the $W_1$ and $W_2$ of lesson 4. The division is entry
# by entry, like $\odot$. The $10^{-6}$ prevents a division by zero at a node that has no
# neighbours.
#
# Take one column, and two neighbours with the values $W h_j = 10$ and $2$. If their gates are 0.6
# and 0.2, the fraction is $(6 + 0.4) / 0.8 = 8$. That is a weighted mean, with the weights ¾ and ¼.
# So edge gates resemble attention (lesson 6), with separate weights for every column.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### GatedGCN in plain DGL
#
# One call of `update_all` adds up the gated messages, and a second adds up the gates.


# %% excerpt=["def forward"]
class PlainGatedGCN(nn.Module):
    def __init__(self, in_dim, out_dim, edge_dim):
        super().__init__()
        self.W_self, self.W = nn.Linear(in_dim, out_dim), nn.Linear(in_dim, out_dim)
        self.W_dst, self.W_src = nn.Linear(in_dim, out_dim), nn.Linear(in_dim, out_dim)
        self.W_e = nn.Linear(edge_dim, out_dim)

    def forward(self, graph, h):
        graph = graph.local_var()
        j, i = graph.edges()
        score = self.W_dst(h)[i] + self.W_src(h)[j] + self.W_e(graph.edata["feat"])
        graph.ndata["Wh"], graph.edata["gate"] = self.W(h), torch.sigmoid(score)
        graph.update_all(fn.u_mul_e("Wh", "gate", "m"), fn.sum("m", "gated"))
        graph.update_all(fn.copy_e("gate", "m"), fn.sum("m", "total"))
        return self.W_self(h) + graph.ndata["gated"] / (graph.ndata["total"] + 1e-6)


# %% [markdown] slideshow={"slide_type": "slide"}
# ### What does the division lose?
#
# A weighted mean of equal messages does not depend on the weights. In benzene all atoms are alike,
# and in cyclohexane too. The two rings have different gates, but the division removes that
# difference.

# %% tags=["fold"]
# Compare the plain layer with the library's, and run both architectures on the two rings
gated, library_gated = PlainGatedGCN(9, 16, edge_dim=4), GatedGCNLayer(9, 16, edge_dim=4)
library_gated.load_state_dict(gated.state_dict())
claim(
    "The library's GatedGCNLayer gives the same states as our class",
    gated(acetaldehyde, x).allclose(library_gated(acetaldehyde, x), atol=1e-5),
)
gaps = {
    layer: torch.sub(*(layer(ring, ring.ndata["feat"]) for ring in rings)).abs().max()
    for layer in (plain, gated)
}
claim("GINE gives the atoms of the two rings different states", gaps[plain] > 0.01)
claim("GatedGCN gives them the same states, to four decimals", gaps[gated] < 1e-4)

# %% [markdown] slideshow={"slide_type": "skip"}
# A bond type therefore has an effect only where an atom's neighbours differ from each other.
#
# The first GatedGCN, of Bresson and Laurent, has no division. PyG's `ResGatedGraphConv` follows it.
# We showed the later form of Dwivedi and others, which is `GatedGCNConv` in DGL 2. That layer also
# has batch normalisation, and it turns each edge's `score` into new edge features for the next
# layer. We leave out both. DGL 1.1 has no GatedGCN.

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Should the readout be a sum or a mean?
#
# The layers give a state for each atom, and the readout must turn these into one number.

# %% tags=["predict"]
questions.two_copies()

# %% [markdown] tags=["reveal"] slideshow={"slide_type": "slide"}
# ### Two kinds of property
#
# | A property is | if for two separate copies it | Example | Its readout |
# |---|---|---|---|
# | **extensive** | doubles | The mass | sum |
# | **intensive** | stays the same | The mass per node | mean |
#
# The choice matters most for molecules that are larger than those in the training set. To test the
# readout alone, we fit linear models with no layers, on the sum or the mean of `with_hydrogens`.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Small molecules, then large ones

# %% tags=["fold", "reveal"]
# Explore the two readouts
size_test = SizeTest(data.graphs, data.labels)
readout_explorer(size_test)

# %% tags=["fold", "reveal"] slideshow={"slide_type": "skip"}
# Test the errors on molecules with more than nine nodes
on_large = {
    label: {how: size_test.errors(label, how, 9)[1] for how in ("sum", "mean")}
    for label in size_test.labels
}
mass, per_node, energy = on_large.values()
claim("For the mass, the sum is exact and the mean is not", mass["sum"] < 0.01 < 50 < mass["mean"])
claim("For the mass per node, it is the reverse", per_node["mean"] < 0.01 < 4 < per_node["sum"])
claim("For the energy, neither is exact, and the sum is worse", 3 < energy["mean"] < energy["sum"])
sum_errors = (size_test.predictions("hydration energy", "sum", 9) - data.labels).abs()
claim(
    "The five largest errors of the sum are on molecules with two NO₂ groups",
    all(data.smiles[k].count("[N+]") >= 2 for k in sum_errors.topk(5).indices),
)

# %% [markdown] tags=["reveal"] slideshow={"slide_type": "skip"}
# The mean knows only the proportions of the elements, so it predicts too small a mass for large
# molecules. The sum cannot divide by the number of nodes, so it fails on the mass per node. Neither
# readout is better in general: it must match the property.
#
# Two molecules that are far apart enter the water independently, so their hydration energies add.
# In this sense the energy is extensive. But within one molecule, the effect of an atom depends on
# its neighbours. Water holds an oxygen atom strongly if it carries a hydrogen (an OH group). It
# holds two oxygen atoms on one nitrogen atom (an NO₂ group) only weakly. A linear model gives every
# oxygen atom the same effect, and a sum adds up these errors over a large molecule. So here the sum
# is even worse than the mean. We keep the sum, and add layers so that an atom's effect can depend
# on its neighbours. Later we compare the two readouts again.

# %% [markdown] slideshow={"slide_type": "slide"}
# ## What does the whole network look like?
#
# Three layers compute the states $h_i$. A linear map turns each state into one number $c_i$, which
# we call the atom's **contribution**. With a learned constant $b$, the prediction is
# $\hat y = b + \sum_i c_i$.

# %% tags=["fold"] excerpt=["def contributions", "def forward"]
# Show the network
show_source(MoleculeNetwork)

# %% [markdown] slideshow={"slide_type": "skip"}
# `make_layer(32, 32)` makes one layer, so that we can change the architecture later. `embed` brings
# the features to the width 32. Each layer's output is added to its input, which is the residual
# connection of lesson 7. With only three layers, we need not scale it. No ReLU follows the last
# map, because a contribution can be negative. `how` chooses the readout.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### One epoch, in plain PyTorch
#
# On Cora, each training step used all training labels. Here it uses a **mini-batch**: a few
# training molecules, drawn at random and joined into one batch of graphs (lesson 5).


# %%
def gine(in_dim, out_dim):
    return GINELayer(in_dim, out_dim, edge_dim=4)


model = MoleculeNetwork(9, gine)
optimizer = torch.optim.Adam(model.parameters(), lr=0.03)
examples = [(data.graphs[k], data.labels[k]) for k in train]
for batch, labels in GraphDataLoader(examples, batch_size=64, shuffle=True):
    predictions = model(batch, batch.ndata["feat"])[:, 0]  # from shape (64, 1) to (64,)
    loss = F.mse_loss(predictions, labels)
    optimizer.zero_grad()
    loss.backward()
    optimizer.step()

# %% [markdown] slideshow={"slide_type": "skip"}
# `GraphDataLoader` calls `dgl.batch`, which joins the edge features too. Do not leave out the
# `[:, 0]`. The difference of a column and a vector is a 64 × 64 matrix. The loss would then compare
# every prediction with every label, and the model would learn to predict their mean.
#
# `train_graphs` repeats such epochs, and keeps the weights with the lowest validation loss. It sees
# that our labels are floats, and so it uses the mean squared error. It also subtracts the mean of
# the *training* labels from each label, and divides by their standard deviation. In the next
# cell, `run.target` converts the model's outputs back to kcal/mol, and `task.batch(test)` joins the
# test molecules into one batch.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Forty epochs

# %%
task, split = GraphTask(data.graphs, data.labels), (train, val, test)


def train_gine(seed):
    with seeded(seed):
        network = MoleculeNetwork(9, gine)
        return train_graphs(network, task, split, adam(network, 0.03), epochs=40, batch_size=64)


run = train_gine(SEED)
by_gine = task.batch(test).predictions(run.model, run.target)

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Predicted against measured, on the test set

# %% tags=["fold"]
# Draw both models' predictions
figures.against_measured({"Atom counts": by_counts[test], "GINE": by_gine}, data.labels[test])

# %% tags=["fold"]
# Score both models
errors = {"Atom counts": by_counts[test] - data.labels[test], "GINE": by_gine - data.labels[test]}
table(
    ["Model", "RMSE", "MAE"],
    [(n, measured(rmse(d, 0), ".2f"), measured(d.abs().mean(), ".2f")) for n, d in errors.items()],
)
claim("GINE has the lower MAE", run.test_scores["MAE"] < errors["Atom counts"].abs().mean())

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Which parts of the model matter?
#
# A score on 64 molecules depends on which 64 they are: some test sets are much easier than others.
# So we recorded a cross-validation (lesson 5) that tests the 500 molecules in ten folds, with 60
# epochs. GatedGCN has its own learning rate, chosen in the same way as that of GINE.

# %% tags=["fold"]
# Draw the recorded comparison
outcomes = recorded(experiments, "gine-freesolv")
on_folds = {name[8:]: outcome for name, outcome in outcomes.items() if name.startswith("Random: ")}
shown = ["GINE", "GIN", "GatedGCN", "GINE with a mean readout", "atom counts"]
figures.errors_by_model({name: on_folds[name] for name in shown})

# %% tags=["fold"] slideshow={"slide_type": "skip"}
# Test the differences, fold by fold
extra = {name: experiments.extra_error(o, on_folds["GINE"]) for name, o in on_folds.items()}
for name in ["GIN", "GatedGCN", "atom counts"]:
    difference, margin = extra[name]
    claim(f"{name}: {difference:.2f} ± {margin:.2f} more error than GINE", difference > margin)
gap, margin = extra["GINE with a mean readout"]
claim(f"The mean readout: {gap:.2f} ± {margin:.2f}, which includes zero", abs(gap) < margin)

# %% [markdown] slideshow={"slide_type": "skip"}
# The chart's thin lines are standard deviations. Each ± below it is a 95% interval for the
# difference from GINE, as in lesson 5. The atom counts, which ignore the edges, have the largest
# error. GIN reads no bond types, and it has a larger error than GINE. The bar "mean readout" is
# GINE with a mean in place of the sum. It is higher, but it varies so much between the folds that
# these runs do not show which readout is better.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Why does GatedGCN have a larger error?
#
# Its division hides the number of neighbours, and often the bond types. If that is the cause, it
# should help to remove the division and change nothing else.

# %% tags=["fold"]
# Show the recorded errors
variants = ["GINE", "GatedGCN", "GatedGCN without the division"]
table(["Layer", *variants], [["Test RMSE", *(f"{on_folds[name].mean:.2f}" for name in variants)]])
gap, margin = extra[variants[2]]
claim(f"Without it, the difference from GINE is {gap:.2f} ± {margin:.2f}", abs(gap) < margin)

# %% [markdown] slideshow={"slide_type": "skip"}
# So the cause is the division, and not the gates. But the division does two things: it hides
# information, and it changes the size of the states. To test whether the hidden information is what
# matters, we keep the division and change the input.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Can a feature supply what the division hides?

# %% tags=["predict"]
questions.hydrogens_for_bonds()

# %% [markdown] tags=["reveal"] slideshow={"slide_type": "slide"}
# ### The same layers, with and without hydrogen counts

# %% tags=["fold", "reveal"]
# Show the recorded errors
layers = ["GIN", "GINE", "GatedGCN"]
table(
    ["Test RMSE, with the atom features", *layers],
    [
        (row, *(f"{on_folds[layer + ending].mean:.2f}" for layer in layers))
        for row, ending in [("element", ""), ("element and hydrogens", " with hydrogens")]
    ],
)
gains = {n: experiments.extra_error(on_folds[n], on_folds[n + " with hydrogens"]) for n in layers}
gain, margin = gains.pop("GatedGCN")
claim(f"The hydrogens lower GatedGCN's error by {gain:.2f} ± {margin:.2f}", gain > margin)
claim("For GIN and GINE, the interval includes zero", all(abs(g) < m for g, m in gains.values()))
gap, margin = extra["GatedGCN with hydrogens"]
claim(f"GatedGCN with hydrogens is {gap:.2f} ± {margin:.2f} from GINE", abs(gap) < margin)

# %% [markdown] tags=["reveal"] slideshow={"slide_type": "skip"}
# With one more feature, GatedGCN does about as well as GINE. So its larger error does not show that
# it is a worse architecture. It lacked information that GINE's sum can count, and our atoms had
# only their element as a feature. When you compare two architectures, first check what information
# each can use.

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Will it work on a new kind of molecule?
#
# A molecule's **scaffold** is what remains when we keep only its rings and the paths between them.
# These three have the same scaffold, and their other atoms are faded. A random split may train on
# two of them and test on the third.

# %% tags=["fold"]
# Draw three molecules, with their scaffold in full colour
figures.scaffold_examples(data, "phenol", "aniline", "ethylbenzene")

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Keep each scaffold in one set
#
# A **scaffold split** puts all molecules with the same scaffold into the same set. It takes the
# largest groups first. It fills the training set up to 80%, then the validation set up to 10% more.
# So the test set gets the rarest scaffolds.

# %%
by_scaffold = scaffold_split(data.scaffolds)  # each molecule's scaffold, as SMILES
for name, ids in zip(["training", "validation", "test"], by_scaffold, strict=True):
    print(f"{name}: {len(ids)} molecules, {len({data.scaffolds[k] for k in ids})} scaffolds")

# %% [markdown] slideshow={"slide_type": "skip"}
# RDKit computed `data.scaffolds`. It also keeps an atom that has a double bond to the scaffold. The
# 320 molecules without a ring all have the empty scaffold, and so they are all in the training set.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Does the split change the score?

# %% tags=["predict"]
questions.on_new_scaffolds()

# %% [markdown] tags=["reveal"] slideshow={"slide_type": "slide"}
# ### Two splits, and a control
#
# The scaffold split changes both the training molecules and the test molecules. As a control, we
# take its 65 test molecules, and look up their errors in the *random* folds.

# %% tags=["fold", "reveal"]
# Draw the recorded errors
folds_predict = experiments.predictions_of(*on_folds["GINE"].trials)
rare = by_scaffold[2]
usual = float(rmse(folds_predict[tested], data.labels[tested]))
control = float(rmse(folds_predict[rare], data.labels[rare]))
unseen = outcomes["Scaffold: GINE"].mean
figures.errors_by_split(usual, control, unseen)

# %% tags=["fold", "reveal"] slideshow={"slide_type": "skip"}
# Test the three errors
claim("The scaffold split about doubles the error", 1.7 < unseen / usual < 2.3)
claim("The control shows over half of that rise", usual + (unseen - usual) / 2 < control < unseen)
sizes = size_test.sizes.float()
claim(
    "The 65 molecules are larger than the average, and their energies are lower",
    sizes[rare].mean() > sizes.mean() + 2 and data.labels[rare].mean() < data.labels.mean() - 2,
)
alone = sum(data.scaffolds.count(data.scaffolds[k]) == 1 for k in rare)
claim(f"{alone} of them have a scaffold that no other molecule has", alone > 65 / 2)
baseline = outcomes["Scaffold: atom counts"].mean
claim(
    f"On this split, GINE is less than 0.6 below the counts' {baseline:.2f}",
    0 < baseline - unseen < 0.6,
)

# %% [markdown] tags=["reveal"] slideshow={"slide_type": "skip"}
# A systematic difference between the training set and the test set is called **distribution
# shift**. Here it doubles the error, and most of GINE's lead over the atom counts is gone.
#
# The first bar takes all 500 errors together, so it differs a little from the mean of the ten
# folds. The control shows where the rise comes from. These 65 molecules are difficult under *any*
# split: they are large and unusual, and most have a scaffold that occurs only once. A random test
# set contains few such molecules, so its score hides them. The rest of the rise comes from training
# and validating on a narrower set of molecules.
#
# Neither score is wrong. Choose the split that resembles the way in which the model will be used.

# %% [markdown] slideshow={"slide_type": "skip"}
# **Exercise 4.** Measure how familiar a test set is. `scaffolds` is a list with one text for each
# molecule, and `train` and `test` are lists of positions in it. Return the share of the test
# molecules whose scaffold also occurs in the training set, as a number from 0 to 1.
#
# <details><summary>Hint</summary>
#
# First collect the scaffolds of the training molecules in a `set`.
#
# </details>


# %% tags=["exercise"] exercise="seen-scaffolds" slideshow={"slide_type": "skip"}
def seen_share(scaffolds, train, test):
    # BEGIN SOLUTION
    seen = {scaffolds[k] for k in train}
    return sum(scaffolds[k] in seen for k in test) / len(test)
    # END SOLUTION


checks.check_seen_share(seen_share)

# %% [markdown] slideshow={"slide_type": "slide"}
# ## What moved one prediction?
#
# Our prediction is a constant plus one contribution for each atom. So we can see where a change in
# the prediction comes from. But can we trust each single contribution?

# %% tags=["predict"]
questions.another_seed()

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Change a molecule yourself

# %% tags=["fold", "reveal", "cover"]
# Train a second model from another seed, and explore both
second_run = train_gine(SEED + 1)
molecule_editor({"First": run, "Second": second_run}, data, train)

# %% [markdown] tags=["reveal"] slideshow={"slide_type": "skip"}
# An atom's name is its element and its node number: C0 is a carbon atom, Br8 is bromine, and Si9 is
# silicon. The molecule consists of all atoms that are connected to C0, and hydrogens are filled in
# for you. *Added bonds* sets the type of all the bonds that you have added. Try these five things:
#
# - Choose *Alcohol*. One oxygen atom lowers the energy by several kcal/mol. The bars of the carbon
#   atoms can move too, because the oxygen atom is now in their receptive fields.
# - Join the spare atom C5 to O3. The oxygen atom loses its hydrogen, and the measured energy rises
#   again. Does the prediction follow it?
# - Switch to the second model. Compare the change in the prediction with the change in the bars.
# - Build a molecule that FreeSolv does not have, such as a chain of O, O and N. The model still
#   gives a number, and no sign that it has never seen anything similar.
# - Choose *Impossible*, where an oxygen atom exceeds its valence. It is the editor that refuses
#   this graph. The network knows no such rule, and would give a number for it too. The editor
#   knows only a few rules, so some molecules that it accepts are not stable either.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Add the oxygen atom in code
#
# `molecule` builds a graph from atoms and bonds. `explain` returns $b$ and all $c_i$, in kcal/mol.
# `second_run` is the editor's second model, and `F.pad` appends a zero.

# %%
chain = [(0, 1, "single"), (1, 2, "single")]
propane = molecule(["C", "C", "C"], chain)
propanol = molecule(["C", "C", "C", "O"], [*chain, (0, 3, "single")])
moved = [
    explain(r, propanol)[1] - F.pad(explain(r, propane)[1], (0, 1))  # propane has no atom 3
    for r in (run, second_run)
]

# %% tags=["fold", "reveal"]
# Show the change in each contribution
table(
    ["Change in", "C0", "C1", "C2", "O3", "The prediction"],
    [
        (name, *(measured(value, "+z.1f") for value in [*change, change.sum()]))
        for name, change in zip(["First model", "Second model"], moved, strict=True)
    ],
)
butane = molecule(["C", "C", "C", "C"], [*chain, (0, 3, "single")])
with_carbon = [
    explain(r, butane)[1].sum() - explain(r, propane)[1].sum() for r in (run, second_run)
]
claim(
    "In both models, the oxygen atom lowers the prediction by over 2 more than a carbon atom does",
    all(change.sum() < other - 2 for change, other in zip(moved, with_carbon, strict=True)),
)
energy_of = dict(zip(data.names, data.labels.tolist(), strict=True))
print(f"The measured change is {energy_of['propan-1-ol'] - energy_of['propane']:+.2f}")

# %% tags=["fold", "reveal"] slideshow={"slide_type": "skip"}
# Compare the two models on all training molecules
training = task.batch(train)
(first_b, first_c), (second_b, second_c) = (explain(r, training.graph) for r in (run, second_run))
by_atom = (first_c - second_c)[:, None]
in_total = (readout(training.graph, by_atom) + first_b - second_b).abs().mean()
atom_by_atom = readout(training.graph, by_atom.abs()).mean()
print("Mean difference between the two models' predictions:", measured(in_total, ".1f"))
print("Mean sum of the absolute differences at the atoms:  ", measured(atom_by_atom, ".1f"))
claim("Most of the differences between the atoms cancel", atom_by_atom > 2 * in_total)
claim(
    "The constant and the contributions add up to the prediction",
    (first_b + readout(training.graph, first_c).double()).allclose(
        training.predictions(run.model, run.target), atol=1e-3
    ),
)

# %% [markdown] tags=["reveal"] slideshow={"slide_type": "skip"}
# Both models have learned that an oxygen atom lowers the energy. As a control, we added a carbon
# atom in its place, and the prediction stayed much higher. But compare the size of the change with
# the measurement: a small model with a short training can be wrong by several kcal/mol, even on
# molecules that it was trained on.
#
# The two models differ much more atom by atom than in their predictions. So a contribution is an
# exact statement about one model, but it is not a measurement of the atom: the
# labels constrain only the sums. The *change in the prediction* after an edit is safer to use,
# because a chemist can test it, by measuring both molecules.

# %% [markdown] slideshow={"slide_type": "skip"}
# **Exercise 5.** Build a whole network that predicts two properties at once.
# `TwoProperties(atom_dim, bond_dim, num_layers)` takes a batch and its node features, and returns
# two columns with a row for each graph. The edge features are in `batch.edata["feat"]`.
#
# - Column 0 is extensive: for a graph that holds two separate copies of a molecule, it doubles
#   exactly. Column 1 is intensive: it stays the same.
# - Both depend on the bond types. Use `num_layers` layers of width 32, each with its own weights.
#
# <details><summary>Hint</summary>
#
# You may use `GINELayer` and `readout`. Compute two numbers for each atom, and only then apply the
# readouts. What would a bias after the sum do to the doubling?
#
# </details>


# %% tags=["exercise", "whole"] exercise="two-properties" slideshow={"slide_type": "skip"}
class TwoProperties(nn.Module):
    def __init__(self, atom_dim, bond_dim, num_layers):
        super().__init__()
        # BEGIN SOLUTION
        self.embed = nn.Linear(atom_dim, 32)
        self.layers = nn.ModuleList(GINELayer(32, 32, bond_dim) for _ in range(num_layers))
        self.output = nn.Linear(32, 2)
        # END SOLUTION

    def forward(self, batch, x):
        # BEGIN SOLUTION
        h = self.embed(x)
        for layer in self.layers:
            h = h + layer(batch, h).relu()
        per_atom = self.output(h)
        extensive = readout(batch, per_atom[:, :1], "sum")
        intensive = readout(batch, per_atom[:, 1:], "mean")
        return torch.cat([extensive, intensive], dim=1)
        # END SOLUTION


check_two_properties(TwoProperties)

# %% [markdown] slideshow={"slide_type": "slide"}
# ## How do I use my own list of graphs?
#
# Nothing in the network is particular to chemistry. You need a list of graphs with numbers on their
# nodes and edges, and a label for each. Our example is 200 random road networks. In each,
# two towns are ports. The label is the total road length at one port, plus that at the other.

# %%
rng = random.Random(SEED)
my_graphs, my_labels = [], []
for _ in range(200):
    roads = nx.Graph()
    for town in range(1, rng.randint(5, 12)):
        roads.add_edge(town, rng.randrange(town), length=rng.uniform(0.1, 2))
    ports = rng.sample(list(roads), 2)
    nx.set_node_attributes(roads, {town: float(town in ports) for town in roads}, "port")
    my_graphs.append(roads)
    my_labels.append(sum(roads.degree(town, weight="length") for town in ports))

# %% [markdown] slideshow={"slide_type": "slide"}
# ### From networkx to a test score
#
# `from_networkx` joins the attributes that you name into `ndata["feat"]` and `edata["feat"]`.

# %%
converted = [from_networkx(g, features=["port"], edge_features=["length"]).graph for g in my_graphs]
my_task = GraphTask(converted, my_labels)
my_split = torch.randperm(len(converted)).tensor_split([len(converted) * k // 10 for k in (8, 9)])

my_model = MoleculeNetwork(1, lambda i, o: GINELayer(i, o, edge_dim=1), how="sum")
my_run = train_graphs(my_model, my_task, my_split, adam(my_model, 0.01), epochs=40)

# %% tags=["fold"]
# Compare it with a linear model on the number of nodes and the sums of the features
totals = torch.tensor(
    [[g.num_nodes(), *g.ndata["feat"].sum(dim=0), *g.edata["feat"].sum(dim=0)] for g in converted]
)
by_totals = linear_model(totals, my_task.labels, my_split[0])
my_linear = rmse(by_totals[my_split[2]], my_task.labels[my_split[2]])
my_rmse = my_run.test_scores["RMSE"]
print("Test RMSE:", measured(my_rmse, ".2f"), " Linear, on totals:", measured(my_linear, ".2f"))
claim("The network has a lower error than the linear model", my_rmse < my_linear)

# %% [markdown] slideshow={"slide_type": "skip"}
# The baseline knows the number of towns and the total length, but not which roads lead to a port.
# GINE's message joins a road with the town at its end, as it joined a bond with an atom.
#
# To use your own graphs, replace `my_graphs` and `my_labels`, the names of the attributes, and the
# two widths that are 1 here. Then check these points:
#
# - *Labels.* Floats are numbers to predict. Integers are classes, so write `3.0` for a count. For
#   classes, use `GraphClassifier` of lesson 5.
# - *Features.* An attribute may be a number or a list. Make a category one-hot, and scale a
#   number so that it is about 1 in size.
# - *Readout.* Ask what the label would be for two separate copies of a graph.
# - *Split.* If your graphs form groups, give `scaffold_split` the name of each graph's group.
# - *Baseline.* Fit `linear_model` on a few counts first.
#
# Many public data sets of graphs, such as MUTAG, come as a folder in the format of the TU
# collection. `read_graphs` loads such a folder: see [Your own data](docs/your-own-data.md).

# %% [markdown] paper="gine-by-hand" slideshow={"slide_type": "skip"}
# **On paper 1.** A layer of width 1 computes $h_i' = h_i + \sum_j \operatorname{ReLU}(h_j +
# e_{ij})$. Here $e_{ij}$ is 0 for a single bond and $-2$ for a double bond. Carbon atoms start with
# the state 1, and oxygen atoms with 3. The prediction is the sum of the new states.
#
# 1. Compute the predictions for the molecules C–C=O and C=C–O.
# 2. Compute them again without the ReLU. Explain the result.

# %% [markdown] tags=["solution"] slideshow={"slide_type": "skip"}
# 1. In C–C=O, the new states are $1 + 1 = 2$, then $1 + 1 + \operatorname{ReLU}(3 - 2) = 3$, and
#    $3 + \operatorname{ReLU}(1 - 2) = 3$. The prediction is 8. In C=C–O, they are $1 + 0 = 1$, then
#    $1 + 0 + 3 = 4$, and $3 + 1 = 4$. The prediction is 9.
# 2. The states are now $2, 3, 2$ and $0, 3, 4$, so both predictions are 7. Without the ReLU, the
#    prediction is the sum of the old states, plus each state times its atom's degree, plus each
#    $e_{ij}$ twice. None of these three terms depends on where the double bond is.

# %% [markdown] paper="sum-is-additive" slideshow={"slide_type": "skip"}
# **On paper 2.** A message passing network gives each node $i$ a number $c_i$, after some rounds.
# Its messages and updates read only node states and edge features. Let $S(G)$ be the sum of the
# $c_i$ in the graph $G$, and $M(G)$ their mean. Let $G + G'$ be the graph that holds $G$ and $G'$,
# with no edge between them.
#
# 1. Prove that $S(G + G') = S(G) + S(G')$.
# 2. Prove that $M(G + G')$ lies between $M(G)$ and $M(G')$.
# 3. A label $y$ is extensive: $y(G + G) = 2\, y(G)$. Show that for any function $f$, the prediction
#    $f(M(\cdot))$ is wrong by at least $|y(G)| / 2$ on $G$ or on $G + G$.

# %% [markdown] tags=["solution"] slideshow={"slide_type": "skip"}
# 1. We show by induction that each node of $G$ has the same state in $G + G'$ as in $G$ alone. At
#    the start, its state is given by its features. In each round, it has the same neighbours and
#    edge features in both graphs, and those neighbours have the same states. So it gets the same
#    messages and the same new state. The same holds for $G'$. Thus every $c_i$ is unchanged, and
#    the sum over $G + G'$ separates into the two sums.
# 2. Let the graphs have $N$ and $N'$ nodes. By part 1,
#    $M(G + G') = \frac{N}{N + N'} M(G) + \frac{N'}{N + N'} M(G')$. The two weights are positive and
#    add up to 1, so the result lies between the two means.
# 3. By part 2, $M(G + G) = M(G)$, so both graphs get one prediction $p$. The triangle inequality
#    gives $|p - y(G)| + |2\, y(G) - p| \geq |y(G)|$. So one of the two errors is at least
#    $|y(G)| / 2$.

# %% [markdown] tags=["reveal"] slideshow={"slide_type": "slide"}
# ## What you learned
#
# - A molecule is a graph with features on its atoms and its bonds. Atom counts confuse isomers.
# - GINE adds the bond to the sender's state, and needs its ReLU. GatedGCN lets the bond set a gate.
# - A sum readout suits an extensive property, and a mean suits an intensive one.
# - The information in the features can matter more than the layer that reads it.
# - A test score depends on the split. Look at which molecules are tested.
# - Contributions add up to the prediction, but the labels do not determine them.

# %% [markdown] slideshow={"slide_type": "skip"}
# ## Practice

# %% tags=["fold"] slideshow={"slide_type": "skip"}
# Practice questions
Practice(questions.PRACTICE)

# %% [markdown] slideshow={"slide_type": "skip"}
# ## Going deeper
#
# ### How much error does the input force?
#
# Molecules that a model cannot tell apart get one prediction, and the best one is the mean of their
# labels. This gives a lower limit on the RMSE, as in exercise 2. For a GNN, 1-WL finds these
# groups.

# %% tags=["fold"] slideshow={"slide_type": "skip"}
# Find the limit for three kinds of input
formulas = [formula(graph) for graph in data.graphs]
inputs = {
    "The formula": torch.tensor([formulas.index(text) for text in formulas]),
    "Elements and links": wl_classes(data.graphs, colours="atom"),
    "Elements, links and bond types": wl_classes(data.graphs, colours="atom", edge_colours="bond"),
}
limits = {
    name: float(rmse((g.bincount(data.labels) / g.bincount())[g], data.labels))
    for name, g in inputs.items()
}
table(
    ["The model reads", "Groups, of 642", "Lowest RMSE on all molecules"],
    [(name, len(inputs[name].unique()), f"{limit:.2f}") for name, limit in limits.items()],
)
by_formula, by_links, by_bonds = limits.values()
claim("With the bond types, the limit is below 0.1", by_bonds < 0.1 < min(by_links, by_formula))

# %% [markdown] slideshow={"slide_type": "skip"}
# So expressive power does not explain GINE's error of about 1 kcal/mol. The limit is for fitting
# known labels, and our difficulty is to predict new ones from about 500 examples.
#
# A few molecules remain that have the same graph. They differ only in how their atoms are arranged
# in space, and are called *stereoisomers*. A network needs the atoms' positions to tell them apart.
#
# ### Our score beside a published one
#
# DGL-LifeSci, a library for chemistry that is built on DGL, reports a test RMSE of 2.43 for
# Gilmer's MPNN (lesson 9) on a scaffold split of FreeSolv. Its GCNs and GATs score from 2.31 to
# 3.12. Each is the best of 32 settings on the validation set, with many more atom features than
# ours.

# %% tags=["fold"] slideshow={"slide_type": "skip"}
# Show the recorded runs on the scaffold split
by_seed = outcomes["Scaffold: GINE"].scores  # the RMSE of each of ten seeds
print(f"GINE: mean {unseen:.2f}, lowest {min(by_seed):.2f}, highest {max(by_seed):.2f}")
print(f"GatedGCN: mean {outcomes['Scaffold: GatedGCN'].mean:.2f}.  Atom counts: {baseline:.2f}")
claim("GINE and the atom counts both lie in the published range", 2.31 < unseen < baseline < 3.12)
claim("GatedGCN lies above that range", outcomes["Scaffold: GatedGCN"].mean > 3.12)

# %% [markdown] slideshow={"slide_type": "skip"}
# Our result agrees with theirs. That is only weak evidence, because the linear model lies in their
# range too. GatedGCN, with only the elements as features, lies above it.
#
# The seeds alone move our score by several tenths of a kcal/mol, so a single run on 65 test
# molecules cannot rank two good models.
# [The recorded results](docs/results.md#gine-freesolv) give all settings.

# %% [markdown] slideshow={"slide_type": "skip"}
# ## Read on
#
# - Hu and others, *Strategies for Pre-training Graph Neural Networks* (2020): GINE, and learning
#   from molecules that have no labels.
# - Bresson and Laurent, *Residual Gated Graph ConvNets* (2017), and Dwivedi and others,
#   *Benchmarking Graph Neural Networks* (2020): the two forms of GatedGCN.
# - Mobley and Guthrie, *FreeSolv: a database of experimental and calculated hydration free
#   energies, with input files* (2014): the data.
# - Wu and others, *MoleculeNet* (2018): more data sets of molecules. Bemis and Murcko, *The
#   Properties of Known Drugs. 1. Molecular Frameworks* (1996): scaffolds.
