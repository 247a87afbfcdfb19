"""The site, opened from its folder in headless Chromium."""

import shutil

import pytest
from books import block, write
from playwright.sync_api import expect, sync_playwright

from symstat.cli import run

CHROMIUM = shutil.which("chromium")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="chromium is not installed")
SUM = " + ".join(f"x_{{{i}}}" for i in range(40))
PAGES = {
    "README.md": "# Handbook\n\n<script>document.title = 'run'</script>\n\n[x](javascript:alert(1))",
    "1-laws/1-pareto.md": "# Pareto\n\n" + block("X ~ Pareto(shape=a, scale=1)", "? E[X]"),
    "1-laws/2-levy.md": f"# Lévy\n\n$${SUM}$$\n\n${SUM.replace(' +', ',')}$\n\n"
    "## Tails\n\nA zebra <img src=x onerror=alert(1)> crossing.",
}


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    write(folder / "book", PAGES)
    options = ["-f", "html", "-o", str(folder / "out"), "--cache", str(folder / "cache")]
    assert run(["build", str(folder / "book"), *options]) == 0
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM), (folder / "out" / "html").as_uri()


@pytest.fixture
def opened(site):
    """Every test also shows that a page has no error, and asks for nothing outside its folder."""
    (browser, address), faults = site, []
    context = browser.new_context(offline=True)

    def page_called(name, width=1280):
        page = context.new_page()
        page.set_viewport_size({"width": width, "height": 700})
        for event in ("pageerror", "requestfailed", "dialog"):
            page.on(event, lambda fault: faults.append(fault))
        page.on("request", lambda request: request.url.startswith(address) or faults.append(request))
        page.goto(f"{address}/{name}.html")
        return page

    yield page_called
    context.close()
    assert faults == []


def test_the_contents_lead_through_the_book(opened):
    page = opened("index")
    assert page.title() == "Handbook" and not page.locator('a[href^="javascript"]').count()
    page.locator("main").get_by_role("link", name="Pareto").click()
    page.locator("[rel=next]").click()
    expect(page.locator("h1")).to_have_text("Lévy")
    expect(page.locator("#theContents [aria-current]")).to_have_text("Lévy")


def test_the_search_finds_a_section_whatever_its_accents(opened):
    page = opened("index")
    page.get_by_role("searchbox").fill("unicorn")
    expect(page.locator("#theFound")).to_have_text("Nothing was found.")
    page.get_by_role("searchbox").fill("LEVY zebra")
    expect(page.locator("#theFound a")).to_contain_text(["<img src=x"])
    page.keyboard.press("Enter")
    page.wait_for_url("**/laws-levy.html#tails")


def test_substeps_fold_and_the_answer_stays(opened):
    page = opened("laws-pareto")
    first, last = (page.locator("main details").nth(i).locator(".display").first for i in (0, -1))
    page.locator("main summary").first.click()
    expect(first).to_be_hidden()
    expect(last).to_be_visible()
    page.get_by_role("button", name="Fold substeps").click()
    expect(last).to_be_hidden()
    expect(page.locator("menclose")).to_be_visible()
    page.get_by_role("button", name="Show substeps").click()
    expect(first).to_be_visible()


def test_a_formula_is_copied_as_latex(opened):
    page = opened("laws-levy")
    page.locator(".formula").hover()
    page.get_by_role("button", name="Copy as LaTeX").click()
    page.get_by_role("searchbox").press("ControlOrMeta+v")
    expect(page.get_by_role("searchbox")).to_have_value(SUM)


def test_a_phone_has_a_menu_and_scrolls_only_the_wide_formula(opened):
    page = opened("laws-levy", width=360)
    assert page.evaluate("document.fonts.load('1em \"Latin Modern Math\"').then(fonts => fonts.length)") == 1
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    assert page.locator(".display").evaluate("box => box.scrollWidth > box.clientWidth")
    expect(page.locator("#theContents")).to_be_hidden()
    page.locator("#theMenu").click()
    page.locator("#theContents").get_by_role("link", name="Pareto").click()
    expect(page.locator("h1")).to_have_text("Pareto")
