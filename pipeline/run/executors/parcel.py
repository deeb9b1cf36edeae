"""A run's schemas, with the modules beside them that they import, for a process that cannot see their folder."""

import inspect
import pickle
import sys
from collections.abc import Iterator, Sequence
from functools import cache
from importlib.abc import MetaPathFinder, SourceLoader
from importlib.machinery import ModuleSpec
from importlib.util import spec_from_loader
from pathlib import Path
from typing import NamedTuple

from pipeline.schema import Schema


class Module(NamedTuple):
    name: str
    path: str
    """Empty for a package without an `__init__.py`."""
    source: bytes


class Parcel(NamedTuple):
    schemas: bytes
    """Pickled apart, because loading them needs the modules."""
    modules: tuple[Module, ...]


def wrap(schemas: Sequence[Schema]) -> Parcel:
    folders = {Path(schema.path).parent for schema in schemas}
    return Parcel(pickle.dumps(list(schemas)), tuple(_neighbours(folders)))


@cache
def unwrap(parcel: Parcel) -> list[Schema]:
    sys.meta_path.insert(0, _Importer(parcel.modules))
    return pickle.loads(parcel.schemas)  # type: ignore[no-any-return]


def _neighbours(folders: set[Path]) -> Iterator[Module]:
    """What was imported from these folders themselves. An environment that lies within one does not count."""
    places = {str(folder) for folder in folders}
    for name, module in list(sys.modules.items()):
        if name.partition(".")[0] in ("pipeline", "__main__") or not inspect.ismodule(module):
            continue
        file = str(vars(module).get("__file__") or "")
        stems = [Path(place, *name.split(".")) for place in places if not file or file.startswith(place)]
        if any(Path(file) in (stem.with_suffix(".py"), stem / "__init__.py") for stem in stems):
            yield Module(name, file, Path(file).read_bytes())
        elif not file and any(str(stem) in vars(module).get("__path__", ()) for stem in stems):
            yield Module(name, "", b"")


class _Importer(MetaPathFinder, SourceLoader):  # type: ignore[misc]
    def __init__(self, modules: Sequence[Module]) -> None:
        self._paths = {module.name: module.path for module in modules}
        self._sources = {module.path: module.source for module in modules}

    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        if name not in self._paths:
            return None
        return spec_from_loader(name, self) if self._paths[name] else ModuleSpec(name, None, is_package=True)

    def get_filename(self, name: str) -> str:
        return self._paths[name]

    def get_data(self, path: str) -> bytes:
        return self._sources[path]
