"""The race with the peers at each level of processor, each in a process of its own that is held to that level."""

import json
import os
import subprocess
import sys
from pathlib import Path

from raamsim.engine.processor import LEVEL

# What holds each library to AVX2 on a processor that has AVX-512. JAX's matrix products use it all the same.
AVX2 = {
    "RAAMSIM_LANES": "8",
    "XLA_FLAGS": "--xla_cpu_max_isa=AVX2",
    "ATEN_CPU_CAPABILITY": "avx2",
    "MKL_ENABLE_INSTRUCTIONS": "AVX2",
    "ONEDNN_MAX_CPU_ISA": "AVX2",
    "OPENBLAS_CORETYPE": "Haswell",
    "NPY_DISABLE_CPU_FEATURES": "X86_V4 AVX512_ICL AVX512_SPR",
}
PEERS = "JAX", "PyTorch", "numpy"


def race(environment, cases=()):
    command = [sys.executable, str(Path(__file__).with_name("peers.py")), *cases]
    return [json.loads(line) for line in subprocess.check_output(command, env=os.environ | environment).splitlines()]


def lead(times):
    return f"{min(times[name] for name in PEERS if name in times) / times['raamsim']:.2f}"


def table(cases=(), has_both=LEVEL == "x86-64-v4"):
    narrow = race(AVX2 if LEVEL.startswith("x86") else {}, cases)
    rows = [["Microseconds a step, with AVX2", "raamsim", *PEERS, "Fastest other's time ÷ raamsim's"]]
    for title, times in narrow:
        cells = [f"{times[name] * 1e6:.3g}" if name in times else "" for name in ("raamsim", *PEERS)]
        rows.append([title, *cells, lead(times)])
    if has_both:
        leads = ["The same, all with AVX-512", *(lead(times) for _, times in race({}, cases))]
        rows = [[*row, last] for row, last in zip(rows, leads, strict=True)]
    return rows


if __name__ == "__main__":
    for row in table(sys.argv[1:], has_both=False):
        print(" | ".join(row))
