"""Chromium, for the pages that plain HTTP cannot read. It starts at the first such page."""

import asyncio
import os
import shutil
from contextlib import AsyncExitStack
from typing import TYPE_CHECKING

from dossier.core.errors import SourceError
from dossier.core.extras import install_line
from dossier.core.paths import expand_home
from dossier.net import urls
from dossier.net.addresses import Guard
from dossier.net.http import MAX_BYTES, Answer
from dossier.net.socks import SocksProxy

if TYPE_CHECKING:
    from playwright.async_api import Browser as Chromium
    from playwright.async_api import ProxySettings

    from dossier.sources.browser.visit import Admit

_COMMANDS = (
    *("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome", "microsoft-edge", "msedge"),
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    r"C:\Program Files\Google\Chrome\Application\chrome.exe",
    r"C:\Program Files (x86)\Microsoft\Edge\Application\msedge.exe",
)
# UDP would go round the proxy.
_FLAGS = (
    "--disable-quic",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
)
_INSTALL_PLAYWRIGHT = f"Install the browser extra: {install_line('browser')}"
_INSTALL_CHROMIUM = "Install Chromium or Chrome (on Debian: apt install chromium), or set DOSSIER_CHROMIUM to its path."
_AT_ONCE = 2
_DEADLINE = 45.0


class Browser:
    """A browser that cannot be started is a "misconfigured" SourceError, whose message is the fix."""

    def __init__(self, executable: str | None, guard: Guard) -> None:
        self._executable = executable
        self._guard = guard
        self._chromium: Chromium | None = None
        self._running = AsyncExitStack()
        self._starting = asyncio.Lock()
        self._slots = asyncio.Semaphore(_AT_ONCE)

    async def render(self, url: str, admit: "Admit") -> Answer:
        """The HTML of what a person would see. `admit` may refuse each address that the page moves to."""
        chromium = await self._started()
        from playwright.async_api import Error

        from dossier.sources.browser.visit import Visit

        # Scripts, styles and data come on top of the page itself.
        async with self._slots, SocksProxy(self._guard, budget=3 * MAX_BYTES) as proxy:
            try:
                context = await chromium.new_context(
                    proxy=_through(proxy),
                    accept_downloads=False,
                    service_workers="block",
                    reduced_motion="reduce",
                    viewport={"width": 1280, "height": 4000},  # tall, for what appears only when scrolled to
                )
                try:
                    async with asyncio.timeout(_DEADLINE):
                        return await Visit(await context.new_page(), proxy, admit).read(url)
                finally:
                    await context.close()
            except TimeoutError:
                raise SourceError("timeout", f"{urls.authority(url)} did not finish loading in the browser.") from None
            except Error:
                raise SourceError("broken", f"The browser could not show the page at {urls.authority(url)}.") from None

    async def version(self) -> str:
        return (await self._started()).version

    async def aclose(self) -> None:
        self._chromium = None
        await self._running.aclose()

    async def _started(self) -> "Chromium":
        async with self._starting:
            if self._chromium is None or not self._chromium.is_connected():
                await self.aclose()
                self._chromium = await self._launch()
            return self._chromium

    async def _launch(self) -> "Chromium":
        path = self._find()
        try:
            from playwright.async_api import Error, async_playwright
        except ImportError:
            fix = _INSTALL_PLAYWRIGHT if path else f"{_INSTALL_PLAYWRIGHT} {_INSTALL_CHROMIUM}"
            raise SourceError("misconfigured", fix) from None
        playwright = await self._running.enter_async_context(async_playwright())
        path = path or shutil.which(playwright.chromium.executable_path)
        if path is None:
            raise SourceError("misconfigured", _INSTALL_CHROMIUM)
        # What Chromium asks for on its own account, such as updates, goes nowhere.
        dead_end = await self._running.enter_async_context(SocksProxy(None))
        root = hasattr(os, "geteuid") and os.geteuid() == 0  # Chromium's sandbox refuses to run as root
        try:
            chromium = await playwright.chromium.launch(
                executable_path=path, args=_FLAGS, proxy=_through(dead_end), chromium_sandbox=not root
            )
        except Error as error:
            cause = " with its sandbox" if "sandboxing failed" in str(error).lower() else ""
            raise SourceError("misconfigured", f"{path} does not start{cause}. {_INSTALL_CHROMIUM}") from None
        self._running.push_async_callback(chromium.close)
        return chromium

    def _find(self) -> str | None:
        if self._executable is None:
            return next(filter(None, map(shutil.which, _COMMANDS)), None)
        if path := shutil.which(str(expand_home(self._executable))):
            return path
        raise SourceError(
            "misconfigured", f"DOSSIER_CHROMIUM is {self._executable}, which is no program. Correct or unset it."
        )


def _through(proxy: SocksProxy) -> "ProxySettings":
    # Unless told so, Chromium dials loopback and link-local addresses directly.
    return {"server": proxy.url, "bypass": "<-loopback>"}
