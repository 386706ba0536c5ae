"""Files as people save them read the same as clean ones, or say why they cannot."""

import bz2
import csv
import gzip
import io
import json
import lzma
import zipfile
from datetime import date, datetime, time, timedelta

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tasks_app.imports.reading import read
from tasks_app.imports.reading.table import MOST_BYTES
from tests.support.files import tarred
from tests.tasks_app.imports.files import Mapping, documents, errors, jsonl, plan_of, xlsx

ROWS = [["id", "prompt", "answer"], ["007", 'Café; "NA", or\nnot?', "NA"], ["8", "=1+1", "007"]]
RECORDS = [dict(zip(ROWS[0], row, strict=True)) for row in ROWS[1:]]


def written(rows=ROWS, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


def parquet(records, **options):
    pq.write_table(pa.Table.from_pylist(records), saved := io.BytesIO(), **options)
    return saved.getvalue()


def as_text(sheet):
    sheet["B3"].data_type = "s"


SAVED = {
    "semicolons": written(delimiter=";"),
    "tabs in UTF-16": written(delimiter="\t").encode("utf-16"),
    "UTF-16 with no mark": written().encode("utf-16-le"),
    "a BOM": written().encode("utf-8-sig"),
    "Windows Western": written().encode("cp1252"),
    "old Mac line ends": written(lineterminator="\n").replace("\n", "\r"),
    "a separator line": "sep=|\n" + written(delimiter="|"),
    "title rows": written([["Tasks, March"], ["Title", "Draft", "x"], [], *ROWS]),
    "empty rows": written([ROWS[0], [], ROWS[1], ["", " ", ""], ROWS[2], [""]]),
    "header case": written([[" ID", "PROMPT ", "Answer"], *ROWS[1:]]),
    "a repeated header and totals": written([*ROWS[:2], ROWS[0], ROWS[2], ["", "Total", "7"]]),
    "a code fence": f"```csv\n{written()}```\n",
    "gzip": gzip.compress(written().encode()),
    "XLSX": xlsx(as_text, Tasks=ROWS, Notes=[["Ask the lead"]]),
    "JSONL": jsonl(*RECORDS),
    "a JSON list": json.dumps(RECORDS, indent=2),
    "a wrapped list": json.dumps({"version": 2, "data": RECORDS}),
    "indented objects": "\n".join(json.dumps(record, indent=1) for record in RECORDS),
    "gzipped Parquet": gzip.compress(parquet(RECORDS)),
}


@pytest.mark.parametrize("how", SAVED)
def test_every_way_of_saving_gives_the_values_as_typed(how):
    found = [[d["id"], d["prompt"], d["rubric"][0]["check"]["expected"]] for d in documents(SAVED[how])]
    assert found == ROWS[1:]


CELL = st.text("ab é日😀,;\t|\"'\n0.=\u2028", min_size=1).map(lambda text: f"a{text}z")


@given(st.lists(st.tuples(CELL, CELL), min_size=1, max_size=5), st.sampled_from(",;\t|"))
def test_any_table_reads_back_whatever_its_separator(rows, separator):
    table = read(written([("prompt", "answer"), *rows], delimiter=separator).encode(), "", Mapping().hints)
    assert [tuple(row.values.values()) for row in table.rows] == rows


@settings(max_examples=300)
@given(st.sampled_from(list(SAVED)), st.integers(0), st.integers(0, 30), st.binary(max_size=4))
def test_a_damaged_file_gives_tasks_or_errors_and_never_a_crash(how, start, length, patch):
    data = SAVED[how].encode() if isinstance(SAVED[how], str) else SAVED[how]
    start %= len(data)
    plan = plan_of(data[:start] + patch + data[start + length :])
    assert plan.tasks or plan.report.errors


@pytest.mark.parametrize(
    ("value", "pattern", "shown"),
    [
        (18.0, "General", "18"),
        (0.1 + 0.2, "General", "0.3"),
        (1e-7, "0.00E+00", "0.0000001"),
        (412.5, "0.00", "412.50"),
        (2.675, "0.00", "2.68"),
        (0.35, "0%", "35%"),
        (0.0725, "0.0#%", "7.25%"),
        (7, "000", "007"),
        (12345678, "000-00-0000", "012-34-5678"),
        (-1234.5, '_("$"* #,##0.00_);_("$"* \\(#,##0.00\\)', "-$1,234.50"),
        (1500, "#,##0\\ [$€-407]", "1,500 €"),
        (1_250_000, '0.0,,"M"', "1250000"),
        (0, '0;-0;"-"', "0"),
        (1.75, "# ?/?", "1 3/4"),
        (date(2024, 3, 1), "mm-dd-yy", "2024-03-01"),
        (datetime(2024, 3, 1, 15, 5), "d mmm yyyy h:mm AM/PM", "1 Mar 2024 3:05 PM"),  # noqa: DTZ001
        (date(2024, 3, 1), "dd/mm/yyyy;@", "01/03/2024"),
        (time(9, 30), "h:mm", "9:30"),
        (timedelta(hours=26), "[h]:mm", "26:00"),
        (True, "General", "TRUE"),
    ],
)
def test_a_cell_reads_as_the_person_saw_it(value, pattern, shown):
    def dress(sheet):
        sheet["B2"].number_format = pattern

    table = read(xlsx(dress, Tasks=[["prompt", "answer"], ["Q", value]]), "", Mapping().hints)
    assert table.rows[0].values["answer"] == shown


def test_a_formula_without_a_value_is_an_error_only_where_it_is_used():
    rows = [["prompt", "answer", "note"], ["A", "#DIV/0!"], ["B", "=1+1"], ["C", 3, "#REF!"]]
    first, second = errors(xlsx(Tasks=rows))
    assert first.startswith("Row 2, answer: The cell holds #DIV/0!")
    assert second.startswith("Row 3, answer: The cell holds a formula that was never worked out")


def test_merged_cells_hold_for_each_of_their_rows():
    def merge(sheet):
        for cells in ("A2:A3", "B2:B3", "D2:D3"):
            sheet.merge_cells(cells)

    rows = [
        ["id", "prompt", "criterion", "points"],
        ["a", "Q", "One", 5],
        [None, None, "Two"],
        ["b", "R", "Three"],
    ]
    found = documents(xlsx(merge, Tasks=rows))
    assert [[c.get("points") for c in d["rubric"]] for d in found] == [[5, 5], [None]]


def test_a_workbook_with_two_sheets_of_tasks_asks_which():
    book = xlsx(Old=[["prompt", "answer"], ["A", 1]], New=[["prompt", "answer"], ["B", 2]])
    assert errors(book) == ["The workbook has several sheets: “Old”, “New”. Choose the one to import."]
    assert documents(book, sheet="New")[0]["prompt"] == "B"
    assert plan_of(book, sheet="New").notes == ["Only the sheet “New” was read, not “Old”."]
    assert "No sheet with data is named “Gone”" in errors(book, sheet="Gone")[0]


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("cp1251", "Сколько стоит билет на поезд, если скидка для студентов составляет двадцать процентов?"),
        ("cp1251", "Сколько?"),
        ("cp1250", "Ile kosztuje bilet, jeśli zniżka wynosi połowę?"),
        ("cp1250", "Kolik stojí čtyři žluté růže?"),
        ("cp1254", "Dört kırmızı gül kaç lira?"),
        ("cp932", "りんごが三つあります。二つ食べました。残りはいくつですか。理由も説明してください。"),
        ("gb18030", "三个苹果多少钱"),
        ("mac_roman", "Un café coûte très cher à Genève"),
        ("cp850", "Wie groß ist die Tür für Müller?"),
    ],
)
def test_an_old_encoding_is_read_rightly_or_asked_about(encoding, text):
    data = written([["prompt", "answer"], [text, "1"]]).encode(encoding)
    plan = plan_of(data)
    assert [task.parsed.prompt for task in plan.tasks] == [text] or plan.report.errors[0].field == "encoding"
    assert documents(data, encoding=encoding)[0]["prompt"] == text


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "The file is empty"),
        ("prompt,answer\n", "no rows"),
        ('prompt,answer\nA,1\n"B,2\nC,3\n', "The quotes in row 3"),
        ("prompt,answer\nA,1,5\n", "Row 2: This row has 3 values"),
        ("prompt,answer\né é,1\n".encode() + b"\xff,2\n", "Line 3 has a character"),
        ('{"prompt": "A", "answer": 1}\n\n{"prompt": \n', "Row 3: This line is not valid JSON"),
        ('{"prompt": "A", "answer": 1, "answer": 2}', "“answer” is given twice"),
        ('[{"prompt": "A",\n "answer": }]', "not valid JSON at line 2"),
        ('{"a": ' + "[" * 100_000, "nested too deeply"),
        (gzip.compress(b"prompt,answer\nA,1\n")[:-9], "cut short"),
        (b"\xd0\xcf\x11\xe0", "old Excel workbook"),
        (gzip.compress(tarred(b"prompt,answer\nA,1\n")), "packed with tar"),
        (bz2.compress(b"prompt,answer\nA,1\n"), "packed with bzip2"),
        (lzma.compress(b"prompt,answer\nA,1\n"), "packed with xz"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\xff\xfe", "This is not a CSV"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "bytes",
)
def test_an_unreadable_file_names_the_cause(content, cause):
    assert cause in errors(content)[0]


def test_a_narrow_float_in_parquet_keeps_its_digits():
    table = pa.table({"prompt": ["A?"], "answer": pa.array([0.1], pa.float32())})
    pq.write_table(table, saved := io.BytesIO())
    assert documents(saved.getvalue())[0]["rubric"][0]["check"]["expected"] == "0.1"


def test_task_documents_read_the_same_from_parquet_and_from_cells_of_json():
    check = {"type": "answer", "expected": "007", "match": "text"}
    tasks = [
        {"id": "a", "prompt": "A?", "rubric": [{"id": "x", "text": "X", "check": check}], "tags": ["b, c"]},
        {"id": "b", "prompt": "B?", "rubric": [{"id": "y", "text": "Y", "points": 2}], "tags": ["d"]},
    ]
    cells = [[t["id"], t["prompt"], json.dumps(t["rubric"]), json.dumps(t["tags"])] for t in tasks]
    assert documents(parquet(tasks)) == documents(written([list(tasks[0]), *cells])) == tasks


def test_quotes_in_an_unquoted_tsv_are_kept():
    assert documents('prompt\tanswer\n"Hola" means what?\thello\n')[0]["prompt"] == '"Hola" means what?'


def test_small_files_that_unpack_beyond_the_limit_are_refused():
    megabyte, many = b" " * 2**20, MOST_BYTES // 2**20 + 1
    with zipfile.ZipFile(zipped := io.BytesIO(), "w") as archive:
        archive.writestr("xl/workbook.xml", b" ")
        archive.filelist[0].file_size = MOST_BYTES + 1
    repeated = pa.DictionaryArray.from_arrays([0] * 1000, [megabyte.decode()])
    pq.write_table(pa.table({"prompt": repeated}), columns := io.BytesIO(), compression="zstd")
    for bomb in (gzip.compress(megabyte) * many * 10, zipped.getvalue(), columns.getvalue()):
        assert errors(bomb) == ["A file can be 200 MB at most, once unpacked. Split it."]
