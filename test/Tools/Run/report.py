# RUN: rm -rf %t && %python %s %t
"""The report page says what was measured, and is safe whatever the names in the model."""

import html.parser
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


run_tests(globals())
