"""Each feature through Python, the command line and the window, on a small input and on a large one.

A cell holds both waits, in milliseconds. The inputs are random, so that nothing was tuned to them.
"""

import json
import shlex
import shutil
import tempfile
from collections.abc import Callable
from contextlib import chdir
from pathlib import Path
from typing import NamedTuple

import numpy as np
from waits import command, timed
from window import in_own_process, pause, settle
from workloads import long_trees, random_pairs

import raamsim
from raamsim.data.spreadsheets import write_table
from raamsim.engine.learner import Learner
from raamsim.scenario import catalogue

SIZES = 200, 20_000  # Items.
WORDS = 500
# Beside the items, a hundredth as many hand-ins, a tenth as many long trees, and five times as many word vectors.
ITEMS_PER_HAND_IN, ITEMS_PER_TREE, VECTORS_PER_ITEM = 100, 10, 5
RULE = {"when": [{"word": "a7"}], "unless": [{"length": 4, "compare": "<="}]}


class Feature(NamedTuple):
    """`python` is given the inputs. `window` is given the window too, and returns the work that is to be timed."""

    title: str
    python: Callable | None = None
    command: str = ""
    window: Callable | None = None


class Inputs:
    """The files in the working folder, read afresh so that no feature gains from another's caches."""

    def __init__(self):
        self.pairs = [line.split("\t")[:2] for line in lines_of("pairs.tsv")[1:]]
        self.texts = [source for source, _ in self.pairs]
        self.trees, self.grammar = lines_of("trees.txt"), Path("grammar.cfg").read_text()
        self.family = json.loads(Path("family.json").read_text())
        self.run = raamsim.load("pairs.raam")


def lines_of(name):
    return Path(name).read_text().splitlines()


def write_inputs(items):
    pairs = random_pairs(items, WORDS)
    kinds = [f"kind {len(source) % 3}" for source, _ in pairs]
    rows = [["source", "target", "kind"], *([*pair, kind] for pair, kind in zip(pairs, kinds, strict=True))]
    texts = {
        "pairs.tsv": map("\t".join, rows),
        "train.en": (source for source, _ in pairs),
        "train.es": (target for _, target in pairs),
        "test.en": (source for source, _ in random_pairs(items // 10, WORDS, seed=1)),
        "test.es": (target for _, target in random_pairs(items // 10, WORDS, seed=1)),
        "questions.tsv": (f"{source}\t{target.split()[0]}" for source, target in pairs),
        "trees.txt": long_trees(items // ITEMS_PER_TREE),
        "vectors.txt": word_vectors(items * VECTORS_PER_ITEM),
        "grammar.cfg": grammar(items),
        "family.json": [json.dumps(family(items))],
    }
    for name, lines in texts.items():
        Path(name).write_text("\n".join(lines))
    write_table(Path("pairs.xlsx"), rows)
    for name, run in {
        "pairs": raamsim.from_pairs(pairs, tags={"kind": kinds}, test_share=0.1, hidden=64),
        "gated": raamsim.from_pairs(pairs, test_share=0.1, network="gated", one_way=True),
        "elman": raamsim.from_sentences([source for source, _ in pairs], network="elman"),
    }.items():
        run.train(1)
        run.save(f"{name}.raam")
    write_hand_ins(items // ITEMS_PER_HAND_IN)


def word_vectors(count):
    """As in GloVe's files: a word, and 50 numbers. The corpus's words come last."""
    values = [" ".join(f"{value:.5f}" for value in row) for row in np.random.default_rng(0).normal(size=(WORDS, 50))]
    return (f"a{number} {values[number % WORDS]}" for number in reversed(range(count)))


def grammar(items):
    """It makes about so many pairs."""
    count = round(items ** (1 / 3))
    words = {symbol: " | ".join(f"'{symbol}{n}' => '{symbol}x{n}'".lower() for n in range(count)) for symbol in "NV"}
    return ["S -> N/1 V N/2 => N/1 N/2 V", *(f"{symbol} -> {choices}" for symbol, choices in words.items())]


def family(items):
    """A scenario with two lines of descent, which make about so many questions."""
    people = []
    for n in range(1 if items < 1_000 else 15):
        parents = [f"m#{n - 1}", f"f#{n - 1}"] if n else []
        people.append({"name": f"m#{n}", "gender": "male", "spouse": f"f#{n}", "parents": parents})
        people.append({"name": f"f#{n}", "gender": "female"})
    scenario = catalogue.built_in("kinship") | {"corpus": {"people": people}, "held_out": {}}
    return scenario | {"settings": scenario["settings"] | {"hidden": 128}}


def write_hand_ins(count):
    run = raamsim.load("translation-generalise", "quick")
    run.train(50)
    Path("hand-ins").mkdir()
    run.save("hand-in.raam")
    for number in range(count):
        shutil.copy("hand-in.raam", f"hand-ins/{number}.raam")


def importing(name):
    """From choosing the file until the dialog shows how it was read."""

    def prepare(_window):
        from raamsim.gui.editors.importer import ImportDialog

        def work():
            dialog = ImportDialog(Path(name))
            dialog.show()
            while not dialog.create_button.isEnabled():
                pause(0.005)
            dialog.close()

        return work

    return prepare


def opened(window, source):
    """Once the work that follows an opening is over."""
    window.tabs.open(source)
    pause(0.05)
    return window.tabs.workspace


def showing(source, key, *options):
    """Until a view or an editor is complete and painted."""

    def prepare(window):
        from raamsim.gui.panels.panel import View
        from raamsim.gui.widgets.controls import pick_options

        workspace = opened(window, source)

        def work():
            panel = workspace.show_view(key)
            panel.catch_up()
            assert not pick_options(panel, options)
            if isinstance(panel, View):
                panel.complete()
            window.repaint()

        return work

    return prepare


def previewing_rule(window):
    from raamsim.gui.editors.hold_out import HoldOutForm

    document = opened(window, "pairs.raam").document

    def work():
        HoldOutForm(document.scenario.changed(held_out={"rules": [RULE]}), document.network).grab()

    return work


def reporting(window):
    opened(window, "pairs.raam")

    def work():
        window.perform("pin")
        window.tabs.report().document.save(Path("report.html"))

    return work


def import_feature(title, arguments, python=None, window=None):
    return Feature(f"Import {title}", python, f"import {arguments} --out new.json", window)


FEATURES = [
    import_feature("pairs", "pairs.tsv --kind pairs", lambda x: raamsim.from_pairs(x.pairs), importing("pairs.tsv")),
    import_feature("a workbook", "pairs.xlsx --kind pairs", window=importing("pairs.xlsx")),
    import_feature(
        "two halves, and test files", "train.en train.es --kind pairs --test-file test.en --test-file test.es"
    ),
    import_feature("pairs, with word vectors", "pairs.tsv --kind pairs --codes vectors.txt"),
    import_feature("pairs, as letters", "pairs.tsv --kind pairs --letters --network gated"),
    import_feature("questions", "questions.tsv --kind questions", window=importing("questions.tsv")),
    import_feature(
        "long trees", "trees.txt --kind trees", lambda x: raamsim.from_trees(x.trees), importing("trees.txt")
    ),
    import_feature(
        "a grammar", "grammar.cfg --kind grammar", lambda x: raamsim.from_grammar(x.grammar), importing("grammar.cfg")
    ),
    Feature("Generate a family's questions", lambda x: raamsim.load(x.family), "", showing("family.json", "world")),
    Feature("Hold out by a rule", lambda x: x.run.changed(held_out=RULE), "", previewing_rule),
    Feature("Designs", lambda x: x.run.changed(design="transform"), "", showing("pairs.raam", "design")),
    Feature("Ask every item", lambda x: x.run.ask(x.texts), "ask pairs.raam < train.en"),
    Feature("Encode every item", lambda x: x.run.encode(x.texts)),
    Feature("`items()`", lambda x: x.run.items()),
    Feature(
        "`word_vectors()`, `weights()`, `curves()`", lambda x: (x.run.word_vectors(), x.run.weights(), x.run.curves())
    ),
    Feature(
        "Breakdown",
        lambda x: x.run.breakdown(),
        "figure pairs.raam breakdown --out b.csv",
        showing("pairs.raam", "breakdown"),
    ),
    Feature("A probe", lambda x: x.run.probe("kind"), "", showing("pairs.raam", "features", "probe")),
    Feature("The unrolled figure", lambda x: x.run.figure("unrolled"), "figure pairs.raam unrolled --out u.png"),
    Feature(
        "A GIF of an item's steps",
        lambda x: x.run.figure("unrolled").save("p.gif"),
        "figure pairs.raam unrolled --out c.gif",
    ),
    Feature(
        "A web page of the same",
        lambda x: x.run.figure("unrolled").save("p.html"),
        "figure pairs.raam unrolled --out c.html",
    ),
    Feature("Change the network to a transformer", lambda x: x.run.changed(network="transformer")),
    Feature("The same, and train an epoch", lambda x: x.run.changed(network="transformer").train(1)),
    Feature("Open Compare", window=showing("pairs.raam", "compare")),
    Feature(
        "Sweep: 2 runs of an epoch",
        lambda x: raamsim.sweep(x.run, seeds=2, epochs=1),
        "replicate pairs.raam --seeds 2 --set epochs=1",
    ),
    Feature("Gated: open, and train an epoch", lambda _: raamsim.load("gated.raam").train(1)),
    Feature("Elman: open, and train an epoch", lambda _: raamsim.load("elman.raam").train(1)),
    Feature(
        "Elman: the word tree", None, "figure elman.raam word-tree --out w.png", showing("elman.raam", "word-tree")
    ),
    Feature("Pin a view, and hand in", window=reporting),
    Feature("Collect hand-ins", lambda _: raamsim.collect("hand-ins"), "collect hand-ins --csv marks.csv"),
    Feature("Collect them as a page", command="collect hand-ins --html marks.html"),
]


def in_python(feature):
    inputs = Inputs()
    return timed(lambda: feature.python(inputs))[0]


def on_command_line(feature):
    arguments, _, source = feature.command.partition(" < ")
    return command(*shlex.split(arguments), repeats=1, given=Path(source).read_bytes() if source else None)


def in_window(window):
    """Runs in the window's own process."""
    settle(window)
    return {feature.title: timed(feature.window(window))[0] for feature in FEATURES if feature.window}


def waits_on(items):
    """For Python, the command line and the window: the seconds, by the feature's title."""
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        write_inputs(items)
        return (
            {feature.title: in_python(feature) for feature in FEATURES if feature.python},
            {feature.title: on_command_line(feature) for feature in FEATURES if feature.command},
            in_own_process(in_window),
        )


def table():
    Learner.warm_up()
    small, large = map(waits_on, SIZES)
    rows = [(f"Milliseconds, on {SIZES[0]:,} items / on {SIZES[1]:,}", "Python", "Command", "Window")]
    for title in (feature.title for feature in FEATURES):
        cells = [
            f"{few[title] * 1e3:,.0f} / {many[title] * 1e3:,.0f}" if title in few else ""
            for few, many in zip(small, large, strict=True)
        ]
        rows.append((title, *cells))
    with tempfile.TemporaryDirectory() as folder:
        for title, name in (("a handout", "slides.pdf"), ("a web page", "slides.html")):
            seconds = command("lecture", "recursion", "--out", Path(folder) / name, repeats=1)
            rows.append((f"Train the lecture `recursion`, and write {title}", "", f"{seconds * 1e3:,.0f}", ""))
    return rows
