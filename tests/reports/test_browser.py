"""The page of a real evaluation, in headless Chromium."""

import shutil
import subprocess
import sys
from xml.sax.saxutils import quoteattr

import pytest

import greenband
from tests.roads import edge, flow, node, write

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
MARKUP = "</script><img src=x>=1+1"

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="no chromium on PATH")


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    """Two lights on a street whose name is markup. The page is drawn again without the scenario, Ray or torch."""
    folder = tmp_path_factory.mktemp("browser")
    places = {"w": (-200, 0), "a": (0, 0), "b": (200, 0), "e": (400, 0), "n": (0, 150), "s": (200, -150)}
    nodes = [node(name, *at, "traffic_light" if name in "ab" else "priority") for name, at in places.items()]
    edges = [edge(name, extra=f"name={quoteattr(MARKUP)}") for name in ("wa", "ab", "be", "na", "sb")]
    flows = [flow("wa", "be"), flow("na", "be", 'period="30"'), flow("sb", "be", 'period="30"')]
    config = write(folder / "scenario", (nodes, edges), flows, options={"end": 200})
    result = greenband.evaluate(config, "plan", "actuated", seeds=1, out=folder / "run")
    shutil.rmtree(folder / "scenario")
    (result.folder / "report.html").unlink()
    code = (
        "import sys; sys.modules.update(ray=None, torch=None); from greenband.api.reporting import report; report('.')"
    )
    subprocess.run([sys.executable, "-c", code], cwd=result.folder, check=True)
    return result.folder


@pytest.fixture(scope="module")
def page(run):
    """Every test also checks that the page made no complaint and no request."""
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET).new_page()
        page.faults, address = [], (run / "report.html").as_uri()
        page.on("console", lambda message: page.faults.append(message.text))
        page.on("pageerror", lambda error: page.faults.append(error.stack))
        page.on("request", lambda request: request.url == address or page.faults.append(request.url))
        page.goto(address)
        page.wait_for_selector(".streets.ready")
        yield page


@pytest.fixture(autouse=True)
def _no_faults(page):
    yield
    assert page.faults == []


def pictures(page, section):
    return page.locator(f"{section} canvas").evaluate_all("all => all.map(canvas => canvas.toDataURL())")


def test_the_replay_plays_and_scrubs(page):
    start = pictures(page, ".replay")
    page.click(".play")
    page.locator("output", has_text="00:00:1").wait_for()
    page.click(".play")
    assert all(before != after for before, after in zip(start, pictures(page, ".replay"), strict=True))
    page.get_by_label("Time", exact=True).fill("100")
    assert page.inner_text("output") == "00:01:41"
    assert len(set(pictures(page, ".replay"))) == 2
    page.get_by_label("Time", exact=True).fill("0")
    assert pictures(page, ".replay") == start


def test_the_green_band_is_as_wide_as_the_plan_makes_it(page):
    """Both lights give 42 s of 90 at the same time, and the second is 200 m on: 14 s at the limit."""
    page.select_option(".pace", "1.0")
    share = page.locator(".timespace small").first.inner_text().removeprefix("green all the way ").partition("%")[0]
    assert int(share) == pytest.approx(100 * (42 - 14) / 90, abs=3)


def test_choosing_a_junction_and_a_controller_changes_the_figures(page):
    assert page.locator(".marker").count() == 4
    before = page.inner_text(".movements tbody")
    page.locator(".marker:not(.chosen)").first.click()
    assert page.inner_text(".movements tbody") != before
    assert len(set(pictures(page, ".timespace"))) == 2
    page.locator("select.controller").last.select_option(label="Existing plan")
    assert page.locator(".junctions td:last-child").all_inner_texts() == ["+0.0 s"] * 2


def test_levels_of_service_change_at_the_usual_delays(page):
    delays_s = [0, 10, 10.1, 20, 20.1, 35, 35.1, 55, 55.1, 80, 80.1]
    assert page.evaluate("delays => delays.map(delay => levelOf(delay).name).join('')", delays_s) == "AABBCCDDEEF"


def test_names_stay_text(page):
    assert MARKUP in page.inner_text(".junctions")
    assert MARKUP in page.inner_text(".movements tbody")
    assert page.locator("img").count() == 0
