"""Starts the system's Chromium, or the browser that $CHROMIUM names."""

import os
import shutil

NAMES = ("chromium", "chromium-browser", "google-chrome")


def find_chromium():
    """Its path, or None."""
    wanted = [os.environ["CHROMIUM"]] if "CHROMIUM" in os.environ else NAMES
    return next(filter(None, map(shutil.which, wanted)), None)


def launch_chromium(playwright):
    return playwright.chromium.launch(
        executable_path=find_chromium(), args=["--disable-gpu", "--disable-quic"]
    )
