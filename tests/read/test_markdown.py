import pytest

from pipeline.read import read
from pipeline.read.markdown import with_tables_aligned
from pipeline.settings import Settings


@pytest.mark.parametrize("name", ["parts.md", "parts.txt"])
@pytest.mark.parametrize("edge", ["|", ""])
def test_a_markdown_table_is_read_as_columns(name, edge):
    rows = ["Part | Note | Count", ":--|---|--:", "Gasket|a \\| b|12", "Hose clamp | | 35"]
    data = "\r\n".join(["Sent", *(edge + row + edge for row in rows), "", "Thanks"]).encode()
    [document] = [part.document for part in read(data, name, Settings())]
    cells = [[cell.text for cell in line.cells] for line in document.lines]
    assert cells == [["Sent"], ["Part", "Note", "Count"], ["Gasket", "a | b", "12"], ["Hose clamp", "35"], ["Thanks"]]
    assert len({line.cells[-1].box.left for line in document.lines[1:4]}) == 1


def test_bars_in_other_text_stay():
    text = "Alder Ltd | Bristol\n-------\nPhone | Fax\n"
    assert with_tables_aligned(text) == text
