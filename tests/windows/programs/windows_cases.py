"""Programs for the tests under Wine. The first argument names one, and gets the others."""

import ctypes
import json
import multiprocessing
import os
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[2] / "e2e" / "scenarios"))

from _truth import burn, hot_spot, spin


def work(seconds):
    burn(float(seconds))


def call(*command):
    """Prints the whole exit code, of which Linux would show only eight bits."""
    print(subprocess.call(command))


def keep_barrier(barrier):
    global everyone
    everyone = barrier


def meet(_):
    everyone.wait()
    spin(0.02)
    return os.getpid()


def pool():
    """Each of three workers takes one task. Leaving the block ends them by TerminateProcess."""
    barrier = multiprocessing.Barrier(3)
    with multiprocessing.Pool(3, keep_barrier, [barrier]) as workers:
        print(json.dumps(workers.map(meet, range(3), chunksize=1)))


def work_and_wait():
    hot_spot(0.4)
    print("worked", flush=True)
    while True:
        time.sleep(0.05)


def wait_without_handler():
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    work_and_wait()


def killed_worker():
    command = [sys.executable, __file__, "work_and_wait"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as child:
        child.stdout.readline()
        time.sleep(0.3)
        child.terminate()
    print(child.returncode)


def killed_main():
    hot_spot(0.4)
    time.sleep(0.3)
    os.kill(os.getpid(), 9)


def child_outlives_parent():
    """The child's input ends when the parent has gone."""
    print("parent leaving", flush=True)
    subprocess.Popen([sys.executable, __file__, "work_after_input"], stdin=subprocess.PIPE)
    os._exit(0)


def work_after_input():
    sys.stdin.read()
    hot_spot()
    print("child done")


def unobserved():
    hot_spot()
    print(sys.flags, sys.prefix, sys.base_prefix, sys.path, sorted(sys.modules), sep="\n")
    print(sys.getprofile(), sys.gettrace(), threading.active_count())
    print([signal.getsignal(number) for number in sorted(signal.valid_signals())])
    print(os.open(os.devnull, os.O_RDONLY))


def venv_child():
    import venv

    home = Path("an env").absolute()
    venv.create(home, clear=True)
    (home / "Lib/site-packages/only_in_venv.py").write_text("VALUE = 42\n")
    call(str(home / "Scripts/python.exe"), __file__, "describe_venv", str(home))


def describe_venv(home):
    import only_in_venv

    print(sys.prefix == home != sys.base_prefix, only_in_venv.VALUE)
    print(sys.executable.startswith(home))


def stock_child():
    """Starts the python.exe that the launcher stands in for."""
    folder = Path(sys.prefix, "Scripts" if sys.prefix != sys.base_prefix else "")
    call(str(folder / "python.exe"), __file__, "work", "0.3")


def crowd(count):
    """More children at once than the aggregator keeps instances of its pipe."""
    code = "import sys; print(flush=True); sys.stdin.read()"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    children = [
        subprocess.Popen([sys.executable, "-IS", "-c", code], **pipes) for _ in range(int(count))
    ]
    for child in children:
        child.stdout.readline()
    for child in children:
        child.communicate()


def contend():
    """Prints for how long the two working threads did not run."""
    idle = []

    def contender():
        started = time.perf_counter()
        for _ in range(15_000_000):
            pass
        idle.append(time.perf_counter() - started - time.thread_time())

    def sleeper():
        time.sleep(0.5)

    threads = [threading.Thread(target=job) for job in (contender, contender, sleeper)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    print(sum(idle))


def work_beside_idle_threads():
    """Each phase is too short to be seen if the idle threads get their share of the samples."""
    for _ in range(30):
        threading.Thread(target=threading.Event().wait, daemon=True).start()
    time.sleep(1)
    for phase in range(20):
        exec(compile("spin(0.1)", f"phase {phase}", "exec"))


def await_input():
    import asyncio

    async def wait():
        await asyncio.to_thread(sys.stdin.read)  # awaiting

    print(flush=True)
    asyncio.run(wait())


def capture_errors():
    """As pytest does. The files that it keeps take up the values of the handles that were freed."""
    saved = os.dup(2)
    os.dup2(os.open("captured", os.O_WRONLY | os.O_CREAT), 2)
    for _ in range(8):
        os.open("captured", os.O_RDONLY)
    os.dup2(saved, 2)


def describe_access(name):
    """The access list of a file or a pipe, in the Security Descriptor Definition Language."""
    import _winapi

    read_control, file_object, owner_and_list = 0x20000, 1, 1 | 4
    api = ctypes.WinDLL("advapi32")
    handle = _winapi.CreateFile(name, read_control, 7, 0, _winapi.OPEN_EXISTING, 0, 0)
    descriptor, text = ctypes.c_void_p(), ctypes.c_wchar_p()
    parts = [None] * 4
    api.GetSecurityInfo(
        ctypes.c_void_p(handle), file_object, owner_and_list, *parts, ctypes.byref(descriptor)
    )
    api.ConvertSecurityDescriptorToStringSecurityDescriptorW(
        descriptor, 1, owner_and_list, ctypes.byref(text), None
    )
    _winapi.CloseHandle(handle)
    return text.value


def pipe_access():
    (address,) = [word for word in os.environ["PROFPYTHON_RUN"].split(":") if "profpython-" in word]
    print(describe_access(rf"\\.\pipe\{address}"))


def hoard():
    global kept
    kept = [bytes(100_000) for _ in range(1000)]  # hoarding


def hoarding_child():
    child = multiprocessing.Process(target=hoard)
    child.start()
    child.join()


def install_script(folder):
    """As pip installs the commands of a package."""
    from pip._vendor.distlib.scripts import ScriptMaker

    ScriptMaker(None, folder).make("tool = _truth:hot_spot")


def labelled_pool():
    import profpython

    with profpython.label("load"):
        child = multiprocessing.Process(target=work, args=[0.3])
        child.start()
        child.join()
    # The CPU clock moves in steps. The work around it keeps each step of hot_spot in the pause.
    profpython.pause()
    spin(0.15)
    hot_spot(0.3)
    spin(0.15)
    profpython.resume()
    print(profpython.active())


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
