"""The waits that a user of the window meets, in one table. Each comes from one of the fuller benchmarks."""

import tempfile
from pathlib import Path
from statistics import median

import frames
import large
import launch
import lecture
from window import in_own_process


def table():
    gallery, _, first_frame, compiling, _ = launch.one_trial()
    rows = [
        ("In the window", "Measured"),
        ("Launch, to the gallery", f"{gallery:.1f} s"),
        ("Opening an experiment, to its first frame", f"{first_frame:.1f} s"),
        ("The very first launch, which compiles, to a trained `stack`", f"{compiling:.0f} s"),
    ]
    for title in ("216 pairs", "20,000 pairs, 128 units"):
        by_view = in_own_process(frames.measure_frames, frames.FRAME_CASES[title])
        rates, _, freezes, _, _ = zip(*by_view.values(), strict=True)
        text = f"{median(rates):.0f} frames a second; the longest freeze is {max(freezes):.0f} ms"
        rows.append((f"Every view in turn, while it trains on {title}", text))
    for name in ("new-role", "reversal"):
        seconds, rate, _, _ = in_own_process(frames.measure_comparing, name)
        rows.append((f"Comparing the networks on `{name}`", f"{seconds:.1f} s, at {rate:.0f} frames a second"))
    case, _ = large.EDITOR_CASES["Trained, a tenth held out"]
    edits = large.measured_on(case, large.measure_editors, "yes")
    for name in ("Change a cell", "Rename the commonest word"):
        rows.append((f"{name}, in 20,000 trained pairs", f"{edits[name]:.1f} s"))
    return rows + lecture_rows()


def lecture_rows():
    rows = []
    with tempfile.TemporaryDirectory() as home:
        slides = lecture.measured(lecture.beamer(Path(home)), "4K", home)
        rows.append(("Opening a PDF of 100 pages", slides["Of that, opening the PDF and showing a page"]))
        rows.append(("Its next page, at 4K: median and worst", slides["Next, twice a second"]))
        rows.append(("A jump to a far page, at 4K", slides["A jump to a far page"]))
        for screen in lecture.SCREENS:
            live = lecture.measured("recursion", screen, home)
            early, later = live["A change of scene while it trains ahead"], live["A change of scene afterwards"]
            rows.append((f"A change of scene in `recursion`, at {screen}: median and worst", later))
            rows.append(("The same, while its runs still train", early))
    return rows
