# %% [markdown] slideshow={"slide_type": "slide"}
# # 0. Graphs
#
# **What is a graph, and why does it need its own kind of neural network?**
#
# You need linear algebra and basic PyTorch. You need no graph theory. The lesson takes about 30
# minutes, and its exercises about 20 more.

# %% [markdown] slideshow={"slide_type": "skip"}
# Every lesson works in the same way.
#
# - Run each cell with Shift+Enter, or all of them with *Run ▸ Run All Cells*.
# - A grey line that starts with `#` is folded code, such as imports or drawing. You must run it,
#   but you do not need to read it.
# - A **Predict** card asks a question. Answer it before you read on. In JupyterLab and on the site,
#   the result stays covered until then. In Colab and VS Code, run one cell at a time.
# - A line that starts with ✓ is a *claim*: a statement that the cell has just tested. If you change
#   the code, it may turn into ✗. Numbers marked ≈ vary a little between computers.
# - An exercise shows ○ until you attempt it. No later cell needs your answer.
# - An *explorer* is a picture with controls. Start with its line "Try this".
# - Terms are in bold where they are defined. [The glossary](docs/glossary.md) lists them all.
# - `SEED` fixes the random numbers, so that a second run gives the same results.
# - The *main path* ends at "What you learned". Under "Practice", press *Another* for a new
#   question. "Going deeper" is optional: no later main path needs it.

# %% tags=["fold"] slideshow={"slide_type": "skip"}
# Imports
import torch
from torch import nn

from course_lessons.graphs import checks, explorers, figures, questions
from course_lessons.graphs.tasks import connected_or_not
from course_lib.data import adjacency
from course_lib.exercises import claim, measured, table
from course_lib.viz import Practice

SEED = 0
torch.manual_seed(SEED)
torch.set_printoptions(precision=0)

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Which data are graphs?
#
# Many data sets describe things, and also the connections between those things.

# %% tags=["fold"]
# Draw three graphs
figures.in_the_wild()

# %% [markdown] slideshow={"slide_type": "skip"}
# The karate club has members and friendships. The molecule has atoms and bonds; each kind of line
# is one kind of bond. In the same way, a road map has junctions and roads. Scientific papers are
# connected by *citations*: one paper refers to another.
#
# An image is a special case: its pixels are connected in a regular grid. Every inner pixel has one
# pixel above it, one below, one to the left and one to the right. Data on such a grid, like images
# and sound, are called **Euclidean data**. The club and the molecule are **non-Euclidean data**.
# One member has 17 friends and another has only one, and no friend is "the one on the left".

# %% [markdown] slideshow={"slide_type": "slide"}
# ## What is a graph?
#
# A **graph** $G = (V, E)$ is a set $V$ of **nodes** and a set $E$ of **edges**. An edge connects
# two nodes. We call the number of nodes $N$, and number them from $0$ to $N - 1$.

# %% tags=["fold"]
# Draw a directed and an undirected graph
figures.directed_and_undirected()

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Direction and degree
#
# In a **directed graph**, an edge $j \to i$ goes from a **sender** $j$ to a **receiver** $i$. One
# paper cites another, and the other does not cite it back.
#
# In an **undirected graph**, every connection works both ways, as a friendship does. We call such
# a connection a **link**, and store it as two edges, $j \to i$ and $i \to j$.
#
# The **neighbours** $N(i)$ of node $i$ are the nodes that send to it. Their number is its
# **degree** $d_i$.

# %% [markdown] slideshow={"slide_type": "skip"}
# $N$ alone is a number, and $N(i)$ is a set of nodes. In the undirected picture,
# $N(2) = \{0, 1, 3\}$, so $d_2 = 3$. In a directed graph, $d_i$ is also called the *in-degree*, and
# the number of edges that leave a node is its *out-degree*. In the directed picture, node 2 has
# in-degree 2 and out-degree 1. A node with no edges is *isolated*.
#
# A node usually also has **features**: a vector $x_i$ of numbers that describe it, such as a
# member's age or an atom's element. The matrix $X$ has one row of features for each node.

# %% [markdown] slideshow={"slide_type": "slide"}
# ## How does a computer store a graph?
#
# An **edge list** names the sender and the receiver of every edge. This course uses the Deep Graph
# Library (DGL), which takes the senders in one list and the receivers in another.

# %%
import dgl

one_end, other_end = [0, 0, 1, 2, 3], [1, 2, 2, 3, 4]  # the five links of the undirected picture
senders, receivers = one_end + other_end, other_end + one_end  # each link in both directions
graph = dgl.graph((senders, receivers), num_nodes=5)

print("edges:", graph.num_edges(), " degrees:", graph.in_degrees().tolist())

# %% [markdown] slideshow={"slide_type": "slide"}
# ### The adjacency matrix
#
# The **adjacency matrix** $A$ has $N$ rows and $N$ columns. The entry $A_{ij}$ is 1 if there is an
# edge $j \to i$, and 0 if there is none. So row $i$ marks the neighbours of $i$, and its sum is
# the degree $d_i$.

# %%
A = torch.zeros(5, 5)
for j, i in zip(senders, receivers, strict=True):
    A[i, j] = 1
A

# %% tags=["fold"]
# Test the matrix
claim("The row sums of A are the degrees", (A.sum(dim=1) == graph.in_degrees()).all())
claim("The graph is undirected, so A equals its transpose", A.equal(A.T))

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Three forms of one graph

# %% tags=["fold"]
# Explore the drawing, the matrix and the edge list
explorers.three_forms(graph)

# %% [markdown] slideshow={"slide_type": "skip"}
# The three forms hold the same information. Where a node is drawn is not part of the graph: drag
# one, and the matrix stays the same.
#
# The matrix is convenient in formulas. The edge list is what libraries store, because most real
# graphs are **sparse**: only a small share of all pairs of nodes have an edge. A million nodes with
# ten neighbours each need a list of $10^7$ edges, but a matrix of $10^{12}$ entries.
#
# From now on, `adjacency(graph)` builds $A$ for us. Some books, and DGL itself, put the senders in
# the rows. Their matrix is the transpose of ours.
#
# **Exercise 1.** We built a matrix from an edge list. Now do the reverse. Given the adjacency
# matrix of a directed graph, return its edges as a list of pairs `(sender, receiver)`, in any
# order.
#
# <details><summary>Hint</summary>
#
# Loop over all `i` and `j` in `range(len(A))`. Which of the two is the sender in `A[i, j]`?
#
# </details>


# %% tags=["exercise"] exercise="edge-list" slideshow={"slide_type": "skip"}
def edge_list(A):
    # BEGIN SOLUTION
    nodes = range(len(A))
    return [(j, i) for i in nodes for j in nodes if A[i, j] == 1]
    # END SOLUTION


checks.check_edge_list(edge_list)

# %% [markdown] slideshow={"slide_type": "slide"}
# ## How do we move through a graph?
#
# A **walk** is a sequence of nodes in which each step follows an edge. Its length is the number
# of steps. In our graph, $0 \to 2 \to 0 \to 1$ is a walk of length 3.
#
# A **path** is a walk that visits no node twice. The **distance** between two nodes is the length
# of the shortest path between them.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Walks that return

# %% tags=["predict"]
questions.walks_back()

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Counting walks with the matrix
#
# A walk $j \to k \to i$ exists exactly when $A_{ik} A_{kj} = 1$. Add this up over all middle nodes
# $k$, and you have the rule for multiplying matrices:
#
# $$\text{number of walks of length 2 from } j \text{ to } i = \sum_k A_{ik} A_{kj} = (A^2)_{ij}$$

# %% tags=["reveal"]
A @ A

# %% tags=["fold", "reveal"]
# Test the result
claim(
    "Each node has as many such walks back to itself as its degree", (A @ A).diag().equal(A.sum(1))
)

# %% [markdown] tags=["reveal"] slideshow={"slide_type": "skip"}
# Node 2 can step to any of its three neighbours and step back, so $(A^2)_{22} = 3$. In the same
# way, $A^k$ counts the walks of length $k$. Remember this: most networks in this course move
# information along one edge in each layer, so $k$ layers move it along walks of length $k$.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Words for the shape of an undirected graph
#
# - A **cycle** is a path of three or more nodes, plus a link from its last node to its first.
# - A **component** is a node together with all the nodes that paths join to it. A graph with one
#   component is **connected**.
# - A **tree** is a connected graph with no cycle.
# - A **bridge** is a link whose removal splits its component in two.
# - A graph is **bipartite** if its nodes form two sides, and every link joins one side to the
#   other. Customers and the products that they buy are an example.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Find these shapes

# %% tags=["fold"]
# Explore components, bridges and sides
explorers.shapes(graph)

# %% [markdown] slideshow={"slide_type": "skip"}
# A whole graph is also called a path, or a cycle, if it consists of nothing else.
#
# **Exercise 2.** An undirected graph is a tree with 8 nodes. How many edges does DGL store for it?
#
# <details><summary>Hint</summary>
#
# Start with one node, and attach the others one at a time. How many links does each new node need?
# And how many edges is a link?
#
# </details>

# %% tags=["exercise"] exercise="tree-edges" slideshow={"slide_type": "skip"}
tree_edges = 14  # SOLUTION

checks.check_tree_edges(tree_edges)

# %% [markdown] slideshow={"slide_type": "slide"}
# ## What do we want to predict?
#
# The value that a model must predict is called the **label**. There are three kinds of task.

# %% tags=["fold"]
# Draw the three kinds of task
figures.three_tasks()

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Three kinds of task, and two settings
#
# | Kind | One label for each | Example |
# |---|---|---|
# | **Node task** | node | What is the topic of this paper? |
# | **Edge task** | pair of nodes | Will these two people become friends? |
# | **Graph task** | graph | Is this molecule harmful? |
#
# A task is **transductive** if the nodes that we test on are already in the graph during training,
# with only their labels hidden. It is **inductive** if the model must work on nodes or graphs that
# it has never seen.

# %% [markdown] slideshow={"slide_type": "skip"}
# Finding the topics of the unlabelled papers in one fixed graph of citations is transductive.
# Judging a new molecule is inductive. In every kind of task, the label may be a class
# (*classification*) or a number (*regression*).

# %% [markdown] slideshow={"slide_type": "skip"}
# Most lessons predict a class for a node or for a graph. Lesson 12 is about an edge task, and
# lesson 13 predicts a number for each molecule.

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Why not use an ordinary neural network?
#
# A **multi-layer perceptron** (**MLP**) is a sequence of linear maps with a non-linear function
# between them. It takes a vector of a fixed size. So we could write the rows of $A$ one after
# another, and give that vector to an MLP.
#
# There are two problems. First, the MLP would accept graphs of only one size. Second, the numbers
# that we give to the nodes are arbitrary, and $A$ depends on them.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### One graph has many matrices

# %% tags=["fold"]
# Draw one graph under two numberings
figures.two_numberings(graph, order=[3, 0, 4, 1, 2])

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Renumbering as a formula
#
# A **permutation matrix** $\Pi$ is the identity matrix with its rows in another order. $\Pi A$ puts
# the rows of $A$ in that order, and multiplying by $\Pi^\top$ on the right does the same to the
# columns. Two graphs are **isomorphic** if they differ only in their numbering:
#
# $$A' = \Pi A \Pi^\top$$


# %%
def renumbered(A):  # A is one matrix, or a stack of matrices
    N = A.shape[-1]
    Pi = torch.eye(N)[torch.randperm(N)]  # the rows of I, in a random order
    return Pi @ A @ Pi.T


# %% [markdown] slideshow={"slide_type": "slide"}
# ### An experiment
#
# We make 400 random graphs, each with 12 nodes and 14 links. Half of them are connected. An MLP
# learns to say whether a graph is connected.


# %%
def train_mlp(inputs, labels, renumber=False):  # we use `renumber` later
    size = inputs[0].numel()
    mlp = nn.Sequential(nn.Flatten(), nn.Linear(size, 64), nn.ReLU(), nn.Linear(64, 2))
    optimizer = torch.optim.Adam(mlp.parameters(), lr=0.01)
    for _ in range(1000):
        scores = mlp(renumbered(inputs) if renumber else inputs)
        optimizer.zero_grad()
        nn.functional.cross_entropy(scores, labels).backward()
        optimizer.step()
    return mlp


matrices, is_connected = connected_or_not(count=400, nodes=12, links=14, seed=SEED)
matrix_mlp = train_mlp(matrices, is_connected)

# %% [markdown] slideshow={"slide_type": "slide"}
# ### The same graphs, renumbered

# %% tags=["predict"]
questions.after_renumbering()

# %% [markdown] tags=["reveal"] slideshow={"slide_type": "slide"}
# ### The result, and two controls
#
# A **control** is another experiment that tests the suspected cause, here the numbering. A second
# MLP trains on a new numbering each time. A third gets an input that has no numbering: the sorted
# degrees.


# %%
def sorted_degrees(matrices):
    return matrices.sum(dim=2).sort(dim=1).values


renumbering_mlp = train_mlp(matrices, is_connected, renumber=True)
degree_mlp = train_mlp(sorted_degrees(matrices), is_connected)
shuffled = torch.stack([renumbered(matrix) for matrix in matrices])

# %% tags=["fold", "reveal"]
# Score the three MLPs
scores = {
    "One numbering": [matrix_mlp(m) for m in (matrices, shuffled)],
    "Many numberings": [renumbering_mlp(m) for m in (matrices, shuffled)],
    "The sorted degrees": [degree_mlp(sorted_degrees(m)) for m in (matrices, shuffled)],
}
right = {
    k: [(s.argmax(dim=1) == is_connected).float().mean() for s in v] for k, v in scores.items()
}
table(
    ["Trained on", "Accuracy, first numbering", "Accuracy, renumbered"],
    [(name, *(measured(share, ".0%") for share in pair)) for name, pair in right.items()],
)
as_trained, after = right["One numbering"]
claim("The first MLP falls from over 98% to under 65%", as_trained > 0.98 and after < 0.65)
claim("Both controls stay over 85%", min(pair[1] for pair in list(right.values())[1:]) > 0.85)
unchanged = [name for name, pair in scores.items() if torch.allclose(*pair)]
claim("Only the sorted degrees give unchanged outputs", unchanged == ["The sorted degrees"])

# %% tags=["fold", "reveal"] slideshow={"slide_type": "skip"}
# Score a simple rule
by_rule = sorted_degrees(matrices)[:, 0] > 0
claim(
    "The rule 'connected unless a node has degree 0' is right for over 90% of these graphs",
    (by_rule == is_connected).float().mean() > 0.9,
)

# %% [markdown] tags=["reveal"] slideshow={"slide_type": "slide"}
# ### What the experiment shows
#
# The first MLP memorised 400 matrices. On the renumbered graphs, it is hardly better than guessing.
#
# Training on many numberings helps. But that MLP ignores the numbering only approximately, and it
# still accepts only 12 nodes.
#
# The sorted degrees ignore the numbering exactly, but they lose information. They do well here
# because most of our disconnected graphs have a node of degree 0. One cycle of six nodes and two
# separate triangles have the same degrees, and only the first is connected.
#
# We want a network that ignores the numbering, takes graphs of any size, and still uses the edges.
# Lesson 1 builds it.

# %% [markdown] slideshow={"slide_type": "skip"}
# **Exercise 3.** Write code that finds the components of an undirected graph. Given `A`, return
# a list of sets of nodes, such as `[{0, 1}, {2}]`.
#
# <details><summary>Hint</summary>
#
# Take a node that is in no component yet. Add its neighbours to its set, then their neighbours, and
# so on until the set stops growing. Repeat this until no node is left.
#
# </details>


# %% tags=["exercise", "whole"] exercise="components" slideshow={"slide_type": "skip"}
def components(A):
    # BEGIN SOLUTION
    found = []
    left = set(range(len(A)))
    while left:
        component = set()
        new = {min(left)}
        while new:
            component |= new
            neighbours = {j for i in new for j in range(len(A)) if A[i, j] == 1}
            new = neighbours - component
        found.append(component)
        left -= component
    return found
    # END SOLUTION


checks.check_components(components)

# %% [markdown] paper="degree-sum" slideshow={"slide_type": "skip"}
# **On paper 1.** An undirected graph has $m$ links, each between two different nodes. Show that its
# degrees add up to $2m$. Can a graph have five nodes, each of degree 3?

# %% [markdown] tags=["solution"] slideshow={"slide_type": "skip"}
# Each link has two ends, and adds 1 to the degree of each end. So it adds 2 to the sum of the
# degrees, and $\sum_i d_i = 2m$. This sum is always even. Five nodes of degree 3 would give 15,
# which is odd, so there is no such graph.

# %% [markdown] paper="walks" slideshow={"slide_type": "skip"}
# **On paper 2.** The adjacency matrix has $A_{ij} = 1$ if there is an edge $j \to i$, and 0
# otherwise. Prove that $(A^k)_{ij}$ is the number of walks of length $k$ from $j$ to $i$, for every
# $k \ge 1$.

# %% [markdown] tags=["solution"] slideshow={"slide_type": "skip"}
# We use induction on $k$. A walk of length 1 is an edge, so the statement for $k = 1$ is the
# definition of $A$.
#
# Suppose that it holds for $k$. A walk of length $k + 1$ from $j$ to $i$ is a walk of length $k$
# from $j$ to some node $l$, followed by an edge $l \to i$. For one $l$ there are $(A^k)_{lj}$ ways
# to make the first part and $A_{il}$ ways to make the second. The sum over all $l$ is
# $\sum_l A_{il} (A^k)_{lj} = (A^{k+1})_{ij}$, which is the statement for $k + 1$.

# %% [markdown] slideshow={"slide_type": "slide"}
# ## What you learned
#
# - A graph is a set of nodes and a set of edges. An undirected link is stored as two edges.
# - A drawing, an edge list and the adjacency matrix $A$ describe the same graph.
# - Row $i$ of $A$ marks the neighbours of $i$, and $A^k$ counts walks of length $k$.
# - Labels belong to nodes, to pairs of nodes or to whole graphs.
# - The numbering of the nodes is arbitrary, so a network for graphs should not depend on it.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### A map of the course
#
# | Lessons | Question |
# |---|---|
# | 1 | How can a node learn from its neighbours? |
# | 2, 3 | How do we extend convolution from images to graphs, and train the result? |
# | 4, 5, 6 | What should a node remember, what can it tell apart, and which neighbours matter? |
# | 7, 8 | Why do deep networks fail on graphs, and what helps? |
# | 9, 10 | Which other models fit this framework, and what lies beyond it? |
# | 11 | Which model suits your own graph? |
# | 12, 13 | How do we find missing links, and predict a measurement on a molecule? |
# | 14 | What if every node hears every other node? |

# %% [markdown] slideshow={"slide_type": "skip"}
# ## Practice

# %% tags=["fold"] slideshow={"slide_type": "skip"}
# Practice questions
Practice(questions.PRACTICE)

# %% [markdown] slideshow={"slide_type": "skip"}
# ## Going deeper
#
# Real graphs often hold more than zeros and ones.
#
# - In a **weighted graph**, each edge has a number, such as the count of calls between two people.
#   $A_{ij}$ is then that weight.
# - A *multigraph* may have several edges from $j$ to $i$. $A_{ij}$ then counts them.
# - An edge may go from a node to itself. It appears on the diagonal of $A$, and lesson 3 uses it.
#
# DGL stores the data of nodes in `graph.ndata` and that of edges in `graph.edata`. Both work like a
# dict of tensors, with one row for each node or edge. Below, the first matrix counts the edges, and
# the second adds up their weights.

# %% slideshow={"slide_type": "skip"}
calls = dgl.graph(([0, 0, 1], [1, 1, 2]), num_nodes=3)  # the edge 0 → 1 occurs twice
calls.edata["weight"] = torch.tensor([2.0, 5.0, 4.0])
adjacency(calls), adjacency(calls, calls.edata["weight"])

# %% [markdown] slideshow={"slide_type": "skip"}
# ## Read on
#
# - [The course on one page](docs/reference.md) lists the notation.
# - The club is Zachary's karate club, as networkx ships it. Lesson 3 trains a network on it. The
#   molecule is from the MUTAG data set, which lesson 5 uses.
