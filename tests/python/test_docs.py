"""The examples in the README and the docs run as written."""

import re
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent.parent


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(), re.S)


@pytest.mark.parametrize(
    "page",
    [
        "README.md",
        "docs/tutorial.md",
        "docs/python.md",
        "docs/lab.md",
        "docs/deployment.md",
        "docs/guide.md",
        "docs/decisions.md",
        pytest.param("docs/large-jobs.md", marks=pytest.mark.slow),
    ],
)
def test_examples_run(cli, page):
    Path("examples").symlink_to(cli.examples)
    for block in blocks(page, "sh"):
        if block.startswith(("saltus ", "cc ", "for ", "python3 ")):
            subprocess.run(["sh", "-ec", block], check=True)
    names = {}
    for block in blocks(page, "python"):
        exec(block, names)
    for block in blocks(page, "c"):
        Path("main.c").write_text(block)
        subprocess.run("cc main.c -lm && ./a.out", shell=True, check=True)
    assert list(Path().glob("*.saltus"))


def test_links_lead_somewhere():
    for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]:
        for link in re.findall(r"\]\((?!http)([^)#]+)", page.read_text()):
            assert (page.parent / link).exists(), f"{page.name}: {link}"
