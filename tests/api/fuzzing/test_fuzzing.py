"""No input gives a 500, and every reply is as the schema describes it.

FUZZ=50 makes 50 times the cases, from a new seed. FUZZ_SEED repeats such a run.
"""

import json
import os
import random
import re
import socket
from collections import defaultdict
from functools import reduce
from itertools import chain, islice, zip_longest
from urllib.parse import quote, urlencode

import pytest
from django.http import QueryDict
from hypothesis import HealthCheck, Phase, given, seed, settings
from hypothesis import strategies as st

from tests.access.table import RULES
from tests.api.fuzzing.offline import Reached, offline
from tests.api.fuzzing.samples import Forms, body_for, takes_json

TIMES = int(os.environ.get("FUZZ") or 1)
SEED = int(os.environ.get("FUZZ_SEED") or (random.randrange(10**6) if TIMES > 1 else 0))
DEEP = reduce(lambda inner, _: [inner], range(500), [])
VALUES = [
    "a\0",
    "\ud83d",
    float("nan"),
    float("inf"),
    DEEP,
    {"\0": 1},
    None,
    True,
    0,
    -1,
    2**31,
    2**63,
    10**400,
]
VALUES += [1e308, 1e-320, "", " ", "x" * 30_000, "İ" * 100, "9999-12-31", [], [None], [[]], {}, {"a": {}}]
TEXTS = [
    "\0",
    b"\xed\xa0\xbd\xff",
    "",
    " ",
    "-1",
    "0",
    "²",
    "٣",
    str(2**31),
    str(2**63),
    "9" * 5000,
    "nan",
    "inf",
]
TEXTS += [
    "1e999",
    "1e-999",
    "1_a",
    "1_9999-12-31 23:59:59-23:00",
    "9999-12-31",
    "0001-01-01",
    "İ" * 100,
    "a\nb",
]
TEXTS += ["x" * 3000, "[]", "{}", "null", '"\\u0000"', '{"a": "\\ud83d"}', "[" * 5000, "//[", "a,b"]
BODIES = [
    ("text/plain", b"a"),
    ("", b"{}"),
    ("application/json", b"[]"),
    ("application/json", b"null"),
    ("application/json", b"[" * 5000),
    ("application/json; charset=hex", b"{}"),
    ("application/json; a*=none''b", b"{}"),
    ("application/x-www-form-urlencoded", b"\xff=%ff"),
    ("multipart/form-data", b"a"),
    ("multipart/form-data; boundary=é", b"a"),
    (
        "multipart/form-data; boundary=a; charset=idna",
        b'--a\r\nContent-Disposition: form-data; name="\xff"\r\n\r\n',
    ),
    *(
        (
            "multipart/form-data; boundary=a",
            b"--a\r\nContent-Disposition: form-data; %b\r\n\r\n%b\r\n--a--" % part,
        )
        for part in [
            (b"name=file", b"a"),
            (b'name=file; filename="\0\xff%b.csv"' % (b"a" * 300), b"\0\xff"),
            (b"name=file; filename*=unicode_escape''%5Cud83d", b"prompt\na"),
            (b"name=file; filename=a.zip", b"PK\3\4"),
            (b"name=file; filename=a\r\nContent-Transfer-Encoding: base64", b"a"),
        ]
    ),
]


def some(kinds, count):
    """As many cases of each kind as of any other. A long enough run has them all."""
    chance, kinds = random.Random(SEED), list(kinds.values())
    print(f"{sum(map(len, kinds)):,} cases of {len(kinds)} kinds to choose from, with FUZZ_SEED={SEED}")
    for each in (kinds, *kinds):
        chance.shuffle(each)
    return islice(filter(None, chain.from_iterable(zip_longest(*kinds))), count * TIMES)


def test_the_guard_stops_a_connection_before_it_is_made(services):
    with socket.create_server(("127.0.0.1", 0)) as ours, socket.socket() as client:
        with pytest.raises(Reached, match="tried to reach"), offline(services), pytest.raises(Reached):
            client.connect(ours.getsockname())
        ours.setblocking(False)
        with pytest.raises(BlockingIOError):
            ours.accept()


@pytest.mark.slow
def test_schemathesis_finds_no_error_and_no_reply_that_is_off_the_schema(site):
    import schemathesis  # it is slow to import, and patches hypothesis

    schema = schemathesis.openapi.from_wsgi("/api/v1/schema/", site.app)
    reached = set()
    for operation in (found.ok() for found in schema.get_all_operations()):
        pattern = re.escape(operation.path).replace(r"\{", "(?P<").replace(r"\}", ">[^/]+)")
        places = [
            (rule, match.groupdict())
            for rule in RULES
            if rule.method == operation.method.upper()
            and (match := re.fullmatch(pattern, rule.url(site.world.ids).partition("?")[0]))
        ]
        if not places:
            continue  # the walk of the routes reports it
        modes = st.one_of([operation.as_strategy(mode) for mode in schemathesis.GenerationMode])
        fuzz(site, operation, modes, places)
        if any(
            site.statuses[rule.method, rule.path, status] for rule, _ in places for status in range(200, 205)
        ):
            reached.add(operation.label)
    print(
        f"FUZZ_SEED={SEED}. Never succeeded:",
        {each.ok().label for each in schema.get_all_operations()} - reached,
    )
    site.check()
    assert len(reached) > 0.85 * schema.statistic.operations.total


def fuzz(site, operation, cases, places):
    """Random ids and names would get no further than 404 and 400, so most cases are laid over sound ones."""
    from schemathesis.core.failures import FailureGroup
    from schemathesis.specs.openapi import checks

    chance = random.Random(f"{SEED} {operation.label}")
    conforms = [
        checks.status_code_conformance,
        checks.content_type_conformance,
        checks.response_schema_conformance,
    ]

    def call(case, rule):
        with site.undone(rule, case):
            response = case.call(headers=site.headers(rule))
            site.note(rule, response.status_code, case)
            try:
                if response.status_code < 500:
                    case.validate_response(response, checks=conforms)
            except FailureGroup as failures:
                site.fault(rule, f"is off the schema\n{failures.exceptions[0]!s:.600}", case)

    def sound(rule, named):
        query = QueryDict(rule.url(site.world.ids).partition("?")[2]).dict()
        parts = {"path_parameters": named, "query": query, "headers": {"If-Match": '"2"'}}
        if "application/json" in operation.get_request_payload_content_types():
            parts |= {"body": body_for(rule, site.world), "media_type": "application/json"}
        elif operation.get_request_payload_content_types():
            parts |= {"body": {"file": b"prompt,answer\na,b\n"}, "media_type": "multipart/form-data"}
        return parts

    for rule, named in places:
        call(operation.Case(**sound(rule, named)), rule)

    @seed(SEED)
    @settings(max_examples=2 * TIMES, phases=[Phase.generate], suppress_health_check=list(HealthCheck))
    @given(cases)
    def each(case):
        rule, named = chance.choice(places)
        parts = sound(rule, named)
        if chance.random() < 0.9:
            case.path_parameters = named
        if chance.random() < 0.7:
            case.query, case.headers = parts["query"] | (case.query or {}), parts["headers"]
            if isinstance(case.body, dict) and "body" in parts:
                kept = {key: value for key, value in case.body.items() if chance.random() < 0.5}
                case.body = parts["body"] | kept
        call(case, rule)

    each()


def paths_in(body, path=()):
    yield path
    if isinstance(body, dict | list):
        for key in body if isinstance(body, dict) else range(len(body)):
            yield from paths_in(body[key], (*path, key))


def replaced(body, path, value):
    if not path:
        return value
    changed = body.copy()
    changed[path[0]] = replaced(body[path[0]], path[1:], value)
    return changed


def test_no_value_in_any_part_of_a_json_body_breaks_anything(site):
    writes = [(rule, rule.url(site.world.ids)) for rule in RULES if rule.method not in ("GET", "DELETE")]
    bodies = [(rule, url, body_for(rule, site.world)) for rule, url in writes if takes_json(url)]
    cases = defaultdict(list)
    for rule, url, body in bodies:
        for path in paths_in(body) if body else ():
            cases[path[-2:] or url] += [(rule, url, body, path, value) for value in VALUES]
    for rule, url, body, path, value in some(cases, 250):
        data = json.dumps(replaced(body, path, value))
        site.send(
            rule,
            url,
            data=data,
            content_type="application/json",
            headers={"If-Match": '"2"'},
            why=(path, value),
        )
    site.check()


@pytest.fixture
def asked(monkeypatch):
    """The names that views look up in queries and forms."""
    names = set()

    def noting(look_up):
        return lambda self, name, *more, **named: names.add(name) or look_up(self, name, *more, **named)

    for method in ("__getitem__", "__contains__", "getlist"):
        monkeypatch.setattr(QueryDict, method, noting(getattr(QueryDict, method)))
    return names


def test_no_text_in_any_query_or_form_breaks_anything(site, asked):
    forms, cases = Forms(), defaultdict(list)
    rules = [rule for rule in RULES if random.Random(f"{SEED}{rule.path}").random() < TIMES / 5]
    for rule in sorted(rules, key=lambda rule: rule.method != "GET"):
        path, _, query = (url := rule.url(site.world.ids)).partition("?")
        if rule.method != "GET" and takes_json(path):
            continue
        sound = (
            QueryDict(query).dict()
            if rule.method == "GET"
            else forms.found.get(path, {}) | rule.data(site.world.ids)
        )
        asked.clear()
        response = send_fields(site, rule, path, sound)
        if response and response.mimetype == "text/html":
            forms.read(url, response.text)
        for name in sorted({*asked, *sound} - {"csrfmiddlewaretoken"}):
            cases[rule.method, name] += [(rule, path, sound | {name: text}) for text in TEXTS]
    for case in some(cases, 150):
        send_fields(site, *case)
    site.check()


def send_fields(site, rule, path, fields):
    if rule.method == "GET":
        return site.send(rule, f"{path}?{urlencode(fields)}")
    return site.send(rule, path, data=urlencode(fields), content_type="application/x-www-form-urlencoded")


def test_no_address_and_no_kind_of_body_breaks_anything(site):
    ids, cases = site.world.ids, defaultdict(list)
    for rule in RULES:
        for kind, data in BODIES if rule.method != "GET" else ():
            takes = (
                "file" if re.search("(files|imports?|previews|rows)/$", rule.path) else takes_json(rule.path)
            )
            cases[takes, kind, data].append(
                (rule, rule.url(ids), {"headers": {"Content-Type": kind}, "data": data})
            )
        for name in re.findall(r"\{(\w+)\}", rule.path)[-1:]:
            for text in ("0", str(2**31), str(2**63), "9" * 400, "%ff%0a", quote("İ" * 300)):
                cases[name, text].append((rule, rule.url(ids | {name: text}), {}))
    for rule, url, sent in some(cases, 150):
        site.send(rule, url, **sent)
    site.check()
