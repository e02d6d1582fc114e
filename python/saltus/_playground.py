"""The playground's page, which a wheel carries."""

from pathlib import Path


def page() -> str:
    path = Path(__file__).with_name("playground.html")
    if not path.exists():
        raise ValueError("this build has no playground. Install a wheel, or run ./dev playground.")
    return path.read_text(encoding="utf-8")
