"""Train the tree network on logic with seeds 1 to 10, and print its score at each unseen depth."""

from collections import defaultdict
from statistics import mean

import raamsim


def main() -> None:
    shares = defaultdict(list)
    for seed in range(1, 11):
        run = raamsim.load("logic", seed=seed)
        run.train()
        verdicts = defaultdict(list)
        for item in run.items():
            verdicts[item["depth"]].append(item["right"])
        for depth, right in verdicts.items():
            shares[depth, len(right)].append(mean(right))
    print("| Depth | Expressions | Mean | Lowest seed |\n|---|---|---|---|")
    for (depth, count), values in sorted(shares.items()):
        print(f"| {depth} | {count} | {mean(values):.2%} | {min(values):.2%} |")


if __name__ == "__main__":
    main()
