"""Starts the system's browsers, or those that $CHROMIUM and $FIREFOX name."""

import os
import shutil

PROGRAMS = {
    "chromium": ("chromium", "chromium-browser", "google-chrome"),
    "firefox": ("firefox-esr", "firefox"),
}
# Playwright turns off updates, telemetry and background requests in both. Firefox needs no name
# looked up to show a file.
FIREFOX_PREFERENCES = {"network.dns.disabled": True, "dom.ipc.processPrelaunch.enabled": False}


def launch_browser(playwright, name="chromium"):
    variable = name.upper()
    wanted = [os.environ[variable]] if variable in os.environ else PROGRAMS[name]
    path = next(filter(None, map(shutil.which, wanted)), None)
    if path is None:
        raise FileNotFoundError(f"install {name.title()}, or name it in ${variable}")
    if name == "firefox":
        # This channel drives a stock Firefox, through WebDriver BiDi.
        return playwright.firefox.launch(
            channel="moz-firefox", executable_path=path, firefox_user_prefs=FIREFOX_PREFERENCES
        )
    return playwright.chromium.launch(
        executable_path=path, args=["--disable-gpu", "--disable-quic"]
    )
