"""Parquet, Arrow, workbooks, JSON and archives: each gives what the same table gives as CSV."""

import datetime
import gzip
import shutil
import subprocess
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlsxwriter
import xlwt
from python_calamine import CalamineWorkbook


@pytest.fixture
def frame(rng):
    size = rng.normal(50, 9, 300).round(3)
    columns = {
        "size": np.where(rng.random(300) < 0.1, np.nan, size),
        "rooms": rng.integers(1, 7, 300),
        "town": rng.choice(["Århus", "Łódź", "a, b", None], 300),
        "sold": [
            datetime.date(2020, 1, 1) + datetime.timedelta(int(d))
            for d in rng.integers(0, 900, 300)
        ],
        "lift": rng.random(300) < 0.5,
    }
    return pd.DataFrame(columns | {"y": size.round(1)})


def rows_of(frame):
    return [list(frame), *frame.astype(object).where(frame.notna(), None).to_numpy().tolist()]


def write_xlsx(path, **sheets):
    with xlsxwriter.Workbook(path, {"default_date_format": "dd/mm/yy"}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for r, row in enumerate(rows):
                sheet.write_row(r, 0, row)


def write_xls(frame, path):
    book, date = xlwt.Workbook(), xlwt.easyxf(num_format_str="YYYY-MM-DD")
    sheet = book.add_sheet("data")
    for r, row in enumerate(rows_of(frame)):
        for c, cell in enumerate(row):
            sheet.write(r, c, cell, *[date] * isinstance(cell, datetime.date))
    book.save(path)


def write_parts(frame, path):
    Path(path).mkdir()
    for part in range(12):
        frame[25 * part : 25 * part + 25].to_parquet(f"{path}/part-{part}.parquet", index=False)
    Path(path, "_SUCCESS").touch()


def write_ipc(new):
    def write(frame, path):
        table = pa.table(frame)
        with new(path, table.schema) as writer:
            writer.write_table(table, 64)

    return write


def write_json(frame, path, **options):
    frame.assign(sold=frame.sold.astype(str)).to_json(path, orient="records", **options)


def zipped(write, name):
    def write_zip(frame, path):
        write(frame, name)
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.write(name, f"data/{name}")
            archive.writestr(f"__MACOSX/._{name}", "x")

    return write_zip


def write_zstd(frame, path):
    with pa.output_stream(path, compression="zstd") as stream:
        stream.write(frame.to_csv(index=False).encode())


WRITERS = {
    "t.parquet": pd.DataFrame.to_parquet,
    "parts": write_parts,
    "t.arrow": write_ipc(pa.ipc.new_file),
    "t.arrows": write_ipc(pa.ipc.new_stream),
    "t.xlsx": lambda frame, path: write_xlsx(path, data=rows_of(frame), empty=[]),
    "titled.xlsx": lambda frame, path: write_xlsx(path, data=[[], ["Sales"], [], *rows_of(frame)]),
    "gaps.xlsx": lambda frame, path: write_xlsx(
        path, data=[*rows_of(frame)[:9], [], *rows_of(frame)[9:]]
    ),
    "t.xls": write_xls,
    "t.ods": lambda frame, path: frame.to_excel(path, index=False),
    "t.json": lambda frame, path: write_json(frame, path, indent=2),
    "t.jsonl": lambda frame, path: write_json(frame, path, lines=True),
    "t.jsonl.gz": lambda frame, path: write_json(frame, path, lines=True),
    "csv.zip": zipped(lambda frame, path: frame.to_csv(path, index=False), "in.csv"),
    "parquet.zip": zipped(pd.DataFrame.to_parquet, "in.parquet"),
    "t.csv.zst": write_zstd,
}


@pytest.mark.parametrize("name", WRITERS)
def test_each_format_gives_the_model_and_the_predictions_of_csv(cli, frame, name):
    frame.to_csv("t.csv", index=False)
    cli.train("t.csv", recipe="fast")
    model, predictions = Path("m.saltus").read_bytes(), cli.predict("t.csv")
    WRITERS[name](frame, name)
    assert cli.predict(name) == predictions
    cli.train(name, recipe="fast")
    assert Path("m.saltus").read_bytes() == model


@pytest.mark.parametrize(
    "command",
    [
        "evaluate m.saltus",
        "inspect m.saltus",
        "explain m.saltus",
        "describe",
        "cv --target y --epochs 1",
        "compare --target y --epochs 1",
    ],
)
def test_every_command_reads_them(cli, frame, command):
    frame.to_parquet("t.parquet")
    cli.train("t.parquet", "--validation", "t.parquet", "--epochs", 1)
    assert cli.json(*command.split(), "t.parquet")


def test_folders_name_a_column_and_parts_may_differ(cli, frame):
    frame.to_parquet("parts", partition_cols=["rooms"])
    frame[:9].drop(columns="rooms").assign(late=range(9)).to_parquet("parts/rooms=3/z.parquet")
    columns = {c["name"]: c for c in cli.json("describe", "parts")["columns"]}
    assert (columns["rooms"]["detail"], columns["late"]["missing"]) == ("1 to 6", 300)


def test_json_keys_may_come_late_and_change_type(cli):
    lines = ['{"a": 1, "b": null}'] * 9000 + ['{"a": 2.5, "b": "x", "c": 3}', '{"a": "7", "c": 4}']
    Path("t.jsonl").write_text("\n".join(lines))
    a, b, c = cli.json("describe", "t.jsonl")["columns"]
    assert (a["detail"], b["missing"], c["detail"]) == ("1 to 7", 9001, "3 to 4")


def test_json_under_a_comment_is_not_taken_for_csv(cli):
    Path("t.jsonl").write_text('# exported\n{"a": 1, "b": 2}\n{"a": 2, "b": 3}\n')
    assert "line 1 is not one whole record" in cli.error("describe", "t.jsonl")


def test_a_sheet_is_chosen_by_name_or_position_and_errors_name_its_row(cli, frame):
    write_xlsx("t.xlsx", Notes=[["n"], [1]], Data=[[], *rows_of(frame), ["Total", 5, 1, 1, 1, 1]])
    assert "Pass --sheet with one of 'Notes', 'Data'" in cli.error("describe", "t.xlsx")
    assert "no sheet 'Other'" in cli.error("describe", "t.xlsx", "--sheet", "Other")
    assert "t.xlsx:303: " in cli.error("describe", "t.xlsx", "--sheet", "data")
    assert cli.json("describe", "t.xlsx", "--sheet", 2, "--drop-lines", 303)["rows"] == 300
    frame.to_csv("t.csv")
    assert "is for workbooks" in cli.error("describe", "t.csv", "--sheet", 1, status=2)


@pytest.mark.parametrize(
    "name",
    [
        "t.parquet",
        "t.arrow",
        "t.arrows",
        "t.xlsx",
        "t.xls",
        "t.json",
        "t.jsonl",
        "csv.zip",
        "t.csv.zst",
    ],
)
def test_a_file_that_is_cut_short_is_named(cli, frame, name):
    WRITERS[name](frame, name)
    Path(name).write_bytes(Path(name).read_bytes()[: Path(name).stat().st_size // 2 + 3])
    message = cli.error("describe", name)
    assert message.startswith("saltus: cannot read ")
    assert name in message
    assert "Traceback" not in message


@pytest.mark.parametrize("name", ["t.parquet", "t.jsonl"])
def test_a_nested_column_is_refused_unless_it_is_ignored(cli, frame, name):
    WRITERS[name](frame.assign(tags=[[1, 2]] * 300), name)
    assert "is nested" in cli.error("train", name, "--target", "y")
    cli.train(name, "--ignore", "tags", "--epochs", 1)
    assert len(cli.predict(name)) == 300


def test_archives_of_several_tables_or_of_too_much_are_refused(cli):
    with zipfile.ZipFile("two.zip", "w") as archive:
        archive.writestr("a.csv", "x\n1")
        archive.writestr("b.csv", "x\n1")
    assert "holds 2 files, 'a.csv', 'b.csv'" in cli.error("describe", "two.zip")
    with zipfile.ZipFile("nested.zip", "w") as archive:
        archive.write("two.zip")
    assert "another archive" in cli.error("describe", "nested.zip")
    with (
        zipfile.ZipFile("big.zip", "w", zipfile.ZIP_DEFLATED) as archive,
        archive.open("a.csv", "w") as member,
        pa.output_stream("big.zst") as stream,
    ):
        for _ in range(260):
            member.write(b"1\n" * 2**19)
            stream.write(b"1\n" * 2**19)
    for name in ("big.zip", "big.zst"):
        assert "past the limit of 256 MiB" in cli.error("describe", name)


def test_a_build_without_the_readers_says_how_to_get_them(cli, frame):
    frame.to_parquet("t.parquet")
    shutil.copy(cli.path, "alone")
    result = subprocess.run(["./alone", "describe", "t.parquet"], capture_output=True, text=True)
    assert "no library for Parquet" in result.stderr
    assert "pip install" in result.stderr


def test_a_pipe_of_another_format_is_named(cli):
    assert "holds JSON" in cli.error("describe", "-", input='{"a": 1}\n')
    Path("t.gz").write_bytes(gzip.compress(b"a\n1\n"))
    assert cli.json("describe", "t.gz")["rows"] == 1


@pytest.mark.parametrize("source", ["t.parquet", "t.csv", "t.xlsx"])
def test_parquet_output_keeps_every_column_with_its_type(cli, frame, source):
    frame = frame.assign(y=frame.rooms // 4, code=[f"{i:04}" for i in range(300)])
    frame.to_csv("t.csv", index=False)
    WRITERS.get(source, lambda *_: None)(frame, source)
    cli.train("t.csv", "--epochs", 1)
    cli.run("predict", "m.saltus", source, "--keep", "all", "-o", "out.parquet")
    out = pd.read_parquet("out.parquet")
    pd.testing.assert_frame_equal(out[frame.columns], frame)
    assert out.prediction.tolist() == cli.numbers("t.csv").tolist()
    assert out.p_1.tolist() == cli.numbers("t.csv", column="p_1").tolist()
    assert "--force" in cli.error("predict", "m.saltus", source, "-o", "out.parquet", status=2)


def test_kept_rows_stay_beside_their_predictions_across_batches(cli, write, x):
    cli.train(
        write(x=x, y=x),
        "--layers",
        "none",
        "--epochs",
        300,
        "--learning-rate",
        0.02,
        recipe="plain",
    )
    many = np.linspace(-2, 2, 70_001)
    table = pa.table({"x": many, "tags": [[v] for v in many]})
    pq.write_table(table, "new.parquet", row_group_size=9999)
    cli.run("predict", "m.saltus", "new.parquet", "--keep", "tags", "-o", "out.parquet")
    out = pq.read_table("out.parquet")
    assert out["tags"] == table["tags"]
    np.testing.assert_allclose(out["prediction"], many, atol=0.05)


def test_text_in_a_workbook_stays_text(cli, write, x):
    labels = np.where(x > 0, "=1+1", "@b")
    write(x=x, **{"=note": ["{=A1}", "http://a.example", "007", "+1"] * 100}, y=labels)
    cli.train("t.csv", "--raw")
    cli.run("predict", "m.saltus", "t.csv", "--keep", "all", "-o", "out.xlsx")
    with zipfile.ZipFile("out.xlsx") as book:
        sheet = book.read("xl/worksheets/sheet1.xml")
    assert b"<f" not in sheet
    assert b"hyperlink" not in sheet
    rows = CalamineWorkbook.from_path("out.xlsx").get_sheet_by_index(0).to_python()
    assert rows[0][:4] == ["x", "=note", "y", "prediction"]
    assert [row[1] for row in rows[1:5]] == ["{=A1}", "http://a.example", "007", "+1"]
    assert {row[3] for row in rows[1:]} == {"=1+1", "@b"}
    assert rows[1][0] == pytest.approx(x[0], rel=1e-15)
