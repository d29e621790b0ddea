"""Every network on every challenge. With `tune`, it finds the settings that the challenges' scenarios hold.

Every network gets the same care: six tries, which are three learning rates with two weight decays, around its own
defaults. Each try is trained twice, on other samples and seeds than those that are reported. The winner has the best
sum of its training score and its unseen score.
"""

import itertools
import statistics
import sys
from functools import partial

from pages import fill_in, hardware, markdown_table

import raamsim
from raamsim.runs.run import Run
from raamsim.scenario import catalogue
from raamsim.scenario.jsonfile import built_in
from raamsim.scenario.networks import networks_for, with_network
from raamsim.tasks.scores import share

SEEDS, TUNING_SEEDS = range(1, 6), (101, 102)
LENGTHS = 5, 10, 15, 20, 21, 22, 24
# A network keeps its default size and epochs, except where these are given. They keep it to a few seconds.
BUDGETS = {
    "reversal": {
        "raam": {"hidden": 64, "epochs": 40},
        "transform": {"hidden": 64, "epochs": 40},
        "gated": {"hidden": 64, "epochs": 40},
        "attention": {"epochs": 25},
        "transformer": {"epochs": 20},
    },
    "agreement": {network: {"epochs": 40} for network in ("elman", "gated", "transformer")},
}


def mean_share(outcomes, split):
    names = [name for name in (f"{split}.translate", f"{split}.answer") if name in outcomes[0]["scores"]]
    shares = [share(outcome["scores"][names[0]]) for outcome in outcomes]
    return statistics.mean(shares), min(shares), max(shares)


def merit(scenario, settings):
    outcomes = raamsim.sweep(Run.of(scenario), seeds=TUNING_SEEDS, **settings).finished
    return mean_share(outcomes, "train")[0] + mean_share(outcomes, "test")[0]


def tuned_settings(name):
    scenario = built_in(name)
    scenario = scenario.changed(tuned={}, corpus=scenario.corpus.replace(seed=TUNING_SEEDS[0]))
    networks, best = list(networks_for(scenario)), {}
    for network in networks:
        # By way of another network, so that the scenario's own starts from its defaults too.
        other = next(other for other in reversed(networks) if other != network)
        start = with_network(with_network(scenario, other), network)
        rate, decay = start.chosen_recipe.stages[0].rate, start.value("decay") or 0.01
        tries = [
            BUDGETS.get(name, {}).get(network, {}) | {"rate": round(rate * faster, 4), "decay": round(decay * more, 4)}
            for faster, more in itertools.product((1, 0.5, 2), (1, 0.25))
        ]
        best[network] = max(tries, key=partial(merit, start))
    return best


def compared(name):
    """Yield the title of each network that can do a challenge, with its runs."""
    scenario = built_in(name)
    networks = networks_for(scenario)
    results = raamsim.sweep(name, {"network": networks}, SEEDS, split_seed=scenario.settings.split_seed)
    for varied, group in results.groups():
        yield networks[varied["network"]], group.finished


def share_at(outcomes, length):
    return statistics.mean(share(outcome["breakdown"]["length"]["test.translate"][str(length)]) for outcome in outcomes)


def tables():
    totals = [("Challenge", "Network", "Trained", "Unseen", "Unseen, worst to best", "Seconds")]
    by_length = [("Unseen strings reversed, by length", *LENGTHS)]
    for name in catalogue.challenges():
        for title, outcomes in compared(name):
            (trained, _, _), (unseen, low, high) = (mean_share(outcomes, split) for split in ("train", "test"))
            seconds = statistics.median(outcome["seconds"] for outcome in outcomes)
            totals.append(
                (f"`{name}`", title, f"{trained:.0%}", f"{unseen:.0%}", f"{low:.0%} to {high:.0%}", f"{seconds:.1f}")
            )
            if name == "reversal":
                by_length.append((title, *(f"{share_at(outcomes, length):.1%}" for length in LENGTHS)))
    return f"{markdown_table(totals)}\n\n{markdown_table(by_length)}\n\nMeasured on {hardware()}."


if __name__ == "__main__":
    if "tune" in sys.argv:
        for challenge in catalogue.challenges():
            print(challenge, tuned_settings(challenge), flush=True)
    else:
        fill_in("later-networks.md", "challenges", tables())
