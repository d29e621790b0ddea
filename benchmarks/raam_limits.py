"""Print the table of docs/later-networks.md: which pairs a RAAM can learn, with the defaults for imported data."""

import random

from workloads import random_pairs

import raamsim
from raamsim.runs.run import Run

SEED = 101


def scan_pairs(count: int) -> list:
    rows = raamsim.load("commands").scenario.table().rows
    return random.Random(SEED).sample([row[:2] for row in rows], count)


def products(count: int) -> list:
    every = [(f"{a}*{b}", str(a * b)) for a in range(10, 100) for b in range(10, 100)]
    return random.Random(SEED).sample(every, count)


def print_learned(title: str, pairs: list, **options: object) -> None:
    run = Run(raamsim.from_pairs(pairs, seed=SEED, **options).snapshot, has_curves=False)
    run.train()
    right, total = run.scores()["train.translate"]
    print(f"{title}: {right / total:.1%} ({right:,} of {total:,})", flush=True)


def print_random(count: int, shortest: int, longest: int, vocabulary: int, *networks: str) -> None:
    pairs = random_pairs(count, vocabulary, (shortest, longest + 1))
    for network in networks:
        print_learned(f"{network}, {count:,} random, {shortest} to {longest} of {vocabulary}", pairs, network=network)


def main() -> None:
    print_random(1_600, 8, 12, 12, "raam")
    print_random(1_600, 14, 18, 12, "raam", "gated")
    print_random(300, 12, 16, 12, "raam", "gated")
    print_random(30, 18, 24, 12, "raam")
    print_learned("raam, 400 of SCAN", scan_pairs(400))
    print_learned("raam, 1,000 products", products(1_000), letters=True)
    print_random(1_000, 3, 8, 500, "raam", "gated")
    print_random(10_000, 3, 7, 30, "raam")
    print_learned("raam, 1,600 of SCAN", scan_pairs(1_600))


if __name__ == "__main__":
    main()
