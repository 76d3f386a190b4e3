"""The dashboard in headless Chromium. A script error, a policy breach or an outside request fails a test."""

import re
import socket
from contextlib import ExitStack, contextmanager

import pytest
from fastapi import FastAPI
from fastapi.responses import HTMLResponse
from playwright.sync_api import expect

import tagtide
from support.workers import PATIENCE
from tagtide.app.http.server import running, serving

expect.set_options(timeout=1000 * PATIENCE)

MARKUP = "<img src=x onerror=\"document.title='run'\"><script>alert(1)</script><b>bold</b> #Markup"
PAGES = {
    "": "Most used",
    "hashtag/mercury": "Its meaning moved",
    "search?q=warm+cake": "Fresh from the oven",
    "concept/food": "#baking",
    "trends?window=3d": "#champions",
    "map": "commonest hashtags",
    "change": "#mercury",
    "expand": "Start from a common hashtag",
    "expand?seeds=space&not=rock": "As a stream rule",
    "text?q=guitar": "Sense here",
    "health": "Every record could be read",
    "api": "/v1/hashtags/{tag}/neighbors",
}


@contextmanager
def visiting(browser, url, **device):
    faults = []

    def note_error(message):
        if message.type == "error" and not re.search(r"status of 4\d\d|ERR_CONNECTION_", message.text):
            faults.append(message.text)

    with browser.new_context(base_url=url, **device) as context:
        page = context.new_page()
        page.set_default_timeout(1000 * PATIENCE)
        page.on("console", note_error)
        page.on("pageerror", faults.append)
        page.on("dialog", faults.append)
        page.on("request", lambda request: request.url.startswith(f"{url}/") or faults.append(request.url))
        yield page
    assert faults == []


@pytest.fixture
def page(browser, tide):
    with serving(tide, refresh_seconds=0.2) as url, visiting(browser, url) as opened:
        yield opened


def card(page, title):
    return page.get_by_role("region", name=title, exact=True)


def settle(page):
    expect(page.locator("h1")).to_be_visible()
    expect(page.locator("[aria-busy=true]")).to_have_count(0)


def test_search_and_follow_a_neighbour_by_keyboard(page, tide):
    page.goto("/")
    settle(page)
    page.keyboard.press("/")
    page.keyboard.type("#Sourd")
    expect(page.get_by_role("option")).to_have_text(
        [re.compile("#sourdough"), re.compile("Search for “#Sourd”")]
    )
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(page.locator("h1")).to_have_text("#Sourdough")

    links = card(page, "Neighbours").locator("td a")
    nearest = [near.hashtag for near in tide.neighbors("sourdough")]
    expect(links).to_have_text([f"#{tag}" for tag in nearest])
    expect(card(page, "Neighbours")).to_contain_text(tide.explain_neighbors("sourdough")[0].shared_words[0])
    links.first.press("Enter")
    expect(page.locator("h1")).to_have_text(re.compile(f"#{nearest[0]}", re.IGNORECASE))
    assert page.url.endswith(f"/#/hashtag/{nearest[0]}")
    page.go_back()
    expect(page.locator("h1")).to_have_text("#Sourdough")


def test_words_are_searched_and_a_misspelt_hashtag_gets_an_offer(page):
    page.goto("/")
    search = page.get_by_role("combobox")
    search.fill("distant comet")
    search.press("Enter")
    expect(card(page, "Posts").get_by_role("listitem").first).to_contain_text("comet")
    search.fill("#sofware")
    search.press("Enter")
    expect(page.locator("main")).to_contain_text("#sofware has never been seen")
    page.locator("main").get_by_role("link", name="#software").click()
    expect(page.locator("h1")).to_have_text("#Software")


def test_a_text_gets_its_senses_and_a_link_of_its_own(page, tide):
    page.goto("/#/text")
    senses = set()
    for text in ("Apple and Microsoft ship a laptop", "Slice the apple and the pear, add cinnamon"):
        page.get_by_role("textbox", name="Text").fill(text)
        found = tide.concepts(text)
        sense = next(term.concept for term in found.terms if term.term == "apple")
        senses.add(sense)
        expect(card(page, "Terms").get_by_role("row", name="apple")).to_contain_text(sense)
        expect(card(page, "Concepts").get_by_role("link")).to_have_text([c.concept for c in found.concepts])
    assert len(senses) == 2
    page.reload()
    expect(page.get_by_role("textbox", name="Text")).to_have_value(text)


def test_a_new_model_version_arrives_without_a_reload(page, tide):
    page.goto("/#/hashtag/onlyonce")
    expect(page.locator("#live")).to_have_text("Live · model 1")
    expect(card(page, "Neighbours")).to_contain_text("too rare")
    page.get_by_role("link", name="Show on the map").focus()

    posts = [f"The {thing} made the crowd sing #OnlyOnce #Rock" for thing in ("piano", "singer", "encore")]
    assert page.request.post("/v1/records", data=posts).ok
    expect(page.locator("#live")).to_have_text("Live · model 2")
    expect(card(page, "Neighbours").locator("td a")).to_have_text(
        [f"#{near.hashtag}" for near in tide.neighbors("onlyonce")]
    )
    expect(card(page, "Used with")).to_contain_text("#rock")
    expect(page.get_by_role("link", name="Show on the map")).to_be_focused()


def test_markup_stays_text(page, tide):
    tide.learn([{"text": MARKUP, "author": "<i>someone</i>"}, {"unreadable": MARKUP}])
    for address, place in {"hashtag/markup": "Example posts", "health": "Rejected records"}.items():
        page.goto(f"/#/{address}")
        expect(card(page, place)).to_contain_text("<script>alert(1)</script><b>bold</b>")
        assert card(page, place).locator("img, script, b, i").count() == 0
    page.goto("/#/search?q=bold")
    expect(card(page, "Posts").locator("li p").first).to_have_text(MARKUP)
    expect(card(page, "Posts").locator("li footer").first).to_contain_text("<i>someone</i>")
    page.goto("/#/hashtag/%3Cimg%20src%3Dx%3E")
    expect(page.locator("main")).to_contain_text("has never been seen")
    assert page.locator("main img").count() == 0


def test_the_map_zooms_pans_and_leads_to_a_hashtag(page):
    page.goto("/#/map?tag=tech")
    label = page.locator(".map").get_by_role("link", name="#tech", exact=True)
    expect(label).to_be_visible()
    for key in ("+", "ArrowUp", "ArrowDown"):
        place = label.get_attribute("style")
        page.locator(".map").press(key)
        expect(label).not_to_have_attribute("style", place)
    box = label.bounding_box()
    page.mouse.move(box["x"] + 5, box["y"] + 5)
    page.mouse.down()
    page.mouse.move(box["x"] - 45, box["y"] + 5, steps=3)
    page.mouse.up()
    assert "#/map" in page.url
    label.click()
    expect(page.locator("h1")).to_have_text("#Tech")


def test_a_bar_of_the_chart_narrows_the_period(page, tide):
    page.goto("/#/hashtag/mercury")
    chart = page.get_by_role("application")
    chart.press("Home")
    expect(card(page, "Volume")).to_contain_text("1 Mar 2024")
    chart.press("Enter")
    expect(page.get_by_label("From")).to_have_value("2024-03-01")
    posts = tide.overview("mercury", since="2024-03-01", until="2024-03-01").posts
    expect(page.locator(".figures dd").first).to_have_text(str(posts))


def test_spellings_are_merged_and_hashtags_muted_from_a_page(page, tide):
    page.goto("/#/hashtag/bakeoff")
    page.get_by_role("button", name="Merge #bake_off").click()
    expect(card(page, "Spellings")).to_contain_text("counted in")
    page.get_by_role("button", name="Mute #bakeoff").click()
    expect(page.get_by_role("button", name="Unmute #bakeoff")).to_be_visible()
    assert (tide.curation().merged, tide.curation().muted) == ({"bake_off": "bakeoff"}, ["bakeoff"])


def test_every_page_fits_a_phone(browser, tide):
    phone = {"viewport": {"width": 360, "height": 700}, "has_touch": True, "color_scheme": "dark"}
    with serving(tide) as url, visiting(browser, url, **phone) as page:
        for address, content in PAGES.items():
            page.goto(f"/#/{address}")
            expect(page.locator("main")).to_contain_text(content)
            settle(page)
            assert page.locator("html").evaluate("page => page.scrollWidth") <= 360, address


def test_every_page_of_an_empty_store_loads_and_a_stopped_server_shows(browser, tmp_path):
    with (
        tagtide.open(tmp_path / "empty.db") as tide,
        ExitStack() as server,
        visiting(browser, server.enter_context(serving(tide))) as page,
    ):
        for address in reversed(PAGES):
            page.goto(f"/#/{address}")
            settle(page)
        expect(page.locator("main")).to_contain_text("The store is empty")
        server.close()
        expect(page.locator("#live")).to_contain_text("Offline")


def test_the_dashboard_asks_for_the_token(browser, tide):
    with serving(tide, token="the-right-one") as url, visiting(browser, url) as page:
        page.goto("/#/hashtag/tech")
        page.get_by_label("API token").fill("a-wrong-one")
        page.keyboard.press("Enter")
        expect(page.get_by_role("alert")).to_contain_text("not this server's token")
        page.get_by_label("API token").fill("the-right-one")
        page.keyboard.press("Enter")
        expect(page.locator("h1")).to_have_text("#Tech")
        assert "the-right-one" not in page.url
        page.goto("/#/health")
        page.reload()
        page.get_by_role("button", name="Sign out").click()
        expect(page.locator("h1")).to_have_text("Sign in")


def test_a_page_of_another_origin_can_neither_read_nor_write(browser, tide):
    attempts = """async url => {
        const body = JSON.stringify({ text: "A post #planted" });
        const headers = { "Content-Type": "application/json" };
        const outcomes = await Promise.allSettled([
            fetch(`${url}/v1/status`).then(answer => answer.json()),
            fetch(`${url}/v1/records`, { method: "POST", body, headers }),
            fetch(`${url}/v1/records`, { method: "POST", body, mode: "no-cors" }),
        ]);
        return outcomes.map(outcome => outcome.status);
    }"""
    before = tide.status()
    with serving(tide) as url, other_site() as other, browser.new_context() as context:
        page, sent = context.new_page(), []
        page.goto(other)
        page.on("request", sent.append)
        assert page.evaluate(attempts, url) == ["rejected"] * 3
        assert sent
    assert tide.status() == before


@contextmanager
def other_site():
    """A blank page with no policy of its own."""
    blank = FastAPI()
    blank.add_route("/", lambda _: HTMLResponse("<title>Another site</title>"))
    with running(blank, socket.create_server(("127.0.0.1", 0))) as url:
        yield url
