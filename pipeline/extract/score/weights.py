"""What each feature is worth for a field: the weights that Rowmill ships, plus those that this OUT has learned."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache, lru_cache
from pathlib import Path

import orjson

from pipeline.extract.index import guessed_captions
from pipeline.schema import Field, Schema
from pipeline.schema.load import is_built_in

FILE = Path(__file__).with_name("weights.json")
"""Made by benchmarks/weights."""

Vector = Mapping[str, float]
"""By feature. One that is not there is worth nothing."""

_GROUPS = {"integer": "number", "datetime": "date", "time": "date", "bool": "choice", "iban": "tax_id"}


@dataclass(frozen=True, eq=False)
class Shipped:
    shared: Mapping[str, Vector]
    """For the witnesses' features: under "all", and what each `group` of fields adds."""
    own: Mapping[str, Vector]
    """For what the page prints, by `owner`."""


@dataclass(frozen=True)
class Weights:
    learned: Mapping[str, Mapping[str, Vector]] = field(default_factory=dict)
    """By schema and path: what is added to the shipped weights."""
    shipped: Shipped | None = None
    """In place of those in FILE."""

    def start(self, schema: Schema, target: Field, *, printed: bool = True) -> Vector:
        """The shipped weights for a field. Without `printed`, only those that are shared."""
        return _start(self.shipped or _load(), group(target), owner(schema, target) if printed else "")

    def added(self, schema: Schema, target: Field) -> Vector:
        return self.learned.get(schema.name, {}).get(target.path, {})

    def know_the_page(self, schema: Schema, target: Field) -> bool:
        """Whether anything has been learned of how this field is printed."""
        return bool(self.added(schema, target)) or owner(schema, target) in (self.shipped or _load()).own


def group(target: Field) -> str:
    """Fields for which the witnesses are about as reliable."""
    kind = guessed_captions.kind(target)
    return f"{'marked' if target.marked else 'plain'} {_GROUPS.get(kind, kind)}"


@lru_cache(maxsize=1024)
def owner(schema: Schema, target: Field) -> str:
    """A built-in schema's field has weights of its own. Any other gets those for its name, if there are some."""
    if is_built_in(schema.path):
        return f"{schema.name}.{target.path}"
    return f"{group(target)} {guessed_captions.usual_name(target)}"


@cache
def _load() -> Shipped:
    return Shipped(**orjson.loads(FILE.read_bytes()))


@lru_cache(maxsize=256)
def _start(shipped: Shipped, group: str, owner: str) -> Vector:
    return summed(shipped.shared.get("all", {}), shipped.shared.get(group, {}), shipped.own.get(owner, {}))


def summed(*vectors: Vector) -> dict[str, float]:
    total: dict[str, float] = {}
    for vector in vectors:
        for name, weight in vector.items():
            total[name] = total.get(name, 0) + weight
    return total
