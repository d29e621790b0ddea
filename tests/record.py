"""Record what every built-in scenario gives, so that a change to the code can be checked against it.

    python tests/record.py BEFORE                   records into a folder
    python tests/record.py AFTER --against BEFORE   also prints what differs

It records the weights, the scores and the answers after a short training. For each view, it records the exported data,
the picture and the text in it. For the views that step, it records the text of each step.
"""

import argparse
import difflib
import hashlib
import json
import os
from pathlib import Path
from unittest.mock import patch

os.environ["RAAMSIM_CORES"] = "1"

from PySide6.QtGui import QPainter

import raamsim
from raamsim.gui.documents.document import Document
from raamsim.gui.export.figures import picture, unseen_view
from raamsim.gui.kinds.registry import views_for
from raamsim.gui.shell.launch import start_offscreen
from raamsim.runs.runfile import Notebook, Saved
from raamsim.scenario import catalogue

SIZE = 1000, 560
STEPPING_VIEWS = "unrolled", "step"
STEPS = 12
MOST_EPOCHS = 300
MOST_ITEMS_TRAINED = 20_000


def digest(content):
    return hashlib.sha256(content).hexdigest()[:16]


def summary(rows):
    """Return a table's first rows, its length and a hash of the whole."""
    lines = [json.dumps(row if isinstance(row, dict) else list(row), default=str, ensure_ascii=False) for row in rows]
    return [*(line[:300] for line in lines[:3]), f"{len(lines)} rows, {digest(''.join(lines).encode())}"]


def drawn(view):
    """Return a view's picture, and the texts in it."""
    texts, draw_text = [], QPainter.drawText

    def note(painter, *arguments):
        texts.extend(argument for argument in arguments if isinstance(argument, str))
        return draw_text(painter, *arguments)

    view.complete()
    with patch.object(QPainter, "drawText", note):
        return picture(view, 1), texts


def record_run(run):
    weights = [f"{name}: {digest(matrix.tobytes())}" for name, matrix in run.weights().items()]
    scores = [f"{name}: {score}" for name, score in run.scores().items()]
    return {"weights": weights, "scores": scores, "items": summary(run.items()), "curves": summary(run.curves())}


def record_view(run, key, picture_path):
    document = Document(Saved(run.snapshot, Notebook()))
    view = unseen_view(document, key, SIZE)
    image, texts = drawn(view)
    image.save(str(picture_path))
    record = {f"{key}.data": summary(view.data()), f"{key}.text": sorted(set(texts))}
    for is_learning in (False, True) if key in STEPPING_VIEWS else ():
        sentences = record[f"{key}.{'learning' if is_learning else 'answering'}"] = []
        for step in range(STEPS):
            document.show_step(step, is_learning)
            _, texts = drawn(view)
            sentences += [text for text in texts if text.endswith(".") and text not in sentences]
    view.deleteLater()
    return record


def record_scenario(name, folder, views):
    """The views are recorded under the scenario's own recipe only."""
    own, records = raamsim.load(name), {}
    for recipe in own.scenario.recipes:
        run = raamsim.load(name, recipe)
        run.train(min(MOST_EPOCHS, MOST_ITEMS_TRAINED // len(run.network.epoch_rows(0)) + 1))
        records |= {f"{recipe}.{part}": lines for part, lines in record_run(run).items()}
        for key in views_for(run.scenario) if recipe == own.scenario.recipe else ():
            if views is None or key in views:
                records |= record_view(run, key, folder / f"{name}.{key}.png")
    return records


def print_differences(name, before, after, is_complete):
    for part in before if is_complete else after:
        lines = list(difflib.unified_diff(before.get(part, []), after.get(part, []), lineterm="", n=0))
        if lines:
            print(f"{name} {part}", *(f"  {line}" for line in lines[2:] if not line.startswith("@@")), sep="\n")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--against", type=Path)
    parser.add_argument("--scenarios", nargs="+", default=catalogue.names())
    parser.add_argument("--views", nargs="*", help="only these views")
    options = parser.parse_args()
    options.folder.mkdir(parents=True, exist_ok=True)
    start_offscreen()
    for name in options.scenarios:
        record, file_name = record_scenario(name, options.folder, options.views), f"{name}.json"
        (options.folder / file_name).write_text(json.dumps(record, indent=1, ensure_ascii=False), encoding="utf-8")
        if options.against and (options.against / file_name).exists():
            before = json.loads((options.against / file_name).read_text(encoding="utf-8"))
            print_differences(name, before, record, is_complete=options.views is None)


if __name__ == "__main__":
    main()
