"""Blocks of profpython.record. Each case writes its profiles into the working folder."""

import concurrent.futures
import contextlib
import multiprocessing
import os
import pathlib
import signal
import subprocess
import sys
import threading
import time

import profpython
from _truth import spin

PATH = "block.profpy"


def work():
    spin(0.2)


def before():
    spin(0.1)


def after():
    spin(0.1)


def inside():
    work()


@profpython.label("decorated")
def in_worker(_=None):
    work()
    return profpython.active()


def state():
    descriptors = os.listdir("/proc/self/fd") if sys.platform == "linux" else []
    return dict(os.environ), sys.executable, len(descriptors), threading.active_count()


def assert_no_child():
    if sys.platform != "win32":
        with contextlib.suppress(ChildProcessError):
            raise AssertionError(os.waitpid(-1, os.WNOHANG))


def plain():
    was, was_active = state(), profpython.active()
    before()
    with contextlib.suppress(KeyError), profpython.record(pathlib.Path(PATH)) as recording:
        assert profpython.active()
        assert_no_child()
        os.chdir("..")
        with profpython.label("outer"), profpython.label("é"):
            inside()
        raise KeyError
    after()
    assert (state(), profpython.active()) == (was, was_active)
    assert_no_child()
    assert recording.load().complete
    assert profpython.load(recording, label="é").cpu_s > 0


def past_duration():
    while profpython.active():
        time.sleep(0.01)
    plain()


def workers():
    contexts = map(multiprocessing.get_context, multiprocessing.get_all_start_methods())
    with multiprocessing.get_context("spawn").Pool(1) as earlier:
        earlier.apply(before)
        with profpython.record(PATH):
            earlier.apply(inside)
            for context in contexts:
                with concurrent.futures.ProcessPoolExecutor(1, context) as pool:
                    assert pool.submit(in_worker).result()
            code = "from record_cases import work\ndef in_subprocess(): work()\nin_subprocess()"
            subprocess.run([sys.executable, "-c", code], cwd=os.path.dirname(__file__), check=True)
        earlier.apply(after)


def joblib_twice():
    from joblib import Parallel, delayed

    for name, function in (("first", inside), ("second", in_worker)):
        with profpython.record(f"{name}.profpy"):
            Parallel(2)(delayed(function)() for _ in range(2))
    Parallel(2)(delayed(after)() for _ in range(2))


def pauses():
    with profpython.record(PATH):
        profpython.pause()
        time.sleep(0.1)
        before()
        time.sleep(0.1)
        with multiprocessing.get_context("spawn").Pool(1) as pool:
            pool.apply(profpython.resume)
        inside()


def overlapping():
    """The first block ends before one that another thread has begun inside it."""
    has_begun, may_end = threading.Event(), threading.Event()

    def in_thread():
        with profpython.record("thread.profpy"):
            has_begun.set()
            may_end.wait()
            in_worker()

    thread = threading.Thread(target=in_thread)
    with profpython.record(PATH):
        with profpython.record("empty.profpy"):
            pass
        inside()
        thread.start()
        has_begun.wait()
    may_end.set()
    thread.join()


def forks():
    with profpython.record(PATH):
        child = os.fork()
        if child != 0:
            os.waitpid(child, 0)
            signal.signal(signal.SIGINT, lambda number, frame: None)
            os.killpg(0, signal.SIGINT)
            inside()
    if child == 0:
        os._exit(0)


def dies():
    with profpython.record(PATH):
        inside()
        if os.fork() == 0:
            sys.stdin.read()
            os._exit(0)
        os.kill(os.getpid(), signal.SIGKILL)


def interrupted_start():
    """As by Ctrl-C, at the moment when the profiler has been told to begin."""

    def interrupt(frame, event, function):
        if event == "c_return" and function is os.write:
            raise KeyboardInterrupt  # This also removes the hook.

    sys.setprofile(interrupt)
    with contextlib.suppress(KeyboardInterrupt), profpython.record(PATH):
        sys.exit("the start was not interrupted")
    plain()


def bad_paths():
    for path in ("missing/block.profpy", ".", "fifo"):
        try:
            with profpython.record(path):
                print("it ran")
        except OSError as error:
            print(type(error).__name__, os.path.basename(error.filename))


if __name__ == "__main__":
    globals()[sys.argv[1]]()
