"""Times ascsim, and prints each figure beside its baseline and target. Exits 1 if a target is missed."""
import argparse
import os
import pathlib
import re
import sys
import tempfile

from measuring import Bench
from sections import HERE, SECTIONS


def main() -> int:
    listing = "".join(f"\n  {name:<10} {section.__doc__}" for name, section in SECTIONS.items())
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__, epilog=f"sections:{listing}",
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("sections", nargs="*", metavar="SECTION", help="the sections to run; by default all")
    parser.add_argument("--wall", action="store_true", help="compare wall times, not CPU times")
    parser.add_argument("--onnxim", type=float, metavar="SECONDS",
                        help="ONNXim's time for the 2048-cubed fp16 matmul on this machine")
    parser.add_argument("--build", type=pathlib.Path, default=HERE.parent.parent / "build", metavar="DIR",
                        help="the build to time")
    arguments = parser.parse_intermixed_args()
    for name in arguments.sections:
        if name not in SECTIONS:
            parser.error(f"unknown section '{name}'; use {', '.join(SECTIONS)}")

    model = re.search(r"model name\s*: (.*)", pathlib.Path("/proc/cpuinfo").read_text())
    print(f"{model[1] if model else os.uname().machine}, {os.cpu_count()} cores, "
          f"load {os.getloadavg()[0]:.1f}. Comparisons are of {'wall' if arguments.wall else 'CPU'} time.")
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(arguments.build.resolve(), pathlib.Path(folder), arguments.wall, arguments.onnxim)
        for name in arguments.sections or SECTIONS:
            bench.heading(f"{name}: {SECTIONS[name].__doc__}")
            SECTIONS[name](bench)
    print("\nMissed: " + "; ".join(bench.missed) if bench.missed else "\nEvery target is met.")
    return 1 if bench.missed else 0


if __name__ == "__main__":
    sys.exit(main())
