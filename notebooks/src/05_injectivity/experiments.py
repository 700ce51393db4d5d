"""GIN on MUTAG, by the paper's selection rule and with a validation set."""

from collections.abc import Callable, Sequence
from functools import cache, partial

import numpy as np
import torch
from dgl.udf import NodeBatch
from numpy.typing import ArrayLike
from scipy.optimize import minimize
from scipy.special import expit

from course_lib.data.datasets import MUTAG_ATOMS, MUTAG_CLASSES, load_mutag
from course_lib.data.folds import fold_split, stratified_folds
from course_lib.layers import Fields, reduce_max, reduce_mean, reduce_sum
from course_lib.training.graphs import GraphClassifier, GraphTask, normalised_gin, train_graphs
from course_lib.training.loop import Run, adam, seeded
from course_lib.training.published import Experiment, Outcomes, Row, Trial

FOLDS = range(10)
EPOCHS = 100
PUBLISHED, PUBLISHED_SPREAD = 0.894, 0.056
T_95 = 2.262  # Student's t with 9 degrees of freedom: a 95% interval for a mean of ten


def margin(spread: float) -> float:
    """Half the 95% interval of a mean over the folds, from the deviation of single folds."""
    return float(T_95 * spread / np.sqrt(len(FOLDS)))


@cache
def _molecules() -> GraphTask:
    return GraphTask(*load_mutag())


def run_fold(
    fold: int,
    validated: bool = True,
    reduce: Callable[[NodeBatch], Fields] = reduce_sum,
    depth: int = 4,
    epochs: int = EPOCHS,
) -> Trial:
    """Unless `validated`, train on nine folds and keep the tenth's accuracy after every epoch."""
    molecules = _molecules()
    train, val, test = fold_split(stratified_folds(molecules.labels, len(FOLDS)), fold)
    split = (train, val, test) if validated else (torch.cat([train, val]), None, test)
    held_out, curve = molecules.batch(test), []
    with seeded(fold):
        widths = [len(MUTAG_ATOMS)] + [32] * depth
        model = GraphClassifier(normalised_gin, widths, len(MUTAG_CLASSES))
        for layer in model.stack.layers:
            layer.reduce = reduce  # type: ignore[assignment]
        optimizer = adam(model, 0.01)
        schedule = torch.optim.lr_scheduler.StepLR(optimizer, step_size=50, gamma=0.5)

        def after_epoch(run: Run) -> None:
            schedule.step()
            if not validated:
                curve.append(round(held_out.loss_and_accuracy(model)[1], 4))

        run = train_graphs(model, molecules, split, optimizer, epochs, after_epoch=after_epoch)
    return {"accuracy": run.test_accuracy} | ({} if validated else {"curve": curve})


def at_best_epoch(trials: Sequence[Trial]) -> list[float]:
    """The paper's rule: each fold's accuracy in the one epoch where their mean is highest."""
    curves = np.array([trial["curve"] for trial in trials])
    accuracies: list[float] = curves[:, curves.mean(axis=0).argmax()].tolist()
    return accuracies


def at_epoch_of_others(trials: Sequence[Trial]) -> list[float]:
    """Each fold's accuracy in the epoch where the mean of the other folds is highest."""
    curves = np.array([trial["curve"] for trial in trials])
    return [float(curve[(curves.sum(axis=0) - curve).argmax()]) for curve in curves]


def fit_logistic(x: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """The weights, then the bias, that minimise the summed cross-entropy plus ‖weights‖² / 2."""

    def loss_and_gradient(parameters: np.ndarray) -> tuple[float, np.ndarray]:
        weights, scores = parameters[:-1], x @ parameters[:-1] + parameters[-1]
        loss = (np.logaddexp(0, scores) - labels * scores).sum() + weights @ weights / 2
        errors = expit(scores) - labels
        return loss, np.append(errors @ x + weights, errors.sum())

    best: np.ndarray = minimize(loss_and_gradient, np.zeros(x.shape[1] + 1), jac=True).x
    return best


def fit_atom_counts(fold: int) -> Trial:
    """A linear model on the elements' counts, with the training and test folds of `run_fold`."""
    molecules = _molecules()
    counts = np.array([graph.ndata["feat"].sum(dim=0).tolist() for graph in molecules.graphs])
    labels, folds = molecules.labels.numpy(), stratified_folds(molecules.labels, len(FOLDS))
    train, _, test = (ids.numpy() for ids in fold_split(folds, fold))
    *weights, bias = fit_logistic(counts[train], labels[train])
    return {"accuracy": float(np.mean((counts[test] @ weights + bias > 0) == labels[test]))}


def fold_accuracies(outcomes: Outcomes) -> dict[str, np.ndarray]:
    rows = {
        "GIN": "GIN-0, with validation",
        "mean": "Mean, with validation",
        "max": "Max, with validation",
        "atom counts": "Atom counts, fitted to convergence",
    }
    return {name: np.array(outcomes[row].scores) for name, row in rows.items()}


def paired_lead(ours: ArrayLike, theirs: ArrayLike) -> tuple[float, float]:
    """The mean of the differences, fold by fold, and half of its 95% interval."""
    lead = np.subtract(ours, theirs)
    return float(lead.mean()), margin(lead.std(ddof=1))


def leads_of_gin(outcomes: Outcomes) -> dict[str, tuple[float, float]]:
    others = fold_accuracies(outcomes)
    gin = others.pop("GIN")
    return {name: paired_lead(gin, accuracies) for name, accuracies in others.items()}


def _shape(outcomes: Outcomes) -> dict[str, bool]:
    lead, uncertainty = leads_of_gin(outcomes)["atom counts"]
    rival = "atom counts fitted to convergence"
    return {f"with validation, GIN has no clear lead over {rival}": bool(lead < uncertainty)}


gin_mutag = Experiment(
    source="Xu, Hu, Leskovec and Jegelka (2019), Table 1: GIN-0, 89.4 ± 5.6 over ten folds. The"
    " README of their code gives the rule: there is no test set, and the figure is the highest"
    " point of the ten held-out folds' mean curve.",
    protocol="Ten stratified folds; seed k holds out fold k. Four GIN-0 layers of width 32 with"
    " batch normalisation, a sum readout of every layer, no dropout, batches of at most 32 that"
    " are dealt anew every fifth epoch, and"
    f" Adam at 0.01, halved every 50 epochs, for {EPOCHS} passes over the data. The authors' code"
    " runs 350 epochs of 50 batches, and they tuned its settings; we ran this one setting. The rows"
    " with validation train on eight folds, keep the epoch with the lowest loss on a ninth, and"
    " score the tenth once. Mean and max replace the sum over neighbours only. Atom counts is the"
    " same model with no layers, so it sees no bonds. We fit it to convergence, as a logistic"
    " regression with the penalty ‖w‖² / 2. The last row gives it GIN's training instead, which is"
    " too short for it. The band is the 95% interval of the published mean, 2.262 × 5.6 / √10. It"
    " is wide enough to hold the atom counts too, so agreement with the paper is weak evidence.",
    shape=_shape,
    findings="These means are uncertain by several points. A recording with the same seeds on"
    " another computer gave 87.8, 84.0, 76.6 and 77.7 for the paper's rule, GIN-0, mean and max.",
    rows=[
        Row(
            "GIN-0, the paper's rule",
            partial(run_fold, validated=False),
            FOLDS,
            PUBLISHED,
            band=(PUBLISHED - margin(PUBLISHED_SPREAD), PUBLISHED + margin(PUBLISHED_SPREAD)),
            scores=at_best_epoch,
        ),
        Row("GIN-0, with validation", run_fold, FOLDS),
        Row("Mean, with validation", partial(run_fold, reduce=reduce_mean), FOLDS),
        Row("Mean, 250 epochs", partial(run_fold, reduce=reduce_mean, epochs=250), FOLDS),
        Row("Max, with validation", partial(run_fold, reduce=reduce_max), FOLDS),
        Row("Atom counts, fitted to convergence", fit_atom_counts, FOLDS),
        Row("Atom counts, stopped too early", partial(run_fold, depth=0), FOLDS),
    ],
)
