"""The commands that read other people's files: `import` and `collect`."""

from pathlib import Path
from typing import Any

import click

from raamsim.cli.terminal import FILE, tell
from raamsim.errors import UserError
from raamsim.importing.options import Options
from raamsim.runs.collecting import check_destination, collect_folder
from raamsim.runs.outputs import check_output
from raamsim.scenario.jsonfile import write_scenario
from raamsim.scenario.new import imported


@click.command("import")
@click.argument("file", type=FILE)
@click.argument("partner", type=FILE, required=False)
@click.option("--kind", required=True, type=click.Choice(["pairs", "sentences", "trees", "questions", "grammar"]))
@click.option("--out", required=True, type=FILE, help="The scenario file to write.")
@click.option("--network", metavar="NAME", help="The kind of network. A wrong name lists those that suit the data.")
@click.option("--limit", type=click.IntRange(1), help="Keep the first N rows that remain, or sample N from a grammar.")
@click.option("--test-share", type=click.FloatRange(0, 0.95), default=0.0, help="Hold out this share.")
@click.option(
    "--test-file",
    "test_files",
    type=FILE,
    multiple=True,
    help="Hold out this file's items. Give it twice for the halves of a parallel corpus.",
)
@click.option("--header/--no-header", "has_header", default=None, help="Whether the first row names the columns.")
@click.option("--keep-repeats", "keeps_repeats", is_flag=True, help="Keep rows that repeat an earlier sentence.")
@click.option("--set-aside", "sets_aside", is_flag=True, help="Set repeats and unusable rows aside, however many.")
@click.option(
    "--one-way/--both-ways", "is_one_way", default=None, help="Whether only the first column is mapped to the others."
)
@click.option("--exact/--no-exact", "is_exact", default=None, help="Whether capitals and all punctuation are kept.")
@click.option("--letters/--no-letters", default=None, help="Whether each character is read as a word.")
@click.option(
    "--labels/--no-labels",
    "has_labels",
    default=None,
    help="Whether a tree's brackets open with labels, to be dropped.",
)
@click.option(
    "--answer-column", type=click.IntRange(1), help="The column of answers. The question or input is in the others."
)
@click.option("--depth", type=click.IntRange(1), help="Where a recursive grammar is cut.")
@click.option("--make", "makes", type=click.Choice(["sentences", "trees", "questions"]), help="What a grammar makes.")
@click.option("--codes", type=FILE, multiple=True, help="Word codes or word vectors, for each column in turn.")
def import_file(
    file: Path,
    partner: Path | None,
    test_files: tuple[Path, ...],
    out: Path,
    test_share: float,
    network: str | None,
    codes: tuple[Path, ...],
    **options: Any,
) -> None:
    """Make a scenario from a TSV, CSV, .xlsx, JSON, CoNLL-U, tree or grammar file.

    PARTNER is the other half of a parallel corpus, line by line.
    """
    check_output(out, "scenario", inputs=[path for path in (file, partner, *test_files, *codes) if path])
    scenario, notices = imported(file, Options(**options), test_share, codes, partner, test_files, network)
    write_scenario(scenario, out)
    tell(*notices, f"Wrote {out}.")


@click.command()
@click.argument("folder", type=click.Path(path_type=Path))
@click.option("--csv", "table", type=FILE, help="A table for marks: a .csv, or an .xlsx workbook.")
@click.option("--html", "page", type=FILE, help="A page to read, by student and by question.")
def collect(folder: Path, table: Path | None, page: Path | None) -> None:
    """Gather the hand-ins and saved runs in FOLDER, with its subfolders and zips."""
    if not (table or page):
        raise UserError("say what to write: --csv FILE, --html FILE, or both.")
    if table:
        check_destination(table, (".csv", ".xlsx"))
    if page:
        check_destination(page, (".html",))
    collected = collect_folder(folder)
    tell(*collected.problems, collected.summary)
    for path in filter(None, (table, page)):
        collected.write(path)
        tell(f"Wrote {path}.")
