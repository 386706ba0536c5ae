"""Limits are stated as the code has them, and refuse before the work is done."""

import io
import math
import re
import struct
import tracemalloc
import zipfile
import zlib

import pytest
import redis
from django.conf import settings
from django.test import Client
from PIL import Image

from pilot_app import schemas as pilot_schemas
from pilot_app.actions import pilots
from pilot_app.runs import schemas as runs
from tasks_app.files import actions as files
from tasks_app.files import inspecting
from tasks_app.filters import Filters
from tasks_app.imports import building
from tasks_app.imports.reading import read, table, unpacking
from tasks_app.specs import drafting
from tasks_app.specs.views import building as spec_pages
from taskvet import paging
from taskvet.api import parsing, throttling
from taskvet.celery import app
from taskvet.endpoints.providers import transport
from taskvet.local import roles
from taskvet.web import screening
from taskvet_engine import task, validation
from taskvet_engine.environments.sandbox import archives
from taskvet_engine.errors import Invalid
from taskvet_engine.files import document, media
from taskvet_engine.files.sheets import looks, workbook
from taskvet_engine.solution import Solution
from taskvet_engine.trajectories import reading, scanning
from tests.api.test_bad_input import assert_problem
from tests.pilot_app.piloting import SUM, browser
from tests.support.data import ROOT
from tests.support.files import saved, upload, xlsx
from tests.support.people import E

SEARCH = Filters.model_json_schema()["properties"]["q"]["maxLength"]
ACTIONS = Solution.model_json_schema()["properties"]["actions"]["maxItems"]
BODY, FIELDS = settings.DATA_UPLOAD_MAX_MEMORY_SIZE, settings.DATA_UPLOAD_MAX_NUMBER_FIELDS
IN_THE_CODE = {
    "API requests with one token, or from one signed-in person": [roles.API_RATE],
    "An address, with its query": [screening.LONGEST_ADDRESS],
    "A body that holds no file": [BODY],
    "A form or a query": [FIELDS, settings.DATA_UPLOAD_MAX_NUMBER_FILES],
    "JSON": [validation.DEEPEST, parsing.MOST_ITEMS],
    "A search": [SEARCH],
    "A page of a list": [paging.MOST_ROWS],
    "A task": [task.MOST_CRITERIA, task.MOST_TURNS, document.MOST_ATTACHMENTS, ACTIONS],
    "An attached file": [files.LARGEST, media.LONGEST_TEXT, inspecting.MOST_PIXELS],
    "An attached workbook": [workbook.MOST_UNPACKED, looks.MOST_CELLS],
    "A sandbox's archive": [archives.MOST_MEMBERS],
    "A workflow's table": [drafting.LARGEST_TABLE, spec_pages.LARGEST_FILE],
    "A file of tasks": [
        *(table.MOST_BYTES, building.MOST_TASKS, table.MOST_ROWS, table.MOST_COLUMNS, table.MOST_CELLS),
        unpacking.MOST_MEMBERS,
    ],
    "A file of trajectories": [
        *(runs.MOST_BYTES, reading.MOST_UNPACKED),
        *(runs.MOST_TRAJECTORIES, scanning.LARGEST_VALUE, runs.MOST_TASKS),
    ],
    "A pilot": [pilot_schemas.MOST_ATTEMPTS, pilots.LARGEST],
    "A model's reply": [transport.LARGEST_REPLY],
}
UNITS = {"": 1, " MB": 2**20, " GB": 2**30}
FORM = "multipart/form-data; boundary=x"


def test_the_table_has_the_figures_of_the_code():
    rows = re.findall(r"(?m)^\| (.+?) \| (.+?) \|", (ROOT / "docs/limits.md").read_text())[1:]
    stated = {
        what: [int(n.replace(",", "")) * UNITS[unit] for n, unit in re.findall(r"(\d[\d,]*)( [MG]B)?", most)]
        for what, most in rows
    }
    assert stated == IN_THE_CODE


class Unread:
    def read(self, *size):
        raise AssertionError("The body was read.")

    readline = read


def announce(client, path, size, **more):
    """Sends the headers of a large request."""
    sent = {"wsgi.input": Unread(), "CONTENT_LENGTH": str(size), "CONTENT_TYPE": FORM}
    return client.generic("POST", path, **sent | more)


def test_a_large_body_is_refused_unread_wherever_it_is_sent(lead):
    api, pages, stranger = lead.api.client, browser(lead), Client(enforce_csrf_checks=True)
    for client, path, largest in [
        (api, f"/api/v1/{E}tasks/", BODY),
        (api, f"/api/v1/{E}files/", files.LARGEST),
        (api, f"/api/v1/{E}imports/", table.MOST_BYTES),
        (api, f"/api/v1/{E}import-previews/", table.MOST_BYTES),
        (api, f"/api/v1/{E}trajectory-imports/", runs.MOST_BYTES),
        (pages, f"/api/v1/{E}files/", files.LARGEST),
        (pages, "/e/sums/imports/", table.MOST_BYTES),
        (pages, "/e/sums/pilots/import/", runs.MOST_BYTES),
        (pages, "/e/sums/settings/spec/load-rows/", spec_pages.LARGEST_FILE),
        (pages, "/e/sums/members/", BODY),
        (stranger, "/sign-in/", BODY),
        (stranger, "/nowhere/", BODY),
    ]:
        response = announce(client, path, largest + screening.ROOM_FOR_THE_FORM + 1)
        assert (response.status_code, f" {largest // 2**20} MB at most" in response.text) == (413, True), path
    for path in ("/e/sums/imports/", f"/api/v1/{E}imports/"):
        assert announce(stranger, path, table.MOST_BYTES).status_code == 401
    assert announce(stranger, "/sign-in/", "", HTTP_TRANSFER_ENCODING="chunked").status_code == 411
    assert announce(api, f"/api/v1/{E}tasks/", "-1").status_code == 400


def test_a_file_may_be_larger_than_other_bodies(lead):
    rows = io.BytesIO(b"prompt,answer\n" + b"a,b\n" * (BODY // 4))
    rows.name = "tasks.csv"
    assert browser(lead).post("/e/sums/imports/", {"file": rows}).status_code == 302


def test_too_many_of_anything_is_refused_by_name(lead, endpoint):
    def a_task(**more):
        return "POST", f"{E}tasks/", {"prompt": "p", "rubric": [SUM]} | more

    turn, say = {"role": "user", "content": "a"}, {"say": "a"}
    for (method, path, body), status, words in [
        (("GET", f"{E}tasks/?tag={'a' * screening.LONGEST_ADDRESS}", None), 414, "32,768 characters"),
        (("GET", f"{E}tasks/?{'a&' * FIELDS}", None), 400, "5,000 fields"),
        (("GET", f"{E}tasks/?q={'a' * (SEARCH + 1)}", None), 400, "200 characters"),
        (("GET", f"{E}tasks/?limit={paging.MOST_ROWS + 1}", None), 400, "1,000"),
        (("POST", f"{E}audits/", {"tasks": [0] * (parsing.MOST_ITEMS + 1)}), 400, "100,000 items"),
        (a_task(metadata={"a": [dict.fromkeys(range(parsing.MOST_ITEMS + 1))]}), 400, "100,000 items"),
        (a_task(rubric=[{"text": f"{n}"} for n in range(task.MOST_CRITERIA + 1)]), 400, "200 at most"),
        (a_task(prompt=[turn] * (task.MOST_TURNS + 1)), 400, "2,000"),
        (a_task(attachments={f"{n}.txt": "a" for n in range(document.MOST_ATTACHMENTS + 1)}), 400, "50"),
        (a_task(reference={"actions": [say] * (ACTIONS + 1)}), 400, "200 at most"),
        (("POST", f"{E}pilots/", {"endpoint": "scripted", "attempts": 1025}), 400, "1024"),
    ]:
        assert_problem(response := lead.api.call(method, path, body), status)
        assert words in response.json()["detail"]
    many = {"file": [io.BytesIO(b"a") for _ in range(settings.DATA_UPLOAD_MAX_NUMBER_FILES + 1)]}
    for client, path in ((lead.api.client, f"/api/v1/{E}files/"), (browser(lead), "/e/sums/imports/")):
        assert "5 files at most" in client.post(path, many).text
    assert lead.api.get(f"{E}tasks/")["results"] == []


def test_a_small_file_of_too_many_pixels_is_refused(lead):
    side = math.isqrt(inspecting.MOST_PIXELS)
    image = saved(lambda out: Image.new("1", (side, side + 1)).save(out, "PNG"))
    assert "64 million pixels" in upload(lead, image, 400)["detail"]


@pytest.mark.parametrize(("limit", "size"), [("MOST_ROWS", 4), ("MOST_COLUMNS", 3), ("MOST_CELLS", 12)])
@pytest.mark.parametrize("name", ["tasks.csv", "tasks.xlsx"])
def test_a_table_is_read_up_to_each_limit_and_no_further(monkeypatch, name, limit, size):
    rows = [["prompt", "answer", "tags"], *[["A?", "1", "a"]] * 3]
    cells = {f"{'ABC'[c]}{r}": value for r, row in enumerate(rows, 1) for c, value in enumerate(row)}
    content = xlsx(cells) if name.endswith("xlsx") else "\n".join(map(",".join, rows)).encode()
    hints = table.Hints(rows[0].__contains__)
    monkeypatch.setattr(table, limit, size)
    assert len(read(content, name, hints).rows) == 3
    monkeypatch.setattr(table, limit, size - 2)
    with pytest.raises(Invalid, match="values at most"):
        read(content, name, hints)


@pytest.mark.parametrize(
    ("method", "words"), [(zipfile.ZIP_DEFLATED, "damaged"), (zipfile.ZIP_BZIP2, "usual method")]
)
def test_a_zip_that_understates_its_size_is_not_unpacked(method, words):
    with zipfile.ZipFile(file := io.BytesIO(), "w", method) as archive:
        archive.writestr("tasks.jsonl", bytes(2**23))
        archive.filelist[0].file_size, archive.filelist[0].CRC = 1, zlib.crc32(b"\0")
    tracemalloc.start()
    try:
        with pytest.raises(Invalid, match=words):
            unpacking.zipped_names(file.getvalue())
        assert tracemalloc.get_traced_memory()[1] < 2**22
    finally:
        tracemalloc.stop()


def test_a_zip_of_countless_files_is_refused_before_its_index_is_read():
    with pytest.raises(Invalid, match="200,000 files"):
        unpacking.zipped_names(struct.pack("4s42x", b"PK\1\2") * (unpacking.MOST_MEMBERS + 1))


@pytest.fixture
def clock(settings, monkeypatch, services):
    """Two requests a minute, on a clock that the test sets."""

    class Clock:
        now = 615.0

        def time(self):
            return self.now

    with redis.Redis(unix_socket_path=str(services.instance.redis_socket)) as client:
        for key in client.scan_iter("taskvet:requests:*"):
            client.delete(key)
    settings.TASKVET_API_RATE = 2
    monkeypatch.setattr(throttling, "time", clock := Clock())
    monkeypatch.setattr(throttling.PerMinute, "resting_until", 0)
    return clock


def test_each_token_has_its_own_rate_at_one_trip_a_request(lead, author, clock, settings, monkeypatch):
    lead.api.get("me/")
    trips, send = [], redis.connection.AbstractConnection.send_packed_command
    monkeypatch.setattr(
        redis.connection.AbstractConnection, "send_packed_command", lambda *a: trips.append(send(*a))
    )
    lead.api.get("me/")
    assert len(trips) == 1
    assert_problem(refused := lead.api.call("POST", f"{E}tasks/", {"prompt": "p", "rubric": [SUM]}), 429)
    assert (refused["Retry-After"], "2 requests a minute" in refused.json()["detail"]) == ("45", True)
    assert author.api.get(f"{E}tasks/")["results"] == []
    signed_in = browser(lead)
    assert [signed_in.get("/api/v1/me/").status_code for _ in range(3)] == [200, 200, 429]

    clock.now += 45
    lead.api.get("me/")
    settings.TASKVET_API_RATE = 0
    trips.clear()
    assert ([lead.api.get("me/")["id"] for _ in range(3)], trips) == ([lead.pk] * 3, [])


def test_the_api_works_without_redis_and_counts_again_once_it_is_back(lead, clock, monkeypatch, tmp_path):
    tries, connect = [], app.connection_for_write
    with monkeypatch.context() as patch:
        gone = f"redis+socket://{tmp_path}/none"
        patch.setattr(app, "connection_for_write", lambda **more: tries.append(1) or connect(gone, **more))
        throttling._channel.cache_clear()
        assert [lead.api.call("GET", "me/").status_code for _ in range(3)] == [200] * 3
    assert len(tries) == 1
    clock.now += throttling.REST_SECONDS
    assert [lead.api.call("GET", "me/").status_code for _ in range(3)] == [200, 200, 429]
