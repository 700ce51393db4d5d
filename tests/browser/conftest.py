import os

import pytest
from lab import chromium, find_chromium, jupyter_lab

# A test's page is gone before optimised code repays its compiling, on cores that are all in use.
FRUGAL = ["--js-flags=--no-turbofan --no-maglev --single-threaded-gc", "--disable-gpu"]


@pytest.hookimpl(trylast=True)  # after -k has chosen
def pytest_collection_modifyitems(items):
    """The slides' test runs and audits a solved lesson, so that need not be done a second time."""
    as_slides = "test_solved_slides_pass_and_fit_and_every_control_works"
    if find_chromium():
        audited = {
            item.name.replace(as_slides, "test_solved_version_passes_every_check")
            for item in items
            if item.name.startswith(as_slides)
        }
        items[:] = [item for item in items if item.name not in audited]


@pytest.fixture(scope="session")
def browser():
    if find_chromium() is None:
        reason = "no chromium or google-chrome on the PATH"
        if os.environ.get("CI"):
            pytest.fail(f"CI must run the browser tests, but there is {reason}")
        pytest.skip(reason)
    with chromium(flags=FRUGAL) as running:
        yield running


@pytest.fixture(scope="session")
def lab(browser):
    with jupyter_lab() as running:
        yield running
