"""Finding trajectories in files, whatever their layout."""

import gzip
import io
import json
import tracemalloc
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from taskvet_engine.errors import Invalid
from taskvet_engine.trajectories import reading, scanning
from taskvet_engine.trajectories.packing import zstd
from taskvet_engine.trajectories.reading import Reader
from tests.engine.trajectories.files import jsonl, line, read, said, sample, zipped
from tests.support.files import tarred

ROWS = [line("a", 1, "Café ☕"), line("b", 0.25)]
LINES = jsonl(*ROWS)
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text(max_size=40),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=4), inner, max_size=3),
    max_leaves=8,
)
LAYOUTS = {
    "lines": LINES,
    "windows": b"\xef\xbb\xbf" + LINES.replace(b"\n", b"\r\n\r\n"),
    "utf-16": LINES.decode().encode("utf-16"),
    "list": json.dumps(ROWS, indent=2, ensure_ascii=False).encode(),
    "wrapped": json.dumps({"step": 40, "rollouts": ROWS, "after": [1]}).encode(),
    "by-name": json.dumps(dict(zip("xy", ROWS, strict=True))).encode(),
    "indented": "\n".join(json.dumps(row, indent=1) for row in ROWS).encode(),
    "gzip": gzip.compress(LINES),
    "zstd": zstd.compress(LINES),
    "zip": zipped({"run/10.json": ROWS[1], "run/9.json": ROWS[0], "__MACOSX/._9.json": 0}),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_gives_the_same_trajectories(layout):
    found = [(each.task, each.reward, each.messages) for each in read(LAYOUTS[layout])]
    assert found == [(row["task"], row["reward"], row["messages"]) for row in ROWS]


def test_a_bare_list_of_messages_is_one_trajectory():
    assert [each.messages for each in read(json.dumps(said()).encode())] == [said()]
    assert len(read(jsonl(said(), said()))) == len(read(json.dumps([said(), said()]).encode())) == 2


@pytest.mark.parametrize(
    ("data", "problem"),
    [
        (
            LINES + b'{"task": "c", "messages": [}\n',
            "Line 3: This is not valid JSON: expecting value before “}”",
        ),
        (LINES[:-20], "Line 2: This is not valid JSON: the file is cut short"),
        (LINES + b'{"task": "caf\xe9"}', "Line 3: This is not UTF-8"),
        (LINES + b"[" * 100_000, "Line 3: This is nested too deeply"),
        (LINES + b"7\n", "Line 3: Give an object"),
        (b"task,reward\na,1\n", "Line 1: This is not valid JSON"),
        (jsonl({"question": "?"}), "Line 1: This has no “messages”.* Its keys: question"),
        (jsonl(line(), line(reward="high")), "Line 2, reward: A reward is a finite number.* not high"),
        (jsonl(line(reward=float("nan"))), "Line 1, reward: A reward is a finite number"),
        (jsonl(line(messages=[{"role": "bot"}])), "Line 1, messages.0.role: Choose system"),
        (jsonl(line(messages=said()[:1], reward=None)), "No message is the assistant's"),
        (json.dumps([line(), line(task=[1])]).encode(), "Line 1, item 2, task: Give the task's id"),
        (gzip.compress(LINES)[:-12], "damaged, cut short"),
        (tarred(LINES), "packed with tar"),
        (gzip.compress(tarred(LINES)), "packed with tar"),
        (zipped({"a.json": line(), "b.json": {}}), "b.json, line 1: This has no"),
        (zipped({"a.json": line()})[:-9], "damaged, cut short"),
    ],
    ids=lambda value: value[:40] if isinstance(value, str) else "",
)
def test_a_problem_names_its_place_and_cause(data, problem):
    with pytest.raises(Invalid, match=problem):
        read(data)


def test_text_that_a_database_cannot_hold_is_kept_with_a_mark():
    [found] = read(jsonl(line(reply="a\0b\ud83d")))
    assert found.messages[1]["content"] == "a\ufffdb\ufffd"


def test_sizes_are_limited(monkeypatch):
    monkeypatch.setattr(scanning, "LARGEST_VALUE", 2**20)
    with pytest.raises(Invalid, match="Line 2: One trajectory can be 1 MB at most"):
        read(jsonl(line(), line(reply="x" * 2**21)))
    monkeypatch.setattr(reading, "MOST_UNPACKED", 2**20)
    with pytest.raises(Invalid, match="can unpack to"):
        read(gzip.compress(b" " * 2**21))


def test_a_long_list_inside_an_object_is_never_held_whole():
    log = json.dumps(
        {"eval": {}, "samples": [sample(n, messages=said(reply="x" * 50_000)) for n in range(400)]}
    )
    reader = Reader(io.BytesIO(log.encode()))
    tracemalloc.start()
    count = sum(1 for _ in reader)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert count == 400
    assert peak < len(log) / 8


@settings(max_examples=60)
@given(st.lists(JSON, max_size=5), st.integers(1, 9), st.sampled_from([None, 1]))
def test_values_and_lines_do_not_depend_on_where_reads_end(values, size, indent):
    texts = [json.dumps(value, indent=indent, ensure_ascii=False) + "\n" for value in values]
    stream = io.BytesIO(f"    {''.join(texts)}".encode())
    scanner = scanning.Scanner(lambda wanted: stream.read(wanted if wanted == 4 else size))
    at = 1
    for text, value in zip(texts, values, strict=True):
        assert scanner.peek()
        assert (scanner.line, scanner.value()) == (at, value)
        at += text.count("\n")
    assert not scanner.peek()


def _spoiled(value, data):
    if not (isinstance(value, dict | list) and value) or not data.draw(st.integers(0, 4)):
        return data.draw(JSON)
    key = data.draw(st.sampled_from(list(value) if isinstance(value, dict) else range(len(value))))
    value[key] = _spoiled(value[key], data)
    return value


CALL = {"id": "c", "tool_call_id": "c", "function": "f", "function_name": "f", "arguments": {"x": 1}}
RESULT = {"source_call_id": "c", "content": "ok", "subagent_trajectory_ref": [{"trajectory_id": "s"}]}
STEP = {"source": "agent", "message": "Hi", "tool_calls": [CALL], "observation": {"results": [RESULT]}}
CALLING = [{"role": "assistant", "content": [{"type": "text", "text": "Hi"}], "tool_calls": [CALL]}]
SOUND = [
    line(messages=CALLING, usage={"prompt_tokens": 1}, tools=[]),
    line(automatic={"outcome": "error", "criteria": [{"error": True}]}, final=None, flags=[{"step": 1}]),
    sample(messages=CALLING, output={"choices": [{}]}, limit={"type": "time"}, attachments={}),
    {"task_id": 1, "traj": CALLING, "info": {"task": {"actions": []}}},
    {"schema_version": "ATIF-v1.7", "steps": [STEP], "subagent_trajectories": [{"steps": [STEP]}]},
]


@settings(max_examples=300)
@given(st.sampled_from(SOUND), st.data())
def test_a_spoiled_record_is_read_or_refused_and_never_breaks(record, data):
    assert read(jsonl(record))
    with suppress(Invalid):
        for found in read(jsonl(_spoiled(json.loads(json.dumps(record)), data))):
            assert {message["role"] for message in found.messages} <= {"system", "user", "assistant", "tool"}
