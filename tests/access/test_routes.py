"""Every route and method, as everyone, against who_may.txt."""

import re
from collections import defaultdict

import pytest
from django.urls import URLResolver, get_resolver, resolve
from rest_framework.views import APIView

from tests.access.table import RULES
from tests.access.visiting import bearer, credentials
from tests.support.people import add_person
from tests.support.texts import TAG

METHODS = {"GET", "POST", "PUT", "PATCH", "DELETE"}
ROLES = ["admin", "lead", "owner", "holder", "peer", "consumer", "outsider", "signed out"]
# What anyone signed in may be shown: their own name, and the models that there are to choose from.
PUBLIC = {"outsider", "scripted", "judge", "broken"}
LABEL = re.compile(rf"(?:{TAG}|&lt;x-y&gt;|\\u003Cx-y\\u003E)([\w.-]+)")
REFUSED_BY_A_MESSAGE = ("/approve/{trick}/", "/reviewers/gold/{item}/")
IN_AN_ENVIRONMENT = re.compile(r"\{(?!endpoint|test|token|admin|peer|draft)")


def views(patterns=None, prefix=""):
    for each in get_resolver().url_patterns if patterns is None else patterns:
        if isinstance(each, URLResolver):
            yield from views(each.url_patterns, prefix + str(each.pattern))
        else:
            yield prefix + str(each.pattern), each.callback


def by_route(world):
    found = defaultdict(list)
    for rule in RULES:
        found[resolve(rule.url(world.ids).partition("?")[0]).route].append(rule)
    return found


def expected_of(rule):
    """Who is let in. The read-only token is an admin's, and the deactivated person was one."""
    if "signed out" in rule.allowed:
        return {"signed out": True}
    reads = rule.path.startswith("/api/") and rule.method == "GET" and "admin" in rule.allowed
    return {name: name in rule.allowed for name in ROLES} | {"read-only": reads, "deactivated": False}


def refused(response):
    to_sign_in = response.status_code == 302 and response.url.startswith("/sign-in/?next=")
    return to_sign_in or response.status_code in (401, 403, 404)


def fault(response, allowed):
    if response.status_code >= 500 or response.status_code == 405:
        return "broke"
    if allowed == refused(response):
        return "was refused" if allowed else "was let in"
    return f"changed {sorted(response.wrote)}" if response.wrote and not allowed else None


def check(faults):
    assert not faults, "\n".join(" ".join(map(str, each)) for each in faults)


@pytest.fixture
def visitor(visitor, world):
    admin, gone = world.people["admin"], add_person("gone", admin=True)
    token = admin.api.post("tokens/", {"name": "Reader", "read_only": True}, expect=201)["token"]
    visitor.known |= {"read-only": (bearer(token), bearer(token)), "deactivated": credentials(gone)}
    assert visitor.ask("deactivated", "GET", "/people/").status_code == 200
    admin.api.call("PATCH", f"people/{gone.pk}/", {"active": False}, expect=200)
    return visitor


def test_the_table_knows_every_route_and_every_method_of_the_api(world):
    known = by_route(world)
    unknown = [route for route, _ in views() if route not in known]
    assert not unknown, f"Say in who_may.txt who may use {unknown}"
    for route, view in views():
        if issubclass(handlers := getattr(view, "cls", object), APIView):
            offered = {method for method in METHODS if hasattr(handlers, method.lower())}
            assert {rule.method for rule in known[route]} == offered, route


@pytest.mark.slow
def test_everyone_can_do_what_the_table_says_and_nothing_else(world, visitor):
    faults = []
    for rule in RULES:
        url = rule.url(world.ids)
        for name, may in expected_of(rule).items():
            # A script's request is refused without the cost of drawing a page.
            by_script = not may and name not in ("outsider", "signed out")
            response = visitor.ask(name, rule.method, url, rule.data(world.ids), by_script=by_script)
            found = fault(response, may)
            if name in ("outsider", "signed out", "deactivated"):
                if shown := set(LABEL.findall(response.body)) - PUBLIC:
                    found = f"was shown {sorted(shown)}"
                elif (
                    name == "outsider" and IN_AN_ENVIRONMENT.search(rule.path) and response.status_code != 404
                ):
                    found = "could tell that it exists"
            if found:
                faults.append((rule.method, rule.path, name, found, response.status_code))
    check(faults)


@pytest.mark.slow
def test_a_page_does_nothing_under_a_method_that_the_table_does_not_list(world, visitor):
    faults = []
    for route, rules in by_route(world).items():
        if route.startswith("api/v1/"):
            continue
        rule, url = rules[0], rules[0].url(world.ids)
        for method in METHODS - {each.method for each in rules}:
            # Django's views tell only POST from the rest.
            tried = {"outsider"} - rule.allowed
            for name in tried | (set(sorted(rule.allowed)[:1]) if method in ("GET", "POST") else set()):
                response = visitor.ask(name, method, url, by_script=True)
                let_in = name in tried and not refused(response) and response.status_code != 405
                if let_in or response.wrote or response.status_code >= 500:
                    faults.append((method, rule.path, name, response.status_code, response.wrote))
    check(faults)


def test_nothing_of_one_environment_is_reached_through_another(world, visitor):
    """Not by the other's lead, and not by an admin, who may open both."""
    faults, elsewhere = [], world.ids | {"slug": "other", "box": "other"}
    for rule in RULES:
        named = set(re.findall(r"\{(\w+)\}", rule.path + rule.body)) - {"shortfall", "part"}
        if not (named & {"slug", "box"} and len(named) > 1):
            continue
        for name in ("outsider", "admin"):
            response = visitor.ask(
                name, rule.method, rule.url(elsewhere), rule.data(world.ids), by_script=True
            )
            shown = set(LABEL.findall(response.body)) - PUBLIC if name == "outsider" else ()
            expected = (404, 302) if rule.path.endswith(REFUSED_BY_A_MESSAGE) else (404,)
            if '"{' in rule.body:
                # An id in a body is bad input, which a form refuses by showing itself again.
                expected += (400,) if rule.path.startswith("/api/") else (200,)
            if response.status_code not in expected or response.wrote or shown:
                faults.append((rule.method, rule.path, name, response.status_code, response.wrote, shown))
    check(faults)
