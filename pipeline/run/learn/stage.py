"""When Rowmill learns: after each verdict, and at the start and the end of a run."""

from pipeline.run.learn.examples import collect
from pipeline.run.learn.rejudge import rejudge, standard
from pipeline.run.learn.weights import refit
from pipeline.run.process.processor import Processor
from pipeline.schema import Schema
from pipeline.settings import Settings
from pipeline.store import Store

AFTER_A_VERDICT = 200
"""So many waiting records are judged again at once, which takes a few seconds. The next run has the rest."""


def learn_and_rejudge(store: Store, settings: Settings, schema: Schema) -> list[str]:
    """Learn from the verdicts that are new. Gives the waiting records whose values or state that changed."""
    collect(store, settings, schema)
    refit(store, schema)
    return rejudge(store, settings, schema, limit=AFTER_A_VERDICT)


class LearningStage:
    """The weights stay the same while a run reads, so a record does not depend on its place in the folder."""

    def __init__(self, processor: Processor) -> None:
        self.processor, self.store, self.settings = processor, processor.store, processor.settings
        self._read_by: dict[str, str] = {}

    def begin(self) -> None:
        """Catch up with a changed schema, an upgrade, or a verdict whose command was interrupted."""
        for schema in self.processor.schemas:
            with self.processor.progress.timing("learn"):
                collect(self.store, self.settings, schema)
                refit(self.store, schema)
            self._read_by[schema.name] = standard(self.store, self.settings, schema)

    def finish(self) -> None:
        progress = self.processor.progress
        for schema in () if progress.summary.stopped else self.processor.schemas:
            with progress.timing("learn"):
                collect(self.store, self.settings, schema, progress.done)
                refit(self.store, schema)
                current = standard(self.store, self.settings, schema) == self._read_by[schema.name]
                skip = progress.done if current else ()
                changed = rejudge(self.store, self.settings, schema, skip=skip, in_time=self.processor.in_time)
            for entry in filter(None, map(self.store.entry, dict.fromkeys(changed))):
                progress.note(entry)
