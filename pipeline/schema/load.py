"""Find a schema module, run it, and examine its model."""

import ast
import hashlib
import sys
import types
from dataclasses import dataclass, replace
from functools import cache, cached_property
from importlib.util import decode_source
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel

from pipeline.errors import SchemaError
from pipeline.schema.fields import Field, examine
from pipeline.schema.markers import Key, Marker, Rate, Sum

T = TypeVar("T")

_PACKAGE = Path(__file__).parents[1]
BUILT_IN = _PACKAGE / "builtin" if (_PACKAGE / "builtin").is_dir() else _PACKAGE.parent / "schemas"


@dataclass(frozen=True, eq=False)
class Schema:
    name: str
    root: Field
    source: str
    """The module's text. With `path` and the model's name, `from_source` makes this Schema again anywhere."""
    path: str
    whole: "Schema | None" = None
    """Of a `core`, the schema that it is part of."""

    @property
    def model(self) -> type[BaseModel]:
        return self.root.type  # type: ignore[no-any-return]

    @cached_property
    def fields(self) -> dict[str, Field]:
        """By path, nested objects flattened."""
        return {field.path: field for field in self.root.leaves}

    @cached_property
    def core(self) -> "Schema":
        """Without the fields that are marked Extra. It is all that witnesses, layouts and the model see."""
        root = self.root.without_extras()
        return self if root is self.root else replace(self, root=root, whole=self)

    @cached_property
    def columns(self) -> tuple[Field, ...]:
        """The top-level fields of a valid record, computed ones too. Extras come last, so adding one moves none."""
        computed = (examine(info.return_type, name, name) for name, info in self.model.model_computed_fields.items())
        return tuple(sorted((*self.root.children, *computed), key=lambda column: column.extra))

    @cached_property
    def version(self) -> str:
        """Changes with the code and the descriptions, but not with comments or formatting."""
        meaning = (ast.dump(ast.parse(self.source)), self.model.__name__, _outline((self.whole or self).root))
        return hashlib.sha256(repr(meaning).encode()).hexdigest()[:16]

    @cached_property
    def key(self) -> Key | None:
        return next(iter(self.declared(Key)), None)

    def declared(self, kind: type[T]) -> list[T]:
        return self.root.declared(kind)

    def role(self, name: str) -> Field | None:
        return self._roles.get(name)

    @cached_property
    def _roles(self) -> dict[str | None, Field]:
        """The first field of each."""
        return {field.role: field for field in reversed(self.root.leaves)}

    def field(self, path: str) -> Field | None:
        """The field at a path such as `total`, `lines.amount` or `lines.0.amount`."""
        if path in self.fields:
            return self.fields[path]
        found: Field | None = self.root
        for step in path.split("."):
            if found and found.item:
                found = found.item
                if step.isdigit():
                    continue
            found = next((child for child in found.children if child.name == step), None) if found else None
        return found

    def holder(self, path: str) -> str | None:
        """The key of `fields` that a path is or lies within: `lines` for `lines.0.amount`."""
        while path and path not in self.fields:
            path = path.rpartition(".")[0]
        return path or None

    def __reduce__(self) -> tuple[Any, ...]:
        return from_source, (self.name, self.source, self.path, self.model.__name__)


def load_schema(spec: str | Path | type[BaseModel]) -> Schema:
    """`NAME` (in ./schemas, else built in), `FILE.py`, either with `:Class`, or a model class."""
    if isinstance(spec, type):
        return _from_class(spec)
    where, _, model = str(spec).rpartition(":")
    if not (where and model.isidentifier()):
        where, model = str(spec), ""
    places = [Path(where)] if where.endswith(".py") else [Path("schemas", f"{where}.py"), BUILT_IN / f"{where}.py"]
    path = next((place for place in places if place.is_file()), None)
    if path is None:
        known = sorted({file.stem for folder in (Path("schemas"), BUILT_IN) for file in folder.glob("[!_]*.py")})
        raise SchemaError(f"There is no schema {where}. Name one of {', '.join(known)}, or a FILE.py.")
    return from_source(model.lower() or path.stem, read_source(path), str(path.resolve()), model)


def read_source(path: Path) -> str:
    try:
        return decode_source(path.read_bytes())
    except (OSError, SyntaxError, UnicodeError) as error:
        raise SchemaError(f"{path} cannot be read: {error}. Save it as UTF-8.") from error


def is_built_in(path: str) -> bool:
    """Whether the file came with Rowmill: with this install or another, from a wheel or as a source tree."""
    folder = Path(path).parent
    return (
        folder == BUILT_IN.resolve()
        or folder.parts[-2:] == ("pipeline", "builtin")
        or (folder.name == "schemas" and (folder.parent / "pipeline/schema/load.py").is_file())
    ) and (BUILT_IN / Path(path).name).is_file()


@cache
def from_source(name: str, source: str, path: str, model: str = "") -> Schema:
    """Run a schema module's text. Without `model`, the schema is the last model that it defines."""
    module = types.ModuleType("rowmill_schema_" + hashlib.sha256(source.encode()).hexdigest()[:12])
    module.__file__ = path
    sys.modules[module.__name__] = module  # Pydantic resolves postponed annotations there.
    # A schema may import its neighbours, and a copy of a built-in one still finds the parts that it left behind.
    sys.path.extend(folder for folder in (str(Path(path).parent), str(BUILT_IN)) if folder not in sys.path)
    try:
        exec(compile(source, path, "exec", dont_inherit=True), vars(module))
        models = {k: v for k, v in vars(module).items() if isinstance(v, type) and issubclass(v, BaseModel)}
        own = [v for v in models.values() if v.__module__ == module.__name__]
        for defined in own:
            defined.model_rebuild()
    except Exception as error:
        raise SchemaError(f"{path} does not load: {type(error).__name__}: {error}") from error
    chosen = models.get(model) if model else next(reversed(own), None)
    if chosen is None:
        raise SchemaError(f"{path} defines no Pydantic model{' ' + model if model else ''}.")
    return _checked(Schema(name, examine(chosen, where=chosen.__name__), source, path))


def _from_class(model: type[BaseModel]) -> Schema:
    """A class from a running program. Its module may be that program, so it is not kept to be run again."""
    return _checked(Schema(model.__name__.lower(), examine(model, where=model.__name__), "", ""))


def _checked(schema: Schema) -> Schema:
    named = [path for equation in schema.declared(Sum) for path in equation.paths]
    named += [path for rate in schema.declared(Rate) for path in (rate.part, rate.of)]
    for path in [*named, *(schema.key.fields + schema.key.also if schema.key else ())]:
        field = schema.field(path)
        if field is None or (path in named and field.kind not in ("number", "integer")):
            wanted = "number field" if path in named else "field"
            raise SchemaError(f"{schema.model.__name__} names {path} in a Sum, Rate or Key, but has no such {wanted}.")
        if schema.core.field(path) is None:
            raise SchemaError(f"{schema.model.__name__} names {path} in a Sum, Rate or Key, so it cannot be an Extra.")
    _ = schema.columns  # Refuses a computed field that has no column type.
    return schema


def _outline(field: Field) -> object:
    within = [_outline(child) for child in ((field.item,) if field.item else field.children)]
    markers = field.markers(Marker) + field.declared(Marker)
    return field.path, field.kind, field.nullable, field.description, field.choices, markers, within
