"""The playground in Chromium beside the native engine on one thread. Build the page first."""

import shutil
import subprocess
import tempfile
from pathlib import Path

import numpy as np
from common import ROOT, installed, print_table
from contenders import WORKLOADS

NARROW = WORKLOADS["narrow"]
# Plays for five seconds, and gives the epochs a second, the longest wait for a frame of the
# browser's, and how long pausing takes.
PLAY = """async () => {
  let [last, longest, playing] = [performance.now(), 0, true];
  const watch = (now) => {
    [last, longest] = [now, Math.max(longest, now - last)];
    if (playing) requestAnimationFrame(watch);
  };
  const start = performance.now();
  requestAnimationFrame(watch);
  $("play").click();
  await new Promise((done) => setTimeout(done, 5000));
  const paused = performance.now();
  $("play").click();
  await queue;
  playing = false;
  return [(1000 * state.epochs) / (performance.now() - start), longest, performance.now() - paused];
}"""


def main() -> None:
    if not installed(["playwright"]):
        return
    from playwright.sync_api import sync_playwright

    layers = ",".join(f"{units}:{NARROW.activation}" for units in NARROW.widths[1:-1])
    page_file = ROOT / "build" / "playground.html"
    address = f"{page_file.as_uri()}#layers={layers}&batch=32&pace=0&rate=0.001"
    table: list[list[object]] = [
        ["Rows", "Rows a second", "Of native", "Longest frame, ms", "To pause, ms"]
    ]
    with sync_playwright() as playwright, tempfile.TemporaryDirectory() as folder:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for rows in [20_000, 50_000]:
            X, y = NARROW._replace(rows=rows).examples()
            file, trained = Path(folder, "t.csv"), rows * 4 // 5
            np.savetxt(file, np.column_stack([X, y]), "%.5g", ",")
            page = browser.new_page()
            page.goto(address)
            page.set_input_files("#file", file)
            page.evaluate("() => queue")
            epochs, frame, pause = page.evaluate(PLAY)
            page.close()
            words = ["-".join(map(str, NARROW.widths)), NARROW.activation, 32, trained, 1]
            native = float(
                subprocess.check_output([ROOT / "build" / "saltus_bench", *map(str, words)])
            )
            rate = epochs * trained
            table.append(
                [f"{rows:,}", f"{rate:,.0f}", f"{rate / native:.2f}", round(frame), round(pause)]
            )
    print_table(table)
