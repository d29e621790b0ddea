"""Print the figures of docs/exercises.md, which are the same on every computer.

To make only some of the keys, name their functions, as in `python benchmarks/answer_keys.py stack penguin`.
"""

import itertools
import sys
import warnings
from collections.abc import Callable

import numpy as np

import raamsim
from raamsim.analysis.requests import reply, understood
from raamsim.data.grammar.source import EXAMPLES
from raamsim.models.elman.measurements import word_patterns
from raamsim.models.registry import narrator_of
from raamsim.runs.edits import with_lesions
from raamsim.runs.lessons import figure_text
from raamsim.runs.run import Run
from raamsim.runs.snapshot import Snapshot
from raamsim.runs.sweeps import Sweep

SEEDS = range(1, 11)
FEW_SEEDS = range(1, 6)


def trained(run: Run) -> Run:
    run = Run(run.snapshot, has_curves=False)
    run.train()
    return run


def over_seeds(run: Run, seeds: range = SEEDS, **values: object) -> list[Run]:
    """Train the runs that a sweep would make with these values."""
    jobs = Sweep(run.scenario, seeds, {name: [value] for name, value in values.items()}).runs
    return [trained(Run(Snapshot.untrained(job.scenario))) for job in jobs]


def summary(scores: list[tuple[int, int]]) -> str:
    """Write the mean share that is right, and then each run's count."""
    mean = np.mean([right / total for right, total in scores])
    return f"{mean:.1%} ({', '.join(f'{right}/{total}' for right, total in scores)})"


def print_scores(title: str, runs: list[Run], *names: str) -> None:
    print(title)
    for name in names:
        print(f"  {name}: {summary([run.scores()[name] for run in runs])}")


def print_figures(title: str, run: Run, *names: str) -> None:
    print(title, {name: figure_text(name, run.snapshot) for name in names})


def print_answers(run: Run, *questions: str) -> None:
    for question in questions:
        print(f"  {question} -> {reply(run.network, question).text}")


def with_rows_held_out(run: Run, is_held_out: Callable[[dict], bool]) -> Run:
    return run.changed(held_out=[row["held_out"] or is_held_out(row) for row in run.items()])


# The lessons' exercises.


def first_network() -> None:
    words = ["cat", "dog", "fish", "bird"]
    for run in over_seeds(raamsim.load("first-network")):
        patterns = [f"{word} ({x:.2f}, {y:.2f})" for word, (x, y) in zip(words, run.encode(words), strict=True)]
        print(f"Seed {run.scenario.settings.seed}:", *patterns)
    print_scores("One unit", over_seeds(raamsim.load("first-network"), hidden=1), "train.answer")


def stack() -> None:
    print("Four bits")
    print_answers(trained(raamsim.load("stack")), *map(" ".join, itertools.product("01", repeat=4)))
    for hidden in (2, 1):
        print_figures(f"Hidden units: {hidden}", trained(raamsim.load("stack", hidden=hidden)), "train.autoassociate")


def parse_trees() -> None:
    run = trained(raamsim.load("parse-trees"))
    print_answers(run, "(D (A (A N)))", "((D (A N)) V)", "((D N) (V (D N)))")


def passives() -> None:
    for is_on in (True, False):
        run = trained(raamsim.load("passive-transform", autoassociate_all=is_on))
        print(f"Auto-associating the held-out items: {is_on}", run.scores())


def translation() -> None:
    run = trained(raamsim.load("translation-generalise"))
    print_figures("Mistakes", run, "errors.translate", "near_misses.translate")
    for route, target in (("english-spanish", "spanish"), ("spanish-english", "english")):
        rows = run.items(route)
        known = {row[target] for row in rows if not row["held_out"]}
        count = sum(row["unseen"] and not row["right"] and row["output"] in known for row in rows)
        print(f"  Mistakes that are a training sentence in {target}: {count}")
    print_answers(run, "they do not have it")
    print("The analogy:", reply(run.network, "he is happy - he is old + we are old").readings)
    space = run.network.space(run.network.routes[0].source)
    for count in range(6):
        lesioned = Run(with_lesions(run.snapshot, space, list(range(count))))
        print_figures(f"The first {count} units lesioned", lesioned, "train.translate")


def categories() -> None:
    run = trained(raamsim.load("categories"))
    print_answers(run, *(f"penguin isa {kind.name}" for kind in run.scenario.corpus.categories))
    print_answers(run, *(f"penguin has {kind.feature}" for kind in run.scenario.corpus.categories))
    mammal = {"name": "mammal", "feature": "fur", "objects": ["dog", "cat", "horse"]}
    larger = Run.of(run.scenario.changed(corpus={"categories": [*run.scenario.corpus.categories, mammal]}))
    runs = over_seeds(larger)
    print_scores("With mammals", runs, "train.answer", "test.answer")
    print_answers(runs[0], "robin has wings", "robin has bark")


def kinship() -> None:
    for recipe in ("paper", "quick"):
        run = trained(raamsim.load("kinship", recipe))
        print_figures(recipe, run, "train.answer", "test.answer", "latching.self", "latching.others")
        print("  By type:", run.breakdown()["type"]["train.answer"])
        print_answers(run, "mB5 sonof mB0", "mB5 sonof mB1")


def next_word() -> None:
    run = trained(raamsim.load("elman-words"))
    print("Nearest words:", word_patterns(run.network).nearest())
    grammar = run.scenario.corpus.grammar.replace("Frame -> ", "Frame -> Human Swallow Drink | ")
    grammar += "Swallow -> 'sip' | 'gulp'\nDrink -> 'water' | 'milk' | 'tea'\n"
    larger = trained(Run.of(run.scenario.changed(corpus={"grammar": grammar})))
    nearest = word_patterns(larger.network).nearest()
    print("With drinks:", {word: nearest[word] for word in ("sip", "gulp", "water", "milk", "tea")})


def commands() -> None:
    run = trained(raamsim.load("commands"))
    print_answers(run, "turn left twice after jump opposite right", "jump")
    for split in ("train", "test"):
        print(f"By length, {split}:", run.breakdown()["length"][f"{split}.translate"])
    print("With a new verb")
    print_answers(trained(raamsim.load("commands-jump")), "walk twice", "jump", "jump twice")


def print_attention(run: Run, sentence: str, name: str, heads: int = 1) -> None:
    """Print, for each output word, the input word that each head looks at most."""
    words = sentence.split()
    for step in narrator_of(run.network).answering(understood(run.network, sentence)).steps:
        if step.phase == "decode":
            weights = step.inner[name].reshape(heads, -1)[:, : len(words)]
            print(f"  {name}, {step.label.text}:", [f"{words[row.argmax()]} {row.max():.2f}" for row in weights])


def attention() -> None:
    for run in over_seeds(raamsim.load("translation-attention"), FEW_SEEDS, split_seed=1):
        print(f"Seed {run.scenario.settings.seed}")
        print_attention(run, "they are not hungry", "attention")


def transformer() -> None:
    run = trained(raamsim.load("translation-transformer"))
    for layer in (1, 2):
        print_attention(run, "they are not hungry", f"attention {layer}", run.scenario.value("heads"))
    for layers in (1, 2):
        print_scores(f"Layers: {layers}", over_seeds(run, FEW_SEEDS, layers=layers, split_seed=1), "test.translate")


def six_examples() -> None:
    run = raamsim.load("new-role")
    told = run.changed(held_out={"when": [{"word": "cat", "position": -1}], "unless": [{"word": "dog", "position": 2}]})
    for network in ("raam", "gated", "attention", "transformer"):
        print_scores(f'{network}, but not with "dog"', over_seeds(told, FEW_SEEDS, network=network), "test.translate")
    runs = over_seeds(run.changed(network="raam"), FEW_SEEDS, codes="one-hot")
    print_scores("A RAAM with one-hot codes", runs, "test.translate")


def longer() -> None:
    def print_by_length(title: str, run: Run) -> None:
        print(title, trained(run).breakdown()["length"]["test.translate"])

    run = raamsim.load("reversal")
    print_by_length("A larger gated network", run.changed(network="gated").changed(hidden=128, epochs=80, rate=0.006))
    grammar = run.scenario.corpus.grammar.replace("=> String Letter", "=> Letter String")
    grammar = grammar.replace("=> Letter/3 Letter/2 Letter/1", "=> Letter/1 Letter/2 Letter/3")
    copying = Run.of(run.scenario.changed(corpus=run.scenario.corpus.replace(grammar=grammar)))
    for network in ("gated", "attention", "transformer"):
        print_by_length(f"Copying, {network}", copying.changed(network=network))


def agreement() -> None:
    for network, curriculum in itertools.product(("elman", "gated", "transformer"), ("own", "depth-2")):
        runs = over_seeds(raamsim.load("agreement"), FEW_SEEDS, network=network, curriculum=curriculum, split_seed=1)
        print_scores(f"{network}, curriculum {curriculum}", runs, "test.answer")


# The assignments.


def new_role() -> None:
    grammar = EXAMPLES["Subject, verb and object, translated"].grammar
    cat = {"word": "cat", "position": -1, "column": "source"}
    names = "train.translate", "test.translate", "test.translate.source-target", "test.autoassociate"
    run = raamsim.from_grammar(grammar, held_out=cat)
    for hidden, codes in itertools.product((24, 48), ("own", "one-hot")):
        print_scores(f"{hidden} units, {codes} codes", over_seeds(run, codes=codes, hidden=hidden), *names)
    run = raamsim.from_grammar(grammar, held_out={"when": [cat], "unless": [{"word": "dog"}]})
    print_scores('But not with "dog"', over_seeds(run), *names)


def deeper() -> None:
    grammar = EXAMPLES["Recursive trees"].grammar
    for depth, hidden in ((3, 16), (3, 32), (3, 64), (4, 64)):
        run = raamsim.from_grammar(grammar, depth=5, held_out={"depth": depth + 1, "compare": ">="}, test_share=0.2)
        runs = over_seeds(run, hidden=hidden)
        print(f"Trained up to depth {depth}, with {hidden} units")
        for name in ("train.autoassociate", "test.autoassociate"):
            by_depth = [run.breakdown()["depth"][name] for run in runs]
            for value in by_depth[0]:
                print(f"  {name}, depth {value}: {summary([scores[value] for scores in by_depth])}")
        print_answers(runs[0], "(f (d ((b c) b)))")


def de_morgan() -> None:
    names = "train.translate", "test.translate", "test.autoassociate"
    for share, design in itertools.product((0.2, 0.8), ("confluence", "transform")):
        run = raamsim.from_grammar(EXAMPLES["De Morgan's laws"].grammar, test_share=0.2)
        print_scores(f"{share:.0%} held out, {design}", over_seeds(run, design=design, test_share=share), *names)


def tense() -> None:
    for run in over_seeds(raamsim.from_grammar(EXAMPLES["Subject, verb and object, translated"].grammar)):
        result = run.probe("Tense")
        print(run, *(f"{name} {result[name]:.1%}" for name in ("trained", "untrained", "baseline")))


def penguin() -> None:
    scenario = raamsim.load("categories", "quick").scenario
    bird, *others = scenario.corpus.categories
    flying = bird.replace(feature=["wings", "flight"])
    exception = {"name": "penguin", "parent": "bird", "lacks": ["flight"]}
    run = Run.of(scenario.changed(corpus={"categories": [flying, *others, exception]}))
    run = with_rows_held_out(run, lambda row: "penguin" in row["question"] and "isa" not in row["question"])
    told = run.changed(held_out=[row["held_out"] and row["question"] != "penguin has flight" for row in run.items()])
    for title, study in (("Told only what it is", run), ("Told that it has no flight", told)):
        print(f"{title}: {len(study.items())} items, {sum(row['held_out'] for row in study.items())} held out")
        runs = over_seeds(study)
        for feature in ("wings", "flight", "gills", "bark", "petals"):
            seeds = [run.scenario.settings.seed for run in runs if run.ask(f"penguin has {feature}") == "true"]
            print(f"  Has {feature}, on seeds {seeds}")


def two_families() -> None:
    def asks_about_her(row: dict) -> bool:
        return "fB3" in row["question"] and row["type"] not in ("true", "false")

    alike = raamsim.load("kinship", "quick").scenario
    *others, daughter = alike.corpus.people
    family_b = [*others, daughter.replace(parents=["m#5", "f#5"])]
    moved = alike.changed(corpus=alike.corpus.replace(own_people={"B": family_b}))
    for title, scenario in (("Alike", alike), ("fB3 moved", moved)):
        runs = over_seeds(with_rows_held_out(Run.of(scenario), asks_about_her))
        print_scores(title, runs, "train.answer")
        print("  Her father:", [run.ask("whois fatherof fB3") for run in runs])


LESSONS = first_network, stack, parse_trees, passives, translation, categories, kinship, next_word, commands
LESSONS += attention, transformer, six_examples, longer, agreement
STUDIES = new_role, deeper, de_morgan, tense, penguin, two_families


def main() -> None:
    # The notices on sampled grammars and on splits would only bury the figures.
    warnings.simplefilter("ignore", UserWarning)
    keys = {key.__name__: key for key in LESSONS + STUDIES}
    for name in sys.argv[1:] or keys:
        print(f"\n## {name}")
        keys[name]()


if __name__ == "__main__":
    main()
