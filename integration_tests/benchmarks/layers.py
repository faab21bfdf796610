"""A layered project, as SQL for dbt and as the edges that its SQL has."""

from __future__ import annotations

import random
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

LAYERS = 20
KEY = "id"
VALUES = [f"c{number:02}" for number in range(1, 30)]


class Column(NamedTuple):
    model: str
    name: str


class Edge(NamedTuple):
    source: Column
    target: Column
    kind: str
    clause: str


@dataclass
class Model:
    name: str
    parents: list[str] = field(default_factory=list)
    inputs: dict[str, list[Column]] = field(default_factory=dict)
    filter: Column | None = None

    def sql(self) -> str:
        if not self.parents:
            return "select " + ", ".join(f"1 as {name}" for name in [KEY, *VALUES])
        first, *others = self.parents
        outputs = [
            f"greatest({', '.join(map('.'.join, inputs))}) as {name}"
            if len(inputs) > 1
            else f"{'.'.join(inputs[0])} as {name}"
            for name, inputs in self.inputs.items()
        ]
        lines = ["select", ",\n".join(outputs), f"from {{{{ ref('{first}') }}}} as {first}"]
        lines += [
            f"left join {{{{ ref('{other}') }}}} as {other} on {first}.{KEY} = {other}.{KEY}"
            for other in others
        ]
        lines += [f"where {'.'.join(self.filter)} > 0"] if self.filter else []
        return "\n".join(lines)

    def edges(self) -> Iterator[Edge]:
        for name, inputs in self.inputs.items():
            kind = "transform" if len(inputs) > 1 else "copy"
            for source in inputs:
                yield Edge(source, Column(self.name, name), kind, "select")
        whole = Column(self.name, "*")
        for parent in self.parents if len(self.parents) > 1 else []:
            yield Edge(Column(parent, KEY), whole, "inspect", "join")
        if self.filter:
            yield Edge(self.filter, whole, "inspect", "where")


def layered_models(count: int) -> list[Model]:
    """One parent is in the layer before, and up to three more in any earlier one."""
    rng = random.Random(count)
    width = count // LAYERS
    models = [Model(f"m{index // width:02}_{index % width:04}") for index in range(count)]
    for index, model in enumerate(models[width:], width):
        layer_start = index - index % width
        picks = [rng.randrange(layer_start - width, layer_start)]
        picks += [rng.randrange(layer_start) for _ in range(rng.randint(0, 3))]
        model.parents = [models[pick].name for pick in dict.fromkeys(picks)]
        offered = [Column(parent, name) for parent in model.parents for name in VALUES]
        model.inputs = {KEY: [Column(model.parents[0], KEY)]}
        model.inputs |= {name: rng.sample(offered, 1 + (rng.random() < 1 / 3)) for name in VALUES}
        model.filter = rng.choice(offered) if rng.random() < 1 / 3 else None
    return models


def descendant_counts(models: list[Model]) -> dict[str, int]:
    """Each model's descendants are kept as the bits of one number."""
    below = {model.name: 0 for model in models}
    for index, model in reversed(list(enumerate(models))):
        for parent in model.parents:
            below[parent] |= below[model.name] | 1 << index
    return {name: bits.bit_count() for name, bits in below.items()}


def widest_root(models: list[Model]) -> tuple[str, int]:
    """The model with most descendants, and how many. Its key reaches them all."""
    return max(descendant_counts(models).items(), key=lambda each: each[1])
