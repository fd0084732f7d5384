"""A tab that is driven through the DevTools protocol alone, because Playwright keeps its own pages visible."""

import json
import time
from typing import Any

from playwright.sync_api import Browser

PATIENCE_SECONDS = 60


class Tab:
    def __init__(self, browser: Browser, url: str) -> None:
        self.devtools = browser.new_browser_cdp_session()
        self.target = self.devtools.send("Target.createTarget", {"url": url})
        self.session = self.devtools.send("Target.attachToTarget", self.target)
        self.replies: list[dict[str, Any]] = []
        self.devtools.on("Target.receivedMessageFromTarget", self._keep_reply)

    def evaluate(self, expression: str) -> Any:
        """A promise is awaited."""
        reply = self._send("Runtime.evaluate", expression=expression, awaitPromise=True)
        return reply.get("result", {}).get("value")

    def press(self, key: str) -> None:
        self._send("Input.dispatchKeyEvent", type="keyDown", key=key)

    def activate(self) -> None:
        self.devtools.send("Target.activateTarget", self.target)

    def close(self) -> None:
        self.devtools.send("Target.closeTarget", self.target)

    def _send(self, method: str, **params: object) -> Any:
        self.replies.clear()
        message = json.dumps({"id": 1, "method": method, "params": params})
        self.devtools.send("Target.sendMessageToTarget", {**self.session, "message": message})
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not self.replies and time.monotonic() < deadline:
            time.sleep(0.02)
            self.devtools.send("Browser.getVersion")  # Playwright delivers events only during a call.
        return self.replies[0].get("result", {})

    def _keep_reply(self, event: dict[str, str]) -> None:
        self.replies.append(json.loads(event["message"]))
