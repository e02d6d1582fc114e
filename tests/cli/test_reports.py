import shutil
from pathlib import Path

import numpy as np
import pytest
from playwright.sync_api import sync_playwright

pytestmark = pytest.mark.slow

HOSTILE = "</script><img src=x onerror=alert(1)><!--"
INKED = """canvas => {
  const pixels = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data;
  const drawn = Chart.getChart(canvas).data.datasets.some((dataset) => dataset.data.length > 1);
  return drawn && pixels.filter((value) => value > 0).length > 2000;
}"""


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.mark.parametrize(
    ("words", "parts"),
    [
        (
            "train t.csv --target y --recipe plain --layers 6",
            ["Learning curve", "Gradient by layer", "The network", "Decision surface", "Threshold"],
        ),
        ("train t.csv --target b --layers 8", ["Predicted against actual", "Importance"]),
        ("train t.csv --target b --recipe best --trials 3 --epochs 3", ["The settings that won"]),
        ("evaluate m.saltus t.csv", ["Confusion matrix", "ROC", "Calibration", "Threshold"]),
        ("inspect m.saltus t.csv", ["Importance", "Layer 1", "Threshold"]),
        ("compare t.csv --target y --layers 8 --epochs 10", ["Ranking", "Learning curves"]),
        ("activations", ["softmax", "hard_swish"]),
    ],
)
def test_a_report_draws_itself_offline(cli, write, rng, browser, words, parts):
    a, b = rng.normal(size=(2, 400))
    write(**{HOSTILE: a, "b": b, "y": np.where(a + b + rng.normal(size=400) > 0, HOSTILE, "plain")})
    cli.train("t.csv", "--layers", 6, "--learning-rate", 0.02)
    cli.run(*words.split(), "--report", "r.html")
    page = browser.new_page(viewport={"width": 390, "height": 800}, color_scheme="dark")
    events = []
    for event in ["console", "pageerror", "dialog", "request"]:
        page.on(event, lambda happening: events.append(getattr(happening, "url", happening)))
    address = Path("r.html").resolve().as_uri()
    page.goto(address)
    assert set(parts) <= set(page.locator("h3").all_inner_texts())
    assert {canvas.evaluate(INKED) for canvas in page.locator("canvas").all()} == {True}
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    if "Threshold" in parts:
        assert HOSTILE in page.locator("main").text_content()
        recall = page.locator(".card:has(input) tr:has-text('Recall') td").last
        for value, shown in [("0", "100%"), ("100", "0%")]:
            page.locator("input[type=range]").fill(value)
            assert recall.inner_text() == shown
    assert (events, page.locator("img").count()) == ([address], 0)
