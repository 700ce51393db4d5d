# %% [markdown] slideshow={"slide_type": "slide"}
# # 2. Convolution
#
# **Convolution made neural networks good at images. What does it mean on a graph?**
#
# You need lessons 0 and 1, and the eigenvectors of a symmetric matrix. You need no Fourier
# analysis. The main path takes about 75 minutes, and its exercises about 45 more.

# %% [markdown] slideshow={"slide_type": "skip"}
# In lesson 1, we chose the message and the update freely. Now we derive them from convolution, and
# we find two answers to our question. The first combines each node with the nodes near it. The
# second splits the data into waves, and makes each wave stronger or weaker. At the end, the two
# answers meet in one layer, called ChebNet. All graphs that we filter are undirected.

# %% tags=["fold"] slideshow={"slide_type": "skip"}
# Imports
from functools import partial

import dgl
import dgl.function as fn
import networkx as nx
import numpy as np
import torch
import torch.nn.functional as F
from torch import nn

from course_lessons.convolution import checks, explorers, figures, questions
from course_lessons.convolution.grids import cycle, face, grid
from course_lessons.convolution.tasks import minimise, shape_pictures
from course_lib import ChebLayer, MessagePassing
from course_lib.data import adjacency, karate, to_networkx
from course_lib.exercises import claim, measured, show_source, table
from course_lib.viz import Practice

SEED = 0
torch.manual_seed(SEED)
close = partial(torch.allclose, atol=1e-4)  # equal, except for rounding

# %% [markdown] slideshow={"slide_type": "slide"}
# ## What is a convolution?
#
# A **signal** $x$ has one number at each position, such as the temperature in each hour. To remove
# noise, we can replace each value by a weighted mean of the values near it.

# %% tags=["fold"]
# Draw a noisy signal and its moving average
figures.moving_average()

# %% [markdown] slideshow={"slide_type": "slide"}
# ### The definition
#
# The list of weights is the **kernel** $f$. Using the same kernel at every position is the
# **convolution** $f * x$. For functions of a continuous time $t$, it is an integral. A computer
# has $N$ separate positions, so the integral becomes a sum:
#
# $$(f * x)(t) = \int f(s)\, x(t - s)\, ds, \qquad\qquad (f * x)_i = \sum_k f_k\, x_{i-k}$$
#
# In both forms, $f$ says how much the value from $s$ (or $k$) steps earlier counts. We join the two
# ends of the signal, so that $x_{-1}$ means $x_{N-1}$. This is **circular convolution**.


# %%
def convolve(kernel, x):
    return sum(f_k * x.roll(k) for k, f_k in enumerate(kernel))  # x.roll(k)[i] is x[i - k]


# %% [markdown] slideshow={"slide_type": "skip"}
# A negative $k$, as in the picture above, means a later value. The kernel's ends are joined too: in
# a kernel of $N$ entries, $f_{-1}$ is the last one.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### One example by hand
#
# Take $f = [1, 0.5, 0.25]$ and $x = [4, 8, 2, 6]$. Then
# $(f * x)_2 = f_0 x_2 + f_1 x_1 + f_2 x_0 = 2 + 4 + 1 = 7$.
#
# A **spike** is a signal that is 0 everywhere, except at one position.

# %% tags=["predict"]
questions.spike_near_the_end()

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Two spikes, convolved

# %%
kernel = torch.tensor([1, 0.5, 0.25])
spikes = torch.zeros(16)
spikes[3], spikes[14] = 1, 2
convolved = convolve(kernel, spikes)

# %% tags=["fold", "reveal"]
# Draw the input and the output
claim("The output at position 0 is 0.5", convolved[0] == 0.5)
figures.before_and_after(spikes, convolved)

# %% [markdown] tags=["reveal"] slideshow={"slide_type": "slide"}
# ### Why convolution works well
#
# Each spike becomes a copy of the kernel, wherever it is. That shows two assumptions which are
# built into convolution. Such built-in assumptions are called **inductive biases**.
#
# - **Locality.** With a short kernel, an output depends only on the inputs near it.
# - **Translation equivariance.** If we shift the input, the output shifts in the same way.
#
# A general linear map on 16 positions has $16 \times 16 = 256$ weights. This convolution has 3,
# for a signal of any length.

# %% [markdown] slideshow={"slide_type": "skip"}
# The name *inductive bias* has no connection with the bias $b$ of a layer.
#
# **Exercise 1.** The kernel `f` has one entry for each position of the signal. Set its entries so
# that $(f * x)_i = x_{i+1} - x_i$.
#
# <details><summary>Hint</summary>
#
# Which $k$ makes $x_{i-k}$ equal to $x_{i+1}$? In Python, as in circular convolution, the index
# $-1$ means the last position.
#
# </details>


# %% tags=["exercise"] exercise="look-ahead" slideshow={"slide_type": "skip"}
def look_ahead(x):
    f = torch.zeros(len(x))
    # BEGIN SOLUTION
    f[0], f[-1] = -1, 1
    # END SOLUTION
    return convolve(f, x)


checks.check_look_ahead(look_ahead)

# %% [markdown] slideshow={"slide_type": "slide"}
# ### A network can learn its kernels
#
# For an image, the kernel is a small square of weights. A **convolutional neural network**
# (**CNN**) starts with random kernels and learns them. This one learns to tell squares, diamonds
# and discs apart. `minimise` runs gradient descent, which lesson 3 writes out in full. Its `decay`
# pulls the weights towards 0, so that useless weights become small.

# %%
pictures, shapes = shape_pictures(240)  # noisy pictures of 16 × 16 pixels, and their classes
cnn = nn.Sequential(
    nn.Conv2d(1, 8, kernel_size=5),  # eight kernels of 5 × 5 weights
    nn.ReLU(),
    nn.AdaptiveMaxPool2d(1),  # the largest output of each kernel, anywhere in the picture
    nn.Flatten(),
    nn.Linear(8, 3),
)
random_kernels = cnn[0].weight.detach().clone()
minimise(lambda: F.cross_entropy(cnn(pictures), shapes), cnn.parameters(), decay=0.03)

# %% [markdown] slideshow={"slide_type": "skip"}
# `F` is short for `torch.nn.functional`. `minimise` takes a function that computes the loss, and
# the weights that it may change.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### What the learned kernels look like

# %% tags=["fold"]
# Draw the four largest kernels, before and after training
largest = cnn[0].weight.flatten(1).norm(dim=1).topk(4).indices
before, after = random_kernels[largest, 0], cnn[0].weight.detach()[largest, 0]
figures.learned_kernels(pictures[:3, 0], before, after)

# %% tags=["fold"] slideshow={"slide_type": "skip"}
# Test the network and its kernels
new_pictures, new_shapes = shape_pictures(300)
accuracy = (cnn(new_pictures).argmax(dim=1) == new_shapes).float().mean()
claim("The CNN names over 80% of new pictures correctly", accuracy > 0.8)


def jaggedness(kernels):  # how much neighbouring weights differ, relative to their variance
    steps = kernels.diff(dim=1).square().mean() + kernels.diff(dim=2).square().mean()
    return steps / kernels.flatten(1).var(dim=1).mean()


claim(
    "Neighbouring weights are more alike after training than before",
    jaggedness(after) < jaggedness(before),
)
has_both_signs = after.sum(dim=(1, 2)).abs() < 0.6 * after.abs().sum(dim=(1, 2))
claim("Most learned kernels still have both signs", has_both_signs.sum() >= 3)

# %% [markdown] slideshow={"slide_type": "skip"}
# A random kernel has its two signs scattered. Training gathers them into a positive area beside a
# negative area. On an evenly bright part of a picture, the two areas mostly cancel. The output is
# large where the positive area lies on bright pixels and the negative area on dark ones. So such a
# kernel detects a piece of border with a certain direction. Training found these detectors, and
# each one works at every position. We want the same for graphs.

# %% [markdown] slideshow={"slide_type": "slide"}
# ## How can we convolve on a graph?
#
# The formula uses $x_{i-1}$, "the value one step earlier". A node of a graph has neighbours, but
# none of them is the earlier one. So we first write convolution in another way.
#
# Let $S$ be the matrix that shifts a signal by one step: $(Sx)_i = x_{i-1}$. Then $S^k$ shifts it
# by $k$ steps, and
#
# $$f * x = f_0\, x + f_1\, S x + f_2\, S^2 x + \dots$$
#
# A convolution is a *polynomial in $S$*. And $S$ is an adjacency matrix: its graph is the directed
# cycle, in which each node $i - 1$ sends to node $i$.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### The shift is a graph

# %% tags=["fold"]
# Draw the directed cycle and its matrix
S = torch.eye(16).roll(1, dims=0)
C = kernel[0] * torch.eye(16) + kernel[1] * S + kernel[2] * S @ S
claim("The polynomial in S gives the same output as convolve", close(C @ spikes, convolved))
claim("Shifting and convolving can be done in either order", close(C @ S, S @ C))
figures.shift(6)

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Polynomial filters
#
# Every graph has an adjacency matrix $A$, so we put $A$ in the place of $S$. A signal now has one
# number for each node, and a **filter** is a linear map from signals to signals. A **polynomial
# filter** of **order** $K$ has the weights $\theta_0, \dots, \theta_K$:
#
# $$y = \theta_0\, x + \theta_1\, A x + \dots + \theta_K\, A^K x$$


# %%
def polynomial_filter(theta, A, x):
    y = theta[0] * x
    for theta_k in theta[1:]:
        x = A @ x  # each node adds up its neighbours: one round of message passing
        y = y + theta_k * x
    return y


# %% [markdown] slideshow={"slide_type": "slide"}
# ### A spike on a grid

# %% tags=["predict"]
questions.reach_on_a_grid()

# %% [markdown] slideshow={"slide_type": "slide"}
# ### The same weights on three graphs

# %% tags=["fold", "reveal"]
# Filter a spike on three graphs
club = karate()
places = {"A cycle": (cycle(16), 0), "A grid": (grid(7, 7), 24), "The karate club": (club, 16)}
spread = {
    name: polynomial_filter(kernel, adjacency(g), torch.eye(g.num_nodes())[node])
    for name, (g, node) in places.items()
}
claim("On the grid, the spike reaches 13 nodes", spread["A grid"].count_nonzero() == 13)
figures.filtered_spikes(places, spread)

# %% [markdown] tags=["reveal"] slideshow={"slide_type": "slide"}
# ### What stays true on a graph
#
# - *Locality.* $A^k$ counts walks of length $k$ (lesson 0). So a filter of order $K$ reaches at
#   most $K$ hops away, and it takes $K$ rounds of messages.
# - *Few weights.* The same $K + 1$ weights work at every node of every graph.
# - *Equivariance.* Two matrices **commute** if the order of their product does not matter. For a
#   convolution with matrix $C$, translation equivariance says $CS = SC$. A polynomial filter
#   commutes with $A$ in the same way, because $A^k A = A A^k$.

# %% tags=["fold"] slideshow={"slide_type": "skip"}
# Test the two kinds of equivariance
A = adjacency(club)
signal, Pi = torch.randn(34), torch.eye(34)[torch.randperm(34)]
output = polynomial_filter(kernel, A, signal)
claim("The filter commutes with A", close(polynomial_filter(kernel, A, A @ signal), A @ output))
claim(
    "Renumbering the nodes only renumbers the output",
    close(polynomial_filter(kernel, Pi @ A @ Pi.T, Pi @ signal), Pi @ output),
)

# %% [markdown] slideshow={"slide_type": "skip"}
# The filter is also permutation equivariant (lesson 1), because it is made of rounds of message
# passing. One thing is lost. All neighbours get the same weight, so on a grid the filter cannot
# tell left from right. The CNN's kernels could.
#
# We now have a convolution for graphs. But what does a given list of weights *do* to a signal?
# Does it remove noise, or find borders? To answer that, we need waves.

# %% [markdown] slideshow={"slide_type": "slide"}
# ## What is the Fourier transform?
#
# We return to $N$ positions $i$ in a circle. A **wave** is a signal $\cos(\omega i)$ or
# $\sin(\omega i)$, with $\omega = 2\pi m / N$. The whole number $m$ says how often the wave repeats
# around the circle. A slow wave has a low **frequency** $\omega$, and a fast wave has a high one.

# %% tags=["fold"]
# Draw three waves
figures.three_waves(31)

# %% [markdown] slideshow={"slide_type": "slide"}
# ### The waves form a basis
#
# For $N = 31$ there are 31 different waves: the constant, and a cosine and a sine for each $m$ from
# 1 to 15. (A larger $m$ only repeats their values.) We scale each wave to length (norm) 1, and make
# them the columns $u_0, \dots, u_{30}$ of a matrix, from slow to fast.

# %%
positions = torch.arange(31)
columns = [torch.ones(31)]
for m in range(1, 16):
    omega = 2 * torch.pi * m / 31
    columns += [torch.cos(omega * positions), torch.sin(omega * positions)]
waves = torch.stack([column / column.norm() for column in columns], dim=1)

# %% tags=["fold"]
# Test the waves
claim("Any two different waves have the dot product 0", close(waves.T @ waves, torch.eye(31)))

# %% [markdown] slideshow={"slide_type": "skip"}
# Here is the reason. Multiply two different waves, position by position. The result is a sum of
# waves that are not constant, by rules such as $2 \cos a \cos b = \cos(a - b) + \cos(a + b)$.
# Around the whole circle, the positive and negative values of such a wave cancel. So the dot
# product is 0.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Every signal is a sum of waves
#
# So the waves are an orthonormal basis, called the **Fourier basis**. Write $U$ for their matrix.
# As with every orthonormal basis, a dot product finds how much of $u_k$ a signal contains:
#
# $$\hat x_k = u_k^\top x, \qquad\qquad x = \hat x_0\, u_0 + \hat x_1\, u_1 + \dots$$
#
# The list of these coefficients, $\hat x = U^\top x$, is the **Fourier transform** of $x$. It is
# only a change of basis, and $x = U \hat x$ changes back.

# %%
pulse = ((positions >= 8) & (positions < 18)).float()  # 1 at ten positions, and 0 elsewhere
coefficients = waves.T @ pulse

# %% tags=["fold"]
# Test the way back
claim(
    "The waves, times their coefficients, add up to the pulse", close(waves @ coefficients, pulse)
)

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Add the waves one at a time

# %% tags=["fold"]
# Explore the sum
explorers.sum_of_waves(pulse, waves)

# %% [markdown] slideshow={"slide_type": "slide"}
# ### A wave goes through a convolution
#
# A few slow waves give the general shape of the pulse. The fast waves make its corners sharp. But
# why should we use this basis, and not another one?

# %% tags=["predict"]
questions.smoothed_wave()

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Two waves, convolved

# %%
smoothing = torch.zeros(31)
smoothing[-1], smoothing[0], smoothing[1] = 0.25, 0.5, 0.25  # f_k for k = −1, 0, 1
smoothed_waves = torch.stack([convolve(smoothing, u) for u in waves.T], dim=1)

# %% tags=["fold", "reveal"]
# Draw the result
figures.smoothed(waves, smoothed_waves)

# %% [markdown] tags=["reveal"] slideshow={"slide_type": "slide"}
# ### The calculation
#
# Put $x_i = \cos(\omega i)$, and use the rule $\cos(a - b) + \cos(a + b) = 2 \cos a \cos b$:
#
# $$x_{i-1} + x_{i+1} = \cos(\omega i - \omega) + \cos(\omega i + \omega) = 2 \cos(\omega)\, x_i$$
#
# $$\tfrac14 x_{i-1} + \tfrac12 x_i + \tfrac14 x_{i+1}
#   = \big(\tfrac12 + \tfrac12 \cos\omega\big)\, x_i$$
#
# The same holds for a sine. So each wave is an *eigenvector* of the convolution: it is only
# multiplied by a number, its **gain**. Here the gain is 1 for the constant, and almost 0 for the
# fastest wave.

# %% [markdown] tags=["reveal"] slideshow={"slide_type": "slide"}
# ### The convolution theorem
#
# The same calculation works for every symmetric kernel ($f_k = f_{-k}$), and gives the gain
# $\sum_k f_k \cos(\omega k)$. A signal is a sum of waves, and convolution is linear. So it
# multiplies each coefficient by that wave's gain. With the gains in a vector $g$:
#
# $$f * x = U \operatorname{diag}(g)\, U^\top x$$
#
# Read it from the right: transform, multiply by the gains, and transform back. This is the
# **convolution theorem**. "Going deeper" states it for kernels that are not symmetric.

# %% tags=["fold", "reveal"]
# Test the formula
omegas = 2 * torch.pi * ((positions + 1) // 2) / 31
smoothing_gains = 0.5 + 0.5 * omegas.cos()
claim("Each wave is multiplied by ½ + ½ cos ω", close(smoothed_waves, waves * smoothing_gains))
claim(
    "Multiplying the pulse's coefficients by these gains equals convolving it",
    close(waves @ (smoothing_gains * coefficients), convolve(smoothing, pulse)),
)

# %% [markdown] slideshow={"slide_type": "slide"}
# ## What is a wave on a graph?
#
# A graph has no positions to put into a cosine. But we can still say what "slow" or *smooth* means:
# linked nodes have similar values. The **roughness** of a signal is the sum of $(x_i - x_j)^2$ over
# all links.

# %% tags=["fold"]
# Draw a smooth and a rough signal
figures.smooth_and_rough()

# %% [markdown] slideshow={"slide_type": "slide"}
# ### The Laplacian
#
# The **degree matrix** $D$ has the degrees on its diagonal, and 0 elsewhere. The **Laplacian** is
# $L = D - A$. It compares each node with its neighbours:
#
# $$(Lx)_i = d_i\, x_i - \sum_{j \in N(i)} x_j = \sum_{j \in N(i)} (x_i - x_j)$$
#
# For the path 0–1–2 and the signal $x = (1, 3, 0)$:
#
# $$Lx = \begin{pmatrix} 1 & -1 & 0 \\ -1 & 2 & -1 \\ 0 & -1 & 1 \end{pmatrix}
#   \begin{pmatrix} 1 \\ 3 \\ 0 \end{pmatrix} = \begin{pmatrix} -2 \\ 5 \\ -3 \end{pmatrix}$$

# %% [markdown] slideshow={"slide_type": "slide"}
# ### The Laplacian measures roughness
#
# Multiply each $(Lx)_i$ by $x_i$, and add over all nodes:
#
# $$x^\top L x = \sum_i \sum_{j \in N(i)} x_i\, (x_i - x_j)$$
#
# Each link $\{i, j\}$ occurs twice in this sum, once from each end. Its two terms add up to
# $x_i (x_i - x_j) + x_j (x_j - x_i) = (x_i - x_j)^2$. Therefore
#
# $$x^\top L x = \sum_{\text{links } \{i, j\}} (x_i - x_j)^2$$
#
# In the example, the left side is $-2 + 15 + 0 = 13$. The right side is $2^2 + 3^2 = 13$.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### The eigenvectors of the Laplacian
#
# $L$ is symmetric, so it has $N$ orthonormal eigenvectors, with $L u_k = \lambda_k u_k$. Multiply
# this by $u_k^\top$ to get $\lambda_k = u_k^\top L u_k$: *each eigenvalue is the roughness of its
# eigenvector*, and so it is never negative. The list
# $\lambda_0 \le \lambda_1 \le \dots \le \lambda_{N-1}$ is the **spectrum**.

# %%
club = karate()  # the 34 members of the karate club, and their friendships
A = adjacency(club)
L = A.sum(dim=1).diag() - A
eigenvalues, eigenvectors = torch.linalg.eigh(L)  # in rising order; one eigenvector per column

# %% [markdown] slideshow={"slide_type": "slide"}
# ### On a cycle, they are the waves that we know
#
# On a cycle, $(Lx)_i = 2x_i - x_{i-1} - x_{i+1}$. That is a convolution with a symmetric kernel. So
# the cosines and sines are its eigenvectors, with $\lambda = 2 - 2\cos\omega$, which grows with the
# frequency. This suggests a definition for every graph: *the waves of a graph are the eigenvectors
# of its Laplacian, and the eigenvalues are their frequencies.*

# %% tags=["fold"]
# Test the roughness formula, and the waves of a cycle
senders, receivers = club.edges()
roughness = (signal[senders] - signal[receivers]).square().sum() / 2  # a link is two edges
claim(
    "xᵀ L x is the sum of squared differences over the links", close(signal @ L @ signal, roughness)
)
A_cycle = adjacency(cycle(31))
L_cycle = 2 * torch.eye(31) - A_cycle
claim(
    "On a cycle, the cosines and sines are eigenvectors of L, with λ = 2 − 2 cos ω",
    close(L_cycle @ waves, waves * (2 - 2 * omegas.cos())),
)

# %% [markdown] slideshow={"slide_type": "slide"}
# ### The waves of the karate club
#
# A constant signal has no roughness. So on a connected graph, the slowest wave $u_0$ is constant,
# and $\lambda_0 = 0$.

# %% tags=["predict"]
questions.slowest_wave()

# %% [markdown] slideshow={"slide_type": "slide"}
# ### From slow to fast

# %% tags=["fold", "reveal"]
# Explore the eigenvectors
explorers.eigenvectors({"karate club": club, "cycle": cycle(34)})

# %% tags=["fold", "reveal"] slideshow={"slide_type": "skip"}
# Test the result
positive = eigenvectors[:, 1] > 0
crossing = (positive[senders] & ~positive[receivers]).sum()
claim("u₁ changes sign across only 10 of the club's 78 links", crossing == 10)
agreeing = int((positive == club.ndata["label"]).sum())
claim("Its sign gives the real split for 32 of 34 members", max(agreeing, 34 - agreeing) == 32)

# %% [markdown] tags=["reveal"] slideshow={"slide_type": "skip"}
# The real club later split into two clubs. The sign of $u_1$ finds that split almost exactly, from
# the friendships alone. Dividing a graph in this way is called **spectral clustering**. As $k$
# grows, the values of linked nodes differ more and more. The fastest wave is large at the member
# with most friends, because one large value there adds roughness on 17 links. On the cycle, you see
# the cosines and sines again.
#
# If $u$ is an eigenvector, then $-u$ is one too. So either group may be the positive one.

# %% [markdown] slideshow={"slide_type": "skip"}
# **Exercise 2.** Multiplying by $L$ is message passing too. Write a layer that computes $LH$
# without building a matrix. The base class returns the sum of your messages at each node.
#
# <details><summary>Hint</summary>
#
# Find the message in the formula for $(Lx)_i$. The states are `edges.src["h"]` and
# `edges.dst["h"]`. Return `{"m": message}`.
#
# </details>


# %% tags=["exercise"] exercise="laplacian" slideshow={"slide_type": "skip"}
class Laplacian(MessagePassing):
    def message(self, edges):
        # BEGIN SOLUTION
        return {"m": edges.dst["h"] - edges.src["h"]}
        # END SOLUTION


checks.check_laplacian(Laplacian)

# %% [markdown] slideshow={"slide_type": "skip"}
# **Exercise 3.** A graph consists of a triangle, a separate path of four nodes, and one node with
# no links. How many of the eight eigenvalues of its $L$ are 0?
#
# <details><summary>Hint</summary>
#
# An eigenvalue is 0 when its eigenvector has no roughness. Which signals have none?
#
# </details>

# %% tags=["exercise"] exercise="zero-eigenvalues" slideshow={"slide_type": "skip"}
zero_eigenvalues = 3  # SOLUTION

checks.check_zero_eigenvalues(zero_eigenvalues)

# %% [markdown] slideshow={"slide_type": "slide"}
# ### The graph Fourier transform
#
# Put the waves of a graph in the columns of $U$. The **graph Fourier transform** is
# $\hat x = U^\top x$, and $x = U \hat x$, exactly as before. The coefficient
# $\hat x_k = u_k^\top x$ says how much of wave $k$ the signal contains.
#
# For example, a picture is a signal on a grid graph, with one node for each pixel.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Keep only the slow waves

# %% tags=["predict"]
questions.slowest_tenth()

# %% [markdown] slideshow={"slide_type": "slide"}
# ### A picture from the waves of a grid

# %% tags=["fold", "reveal"]
# Explore the picture
explorers.rebuilt_picture(face())

# %% tags=["fold", "reveal"] slideshow={"slide_type": "skip"}
# Compare the face with its own pixels, shuffled
A_face = adjacency(grid(21, 26))
slowest_tenth = torch.linalg.eigh(A_face.sum(dim=1).diag() - A_face).eigenvectors[:, :55]
centred = face().flatten() - face().mean()
of_face, of_shuffled = (
    (slowest_tenth.T @ x).square().sum() / x.square().sum()
    for x in (centred, centred[torch.randperm(546)])
)
claim("The slowest tenth of the waves hold over 70% of the face's variance", of_face > 0.7)
claim("With the pixels shuffled, they hold under 20%", of_shuffled < 0.2)

# %% [markdown] tags=["reveal"] slideshow={"slide_type": "skip"}
# Neighbouring pixels are mostly alike, so a picture consists mostly of slow waves. Shuffled pixels
# are noise, and noise contains all waves about equally. This is why removing the fast waves removes
# much noise, and little of the picture.

# %% [markdown] slideshow={"slide_type": "slide"}
# ## How do we filter with waves?
#
# We want the frequencies in a fixed range. The largest eigenvalue of $L$ grows with the largest
# degree, so it differs from graph to graph. To prevent that, divide each entry $(i, j)$ by
# $\sqrt{d_i d_j}$. This gives a normalised version of $A$, and the **normalised Laplacian**:
#
# $$A_\text{sym} = D^{-1/2} A D^{-1/2}, \qquad
#   L_\text{sym} = D^{-1/2} L D^{-1/2} = I - A_\text{sym}$$

# %%
inverse_root = A.sum(dim=1).rsqrt().diag()  # D^(-1/2); every node must have a neighbour
A_sym = inverse_root @ A @ inverse_root
L_sym = torch.eye(34) - A_sym
lam, U = torch.linalg.eigh(L_sym)  # lam holds the eigenvalues λ

# %% tags=["fold"]
# Test the two spectra
claim("The club's L has an eigenvalue above 18", eigenvalues[-1] > 18)
claim("Those of L_sym lie between 0 and 2", lam[0] > -1e-4 and lam[-1] <= 2)
claim("A_sym has the same eigenvectors, with eigenvalues 1 − λ", close(A_sym @ U, U * (1 - lam)))

# %% [markdown] slideshow={"slide_type": "skip"}
# $D^{-1/2}$ is the diagonal matrix with the entries $1 / \sqrt{d_i}$. From the left it divides row
# $i$ by $\sqrt{d_i}$, and from the right it divides column $j$ by $\sqrt{d_j}$.
#
# The spectrum of $L_\text{sym}$ lies between 0 and 2 for every graph. You will prove this on paper
# below. From here on, $u_k$ and $\lambda_k$ belong to $L_\text{sym}$. These waves still run from
# slow to fast, but their roughness compares $x_i / \sqrt{d_i}$ between neighbours. So the slowest
# wave is now proportional to $\sqrt{d_i}$.
#
# Since $L_\text{sym} = I - A_\text{sym}$, a polynomial in one of these matrices is also a
# polynomial in the other, of the same order. Both are 0 except on the links and the diagonal, so
# multiplying by either is one round of messages.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Spectral filters
#
# On a graph, we take the convolution theorem as a *definition*. A **spectral filter** multiplies
# each wave $u_k$ by a gain $g_k$:
#
# $$y = U \operatorname{diag}(g)\, U^\top x$$
#
# The **spectral network** of Bruna and others (2014) learns these $N$ *free gains* as its weights.


# %%
def spectral_filter(gains, U, x):
    return U @ (gains * (U.T @ x))


# %% [markdown] slideshow={"slide_type": "slide"}
# ### A spike on the karate club

# %% tags=["predict"]
questions.reach_of_free_gains()

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Two choices of gains

# %%
spike = torch.eye(34)[16]  # 1 at member 16, and 0 elsewhere
with_random_gains = spectral_filter(torch.randn(34), U, spike)
with_polynomial_gains = spectral_filter(1 - lam + 0.3 * lam**2, U, spike)

# %% tags=["fold", "reveal"]
# Draw both outputs
distance = torch.tensor(nx.floyd_warshall_numpy(to_networkx(club), weight=None)[16])
outputs = {"Random gains": with_random_gains, "Gains 1 − λ + 0.3 λ²": with_polynomial_gains}
reaches = [distance[y.abs() > figures.ROUNDING].max() for y in outputs.values()]
claim("Random gains reach the farthest nodes, 5 hops away", reaches[0] == distance.max() == 5)
claim("Polynomial gains of order 2 reach 2 hops", reaches[1] == 2)
figures.filtered_spikes(dict.fromkeys(outputs, (club, 16)), outputs)

# %% [markdown] tags=["reveal"] slideshow={"slide_type": "slide"}
# ### The two answers meet
#
# Free gains have three problems. The filter is not local. Its $N$ weights belong to the waves of
# one graph. And computing $U$ takes about $N^3$ operations.
#
# Polynomial gains solve all three. We have $L_\text{sym} = U \Lambda U^\top$, where
# $\Lambda = \operatorname{diag}(\lambda)$. Since $U^\top U = I$, its square is
# $U \Lambda U^\top U \Lambda U^\top = U \Lambda^2 U^\top$, and so on for every power. Therefore
#
# $$U \big(\theta_0 I + \theta_1 \Lambda + \theta_2 \Lambda^2 + \dots\big)\, U^\top x
#   = \theta_0\, x + \theta_1 L_\text{sym}\, x + \theta_2 L_\text{sym}^2\, x + \dots$$
#
# *A polynomial in $L_\text{sym}$ is a spectral filter.* The right side needs no eigenvectors. The
# left side says what it does: it has the gain $g(\lambda) = \sum_k \theta_k \lambda^k$ at frequency
# $\lambda$. This function is its **frequency response**.

# %% tags=["fold", "reveal"] slideshow={"slide_type": "skip"}
# Test the equation
claim(
    "The polynomial in L_sym gives the same output, with no eigenvectors",
    close(polynomial_filter([1, -1, 0.3], L_sym, spike), with_polynomial_gains),
)

# %% [markdown] slideshow={"slide_type": "skip"}
# The letter $k$ now has two uses. In $u_k$, $\lambda_k$ and $g_k$ it numbers the $N$ waves. In
# $\theta_k$ it numbers the terms of a polynomial, from 0 to the order $K$.
#
# **Exercise 4.** Heat spreads over a graph by the gains $g_k = e^{-t \lambda_k}$, where $t$ is the
# time. Given a Laplacian `L` as a matrix, return the signal `x` after time `t`.
#
# <details><summary>Hint</summary>
#
# `torch.linalg.eigh(L)` returns the eigenvalues and $U$. Then use `spectral_filter`.
#
# </details>


# %% tags=["exercise"] exercise="heat" slideshow={"slide_type": "skip"}
def heat(L, x, t):
    # BEGIN SOLUTION
    frequencies, U = torch.linalg.eigh(L)
    return spectral_filter(torch.exp(-t * frequencies), U, x)
    # END SOLUTION


checks.check_heat(heat)

# %% [markdown] slideshow={"slide_type": "slide"}
# ## How does ChebNet turn a filter into a layer?
#
# The powers $\lambda^k$ are a poor basis for filters: they have similar shapes and very different
# sizes. The **Chebyshev polynomials** can build the same filters. But they have different shapes,
# and stay in $[-1, 1]$ for $z$ in $[-1, 1]$:
#
# $$T_0(z) = 1, \qquad T_1(z) = z, \qquad T_k(z) = 2z\, T_{k-1}(z) - T_{k-2}(z)$$

# %% tags=["fold"]
# Draw the powers and the Chebyshev polynomials
figures.powers_and_chebyshev()

# %% [markdown] slideshow={"slide_type": "slide"}
# ### The filter
#
# Our frequencies lie in $[0, 2]$, so we use $z = \lambda - 1$. The matrix with these eigenvalues is
# $\tilde L = L_\text{sym} - I = -A_\text{sym}$. **ChebNet** uses the filter
#
# $$y = \sum_{k=0}^{K} \theta_k\, T_k(\tilde L)\, x, \qquad\text{whose response is}\quad
#   g(\lambda) = \sum_{k=0}^{K} \theta_k\, T_k(\lambda - 1)$$
#
# For example, $T_2(z) = 2z^2 - 1$. So the weights $(0.5, 0, -0.5)$ give
# $g(\lambda) = 1 - (\lambda - 1)^2$, which is 0 at $\lambda = 0$ and $\lambda = 2$, and 1 at
# $\lambda = 1$. This filter keeps a band of middle frequencies, so it is called *band-pass*.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Each term costs one round of messages
#
# $$(\tilde L h)_i = -\frac{1}{\sqrt{d_i}} \sum_{j \in N(i)} \frac{h_j}{\sqrt{d_j}}$$


# %%
def times_L_tilde(graph, h):
    graph = graph.local_var()
    scale = graph.in_degrees().clamp(min=1)[:, None] ** -0.5  # 1 / √d
    graph.ndata["h"] = scale * h
    graph.update_all(fn.copy_u("h", "m"), fn.sum("m", "agg"))
    return -scale * graph.ndata["agg"]


def chebyshev_terms(graph, h, order):  # the list of T_k(L_tilde) h, for k = 0 … order
    terms = [h, times_L_tilde(graph, h)]
    while len(terms) <= order:
        terms.append(2 * times_L_tilde(graph, terms[-1]) - terms[-2])
    return terms[: order + 1]


# %% [markdown] slideshow={"slide_type": "skip"}
# `chebyshev_terms` follows the rule for $T_k$, with $\tilde L$ in the place of $z$:
# $T_k(\tilde L)\, h = 2 \tilde L\, T_{k-1}(\tilde L)\, h - T_{k-2}(\tilde L)\, h$. The two earlier
# terms are already in the list, so a new term needs only one multiplication by $\tilde L$. A layer
# of lesson 1 was one round, but a ChebNet layer of order $K$ takes $K$ rounds.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### The layer
#
# In a network, each node has many features. So the signal $x$ becomes a matrix $H$ with one column
# for each feature, and each weight $\theta_k$ becomes a matrix $W_k$. A network puts a
# non-linearity between such layers.
#
# $$H' = b + \sum_{k=0}^{K} T_k(\tilde L)\, H\, W_k$$


# %%
class PlainCheb(nn.Module):
    def __init__(self, in_dim, out_dim, order):
        super().__init__()
        self.W = nn.ModuleList(nn.Linear(in_dim, out_dim, bias=False) for _ in range(order + 1))
        self.bias = nn.Parameter(torch.zeros(out_dim))

    def forward(self, graph, h):
        terms = chebyshev_terms(graph, h, order=len(self.W) - 1)
        return self.bias + sum(W_k(term) for W_k, term in zip(self.W, terms, strict=True))


# %% [markdown] slideshow={"slide_type": "slide"}
# ### The same layer in the libraries

# %%
plain = PlainCheb(4, 2, order=3)
ours = ChebLayer(4, 2, order=3)  # this course's library
theirs = dgl.nn.ChebConv(4, 2, k=4, activation=None)  # k is the number of terms: order + 1

# %% tags=["fold"]
# Give all three the same weights, and compare them
ours.load_state_dict(plain.state_dict())
joined = torch.cat([W_k.weight for W_k in plain.W], dim=1)
theirs.linear.load_state_dict({"weight": joined, "bias": plain.bias})
H = torch.randn(34, 4)
T_3 = 4 * (lam - 1) ** 3 - 3 * (lam - 1)
claim(
    "Three rounds of messages equal the spectral filter with gains T₃(λ − 1)",
    close(chebyshev_terms(club, H, 3)[3], spectral_filter(T_3[:, None], U, H)),
)
claim("ChebLayer gives the same output as PlainCheb", close(ours(club, H), plain(club, H)))
claim("So does dgl.nn.ChebConv", close(theirs(club, H, lambda_max=[2]), plain(club, H)))

# %% [markdown]
# DGL's layer differs from ours in three ways. Its `k` is the order plus 1. It applies ReLU unless
# you pass `activation=None`. And it warns unless you call it with `lambda_max`, the top of the
# spectrum; we pass `[2]`. In PyG the layer is also called `ChebConv`, and its `K` is also the order
# plus 1.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Choose the weights by hand
#
# A **low-pass filter** keeps the slow waves and weakens the fast ones. A **high-pass filter** does
# the opposite.

# %% tags=["predict"]
questions.border_finder()

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Three weights, one frequency response

# %% tags=["fold", "reveal"]
# Explore a ChebLayer of order 2
board = grid(7, 8)
halves = torch.where(board.ndata["pos"][:, 0] < 4, 1.0, -1.0)
noisy = halves + 0.7 * torch.randn(56)
signals = {"noisy halves": noisy, "clean halves": halves, "spike": 2 * torch.eye(56)[27]}
explorers.filter_designer(board, signals)

# %% tags=["fold", "reveal"] slideshow={"slide_type": "skip"}
# Test the two filters
low_passed = 0.5 * noisy - 0.5 * times_L_tilde(board, noisy[:, None])[:, 0]
rescaled = noisy * (noisy @ halves) / (noisy @ noisy)  # the best single gain for all waves
claim(
    "The low-pass filter removes more noise than any single gain for all waves",
    (low_passed - halves).norm() < (rescaled - halves).norm(),
)
high_passed = 0.5 * halves + 0.5 * times_L_tilde(board, halves[:, None])[:, 0]
at_border = (board.ndata["pos"][:, 0] - 3.5).abs() < 1
claim(
    "On the clean halves, the high-pass output is largest along the border",
    high_passed[at_border].abs().min() > high_passed[~at_border].abs().max(),
)

# %% [markdown] tags=["reveal"] slideshow={"slide_type": "skip"}
# The low-pass filter averages each node with its neighbours, which reduces the noise. The high-pass
# filter subtracts the neighbours, so little remains where they agree with the node. Choose the
# clean halves to see it mark the border. In a network, training chooses between such filters.

# %% [markdown] slideshow={"slide_type": "skip"}
# **Exercise 5.** Lesson 3 starts from the filter $I + A_\text{sym}$. Which weights
# $[\theta_0, \theta_1]$ make it a Chebyshev filter?
#
# <details><summary>Hint</summary>
#
# $T_0(\tilde L) = I$ and $T_1(\tilde L) = \tilde L$. What is $\tilde L$ in terms of $A_\text{sym}$?
# Then set your weights in the explorer above. Is the filter low-pass or high-pass?
#
# </details>

# %% tags=["exercise"] exercise="first-order" slideshow={"slide_type": "skip"}
first_order_weights = [1, -1]  # SOLUTION

checks.check_first_order(first_order_weights)

# %% [markdown] slideshow={"slide_type": "skip"}
# **Exercise 6.** Learn a filter on one graph, and use it on another. You get a graph, inputs `x`
# and wanted outputs `y`. Both have one row for each node, and one column for each example. Find the
# one Chebyshev filter of the given `order` whose outputs are nearest to `y`, in squared error. It
# has no bias. Return it as a function of `(new_graph, h)` that filters each column of `h`.
#
# <details><summary>Hint</summary>
#
# The output is linear in $\theta$. Flatten each of the `chebyshev_terms` of `x`, and make them the
# columns of a matrix $B$. The flattened output is then $B\theta$. If `target` is `y` as one long
# column, `torch.linalg.lstsq(B, target).solution` is the best $\theta$. For a new graph, compute
# new terms and keep $\theta$.
#
# </details>


# %% tags=["exercise", "whole"] exercise="learn-filter" slideshow={"slide_type": "skip"}
def learn_filter(graph, x, y, order):
    # BEGIN SOLUTION
    terms = chebyshev_terms(graph, x, order)
    B = torch.stack([term.flatten() for term in terms], dim=1)
    target = y.reshape(-1, 1)
    theta = torch.linalg.lstsq(B, target).solution[:, 0]

    def learned(new_graph, h):
        output = torch.zeros_like(h)
        for theta_k, term in zip(theta, chebyshev_terms(new_graph, h, order), strict=True):
            output = output + theta_k * term
        return output

    return learned
    # END SOLUTION


checks.check_learn_filter(learn_filter)

# %% [markdown] paper="path-of-three" slideshow={"slide_type": "skip"}
# **On paper 1.** Take the path 0–1–2 and its Laplacian $L = D - A$. Show that $(1, 1, 1)$,
# $(1, 0, -1)$ and $(1, -2, 1)$ are eigenvectors, and find their eigenvalues. Write $x = (3, 0, 0)$
# as a sum of them. Then apply the filter $g(\lambda) = 1 - \lambda / 3$ in two ways: wave by wave,
# and as a polynomial in $L$.

# %% [markdown] tags=["solution"] slideshow={"slide_type": "skip"}
# Multiplying the three vectors by $L$ gives $(0, 0, 0)$, $(1, 0, -1)$ and $(3, -6, 3)$. So the
# eigenvalues are 0, 1 and 3.
#
# These vectors do not have length 1, so the coefficient of each vector $v$ is
# $v^\top x / v^\top v$. That gives $3/3$, $3/2$ and $3/6$:
#
# $$x = (1, 1, 1) + \tfrac32\, (1, 0, -1) + \tfrac12\, (1, -2, 1)$$
#
# The gains are $1$, $2/3$ and $0$. So $y = (1, 1, 1) + (1, 0, -1) = (2, 1, 0)$.
#
# As a polynomial, $y = x - Lx / 3 = (3, 0, 0) - (3, -3, 0) / 3 = (2, 1, 0)$. Node 2 is two hops
# from the spike, so this filter of order 1 does not reach it.

# %% [markdown] paper="spectrum-bound" slideshow={"slide_type": "skip"}
# **On paper 2.** Take an undirected graph with no isolated node. Prove that every eigenvalue of
# $L_\text{sym}$ lies in $[0, 2]$. Use the formula for $x^\top L x$, and
# $(a - b)^2 \le 2a^2 + 2b^2$. Which connected graphs have the eigenvalue 2?

# %% [markdown] tags=["solution"] slideshow={"slide_type": "skip"}
# Let $u$ be an eigenvector of length 1, and put $z = D^{-1/2} u$. Then
#
# $$\lambda = u^\top L_\text{sym}\, u = z^\top L z = \sum_{\text{links } \{i, j\}} (z_i - z_j)^2$$
#
# This is a sum of squares, so $\lambda \ge 0$. For the upper bound, use the inequality on each
# link. Node $i$ is an end of $d_i$ links, so
#
# $$\lambda \le \sum_{\text{links } \{i, j\}} (2 z_i^2 + 2 z_j^2) = 2 \sum_i d_i\, z_i^2
#   = 2 \sum_i u_i^2 = 2$$
#
# The inequality is an equality exactly when $a = -b$. So $\lambda = 2$ needs $z_i = -z_j$ on every
# link. In a connected graph no $z_i$ is then 0, and every link joins a positive node to a negative
# node: the graph is bipartite. Conversely, in a bipartite graph, take $z = 1$ on one side and
# $z = -1$ on the other. Then $Lz = 2Dz$, so $D^{1/2} z$ is an eigenvector with $\lambda = 2$.

# %% [markdown] slideshow={"slide_type": "slide"}
# ## What you learned
#
# - A convolution is local and uses the same weights everywhere. It is a polynomial in the shift.
# - A polynomial filter of order $K$ on a graph is $K$ rounds of message passing.
# - The Fourier transform writes a signal as a sum of waves. A filter gives each wave a gain.
# - The waves of a graph are the eigenvectors of its Laplacian. Each eigenvalue is a roughness.
# - Free gains are costly and not local. ChebNet uses polynomial gains, and needs no eigenvectors.
# - Averaging a node with its neighbours is a low-pass filter.
#
# Lesson 3 reduces ChebNet to one round and one matrix, and trains it.

# %% [markdown] slideshow={"slide_type": "skip"}
# ## Practice

# %% tags=["fold"] slideshow={"slide_type": "skip"}
# Practice questions
Practice(questions.PRACTICE)

# %% [markdown] slideshow={"slide_type": "skip"}
# ## Going deeper
#
# ### Training a spectral network
#
# A layer of the spectral network has one vector of $N$ gains for each pair of an input feature and
# an output feature. We train the smallest case, with one layer and one feature, because there we
# know the best possible answer.
#
# The task is to remove noise on the karate club. A clean signal contains wave $k$ with the variance
# $p_k = 4 e^{-4\lambda_k}$, so it is smooth. The noise adds the variance $0.25$ to every wave. With
# the gain $g$, the expected squared error in wave $k$ is $(1 - g)^2 p_k + 0.25\, g^2$. Set its
# derivative to 0, and you find the best gain, $p_k / (p_k + 0.25)$.
#
# We compare free gains with a Chebyshev filter of order 3. Both go through `spectral_filter`, so
# they differ only in how their weights give the gains. As a control, we also train the free gains
# with a `decay` that pulls them towards 0. It becomes weaker as the examples become more numerous.

# %% slideshow={"slide_type": "skip"}
variance = 4 * torch.exp(-4 * lam)[:, None]
best_gains = variance / (variance + 0.25)


def examples(count):  # noisy signals and their clean versions, one in each column
    clean = U @ (variance.sqrt() * torch.randn(34, count))
    return clean + 0.5 * torch.randn(34, count), clean


def train(x, clean, gains_from, weight_count, decay):
    weights = torch.zeros(weight_count, 1, requires_grad=True)

    def loss():
        return F.mse_loss(spectral_filter(gains_from(weights), U, x), clean)

    minimise(loss, [weights], decay=decay / x.shape[1])
    return gains_from(weights).detach()


T = torch.special.chebyshev_polynomial_t(lam[:, None] - 1, torch.arange(4))  # T_k(λ − 1)
models = {  # the last three arguments of `train`
    "34 free gains": (lambda g: g, 34, 0),
    "With decay": (lambda g: g, 34, 0.03),
    "ChebNet, 4 weights": (lambda theta: T @ theta, 4, 0),
}

# %% tags=["predict"] slideshow={"slide_type": "skip"}
questions.two_examples()

# %% tags=["fold", "reveal"] slideshow={"slide_type": "skip"}
# Train each model on ten sets of 2 examples, and on one set of 500
training_sets = {2: [examples(2) for _ in range(10)], 500: [examples(500)]}
learned_gains = {
    (name, count): [train(*pairs, *model) for pairs in sets]
    for count, sets in training_sets.items()
    for name, model in models.items()
}
figures.learned_gains(lam, best_gains, {key: runs[0] for key, runs in learned_gains.items()})

# %% tags=["fold", "reveal"] slideshow={"slide_type": "skip"}
# Measure the mean squared error on new signals
test_x, test_clean = examples(2000)


def test_error(runs):
    return np.mean([F.mse_loss(spectral_filter(g, U, test_x), test_clean).item() for g in runs])


errors = {name: [test_error(learned_gains[name, n]) for n in (2, 500)] for name in models}
errors["The best gains"] = [test_error([best_gains])] * 2
errors["No filter"] = [test_error([1])] * 2
table(
    ["Filter", "Error after 2 examples", "Error after 500"],
    [(name, *(measured(e, ".3f") for e in pair)) for name, pair in errors.items()],
)
free, decayed, cheb, best, _ = errors.values()
claim("After 2 examples, decay lowers the error of the free gains", decayed[0] < free[0])
claim("ChebNet's error is lower still", cheb[0] < decayed[0])
claim(
    "After 500, all three models are within 5% of the best",
    max(free[1], decayed[1], cheb[1]) < 1.05 * best[1],
)

# %% [markdown] tags=["reveal"] slideshow={"slide_type": "skip"}
# With enough examples, all three find the same low-pass filter, so their markers cover each other.
# With two examples, each free gain is estimated from only two numbers, so it fits the noise. Decay
# reduces this error, so a part of ChebNet's advantage needs no polynomial. The rest comes from its
# assumption that similar frequencies have similar gains. That is true in this task, and it would be
# a disadvantage in a task where similar frequencies need very different gains. The paper by Bruna
# and others also has a version with few weights, in which the gains lie on a smooth curve.

# %% [markdown] slideshow={"slide_type": "skip"}
# ### What does locality cost?
#
# An ideal low-pass filter keeps every frequency below 0.5 and removes the rest. A polynomial of low
# order can only approximate such a step. We fit one for each of several orders.

# %% tags=["fold"] slideshow={"slide_type": "skip"}
# Fit the step, and explore the filters
field = grid(9, 11)
field_lam, field_U = torch.linalg.eigh(torch.eye(99) + times_L_tilde(field, torch.eye(99)))
ideal = (field_lam < 0.5).float()


def chebyshev_filter(theta, graph, x):
    terms = chebyshev_terms(graph, x, len(theta) - 1)
    return sum(theta_k * term for theta_k, term in zip(theta, terms, strict=True))


fits = {K: np.polynomial.chebyshev.chebfit(field_lam - 1, ideal, K) for K in (1, 2, 3, 5, 8)}
low_pass = {f"order {K}": partial(chebyshev_filter, fit.tolist()) for K, fit in fits.items()}
low_pass["ideal"] = lambda graph, x: spectral_filter(ideal[:, None], field_U, x)

matrices = [f(field, torch.eye(99)) for f in low_pass.values()]
misses = [(matrix - matrices[-1]).norm() for matrix in matrices[:-1]]
reached = [int(matrix[:, 49].count_nonzero()) for matrix in matrices[:3]]
claim("Each higher order is nearer to the ideal filter", np.diff(misses).max() < 0)
claim("Orders 1, 2 and 3 reach 5, 13 and 25 nodes", reached == [5, 13, 25])
explorers.sharp_or_local(low_pass, field, node=49)

# %% [markdown] slideshow={"slide_type": "skip"}
# A sharp response needs a high order, and a high order reaches far. A filter cannot be both very
# sharp and very local.
#
# The explorer measures the response by passing each wave through the filter. So it accepts any
# layer with one input and one output feature. Try
# `explorers.sharp_or_local({"mine": ChebLayer(1, 1, order=4)}, grid(9, 11), 49)` in a new cell.
#
# ### The convolution theorem for every kernel
#
# A kernel that is not symmetric also moves each wave sideways, which mixes the cosine and the sine
# of one frequency. Complex numbers hold both in one wave,
# $e^{\mathrm i \omega n} = \cos(\omega n) + \mathrm i \sin(\omega n)$. We write $n$ for the
# position here, because $\mathrm i$ is the imaginary unit. For this wave,
#
# $$\sum_k f_k\, e^{\mathrm i \omega (n - k)}
#   = \Big(\sum_k f_k\, e^{-\mathrm i \omega k}\Big)\, e^{\mathrm i \omega n}$$
#
# The gain in the brackets is the complex Fourier transform $\mathcal F$ of the kernel itself. So
# $\mathcal F(f * x) = \mathcal F(f) \cdot \mathcal F(x)$, entry by entry, which is the usual form
# of the theorem. `torch.fft.fft` computes $\mathcal F$. We test the theorem on our `convolve`, and
# on torch's own convolution, `F.conv1d`.

# %% slideshow={"slide_type": "skip"}
samples = torch.randn(16)
by_fourier = torch.fft.ifft(torch.fft.fft(kernel, n=16) * torch.fft.fft(samples)).real


def conv1d(kernel, x, padding):  # torch's convolution, with two values added before the start
    return F.conv1d(F.pad(x[None], (2, 0), mode=padding), kernel[None, None])[0]


# %% tags=["fold"] slideshow={"slide_type": "skip"}
# Test the theorem
claim("The theorem holds for circular convolution", close(by_fourier, convolve(kernel, samples)))
claim("It fails for torch's conv1d", not close(by_fourier, conv1d(kernel, samples, "circular")))
flipped = kernel.flip(0)
claim("It holds if we reverse the kernel", close(by_fourier, conv1d(flipped, samples, "circular")))
claim(
    "With zeros before the start, it fails again",
    not close(by_fourier, conv1d(flipped, samples, "constant")),
)

# %% [markdown] slideshow={"slide_type": "skip"}
# What torch calls convolution is **cross-correlation**: it uses $x_{i+k}$ where we use $x_{i-k}$.
# For a learned kernel this makes no difference, because the network learns the reversed kernel.
#
# ### Do $A$ and $L$ have the same waves?
#
# Two symmetric matrices share a basis of eigenvectors exactly when they commute. Since
# $L = D - A$, we have $AL - LA = AD - DA$, whose entry $(i, j)$ is $A_{ij}\,(d_j - d_i)$. So $A$
# and $L$ commute exactly when linked nodes have equal degrees, that is, when each component is
# *regular*. On other graphs, a polynomial in $A$ is in general not a spectral filter for $L$.
# $A_\text{sym}$ and $L_\text{sym}$ always commute, which is a second reason to normalise.

# %% tags=["fold"] slideshow={"slide_type": "skip"}
# Test which matrices commute
claim("On a cycle, A and L commute", close(A_cycle @ L_cycle, L_cycle @ A_cycle))
claim("On the karate club, they do not", not close(A @ L, L @ A))
claim("There, A_sym and L_sym do", close(A_sym @ L_sym, L_sym @ A_sym))

# %% [markdown] slideshow={"slide_type": "skip"}
# ### The library's layer
#
# `ChebLayer` runs the same recurrence as `PlainCheb`. Its `self.laplacian` is a `MessagePassing`
# layer that multiplies by $\tilde L$. The lines before `X` only check and convert the input.

# %% tags=["fold"] slideshow={"slide_type": "skip"}
# Show the source of ChebLayer.forward
show_source(ChebLayer.forward)

# %% [markdown] slideshow={"slide_type": "skip"}
# ## Read on
#
# - Bruna, Zaremba, Szlam and LeCun, *Spectral Networks and Locally Connected Networks on Graphs*
#   (2014).
# - Defferrard, Bresson and Vandergheynst, *Convolutional Neural Networks on Graphs with Fast
#   Localized Spectral Filtering* (2016), introduces ChebNet. It uses
#   $\tilde L = 2 L_\text{sym} / \lambda_\text{max} - I$ with the graph's largest eigenvalue
#   $\lambda_\text{max}$, where we use the upper bound 2.
# - Distill's article *Understanding Convolutions on Graphs* has interactive polynomial filters.
