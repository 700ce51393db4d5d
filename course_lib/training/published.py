"""What it takes to rerun a published result, and to say whether ours agrees.

A lesson keeps its experiments in `experiments.py`. Only `mpnn-course reproduce` writes their
recorded runs, in `results/` beside it.
"""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import inf
from pathlib import Path
from statistics import fmean, stdev
from types import ModuleType
from typing import Any

# What one run returns: its row's metric, and anything else that JSON can hold.
Trial = dict[str, Any]
# "command", "versions", "machine", and "trials": {row label: {seed: trial}}
Record = dict[str, Any]


@dataclass(frozen=True)
class Row:
    """One line of a paper's table. `run(seed)` is one trial; an interrupted command redoes one."""

    label: str
    run: Callable[[int], Trial]
    seeds: range
    published: float | None = None
    band: tuple[float, float] | None = None  # where our mean must lie; None: not judged
    # For a protocol that looks across trials, such as the best epoch of the mean curve.
    scores: Callable[[Sequence[Trial]], list[float]] | None = None
    metric: str = "accuracy"
    unit: str = "%"  # a percentage is stored as a share, from 0 to 1

    def shown(self, score: float) -> str:
        """In the row's unit, which is left out."""
        return f"{100 * score:.1f}" if self.unit == "%" else f"{score:.2f}"


@dataclass(frozen=True)
class Outcome:
    """A row's trials, in the order of its seeds."""

    row: Row
    trials: Sequence[Trial]

    @property
    def scores(self) -> list[float]:
        if self.row.scores is None:
            return [trial[self.row.metric] for trial in self.trials]
        return self.row.scores(self.trials)

    @property
    def mean(self) -> float:
        return fmean(self.scores)

    @property
    def spread(self) -> float:
        """The sample standard deviation."""
        return stdev(self.scores) if len(self.scores) > 1 else 0.0

    @property
    def in_band(self) -> bool:
        low, high = self.row.band or (-inf, inf)
        return round(low, 9) <= round(self.mean, 9) <= round(high, 9)


Outcomes = dict[str, Outcome]  # by row label


@dataclass(frozen=True)
class Experiment:
    source: str  # the paper and table that the published figures come from
    protocol: str  # ours, with its budget and where it departs from the paper's
    rows: Sequence[Row]
    # Statements about several rows at once, each with whether it holds.
    shape: Callable[[Outcomes], dict[str, bool]] = lambda outcomes: {}
    findings: str = ""  # what we found when a row stays outside its band

    def holds(self, outcomes: Outcomes) -> bool:
        in_band = all(outcome.in_band for outcome in outcomes.values())
        return in_band and all(self.shape(outcomes).values())

    def outcomes(self, record: Record) -> Outcomes:
        return {
            row.label: Outcome(row, [record["trials"][row.label][str(seed)] for seed in row.seeds])
            for row in self.rows
        }


def experiments_in(module: ModuleType) -> dict[str, Experiment]:
    """By the names that `reproduce` takes: the variable `gcn_cora` is `gcn-cora`."""
    variables = vars(module).items()
    return {name.replace("_", "-"): it for name, it in variables if isinstance(it, Experiment)}


def record_path(module: ModuleType, name: str) -> Path:
    return Path(str(module.__file__)).parent / "results" / f"{name}.json"


def read_record(module: ModuleType, name: str) -> Record:
    record: Record = json.loads(record_path(module, name).read_text(encoding="utf-8"))
    return record


def recorded(module: ModuleType, name: str) -> Outcomes:
    """The recorded outcome of each row of a lesson's experiment, by the row's label."""
    return experiments_in(module)[name].outcomes(read_record(module, name))
