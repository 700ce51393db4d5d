"""Every test starts from one random state, and the workers share the tests to finish together."""

import gc
import os
import random

import dgl
import numpy as np
import pytest
import torch
from hypothesis import settings
from xdist.scheduler import LoadScopeScheduling

LONG_AND_INDEPENDENT = "tests/browser/test_lessons_in_lab.py"
# The site's pages take their outputs from the notebooks' run. The short tests fill the end.
ORDER = (
    "notebooks/",
    LONG_AND_INDEPENDENT,
    "tests/browser/test_site_pages.py",
    "tests/browser/",
    "",
)
SEED = int(os.environ.get("TEST_SEED", "0"))  # a test must hold for any other too

settings.register_profile("steady", derandomize=SEED == 0, deadline=None, database=None)
settings.load_profile("steady")


def reseed():
    for seed in (random.seed, np.random.seed, torch.default_generator.manual_seed, dgl.seed):
        seed(SEED)


def pytest_collectstart():
    reseed()  # layers in a `parametrize` draw their weights when the file is imported


def pytest_collection_finish():
    gc.freeze()  # or each full collection walks through all that the tests have imported


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup():
    reseed()


class ByFileOrLesson(LoadScopeScheduling):
    def _split_scope(self, nodeid):
        return nodeid if nodeid.startswith(LONG_AND_INDEPENDENT) else super()._split_scope(nodeid)


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_make_scheduler(config, log):
    return ByFileOrLesson(config, log) if config.getvalue("dist") == "loadscope" else None


def pytest_collection_modifyitems(items):
    items.sort(key=lambda item: [*map(item.nodeid.startswith, ORDER)].index(True))
