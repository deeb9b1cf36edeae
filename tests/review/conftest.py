import pytest


@pytest.fixture(autouse=True)
def no_second_reading_by_ocr(monkeypatch):
    """It would take seconds for each queued PDF, and find nothing that its text lacks."""
    monkeypatch.setattr("pipeline.extract.attempts._ocr_may_help", lambda *_: False)
