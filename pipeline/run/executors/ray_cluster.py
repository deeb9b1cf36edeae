"""Reading and extraction as tasks on a Ray cluster. The store and the model's servers stay with this process."""

import logging
import os
import signal
import sys
import threading
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from functools import cache
from importlib import import_module
from importlib.metadata import version
from pathlib import Path
from types import ModuleType
from typing import Any

from pipeline.errors import RowmillError, UsageError, how_to_install
from pipeline.read import Part, Readers
from pipeline.run.executors.prefetch import Processes, Result, extract_task
from pipeline.schema import Schema
from pipeline.schema.fields import examine
from pipeline.settings import Settings

log = logging.getLogger(__name__)

RETRIES = 5
"""Of a task whose worker or node went away."""
TASKS_PER_CORE = 4
"""Under way at once, so that no core idles while its result travels."""

_READING = {name for name in Settings.model_fields if name.startswith("max_")} | {"password"}


@contextmanager
def joined(settings: Settings) -> Iterator["Cluster"]:
    """A program that is already connected to Ray stays so, and its cluster is used."""
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    if settings.ray == "local":
        raise UsageError("--ray joins a cluster that is running. Give its HOST:PORT, or leave --ray out.")
    try:
        import ray
    except ImportError:
        raise UsageError(f"--ray needs Ray. {how_to_install('ray')}") from None
    if ray.is_initialized():
        yield Cluster(ray, settings)
        return
    try:
        _connect(ray, settings.ray)
        yield Cluster(ray, settings)
    finally:
        ray.shutdown()


def _connect(ray: Any, address: str | None) -> None:
    stop = signal.getsignal(signal.SIGTERM)
    try:
        ray.init(address, log_to_driver=False, logging_level=logging.ERROR)
    except Exception as error:
        raise RowmillError(
            f"The Ray cluster at {address} cannot be joined: {error} Check it with `ray status`, on one of its nodes."
        ) from error
    finally:
        if stop is not None and threading.current_thread() is threading.main_thread():
            signal.signal(signal.SIGTERM, stop)  # Ray's own handler would end the run without its exports.


class Cluster:
    warm_up = 0

    def __init__(self, ray: Any, settings: Settings) -> None:
        self._ray, self._version = ray, version("rowmill")
        self._read, self._extract = (ray.remote(max_retries=RETRIES)(task) for task in (_read_task, extract_task))
        self._settings = tuple(
            (name, tuple(v) if isinstance(v, list) else v) for name, v in settings if name in _READING
        )
        self._schemas: Any = None
        cores = int(ray.cluster_resources().get("CPU", 0))
        self.width = max(Processes.width, TASKS_PER_CORE * cores)
        log.info("Joined a Ray cluster of %d cores.", cores)

    def submit(self, data: bytes, name: str, *, ocr: bool = False) -> Future[list[Part]]:
        """A fault of the cluster stops the run. It is never held against the file."""
        result: Future[list[Part]] = Future()

        def finish(task: Future[list[Part]]) -> None:
            # What a callback raises is dropped, and the run would wait for `result` for ever.
            try:
                result.set_result(task.result())
            except BaseException as error:
                advice = f"Check that each node runs, with Rowmill {self._version}. The next run goes on from here."
                result.set_exception(RowmillError(f"Ray could not read {name}: {_cause(error)} {advice}"))

        self._read.remote(data, name, self._settings, ocr, self._version).future().add_done_callback(finish)
        return result

    def pickled(self, schemas: list[Schema]) -> bytes:
        """Their classes by value, with what they use of the modules beside them, as a node cannot see their folder."""
        cloudpickle: Any = import_module("ray.cloudpickle")

        modules = {module for schema in schemas for module in own_modules(schema)}
        for module in modules:
            cloudpickle.register_pickle_by_value(module)
        try:
            return bytes(cloudpickle.dumps([_ByValue(schema) for schema in schemas]))
        finally:
            for module in modules:
                cloudpickle.unregister_pickle_by_value(module)

    def extract(self, schemas: bytes, *arguments: Any) -> Future[Result]:
        self._schemas = self._schemas or self._ray.put(schemas)  # Each node fetches it once.
        return self._extract.remote(self._schemas, *arguments).future()  # type: ignore[no-any-return]


def _cause(error: BaseException) -> str:
    """The last line of what a task raised, or its type if it says nothing."""
    cause = getattr(error, "cause", error)
    return str(cause).strip().rpartition("\n")[2] or f"{type(cause).__name__}."


def own_modules(schema: Schema) -> list[ModuleType]:
    """The schema's module, and the top-level modules and packages that were imported from its folder."""
    folder = Path(schema.path).parent
    names = {path.stem for path in folder.glob("*")} - {"pipeline"}
    found = [sys.modules[name] for name in names if name in sys.modules]
    beside = [module for module in found if any(Path(place).parent == folder for place in _places(module))]
    return [sys.modules[schema.model.__module__], *beside]


def _places(module: ModuleType) -> list[str]:
    return list(getattr(module, "__path__", None) or [getattr(module, "__file__", None) or ""])


class _ByValue:
    """Unpickles as the schema, without running its source, whose imports a node may lack."""

    def __init__(self, schema: Schema) -> None:
        self._schema = schema

    def __reduce__(self) -> tuple[Any, ...]:
        return _rebuilt, (self._schema.name, self._schema.model, self._schema.source, self._schema.path)


def _rebuilt(name: str, model: type, source: str, path: str) -> Schema:
    return Schema(name, examine(model, where=model.__name__), source, path)


def _read_task(data: bytes, name: str, settings: tuple[tuple[str, Any], ...], ocr: bool, wanted: str) -> list[Part]:
    return _readers(settings, wanted).submit(data, name, ocr=ocr).result()


@cache
def _readers(settings: tuple[tuple[str, Any], ...], wanted: str) -> Readers:
    """A file that hangs or crashes its reader fails just as it does in a local run, and leaves Ray's worker alive."""
    if (own := version("rowmill")) != wanted:
        raise RowmillError(f"A node has Rowmill {own}.")
    return Readers(Settings.model_construct(**dict(settings)))
