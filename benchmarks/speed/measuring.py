"""Runs and times processes, and prints each figure beside its baseline."""
import dataclasses
import os
import pathlib
import shlex
import subprocess
import sys
import tempfile
import time
from typing import NamedTuple, Optional

# A command is repeated, a quick one more often, and its median counts.
REPEAT_FOR_SECONDS = 0.25
LEAST_RUNS, MOST_RUNS = 3, 9


class Usage(NamedTuple):
    wall: float
    cpu: float
    peak_mb: float


def run(command: list[str], folder: pathlib.Path) -> tuple[Usage, str]:
    """The usage of a process with its children, and what it printed. Ends the benchmark if it fails."""
    environment = {**os.environ, "XDG_CACHE_HOME": str(folder / "cache"), "OPENBLAS_NUM_THREADS": "1"}
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        start = time.perf_counter()
        with subprocess.Popen(command, cwd=folder, env=environment, stdout=output, stderr=errors) as process:
            _, status, used = os.wait4(process.pid, 0)
            wall = time.perf_counter() - start
            process.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        errors.seek(0)
        if process.returncode != 0:
            print(f"{shlex.join(command)} ended with {process.returncode}:\n{errors.read()[-2000:]}",
                  file=sys.stderr)
            sys.exit(2)
        return Usage(wall, used.ru_utime + used.ru_stime, used.ru_maxrss / 1024), output.read()


@dataclasses.dataclass
class Bench:
    build: pathlib.Path
    folder: pathlib.Path
    by_wall: bool
    onnxim_seconds: Optional[float]
    missed: list[str] = dataclasses.field(default_factory=list)

    def seconds(self, usage: Usage) -> float:
        return usage.wall if self.by_wall else usage.cpu

    def program(self, name: str) -> str:
        return str(self.build / "benchmarks" / "speed" / name)

    def command(self, arguments: str) -> list[str]:
        return [str(self.build / "bin" / "ascsim"), *shlex.split(arguments)]

    def once(self, arguments: str) -> Usage:
        """Of a whole `ascsim` process."""
        return run(self.command(arguments), self.folder)[0]

    def whole(self, arguments: str) -> Usage:
        runs = [self.once(arguments) for _ in range(LEAST_RUNS)]
        while len(runs) < MOST_RUNS and sum(usage.wall for usage in runs) < REPEAT_FOR_SECONDS:
            runs.append(self.once(arguments))
        return sorted(runs, key=self.seconds)[len(runs) // 2]

    def parts(self, command: list[str]) -> dict[str, Usage]:
        """What a program measured with harness.h. Of a part that it repeats, the quickest counts."""
        found: dict[str, list[Usage]] = {}
        for line in run(command, self.folder)[1].splitlines():
            name, wall, cpu, peak_kib = line.split()
            found.setdefault(name, []).append(Usage(float(wall), float(cpu), int(peak_kib) / 1024))
        return {name: min(usages, key=self.seconds) for name, usages in found.items()}

    @staticmethod
    def heading(text: str) -> None:
        print(f"\n{text}\n{'wall ms':>9} {'CPU ms':>9} {'peak MB':>8}  {'target':<17}  work: comparison")

    def row(self, work: str, usage: Usage, comparison: str = "", target: str = "", met: bool = True) -> None:
        verdict = "" if not target else "met" if met else "MISSED"
        if not met:
            self.missed.append(work)
        print(f"{usage.wall * 1e3:9.1f} {usage.cpu * 1e3:9.1f} {usage.peak_mb:8.0f}  "
              f"{target:<10} {verdict:<6}  {work}{': ' if comparison else ''}{comparison}", flush=True)

    def beside(self, work: str, usage: Usage, name: str, baseline: Usage,
               at_most: Optional[float] = None) -> None:
        ratio = self.seconds(usage) / self.seconds(baseline)
        self.row(work, usage, f"{ratio:.2f}x {name} ({self.seconds(baseline) * 1e3:.1f} ms)",
                 f"{at_most:g}x" if at_most else "", at_most is None or ratio <= at_most)

    def within(self, arguments: str, milliseconds: int) -> None:
        usage = self.whole(arguments)
        self.row(arguments, usage, "", f"{milliseconds} ms", self.seconds(usage) * 1e3 <= milliseconds)

    def rate(self, work: str, usage: Usage, count: int, unit: str, at_least: int, remark: str = "") -> None:
        rate = count / self.seconds(usage)
        target = f"{at_least // 10**6} M/s" if at_least >= 10**6 else f"{at_least:,}/s"
        self.row(work, usage, f"{rate:,.0f} {unit} a second{remark}", target, rate >= at_least)

    def memory(self, work: str, usage: Usage, baseline: Usage, at_most: float) -> None:
        ratio = usage.peak_mb / baseline.peak_mb
        self.row(work, usage, f"{ratio:.2f}x the memory ({baseline.peak_mb:.0f} MB)", f"{at_most:g}x",
                 ratio <= at_most)
