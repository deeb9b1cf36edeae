"""One exception tree, sorted by what the caller can do about it."""


class RowmillError(Exception):
    """The message says what happened, to what, and what to do next."""


class UsageError(RowmillError):
    """Change the command, the settings or the value given."""


class SchemaError(UsageError):
    """Change the schema module."""


class ConflictError(UsageError):
    """The record changed after it was shown. Show it again."""


class UnreadableError(RowmillError):
    """This file is empty, broken, locked, unknown or past a limit. Go on with the next."""


class StoreError(RowmillError):
    """OUT cannot be used now: another run holds it, the disk is full, or a newer version wrote it."""


class ServerError(RowmillError):
    """No usable model server. Stop, and count no attempt against the document."""


class AnswerError(RowmillError):
    """The server is well, but this request gave no whole answer. Ask in another way."""


class PromptTooLongError(AnswerError):
    """The prompt does not fit the context window. Ask about less."""


def how_to_install(extra: str) -> str:
    return f"In Rowmill's folder, run `make .venv/.installed-{extra}`, or without make: pip install '.[{extra}]'"
