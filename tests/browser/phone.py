"""A person with a browser, who finds things by what they are called on the screen."""

from playwright.async_api import expect

from messaging.words import catalogue

PATIENCE_MS = 40_000
"""It only turns a hang into a failure."""
SMALL_PHONE = {"viewport": {"width": 360, "height": 640}, "is_mobile": True, "has_touch": True}
DESKTOP = {"viewport": {"width": 1280, "height": 760}, "is_mobile": False, "has_touch": False}
MOST_TABS = 40
COPY_PICTURE = """async (bytes) => {
  const picture = new Blob([new Uint8Array(bytes)], {type: "image/png"});
  await navigator.clipboard.write([new ClipboardItem({"image/png": picture})]);
}"""

expect.set_options(timeout=PATIENCE_MS)


class Phone:
    def __init__(self, page, site, faults):
        self.page, self.site, self.language = page, site, "en"
        self.replies = page.locator("#messages .from-bot")
        self.sent = page.locator("#messages .from-user")
        self.unsent = page.locator("#unsent li")
        self.box = page.locator("#text")
        self._faults = faults
        page.set_default_timeout(PATIENCE_MS)
        page.on("pageerror", lambda error: faults.append(f"{error}\n{error.stack}"))
        page.on("console", self._note_error)
        page.on("request", self._note_other_host)

    def _note_error(self, logged):
        """Such as a breach of the content policy. Tests make requests fail on purpose."""
        if logged.type == "error" and not logged.text.startswith("Failed to load resource"):
            self._faults.append(logged.text)

    def _note_other_host(self, request):
        if not request.url.startswith(f"{self.site.url}/"):
            self._faults.append(f"asked for {request.url}")

    def words(self, key):
        return catalogue(self.language)[key if "." in key else f"web_page.{key}"]

    def button(self, key, within=None):
        return (within or self.page).get_by_role("button", name=self.words(key), exact=True)

    @property
    def dialog(self):
        return self.page.get_by_role("dialog")

    async def new_tab(self):
        return Phone(await self.page.context.new_page(), self.site, self._faults)

    async def sign_in(self, link):
        await self.page.goto(link)
        await self.button("sign_in").click()
        await self.is_in_the_chat()

    async def is_in_the_chat(self):
        await expect(self.page.locator("#app.loaded")).to_be_visible()

    async def go_to(self, view):
        await self.page.get_by_role("navigation").get_by_role("link", name=self.words(view)).click()
        await expect(self.page.locator(f"#{view}-view")).to_be_visible()

    async def send(self, text):
        await self.box.fill(text)
        await self.button("send").click()

    async def reply_to(self, action):
        """The first new message of the bot's."""
        before = await self.replies.count()
        await action
        await expect(self.replies.nth(before)).to_be_attached()
        return self.replies.nth(before)

    async def ask(self, text):
        return await self.reply_to(self.send(text))

    async def attach(self, name, content):
        async with self.page.expect_file_chooser() as choosing:
            await self.button("attach").click()
        file = {"name": name, "mimeType": "application/octet-stream", "buffer": content}
        await (await choosing.value).set_files(file)

    async def paste_picture(self, png):
        """Through the real clipboard, which a headless browser shares with no other program."""
        await self.page.context.grant_permissions(["clipboard-read", "clipboard-write"])
        await self.page.evaluate(COPY_PICTURE, list(png))
        await self.box.press("ControlOrMeta+v")

    async def press_by_keyboard(self, control, by="Tab"):
        await expect(control).to_be_visible()
        for _ in range(MOST_TABS):
            if await control.evaluate("(control) => control === document.activeElement"):
                return await self.page.keyboard.press("Enter")
            await self.page.keyboard.press(by)
        raise AssertionError(f"{by} never reaches {control}")

    async def invite(self, name):
        """As an admin, makes a link for a new user."""
        await self.go_to("settings")
        await self.button("invite").click()
        await self.page.get_by_label(self.words("their_name")).fill(name)
        await self.button("make_link").click()
        return await self._take_link()

    async def link_for_another_device(self):
        await self.go_to("settings")
        await self.button("add_device").click()
        return await self._take_link()

    async def _take_link(self):
        link = await self.page.get_by_label(self.words("the_link"), exact=True).input_value()
        await self.button("close", self.dialog).click()
        await self.go_to("chat")
        return link

    async def status_of(self, path):
        return await self.page.evaluate("async (path) => (await fetch(path)).status", path)
