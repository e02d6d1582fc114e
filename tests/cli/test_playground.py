"""Drives the built page in Chromium, from a file and with no network."""

import re
import shlex
import shutil
from pathlib import Path

import numpy as np
import onnx
import pandas as pd
import pytest
from playwright.sync_api import expect, sync_playwright

pytestmark = pytest.mark.playground

PAGE = Path(__file__).parent.parent.parent / "build" / "playground.html"
HOSTILE = "</script><img src=x onerror=alert(1)><!--"
expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def page(browser):
    """A test that uses it fails if the page logs, throws, alerts or asks for anything."""
    context = browser.new_context(offline=True, viewport={"width": 390, "height": 800})
    page, events = context.new_page(), []
    for event in ["console", "pageerror", "dialog", "request"]:
        page.on(event, lambda happening: events.append(getattr(happening, "url", happening)))
    page.goto(f"{PAGE.as_uri()}#pace=0")
    expect(page.locator("#command")).to_contain_text("rings.csv")
    yield page
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    assert [e for e in events if not str(e).startswith((PAGE.as_uri(), "blob:"))] == []
    context.close()


def press(page, name):
    page.get_by_role("button", name=name).first.press("Enter")


def settle(page):
    page.evaluate("() => queue")


def train(page, epochs):
    settle(page)
    if page.inner_text("#play") == "Play":
        press(page, "Play")
    page.locator("#epoch").evaluate(
        """(epoch, least) => new Promise((done) =>
             setInterval(() => epoch.value.replaceAll(",", "") >= least && done(), 20))""",
        epochs,
    )
    press(page, "Pause")
    settle(page)


def score(page, where="#score"):
    found = re.search(r"(\d+)%|R² of (\S+)", page.inner_text(where))
    return float(found[1]) / 100 if found[1] else float(found[2])


def drop(page, path):
    files = page.evaluate_handle(
        """([name, text]) => {
             const transfer = new DataTransfer();
             transfer.items.add(new File([text], name));
             return transfer;
           }""",
        [path, Path(path).read_text()],
    )
    page.dispatch_event("body", "drop", {"dataTransfer": files})
    settle(page)


def download(page, box, title):
    with page.expect_download() as started:
        page.locator(box).get_by_role("button", name=title).click()
    started.value.save_as(started.value.suggested_filename)
    return started.value.suggested_filename


def test_the_page_is_small_and_the_command_writes_it(cli):
    cli.run("playground")
    assert Path("playground.html").read_bytes() == PAGE.read_bytes()
    assert PAGE.stat().st_size < 6_000_000


@pytest.mark.parametrize("example", ["XOR", "Rings", "Spiral", "High jump", "Homes"])
def test_each_example_learns(page, example):
    press(page, example)
    settle(page)
    assert score(page) < 0.8
    train(page, 400)
    assert score(page) > 0.85


@pytest.mark.parametrize(
    ("lesson", "kind", "is_found"),
    [("vanishing", "vanishing_gradient", 1), ("Dying", "dead_units", 1), ("cure", "dead_units", 0)],
)
def test_each_lesson_shows_what_it_says(page, lesson, kind, is_found):
    press(page, lesson)
    train(page, 100)
    assert page.locator(f"[data-kind={kind}]").count() == is_found
    assert page.locator("#runs button:visible").count() == (0 if is_found else 2)


def test_a_dropped_file_trains_stays_text_and_downloads(page, cli, write, rng):
    a, b = rng.normal(size=(2, 600))
    write(
        **{
            HOSTILE: a,
            "b": b,
            "kind": rng.choice([HOSTILE, "x"], 600),
            "y": np.where(a > b, HOSTILE, "plain"),
        }
    )
    drop(page, "t.csv")
    train(page, 30)
    assert score(page) > 0.95
    assert HOSTILE in page.locator("#x option").all_inner_texts()
    assert page.locator("img").count() == 0
    press(page, "Train the standard recipe")
    expect(page.locator("#result")).to_be_visible()
    assert score(page, "#standard-score") > 0.95
    for box in ["#downloads", "#standard-downloads"]:
        shutil.copy(download(page, box, "Model"), "m.saltus")
        shown = pd.read_csv(download(page, box, "Predictions")).p_plain
        np.testing.assert_allclose(cli.numbers("t.csv", column="p_plain"), shown, atol=1e-4)
        onnx.checker.check_model(download(page, box, "ONNX"))
        assert "model_predict" in Path(download(page, box, "C header")).read_text()


def test_the_command_and_the_address_repeat_the_run(page, cli):
    press(page, "Homes")
    page.select_option("#optimizer", "rmsprop")
    press(page, "Add a layer")
    for _ in range(3):
        press(page, "Step")
    settle(page)
    shown, command = (
        pd.read_csv(download(page, "#downloads", "Predictions")),
        page.inner_text("#command"),
    )
    assert "--epochs 3" in command
    shutil.copy(cli.examples / "homes.csv", ".")
    cli.run(*shlex.split(command)[1:], "-o", "m.saltus")
    np.testing.assert_allclose(cli.numbers("homes.csv"), shown.prediction, rtol=0.01)
    page.reload()
    expect(page.locator("#command")).to_have_text(command.replace("--epochs 3", "--epochs 0"))


def test_the_worked_steps_are_the_command_lines(page, cli):
    shutil.copy(download(page, "#downloads", "Model"), "m.saltus")
    wanted = cli.json("explain", "m.saltus", cli.examples / "rings.csv", "--backward")["backward"]
    for step in wanted["steps"]:
        page.click("#later")
        settle(page)
        numbers = [
            re.findall(r"-?\d[\d.]*(?:e-\d+)?", text)
            for text in [page.inner_text("#worked pre"), "\n".join(step["lines"])]
        ]
        np.testing.assert_allclose(*np.array(numbers, float), rtol=1e-3, atol=1e-6)


def test_bad_input_gets_a_message_and_the_page_goes_on(page, cli):
    Path("bad.csv").write_text("a,b\n1,2\n3,4,5\n6,7\n")
    drop(page, "bad.csv")
    assert page.inner_text("#error") in cli.error("describe", "bad.csv")
    with open("huge.csv", "wb") as file:
        file.truncate(150_000_000)
    page.set_input_files("#file", "huge.csv")
    expect(page.locator("#error")).to_contain_text("huge.csv is larger than the limit")
    page.fill("#rate", "-1")
    page.press("#rate", "Enter")
    expect(page.locator("#error")).to_contain_text("must be above 0")
    page.fill("#rate", "0.01")
    page.press("#rate", "Enter")
    train(page, 100)
    assert score(page) > 0.85
    assert page.is_hidden("#error")
