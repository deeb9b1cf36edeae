"""Rowmill turns folders of documents into validated records. Each public name is imported when it is first used."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

_HOMES = {
    "run.api": "export_changes export_records extract_folder list_records retry_records watch_folder",
    "run.audit.api": "audit_records",
    "run.edit.corrections": "Correction correct_record release_record",
    "run.edit.forget": "forget_records",
    "run.learn.teach": "Teaching teach_folder",
    "record": "Evidence Problem Reading Record",
    "export.summary": "Summary",
    "document": "Document",
    "settings": "Settings",
    "errors": "ConflictError RowmillError SchemaError ServerError StoreError UsageError",
    "schema.markers": "As Currency Extra Iban Identifier Key Labels Printed Product Rate Role Shape Sum TaxId Titles"
    " Totals When",
    "schema.holds": "HoldContext hold",
    "extract.index.xml_paths": "Xml",
    "enrich": "Lookup McpServer NoResultError UnavailableError tool",
}
_HOME = {name: module for module, names in _HOMES.items() for name in names.split()}

if TYPE_CHECKING:
    from pipeline.document import Document as Document
    from pipeline.enrich import *  # noqa: F403
    from pipeline.errors import *  # noqa: F403
    from pipeline.export.summary import Summary as Summary
    from pipeline.extract.index.xml_paths import Xml as Xml
    from pipeline.record import *  # noqa: F403
    from pipeline.run.api import *  # noqa: F403
    from pipeline.run.audit.api import audit_records as audit_records
    from pipeline.run.edit.corrections import Correction as Correction
    from pipeline.run.edit.corrections import correct_record as correct_record
    from pipeline.run.edit.corrections import release_record as release_record
    from pipeline.run.edit.forget import forget_records as forget_records
    from pipeline.run.learn.teach import Teaching as Teaching
    from pipeline.run.learn.teach import teach_folder as teach_folder
    from pipeline.schema.holds import HoldContext as HoldContext
    from pipeline.schema.holds import hold as hold
    from pipeline.schema.markers import *  # noqa: F403
    from pipeline.settings import Settings as Settings
else:
    __all__ = sorted(_HOME)

    def __getattr__(name: str) -> Any:
        if name not in _HOME:
            raise AttributeError(f"module 'pipeline' has no attribute {name!r}")
        return getattr(import_module(f"pipeline.{_HOME[name]}"), name)

    def __dir__() -> list[str]:
        return __all__
