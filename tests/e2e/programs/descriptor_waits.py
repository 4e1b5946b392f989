"""Has a thread wait in each function whose name starts with "for_", until it reads a line.

It first prints the ids and addresses that the waits should name.
"""

import contextlib
import fcntl
import json
import multiprocessing
import os
import select
import socket
import sqlite3
import subprocess
import sys
import threading

MORE_THAN_FITS = 4_000_000
FOREVER_S = 3600


def connect(listener):
    client = socket.socket(listener.family)
    client.connect(listener.getsockname())
    return client


def address_of(listener):
    return "{}:{}".format(*listener.getsockname())


def begin(name):
    database = sqlite3.connect(name, timeout=FOREVER_S, isolation_level=None)
    database.execute("begin immediate")
    return database


def locked(name, lock):
    file = open(name, "a")  # noqa: SIM115
    lock(file, fcntl.LOCK_EX)
    return file


def peer(control, data, room, pair, unix, tcp, clients):
    served = [unix.accept()[0], tcp.accept()[0], connect(clients)]
    files = [locked("flock", fcntl.flock), locked("lockf", fcntl.lockf)]
    databases = [begin("journal.db"), begin("wal.db")]
    control.send("ready")
    control.recv()
    for end in data:
        os.write(end, b"x")
    for end in [pair, *served]:
        end.send(b"x")
    files[0].close()
    fcntl.lockf(files[1], fcntl.LOCK_UN)
    for database in databases:
        database.execute("commit")
    size = 0
    while size < MORE_THAN_FITS:
        size += len(os.read(room, MORE_THAN_FITS))
    control.recv()


def for_pipe(end):
    os.read(end, 1)


def for_any_pipe(*ends):
    select.select(ends, [], [])


def for_epoll(end):
    with select.epoll() as instance:
        instance.register(end, select.EPOLLIN)
        instance.poll()


def for_room(end):
    with open(end, "wb") as file:
        file.write(bytes(MORE_THAN_FITS))


def for_fifo(end):
    os.read(end, 1)


def for_terminal(end):
    os.read(end, 1)


def for_pair(end):
    end.recv(1)


def for_unix(end):
    end.recv(1)


def for_server(end):
    end.settimeout(FOREVER_S)
    end.recv(1)


def for_request(end):
    end.recv(1)


def for_clients(listener):
    listener.accept()[0].close()


def for_flock():
    locked("flock", fcntl.flock).close()


def for_lockf():
    locked("lockf", fcntl.lockf).close()


def for_lock_outside():
    locked("outside", fcntl.flock).close()


def for_journal():
    begin("journal.db").close()


def for_wal():
    begin("wal.db").close()


def for_database_of_thread():
    begin("threads.db").close()


def for_child(child):
    child.wait()


def for_child_with_timeout(child):
    child.wait(FOREVER_S)


def for_shell():
    os.system("echo $$ > shell.pid; echo > started; exec cat shell")


def for_served_child(child):
    child.join()


def for_stdin():
    sys.stdin.readline()


def main():
    for name, mode in [("journal.db", "delete"), ("wal.db", "wal"), ("threads.db", "wal")]:
        with contextlib.closing(sqlite3.connect(name)) as database:
            database.executescript(f"pragma journal_mode={mode}; create table t (x)")
    for name in ("fifo", "shell", "started"):
        os.mkfifo(name)
    unix = socket.create_server("unix", family=socket.AF_UNIX)
    tcp, clients = (socket.create_server(("127.0.0.1", 0)) for _ in range(2))
    unix_client, tcp_client = connect(unix), connect(tcp)
    pipes = [multiprocessing.Pipe(duplex=False) for _ in range(4)]
    readers = [os.dup(reader.fileno()) for reader, _ in pipes]
    room_reader, room_writer = os.pipe()
    near, far = socket.socketpair()
    control, peer_control = multiprocessing.Pipe()

    def run_peer():
        writers = [writer.fileno() for _, writer in pipes]
        peer(peer_control, writers, room_reader, far, unix, tcp, clients)

    other = multiprocessing.get_context("fork").Process(target=run_peer)
    other.start()
    os.close(room_reader)
    for end in [far, *(writer for _, writer in pipes)]:
        end.close()
    request = clients.accept()[0]
    control.recv()

    own_database = begin("threads.db")
    fifo = os.open("fifo", os.O_RDWR)
    keyboard, terminal = os.openpty()
    talker = subprocess.Popen(["cat", "/dev/zero"], stdout=subprocess.PIPE)
    listener = subprocess.Popen(["cat"], stdin=subprocess.PIPE)
    served = multiprocessing.get_context("forkserver").Process(
        target=select.select, args=([], [], [])
    )
    served.start()
    calls = [
        (for_pipe, readers[0]),
        (for_any_pipe, readers[1], readers[2]),
        (for_epoll, readers[3]),
        (for_room, room_writer),
        (for_fifo, fifo),
        (for_terminal, terminal),
        (for_pair, near),
        (for_unix, unix_client),
        (for_server, tcp_client),
        (for_request, request),
        (for_clients, clients),
        (for_flock,),
        (for_lockf,),
        (for_lock_outside,),
        (for_journal,),
        (for_wal,),
        (for_database_of_thread,),
        (for_child, talker),
        (for_child_with_timeout, listener),
        (for_shell,),
        (for_served_child, served),
    ]
    threads = [threading.Thread(target=call, args=rest) for call, *rest in calls]
    for thread in threads:
        thread.start()
    with open("started") as started:
        started.read()
    with open("shell.pid") as shell:
        pids = {"peer": other.pid, "talker": talker.pid, "shell": int(shell.read())}
    pids.update(main=os.getpid(), listener=listener.pid, served=served.pid)
    names = {"tcp": address_of(tcp), "clients": address_of(clients), "tty": os.ttyname(terminal)}
    print(json.dumps([pids, names]), flush=True)
    for_stdin()

    control.send("go")
    own_database.execute("commit")
    os.write(fifo, b"x")
    os.write(keyboard, b"\n")
    connect(clients).close()
    open("shell", "w").close()
    for child in (talker, listener, served):
        child.kill()
    for thread in threads:
        thread.join()
    control.send("end")
    other.join()


if __name__ == "__main__":
    main()
