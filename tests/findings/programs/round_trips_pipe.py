"""A helper process is asked over a pipe about each word. Cure: send all the words at once."""

from multiprocessing import Pipe, Process

from common import CURED, crunch


def serve(connection):
    for words in iter(connection.recv, None):
        connection.send([len(word.strip("0")) for word in words])


def main():
    ours, theirs = Pipe()
    helper = Process(target=serve, args=(theirs,))
    helper.start()
    words = [str(number) for number in range(50_000)]
    total = crunch(200)
    for batch in [words] if CURED else ([word] for word in words):
        ours.send(batch)  # planted: round_trips
        total += sum(ours.recv())  # planted: round_trips
    ours.send(None)
    helper.join()
    print("RESULT", total)


if __name__ == "__main__":
    main()
