"""One node's share of a traced round, as lines of text and as a table of its vectors."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from course_lib.layers import BasicLayer, Trace
from course_lib.viz import Heatmap, Scale

SHOWN_COLUMNS = 3
SHOWN_MESSAGES = 4
MAILBOX_ROWS = 12


def _number(value: float) -> str:
    """Two decimals, or two significant digits where those would hide the number."""
    return f"{value:z.2g}" if abs(value) < 0.1 else f"{round(value, 2):z.4g}"


def vector_text(row: Tensor) -> str:
    values = row.flatten().tolist()
    more = ", …" if len(values) > SHOWN_COLUMNS else ""
    return f"[{', '.join(map(_number, values[:SHOWN_COLUMNS]))}{more}]"


def _listed(terms: Sequence[str], separator: str) -> str:
    return separator.join([*terms[:SHOWN_MESSAGES], *["…"] * (len(terms) > SHOWN_MESSAGES)])


def reducer_name(step: Trace) -> str:
    """Recognised by its results, so that a student's own sum is called a sum too."""
    if step.messages.shape[1:] != step.aggregates.shape[1:]:
        return "reduce"
    inboxes = [(step.messages[step.dst == i], step.aggregates[i]) for i in step.dst.unique()]
    # Messages may cancel, so rounding is judged against their size and not the aggregate's.
    fitting = [
        name
        for name, reducer in (("sum", torch.sum), ("mean", torch.mean), ("max", torch.amax))
        if all(((reducer(m, 0) - a).abs() <= 1e-5 * m.abs().sum(0)).all() for m, a in inboxes)
    ]
    return fitting[0] if len(fitting) == 1 else "reduce"  # on a chain, all three fit


def equations(step: Trace, reducer: str, node: int, names: Sequence[str]) -> list[tuple[str, ...]]:
    """One line per stage, with the node's own numbers in it."""
    senders = [names[j] for j in step.src[step.dst == node]]
    messages = [vector_text(m) for m in step.messages[step.dst == node]]
    h, a = step.inputs[node], step.aggregates[node]
    heard = [f"{m} from {sender}" for m, sender in zip(messages, senders, strict=True)]
    update = f"update({vector_text(h)}, {vector_text(a)})"
    if type(step.layer) is BasicLayer:
        own, neighbours = step.layer.W_self(h), step.layer.W_neigh(a)
        update = f"(W_self hᵢ + b) + W_neigh aᵢ = {vector_text(own)} + {vector_text(neighbours)}"
    aggregate = f"{reducer}({_listed(messages, ', ')}) = {vector_text(a)}"
    return [
        (f"i = {names[node]}", f"hᵢ = {vector_text(h)}"),
        ("Message", f"mᵢⱼ = {_listed(heard, ',  ')}" if heard else "none: nobody sends to i"),
        (
            "Aggregate",
            f"aᵢ = {aggregate}" if heard else f"aᵢ = {vector_text(a)}, as there are no messages",
        ),
        ("Update", f"hᵢ′ = {update} = {vector_text(step.outputs[node])}"),
    ]


def mailbox(step: Trace, node: int, stage: int, names: Sequence[str]) -> Heatmap:
    """The node's rows so far. Those of later stages are left blank."""
    inbox = (step.dst == node).nonzero().flatten()
    rows = [("hᵢ", step.inputs[node], 0)]
    rows += [(f"from {names[int(step.src[e])]}", step.messages[e], 1) for e in inbox[:MAILBOX_ROWS]]
    rows += [("aᵢ", step.aggregates[node], 2), ("hᵢ′", step.outputs[node], 3)]
    values = nn.utils.rnn.pad_sequence(
        [row.flatten()[:8] for _, row, _ in rows], batch_first=True, padding_value=torch.nan
    )
    largest = float(values.nan_to_num(0, 0, 0).abs().max()) or 1.0
    values[torch.tensor([shown_from > stage for *_, shown_from in rows])] = torch.nan
    return Heatmap(
        values,
        title=f"What {names[node]} holds",
        rows=[label for label, *_ in rows],
        columns=[str(k) for k in range(values.shape[1])],
        x_label="column",
        y_label=f"{MAILBOX_ROWS} of {len(inbox)} messages" * (len(inbox) > MAILBOX_ROWS),
        scale=Scale(low=-largest, high=largest),
        legend=False,
        highlight=[(r, None) for r, (*_, shown_from) in enumerate(rows) if shown_from == stage],
    )
