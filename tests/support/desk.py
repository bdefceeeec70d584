"""The review desk, as a browser test uses it."""

from playwright.sync_api import expect


class Desk:
    def __init__(self, page, app, query=""):
        self.page = page
        self.transcript = page.get_by_role("log")
        self.assertions = page.get_by_label("Assertions, one to a line")
        self.status = page.locator(".desk .status")
        page.goto(f"{app.url}/review{query}")
        expect(self.status).to_contain_text("All saved")
        page.locator(".desk .left > *").wait_for()

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    def write(self, text):
        """Type assertions, and stay in the box."""
        self.press("a")
        self.page.keyboard.type(text)

    def shows(self, text):
        expect(self.transcript).to_contain_text(text)

    def settle(self):
        expect(self.status).to_contain_text("All saved")
