#!/usr/bin/python3
"""Fits the chip files' free parameters to tables of measurements, and prints the new values.

Each parameter is moved once to see how each row responds. SciPy then minimises the error of
that linear model within the bounds. Put the values into configs/, rebuild, and repeat until
they settle.
"""

import argparse
import csv
import json
import math
import re
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import yaml  # type: ignore[import]
from numpy.typing import NDArray
from scipy.optimize import minimize

Floats = NDArray[np.float64]
ROOT = Path(__file__).resolve().parents[2]
# Errors well beyond this, as from a weak vendor kernel, barely pull.
OUTLIER = 0.1
# Rounds the corner of the absolute error, for the optimiser.
SMOOTHING = 0.02
# Keeps parameters that the rows hardly pin near their usual figures.
PULL_TO_PRIOR = 0.2
# A set of operator rows counts as much as this many families of kernels.
OPERATOR_WEIGHT = 8
# Longer rows depend little on what is fitted, and would take most of the host's time.
LONGEST_OPERATOR_US = 900
LONGEST_KERNEL_US = 20_000


@dataclass(frozen=True)
class Parameter:
    chips: tuple[str, ...]  # all that share the value
    key: str
    unit: str
    low: float
    high: float
    prior: float  # the documented or usual figure, taken from no row
    rows: str  # a pattern for the ids of the rows that can depend on it
    whole: bool = False

    def text(self, value: float) -> str:
        return f"{value:.3g} {self.unit}".strip()

    def value_in_file(self) -> float:
        section, name = self.key.split(".")
        tree: Any = {"extends": self.chips[0]}
        while name not in tree.get(section, {}):
            tree = yaml.safe_load((ROOT / "configs" / f"{tree['extends']}.yaml").read_text())
        return float(str(tree[section][name][0]).split()[0])


@dataclass(frozen=True)
class Row:
    id: str
    chip: str
    family: str
    is_operator: bool
    log_ratio: float  # of predicted to measured time


def parameters() -> list[Parameter]:
    entries = yaml.safe_load((Path(__file__).parent / "free_parameters.yaml").read_text())
    return [Parameter(tuple(entry.pop("chips")), **entry) for entry in entries]


class Simulator:
    def __init__(self, program: str, tables: Sequence[Path]) -> None:
        self.program = program
        self.tables = [list(csv.DictReader(table.open(encoding="utf-8-sig"))) for table in tables]

    def ids_to_fit(self) -> set[str]:
        def is_short(row: dict[str, str]) -> bool:
            if "duration_us" in row:
                return float(row["duration_us"]) <= LONGEST_OPERATOR_US
            return row["unit"] != "us" or float(row["value"]) <= LONGEST_KERNEL_US

        return {row["id"] for table in self.tables for row in table if is_short(row)}

    def run(self, ids: set[str], settings: Iterable[str] = ()) -> list[Row]:
        """The rows that count toward the score."""
        command = [self.program, "validate", "--json", *(f"--set={each}" for each in settings)]
        with tempfile.TemporaryDirectory() as folder:
            for number, table in enumerate(self.tables):
                if chosen := [row for row in table if row["id"] in ids]:
                    command.append(f"{folder}/{number}.csv")
                    with open(command[-1], "w", newline="") as file:
                        writer = csv.DictWriter(file, chosen[0].keys())
                        writer.writeheader()
                        writer.writerows(chosen)
            result = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)
        return [
            Row(r["id"], r["chip"], r["set"] or r["family"], bool(r["set"]), math.log1p(r["error"]))
            for r in result["rows"]
            if r["scored"] and r["status"] == "ok" and r["id"] not in result["slow_rows"]
        ]

    def run_with(self, rows: Sequence[Row], values: dict[Parameter, float]) -> list[Row]:
        again = []
        for chip in sorted({row.chip for row in rows}):
            settings = [f"{p.key}={p.text(value)}" for p, value in values.items() if chip in p.chips]
            again += self.run({row.id for row in rows if row.chip == chip}, settings)
        return again


class LinearModel:
    """Each row's log ratio, as a linear function of the parameters."""

    def __init__(self, simulator: Simulator, free: Sequence[Parameter]) -> None:
        self.free = free
        self.rows = simulator.run(simulator.ids_to_fit())
        self.start = np.array([p.value_in_file() for p in free])
        self.ratios = np.array([row.log_ratio for row in self.rows])
        self.slopes = np.stack([self._respond(simulator, p) for p in free], axis=1)

    def _respond(self, simulator: Simulator, p: Parameter) -> Floats:
        print(f"moving {p.key} of the {p.chips[0]}", file=sys.stderr)
        start = p.value_in_file()
        step = max(round((p.high - p.low) / 5), 1) if p.whole else (p.high - p.low) / 5
        value = float(f"{start + step if start + step <= p.high else start - step:.3g}")
        reached = [row for row in self.rows if row.chip in p.chips and re.match(p.rows, row.id)]
        moved = {row.id: row.log_ratio for row in simulator.run_with(reached, {p: value})}
        after = np.array([moved.get(row.id, row.log_ratio) for row in self.rows])
        return np.asarray((after - self.ratios) / (value - start))

    def fit(self, without: tuple[str, str] | None = None) -> dict[Parameter, float]:
        sizes = Counter(map(group_of, self.rows))
        weights = np.array([weight_of(row) / sizes[group_of(row)] for row in self.rows])
        weights[[group_of(row) == without for row in self.rows]] = 0
        low, high, prior = np.array([(p.low, p.high, p.prior) for p in self.free]).T
        span = high - low

        def loss(place: Floats) -> float:
            values = low + place * span
            errors = np.hypot(self.ratios + self.slopes @ (values - self.start), SMOOTHING)
            from_prior = np.sum(((values - prior) / span) ** 2)
            return float(weights @ np.log1p(errors / OUTLIER) + PULL_TO_PRIOR * from_prior)

        best = minimize(loss, (self.start - low) / span, bounds=[(0, 1)] * len(span))
        return {p: round(v) if p.whole else v for p, v in zip(self.free, low + best.x * span)}


def group_of(row: Row) -> tuple[str, str]:
    return row.family, "950" if row.chip.startswith("950") else "910B, A3"


def weight_of(row: Row) -> float:
    return OPERATOR_WEIGHT if row.is_operator else 1


def mean_error(rows: Sequence[Row]) -> float:
    return float(np.mean([abs(math.expm1(row.log_ratio)) for row in rows]))


def leave_each_family_out(simulator: Simulator, model: LinearModel) -> None:
    """Refits without a family, and simulates that family with the result."""
    errors: dict[str, list[float]] = {}
    for group in sorted({group_of(row) for row in model.rows if not row.is_operator}):
        rows = [row for row in model.rows if group_of(row) == group]
        error = mean_error(simulator.run_with(rows, model.fit(without=group)))
        errors.setdefault(group[1], []).append(error)
        print(f"{group[0]:20} {group[1]:9} in the fit {mean_error(rows):6.1%}, left out {error:6.1%}")
    for chips, each in errors.items():
        print(f"mean of the families left out, {chips}: {np.mean(each):.1%}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="+", type=Path, help="as for `ascsim validate`")
    parser.add_argument("--ascsim", default=str(ROOT / "build/bin/ascsim"))
    parser.add_argument("--leave-out", action="store_true", help="also leave out each family in turn")
    arguments = parser.parse_args()
    simulator = Simulator(arguments.ascsim, arguments.tables)
    model = LinearModel(simulator, parameters())
    for p, value in model.fit().items():
        print(f"{p.chips[0]:6} {p.key:22} {p.text(p.value_in_file()):>12} -> {p.text(value)}")
    if arguments.leave_out:
        leave_each_family_out(simulator, model)


if __name__ == "__main__":
    main()
