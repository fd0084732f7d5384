"""The Chromium that benchmarks and browser tests drive."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from os import environ
from unittest.mock import patch

from playwright.sync_api import Browser, ViewportSize, sync_playwright

LAPTOP = ViewportSize(width=1366, height=768)
DISABLED_FEATURES = (
    # Chromium would draw the address bar's popups for each context, which costs three times what an empty page does.
    "WebUIOmniboxPopup,WebUIOmniboxAimPopup,"
    # Playwright's own list, which ours replaces. Among other things, it keeps the browser off the network.
    "AvoidUnnecessaryBeforeUnloadCheckSync,DestroyProfileOnBrowserClose,HttpsUpgrades,HttpsFirstBalancedModeAutoEnable,"
    "LensOverlay,MediaRouter,PaintHolding,SuppressFullscreenFromUnfocusedView,ThirdPartyStoragePartitioning,"
    "AvoidCorsURLLoaderRestartOnRedirect,OptimizationHints,NetworkTimeServiceQuerying,AimEnabled,PreconnectToSearch"
)


@contextmanager
def chromium() -> Iterator[Browser]:
    """The one on PATH, or else Playwright's own. `asyncio.run` cannot be used while it is open."""
    program = _chromium_on_path()
    # Playwright keeps an event loop running in this thread, which Django takes for async code.
    with patch.dict(environ, DJANGO_ALLOW_ASYNC_UNSAFE="true"), sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=[f"--disable-features={DISABLED_FEATURES}"])


def _chromium_on_path() -> str | None:
    for name in ("chromium", "chromium-browser", "google-chrome"):
        program = shutil.which(name)
        if program:
            return program
    return None
