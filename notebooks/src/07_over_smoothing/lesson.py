# %% [markdown] slideshow={"slide_type": "slide"}
# # 7. Over-smoothing
#
# **Why are many layers often worse than two?**
#
# A network for images may have a hundred layers. The GCN of lesson 3 had two, and it gets worse
# when we add many more. We look for the cause, and then build networks that work at depth 64.
#
# You need lessons 0 to 3. The main path takes about 60 minutes, and its exercises about 60 more.

# %% [markdown] slideshow={"slide_type": "skip"}
# GCN, GraphSAGE and attention all replace a state by a kind of average over the neighbours. A deep
# network repeats this many times, so we first study repeated averaging, with no weights.

# %% tags=["fold"] slideshow={"slide_type": "skip"}
# Imports
import math

import dgl
import dgl.function as fn
import networkx as nx
import torch
from torch import nn

from course_lessons.over_smoothing import checks, controls, experiments, figures, questions
from course_lessons.over_smoothing import explorers as explore
from course_lib import influence, load_cora, train_gcn
from course_lib.data import adjacency, karate, to_dgl
from course_lib.exercises import claim, measured, show_source
from course_lib.layers import GATLayer, GCNLayer, GINLayer, SAGELayer
from course_lib.theory import gcn_operator, smoothing
from course_lib.training import (
    LayerStack,
    NodeLinear,
    NodeTask,
    Propagation,
    deep,
    recorded,
    remedies,
)
from course_lib.viz import Practice, figure

SEED = 0

# %% [markdown] slideshow={"slide_type": "slide"}
# ## What does repeated averaging do?
#
# Give each member of the karate club a random number, shown as a colour. In each step, every
# member takes the mean of their own number and their neighbours' numbers.

# %% tags=["fold"]
# Draw the club after 0, 2 and 40 steps
torch.manual_seed(SEED)
club = karate()
colours = [torch.rand(34, 1)]
for _ in range(40):
    colours.append(Propagation(mean=True)(club, colours[-1]))
figures.averaging(club, {k: colours[k][:, 0] for k in (0, 2, 40)})

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Propagation and over-smoothing
#
# After two steps, neighbours are alike. After 40 steps, all members have the same colour.
# This loss of the differences between nodes is called **over-smoothing**. Li, Han
# and Wu (2018) pointed out that every GCN layer contains such a step.
#
# A GCN layer without its weights and its ReLU is one step of **propagation**, $H' = \hat A H$. The
# picture used the plain mean, $H' = P H$. With $\tilde D = D + I$, whose diagonal holds
# $\tilde d_i = d_i + 1$,
#
# $$\hat A = \tilde D^{-1/2} (A + I)\, \tilde D^{-1/2}, \qquad P = \tilde D^{-1} (A + I).$$

# %% [markdown] slideshow={"slide_type": "slide"}
# ### One step, in code


# %% excerpt=["def step"]
def step(graph, h, mean=False):
    """Returns Â H, or P H if `mean` is true. The graph stores no self-loops."""
    graph = graph.local_var()
    d_tilde = graph.in_degrees()[:, None].to(h.dtype) + 1
    graph.ndata["h"] = h if mean else h / d_tilde.sqrt()
    graph.update_all(fn.copy_u("h", "m"), fn.sum("m", "agg"))
    total = graph.ndata["agg"] + graph.ndata["h"]  # the neighbours, and the node itself
    return total / (d_tilde if mean else d_tilde.sqrt())


def propagate(graph, h, steps, mean=False):
    """The list of the states after 0, 1, …, `steps` steps."""
    states = [h]
    for _ in range(steps):
        states.append(step(graph, states[-1], mean))
    return states


# %% [markdown] slideshow={"slide_type": "slide"}
# ## Where does propagation lead?
#
# Each member now gets 16 random features. We use 64-bit numbers, to see very small differences.

# %%
torch.manual_seed(SEED)
club = karate()
X = torch.randn(34, 16, dtype=torch.float64) + 0.5  # so that the mean is not close to 0
under_A = propagate(club, X, 200)
under_P = propagate(club, X, 200, mean=True)

# %% tags=["predict"]
questions.limit_of_a_hat()

# %% [markdown] slideshow={"slide_type": "slide"}
# ### The states after 200 steps

# %% tags=["fold", "reveal"]
# Check and draw the last states
d_tilde = club.in_degrees().double()[:, None] + 1
end_A, end_P, root = under_A[-1], under_P[-1], d_tilde.sqrt()
claim("Neither falls to 0", min(end_A.norm(), end_P.norm()) > 1)
claim("Under P, all rows become equal", end_P.allclose(end_P[0]))
claim("Under Â, row i becomes √d̃ᵢ times one row", (end_A / root).allclose(end_A[0] / root[0]))
figures.lengths(
    d_tilde[:, 0], {"at the start": X, "200 steps of Â": end_A, "200 steps of P": end_P}
)

# %% [markdown] tags=["reveal"] slideshow={"slide_type": "skip"}
# Each point is one node. Under $P$, all states end with the same length. Under $\hat A$, the length
# is proportional to $\sqrt{\tilde d}$, so the points lie on a rising line.
#
# To explain this, we use eigenvectors, as in lesson 2. Here $k$ counts the steps, so we number the
# eigenvectors with $n$.

# %% [markdown] tags=["reveal"] slideshow={"slide_type": "slide"}
# ### Why: the eigenvectors of Â
#
# On an undirected graph, $\hat A$ is symmetric. So it has orthonormal eigenvectors $u_n$, with
# real eigenvalues $g_0 \ge g_1 \ge \dots \ge g_{N-1}$. As in lesson 2, we call them gains: a step
# multiplies the part of $X$ along $u_n$ by $g_n$. After $k$ steps,
#
# $$\hat A^k X = \sum_n g_n^k \, u_n (u_n^\top X).$$
#
# One eigenvector is easy to find. Let $v_i = \sqrt{\tilde d_i}$. The sum over $i$ and its
# neighbours has $\tilde d_i$ terms, so
#
# $$(\hat A v)_i = \sum_j \frac{\sqrt{\tilde d_j}}{\sqrt{\tilde d_i \tilde d_j}}
# = \frac{\tilde d_i}{\sqrt{\tilde d_i}} = v_i.$$

# %% [markdown] tags=["reveal"] slideshow={"slide_type": "slide"}
# ### The limit
#
# So $u_0 = v / \|v\|$ has the gain $g_0 = 1$. If the graph is connected, every other gain lies
# strictly between $-1$ and $1$. ("On paper 1" proves this.) The powers of those gains
# tend to 0, and one term remains:
#
# $$\hat A^k X \to u_0 (u_0^\top X).$$
#
# Row $i$ is $\sqrt{\tilde d_i}$ times a row that all nodes share. A state then tells us the node's
# degree, and nothing else about that node.
#
# $P = \tilde D^{-1/2} \hat A \tilde D^{1/2}$ has the same eigenvalues. Its factor
# $\tilde D^{-1/2}$ divides row $i$ of the limit by $\sqrt{\tilde d_i}$, so under $P$ all rows
# become equal.

# %% [markdown] slideshow={"slide_type": "slide"}
# ## How do we measure smoothness?
#
# We want one number that is 0 at the limit. So we divide each state by $\sqrt{\tilde d}$, and add
# up the squared differences between linked nodes. This is the **Dirichlet energy**. Each link is
# two edges, and the ½ makes it count once.
#
# $$\mathcal E(H) = \frac12 \sum_{j \to i} \left\| \frac{h_i}{\sqrt{\tilde d_i}}
# - \frac{h_j}{\sqrt{\tilde d_j}} \right\|^2$$


# %%
def energy(graph, h):
    j, i = graph.edges()
    scaled = h / (graph.in_degrees()[:, None].to(h.dtype) + 1).sqrt()
    return (scaled[i] - scaled[j]).square().sum() / 2


# %% [markdown] slideshow={"slide_type": "skip"}
# For example, take two nodes with one link, and the states 1 and 5. Both have $\tilde d = 2$, so
# $\mathcal E = (5 - 1)^2 / 2 = 8$. One step gives both nodes the state 3, and the energy is 0.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Do larger weights help?

# %% tags=["predict"]
questions.doubled_weights()

# %% [markdown] slideshow={"slide_type": "slide"}
# ### W = I and W = 2I

# %% tags=["fold", "reveal"]
# Measure and draw both stacks
stacks = {"W = I": under_A[:41], "W = 2I": [2.0**k * h for k, h in enumerate(under_A[:41])]}
raw, free = (
    {name: torch.stack([measure(club, h) for h in states]) for name, states in stacks.items()}
    for measure in (energy, lambda graph, h: energy(graph, h) / h.square().sum())
)
claim(
    "With W = 2I the energy grows over a billion times", raw["W = 2I"][-1] > 1e9 * raw["W = I"][0]
)
claim("Divided by ‖H‖², the two energies are equal", free["W = I"].allclose(free["W = 2I"]))
figures.energies(
    {"Dirichlet energy": raw, "Divided by ‖H‖²": free},
    alt="Doubling the weights makes the energy grow, and leaves the scale-free energy unchanged.",
)

# %% [markdown] tags=["reveal"] slideshow={"slide_type": "slide"}
# ### The energy and the size of the states
#
# The doubled states differ from the old states only in size. So large weights can hide smoothing,
# and small weights can imitate it. To remove the size, we divide by $\|H\|^2$, the sum of all
# squared entries. We call $\mathcal E(H) / \|H\|^2$ the **scale-free energy**, and use it in the
# charts from here on. The formulas still use $\mathcal E$.


# %%
def scale_free_energy(graph, h):
    return energy(graph, h) / h.square().sum()


# %% [markdown] slideshow={"slide_type": "slide"}
# ## How fast does the energy fall?
#
# Take one column $x$, and let $y = \tilde D^{-1/2} x$. By lesson 2, the sum of $(y_i - y_j)^2$ over
# the links is $y^\top L y$. Since $L = \tilde D - (A + I)$, this is
# $\mathcal E(x) = x^\top (I - \hat A)\, x$. Now write $x = \sum_n c_n u_n$. After $k$ steps, $c_n$
# has become $g_n^k c_n$, so
#
# $$\mathcal E(\hat A^k x) = \sum_n (1 - g_n)\, g_n^{2k}\, c_n^2.$$
#
# The term $n = 0$ is 0. Of the others, the slowest has the gain that is largest *in size*. That
# size is the **rate of smoothing**, $\rho = \max(g_1, |g_{N-1}|)$. Each step multiplies the
# Dirichlet energy by at most $\rho^2$, and after many steps by almost exactly $\rho^2$.

# %% [markdown] slideshow={"slide_type": "skip"}
# Here are the steps in full. The Laplacian is $L = D - A$, and adding $I$ to both terms gives
# $L = \tilde D - (A + I)$. So
#
# $$y^\top L y = x^\top \tilde D^{-1/2} \big(\tilde D - (A + I)\big) \tilde D^{-1/2} x
# = x^\top (I - \hat A)\, x.$$
#
# $I - \hat A$ multiplies $u_n$ by $1 - g_n$, and the $u_n$ are orthonormal. So
# $\mathcal E(x) = \sum_n (1 - g_n)\, c_n^2$. With several columns, the energies add up.
#
# The rate says how much *remains* after a step. So a rate close to 1 means slow smoothing.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### The rate depends on the graph

# %% tags=["predict"]
questions.slowest_graph()

# %% [markdown] slideshow={"slide_type": "slide"}
# ### The measured energy, and the slowest term alone

# %% tags=["fold", "reveal"]
# Propagate on the three graphs
three = {name: to_dgl(graph) for name, graph in questions.three_graphs().items()}
rates = {name: smoothing.spectral_rate(graph) for name, graph in three.items()}
found, predicted = {}, {}
for name, graph in three.items():
    states, key = propagate(graph, X, 64), f"{name}, ρ = {rates[name]:.3f}"
    found[key] = torch.stack([scale_free_energy(graph, h) for h in states])
    predicted[key] = smoothing.predicted_energies(graph, X, 64)

ratios = [found[key][64] / predicted[key][64] for key in found]
claim("At step 64, each energy is within 25% of its line", all(0.75 < r < 1.25 for r in ratios))
claim("The barbell is the slowest", rates["barbell"] > rates["karate"] > rates["random"])
figures.decay(found, predicted)

# %% [markdown] tags=["reveal"] slideshow={"slide_type": "skip"}
# Each line is the slowest term of the sum, divided by the squared size of the limit. Nothing is
# fitted. At first the energy falls faster than the line, because the other terms are still present.
# The barbell has the most links, and yet smooths most slowly. Lesson 8 returns to such graphs.

# %% [markdown] slideshow={"slide_type": "skip"}
# **Exercise 1.** Some $\hat A$ has the eigenvalue 1 once, and its others run from $-0.8$ to $0.6$.
# How many steps make sure that the Dirichlet energy is at most a thousandth of what it was?
#
# <details><summary>Hint</summary>
#
# Find the rate first. By what factor, at worst, does one step multiply the energy?
#
# </details>

# %% tags=["exercise"] exercise="steps-needed" slideshow={"slide_type": "skip"}
steps_needed = 16  # SOLUTION

checks.check_steps_needed(steps_needed)

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Do weights and ReLU prevent it?
#
# A layer does three things. $\hat A$ multiplies the Dirichlet energy by at most $\rho^2$. $W$
# multiplies it by at most $\|W\|_2^2$, where $\|W\|_2$ is the most that $W$ can stretch a vector.
# ReLU cannot raise it. So for a GCN layer without a bias (Cai and Wang, 2020),
#
# $$\mathcal E\big(\operatorname{ReLU}(\hat A H W)\big) \le \rho^2\, \|W\|_2^2\, \mathcal E(H).$$
#
# If $\rho \|W\|_2$ stays below some number less than 1, the energy falls exponentially with depth.
# Oono and Suzuki (2020) first proved a result of this kind. For larger weights the bound allows
# growth, so we measure an untrained GCN.

# %% tags=["fold"]
# Run an untrained GCN with 32 layers
torch.manual_seed(SEED)
untrained = LayerStack.of(GCNLayer, [16] * 33).double().requires_grad_(False)
layer_states = [X, *untrained.states(club, X)]
stretches = torch.stack([layer.W.weight.svd().S[0] for layer in untrained.layers])
energies = torch.stack([energy(club, h) for h in layer_states])
bounds = (rates["karate"] * stretches) ** 2 * energies[:-1]
left = scale_free_energy(club, layer_states[-1]) / scale_free_energy(club, X)
claim("Each of 32 random layers obeys the bound", (energies[1:] <= bounds).all())
claim("Under 1% of the scale-free energy is left after them", left < 0.01)

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Smoothing, layer by layer

# %% tags=["fold"]
# Explore Â alone, and an untrained GCN
weightless = {"Â": lambda i, o: Propagation(), "P": lambda i, o: Propagation(mean=True)}
hinted = X - 0.45 + 0.15 * (2.0 * club.ndata["label"][:, None] - 1)
with_a_hat = {"Â": weightless["Â"], "GCN": GCNLayer}
explore.depth_slider(club, hinted, with_a_hat, equal_rows=False, seed=SEED)

# %% [markdown] slideshow={"slide_type": "skip"}
# The explorer's input, `hinted`, is noise plus a weak signal: the group to which each member
# belongs. The colour is the sum of a state's entries, divided by the largest absolute value of such
# a sum. Go to depth 0 and press play. First the noise disappears, and the two groups appear,
# because their pattern is close to $u_1$. Then the groups disappear too, and only the degrees
# remain. The number "along one line" is 100% when all states are multiples of one vector.

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Which inputs does a state depend on?
#
# The **Jacobian** $\partial h_i / \partial x_j$ is the matrix of the derivatives of every entry of
# $i$'s state with respect to every entry of $j$'s input. Add up its absolute entries, and divide by
# the total over all $j$. This share is the **influence** of $j$ on $i$.


# %%
def influence_on(i, graph, x, steps):
    """One share for each node j, after `steps` steps of P."""

    def state_of_i(x):
        return propagate(graph, x, steps, mean=True)[-1][i]

    jacobian = torch.autograd.functional.jacobian(state_of_i, x)  # (entry of h_i, j, entry of x_j)
    sizes = jacobian.abs().sum(dim=(0, 2))
    return sizes / sizes.sum()


# %% [markdown] slideshow={"slide_type": "slide"}
# ### Influence and walks
#
# A **random walk** moves through the graph by chance. In each step, ours stays where it is or moves
# to a neighbour. All $\tilde d$ choices have the same probability.

# %% tags=["predict"]
questions.walk_direction()

# %% [markdown] tags=["reveal"] slideshow={"slide_type": "slide"}
# ### Where the walk starts
#
# After $k$ steps, $h_i = \sum_j (P^k)_{ij}\, x_j$. So the Jacobian is $(P^k)_{ij}\, I$. Each row of
# $P^k$ sums to 1, so the influence is $(P^k)_{ij}$.
#
# $P_{ij}$ is also the probability that the walk steps from $i$ to $j$. The product
# $(P^2)_{ij} = \sum_l P_{il} P_{lj}$ adds up all walks from $i$ through some $l$ to $j$, and so on
# for higher powers. The walk starts at the *receiver*, and goes back to where the information came
# from.

# %% tags=["fold", "reveal"]
# Compare the influence with both walks
on_11 = influence_on(11, club, X, steps=3)
from_11, from_0 = (smoothing.random_walk(club, start, 3)[3] for start in (11, 0))
print(f"Influence of 0 on 11: {on_11[0]:.3f}")
print(f"Walk from 11 to 0: {from_11[0]:.3f}. Walk from 0 to 11: {from_0[11]:.3f}.")
claim("The influence on a node is the walk that starts at that node", on_11.allclose(from_11))

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Influence on any node

# %% tags=["fold", "reveal"]
# Explore the influence
explore.influence_and_walk(club, X, {"P": weightless["P"], "GCN": GCNLayer}, seed=SEED)

# %% [markdown] tags=["reveal"] slideshow={"slide_type": "skip"}
# In the explorer, a point on the diagonal means that the influence and the walk agree. Try "The
# wrong way round". Then reset, and choose GCN. It does not take a mean:
# $(\hat A^k)_{ij} = (P^k)_{ij} \sqrt{\tilde d_i / \tilde d_j}$, so a sender with many neighbours
# counts less than the walk says.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### A long walk
#
# A **stationary distribution** is a vector of probabilities $\pi$ that a step leaves unchanged:
# $\pi^\top P = \pi^\top$. On an undirected graph, $\pi_j = \tilde d_j / S$ is stationary, with
# $S = \sum_l \tilde d_l$. To check this, let $i$ run over $j$ and its neighbours:
#
# $$(\pi^\top P)_j = \sum_i \frac{\tilde d_i}{S} \cdot \frac{1}{\tilde d_i}
# = \frac{\tilde d_j}{S}.$$
#
# On a connected graph, all rows of $P^k$ tend to one row. Since $\pi^\top P^k = \pi^\top$, that row
# is $\pi^\top$. Every node then depends on the same mixture of inputs: this is over-smoothing.

# %% tags=["fold"]
# Walk for 100 steps from three nodes
long_walks = torch.stack([smoothing.random_walk(club, start, 100)[100] for start in (0, 11, 26)])
stationary = d_tilde.T / d_tilde.sum()
claim("Walks from nodes 0, 11 and 26 all approach π", long_walks.allclose(stationary, atol=1e-4))

# %% [markdown] slideshow={"slide_type": "skip"}
# **Exercise 2.** A star has one centre, the hub, which is linked to four leaves. After two steps of
# $P$, what is the influence of the hub on a leaf? Work it out by hand.
#
# <details><summary>Hint</summary>
#
# A leaf has $\tilde d = 2$ and the hub has $\tilde d = 5$. Where does the walk start? Two walks of
# two steps end in the right place.
#
# </details>

# %% tags=["exercise"] exercise="hub-on-leaf" slideshow={"slide_type": "skip"}
hub_on_leaf = 1 / 2 * 1 / 2 + 1 / 2 * 1 / 5  # SOLUTION

checks.check_hub_on_leaf(hub_on_leaf)

# %% [markdown] slideshow={"slide_type": "skip"}
# **Exercise 3.** Under $P$, all rows of `h` tend to one row. Return that row, without propagating.
# The graph is connected and undirected, and stores no self-loops.
#
# <details><summary>Hint</summary>
#
# The row is a weighted mean of the rows of `h`. What does a row of $P^k$ approach?
# `graph.in_degrees()` holds integers, so convert them with `.to(h.dtype)`.
#
# </details>


# %% tags=["exercise"] exercise="common-row" slideshow={"slide_type": "skip"}
def common_row(graph, h):
    # BEGIN SOLUTION
    weights = graph.in_degrees().to(h.dtype) + 1
    return weights @ h / weights.sum()
    # END SOLUTION


checks.check_common_row(common_row)

# %% [markdown] slideshow={"slide_type": "slide"}
# ## What does smoothing cost on Cora?
#
# We first test smoothing alone. We train an MLP, which ignores the links. Then we multiply its
# class probabilities by $\hat A$ again and again, with no further training.

# %% tags=["predict"]
questions.accuracy_by_steps()

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Accuracy against the number of steps

# %% tags=["fold", "reveal"]
# Train the MLP, and propagate its output
cora = load_cora(SEED)
mlp = train_gcn(cora, SEED, layer=NodeLinear, epochs=40)
operator, beliefs = gcn_operator(cora), mlp.logits.softmax(dim=1).numpy()  # SciPy, for speed
after = {}
for k in range(4097):
    if k == 0 or k.bit_count() == 1:  # the powers of 2
        after[k] = mlp.task.accuracy(torch.from_numpy(beliefs), mlp.task.test)
    beliefs = operator @ beliefs
print(f"Cora's slowest component has the rate {smoothing.spectral_rate(cora):.4f}.")
claim("8 steps gain at least 10 points", after[8] > after[0] + 0.1)
claim("16 and 32 steps are still better than none", min(after[16], after[32]) > after[0])
claim("After 4,096 steps, under 40% are right", after[4096] < 0.4)
figures.accuracy_by_steps(after)

# %% [markdown] tags=["reveal"] slideshow={"slide_type": "skip"}
# A little smoothing is the reason why a GCN works. Too much of it destroys the prediction. But
# Cora's rate is close to 1, so that takes far more than 32 steps. Smoothing alone should therefore
# not harm a GCN with 20 layers.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### A GCN with 20 layers
#
# The module `deep` builds networks of any depth. `train(make_model, depth)` trains one
# for 30 epochs, with the same settings for every model: width 32, dropout 0.5 on the input, and
# Adam at 0.01. It prints the best accuracy on the 140 *training* nodes, and the test accuracy of
# the epoch that did best on validation.

# %% tags=["fold"] slideshow={"slide_type": "skip"}
# Define train
task = NodeTask.of(cora, normalise=False)


def train(make_model, depth):
    trial = deep.train_deep(make_model, task, depth, SEED, epochs=30)
    fitted, tested = (measured(trial[score], ".0%") for score in ("training", "accuracy"))
    print(f"{make_model.__name__}, depth {depth}: training {fitted}, test {tested}")
    return trial


# %%
shallow = train(deep.gcn, depth=2)
too_deep = train(deep.gcn, depth=20)

# %% tags=["fold"]
# Check the two runs
claim("20 layers lose at least 20 points", too_deep["accuracy"] < shallow["accuracy"] - 0.2)
claim("They do not even fit the training nodes", too_deep["training"] < 0.8 < shallow["training"])

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Is the cause smoothing, or training?
#
# Each layer adds a step of $\hat A$ *and* a weight matrix. To learn which does the harm, we run two
# controls, and each keeps only one of them.
#
# | Model | Steps of $\hat A$ | Weight matrices |
# |---|---|---|
# | `gcn` | 20 | 20 |
# | `many_steps`: an MLP, then propagation, trained together | 20 | 2 |
# | `many_weights`: only the first and last layer use the links | 2 | 20 |

# %% [markdown] slideshow={"slide_type": "slide"}
# ### The two controls

# %% tags=["predict"]
questions.failing_control()

# %% tags=["reveal"] slideshow={"slide_type": "fragment"}
steps_only = train(controls.many_steps, depth=20)
weights_only = train(controls.many_weights, depth=20)

# %% tags=["fold", "reveal"]
# Check the controls
claim("20 steps lose under 7 points", steps_only["accuracy"] > shallow["accuracy"] - 0.07)
claim("20 matrices lose over 20 points", weights_only["accuracy"] < shallow["accuracy"] - 0.2)

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Longer and deeper runs
#
# These runs are recorded by `mpnn-course reproduce depth`: the same code, for 100 epochs, on three
# random splits. A band goes from the lowest run to the highest.

# %% tags=["fold", "reveal"]
# Draw the recorded runs
record = recorded(experiments, "depth")
suspects = ["GCN", "Many steps", "Many weights"]
figure(
    figures.accuracy_by_depth(record, suspects, "Test nodes (recorded)"),
    figures.accuracy_by_depth(record, suspects, "Training nodes (recorded)", "training"),
    alt="The GCN and the control with many weights get worse with depth, on training nodes too.",
)

# %% [markdown] tags=["reveal"] slideshow={"slide_type": "slide"}
# ### What the controls show
#
# At depth 64, the steps alone cost about 4 points. That is over-smoothing. The weight matrices
# alone cost over 50. So on Cora, a deep GCN mainly *fails to train*: the features and the gradient
# must pass through a long product of random matrices.
#
# If that is right, the same GCN should improve when we change only its training. At depth 16 it
# does. Four times as many epochs help a little. Starting the inner weight matrices at $I$ helps
# much more.


# %% tags=["fold", "reveal"]
# Read the record
def on_record(model, depth):
    return record[experiments.label(model, depth)].mean


baseline = on_record("GCN", 2)
lost = {model: baseline - on_record(model, 64) for model in suspects}
retrained = ["GCN, 400 epochs", "Identity start"]
figures.accuracy_table(record, ["GCN", *retrained, "Many weights, 400 epochs"], depths=(16, 32))

# %% tags=["fold", "reveal"] slideshow={"slide_type": "skip"}
# Check the record
claim("The GCN with two layers scores 80.6%", round(baseline, 3) == 0.806)
claim("At depth 64, the steps alone lose 2 to 6 points", 0.02 < lost["Many steps"] < 0.06)
claim("The weights alone lose over 50 points", lost["Many weights"] > 0.5)
gains = {model: on_record(model, 16) - on_record("GCN", 16) for model in retrained}
claim("At depth 16, longer training gains over 5 points", gains["GCN, 400 epochs"] > 0.05)
claim("Starting at I gains over 10 points", gains["Identity start"] > 0.1)
best_at_32 = max(on_record(model, 32) for model in retrained)
claim("At depth 32, both are still 30 points below 2 layers", best_at_32 < baseline - 0.3)
low, middle, _ = sorted(record["Identity start, 32 layers"].scores)
claim("From I, two runs score over 55%, and one under 20%", low < 0.2 and middle > 0.55)
patient = record["Many weights, 400 epochs, 32 layers"]
fits = min(trial["training"] for trial in patient.trials) > 0.95
claim("In 400 epochs, 32 weight matrices fit, but test under 60%", fits and patient.mean < 0.6)

# %% [markdown] tags=["reveal"] slideshow={"slide_type": "skip"}
# "Identity start" sets every weight matrix except the first and the last to $I$ before training.
# For comparison, the GCN with two layers scores 80.6%. The ± is the standard deviation of the three
# runs. The published figure is from Rong and others (2020), who use another split and other
# settings. At depth 32, neither change of the training is enough. Starting at
# $I$ helps two of the runs, but the third does not learn at all, so its ± is very large.
#
# The last row shows a second problem. With enough epochs, 32 weight matrices do fit the training
# nodes, but they then overfit. So better training is not enough, and next we change the network.
#
# These results hold for Cora. On a graph with a smaller rate, smoothing does harm after fewer
# steps.

# %% [markdown] slideshow={"slide_type": "slide"}
# ## How can we train many layers?
#
# A **residual connection** adds a layer's output to its input, with a scale $s$:
#
# $$H' = \operatorname{ReLU}\big(H + s \cdot \operatorname{layer}(H)\big).$$
#
# The features and the gradient now have a route that passes through no weight matrix. Our model
# puts such a connection around every GCN layer except the first and the last, which change the
# width. `LayerStack` adds the ReLU.

# %% tags=["fold"]
# Show the library's residual connection
show_source(remedies.Residual)

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Does the scale matter?

# %% tags=["predict"]
questions.scaled_branch()

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Residual GCNs

# %% tags=["fold", "reveal"]
# Read both scales from the record
figures.accuracy_table(record, ["GCN", "Unscaled residual", "Residual"], depths=(16, 32))
first_loss = {}
for scale, model in {"1": "Unscaled residual", "1/32": "Residual"}.items():
    first_loss[scale] = min(trial["first_loss"] for trial in record[f"{model}, 32 layers"].trials)
    print(
        f"With s = {scale}, the lowest of the 3 losses before training is {first_loss[scale]:.1f}."
    )
claim("With s = 1, that loss is over 50 times that of guessing", first_loss["1"] > 50 * math.log(7))
claim("32 such layers lose over 30 points", on_record("Unscaled residual", 32) < baseline - 0.3)
claim("With s = 1/32, they lose under 3 points", on_record("Residual", 32) > baseline - 0.03)

# %% [markdown] tags=["reveal"]
# "Residual" uses $s = 1 / \text{depth}$. That scale is our choice, so the published figure is only
# a guide. We also run it live, at the depth where the GCN failed.

# %% tags=["reveal"]
with_residuals = train(deep.residual_gcn, depth=20)

# %% tags=["fold", "reveal"] slideshow={"slide_type": "skip"}
# Check the live run
claim("It loses under 7 points", with_residuals["accuracy"] > shallow["accuracy"] - 0.07)

# %% [markdown] tags=["reveal"] slideshow={"slide_type": "slide"}
# ### The size of the states
#
# Guessing among Cora's seven classes gives the loss $\ln 7 = 1.95$. With $s = 1$, the network
# starts far above that, because its states are huge. If a layer can stretch its input by the factor
# $c$, then $K$ residual layers can stretch it by $(1 + sc)^K$. For $s = 1$, this grows
# exponentially with $K$. For $s = 1/K$, it stays below $e^c$ at every depth. So check the size of
# the states before you conclude that an architecture fails.
#
# With a small $s$, the inner layers change little at first. The network starts close to a GCN with
# two layers, which we know how to train.

# %% [markdown] tags=["reveal"] slideshow={"slide_type": "skip"}
# The Transformer of lesson 6 has residual connections with $s = 1$. It controls the size of its
# states in another way, by layer normalisation.
#
# The next section uses the letter $\alpha$ for one fixed number. It is not the attention weight
# $\alpha_{ij}$ of lesson 6.

# %% [markdown] slideshow={"slide_type": "slide"}
# ## How can we take many steps?
#
# An **initial residual** mixes the *first* state back in at every step, with a fixed share
# $\alpha$:
#
# $$H^{(k)} = (1 - \alpha)\, \hat A H^{(k-1)} + \alpha H^{(0)}.$$
#
# The model **APPNP** (Gasteiger and others, 2019) applies these steps to the class scores of an
# MLP. The name stands for "approximate personalised propagation of neural predictions".


# %%
class APPNPSteps(nn.Module):
    def __init__(self, steps, alpha):
        super().__init__()
        self.steps, self.alpha = steps, alpha

    def forward(self, graph, first):
        h = first
        for _ in range(self.steps):
            h = (1 - self.alpha) * step(graph, h) + self.alpha * first
        return h


# %% [markdown] slideshow={"slide_type": "slide"}
# ### APPNP in the libraries
#
# The course's `Propagation` is our `step` as a layer, and `InitialResidual` does the mixing. DGL's
# `APPNPConv` adds no self-loops, so we add them. PyG's `APPNP` adds them by default.

# %%
plain = APPNPSteps(10, alpha=0.1)(club, X)
library = remedies.InitialResidual([Propagation()] * 10, alpha=0.1)(club, X)
from_dgl = dgl.nn.APPNPConv(10, alpha=0.1)(dgl.add_self_loop(club), X.float())

# %% tags=["fold"]
# Compare the three
claim("The library gives the same states", library.allclose(plain))
claim("So does dgl.nn.APPNPConv", from_dgl.allclose(plain.float(), atol=1e-5))

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Does APPNP over-smooth?

# %% tags=["predict"]
questions.late_steps()

# %% [markdown] tags=["reveal"] slideshow={"slide_type": "slide"}
# ### The weight of a long walk
#
# Put the formula for $H^{(1)}$ into that for $H^{(2)}$, and continue:
#
# $$H^{(2)} = \alpha H^{(0)} + \alpha (1-\alpha) \hat A H^{(0)} + (1-\alpha)^2 \hat A^2 H^{(0)},$$
#
# $$H^{(k)} = \sum_{t < k} \alpha (1 - \alpha)^t \hat A^t H^{(0)}
# + (1 - \alpha)^k \hat A^k H^{(0)}.$$
#
# The result of $t$ steps has the weight $\alpha (1-\alpha)^t$ at every depth $k > t$. With these
# weights, the mean number of steps is at most $(1 - \alpha) / \alpha$, which is 9 for
# $\alpha = 0.1$. So
# $\alpha$ limits the smoothing at every depth: long walks get almost no weight.

# %% tags=["fold", "reveal"]
# Compare 32 steps with 200
after_32, after_200 = (APPNPSteps(steps, alpha=0.1)(club, X) for steps in (32, 200))
change = (after_200 - after_32).norm() / after_200.norm()
claim("Steps 33 to 200 change the states, but by under 1%", 1e-6 < change < 0.01)
claim("The scale-free energy stays above 0.01", scale_free_energy(club, after_200) > 0.01)

# %% [markdown] slideshow={"slide_type": "skip"}
# **Exercise 4.** Find APPNP's state after infinitely many steps, with no loop. `A_hat` is a dense
# matrix and `first` is $H^{(0)}$. The answer is known as personalised PageRank.
#
# <details><summary>Hint</summary>
#
# At the limit a step changes nothing: $H = (1 - \alpha) \hat A H + \alpha H^{(0)}$. Bring $H$ to
# one side. `torch.linalg.solve(M, B)` gives $M^{-1} B$.
#
# </details>


# %% tags=["exercise"] exercise="appnp-limit" slideshow={"slide_type": "skip"}
def appnp_limit(A_hat, first, alpha):
    # BEGIN SOLUTION
    return torch.linalg.solve(torch.eye(len(A_hat)) - (1 - alpha) * A_hat, alpha * first)
    # END SOLUTION


checks.check_appnp_limit(appnp_limit)

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Can we have many steps and many weights?
#
# **GCNII** (Chen and others, 2020) combines both ideas. Layer $k = 1, 2, \dots$ takes a step with
# an initial residual. Then it applies a matrix that stays close to $I$:
#
# $$Z = (1 - \alpha)\, \hat A H^{(k-1)} + \alpha H^{(0)},$$
#
# $$H^{(k)} = \operatorname{ReLU}\big((1 - \beta_k)\, Z + \beta_k\, Z W_k\big), \qquad
# \beta_k = \ln(1 + 0.5 / k).$$
#
# For example, $\beta_1 = 0.41$ and $\beta_{32} = 0.016$. So $\beta_k$ has the role of the small
# scale $s$.

# %% [markdown] slideshow={"slide_type": "skip"}
# **Exercise 5.** Build the whole GCNII classifier. It has three parts:
#
# 1. An `nn.Linear` from `in_dim` to `width`, and then a ReLU. The result is $H^{(0)}$.
# 2. `depth` layers as in the formula above. Each $W_k$ is its own `nn.Linear`, with no bias.
# 3. An `nn.Linear` from `width` to `classes`, with no ReLU and no softmax.
#
# Write `__init__(self, in_dim, width, classes, depth, alpha)` and `forward(self, graph, x)`.
#
# <details><summary>Hint</summary>
#
# Start from `APPNPSteps`, and use `step(graph, h)` for $\hat A H$. Keep the $W_k$ in an
# `nn.ModuleList`. `enumerate(..., start=1)` counts them from 1, and `math.log` gives $\beta_k$.
#
# </details>


# %% tags=["exercise", "whole"] exercise="gcnii-classifier" slideshow={"slide_type": "skip"}
class GCNIIClassifier(nn.Module):
    # BEGIN SOLUTION
    def __init__(self, in_dim, width, classes, depth, alpha):
        super().__init__()
        self.alpha = alpha
        self.encode = nn.Linear(in_dim, width)
        self.W = nn.ModuleList(nn.Linear(width, width, bias=False) for _ in range(depth))
        self.classify = nn.Linear(width, classes)

    def forward(self, graph, x):
        h = first = self.encode(x).relu()
        for k, W in enumerate(self.W, start=1):
            beta = math.log(1 + 0.5 / k)
            z = (1 - self.alpha) * step(graph, h) + self.alpha * first
            h = ((1 - beta) * z + beta * W(z)).relu()
        return self.classify(h)

    # END SOLUTION


checks.check_gcnii_classifier(GCNIIClassifier)

# %% [markdown] slideshow={"slide_type": "skip"}
# The library has the middle part as `remedies.GCNII`. DGL and PyG both call one such layer
# `GCN2Conv`. DGL's version takes the layer's number $k$, and calls the 0.5 `lambda_`. It adds no
# self-loops, and raises an error if a node receives no message.

# %% tags=["fold"] slideshow={"slide_type": "skip"}
# Compare the library's GCNII with DGL's
torch.manual_seed(SEED)
ours, theirs = remedies.GCNII(width=16, depth=3), X.float()
for number, W in enumerate(ours.W, start=1):
    conv = dgl.nn.GCN2Conv(16, number, alpha=0.1, lambda_=0.5, bias=False, activation=torch.relu)
    conv.weight1.data = W.weight.data.T
    theirs = conv(dgl.add_self_loop(club), theirs, X.float())
claim("dgl.nn.GCN2Conv gives the same states", ours(club, X.float()).allclose(theirs, atol=1e-5))

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Three networks that work at depth 64

# %% tags=["fold"]
# Draw the recorded runs
cured = ["Residual", "APPNP", "GCNII"]
changes = [on_record(model, 64) - baseline for model in cured]
claim(
    "At depth 64, each is within 3 points of the GCN with 2 layers", max(map(abs, changes)) < 0.03
)
figure(
    figures.accuracy_by_depth(record, ["GCN", *cured], "Test nodes (recorded)"),
    alt="The GCN's accuracy falls with depth. The residual GCN, APPNP and GCNII stay near 80%.",
)

# %% [markdown] slideshow={"slide_type": "skip"}
# All three keep their accuracy at depth 64. None gains much from depth here, because a paper's
# class can be read from the papers near it. Three runs with untuned settings cannot tell us which
# is best.

# %% [markdown] slideshow={"slide_type": "slide"}
# ## What is wrong with my deep model?
#
# | What you see | Likely cause | What to try |
# |---|---|---|
# | It fits the training nodes, but tests badly | overfitting | fewer weights, dropout |
# | It does not fit them, even with most steps removed | training | a scaled residual, more epochs |
# | Its states become alike, even with few weights | smoothing | fewer steps, an initial residual |

# %% [markdown] slideshow={"slide_type": "skip"}
# **Exercise 6.** On some graph, a GCN with two layers scores 85% on the test nodes. Here are three
# invented reports on deeper models. Name each cause: `"smoothing"`, `"training"` or
# `"overfitting"`.
#
# | Model | Training | Test | Scale-free energy | Also |
# |---|---|---|---|---|
# | A: 40 GCN layers | 25% | 22% | 0.0001 | It is as bad with 38 of the steps removed |
# | B: 2 weight matrices, 40 steps | 30% | 28% | 0.0001 | Its Dirichlet energy is large |
# | C: 6 wide GCN layers | 100% | 70% | 0.2 | Its Dirichlet energy is tiny |
#
# <details><summary>Hint</summary>
#
# A low scale-free energy shows that the states are alike. It does not show that this is why the
# model failed.
#
# </details>

# %% tags=["exercise"] exercise="diagnosis" slideshow={"slide_type": "skip"}
cause_of_A = "training"  # SOLUTION
cause_of_B = "smoothing"  # SOLUTION
cause_of_C = "overfitting"  # SOLUTION

checks.check_diagnosis({"A": cause_of_A, "B": cause_of_B, "C": cause_of_C})

# %% [markdown] paper="gains-below-one" slideshow={"slide_type": "skip"}
# **On paper 1.** Let the graph be connected and undirected, and let $\hat A x = g x$ with
# $\|x\| = 1$. Write $y_i = x_i / \sqrt{\tilde d_i}$.
#
# 1. Show that $1 - g = \sum_{\text{links}} (y_i - y_j)^2$. Conclude that $g \le 1$, and that
#    $g = 1$ only if $x$ is a multiple of the vector with the entries $\sqrt{\tilde d_i}$.
# 2. Find a similar formula for $1 + g$, and conclude that $g > -1$.
# 3. Show that $\mathcal E(\operatorname{ReLU}(x)) \le \mathcal E(x)$ for every $x$, where
#    $\mathcal E$ is the Dirichlet energy.

# %% [markdown] tags=["solution"] slideshow={"slide_type": "skip"}
# Node $i$ is in $d_i$ links, and $\tilde d_i = d_i + 1$. So
#
# $$1 = \sum_i \tilde d_i\, y_i^2 = \sum_i y_i^2 + \sum_{\text{links}} (y_i^2 + y_j^2),$$
#
# $$g = x^\top \hat A x = y^\top (A + I)\, y = \sum_i y_i^2 + \sum_{\text{links}} 2 y_i y_j.$$
#
# 1. Subtract the second line from the first: $1 - g = \sum_{\text{links}} (y_i - y_j)^2 \ge 0$. The
#    sum is 0 only if linked nodes have equal $y$. The graph is connected, so all $y_i$ are then one
#    number $c$, and $x_i = c \sqrt{\tilde d_i}$.
# 2. Add the lines: $1 + g = 2 \sum_i y_i^2 + \sum_{\text{links}} (y_i + y_j)^2$. The first sum is
#    positive, because $x \ne 0$. It comes from the self-loops.
# 3. A positive factor can move through ReLU, so
#    $\operatorname{ReLU}(x_i) / \sqrt{\tilde d_i} = \operatorname{ReLU}(y_i)$. The slope of ReLU is
#    0 or 1, so $|\operatorname{ReLU}(y_i) - \operatorname{ReLU}(y_j)| \le |y_i - y_j|$. No term of
#    the energy grows.

# %% [markdown] paper="path-of-three" slideshow={"slide_type": "skip"}
# **On paper 2.** The path 0 – 1 – 2 holds the numbers $x = (7, 0, 0)$. The matrix $P$ gives each
# node the mean over itself and its neighbours.
#
# 1. Write down $P$, and calculate $Px$.
# 2. Find the stationary distribution, and the limit of $P^k x$.
# 3. Check that $(1, 0, -1)$ is an eigenvector of $P$. Find the third eigenvalue from the *trace*,
#    the sum of the diagonal entries, which equals the sum of the eigenvalues. What is the rate of
#    smoothing?

# %% [markdown] tags=["solution"] slideshow={"slide_type": "skip"}
# 1. $\tilde d = (2, 3, 2)$. The rows of $P$ are $(\frac12, \frac12, 0)$,
#    $(\frac13, \frac13, \frac13)$ and $(0, \frac12, \frac12)$. So $Px = (\frac72, \frac73, 0)$.
# 2. $\pi = (\frac27, \frac37, \frac27)$. Every node tends to $\pi^\top x = 2$, which is not the
#    plain mean $\frac73$.
# 3. $P\,(1, 0, -1) = (\frac12, 0, -\frac12)$, so the eigenvalue is $\frac12$. The trace is
#    $\frac43$, so the third eigenvalue is $\frac43 - 1 - \frac12 = -\frac16$. $\hat A$ has the same
#    eigenvalues, so $\rho = \frac12$. Each step leaves at most a quarter of the energy.

# %% [markdown] slideshow={"slide_type": "slide"}
# ## What you learned
#
# - On a connected, undirected graph, propagation with $\hat A$ leaves $\sqrt{\tilde d_i}$ times one
#   shared row. With $P$, all rows become equal.
# - Each step leaves at most $\rho^2$ of the Dirichlet energy. Divide the energy by $\|H\|^2$ before
#   you compare networks.
# - Under $P$, the influence on a node follows a random walk that starts at that node.
# - On Cora, a deep GCN fails to train at depths where smoothing does little harm.
# - A scaled residual connection makes many layers trainable. An initial residual limits smoothing.
#
# Lesson 8 asks what happens when a task does need distant nodes.

# %% [markdown] slideshow={"slide_type": "skip"}
# ## Practice

# %% tags=["fold"] slideshow={"slide_type": "skip"}
# Practice questions
Practice(questions.PRACTICE)

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Going deeper
#
# ### What do residual layers do to the energy?
#
# Without a ReLU and with $W = I$, a residual layer computes $H + \hat A H$. Its gains are
# $1 + g_n$. The largest still belongs to $u_0$, so the states still become smooth. Only the rate
# changes, to $(1 + g_1) / 2$. But $W$ is learned, and need not be $I$.

# %% tags=["predict"]
questions.negative_weights()

# %% [markdown] tags=["reveal"] slideshow={"slide_type": "slide"}
# ### The sign of the weights
#
# With $W = -I$ the gains are $1 - g_n$. The largest belongs to the roughest eigenvector, so mainly
# that pattern remains. Di Giovanni and others (2023) call this **over-sharpening**. Without the
# residual connection, $-\hat A$ has gains of the same size as $\hat A$, and smooths just as fast.

# %% tags=["fold", "reveal"]
# Run three stacks for 128 layers
signed = {"H + ÂH": lambda h: h + step(club, h), "H − ÂH": lambda h: h - step(club, h)}
curves = {}
for name, layer in (signed | {"−ÂH": lambda h: -step(club, h)}).items():
    history = [X]
    for _ in range(128):
        history.append(layer(history[-1]))
    curves[name] = torch.stack([scale_free_energy(club, h) for h in history])
slower = (curves["H + ÂH"][-1] / curves["H + ÂH"][-2]).sqrt()
claim("With W = I, the rate is (1 + g₁) / 2", abs(slower - (1 + rates["karate"]) / 2) < 1e-3)
claim(
    "With W = −I, the energy rises, to 1.42",
    curves["H − ÂH"][0] < 1.41 < curves["H − ÂH"][-1] < 1.43,
)
claim("−Â alone smooths as Â does", curves["−ÂH"][40].isclose(free["W = I"][40]))
figures.energies({"Scale-free energy": curves}, alt="Only H − ÂH keeps a high scale-free energy.")

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Other remedies: jumping knowledge
#
# **Jumping knowledge** (Xu and others, 2018) lets the classifier read the states of all layers. The
# late states may become smooth, but the early ones are still available. `accumulate` keeps the
# maximum so far.

# %% tags=["fold"]
# Show the library's jumping knowledge
show_source(remedies.JumpingKnowledge)

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Other remedies: PairNorm
#
# **PairNorm** (Zhao and Akoglu, 2020) comes before each ReLU. It subtracts the mean state and
# rescales, so that the states cannot all become equal.

# %% tags=["fold"]
# Show the library's PairNorm
show_source(remedies.pair_norm)

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Other remedies: DropEdge
#
# **DropEdge** (Rong and others, 2020) removes random links at each training step. At test time it
# uses every link.

# %% tags=["fold"]
# Show the library's DropEdge
show_source(remedies.DropEdge)

# %% [markdown] slideshow={"slide_type": "skip"}
# `drop_links` removes each link with the probability `rate`. `sparse_ready` and `features_for` only
# let Cora's features stay in a sparse form, for speed.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### The remedies, before training

# %% tags=["fold"]
# Explore the remedies
explore.depth_slider(
    club, hinted, {"Â": weightless["Â"]}, remedies=True, equal_rows=False, seed=SEED
)

# %% [markdown] slideshow={"slide_type": "skip"}
# The explorer applies each remedy to $\hat A$ alone. Its residual has $s = 1$, and its dashed
# line ignores the remedy. With PairNorm, watch "along one line". The energy stays
# high, but only one pattern is left: subtracting the mean removes the smoothest pattern, and the
# next one remains. So a high energy does not prove that the states are useful. DropEdge shows one
# training step with half of the links. Each component that results has its own limit.

# %% tags=["fold"] slideshow={"slide_type": "skip"}
# Check PairNorm and jumping knowledge
normed = LayerStack([Propagation()] * 64, remedies.pair_norm)(club, X)
jumped = remedies.JumpingKnowledge([Propagation()] * 64, nn.Identity())(club, X)
claim("PairNorm keeps the energy high", scale_free_energy(club, normed) > 0.05)
claim("Yet all its states lie along one line", explore.leading_share(normed) > 0.999)
claim("Jumping knowledge keeps the energy above 0.01", scale_free_energy(club, jumped) > 0.01)

# %% [markdown] slideshow={"slide_type": "slide"}
# ### The remedies, after training

# %% tags=["fold"]
# Read the record
others = ["GCN", "GraphSAGE", "Jumping knowledge", "PairNorm", "PairNorm-SI", "DropEdge"]
figures.accuracy_table(record, others, depths=(8, 16, 32))

# %% [markdown] slideshow={"slide_type": "skip"}
# Jumping knowledge keeps its accuracy. GraphSAGE, which gives a node's own state separate weights,
# does not fit at depth 32 in these 100 epochs, like the GCN. PairNorm helps at depth 32. At depth 8
# it costs about ten points, but the authors' variant PN-SI ("PairNorm-SI") costs under three.
#
# DropEdge shows no clear gain in this table. To test whether our settings are the cause, we run two
# controls: more epochs, and inner weights that start $\sqrt 2$ times as large, because each ReLU
# halves the squared size of the states.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### DropEdge, with two controls

# %% tags=["fold"]
# Read the record
settings = ["", ", 400 epochs", ", larger start"]
pairs = [model + setting for setting in settings for model in ("GCN", "DropEdge")]
figures.accuracy_table(record, pairs, depths=(16, 32))

# %% tags=["fold"] slideshow={"slide_type": "skip"}
# Check the two tables
jumping_loses = baseline - on_record("Jumping knowledge", 32)
over_gcn = {(m, k): on_record(m, k) - on_record("GCN", k) for m in others for k in (8, 32)}
claim("Jumping knowledge loses under 3 points at depth 32", jumping_loses < 0.03)
sage_fits = max(trial["training"] for trial in record["GraphSAGE, 32 layers"].trials)
claim("At depth 32, GraphSAGE fits under half of the training nodes", sage_fits < 0.5)
claim("PairNorm gains over 15 points at depth 32", over_gcn["PairNorm", 32] > 0.15)
claim("At depth 8 it costs over 10 points", over_gcn["PairNorm", 8] < -0.1)
claim("PN-SI costs under 3 there", over_gcn["PairNorm-SI", 8] > -0.03)
behind, *ahead = (on_record("DropEdge" + s, 16) - on_record("GCN" + s, 16) for s in settings)
claim("At depth 16, DropEdge is behind, but ahead in both controls", behind < 0 < min(ahead))

# %% [markdown] slideshow={"slide_type": "skip"}
# At depth 16, either control moves DropEdge from behind the GCN to ahead of it. So the order in the
# first table depends on our settings. These runs cannot tell us which method is best.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Do other layers have the same limit?
#
# GraphSAGE and lesson 6's GAT take means. Like $P$, they move towards *equal* rows. The Dirichlet
# energy above is not 0 there, so these layers need a version that compares the states directly:
#
# $$\frac{\frac12 \sum_{j \to i} \|h_i - h_j\|^2}{\sum_i \tilde d_i \|h_i\|^2}.$$
#
# Lesson 5's GIN takes sums, and neither energy falls to 0. Yet its states end along one line. An
# energy detects only the limit that it was made for.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Untrained stacks of other layers

# %%
layers = {"GAT": GATLayer, "GraphSAGE": SAGELayer, "GIN": GINLayer}
explore.depth_slider(club, hinted, layers, seed=SEED)

# %% [markdown] slideshow={"slide_type": "skip"}
# The explorer shows both energies. "Rows ∝ √d̃" is the scale-free energy from before, and "equal
# rows" is the new one. To try a layer of your own, add its class to `layers`. It must be built as
# `Layer(in_dim, out_dim)`.

# %% tags=["fold"] slideshow={"slide_type": "skip"}
# Check the three stacks at depth 64
torch.manual_seed(SEED)
gat, sage, gin = (
    LayerStack.of(layer, [16] * 65).double().requires_grad_(False)
    for layer in (GATLayer, SAGELayer, GINLayer)
)
ends = [stack(club, hinted) for stack in (gat, sage, gin)]
unequal = smoothing.scale_free_energies(club, ends, mean=True)
claim("GAT and GraphSAGE move towards equal rows", max(unequal[:2]) < 1e-3)
claim(
    "GIN keeps both energies above 0.01", min(unequal[2], scale_free_energy(club, ends[2])) > 0.01
)
claim("Yet GIN's states lie along one line", explore.leading_share(ends[2]) > 0.99)

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Is message passing the cause?

# %% tags=["predict"]
questions.no_edges()

# %% tags=["fold", "reveal"] slideshow={"slide_type": "fragment"}
# Run the same GIN with no edges
edgeless = dgl.graph(([], []), num_nodes=34)
before, alone = (explore.leading_share(h) for h in (hinted, gin(edgeless, hinted)))
print(
    "Along one line: the input", measured(before, ".0%"), "and the output", measured(alone, ".0%")
)
claim("With no edges, the states also end along one line", before < 0.5 and alone > 0.99)
apart = smoothing.scale_free_energy(club, gat(edgeless, hinted), mean=True)
claim("But with no edges, GAT's rows do not become equal", apart > 10 * unequal[0] and apart > 1e-3)

# %% [markdown] tags=["reveal"]
# A deep stack of random ReLU layers does this on any data. So states along one line are no evidence
# of over-smoothing, unless a control without edges behaves differently. GAT passes this test: its
# rows become equal only when the edges are there.

# %% [markdown] slideshow={"slide_type": "skip"}
# **Exercise 7.** Write the energy for equal rows, from the formula under "Do other layers have the
# same limit?".
#
# <details><summary>Hint</summary>
#
# Start from `energy`. The degrees move from the differences to the denominator, where
# `h.square().sum(dim=1)` gives each $\|h_i\|^2$.
#
# </details>


# %% tags=["exercise"] exercise="equal-rows-energy" slideshow={"slide_type": "skip"}
def equal_rows_energy(graph, h):
    # BEGIN SOLUTION
    j, i = graph.edges()
    size = ((graph.in_degrees() + 1) * h.square().sum(dim=1)).sum()
    return (h[i] - h[j]).square().sum() / 2 / size
    # END SOLUTION


checks.check_equal_rows_energy(equal_rows_energy)

# %% [markdown] slideshow={"slide_type": "skip"}
# ### When is there no single limit?
#
# We assumed a connected graph with self-loops. A graph with several components has the gain 1 once
# for each, and each component has its own limit. Without self-loops, a bipartite graph has the gain
# $-1$, and its two sides exchange their values without end. A cycle of four nodes shows this.

# %% tags=["fold"] slideshow={"slide_type": "skip"}
# Propagate on a cycle of four nodes
square = to_dgl(nx.cycle_graph(4))
sides = torch.tensor([[1.0], [0], [1], [0]])
swapped = (adjacency(square) / 2).matrix_power(101) @ sides
settled = propagate(square, sides, 20)[-1]
claim("Without self-loops, step 101 still exchanges the two sides", swapped.equal(1 - sides))
claim("With self-loops, every node approaches ½", (settled - 0.5).abs().max() < 1e-5)

# %% [markdown] slideshow={"slide_type": "skip"}
# ### Does influence follow the walk in a real network?
#
# In a network with weights, each ReLU blocks some routes from an input to a state. Xu and others
# (2018) assume that every route is open with the same probability. Then the expected Jacobian
# follows the walk. We test this on three layers of $P H W$, with ReLU between them. The library's
# `influence` does for any model what `influence_on` did for $P$.


# %% slideshow={"slide_type": "skip"}
class MeanLayer(nn.Linear):
    def forward(self, graph, h):
        return step(graph, h @ self.weight.T, mean=True)


torch.manual_seed(SEED)
networks = [LayerStack.of(MeanLayer, [16, 16, 16, 4]) for _ in range(20)]
shares = torch.stack([influence(network, club, X.float(), node=11) for network in networks])

# %% tags=["fold"] slideshow={"slide_type": "skip"}
# Compare the networks with the walk
single = (shares - from_11).abs().sum(dim=1).mean() / 2
averaged = (shares.mean(dim=0) - from_11).abs().sum() / 2
print("Share of the influence that is not where the walk puts it")
print("  one network:", measured(single, ".1%"), "  the mean of 20:", measured(averaged, ".1%"))
claim("One network is near the walk, but differs from it", 0.01 < single < 0.1)
claim("The mean of 20 networks is at least a quarter nearer", averaged < 0.75 * single)

# %% [markdown] slideshow={"slide_type": "skip"}
# ## Read on
#
# - `course_lib/training/deep.py` holds the models and the training settings.
#   [The recorded results](docs/results.md#depth) list every run.
# - Li, Han and Wu, *Deeper Insights into Graph Convolutional Networks for Semi-Supervised Learning*
#   (2018): a GCN layer is a smoothing step.
# - Oono and Suzuki, *Graph Neural Networks Exponentially Lose Expressive Power for Node
#   Classification* (2020), and Cai and Wang, *A Note on Over-Smoothing for Graph Neural Networks*
#   (2020): the bound with weights and ReLU.
# - Di Giovanni and others, *Understanding Convolution on Graphs via Energies* (2023):
#   over-sharpening.
# - Xu and others, *Representation Learning on Graphs with Jumping Knowledge Networks* (2018):
#   influence and the random walk.
# - Gasteiger, Bojchevski and Günnemann, *Predict then Propagate: Graph Neural Networks meet
#   Personalized PageRank* (2019): APPNP.
# - Chen and others, *Simple and Deep Graph Convolutional Networks* (2020): GCNII.
# - Zhao and Akoglu, *PairNorm: Tackling Oversmoothing in GNNs* (2020).
# - Rong and others, *DropEdge: Towards Deep Graph Convolutional Networks on Node Classification*
#   (2020). Its repository has the published figures in our tables.
