"""One name cannot be both the sender and the recipient."""

from collections.abc import Iterator

from pipeline.extract.checks.draft import Draft
from pipeline.extract.evidence import Veto
from pipeline.extract.index.spans import same
from pipeline.problems import reason


def check(draft: Draft) -> Iterator[Veto]:
    sender, recipient = (draft.context.schema.role(name) for name in ("sender", "recipient"))
    if not (sender and recipient):
        return
    name, other = draft.values.get(sender.path), draft.values.get(recipient.path)
    if name and other and same(name, other) and not draft.context.from_xml:
        yield draft.fault(reason("same_parties", name=name), recipient.path, sender.path)
