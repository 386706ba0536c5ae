"""Chromium, pointed at a live server on the test database."""

import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from taskvet.accounts.actions.people import new_link

QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
VIOLATIONS_AS_ERRORS = """addEventListener("securitypolicyviolation", (event) => {
  throw new Error(`CSP ${event.effectiveDirective} refused ${event.blockedURI} on ${event.documentURI}`);
})"""
# The other files' tests are marked as slow.
MAIN_PATHS = {"test_main_loop.py", "test_reviewing.py", "test_policy.py"}
expect.set_options(timeout=20_000)


def pytest_itemcollected(item):
    if item.path.name not in MAIN_PATHS:
        item.add_marker(pytest.mark.slow)


@pytest.fixture(scope="package")
def chromium(django_db_setup):
    names = ("chromium", "chromium-browser", "google-chrome")
    program = os.environ.get("TASKVET_CHROMIUM") or next(filter(None, map(shutil.which, names)), None)
    if not program:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Install Chromium, or set TASKVET_CHROMIUM")
    with pytest.MonkeyPatch.context() as patch, sync_playwright() as playwright:
        # Playwright keeps an event loop in this thread, which Django takes for asynchronous code.
        patch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "1")
        yield playwright.chromium.launch(executable_path=program, args=QUIET)


@pytest.fixture
def visit(chromium, live_server, transactional_db, settings):
    """`visit(user)` is a page in a browser of their own.

    A script error on any page fails the test, and so does a violation of the content security policy.
    """
    settings.TASKVET_URL = live_server.url
    contexts, errors = [], []

    def open_page(user=None, **options):
        context = chromium.new_context(base_url=live_server.url, **options)
        context.on("weberror", lambda error: errors.append(str(error.error)))
        context.add_init_script(VIOLATIONS_AS_ERRORS)
        context.on("dialog", lambda dialog: dialog.accept())
        contexts.append(context)
        page = context.new_page()
        if user:
            page.goto(new_link(user))
        return page

    open_page.errors = errors
    yield open_page
    for context in contexts:
        context.close()
    assert not errors
