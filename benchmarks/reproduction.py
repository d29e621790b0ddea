"""Train every experiment on seeds 1 to 10, and rewrite the tables of docs/reproduction.md.

Each verdict is computed by the rule beside its claim.
"""

from functools import cache

import numpy as np
from pages import fill_in, hardware, markdown_table

from raamsim.runs.results import number_text
from raamsim.runs.sweep_results import Spread, figures
from raamsim.runs.sweeps import Sweep
from raamsim.scenario import catalogue
from raamsim.scenario.jsonfile import built_in

SEEDS = range(1, 11)
YES, DIRECTION, NO, UNTESTABLE = "reproduced", "in direction only", "not reproduced", "untestable"


@cache
def runs(name, recipe="paper", **settings):
    scenario = built_in(name).changed(recipe=recipe).with_settings(settings)
    results = Sweep(scenario, SEEDS).train()
    if results.unfinished:  # A published figure must not leave a run out.
        raise SystemExit(" ".join(results.problems()))
    return results.finished


def values(name, figure, **settings):
    found = map(figures, runs(name, **settings))
    return np.array([own[figure] for own in found if figure in own], float)


def spread(found):
    if not len(found):
        return "in no run"
    return Spread(found.mean(), found.min(), found.max(), len(found), None).text(len(SEEDS))


def verdict(paper, found, direction):
    return YES if found.min() <= paper <= found.max() else DIRECTION if direction else NO


def most(holds):
    """For a claim that something happens."""
    share = np.mean(holds)
    return f"{int(np.sum(holds))} of {len(holds)} runs", YES if share >= 0.8 else DIRECTION if share > 0.5 else NO


def score(claim, name, figure):
    """The direction is right if we get at least half of the paper's count."""
    right, total = built_in(name).paper_scores[figure]
    found, ours = values(name, figure), runs(name)[0]["scores"][figure][1]
    level = right / total * ours
    return claim, f"{right} of {total}", f"{spread(found)} of {ours}", verdict(level, found, found.mean() > level / 2)


def near_misses(claim, name, kind, published):
    shares = 100 * values(name, f"near_misses.{kind}") / np.maximum(values(name, f"errors.{kind}"), 1)
    return claim, f"{published}%", f"{spread(shares)}%", verdict(published, shares, shares.mean() > 50)


def weak(claim, name, published):
    """The claim is that few words stay weak, so fewer than the paper's count bears it out."""
    counts = values(name, "weak_words.translate")
    return claim, published, spread(counts), most(counts <= published)[1]


def chrisman():
    one, two, three, four = (f"translation-{n}" for n in ("memorise", "generalise", "confluence", "transform"))
    yield score("1: every sentence is translated", one, "train.translate")
    yield weak("1: words left weak, in translation", one, 9)
    yield score("1: the nearest representation is the translation's", one, "confluence")
    everywhere, subset = (values(one, f"negation_unit.{part}") for part in ("all", "want_have"))
    count, judged = most(everywhere < 0.95)
    yield (
        "1: no unit codes negation throughout (95% right)",
        "none",
        f"none in {count}; best unit {spread(everywhere)}",
        judged,
    )
    count, judged = most(subset == 1)
    control = spread(values(one, "negation_unit.want_have.scrambled"))
    yield '1: a unit codes it for "want" and "have"', "one", f"in {count}; scrambled weights score {control}", judged
    yield score("2: the training set is memorised", two, "train.translate")
    yield weak("2: words left weak, in translation", two, 4)
    yield score("2: unseen sentences reproduced", two, "test.autoassociate")
    yield near_misses("2: of those errors, near misses", two, "autoassociate", 87)
    yield score("2: unseen sentences translated", two, "test.translate")
    yield score("2: into Spanish", two, "test.translate.english-spanish")
    yield score("2: into English", two, "test.translate.spanish-english")
    yield near_misses("2: of those errors, near misses", two, "translate", 87)
    yield score("3: every sentence is reproduced", three, "train.autoassociate")
    yield score("3: unseen pairs translated", three, "test.translate")
    yield near_misses("3: of those errors, near misses", three, "translate", 60)
    yield score("4: both RAAMs learn every sentence", four, "train.autoassociate")
    yield weak("4: words left weak, by both nets together", four, 16)
    confluent = 108 - values(three, "test.translate.english-spanish")
    for route, shape in (("english-spanish", "40 hidden units"), ("one-layer", "no hidden layer")):
        yield score(f"4: unseen sentences translated, by a net with {shape}", four, f"test.translate.{route}")
        ratio = confluent.mean() / (108 - values(four, f"test.translate.{route}")).mean()
        judged = YES if ratio <= 0.55 else DIRECTION if ratio < 0.9 else NO
        yield (
            "3 against 4: confluence halves the errors of that net (0.55 or less)",
            "12 / 31 = 0.39",
            f"{ratio:.2f}",
            judged,
        )
    yield near_misses("4: of both nets' errors, near misses", four, "translate", 94)
    yield score("Chalmers: unseen sentences made passive", "passive-transform", "test.translate")
    shuffled, paired = (values(name, "confluence") for name in ("translation-shuffled", three))
    judged = most(shuffled < paired / 2)[1]
    yield (
        "Section 6: confluence needs shared meaning",
        "argued",
        f"{spread(shuffled)} with random pairs; {spread(paired)} with true ones",
        judged,
    )
    for route in ("negate-by-net", "negate-by-decoder"):
        shares = np.array([100 * np.divide(*run["scores"][f"test.translate.{route}"]) for run in runs("portability")])
        yield (
            f"Section 6.1: frozen representations serve a new task, {route}",
            "argued",
            f"{spread(shares)}% of unseen",
            most(shares > 50)[1],
        )
    plain, early = (
        values(four, "test.translate.one-layer"),
        values("translation-decoupled", "test.translate.english-spanish"),
    )
    yield (
        "Section 7: early confluence simplifies the transformation",
        "argued",
        f"{spread(early)} of 108, against {spread(plain)}",
        most(early > plain)[1],
    )
    coupled = values("translation-coupled", "test.translate.english-spanish")
    yield (
        "Section 7: the coupled form works, with spaces of two sizes",
        "argued",
        f"{spread(coupled)} of 108 unseen",
        most(coupled > 54)[1],
    )


def against_control(claim, paper, found, control, control_name, published=None):
    """Higher is better. With no figure to match, beating the control in most runs is the claim."""
    ours = f"{spread(found)}; {control_name} {spread(control)}"
    if published is None:
        return claim, paper, ours, most(found > control)[1]
    is_ahead = found.mean() > control.mean()
    return claim, paper, ours, verdict(published, found, is_ahead) if is_ahead else NO


def categories():
    right = values("categories", "train.answer")
    count, judged = most(right == 268)
    yield "No error after 325K presentations", "none", f"none in {count}; {spread(right)} of 268", judged
    yield (
        "Inheritance: all four withheld statements are right",
        "4 of 4",
        *most(values("categories", "test.answer") == 4),
    )
    own, other = (values("categories", f"category_weights.{side}") for side in ("own", "other"))
    yield against_control(
        "Table 1: an object's weights resemble its category's", "two units shown", own, other, "other categories"
    )
    # 1,270 epochs of the larger corpus are the paper's 325K presentations.
    for corpus, settings in (("the core", {}), ("all 272 statements", {"likeness": True, "epochs": 1270})):
        unseen = values("categories-abstraction", "test.answer", **settings)
        yield (
            f"No abstraction, on {corpus}: the 16 withheld statements are not all right",
            "no transfer",
            *most(unseen < 16),
        )
    forgetful = values("categories", "train.answer", mu=0)
    yield (
        "With μ = 0 nothing is learned (always false gets 201)",
        "no learning",
        f"{spread(forgetful)} of 268",
        most(forgetful < 215)[1],
    )
    times = "; ".join(
        f"{jitter:g}: {spread(values('categories', 'presentations_to_low_error', jitter=jitter) / 1000)}"
        for jitter in (0, 1e-7, 1e-5, 1e-3, 1e-2)
    )
    yield (
        "A jitter of 1e-7 saves time in reaching an error of 0.05",
        "10%",
        f"thousands of presentations, by jitter. {times}",
        UNTESTABLE,
    )
    yield from scaling("every statement right", "presentations_to_learn")
    yield from scaling("an error of 0.05", "presentations_to_low_error")


def scaling(goal, figure):
    """The paper times "convergence" without defining it, so each reading has its rows."""
    needed = [values("categories-scaling", figure, objects=n) / 1000 for n in range(2, 7)]
    ours = "; ".join(f"{objects}: {spread(times)}" for objects, times in enumerate(needed, 2))
    means = [times.mean() for times in needed]
    # The means leave out the runs that never got there, which flatters the larger worlds.
    is_complete = min(map(len, needed)) >= 8
    judged = (YES if is_complete else DIRECTION) if means[0] < means[-1] < 3 * means[0] else NO
    yield (
        f"Figure 2, to {goal}: three times the objects take less than three times as long",
        "sublinear",
        f"thousands of presentations, by objects. {ours}",
        judged,
    )
    rises = np.diff(means)
    is_s = 0 <= rises[0] < rises[1] and rises[2] > rises[3] >= 0
    yield (
        f"Figure 2, to {goal}: the curve is an S, steepest in its middle",
        "S-shaped",
        "rises of " + ", ".join(map(number_text, rises)),
        YES if is_s else NO,
    )


def kinship():
    def found(figure):
        return values("kinship", figure)

    own, others = found("latching.self"), found("latching.others")
    ours = f"{spread(own)} of 80; {spread(others)} of 6,320 others"
    yield (
        "Latching: self-connections above 2.5",
        "37; 79 others",
        ours,
        verdict(37, own, own.mean() / 80 > others.mean() / 6320),
    )
    shares = 100 * own / (own + others)
    yield (
        "Latching: their share of all the weights above 2.5 (by chance, 1.25%)",
        "37 of 116, or 32%",
        f"{spread(shares)}%",
        verdict(32, shares, shares.mean() > 1.25),
    )
    tables = {
        "mA2 husbandof fA2": (192, 460),
        "husbandof fA2 mA2": (161, 539),
        "fA2 wifeof mA2": (732, 1066),
        "wifeof mA2 fA2": (592, 358),
    }
    for words, (paper, control) in tables.items():
        ranks, scrambled = found(f"rank.{words}"), found(f"rank.{words}.scrambled")
        is_same_way = (ranks.mean() < scrambled.mean()) == (paper < control)
        judged = verdict(paper, ranks, True) if is_same_way else NO
        yield (
            f"Table 4: mean rank of `{words}`",
            f"{paper}; scrambled {control}",
            f"{spread(ranks)}; scrambled {spread(scrambled)}",
            judged,
        )
    for feature in ("gender", "generation"):
        best, control = found(f"{feature}_unit"), found(f"{feature}_unit.scrambled")
        yield against_control(
            f"Figure 4: a unit codes {feature} (share right)", "seen by eye", best, control, "scrambled"
        )
    yield (
        "Figure 4: the relation words act on those same units",
        "seen by eye",
        "drawn in the window; the paper gives no criterion",
        UNTESTABLE,
    )
    same, other = found("people.same_generation"), found("people.other_generation")
    yield against_control("People correlate most within a generation", "for mA0", same, other, "between generations")
    yield (
        "More than summing: a statement is true, and reversed it is false",
        "both right",
        *most(found("word_order_right") == 1),
    )
    for reading in ("weights", "hidden"):
        trained, untrained = (
            values("kinship-synonyms", f"synonyms.{reading}.{case}") for case in ("trained", "untrained")
        )
        others = spread(values("kinship-synonyms", f"synonyms.{reading}.other_words"))
        subject = {"weights": "outgoing weights", "hidden": "hidden vectors"}[reading]
        yield against_control(
            f"Synonyms converge, by their {subject}",
            "r = 0.56; untrained 0.15",
            trained,
            untrained,
            f"other words {others}; untrained",
            0.56,
        )


def elman():
    """His figures are not at hand, so each claim is judged by how many runs bear it out."""

    def found(figure, **settings):
        return values("elman-words", figure, **settings)

    def untrained(figure):
        return spread(found(f"{figure}.untrained"))

    yield against_control(
        "Outputs approach the next word's true probabilities (their overlap, of 1)",
        "claimed",
        found("prediction.overlap"),
        found("prediction.overlap_by_frequency"),
        "word frequencies alone",
    )
    split, near = found("words.first_split"), found("words.beside_classmate")
    count, judged = most(split == 29)
    yield (
        "The tree's first split parts all nouns from all verbs",
        "claimed",
        f"in {count}; {spread(split)} of 29; untrained {untrained('words.first_split')}",
        judged,
    )
    yield (
        "Finer classes: the nearest word is a classmate, for 22 or more of 28",
        "claimed",
        f"{spread(near)} of 28; untrained {untrained('words.beside_classmate')}",
        most(near >= 22)[1],
    )
    yield 'A new word in place of "man" lands nearest to a human', "claimed", *most(found("new_word.in_class") == 1)
    count, judged = most(found("new_word.rank") == 1)
    quick = most(found("new_word.rank", recipe="quick") == 1)[0]
    ranks = f"{spread(found('new_word.rank'))} of 29; untrained {untrained('new_word.rank')}"
    ours = f'in {count}; "man" ranks {ranks}. Quick recipe: in {quick}'
    yield 'It lands nearest to "man" itself', "claimed", ours, judged
    everywhere = found("new_word.in_class_of_all")
    yield (
        "Our control: in place of each word in turn, it lands in that word's class, for most words",
        "not tried",
        f"{spread(everywhere)} of 29",
        most(everywhere > 29 / 2)[1],
    )


def paper_scenarios():
    """Name the scenarios that have a paper recipe. later_networks.py and challenges.py measure the others."""
    return [name for name in catalogue.names() if "paper" in built_in(name).recipes]


def every_scenario():
    yield "Scenario", "Recipe", "Seconds", "Trained", "Unseen", "Confluence"
    for name in paper_scenarios():
        for recipe in built_in(name).recipes:
            own = runs(name) if recipe == "paper" else runs(name, recipe)
            first = own[0]["scores"]
            kind = next(k for k in ("translate", "answer", "autoassociate") if f"train.{k}" in first)
            cells = []
            for key in (f"train.{kind}", f"test.{kind}", "confluence"):
                scores = np.array([run["scores"][key] for run in own if key in first], float).reshape(-1, 2)
                is_even = len(set(scores[:, 1])) == 1
                counted = f"{spread(scores[:, 0])} of {scores[0, 1]:,.0f}" if is_even else ""
                cells.append(counted or (f"{spread(100 * np.divide(*scores.T))}%" if len(scores) else ""))
            yield f"`{name}`", recipe, f"{np.mean([run['seconds'] for run in own]):.1f}", *cells


def reconstructions():
    users = {}
    for name in paper_scenarios():
        for line in built_in(name).ours:
            users.setdefault(line, []).append(name)
    translations = [name for name in paper_scenarios() if "spanish" in built_in(name).lexicons]
    rows = [("Ours", "In")]
    for line, names in users.items():
        listed = ", ".join(f"`{name}`" for name in names)
        rows.append((line, "every translation scenario" if names == translations else listed))
    return rows


if __name__ == "__main__":
    heading = "Claim", "Paper", "Ours: mean (range)", "Verdict"
    for claims in (chrisman, categories, kinship, elman):
        fill_in("reproduction.md", claims.__name__, markdown_table([heading, *claims()]))
    fill_in(
        "reproduction.md",
        "scenarios",
        f"{markdown_table(list(every_scenario()))}\n\nMeasured on {hardware()}, with a run on each core.",
    )
    fill_in("reproduction.md", "ours", markdown_table(reconstructions()))
