import os
import shutil

import pytest

import netcordon


@pytest.fixture(scope="session")
def chromium():
    if not (path := shutil.which("chromium") or shutil.which("chromium-browser")):
        give_up = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        give_up("reports are tested in Chromium, which is not on PATH")
    return path


# For one module, since Playwright keeps an event loop running that other tests would trip over.
@pytest.fixture(scope="module")
def browser(chromium):
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=["--disable-gpu"])


@pytest.fixture
def visit(browser):
    """Open a file offline. The test fails if the page logs, throws, prompts or requests."""
    context = browser.new_context(offline=True, viewport={"width": 1280, "height": 900})
    page, faults, opened = context.new_page(), [], []
    page.set_default_timeout(15_000)
    page.on("console", lambda message: faults.append(message.text))
    page.on("pageerror", lambda error: faults.append(error.stack))
    page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
    page.on("request", lambda request: request.url in opened or faults.append(request.url))

    def run(path):
        opened.append(path.as_uri())
        page.goto(opened[-1])
        return page

    yield run
    context.close()
    assert faults == []


@pytest.fixture
def view(visit, tmp_path):
    """Write the report on some results, and open it."""

    def run(result, **inputs):
        netcordon.write_report(result, tmp_path / "report.html", **inputs)
        return visit(tmp_path / "report.html")

    return run
