"""A test suite to be profiled. Each piece of work is logged under the name of its function."""

import subprocess
import sys
import threading
import time
from pathlib import Path

import profpython
import pytest
from _truth import burn

PIECE_S = 0.15


def on_import():
    burn(PIECE_S)


on_import()


@pytest.fixture
def database():
    burn(PIECE_S)
    yield
    burn(PIECE_S)


@pytest.fixture(scope="session")
def held_label():
    with profpython.label("held"):
        yield


@pytest.mark.usefixtures("database", "held_label")
def test_query():
    burn(PIECE_S)


@pytest.mark.parametrize("word", ["a b"])
def test_child(word):
    code = f"import _truth; _truth.hot_spot({PIECE_S})"
    subprocess.run([sys.executable, "-c", code], cwd=Path(__file__).parents[1], check=True)


def in_thread():
    burn(PIECE_S)


def test_thread():
    thread = threading.Thread(target=in_thread)
    thread.start()
    thread.join()


def test_nap():
    time.sleep(0.5)
