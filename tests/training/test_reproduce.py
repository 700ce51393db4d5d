from dataclasses import replace

import pytest

from course_lib.training.published import (
    Experiment,
    Outcome,
    Row,
    experiments_in,
    read_record,
    recorded,
)
from course_tools import reproduce
from course_tools.main import main
from course_tools.results_report import experiment_modules, results_page, terminal_report

MODULES = experiment_modules()
GCN = MODULES["gcn-cora"]


@pytest.fixture
def pretend(monkeypatch, tmp_path):
    """Run `reproduce` in an empty folder, on trials given by a function of the seed."""
    monkeypatch.chdir(tmp_path)

    def command(accuracy, shape=True):
        row = Row("model", lambda seed: {"accuracy": accuracy(seed)}, range(3), 0.8, (0.79, 1))
        experiment = Experiment("a paper", "a protocol", [row], lambda _: {"it rises": shape})
        monkeypatch.setattr(GCN, "gcn_cora", experiment)
        return main(["reproduce", "gcn-cora"])

    return command


def test_the_exit_status_follows_the_band_and_the_shape(pretend, capsys):
    before = read_record(GCN, "gcn-cora")
    assert pretend(lambda seed: 0.78 + seed / 100) == 0
    assert "79.0 ± 1.0  %     0 to 2  80.0" in capsys.readouterr().out
    assert pretend(lambda seed: 0.789) == 1
    assert "OUTSIDE" in capsys.readouterr().out
    assert pretend(lambda seed: 0.9, shape=False) == 1
    assert read_record(GCN, "gcn-cora") == before


def test_a_score_that_is_no_percentage_keeps_its_unit():
    row = Row("model", lambda seed: {}, range(2), 2.43, (0, 3.12), metric="RMSE", unit="kcal/mol")
    outcomes = {"model": Outcome(row, [{"RMSE": 3.0}, {"RMSE": 3.5}])}
    report = terminal_report(Experiment("a paper", "a protocol", [row]), outcomes)
    assert "3.25 ± 0.35 kcal/mol 0 to 1 2.43 at most 3.12 OUTSIDE" in " ".join(report.split())
    assert Outcome(replace(row, band=None), outcomes["model"].trials).in_band


def test_an_interrupted_run_goes_on_where_it_stopped(pretend):
    ran = []

    def stops_once(seed):
        ran.append(seed)
        if ran == [0, 1]:
            raise KeyboardInterrupt
        return 0.8

    assert pretend(stops_once) == 130
    assert pretend(stops_once) == 0
    assert ran == [0, 1, 1, 2]
    assert pretend(lambda seed: 0.1) == 1  # a finished run is not resumed


@pytest.mark.parametrize("name", MODULES)
def test_each_record_has_exactly_its_experiments_runs(name):
    stored = {
        label: sorted(map(int, runs))
        for label, runs in read_record(MODULES[name], name)["trials"].items()
    }
    assert stored == {
        row.label: list(row.seeds) for row in experiments_in(MODULES[name])[name].rows
    }


@pytest.mark.parametrize("name", MODULES)
def test_a_record_that_misses_its_band_says_why(name):
    experiment = experiments_in(MODULES[name])[name]
    assert experiment.holds(recorded(MODULES[name], name)) or experiment.findings


def test_the_results_page_is_generated_from_the_records():
    assert reproduce.RESULTS_PAGE.read_text(encoding="utf-8") == results_page()


def test_todays_code_still_gives_the_recorded_gcn_on_cora():
    (record,) = recorded(GCN, "gcn-cora").values()
    today = Outcome(record.row, [record.row.run(seed) for seed in record.row.seeds])
    assert today.mean >= 0.79
    # Processors round differently, which can move a few of the 1,000 test nodes.
    assert today.scores == pytest.approx(record.scores, abs=0.01)
    assert today.mean == pytest.approx(record.mean, abs=0.003)
