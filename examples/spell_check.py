"""Corrects misspelt words in joblib workers.

    profpython examples/spell_check.py

The parent only waits, so a profiler that stops at the parent shows nothing. In the workers most of
the time goes to the innermost line of edit_distance(). Much of it is wasted: see closest_word().
"""

import random
import string

from joblib import Parallel, delayed

DICTIONARY_SIZE = 1500
BATCHES = 22
TYPOS_PER_BATCH = 8


def edit_distance(source: str, target: str) -> int:
    """The fewest insertions, deletions and replacements that turn one word into the other."""
    above = list(range(len(target) + 1))
    for row_number, letter in enumerate(source, 1):
        row = [row_number]
        for column, other in enumerate(target):
            row.append(min(above[column] + (letter != other), above[column + 1] + 1, row[-1] + 1))
        above = row
    return above[-1]


def closest_word(typo: str, dictionary: list[str]) -> str:
    # A typo is about as long as its word. Leave out the others, and profile again.
    return min(dictionary, key=lambda word: edit_distance(typo, word))


def correct(typos: list[str], dictionary: list[str]) -> list[str]:
    return [closest_word(typo, dictionary) for typo in typos]


def invent_word(chance: random.Random) -> str:
    return "".join(chance.choices(string.ascii_lowercase, k=chance.randint(4, 12)))


def misspell(word: str, chance: random.Random) -> str:
    position = chance.randrange(len(word))
    return word[:position] + word[position + 1 :]


def main() -> None:
    chance = random.Random(0)
    dictionary = [invent_word(chance) for _ in range(DICTIONARY_SIZE)]
    batches = [
        [misspell(word, chance) for word in chance.sample(dictionary, TYPOS_PER_BATCH)]
        for _ in range(BATCHES)
    ]
    corrected = Parallel(n_jobs=2)(delayed(correct)(batch, dictionary) for batch in batches)
    print(f"Corrected {sum(map(len, corrected))} words, such as {batches[0][0]}: {corrected[0][0]}")


if __name__ == "__main__":
    main()
