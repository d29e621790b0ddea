"""Regenerate the manual's screenshots, its reference tables and the JSON Schema.

python docs/generate.py
"""

import operator
import os
import tempfile
from functools import reduce
from pathlib import Path
from typing import Any

from pydantic import Field, create_model

from raamsim.gui.shell.commands import keys_page
from raamsim.models.common.settings import RecipeName
from raamsim.models.registry import KINDS, SETTINGS, SOURCES, TITLES
from raamsim.scenario.jsonfile import pretty
from raamsim.scenario.schema import Scenario

DOCS = Path(__file__).parent
KEYS_NOTE = (
    "A command's keys work wherever the focus is. In a text field, Undo first takes back "
    "typing, and in a table, PgDown and PgUp turn its pages. In any other window, Close closes that window. "
    "On a layout with another alphabet, such as Russian or Greek, each letter is where a US keyboard has it."
)
NEEDS = {
    "raam": "RAAMs", "sequences": "sequential RAAMs", "mapping": "RAAMs with a mapping", "recurrent": "Allen's network",
    "elman": "Elman's network",
    "stream": "predicting the next word", "word-by-word": "translating word by word",
    "taxonomy": "a taxonomy", "family": "a family tree", "paper": "paper recipe", "quick": "quick recipe",
}  # fmt: skip


def json_schema() -> dict[str, Any]:
    """Return the JSON Schema of a scenario file, for text editors. It allows any kind of network."""

    def of_any_kind(part: str) -> Any:
        return reduce(operator.or_, (getattr(kind, part) for kind in KINDS.values()))

    recipe = of_any_kind("recipe")
    described = create_model(
        "Scenario",
        __base__=Scenario,
        __doc__=Scenario.__doc__,
        network=(of_any_kind("spec"), Field(discriminator="kind")),
        settings=(of_any_kind("settings"), {}),
        recipes=dict[RecipeName, recipe],  # type: ignore[valid-type]
        corpus=reduce(operator.or_, SOURCES.values()),
    )
    schema = described.model_json_schema()
    fields, by_name = schema["properties"], {"type": "string", "description": "A built-in one."}
    fields["$schema"] = {"type": "string"}
    fields["corpus"] = {"anyOf": [*fields["corpus"]["anyOf"], by_name]}
    lexicons = fields["lexicons"]
    lexicons["additionalProperties"] = {"anyOf": [lexicons["additionalProperties"], by_name]}
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **schema}


def owners_of(setting):
    """Name the networks that have a setting."""
    kinds = [kind for kind in KINDS.values() if setting in kind.declared]
    titles = dict.fromkeys(TITLES[offer.name] for kind in kinds for offer in kind.architectures)
    return "all" if len(kinds) == len(KINDS) else ", ".join(titles)


def settings_page():
    lines = [
        "# Settings",
        "",
        "These are the names for `--set`, `--vary` and `raamsim.load`. A default applies where a scenario is silent.",
        "`epochs`, `rate` and `momentum` can be changed while it trains; `none` returns one to the schedule.",
        "",
        "| Name | Default | Range | For | Meaning |",
        "|---|---|---|---|---|",
    ]
    for name, setting in SETTINGS.items():
        bounds, default = setting.bounds, setting.field.default
        low = f"over {bounds['gt']}" if "gt" in bounds else bounds.get("ge")
        span = f"{low} to {bounds['le']:,}" if bounds else "true, false"
        # A need that has no wording here is an error, rather than a setting "for all".
        needs = ", ".join(NEEDS[need] for need in sorted(setting.needs, key=list(NEEDS).index)) or owners_of(name)
        shown = "scheduled" if default is None else str(default).lower()
        lines.append(f"| `{name}` | {shown} | {span} | {needs} | {setting.field.description} |")
    return "\n".join(lines) + "\n"


def generated_text():
    return {
        "settings.md": settings_page(),
        "keys.md": f"# Keys\n\n{KEYS_NOTE}\n\n{keys_page({'Windows, Linux': False, 'Mac': True})}\n",
        "scenario.schema.json": pretty(json_schema()) + "\n",
    }


def take_screenshots(folder):
    from PySide6.QtCore import QEventLoop, QSettings, QSize, QTimer

    from raamsim.gui.shell.launch import start_offscreen

    start_offscreen()
    from raamsim.gui.documents.jobs import engine_loading
    from raamsim.gui.lectures.recording import record_view
    from raamsim.gui.shell.commands import MENUS
    from raamsim.gui.shell.window import MainWindow
    from raamsim.gui.widgets.dialogs import Progress

    QSettings.setDefaultFormat(QSettings.Format.IniFormat)
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, folder)
    window = MainWindow(MENUS)
    window.showNormal()
    window.resize(1280, 720)
    engine_loading().wait()

    def pause(milliseconds):
        loop = QEventLoop()
        QTimer.singleShot(milliseconds, loop.quit)
        loop.exec()

    def shoot(name, widget=window):
        pause(1100)
        widget.grab().save(str(DOCS / "images" / f"{name}.png"))

    def train(name, *texts):
        window.tabs.open(name)
        workspace = window.tabs.workspace
        workspace.document.train()
        while workspace.document.is_training:
            pause(50)
        for text in texts:
            workspace.console.ask(text)
        return workspace

    shoot("gallery")
    workspace = train("translation-generalise", "Usted es de Pittsburgh", "I am not hungry.")
    shoot("translation")
    record_view(workspace.view, DOCS / "images" / "unrolled.gif", Progress(), False, [], QSize(960, 540))
    workspace.follow("show", "unrolled=learning-step")
    shoot("learning", workspace.tabs)
    workspace.document.show_step(None, is_learning=False)
    workspace.console.ask("I am not hungry.")
    for key in ("network", "confluence", "map", "words"):
        workspace.show_view(key)
        shoot(key, workspace.tabs)
    window.perform("dark")
    train("kinship", "who is the mother of the father of fA3").show_view("family")
    shoot("kinship")
    window.perform("dark")
    window.perform("new")
    [dialog] = window.extra_windows
    dialog.text.setPlainText(
        "English;Spanish\nThe dog runs.;El perro corre.\nThe cat eats!;¡El gato come!\nWho sleeps?;¿Quién duerme?"
    )
    dialog.resize(860, 480)
    shoot("import", dialog)
    dialog.text.clear()  # Or closing would ask about it.
    window.shut_down()


if __name__ == "__main__":
    for name, text in generated_text().items():
        (DOCS / name).write_text(text, encoding="utf-8")
    (DOCS / "images").mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as home:
        os.environ["XDG_DATA_HOME"] = home
        take_screenshots(home)
