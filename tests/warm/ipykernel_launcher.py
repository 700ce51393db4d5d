"""Found before ipykernel's module of this name, while `forking.warm_kernels` is in force."""

from forking import hand_over

hand_over("ipykernel_launcher")
