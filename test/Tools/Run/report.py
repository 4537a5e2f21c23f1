# RUN: rm -rf %t && %python %s %t
"""The report page says what was measured, and is safe whatever the names in the model."""

import html.parser
import re
from pathlib import Path

import numpy as np
from run_tool import run, run_tests, save, write_chain


class Page(html.parser.HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.texts = [], []
        self.feed(Path(path).read_text())

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        assert all(key != "src" and (key != "href" or value[0] == "#") for key, value in attributes)

    def handle_data(self, data):
        self.texts.append(data.strip())


def test_report():
    name = "<script>alert('&')</script>"
    steps = [("add", f'"{name}"', "[1.0, 2.0, 3.0, 4.0]"), ("exp", '"exp"')]
    write_chain("wide.mlir", steps)
    write_chain("<b>.mlir", steps, "f16")
    save(x=np.float32([0, 0, 0, 8]))
    run("<b>.mlir --input x.npy --compare wide.mlir --report page.html", 1)
    page = Page("page.html")
    assert "script" not in page.tags and page.tags.count("svg") == 2
    assert {name, "<b>.mlir", "Failed:", f"{np.exp(12):.4g}"} <= {*page.texts}
    assert "The model's constants take 50.0% of the reference's bytes." in page.texts
    run("wide.mlir --report page.html")
    assert Page("page.html").tags.count("circle") == 3


def places(path):
    return re.findall(r"<td class='text place'>(\w+)", Path(path).read_text())


def test_worst_values_come_first():
    steps = [("add", '"near"', 30000.0), ("sub", '"back"', 29952.0), ("exp", '"blow"')]
    write_chain("half.mlir", [*steps, ("abs", '"after"')], "f16")
    save(x=np.float32([0, 1, 2, 3]))
    run("half.mlir --input x.npy --report page.html")
    assert places("page.html") == ["blow", "after", "near", "back", "x"]
    assert "Warning:" in Page("page.html").texts
    # Adding 1000 costs f16 the fraction, which shows once the 1000 is taken off again.
    steps = [("add", '"up"', 1000.0), ("sub", '"down"', 1000.0), ("add", '"last"', 3.0)]
    write_chain("wide.mlir", steps)
    write_chain("half.mlir", steps, "f16")
    save(x=np.float32([0.125, 0.375, 0.625, 0.875]))
    run("half.mlir --input x.npy --compare wide.mlir --report page.html", 1)
    assert places("page.html") == ["down", "last", "up", "x"]


run_tests(globals())
