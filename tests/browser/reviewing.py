"""What a reviewer does in the console."""

from playwright.sync_api import expect

CONSOLE = "/t/arithmetic/review/"


def ratify(page):
    waiting = page.locator(".item .panel:not(.approved)")
    for left in reversed(range(waiting.count())):
        waiting.first.get_by_role("button", name="Approve").click()
        expect(waiting).to_have_count(left)
    page.get_by_role("button", name="Ratify").click()
    expect(page.locator("#verdict h2 .badge")).to_contain_text("✓ratified")


def ratify_all(page):
    for place in range(page.locator("#targets a").count()):
        tab = page.locator("#targets a").nth(place)
        page.goto(tab.get_attribute("href"))
        ratify(page)
