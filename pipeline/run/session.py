"""One run from start to end: the stages in their order, the exports and the summary."""

import logging
import secrets
import subprocess
from collections import Counter
from collections.abc import Callable, Container, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from itertools import takewhile
from pathlib import Path

from pipeline.errors import RowmillError
from pipeline.export import Summary
from pipeline.llm import connect
from pipeline.llm.model import Model
from pipeline.permissions import make_file
from pipeline.read import Readers
from pipeline.run.audit.drawing import draw_share
from pipeline.run.audit.measure import measure
from pipeline.run.executors.prefetch import Extractors, Processes, Reader
from pipeline.run.holds.lookups import HoldLookups
from pipeline.run.holds.rerun import notice_rules, rerun
from pipeline.run.ingest import scan
from pipeline.run.ingest.intake import Intake, reading_limits
from pipeline.run.learn.stage import LearningStage
from pipeline.run.output import exports
from pipeline.run.output.progress import Progress, summary_json
from pipeline.run.output.run_files import locked, logged
from pipeline.run.process.enrichment import EnrichmentStage
from pipeline.run.process.processor import Processor
from pipeline.run.process.reprocess import Reprocessor
from pipeline.run.stored_schemas import keep_schemas
from pipeline.schema import Schema
from pipeline.settings import Settings
from pipeline.store import File, Store, backlog, files, runs

log = logging.getLogger(__name__)


class Run:
    def __init__(self, processor: Processor, readers: Reader, fallback: Model | None) -> None:
        self.processor, self.store, self.progress = processor, processor.store, processor.progress
        self.intake = Intake(processor, readers, reading_limits(processor.store, processor.settings))
        self.reprocessor = Reprocessor(processor, readers, fallback)
        self.learning = LearningStage(processor)

    def folder(self, root: Path, only: Container[File] | None = None) -> None:
        """New documents come first, so that nothing old can starve them. With `only`, other files are left unread."""
        seen, new = 0, []
        with self.progress.timing("scan"), self.store.transaction(write=False):
            for file in scan.scan(root, self.store.out):
                seen += 1
                if (only is None or file in only) and not files.known_file(self.store, file, self.intake.limits):
                    new.append(file)
        if seen:
            log.info("%s: %d of %d files are new or changed.", files.printable(str(root)), len(new), seen)
        else:
            log.warning("%s is empty: it holds no documents.", files.printable(str(root)))
        self.files(new)
        self.reprocessor.outdated(root)
        self.reprocessor.waiting(only_new=False)
        self._mail_bodies()

    def chosen(self, ids: Sequence[str], *, everything: bool) -> None:
        """These records, or else all, or else the queued ones."""
        processor, store = self.processor, self.store
        wanted = ids or (backlog.everything(store) if everything else backlog.queued(store))
        readable, failed = [], {}
        for entry in map(store.find, ids) if ids else filter(None, map(store.entry, wanted)):
            if entry.verdict == "failed":
                failed[entry.hash] = scan.describe(entry.path, entry.name)
            elif entry.schema is None or entry.schema in processor.by_name:
                readable += [] if entry.rejected else [entry.id]
        for hash in failed:
            files.try_again(store, hash)
        self.files(list(failed.values()))
        self.reprocessor.from_scratch(list(dict.fromkeys(readable)), ask_again=everything or bool(ids))
        self.reprocessor.outdated(None)

    def files(self, found: list[File]) -> None:
        """Store every document first, and only then wait for the model."""
        self._take_in(found)
        self.reprocessor.waiting(only_new=True)
        self._mail_bodies()

    def finish(self, enriching: EnrichmentStage) -> None:
        """All that follows from the records that were read."""
        self.reprocessor.stale()
        self.learning.finish()
        self.reprocessor.further_attempts()
        self.reprocessor.stale()
        with self.progress.timing("holds"):
            rerun(self.processor.holds, self.processor.schemas, self.progress.summary, self.processor.in_time)
        if pending := enriching.pending():
            with self.progress.timing("enrich"):
                due = filter(self.processor.in_time, self.progress.each(pending, len(pending), "Looking up"))
                enriching.enrich(due, self.progress.summary)

    def _take_in(self, found: list[File]) -> None:
        self.processor.prefetcher.expect(len(found))
        steps = self.intake.steps(self.progress.each(scan.settled(found), len(found), "Reading"))
        for step in takewhile(self.processor.in_time, steps):
            step()

    def _mail_bodies(self) -> None:
        """Look again at the mails whose attachments had to wait for the model."""
        if self.processor.model and (mails := self.intake.undecided):
            self.intake.undecided = []
            self._take_in(mails)
            self.reprocessor.waiting(only_new=True)


def run(
    store: Store,
    settings: Settings,
    schemas: list[Schema],
    work: Callable[[Run], None],
    *,
    model: Model | None = None,
    remember: bool = False,
    show_progress: bool = False,
    confirm: Callable[[str], bool] | None = None,
) -> Summary:
    """Do `work`, then all that follows from it. A fault is raised only after what there is has been exported."""
    progress = Progress(show=show_progress)
    progress.summary.retry = not remember
    with locked(store, progress.summary.started), logged(store, progress.summary.started) as log_path:
        with ExitStack() as stack:
            for schema in schemas:
                exports.check_first_export(store, settings, schema)
            model, fallback = _models(stack, store, settings, model)
            enriching = EnrichmentStage(store, settings, schemas, model, confirm)
            readers, extractors = stack.enter_context(_workers(settings))
            with store.transaction():
                keep_schemas(store, schemas)
                store.put("salt", store.get("salt") or secrets.token_hex())
                if remember:
                    store.put("settings", settings.remembered())
                    store.put("schemas", [schema.name for schema in schemas])
            processor = Processor(store, settings, schemas, model, progress, extractors)
            processor.holds.lookups = HoldLookups(store, settings, model, confirm)
            with store.transaction():
                notice_rules(processor.holds, schemas)
            fault = None
            try:
                this = Run(processor, readers, fallback)
                this.learning.begin()
                work(this)
                this.finish(enriching)
                if remember and settings.model:  # Also one that was never needed, lest `retry` fetch the default.
                    store.put("model", settings.model)
            except (Exception, KeyboardInterrupt) as error:
                fault = error
                log.debug("The run stopped.", exc_info=not isinstance(error, RowmillError | KeyboardInterrupt))
        _close(store, settings, schemas, progress, log_path, fault)
    return progress.summary


def _models(stack: ExitStack, store: Store, settings: Settings, own: Model | None) -> tuple[Model | None, Model | None]:
    """The model and the fallback model. No server is contacted until one of them is needed."""
    if settings.no_model:
        return None, None
    model = own or stack.enter_context(connect(settings, used=store.get("model")))
    return model, stack.enter_context(connect(settings, name=name)) if (name := settings.fallback_model) else None


@contextmanager
def _workers(settings: Settings) -> Iterator[tuple[Reader, Extractors]]:
    if settings.ray:
        from pipeline.run.executors.ray_cluster import joined

        with joined(settings) as cluster:
            yield cluster, cluster
    else:
        with Readers(settings) as readers, closing(Processes()) as processes:
            yield readers, processes


def _close(
    store: Store,
    settings: Settings,
    schemas: list[Schema],
    progress: Progress,
    log_path: Path,
    fault: BaseException | None,
) -> None:
    summary, faults = progress.summary, [fault] if fault else []

    @contextmanager
    def despite_faults() -> Iterator[None]:
        try:
            yield
        except Exception as error:
            faults.append(error)
        if faults:
            if isinstance(faults[0], KeyboardInterrupt):
                faults[0].args = (_interrupted(store, progress),)
            summary.stopped = str(faults[0])

    with despite_faults(), progress.timing("export"):
        summary.files = [str(path) for path in exports.write_tables(store, settings, schemas)]
    with despite_faults():
        draw_share(store, settings.spot_checks)
        summary.spot_checks = measure(store).summary()
        progress.close(store)
        with store.transaction():
            runs.add(store, summary_json(summary))
        summary.files += [str(path) for path in exports.write_overview(store, settings)]
    with despite_faults():
        make_file(log_path.with_suffix(".json"))
        log_path.with_suffix(".json").write_text(summary_json(summary) + "\n", encoding="utf-8")
    log.debug("%s", summary.stopped or "The run finished.")
    if settings.on_finish:
        # The command is the user's own, and the summary reaches it only as input.
        code = subprocess.run(settings.on_finish, shell=True, input=summary_json(summary).encode() + b"\n").returncode
        if code:
            log.warning("The --on-finish command ended with the exit code %d.", code)
    if faults:
        raise faults[0]


def _interrupted(store: Store, progress: Progress) -> str:
    """What a person is told after Ctrl-C. It counts what the store holds, as the last saving may have been undone."""
    statuses = Counter(status for status, _ in runs.results(store, progress.done))
    if not statuses:
        return "Interrupted before any document was stored. The next run reads them."
    kept = ", ".join(f"{count:,} {status}" for status, count in statuses.items())
    return f"Interrupted. Kept from this run: {kept}. The next run goes on from here."
