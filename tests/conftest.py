"""How the tests are shared among workers, so that all of them finish together."""

import pytest
from xdist.scheduler import LoadScopeScheduling

LONGEST_FILE = "tests/browser/test_site_pages.py"  # its fixture runs every lesson
LONG_AND_INDEPENDENT = "tests/browser/test_lessons_in_lab.py"


class ByFileOrLesson(LoadScopeScheduling):
    def _split_scope(self, nodeid):
        return nodeid if nodeid.startswith(LONG_AND_INDEPENDENT) else super()._split_scope(nodeid)


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_make_scheduler(config, log):
    return ByFileOrLesson(config, log) if config.getvalue("dist") == "loadscope" else None


def pytest_collection_modifyitems(items):
    items.sort(key=lambda item: not item.nodeid.startswith(LONGEST_FILE))
