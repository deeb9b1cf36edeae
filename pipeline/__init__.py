"""Rowmill turns folders of documents into validated records."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pipeline.schema.markers import *  # noqa: F403

_HOMES = {
    "schema.markers": "As Currency Iban Identifier Key Labels Printed Product Role Shape Sum TaxId Titles When",
}
_HOME = {name: module for module, names in _HOMES.items() for name in names.split()}


def __getattr__(name: str) -> Any:
    if name not in _HOME:
        raise AttributeError(name)
    return getattr(import_module(f"pipeline.{_HOME[name]}"), name)
