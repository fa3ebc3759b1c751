import gzip
from datetime import UTC, datetime

import pytest

from tests.monitoring.test_profiles import columns_of
from tests.projects import write
from tests.sources.lake.conftest import _no_cloud, bucket, s3, s3_endpoint  # noqa: F401
from tests.sources.lake.samples import parquet, stored, workbook

CLEAN = "id,name,amount,day\n1,Zoë Classified,1234.5,2026-01-31\n2,,2.5,2026-02-01\n3,Al,,\n"
EXCELS = (
    "Sales report;;;\r\n\r\nid;name;amount;day\r\n1;Zoë Classified;1.234,50;31.01.2026\r\n"
    "2;;2,5;01.02.2026\r\n;;;\r\n3;Al;#N/A;\r\n"
)
ROWS = [line.split(",") for line in CLEAN.splitlines()]
JSON = """{"id": 1, "name": "Zoë Classified", "amount": 1234.5, "day": "2026-01-31"}
{"id": 2, "amount": 2.5, "day": "2026-02-01"}\n{"id": 3, "name": "Al"}"""
SAVED = {
    "excel.csv": EXCELS.encode("cp1252"),
    "marked.csv": f"sep=,\n{CLEAN}".encode("utf-8-sig"),
    "unicode.tsv": CLEAN.replace(",", "\t").encode("utf-16"),
    "padded.csv": f"{CLEAN}  \n\n\x1a".encode(),
    "mac.csv": CLEAN.replace("\n", "\r").encode(),
    "mixed.csv": CLEAN.replace("\n", "\r\n", 2).encode(),
    "spaced [1].csv": CLEAN.replace(",", ", ").encode(),
    "american.csv": CLEAN.replace("1234.5,2026-01-31", '"1,234.50",1/31/2026')
    .replace("2026-02-01", "2/1/2026")
    .encode(),
    "packed.csv.gz": gzip.compress(CLEAN.encode()),
    "book.xlsx": workbook(Sales=[["", "Sales report"], [], *(["", *row] for row in ROWS)]),
    "lines.jsonl": JSON.encode("utf-8-sig"),
    "array.json": f"[{JSON.replace(chr(10), ',')}]".encode(),
}


def figures(dataset):
    return dataset.rows, dataset.newest, dataset.columns


def test_a_file_has_the_same_figures_however_it_was_saved(local, folder):
    write({"clean.csv": CLEAN.encode(), **SAVED})
    local.scan(".")

    report = local.profile()

    assert report.problems == []
    found = {each.name.partition("#")[0]: each for each in report.profiles}
    clean = found.pop("clean.csv")
    assert (clean.rows, clean.newest) == (3, datetime(2026, 2, 1, tzinfo=UTC))
    assert (clean.columns[1].high, clean.columns[2].nulls, clean.columns[2].mean) == (14, 1, 618.5)
    assert {n: figures(each) for n, each in found.items()} == dict.fromkeys(SAVED, figures(clean))
    assert b"Classified" not in stored(folder)


def test_what_shows_only_far_into_a_file_is_read_too(local):
    start = "id,name\n" + "1,plain\n" * 40_000
    write({"late.csv": f'{start}2,Zoë\n3,"two\nlines"\nx\n'.encode("cp1252")})
    local.scan(".")

    (late,) = local.profile().profiles

    assert (late.rows, late.columns[0].high, late.columns[1].low) == (40_003, 3, 3)


def test_a_folder_has_the_partitions_and_columns_that_came_since_the_scan(local):
    write({"p/day=2026-01-01/part-0.parquet": parquet(n=[1, 2]), "c/k=1/part-0.csv": "n\n1\n2\n"})
    local.scan(".")
    write({"p/day=2026-01-02/part-0.parquet": parquet(n=[6], new=["a"])})
    write({"c/k=2/part-0.csv": "new,n\na,6\n", "c/k=2/part-1.csv": "", "c/_tmp/part-0.csv": "n\n9"})

    of_csv, of_parquet = local.profile().profiles

    for each in map(columns_of, (of_csv, of_parquet)):
        assert (each["n"].mean, each["new"].nulls) == (3, 2)
    assert (columns_of(of_csv)["k"].high, of_parquet.newest.day) == (2, 2)


def test_a_file_that_is_gone_or_damaged_costs_no_other(local, folder, cli):
    write({"a.parquet": parquet(n=[1]), "b.csv": CLEAN, "c.csv": CLEAN})
    local.scan(".")
    write({"a.parquet": b"PAR1"})
    (folder / "b.csv").unlink()
    write({"c.csv": "id,name,amount,day\n"})

    ran = cli("profile", "--format", "json")

    assert [each["dataset"] for each in ran.json["problems"]] == ["a.parquet", "b.csv"]
    assert (ran.status, ran.json["profiles"][0]["rows"]) == (0, 0)
    assert [cli("profile", each).status for each in ("--strict", "b.csv")] == [1, 2]


@pytest.mark.parametrize(("cell", "is_open"), [("01/02/2026", True), ("13/02/2026", False)])
def test_it_says_what_is_ambiguous(local, cell, is_open):
    write({"book.xlsx": workbook(A=[["id", "n"], [1, 1]], B=[["id", "day"], [1, cell]])})

    local.scan("book.xlsx")
    report = local.profile()
    assert report.profiles[1].newest.month == 2
    assert any("day: its dates may begin" in note for note in report.notes) == is_open


def test_files_on_s3(local, s3, bucket):  # noqa: F811
    s3.pipe({f"{bucket}/p/k={n}/part-0.parquet": parquet(n=[n]) for n in (1, 3)})
    s3.pipe(f"{bucket}/excel.csv", SAVED["excel.csv"])
    local.scan(f"s3://{bucket}")

    assert [each.columns[0].mean for each in local.profile().profiles] == [2, 2]
