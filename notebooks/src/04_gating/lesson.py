# %% [markdown] slideshow={"slide_type": "slide"}
# # 4. Gating
#
# **What should a node remember?**
#
# You need lessons 1 and 3. The main path takes about 60 minutes, and its exercises about 45 more.

# %% tags=["fold"] slideshow={"slide_type": "skip"}
# Imports
from functools import partial

import dgl
import dgl.function as fn
import torch
import torch.nn.functional as F
from dgl.nn import GatedGraphConv
from torch import nn

from course_lessons.gating import checks, experiments, explorers, figures, questions
from course_lessons.gating.deduction import READERS, deduction_accuracy, train_deduction
from course_lessons.gating.races import (
    RIVALS,
    arrived,
    reachability_loss,
    reachability_mistakes,
    relay_errors,
    relay_loss,
    train,
)
from course_lessons.gating.reachability import reachability_graphs
from course_lessons.gating.relay import relay_chains
from course_lessons.gating.stories import deduction_split
from course_lessons.gating.story_explorer import story_explorer
from course_lib.exercises import claim, measured, show_source, table
from course_lib.layers import GGNNLayer, MessagePassing, trace_all
from course_lib.training import Recurrent, jammed, padded, recorded
from course_lib.viz import Practice

SEED = 0
torch.manual_seed(SEED)
NEW = SEED + 1000  # the seed of the test graphs

# %% [markdown] slideshow={"slide_type": "slide"}
# ## How can a state keep one thing and ignore the rest?
#
# A driver passes twelve road signs, each with a number. Two are speed limits, and the others show
# distances or road numbers. The driver must always know the current limit.

# %% tags=["fold"]
# Define `signs` and `is_limit`, and draw them
signs = torch.tensor([50.0, 12, 95, 8, 21, 4, 100, 35, 9, 75, 6, 44])
is_limit = torch.tensor([1.0, 0, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0])
limit = torch.tensor([50.0] * 6 + [100.0] * 6)
figures.road(signs, is_limit, {"the current limit": limit})

# %% [markdown] slideshow={"slide_type": "skip"}
# A node in a GNN has the same problem. In every round it receives messages, and only some of them
# matter. A GCN (lesson 3) mixes them with the node's state in shares that the degrees fix, whatever
# the messages say. In this lesson, the node learns to choose. We begin with the driver, because
# the method comes from networks that read sequences.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### A gate
#
# The driver remembers one number, the state $h$. A **gate** $z$ is a number between 0 (*shut*) and
# 1 (*open*). It says how much of the state is replaced by the number $c$ on the next sign:
#
# $$h' = (1 - z)\, h + z\, c$$


# %%
def remember(gates):
    h, states = 0.0, []
    for z, c in zip(gates, signs, strict=True):
        h = (1 - z) * h + z * c
        states.append(h)
    return torch.stack(states)


# %% [markdown] slideshow={"slide_type": "slide"}
# ### Which gate does the driver need?

# %% tags=["predict"]
questions.fixed_gate()

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Three ways to set the gate

# %% tags=["fold", "reveal"]
# Run `remember` with each of them
fixed_errors = [(remember([z] * 12) - limit).abs().mean() for z in torch.linspace(0, 1, 101)]
claim("Every fixed z is wrong by more than 20 km/h on average", min(fixed_errors) > 20)
claim("A gate that opens only at a limit is exactly right", torch.equal(remember(is_limit), limit))
gates = {"z = 1 at a limit, else 0": is_limit, "z = 0.1": [0.1] * 12, "z = 0.9": [0.9] * 12}
figures.road(signs, is_limit, {name: remember(z) for name, z in gates.items()})

# %% [markdown] tags=["reveal"] slideshow={"slide_type": "skip"}
# With a small $z$, the state changes too slowly to reach the speed limit. With a large $z$, it
# loses the limit at the next sign. The gate must *depend on the input*, so we let a network compute
# it.

# %% [markdown] slideshow={"slide_type": "slide"}
# ## How does a network compute its gates?
#
# The gated recurrent unit (**GRU**) turns an input vector $a$ and a state vector $h$ into a new
# state $h'$. *Recurrent* means that it is applied again and again, with the same weights.

# %% tags=["fold"]
# Draw a GRU
figures.gru_diagram()

# %% [markdown] slideshow={"slide_type": "skip"}
# The GRU first proposes a new value $c$, which takes the place of the number on the road sign. The
# gate $r$ decides how much of $h$ is used to compute $c$. The gate $z$ then mixes $h$ and $c$, as
# it did for the driver. Both gates are computed from $a$ and $h$, but the picture leaves those
# arrows out. The symbol $\odot$ multiplies two vectors entry by entry.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### The four equations
#
# | Part | Formula | It decides |
# |---|---|---|
# | **Reset gate** | $r = \operatorname{sigmoid}(W_r a + U_r h)$ | how much of $h$ is read |
# | **Update gate** | $z = \operatorname{sigmoid}(W_z a + U_z h)$ | how much of $h$ is replaced |
# | **Candidate** | $c = \tanh(W_c a + U_c (r \odot h))$ | what replaces it |
# | New state | $h' = (1 - z) \odot h + z \odot c$ | |
#
# The six matrices $W$ and $U$ are learned. The product $\odot$ is taken entry by entry.

# %% [markdown] slideshow={"slide_type": "skip"}
# The sigmoid, $1 / (1 + e^{-x})$, turns any number into one between 0 and 1, so its result can be a
# gate. The function $\tanh$ has the same shape, but its results lie between $-1$ and $1$. Both act
# on each entry of a vector separately.
#
# Each entry of the state is called a *channel*, and has its own $r$ and $z$. A GRU can therefore
# keep one channel while it replaces another. Each sum also has a learned bias, which we leave out
# of the formulas.
#
# Here is an example with one channel. Let $a = 1$, $h = 0.5$, $W_r = -1$, $U_r = 2$, $W_z = 2$,
# $U_z = 0$, $W_c = -1$ and $U_c = 2$.
#
# 1. $r = \operatorname{sigmoid}(-1 + 2 \cdot 0.5) = 0.5$, so the candidate uses half of $h$.
# 2. $z = \operatorname{sigmoid}(2 + 0) = 0.881$, so most of the state will be replaced.
# 3. $c = \tanh(-1 + 2 \cdot 0.5 \cdot 0.5) = -0.462$.
# 4. $h' = 0.119 \cdot 0.5 + 0.881 \cdot (-0.462) = -0.35$.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### The GRU in code
#
# A state is a row, and $W$ is stored transposed. So $W a$ is written `a @ W`.


# %%
def gru(a, h, W, U):
    (W_r, W_z, W_c), (U_r, U_z, U_c) = W, U
    r = torch.sigmoid(a @ W_r + h @ U_r)
    z = torch.sigmoid(a @ W_z + h @ U_z)
    c = torch.tanh(a @ W_c + (r * h) @ U_c)
    return (1 - z) * h + z * c


# %% tags=["fold"]
# Run the example with one channel
numbers = torch.tensor([[-1.0, 2, -1], [2, 0, 2]]).view(2, 3, 1, 1)
by_code = gru(torch.tensor([1.0]), torch.tensor([0.5]), *numbers)
claim("For the example with one channel, the code gives −0.35", (by_code + 0.35).abs() < 0.005)

# %% [markdown] slideshow={"slide_type": "skip"}
# **Exercise 1.** In one channel, $h = 0.8$, $z = 0.25$ and the candidate is $c = -0.4$. Compute
# $h'$ by hand.

# %% tags=["exercise"] exercise="step" slideshow={"slide_type": "skip"}
new_state = 0.5  # SOLUTION

checks.check_step(new_state)

# %% [markdown] slideshow={"slide_type": "slide"}
# ### How large can the state become?

# %% tags=["predict"]
questions.largest_state()

# %% tags=["fold", "reveal"] slideshow={"slide_type": "skip"}
# Give large inputs to a GRU of width 4, in 50 runs
W, U = torch.randn(2, 3, 4, 4)  # three 4 × 4 matrices each
history = [torch.zeros(50, 4)]
for large_input in 100 * torch.randn(200, 50, 4):
    history.append(gru(large_input, history[-1], W, U))
largest = torch.stack(history).abs().max()
claim("The largest entry comes close to 1, and never passes it", 0.99 < largest <= 1 + 1e-6)

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Does z mean "replace" or "keep"?
#
# Authors use $z$ in two ways, so always look at their equation for the new state.
#
# | Source | New state | $z$ is the share that is |
# |---|---|---|
# | This course; Chung and others (2014) | $(1 - z) \odot h + z \odot c$ | replaced |
# | PyTorch; Cho and others (2014) | $z \odot h + (1 - z) \odot c$ | kept |
#
# Since $\operatorname{sigmoid}(-x) = 1 - \operatorname{sigmoid}(x)$, negating the weights of $z$
# turns one form into the other. So both can learn the same functions.

# %% [markdown] slideshow={"slide_type": "skip"}
# PyTorch's GRU is `nn.GRUCell`, and the call is `cell(input, state)`. If both arguments have the
# same width, swapping them raises no error. PyTorch also applies the reset gate after $U_c$, as
# $r \odot (U_c h)$. From here on, we also apply it there. "Going deeper" compares the two forms.

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Where is the sequence in a graph?
#
# The neighbours have no order, but the rounds do. In each round, a node receives one aggregate. We
# give it to a GRU as the input. A round that is repeated with the same weights is a **step**.

# %% tags=["fold"]
# Draw the steps of one node
figures.steps_of_one_node()

# %% [markdown] slideshow={"slide_type": "skip"}
# A raised number in brackets counts the steps: $h^{(2)}$ is the state after step 2.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### The gated graph neural network
#
# This is the gated graph neural network (**GGNN**). The matrix $W$ and the bias $b$ make the
# message, and are not part of the GRU.
#
# $$a_i = \sum_{j \in N(i)} (W h_j + b), \qquad h_i' = \operatorname{GRU}(a_i, h_i)$$


# %%
class PlainGGNN(nn.Module):
    def __init__(self, width):
        super().__init__()
        self.W = nn.Linear(width, width)
        self.cell = nn.GRUCell(width, width)

    def forward(self, graph, h):
        graph = graph.local_var()  # what we store does not stay on the caller's graph
        graph.ndata["Wh"] = self.W(h)
        graph.update_all(fn.copy_u("Wh", "m"), fn.sum("m", "agg"))
        return self.cell(graph.ndata["agg"], h)


# %% [markdown] slideshow={"slide_type": "slide"}
# ### The same layer at every step
#
# A GCN has new weights in each layer. A GGNN calls *one layer* again and again, so the width of the
# state cannot change. `padded` makes the first state: the features, followed by zeros. A linear map
# turns each state into one number, the node's *score*.

# %%
show_source(Recurrent)

# %% [markdown] slideshow={"slide_type": "slide"}
# ### The library's layer
#
# `GGNNLayer` writes out the GRU, so that we can look at its gates. `from_message` holds $W_r$,
# $W_z$ and $W_c$, and `from_state` holds the three $U$. Both gates are sigmoids.

# %%
show_source(GGNNLayer.update)

# %% [markdown] slideshow={"slide_type": "slide"}
# ### The same model in DGL and PyG
#
# - `dgl.nn.GatedGraphConv(in_feats, out_feats, n_steps, n_etypes)` appends the zeros and runs all
#   the steps in one call. `n_etypes` is 1 unless the edges have types (see below).
# - It adds no self-loops, because the node's own state enters through the GRU. A node without
#   neighbours gets $a_i = 0$, and its state still changes.
# - PyG's class has the same name. It shares the GRU, but has a separate $W$ for each step.

# %% tags=["fold"]
# Give the same weights to all three layers, and run 3 steps
plain, ours, theirs = PlainGGNN(4), GGNNLayer(4), GatedGraphConv(2, 4, n_steps=3, n_etypes=1)
theirs.linears[0], theirs.gru = plain.W, plain.cell
ours.W.load_state_dict(plain.W.state_dict())
sign = torch.tensor([1, -1, 1]).repeat_interleave(4)  # turns PyTorch's z into ours
for linear, end in [(ours.from_message, "ih"), (ours.from_state, "hh")]:
    weight, bias = (getattr(plain.cell, f"{kind}_{end}") for kind in ("weight", "bias"))
    linear.load_state_dict({"weight": sign[:, None] * weight, "bias": sign * bias})

small, features = dgl.graph(([0, 1, 2, 2], [1, 2, 1, 3]), num_nodes=5), torch.randn(5, 2)
h_plain = h_ours = padded(features, 4)
for _ in range(3):
    h_plain, h_ours = plain(small, h_plain), ours(small, h_ours)
claim("GGNNLayer gives what PlainGGNN gives", torch.allclose(h_ours, h_plain, atol=1e-5))
claim("So does GatedGraphConv", torch.allclose(theirs(small, features), h_plain, atol=1e-5))
claim("The state of a node without neighbours changes", h_plain[4, 2:].abs().max() > 1e-3)

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Can a network run for more steps than it was trained for?
#
# In the *reachability* task, one node is marked as the *source*. Every node must say whether a path
# along the arrows leads to it from the source. Exactly half of the nodes are reachable.

# %% tags=["fold"]
# Draw one training graph
figures.reachability(reachability_graphs(count=1, hops=4, seed=SEED))

# %% [markdown] slideshow={"slide_type": "skip"}
# Each graph consists of two copies of one random graph, and only one copy holds the source. So a
# network that ignores the mark is right at 50% of the nodes. We call this a graph *of 4 hops*,
# because its farthest reachable node is 4 hops from the source. `reachability_graphs` joins `count`
# such graphs into one, with no edges between them.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### The loss covers every step
#
# A positive score means yes. After $k$ steps, exactly the nodes within $k$ hops of the source
# should say yes. Binary cross-entropy is lesson 3's loss for the case of two classes.

# %%
show_source(arrived, reachability_loss)

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Training
#
# `train` puts a layer of width 16 into `Recurrent`, and runs lesson 3's loop with Adam. The only
# feature is the mark: 1 at the source, and 0 elsewhere. `reachability_mistakes` gives 1 for each
# node whose last score has the wrong sign.

# %%
short_graphs = reachability_graphs(count=24, hops=4, seed=SEED)
reacher = train(PlainGGNN, reachability_loss, short_graphs, epochs=50, seed=SEED)

new_graphs = reachability_graphs(count=20, hops=4, seed=NEW)  # NEW is another seed
accuracy = 1 - reachability_mistakes(reacher, new_graphs, steps=4).mean()

# %% tags=["fold"]
# Report the accuracy
print(f"Accuracy on new graphs of 4 hops: {measured(accuracy, '.1%')}")
claim("Our GGNN is right at over 95% of the nodes", accuracy > 0.95)

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Is that because of the gates?
#
# As a control, we train lesson 1's `BasicLayer` in the same way, once with $\sigma = \tanh$ and
# once with $\sigma = \operatorname{ReLU}$. It has no gate, but it also shares its weights across
# the steps.
#
# $$h_i' = \sigma\Big(W_\text{self}\, h_i + W_\text{neigh} \sum_{j \in N(i)} h_j + b\Big)$$

# %% tags=["predict"]
questions.more_steps()

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Longer graphs: ten recorded runs of each network


# %% tags=["fold", "reveal"]
# Read the runs that `mpnn-course reproduce ggnn-reachability` recorded
def by_seed(record, field):
    return {name: torch.tensor([t[field] for t in row.trials]) for name, row in record.items()}


def median(runs):
    return runs.quantile(0.5, dim=0)


reach_record = recorded(experiments, "ggnn-reachability")
right = by_seed(reach_record, "by hops")
gated, tanh, relu = (median(right[name]) for name in RIVALS)
claim("At 4 hops, all three medians are above 99%", min(gated[0], tanh[0], relu[0]) > 0.99)
claim("At 32 hops, the medians of the GGNN and ReLU are above 90%", min(gated[3], relu[3]) > 0.9)
claim("The median of tanh is below 70%", tanh[3] < 0.7)
figures.over_seeds(experiments.HOPS, {n: right[n] for n in RIVALS}, "accuracy", y_range=(0.4, 1.02))

# %% [markdown] tags=["reveal"] slideshow={"slide_type": "slide"}
# ### What the experiment shows
#
# Shared weights let a network run for more steps than it was trained for. But reachability does
# *not* need gates. Start with $h = 1$ at the source and $h = 0$ elsewhere, and repeat
#
# $$h_i' = \operatorname{ReLU}\Big(h_i + \sum_{j \in N(i)} h_j\Big).$$
#
# A state becomes positive one step after a sender's state does, and it stays positive. The values
# keep growing, but that does no harm, because we only ask whether they are positive.

# %% tags=["fold", "reveal"]
# Test this rule
longest = reachability_graphs(count=20, hops=32, seed=NEW)
yes = longest.ndata["feat"][:, 0]
for _ in range(32):
    yes = torch.relu(yes + dgl.ops.copy_u_sum(longest, yes))
claim("This rule is right at every node, at 32 hops", ((yes > 0) == longest.ndata["label"]).all())

# %% [markdown] tags=["reveal"] slideshow={"slide_type": "skip"}
# Training does not always find such a rule, as the wide range of the ReLU runs shows. All three
# networks use the same untuned settings. So these runs show what each layer can learn, but not
# which layer is best.

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Can a network send a number along a path?
#
# In the *relay* task, the graph is a *chain*: a directed path. Each node has two features: the
# mark, and a number of its own. The source's number must replace the numbers after it. The nodes
# before the source must keep their numbers, although they also receive messages.

# %% tags=["fold"]
# Draw the task
figures.relay()

# %% [markdown] slideshow={"slide_type": "skip"}
# **Exercise 2.** Design the update gate by hand. Suppose that a node's candidate is its sender's
# number. We say that a node *knows* once it holds a source's number. A node should take the number
# from a sender that knows. But a node that knows already should keep its number, because in this
# exercise a chain may have two sources. Return $z$. Both arguments are tensors of zeros and ones,
# so use arithmetic, and not `if` or `and`.
#
# <details><summary>Hint</summary>
#
# On zeros and ones, "and" is a product, and "not $x$" is $1 - x$.
#
# </details>


# %% tags=["exercise"] exercise="gate" slideshow={"slide_type": "skip"}
def relay_gate(sender_knows, i_know):
    return sender_knows * (1 - i_know)  # SOLUTION


checks.check_gate(relay_gate)

# %% [markdown] slideshow={"slide_type": "slide"}
# ### The same three networks
#
# After each step, a node's score should be the source's number if that has arrived, and else its
# own. `relay_loss` is the mean squared error of these scores. We train each of the three layers in
# `RIVALS` three times.

# %%
chains = relay_chains(count=32, hops=4, seed=SEED)
relayers = {
    name: [train(layer, relay_loss, chains, epochs=80, seed=3 * SEED + k) for k in range(3)]
    for name, layer in RIVALS.items()
}

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Which network delivers the number best?

# %% tags=["predict"]
questions.relay_winner()

# %% [markdown] slideshow={"slide_type": "slide"}
# ### The error on new chains

# %% tags=["fold", "reveal"]
# Test on chains of 4, 8 and 16 hops
new_chains = {hops: relay_chains(100, hops, NEW) for hops in experiments.RELAY_HOPS}


def relay_error(model, hops):
    return relay_errors(model, new_chains[hops], steps=hops).mean()


errors = {
    name: torch.tensor([[relay_error(model, hops) for hops in new_chains] for model in models])
    for name, models in relayers.items()
}
gated_error, *ungated_errors = map(median, errors.values())
ratio = torch.minimum(*ungated_errors) / gated_error
claim("At 4 hops, both ungated medians are over 1.5 times the GGNN's", ratio[0] > 1.5)
claim("The GGNN's median error also grows with the steps", gated_error.diff().min() > 0)
figures.over_seeds(experiments.RELAY_HOPS, errors, "mean absolute error", log_y=True)

# %% [markdown] tags=["reveal"] slideshow={"slide_type": "slide"}
# ### Was the comparison fair?
#
# The GGNN has seven matrices, and the other layers have two. So five recorded runs use equal model
# sizes, five times as many epochs, and the best of three learning rates on validation chains. They
# add a GGNN with fixed gates ($z = 0.5$, $r = 1$), and an ungated layer whose update is an MLP.

# %% tags=["fold", "reveal"]
# Read the runs that `mpnn-course reproduce ggnn-relay` recorded
fair = by_seed(recorded(experiments, "ggnn-relay"), "by hops")
table(
    ["Median error (recorded)", *(f"{hops} hops" for hops in experiments.RELAY_HOPS)],
    [(name, *(f"{error:.3f}" for error in median(runs))) for name, runs in fair.items()],
)
fair_gated, *fair_simple, _ = map(median, fair.values())
fair_ratio = torch.stack(fair_simple) / fair_gated
claim("With tanh, ReLU or fixed gates, each median is over twice the GGNN's", fair_ratio.min() > 2)
overlap = fair["ungated, MLP"].amin(dim=0) < fair["GGNN"].amax(dim=0)
claim("But at every length, the best MLP run is better than the worst GGNN run", overlap.all())

# %% [markdown] tags=["reveal"] slideshow={"slide_type": "skip"}
# In reachability, only the sign of a score mattered, so the states could grow without harm. In the
# relay, the value itself matters. It must be copied at one step and kept at another, and the
# message decides which. This is the driver's problem. A gate that depends on the input solves it
# directly, and a fixed gate does not.
#
# But a gate is not the only way to make this choice. An update with a hidden layer learns it too,
# and five runs are too few to say whether that layer or the GGNN is better.
#
# The GGNN is not exact either. A sigmoid never reaches 0 or 1, so no step copies or keeps a number
# perfectly, and the error grows with the length of the chain.

# %% [markdown] slideshow={"slide_type": "slide"}
# ## What do the trained gates do?

# %% tags=["predict"]
questions.gate_on_arrival()

# %% [markdown] slideshow={"slide_type": "skip"}
# `relayer` is the first of the three GGNNs that we trained on the relay. We run it on a tree,
# although it has seen only chains. Node 1 is the source, and its number is 0.8. No path leads from
# it to nodes 0 and 6. Beside each node you see its score. Here the ring marks the node that you
# select, and not the source.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### The gates on a tree, with node 1 as the source

# %% tags=["fold", "reveal"]
# Define `relayer`, `tree` and its features `x`, and show the gates
relayer = relayers["GGNN"][0]
tree = dgl.graph(([0, 1, 1, 2, 4, 0], [1, 2, 3, 4, 5, 6]))
tree.ndata["pos"] = torch.tensor([[0, 1], [1, 1], [2, 1], [1, 0], [3, 1], [3, 0], [0, 0.0]])
x = torch.tensor([[0, 1, 0, 0, 0, 0, 0], [-0.6, 0.8, -0.7, 0.1, -0.4, -0.8, 0.3]]).T
explorers.gate_explorer(relayer, tree, x)

# %% [markdown] tags=["reveal"] slideshow={"slide_type": "slide"}
# ### The gates on 100 new chains
#
# On the tree, the number reaches nodes 2 and 3 at step 1, node 4 at step 2, and node 5 at step 3.
# One tree could mislead us, so we also average over 100 chains and all three GGNNs.

# %% tags=["fold", "reveal"]
# Average the gates of step 2
probe = new_chains[4]
traces = [trace_all(partial(m, steps=2), probe, probe.ndata["feat"]) for m in relayers["GGNN"]]
distance = probe.ndata["distance"]
groups = {"Nodes that the number reaches now": distance == 2, "Nodes that still wait": distance > 2}
opening = {
    name: torch.stack([rounds[-1].node_data["update_gate"][nodes].mean() for rounds in traces])
    for name, nodes in groups.items()
}
table(["At step 2", "Mean of z"], [(n, measured(z.mean(), ".2f")) for n, z in opening.items()])
arriving, waiting = opening.values()
claim("In each GGNN, z is over 0.05 larger on arrival", (arriving - waiting).min() > 0.05)

# %% [markdown] tags=["reveal"] slideshow={"slide_type": "skip"}
# The loss never mentions the gates, but training has given the update gate a part of the rule from
# exercise 2. The gate opens when the number arrives. Afterwards it may shut or stay open, because
# the sender keeps sending the same number. The explorer's right panel shows that the channels
# differ, so their mean is only a summary.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Does the network depend on its gates?
#
# To find out, we *jam* a gate: we replace its sigmoid by a constant. For example,
# `jammed(relayer, update_gate=0)` is a copy of the trained network in which $z$ is always 0.

# %% tags=["predict"]
questions.shut_gate()

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Jam a gate

# %% tags=["fold", "reveal"]
# Show the scores with jammed gates
explorers.jam_explorer(relayer, tree, x)

# %% [markdown] tags=["reveal"] slideshow={"slide_type": "slide"}
# ### What each jam does
#
# With $z = 0$ we get $h' = h$: a node remembers everything, and learns nothing from its neighbours.
# With $z = 1$ we get $h' = c$: every step rewrites the whole state.

# %% tags=["fold", "reveal"]
# Measure the error with each jam
jams = {"Nothing": {}} | {
    f"{gate.capitalize()} gate {word}": {f"{gate}_gate": value}
    for gate in ("update", "reset")
    for word, value in (("shut", 0), ("open", 1))
}
damage = {name: relay_error(jammed(relayer, **jam), hops=4) for name, jam in jams.items()}
table(["Jammed", "Error on new chains"], [(n, measured(e, ".2f")) for n, e in damage.items()])

frozen = jammed(relayer, update_gate=0)(tree, x, steps=50)
intact, *broken = damage.values()
claim("With z shut, 50 steps change nothing", torch.allclose(frozen[50], frozen[0], atol=1e-6))
claim("Each of the four jams at least doubles the error", min(broken) > 2 * intact)

# %% [markdown] tags=["reveal"] slideshow={"slide_type": "skip"}
# A step with $h' = h$ also passes the gradient back unchanged. This is why gates help in training
# over many steps.
#
# Jamming shows what *this* trained network depends on. A network that is trained with a jammed gate
# may learn to work without it. Try this in a new cell, and compare the result with the table.
# `relay_error` gives the mean absolute error on new chains.
#
# ```python
# no_reset = train(lambda w: jammed(GGNNLayer(w), reset_gate=1), relay_loss, chains, 80, SEED)
# relay_error(no_reset, hops=4)
# ```

# %% [markdown] slideshow={"slide_type": "slide"}
# ## What if edges have different meanings?
#
# The GGNN paper answers questions about short stories, from a data set called bAbI. We generate
# similar stories. Each name is a node, and each fact is an edge. The only feature marks the
# character in the question, and the answer is a node.

# %% tags=["fold"]
# Generate the stories, and draw one
stories = deduction_split(SEED)
figures.story_graph(stories.test[0])

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Edge types
#
# Each edge $j \to i$ gets an **edge type** $t_{ij}$, such as "is" or "fears". Each type has its own
# weights for the message:
#
# $$a_i = \sum_{j \in N(i)} \big(W_{t_{ij}} h_j + b_{t_{ij}}\big)$$
#
# Other questions, such as "Who is a rat?", need messages that travel against the arrows. So each
# fact also gets a reversed edge, with a type of its own. This makes four types.

# %% [markdown] slideshow={"slide_type": "skip"}
# The library's layer is `TypedGGNNLayer(width, edge_types)`, which reads `graph.edata["type"]`. You
# will write your own in exercise 4. Lesson 12 uses edge types to find missing facts.
#
# **Exercise 3.** The types in `graph.edata["type"]` run from 0 to `num_types - 1`. Return a graph
# that also has the reverse of every edge. The reverse of an edge of type `t` gets the type
# `t + num_types`.
#
# <details><summary>Hint</summary>
#
# `graph.edges()` gives the senders and the receivers. Join tensors with `torch.cat`, and keep the
# types in the same order as the edges.
#
# </details>


# %% tags=["exercise"] exercise="both-ways" slideshow={"slide_type": "skip"}
def both_ways(graph, num_types):
    # BEGIN SOLUTION
    src, dst = graph.edges()
    result = dgl.graph((torch.cat([src, dst]), torch.cat([dst, src])), num_nodes=graph.num_nodes())
    result.edata["type"] = torch.cat([graph.edata["type"], graph.edata["type"] + num_types])
    return result
    # END SOLUTION


checks.check_both_ways(both_ways)

# %% [markdown] slideshow={"slide_type": "skip"}
# Next we need training stories and test stories. The network never sees a name. If we swap "owl"
# and "cat" everywhere, it receives the same graph. So a random test story could be a training story
# with other names. To prevent this, we list the 279 stories that differ in more than their names.
# We keep 129 for the test and 50 for validation, and draw 50 training stories from the rest.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Learning from 50 stories
#
# After 5 steps, a softmax over the scores of a story's eight nodes picks the answer. `READERS`
# holds the layer with four types, and two controls without types. Each keeps its epoch with the
# lowest validation loss.

# %%
reasoners = {
    name: train_deduction(layer, stories, SEED, width=20, lr=0.03, weight_decay=0)
    for name, layer in READERS.items()
}

# %% tags=["predict"]
questions.without_types()

# %% [markdown] slideshow={"slide_type": "slide"}
# ### The accuracy on the test stories

# %% tags=["fold", "reveal"]
# Test the three models, and read the runs that `mpnn-course reproduce ggnn-deduction` recorded
live = {name: deduction_accuracy(model, stories.test) for name, model in reasoners.items()}
outcomes = list(recorded(experiments, "ggnn-deduction").values())
table(
    ["Model", "This run", "Ten recorded runs (mean ± standard deviation)"],
    [
        (name, measured(share, ".1%"), f"{outcome.mean:.1%} ± {outcome.spread:.1%}")
        for (name, share), outcome in zip(live.items(), outcomes, strict=True)
    ],
)
typed, untyped, facts_only = live.values()
claim("With four types, over 95% of the answers are right", typed > 0.95)
claim("With reversed edges but no types, under 90% are right", untyped < 0.9)
claim("With no types and no reversed edges, over 95% are right", facts_only > 0.95)
claim("The recorded runs with four types are all at 100%", min(outcomes[0].scores) == 1)

# %% [markdown] tags=["reveal"] slideshow={"slide_type": "skip"}
# The paper also reports 100% from 50 examples, on the real bAbI task. Each recorded run chose its
# width, learning rate, weight decay and epoch on the validation stories, as [the results
# page](docs/results.md#ggnn-deduction) describes. The run above uses their most frequent width,
# rate and decay for four types.
#
# The controls show what the types do here: they keep the *direction* of each fact. Without them,
# "rats fear owls" and "owls fear rats" become the same two edges. To answer our question, a network
# does not need to separate "is" from "fears", because the first arrow from a character is always
# "is", and the second is always "fears". If a character could also fear an animal, the network
# would need this difference too.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Follow an answer step by step

# %% tags=["fold", "reveal"]
# Show each model's answers to ten test stories
story_explorer(reasoners, stories.test[:10])

# %% [markdown] slideshow={"slide_type": "slide"}
# ### A gate can also belong to an edge
#
# The GRU sees only the *sum* of the messages, so its gates cannot treat two neighbours differently.
# An *edge gate* $\eta_{ij}$ acts on each message before the sum:
#
# $$\eta_{ij} = \operatorname{sigmoid}(W_1 h_i + W_2 h_j), \qquad
# a_i = \sum_{j \in N(i)} \eta_{ij} \odot W h_j$$
#
# Lesson 13 uses edge gates on molecules, in GatedGCN. Attention, in lesson 6, is a related idea.

# %% [markdown] slideshow={"slide_type": "skip"}
# **Exercise 4.** Write a whole GGNN with edge types, in plain PyTorch and DGL.
#
# - The model has one `nn.Linear` for each type, in the order of the types, and one `nn.GRUCell`.
# - `forward` appends zeros to `x` until it has `width` columns, and then runs `steps` steps. It
#   reads the types from `graph.edata["type"]`, and returns the last states.
#
# <details><summary>Hint</summary>
#
# Keep the linear maps in an `nn.ModuleList`. `F.pad(x, (0, k))` appends `k` columns of zeros.
#
# In each step, apply every linear map to `h`, and stack the results into a tensor of the shape
# (types, nodes, width). Index it with the types and the senders of the edges, to get one message
# for each edge. Store these in `graph.edata`, and send them with `fn.copy_e`.
#
# </details>


# %% tags=["exercise", "whole"] exercise="typed-ggnn" slideshow={"slide_type": "skip"}
class TypedGGNN(nn.Module):
    def __init__(self, width, num_types):
        super().__init__()
        # BEGIN SOLUTION
        self.width = width
        self.linears = nn.ModuleList(nn.Linear(width, width) for _ in range(num_types))
        self.cell = nn.GRUCell(width, width)
        # END SOLUTION

    def forward(self, graph, x, steps):
        # BEGIN SOLUTION
        graph = graph.local_var()
        senders = graph.edges()[0]
        h = F.pad(x, (0, self.width - x.shape[1]))
        for _ in range(steps):
            Wh = torch.stack([W(h) for W in self.linears])  # (types, nodes, width)
            graph.edata["Wh"] = Wh[graph.edata["type"], senders]
            graph.update_all(fn.copy_e("Wh", "m"), fn.sum("m", "agg"))
            h = self.cell(graph.ndata["agg"], h)
        return h
        # END SOLUTION


checks.check_typed_ggnn(TypedGGNN)

# %% [markdown] paper="bounded-state" slideshow={"slide_type": "skip"}
# **On paper 1.** Every entry of a GRU's first state lies in $[-1, 1]$. Prove that this also holds
# for every later state, whatever the inputs and the weights are. Does the proof still work for the
# update $h' = h + z \odot c$?

# %% [markdown] tags=["solution"] slideshow={"slide_type": "skip"}
# We use induction on the steps, and look at one channel. Suppose that $|h| \le 1$. The candidate is
# a tanh, so $|c| \le 1$. The gate is a sigmoid, so $z$ and $1 - z$ are both positive. The triangle
# inequality then gives
#
# $$|h'| \le (1 - z)\, |h| + z\, |c| \le (1 - z) + z = 1.$$
#
# For $h' = h + z c$, the two factors add up to $1 + z$, and the proof fails. With $z = 0.5$ and
# $c = 0.5$ at every step, the state grows by $0.25$ in each step, without any bound.

# %% [markdown] paper="fixed-gate" slideshow={"slide_type": "skip"}
# **On paper 2.** A driver reads the numbers $c_1, \dots, c_T$ from $T$ road signs. The state starts
# at $h^{(0)} = 0$, and the update is $h^{(t)} = (1 - z)\, h^{(t-1)} + z\, c_t$ with a fixed gate
# $z$. Write $h^{(T)}$ as a weighted sum of the numbers. One sign is a speed limit, and $k \ge 1$
# other signs follow it. Which $z$ gives it the largest weight? How large is this weight for
# $k = 5$?

# %% [markdown] tags=["solution"] slideshow={"slide_type": "skip"}
# The first two states are $h^{(1)} = z c_1$ and $h^{(2)} = (1 - z)\, z c_1 + z c_2$. A number
# enters with the factor $z$, and every later step multiplies it by $1 - z$. Therefore
#
# $$h^{(T)} = \sum_{t=1}^{T} z\, (1 - z)^{T - t}\, c_t.$$
#
# The limit has the weight $w(z) = z (1 - z)^k$, which is 0 at $z = 0$ and at $z = 1$. Its
# derivative is $(1 - z)^{k - 1} (1 - z - k z)$, so the maximum is at $z = 1 / (k + 1)$. For
# $k = 5$, this gives $w = \frac{1}{6} \left(\frac{5}{6}\right)^5 = 0.067$. Even the best fixed gate
# keeps less than 7% of the limit.

# %% [markdown] slideshow={"slide_type": "slide"}
# ## What you learned
#
# - A gate lets the input decide how much of a state is replaced. In PyTorch, $z$ is the share kept.
# - A GGNN sums linear messages and updates with a GRU. All steps share their weights.
# - With shared weights, a network can run for more steps than it was trained for.
# - Gates help when a node must copy one value and ignore another. An MLP can also learn this.
# - Edge types give each relation, and each direction, its own message.
#
# This lesson changed the update. Lesson 5 asks what information the aggregator loses.

# %% [markdown] slideshow={"slide_type": "skip"}
# ## Practice

# %% tags=["fold"] slideshow={"slide_type": "skip"}
# Practice questions
Practice(questions.PRACTICE)

# %% [markdown] slideshow={"slide_type": "skip"}
# ## Going deeper
#
# ### Where PyTorch applies the reset gate
#
# Our function `gru` computes $U_c (r \odot h)$, and `nn.GRUCell` computes $r \odot (U_c h)$. The
# meaning of $z$ was only a convention, but this is a different function. The two agree if $U_c$ is
# diagonal, because it then does not mix the channels. To test this, we load the same six matrices
# into PyTorch's cell. `W` and `U` each hold three random 4 × 4 matrices, and `.mT` transposes each
# of them.


# %% slideshow={"slide_type": "skip"}
def torch_cell(W, U):
    cell = nn.GRUCell(4, 4, bias=False)
    cell.load_state_dict({"weight_ih": W.mT.flatten(0, 1), "weight_hh": U.mT.flatten(0, 1)})
    return cell


# %% tags=["fold"] slideshow={"slide_type": "skip"}
# Compare the two on 100 random inputs `a` and states `h`
a, h = torch.randn(2, 100, 4)
flip = torch.tensor([1, -1, 1]).view(3, 1, 1)  # negates W_z and U_z, which turns z into 1 − z
diagonal = torch.stack([U[0], U[1], U[2].diag().diag()])
pairs = {
    "The same weights": (gru(a, h, W, U), torch_cell(W, U)),
    "z turned into 1 − z": (gru(a, h, W, U), torch_cell(flip * W, flip * U)),
    "Also, U_c is diagonal": (gru(a, h, W, diagonal), torch_cell(flip * W, flip * diagonal)),
}
gaps = [(result - cell(a, h)).abs().max() for result, cell in pairs.values()]
table(["", "Largest difference"], zip(pairs, (measured(gap, ".1e") for gap in gaps), strict=True))
claim("The two differ, with either meaning of z", min(gaps[:2]) > 0.05)
claim("They agree when U_c is diagonal", gaps[2] < 1e-5)

# %% [markdown] slideshow={"slide_type": "skip"}
# **Exercise 5.** Write the function that `nn.GRUCell` computes, without biases. It must equal
# `torch_cell(W, U)(a, h)`, with no signs changed.
#
# <details><summary>Hint</summary>
#
# Start from `gru`. The reset gate changes one line, and the meaning of $z$ changes another.
#
# </details>


# %% tags=["exercise"] exercise="torch-gru" slideshow={"slide_type": "skip"}
def torch_gru(a, h, W, U):
    (W_r, W_z, W_c), (U_r, U_z, U_c) = W, U
    # BEGIN SOLUTION
    r = torch.sigmoid(a @ W_r + h @ U_r)
    z = torch.sigmoid(a @ W_z + h @ U_z)
    c = torch.tanh(a @ W_c + r * (h @ U_c))
    return z * h + (1 - z) * c
    # END SOLUTION


checks.check_torch_gru(torch_gru)

# %% [markdown] slideshow={"slide_type": "skip"}
# ### Why does the GGNN miss some reachable nodes?
#
# Here is a hypothesis. Training may have found a *vote*: a node says yes if at least half of its
# senders do. A node with one sender that says yes and two that say no then says no, and the
# information stops there.
#
# The architecture does not force this. If "no" were stored as 0, any number of such answers would
# add nothing to the sum. So the hypothesis is about what was learned, and we must test it. We say
# that the vote *fails* at a reachable node if this rule never gives it a yes. The hypothesis
# predicts that the mistakes lie at these nodes. We also try two other aggregators.

# %% tags=["fold"] slideshow={"slide_type": "skip"}
# Read the recorded runs at 32 hops
fields = ["accuracy", "wrong where a vote fails", "wrong where a vote succeeds"]
reducers = {"Sum": "GGNN", "Mean": "GGNN, mean", "Maximum": "GGNN, max"}
votes = {n: [by_seed(reach_record, field)[row] for field in fields] for n, row in reducers.items()}
table(
    ["Aggregator (median of ten recorded runs)", *map(str.capitalize, fields)],
    [(name, *(f"{median(runs):.0%}" for runs in columns)) for name, columns in votes.items()],
)
_, fails, succeeds = votes["Sum"]
claim("With the sum, every run is wrong at under 1% of what a vote reaches", succeeds.max() < 0.01)
claim("Most runs are wrong at over half of the other reachable nodes", median(fails) > 0.5)
claim("But one run makes no mistake there", fails.min() == 0)
claim("With the maximum, every run is above 99.9%", votes["Maximum"][0].min() > 0.999)

# %% [markdown] slideshow={"slide_type": "skip"}
# The mistakes lie where the hypothesis predicts. That supports it, but does not prove it. One run
# with the sum has no such mistakes, so bounded states and a sum do not have to fail. The maximum
# suits this task, because repeating a message does not change a maximum.
#
# **Exercise 6.** Build a gated layer from PyTorch's cell. The base class already sends each
# sender's state as the message. Take the maximum of the messages, and update with `self.cell`.
#
# <details><summary>Hint</summary>
#
# `nodes.mailbox["m"]` has the shape (nodes, messages, width). Return the maximum under the key
# `"agg"`, and the new state under `"h"`. Use `amax`, since `max(dim=1)` also returns indices. Which
# argument does `nn.GRUCell` take first?
#
# </details>


# %% tags=["exercise"] exercise="max-gru" slideshow={"slide_type": "skip"}
class MaxGRULayer(MessagePassing):
    def __init__(self, width):
        super().__init__()
        self.cell = nn.GRUCell(width, width)

    def reduce(self, nodes):
        return {"agg": nodes.mailbox["m"].amax(dim=1)}  # SOLUTION

    def update(self, nodes):
        return {"h": self.cell(nodes.data["agg"], nodes.data["h"])}  # SOLUTION


checks.check_max_gru(MaxGRULayer)

# %% [markdown] slideshow={"slide_type": "skip"}
# ### Other messages and other updates
#
# The message can be a small MLP that reads both ends of the edge.


# %% slideshow={"slide_type": "skip"}
class MLPMessages(GGNNLayer):
    def __init__(self, width):
        super().__init__(width)
        self.W = nn.Identity()  # the MLP takes its place
        self.mlp = nn.Sequential(nn.Linear(2 * width, width), nn.ReLU(), nn.Linear(width, width))

    def message(self, edges):
        return {"m": self.mlp(torch.cat([edges.dst["h"], edges.src["h"]], dim=1))}


# %% [markdown] slideshow={"slide_type": "skip"}
# The update can be an **LSTM** (long short-term memory). Beside $h$, it keeps a *memory* $s$, which
# is never sent. It has a forget gate $f$, an input gate $g$ and an output gate $o$. Each is a
# sigmoid of a linear map of $a$ and $h$, and the candidate $c$ is a tanh of a fourth linear map.
#
# $$s' = f \odot s + g \odot c, \qquad h' = o \odot \tanh(s')$$
#
# Since $f + g$ need not be 1, the memory can grow. *Layer normalisation* shifts and scales each
# node's vector to mean 0 and variance 1. With `norm=nn.LayerNorm`, the code applies it to the
# linear maps, and to $s'$ inside the tanh.


# %% slideshow={"slide_type": "skip"}
class LSTMLayer(MessagePassing):
    def __init__(self, width, norm=nn.Identity):
        super().__init__()
        half = width // 2  # a node's row holds h, then s
        self.linear = nn.Linear(width, 4 * half)
        self.norm_in, self.norm_s = norm(4 * half), norm(half)
        self.forget_gate, self.input_gate, self.output_gate = (nn.Sigmoid() for _ in range(3))

    def prepare(self, graph, state):
        graph.ndata["h"], graph.ndata["s"] = state.chunk(2, dim=1)  # the base class sums h

    def update(self, nodes):
        both = torch.cat([nodes.data["agg"], nodes.data["h"]], dim=1)
        f, g, o, c = self.norm_in(self.linear(both)).chunk(4, dim=1)
        f, g, o = self.forget_gate(f), self.input_gate(g), self.output_gate(o)
        s = f * nodes.data["s"] + g * torch.tanh(c)
        state = torch.cat([o * torch.tanh(self.norm_s(s)), s], dim=1)
        return {"h": state, "forget_gate": f, "input_gate": g, "output_gate": o}


# %% tags=["fold"] slideshow={"slide_type": "skip"}
# Train each variant on reachability, and keep the models in `trained`
variants = {
    "MLP messages": MLPMessages,
    "LSTM": LSTMLayer,
    "Layer-normalised LSTM": partial(LSTMLayer, norm=nn.LayerNorm),
}
trained = {n: train(v, reachability_loss, short_graphs, 50, SEED) for n, v in variants.items()}
scored = {n: 1 - reachability_mistakes(m, new_graphs, steps=4).mean() for n, m in trained.items()}
table(["Variant", "Accuracy at 4 hops"], [(n, measured(v, ".0%")) for n, v in scored.items()])
claim("Each is above 90% on new graphs", min(scored.values()) > 0.9)

# %% [markdown] slideshow={"slide_type": "skip"}
# All three learn the task. One run of each is too few to rank them. NeuroSAT, a network for logical
# formulas, combines MLP messages with layer-normalised LSTMs. By running for more steps, it solves
# larger problems than it was trained on.
#
# The explorers accept your own layers. They show each field of `update` whose name ends in `_gate`,
# and can jam each submodule with such a name. Try
# `explorers.gate_explorer(trained["LSTM"], tree, x[:, :1])`.

# %% [markdown] slideshow={"slide_type": "skip"}
# ## Read on
#
# - Li, Tarlow, Brockschmidt and Zemel (2016),
#   [Gated Graph Sequence Neural Networks](https://arxiv.org/abs/1511.05493), introduce the GGNN.
# - Cho and others (2014) [introduce the GRU](https://arxiv.org/abs/1406.1078).
# - Chung, Gulcehre, Cho and Bengio (2014) [compare](https://arxiv.org/abs/1412.3555) the GRU, the
#   LSTM and plain tanh units on sequences.
# - Selsam and others (2019), *Learning a SAT Solver from Single-Bit Supervision*, present NeuroSAT.
