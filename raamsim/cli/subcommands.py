"""The commands that train a network, show a trained one, or read other people's files."""

import io
import json
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import fmean
from typing import Any, cast

import click
from rich.console import Console

from raamsim.analysis.requests import Analogy, Similar, answer_texts, as_asked, is_reworded, understood, wrong_outputs
from raamsim.cli.terminal import FILE, StopRequest, print_table, progress_bar, tell
from raamsim.data.files import decode_text, write_table
from raamsim.data.text import counted
from raamsim.engine.learner import Learner
from raamsim.engine.processor import OTHER_ROUNDING
from raamsim.errors import UserError
from raamsim.gui.shell.launch import launch, start_offscreen
from raamsim.importing.options import Options
from raamsim.interruption import check_interrupted, interrupted_by
from raamsim.lectures.lecture import SUFFIX, open_lecture
from raamsim.lectures.revising import bring_into_file
from raamsim.limits import FIGURE_HEIGHTS, FIGURE_WIDTHS
from raamsim.models.common.network import Network, Query
from raamsim.runs.figure import DRAW_COMMAND, REFUSED, FigureRequest
from raamsim.runs.hand_in import check_destination, collect_folder
from raamsim.runs.outputs import check_output, check_table, spare_path
from raamsim.runs.results import Report, number_text, report, share_text
from raamsim.runs.run import open_run
from raamsim.runs.runfile import Saved, open_any
from raamsim.runs.snapshot import Snapshot, stage_lengths
from raamsim.runs.sweep_results import RUN_COLUMNS, SweepResults, as_table, values_text
from raamsim.runs.sweeps import Sweep
from raamsim.scenario.catalogue import files_read
from raamsim.scenario.jsonfile import write_scenario
from raamsim.scenario.new import imported
from raamsim.scenario.schema import Scenario
from raamsim.tasks.scores import share

_MOST_ERRORS_LISTED = 60

_recipe_option = click.option("--recipe", type=click.Choice(["paper", "quick"]), help="How to train.")
_set_option = click.option("--set", "assignments", multiple=True, metavar="KEY=VALUE", help="Change a setting.")
_json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")


@click.command()
@click.argument("scenario")
@_recipe_option
@click.option("--seed", type=int, help="Draws the weights and the order.  [default: 1]")
@_set_option
@click.option("--out", type=FILE, help="Save the run here, as RUN.raam.")
@_json_option
def train(
    scenario: str, recipe: str | None, seed: int | None, assignments: tuple[str, ...], out: Path | None, as_json: bool
) -> None:
    """Train a scenario, and print its scores."""
    if seed is not None:
        assignments += (f"seed={seed}",)
    settings = {key: _value(text) for key, text in _by_key(assignments).items()}
    run = open_run(scenario, {"recipe": recipe, **settings})
    if out:
        check_output(out, "run", files_read(scenario), run.path, run.notebook.writings)
    tell(*run.snapshot.split_notices, OTHER_ROUNDING)
    if run.snapshot.needs_retraining:
        tell(f"{run.snapshot.outdated_notice}\nTraining starts afresh, from new weights.")
    Learner.warm_up()  # While it compiles there is nothing to keep, so Ctrl-C should act at once.
    epochs = sum(stage_lengths(run.network.recipe))  # The whole schedule, because an outdated run starts it again.

    def progress(snapshot: Snapshot) -> None:
        if not snapshot.is_finished:
            check_interrupted()
        show(1 - snapshot.epochs_left / epochs)

    is_complete = False
    with StopRequest() as stop, progress_bar("Training") as show:
        try:
            with interrupted_by(stop):
                run.train(progress=progress)
                show(1)
                is_complete = True
        finally:
            # Before the bar is drawn again, which fails if the terminal has been closed.
            if out:
                _keep(run.save, out, is_complete, "the run so far")
    if not is_complete:
        tell(f"Stopped in epoch {run.snapshot.position.epoch + 1:,}.")
        sys.exit(stop.exit_code)
    if as_json:
        click.echo(json.dumps(report(run.snapshot)))
    else:
        _print_report(run.snapshot, report(run.snapshot))


@click.command()
@click.argument("scenario")
@click.option("--seeds", type=click.IntRange(1, 1000), default=10, show_default=True, help="Runs.")
@click.option("--first-seed", type=click.IntRange(0), default=1, show_default=True)
@_recipe_option
@_set_option
@click.option(
    "--vary",
    multiple=True,
    metavar="KEY=A,B,C",
    help="Repeat the runs for each value of a setting, or of network, codes, design or curriculum. "
    "Give several for every combination.",
)
@_json_option
@click.option("--csv", "csv_file", type=FILE, help="Write a row for each run, to a .csv or an .xlsx.")
def replicate(
    scenario: str,
    seeds: int,
    first_seed: int,
    recipe: str | None,
    assignments: tuple[str, ...],
    vary: tuple[str, ...],
    as_json: bool,
    csv_file: Path | None,
) -> None:
    """Train over many seeds, on all cores."""
    fixed = {key: _value(text) for key, text in _by_key(assignments).items()}
    grid = {key: list(map(_value, text.split(","))) for key, text in _by_key(vary).items()}
    if "seed" in fixed:
        raise UserError("Each run has a seed of its own. Use --first-seed instead of --set seed.")
    for name in grid:
        if name in fixed:
            raise UserError(f"{name} is given to both --set and --vary; keep one of the two.")
    base = open_any(scenario).snapshot.scenario
    if csv_file:
        check_table(csv_file, RUN_COLUMNS, files_read(scenario))
    sweep = Sweep(base, range(first_seed, first_seed + seeds), grid, {"recipe": recipe, **fixed})
    tell(sweep.results.note, OTHER_ROUNDING)
    Learner.warm_up()  # While it compiles there is nothing to keep, so Ctrl-C should act at once.
    with StopRequest() as stop, progress_bar(f"{len(sweep.runs)} runs") as show:
        results = sweep.train(stop, show)
        # Before the bar is drawn again, which fails if the terminal has been closed.
        if csv_file and results.finished:
            is_complete = all(outcome["status"] != "cancelled" for outcome in results.outcomes)
            _keep(lambda path: write_table(path, as_table(results.rows())), csv_file, is_complete, "the finished runs")
    if as_json:
        summary = []
        for varied, group in results.groups():
            if figures := {name: vars(spread) for name, spread in group.spreads().items()}:
                summary.append({"varied": varied, "figures": figures, "breakdown": group.mean_breakdown()})
        click.echo(json.dumps({"runs": results.finished, "summary": summary, "unfinished": results.unfinished}))
    else:
        _print_sweep(sweep.scenario, results)
    tell(results.split_notice(), *results.problems())
    if results.unfinished:
        sys.exit(stop.exit_code or 2)


def _by_key(assignments: Sequence[str]) -> dict[str, str]:
    """Read texts of the form KEY=VALUE."""
    texts: dict[str, str] = {}
    for assignment in assignments:
        key, equals, text = (part.strip() for part in assignment.partition("="))
        if not equals:
            raise UserError(f'"{assignment}" should have the form KEY=VALUE.')
        if key in texts and texts[key] != text:
            raise UserError(f"{key} is given twice; keep one of the two.")
        texts[key] = text
    return texts


def _value(text: str) -> str | None:
    text = text.strip()
    return None if text.lower() in ("none", "null") else text


def _keep(write: Callable[[Path], None], path: Path, is_complete: bool, what: str) -> None:
    """Write to `path`. If the work is incomplete, or the file can't be written, save it under a spare name."""
    refusal = None
    if is_complete:
        try:
            write(path)
            return
        except UserError as error:
            refusal = error
    spare = spare_path(path)
    write(spare)
    notice = f"Saved {what} as {spare}."
    if spare != path:
        notice += f" {path} is as it was."
    if refusal:
        raise UserError(f"{refusal}\n{notice}")
    tell(notice)


def _print_report(snapshot: Snapshot, report: Report) -> None:
    scenario = snapshot.scenario
    title = (
        f"{scenario.name}, {scenario.recipe} recipe, seed {report['seed']}: "
        f"{counted(report['epochs'], 'epoch')} in {report['seconds']:.1f} s"
    )
    sources = report["scores"], report["baseline"], report["paper"]
    scores = [(name, *(_score(source.get(name)) for source in sources)) for name in report["scores"]]
    print_table(title, ("Score", "This run", "Baseline", "Paper"), scores)
    if (task := snapshot.network.main_task).counted_noun and task.baseline:
        counts = f"These count the {task.counted_noun}s that are {task.success}. The baseline is {task.baseline.name}."
        Console(markup=False, highlight=False).print(counts, "", sep="\n")
    by_type = report.get("by_type", {})
    types = [(name, _score(parts.get("train")), _score(parts.get("test"))) for name, parts in by_type.items()]
    print_table("By type of question", ("Type", "Trained", "Unseen"), types)
    measured = [(name, number_text(value)) for name, value in report["measurements"].items()]
    print_table("Measured in this run", ("Measurement", "Value"), measured)
    errors, count = wrong_outputs(snapshot.network, _MOST_ERRORS_LISTED)
    has_marks = any(mark for _, _, mark, _ in errors)
    title = "Unseen items missed" + (" (* a training item, + a held-out one)" if has_marks else "")
    if count > len(errors):
        title += f": {len(errors)} of {count:,}"
    print_table(title, ("Input", "Output", "", "Right"), errors)


def _print_sweep(scenario: Scenario, results: SweepResults) -> None:
    for varied, group in results.groups():
        runs = group.finished
        rows = []
        for name, spread in group.spreads().items():
            total = f"{spread.total:,} ({share_text(spread.share[0])})" if spread.total and spread.share else ""
            baseline = _mean_baseline(runs, name, is_share=spread.total is None)
            rows.append((name, spread.text(len(runs)), total, baseline, _score(runs[0]["paper"].get(name))))
        title = f"{scenario.name}, {scenario.recipe} recipe"
        if varied:
            title += f", {values_text(varied)}"
        print_table(f"{title}: {group.size_text}", ("Figure", "Mean (range)", "Of", "Baseline", "Paper"), rows)


def _mean_baseline(runs: Sequence[Report], name: str, is_share: bool) -> str:
    scores = [run["baseline"][name] for run in runs if name in run.get("baseline", {})]
    if not scores:
        return ""
    return share_text(fmean(map(share, scores))) if is_share else number_text(fmean(right for right, _ in scores))


def _score(score: tuple[int, int] | None) -> str:
    return f"{score[0]:,} / {score[1]:,}" if score else ""


@click.command()
@click.argument("run_file", metavar="RUN.raam")
@click.argument("text", required=False)
@click.option("--route", help="Such as english-spanish.  [default: the first that fits]")
def ask(run_file: str, text: str | None, route: str | None) -> None:
    """Answer TEXT, or each line of standard input.

    As in the window's console, TEXT may also be "similar ..." or an analogy, "a - b + c".
    An everyday phrasing is answered too, and standard error says what was really asked.
    """
    snapshot = _open(run_file).snapshot
    if route:
        snapshot.network.route(route)  # Refuses an unknown one before any input is read.
    if not snapshot.is_trained:
        tell("This network is untrained. Use `raamsim train --out RUN.raam` first.")
    if text is not None:
        _print_answers(snapshot.network, [_understand(snapshot.network, text, route)])
        return
    stream, count = cast(io.BufferedReader, sys.stdin.buffer), 0
    # The lines that have arrived are answered together, which is quick, and a typist needn't wait for more.
    while content := stream.read1():
        if not content.endswith(b"\n"):
            content += stream.readline()
        lines = list(enumerate(io.BytesIO(content), count + 1))
        count += len(lines)
        _print_answers(snapshot.network, [_understand_line(snapshot.network, *line, route) for line in lines])


def _understand_line(network: Network, number: int, content: bytes, route: str | None) -> Query | str:
    """Do as `_understand`, but report an error and give an empty answer, so that the other lines are still answered."""
    place = ""  # An error in decoding names the line itself.
    try:
        text = decode_text(content, lines_before=number - 1)
        place = f"line {number}: "
        return _understand(network, text, route)
    except UserError as error:
        tell(f"raamsim: {place}{error}")
        return ""


def _understand(network: Network, text: str, route: str | None) -> Query | str:
    """Return an input that is still to be answered, or else the text to print."""
    request = understood(network, text, route)
    if is_reworded(text, asked := as_asked(network, request)):
        tell(f"Asked as: {asked}")
    return request.text if isinstance(request, Similar | Analogy) else request


def _print_answers(network: Network, requests: list[Query | str]) -> None:
    answers = iter(answer_texts(network, [request for request in requests if not isinstance(request, str)]))
    for request in requests:
        click.echo(request if isinstance(request, str) else next(answers))


@click.command()
@click.argument("run_file", metavar="RUN.raam")
@click.argument("view")
@click.option("--out", required=True, type=FILE, help="A .png, .svg, .pdf, .gif or .html; for the data, .csv or .xlsx.")
@click.option("--item", help="The sentence, tree or question to show.")
@click.option(
    "--size",
    type=(click.IntRange(*FIGURE_WIDTHS), click.IntRange(*FIGURE_HEIGHTS)),
    default=(1100, 620),
    metavar="WIDTH HEIGHT",
    show_default=True,
    help="In pixels.",
)
@click.option("--dark", "is_dark", is_flag=True, help="Use the dark theme.")
@click.option(
    "--training", "shows_training", is_flag=True, help="In a .gif or .html, show the training, not the steps."
)
@click.option("--also", multiple=True, metavar="TEXT", help="Another item for an .html to offer. It can be repeated.")
def figure(run_file: str, out: Path, also: tuple[str, ...], **asked: Any) -> None:
    """Draw a view, such as network, step, curves, map or weights."""
    saved = _open(run_file)
    request = FigureRequest(other_items=list(also) or None, **asked)
    request.check(out, files_read(run_file))
    _draw(saved, request, [out])


@click.command(DRAW_COMMAND, hidden=True)
def draw_for_python() -> None:
    """Draw for `Run.figure`, which sends its request as JSON on standard input, and reads any refusal as output."""
    run_path, request, paths = json.loads(sys.stdin.buffer.read())
    try:
        _draw(open_any(run_path), FigureRequest(*request), [Path(path) for path in paths])
    except UserError as error:
        sys.stdout.buffer.write(str(error).encode(errors="replace"))
        sys.exit(REFUSED)


@click.command()
@click.argument("source", metavar="NAME|FILE")
@click.option("--out", type=FILE, help="Write a handout (.pdf), a web page (.html) or, from a PDF, a .lecture.")
@click.option("--notes", is_flag=True, help="Put the lecturer's notes in the web page.")
def lecture(source: str, out: Path | None, notes: bool) -> None:
    """Give a lecture, or a PDF of slides. The built-in ones are `recursion` and `systematicity`."""
    if notes and not (out and out.suffix.lower() == ".html"):
        raise UserError("--notes is for a web page. Add --out FILE.html.")
    if out and out.suffix.lower() == SUFFIX:
        click.echo(f"{out}: {bring_into_file(source, out)}")
        return
    opened = open_lecture(source)
    if out is None:
        sys.exit(launch(source, opened))
    if out.suffix.lower() not in (".pdf", ".html"):
        raise UserError(f"{out}: the name should end in .pdf for a handout, or in .html for a web page.")
    check_output(out, "figure", [Path(source)])
    start_offscreen()
    from raamsim.gui.shell.offscreen import draw_lecture

    draw_lecture(opened, out, notes)


def _draw(saved: Saved, request: FigureRequest, paths: list[Path]) -> None:
    start_offscreen()
    from raamsim.gui.shell.offscreen import draw_figure  # Only now is it known that Qt can be loaded.

    draw_figure(saved, request, paths)


def _open(run_file: str) -> Saved:
    saved = open_any(run_file)
    if saved.snapshot.needs_retraining:
        tell(saved.snapshot.outdated_notice)
    return saved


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
