import json
from pathlib import Path

import numpy as np
import pytest

QUICK = ["--layers", "16", "--learning-rate", "0.02", "--epochs", "40"]


@pytest.fixture
def trained(cli, write, x, rng):
    unit = rng.choice(["mW", "MW", "Volt"], 400)
    zone = rng.choice(["007", "12"], 400)
    y = x + 2 * (unit == "MW") + (zone == "007")
    return cli.train(write(x=x, unit=unit, zone=zone, y=y), *QUICK)


def test_columns_match_by_name(cli, write, trained):
    wanted = cli.predict(write(x=[1], unit=["MW"], zone=["12"], y=[0]))
    assert cli.predict(write(note=["hi"], ZONE=["12"], Unit=["MW"], x=[1])) == wanted
    assert "no column 'unit'" in cli.error("predict", "m.saltus", write(x=[1], zone=["12"]))
    assert "t.csv:2: column 'x' holds 'big'" in cli.error(
        "predict", "m.saltus", write(x=["big"], unit=["MW"], zone=["12"])
    )


def test_one_row_reads_like_the_whole(cli, trained):
    header, *lines = Path("t.csv").read_text().splitlines()
    for line, wanted in list(zip(lines, cli.predict("t.csv"), strict=True))[:5]:
        for text in [f"{header}\n{line}", line, line.replace(",", ";").replace(".", ",")]:
            assert (
                cli.run("predict", "m.saltus", "-", input=text).stdout.split()[1]
                == wanted["prediction"]
            )


def test_a_category_in_full_width_or_with_a_no_break_space(cli, write, x, rng):
    place = rng.choice(["Old Town", "oil", "m2"], 400)
    cli.train(write(place=place, y=x + (place == "oil")), *QUICK)
    write(place=["Old Town", "oil", "Old\u00a0Town", "\uff4f\uff49\uff4c"])
    town, oil, *others = cli.numbers("t.csv")
    assert others == [town, oil]
    write(place=["m\u00b2"])
    assert "unseen" in cli.error("predict", "m.saltus", "t.csv", status=0)


def test_a_row_of_units_is_not_predicted(cli, trained):
    rows = "x,unit,zone,y\n-,,-,$\n0.5,mW,12,1\n1.5,MW,12,3\n"
    assert "--drop-lines 2" in cli.error("predict", "m.saltus", "-", input=rows)


def test_categories_unseen_blank_or_in_another_case(cli, write, trained):
    write(x=[0] * 7, zone=["12"] * 7, unit=["mW", "MW", "Volt", "VOLT", "mw", "Amp", ""])
    milli, mega, volt, upper, *neutral = cli.numbers("t.csv")
    assert mega - milli == pytest.approx(2, abs=0.3)
    assert upper == volt
    assert len(set(neutral)) == 1
    assert milli < neutral[0] < mega
    assert "'unit' has 2 cells" in cli.error("predict", "m.saltus", "t.csv", status=0)


def test_new_blanks_are_filled_and_far_numbers_counted(cli, write, x, trained):
    write(x=["", x.mean(), 1e6, -1e300], unit=["MW"] * 4, zone=["12"] * 4)
    blank, mean, *far = cli.numbers("t.csv")
    assert blank == pytest.approx(mean, abs=0.1)
    assert np.isfinite(far).all()
    assert "'x' has 2 cells far outside" in cli.error("predict", "m.saltus", "t.csv", status=0)


def test_useless_columns_are_named_and_have_no_effect(cli, write, x, rng):
    useless = {
        "flat": ["", *[5] * 399],
        "empty": [""] * 400,
        "n": rng.permutation(400) + 1,
        "user_id": np.arange(400) * 7919,
        "note": [f"note {i}" for i in range(400)],
    }
    y = ["", "NA", *x[2:]]
    summary = cli.train(write(x=x, year=np.arange(1620, 2020), y=y, **useless), *QUICK)
    assert [column["name"] for column in summary["ignored"]] == list(useless)
    assert "--text note" in summary["ignored"][-1]["detail"]
    assert (summary["rows"], summary["rows_without_target"]) == (398, 2)
    assert cli.predict(write("a.csv", x=[1], year=[2000], flat=["other"])) == cli.predict(
        write("b.csv", x=[1], year=[2000])
    )
    assert "n" in cli.train("t.csv", "--epochs", 1, "--number", "n")["features"]


def test_dates_give_weekday_season_and_hour(cli, write, rng):
    hours = rng.integers(0, 3 * 365 * 24, 3000)
    times = np.datetime64("2021-01-04T00:00") + hours.astype("timedelta64[h]")
    y = (hours // 24 % 7 >= 5) + np.sin(hours * np.pi / 12) + np.cos(hours * np.pi / 4383)
    assert cli.train(write(when=times, y=y), "--epochs", 60)["validation"]["r2"] > 0.97


def test_a_stand_in_for_missing_is_noticed_and_travels_in_the_model(cli, write, x):
    write(x=np.where(np.arange(400) % 10 == 0, -999, x), y=x)
    assert "--missing -999" in cli.json("describe", "t.csv")["warnings"][0]
    assert cli.json("describe", "t.csv", "--missing", "-999")["columns"][0]["missing"] == 40
    cli.train("t.csv", *QUICK, "--missing", "-999")
    assert len(set(cli.numbers(write(x=["-999.0", "NA"], n=[1, 2])))) == 1


def test_without_a_header_the_last_column_is_the_target(cli, x):
    Path("t.csv").write_text("".join(f"{v:.4f}  {v * v:.4f}  {'ab'[int(v > 0)]}\n" for v in x))
    assert cli.json("train", "t.csv", "--recipe", "plain", *QUICK)["rows"] == 400
    assert cli.run("predict", "t.saltus", "-", input="2 4\n").stdout.split()[1].startswith("b,")


def test_formulas_stay_text_and_read_back(cli, write, x):
    write(note=["@cmd", "-5"] * 200, x=x, y=np.where(x > 0, "=1+1", "-1"))
    cli.train("t.csv", *QUICK)
    rows = cli.predict("t.csv", "--keep", "note,x")
    assert {row["prediction"] for row in rows} == {"'=1+1", "-1"}
    assert {row["note"] for row in rows} == {"'@cmd", "-5"}
    assert {row["prediction"] for row in cli.predict("t.csv", "--raw")} == {"=1+1", "-1"}
    assert {row["prediction"] for row in cli.json("predict", "m.saltus", "t.csv")} == {"=1+1", "-1"}
    write(
        **{name: [row[name] for row in rows] for name in ["note", "x"]},
        y=[row["prediction"] for row in rows],
    )
    assert cli.json("evaluate", "m.saltus", "t.csv")["accuracy"] == 1


def test_control_characters_never_reach_the_terminal(cli, write, x):
    name = "a\x1b[2J\x9bb"
    write(**{name: np.where(x > 0, "\x07up", "down"), "x": x, "flat\x1b": [1] * 400})
    for words in [
        ["describe", "t.csv"],
        ["train", "t.csv", "--target", name, "-o", "m.saltus", "--recipe", "plain", *QUICK],
        ["evaluate", "m.saltus", "t.csv"],
    ]:
        for form in [[], ["--json"]]:
            result = cli.run(*words, *form)
            assert not set(result.stdout + result.stderr) & set("\x1b\x07\x9b")
    assert json.loads(result.stdout)["classes"][0]["label"] == "\x07up"
    assert "\x1b" not in cli.error("train", "t.csv", status=2)


def test_pieces_of_a_long_file_give_the_rows_of_short_ones(cli, write, x):
    cli.train(write(x=x, y=x), "--layers", 4, "--epochs", 1)
    once = cli.numbers("t.csv")
    np.testing.assert_array_equal(cli.numbers(write(x=np.tile(x, 100))), np.tile(once, 100))
    assert (
        cli.json("evaluate", "m.saltus", write(x=np.tile(x, 100), y=np.tile(once, 100)))["rmse"]
        == 0
    )
