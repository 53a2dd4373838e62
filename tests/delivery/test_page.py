"""The report's page in headless Chromium, which can resolve no host name."""

import shutil
from itertools import cycle

import pytest

from closeout.domain.result.data.report import OUTCOMES, Gap
from closeout.render.page.html import page as page_of
from support.reports import change, report

ATTACKS = [
    "<script>window.attacked = 1</script>",
    '"><img src="http://127.0.0.1:1/" onerror="window.attacked = 1">',
    "</title></style></script><!-- {{ 7 * 7 }} `<b>`",
    "W" * 300,
]
CHANGES = [
    change(1, agent="claude", kinds=["stub", "test-skipped"]),
    change(2, "reverted", "codex", repository="acme/gears"),
    change(3, "merged-empty", "claude", repository="acme/gears"),
    change(4, kinds=["stub"], title="Parse dates"),
    change(5),
]
_CONTRAST = """() => {
  const light = (colour) => {
    const [r, g, b] = colour.match(/[\\d.]+/g).map((c) => (c / 255) ** 2.2);
    return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
  };
  const behind = (node) => {
    const colour = getComputedStyle(node).backgroundColor;
    return colour.startsWith("rgba") ? behind(node.parentElement) : colour;
  };
  const ratios = [...document.body.querySelectorAll(":not(script, option)")]
    .filter((node) => node.textContent.trim())
    .map((node) => light(getComputedStyle(node).color) / light(behind(node)));
  return Math.min(...ratios.map((ratio) => Math.max(ratio, 1 / ratio)));
}"""


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright  # The usual tests should not pay for it.

    program = shutil.which("chromium")
    assert program, "chromium is not on PATH"
    quiet = ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND"]
    with sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=program, args=quiet)


@pytest.fixture
def show(browser, tmp_path):
    """Opens a report. No page may ask for anything but itself, or log an error."""
    file, requests, errors, pages = tmp_path / "report.html", set(), [], []

    def open_page(data, width=1100, **settings):
        file.write_text(page_of(data), encoding="utf-8")
        pages.append(page := browser.new_page(viewport={"width": width, "height": 800}, **settings))
        page.on("request", lambda request: requests.add(request.url))
        page.on("console", lambda message: errors.append(message.text))
        page.on("pageerror", errors.append)
        page.goto(file.as_uri())
        return page

    yield open_page
    for page in pages:
        page.close()
    assert (requests, errors) == ({file.as_uri()}, [])


def listed(page):
    return page.locator("#changes > li:not([hidden]) h3 a").all_inner_texts()


def test_filters(show):
    page = show(report(CHANGES))
    assert listed(page) == ["#4", "#3", "#2", "#1"]
    assert page.get_by_role("link", name="#2").get_attribute("href") == CHANGES[1].url

    assert page.locator("#repositories tbody tr").first.locator("td").all_inner_texts() == [
        *("2 of 2 (100%)", "2 of 2 (100%)", "0 of 2 (0%)")
    ]

    page.select_option("#agent", "claude")
    assert listed(page) == ["#3", "#1"]
    page.select_option("#kind", "stub")
    assert page.locator("#changes .kind:visible").all_inner_texts() == ["stub"]
    page.select_option("#repository", "acme/gears")
    assert (listed(page), page.inner_text("#count")) == ([], "Nothing matches these filters.")
    for name in ("#agent", "#kind"):
        page.select_option(name, "")
    assert listed(page) == ["#3", "#2"]
    page.select_option("#repository", "")
    page.fill("#text", "DATES")
    assert (listed(page), page.inner_text("#count")) == (["#4"], "1 change")


def test_keyboard_reaches_the_filters_and_the_folded_findings(show):
    page = show(report([*CHANGES, change(6, agent="claude", kinds=["stub"] * 8)]))

    def tab_to(selector):
        for _ in range(20):
            page.keyboard.press("Tab")
            if page.locator(f"{selector}:focus-visible").count():
                return
        pytest.fail(f"Tab does not reach {selector}")

    tab_to("#agent")
    page.keyboard.press("ArrowDown")
    first = page.locator("#changes > li").first.locator(".kind:visible")
    assert (listed(page), first.count()) == (["#6", "#3", "#1"], 5)
    tab_to("#changes button")
    page.keyboard.press("Enter")
    assert first.count() == 8


@pytest.mark.parametrize("theme", ["light", "dark"])
def test_hostile_text_stays_text_and_is_legible_on_a_phone(show, theme):
    changes = [
        change(
            n,
            agent=text,
            repository=text,
            title=text,
            author=text,
            url="javascript:window.attacked = 1",
            findings=[{"rule": text, "kind": text, "path": text, "line": 1, "message": text}],
        )
        for n, text in enumerate(ATTACKS)
    ]
    gaps = [Gap(kind="change", subject=text, reason=text) for text in ATTACKS]
    page = show(report([*changes, *CHANGES], gaps=gaps), width=320, color_scheme=theme)

    assert set(ATTACKS) <= set(page.locator("#changes h3 bdi").all_text_contents())
    assert page.locator("img, [href^=javascript], #changes b").count() == 0
    assert (page.locator("script").count(), page.evaluate("window.attacked")) == (1, None)
    assert page.evaluate("document.documentElement.scrollWidth") == 320
    assert page.evaluate(_CONTRAST) >= 4.5
    is_dark = page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(15, 19, 25)"
    assert is_dark == (theme == "dark")
    page.select_option("#repository", ATTACKS[1])
    assert page.inner_text("#count") == "1 change"


def test_outcomes_differ_without_colour_and_findings_show_without_scripts(show):
    data = report([change(n, outcome) for n, outcome in enumerate(OUTCOMES)])
    looks = show(data).eval_on_selector_all(
        ".bar i", "all => all.map(getComputedStyle).map((s) => s.backgroundImage + s.boxShadow)"
    )
    assert len(set(looks)) == len(OUTCOMES)

    plain = show(data, java_script_enabled=False)
    assert (listed(plain), plain.is_visible("#filters")) == (["#4", "#2", "#1"], False)


def test_no_change_and_one_by_a_person(show):
    assert "No change was read." in show(report([], names=["acme/widgets"])).inner_text("main")

    page = show(report([change(1)]))
    text = page.inner_text("body")
    for said in ("1 pull request, on 2026-01-05", "No change shows a sign", "Nothing was found"):
        assert said in text
    assert (page.locator("figcaption").all_inner_texts(), page.locator(".week").count()) == (
        ["People"],
        1,
    )


def test_ten_thousand_changes(show):
    agents = cycle(["claude", "codex", "copilot", None])
    changes = [change(n, agent=next(agents), kinds=["stub"] * (n % 2)) for n in range(1, 10_001)]
    page = show(report(changes))

    assert "7,500 of 10,000 (75%)" in page.inner_text("#summary")
    assert page.inner_text("#count") == "5,000 changes, of which the newest 25 are shown"
    assert (page.locator(".week").count(), page.locator("#weeks tbody tr").count()) == (104, 120)
    page.select_option("#agent", "claude")
    page.click("#more")
    assert listed(page) == [f"#{n}" for n in range(9997, 9597, -4)]
    assert page.inner_text("#changes li:focus a") == "#9897"
