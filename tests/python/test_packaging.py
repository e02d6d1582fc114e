"""What a user installs: the wheel, and the library through find_package."""

import os
import re
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent.parent
HOMES = ROOT / "examples" / "homes.csv"

pytestmark = pytest.mark.slow

JOB = f"""
import pathlib, pandas, saltus
homes = pandas.read_csv({str(HOMES)!r}, comment="#")
assert saltus.load("homes.saltus").score(homes, homes.price) > 0.9
assert saltus.Regressor(recipe="fast").fit(homes[["area"]], homes.price).summary_["rows"] == 3000
package = pathlib.Path(saltus.__file__).parent
assert (package / "py.typed").exists() and (package / "_core.pyi").exists()
print(package)
"""


def run(*words, **options):
    result = subprocess.run(list(map(str, words)), capture_output=True, text=True, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def test_the_repaired_wheel_runs_outside_the_checkout(tmp_path):
    # With the flags of ./dev, and a folder beside its own, the compiler cache serves this build.
    settings = [
        f"-Cbuild-dir={ROOT / 'build-wheel'}",
        "-Ccmake.define.CMAKE_CXX_COMPILER_LAUNCHER=ccache",
        "-Ccmake.define.CMAKE_COMPILE_WARNING_AS_ERROR=ON",
        "-Ccmake.define.CMAKE_CXX_COMPILER=c++",
    ]
    run(
        sys.executable,
        "-m",
        "pip",
        "wheel",
        ROOT,
        "--no-deps",
        "--no-build-isolation",
        "-w",
        tmp_path,
        *settings,
    )
    run(
        sys.executable,
        "-m",
        "auditwheel",
        "repair",
        *tmp_path.glob("*.whl"),
        "-w",
        tmp_path / "repaired",
    )
    home = tmp_path / "home"
    run(sys.executable, "-m", "venv", "--without-pip", home)
    run(
        sys.executable,
        "-m",
        "pip",
        "--python",
        home / "bin" / "python",
        "install",
        "--no-deps",
        *tmp_path.glob("repaired/*.whl"),
    )
    packages = next(home.glob("lib/*/site-packages"))
    (packages / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    run(
        home / "bin" / "saltus",
        "train",
        HOMES,
        "--target",
        "price",
        "--recipe",
        "fast",
        cwd=tmp_path,
    )
    run(home / "bin" / "saltus", "predict", "homes.saltus", HOMES, "-o", "p.parquet", cwd=tmp_path)
    assert "3,000 rows" in run(home / "bin" / "saltus", "describe", "p.parquet", cwd=tmp_path)
    package = Path(run(home / "bin" / "python", "-c", JOB, cwd=tmp_path).strip())
    assert package.parent == packages
    for line in run("ldd", *package.glob("_core*.so")).splitlines():
        assert not re.search("libhwy|libfmt|libutf8proc", line) or str(packages) in line


def test_a_separate_project_finds_the_installed_library(tmp_path):
    run(
        "cmake",
        "--install",
        os.environ.get("SALTUS_BUILD", ROOT / "build"),
        "--prefix",
        tmp_path / "prefix",
    )
    run(
        "cmake",
        "-S",
        ROOT / "examples" / "cpp",
        "-B",
        tmp_path / "build",
        "-G",
        "Ninja",
        f"-DCMAKE_PREFIX_PATH={tmp_path / 'prefix'}",
    )
    run("cmake", "--build", tmp_path / "build")
    assert "r2 0.9" in run(tmp_path / "build" / "homes", HOMES, cwd=tmp_path)
