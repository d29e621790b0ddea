"""Which instructions the kernel is compiled to. All that have fused multiply-add give the same results."""

import os
from typing import NamedTuple

from llvmlite import binding as llvm


class Processor(NamedTuple):
    """A kind of processor: the features that it needs, the floats in one of its registers, and how many it has."""

    needs: str
    floats: int
    registers: int


# Those of x86-64 come best first. "generic" is any other processor, such as ARM64.
LEVELS = {
    "x86-64-v4": Processor("avx512f avx512bw avx512cd avx512dq avx512vl", 16, 32),
    "x86-64-v3": Processor("avx2 bmi bmi2 f16c fma lzcnt movbe", 8, 16),
    "x86-64": Processor("", 4, 16),
    "generic": Processor("", 4, 32),
}
IS_X86: bool = llvm.get_process_triple().startswith("x86_64")


def _choose() -> str:
    """Pick the best level that this processor has, with at most RAAMSIM_LANES floats in a register."""
    asked = os.environ.get("RAAMSIM_LANES") or "16"
    if asked not in ("4", "8", "16"):
        raise ValueError(f"RAAMSIM_LANES must be 4, 8 or 16, not {asked!r}.")
    if not IS_X86:
        return "generic"
    features = llvm.get_host_cpu_features()
    fitting = (name for name, level in LEVELS.items() if level.floats <= int(asked))
    return next(name for name in fitting if all(map(features.get, LEVELS[name].needs.split())))


LEVEL = _choose()
# Without fused multiply-add, a product is rounded before it is added. Imitating it is 6 to 10 times slower.
OTHER_ROUNDING = (
    "This processor lacks AVX2 and rounds differently, so a seed gives other weights here than on other computers."
    if LEVEL == "x86-64"
    else ""
)


def target_machine(level: str) -> llvm.TargetMachine:
    """Describe a level for LLVM, for code that is loaded straight into memory at any address."""
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    target = llvm.Target.from_triple(llvm.get_process_triple())
    return target.create_target_machine(cpu=level, opt=3, reloc="static" if IS_X86 else "default", jit=True)
