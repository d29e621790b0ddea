"""Every network on every challenge. With `tune`, it finds the settings that the challenges' scenarios hold.

Every network gets the same care: six tries, which are three learning rates with two weight decays, around its own
defaults. Each try is trained twice, on other samples and seeds than those that are reported. The winner has the best
sum of its training score and its unseen score.
"""

import itertools
import statistics
import sys
from functools import partial

import raamsim
from raamsim.runs.run import Run
from raamsim.scenario import catalogue
from raamsim.scenario.networks import networks_for, with_network
from raamsim.scenario.originals import built_in
from raamsim.tasks.scores import share

SEEDS, TUNING_SEEDS = range(1, 6), (101, 102)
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


def rows_for(name):
    scenario = built_in(name)
    networks = networks_for(scenario)
    results = raamsim.sweep(name, {"network": networks}, SEEDS, split_seed=scenario.settings.split_seed)
    for varied, outcomes in results.finished_groups():
        (trained, _, _), (unseen, low, high) = (mean_share(outcomes, split) for split in ("train", "test"))
        seconds = statistics.median(outcome["seconds"] for outcome in outcomes)
        yield f"`{name}`", networks[varied["network"]], f"{trained:.0%}", f"{unseen:.0%} ({low:.0%} to {high:.0%})", f"{seconds:.1f}"


def table():
    heading = "Challenge", "Network", "Trained", "Unseen (worst to best)", "Seconds"
    return [heading, *(row for name in catalogue.challenges() for row in rows_for(name))]


if __name__ == "__main__":
    if "tune" in sys.argv:
        for challenge in catalogue.challenges():
            print(challenge, tuned_settings(challenge), flush=True)
    else:
        for row in table():
            print("|", " | ".join(row), "|")
