"""People for tests, each with a client that calls the API with their own token."""

import json

from django.test import Client

from taskvet.accounts.actions import people, tokens
from taskvet.accounts.schemas import NewPerson, NewToken
from tests.support.waiting import eventually

E = "environments/sums/"


class Api:
    """Paths are relative to /api/v1/, or whole URLs from a reply."""

    def __init__(self, token):
        self.token = token
        self.client = Client(enforce_csrf_checks=True, headers={"Authorization": f"Bearer {token}"})

    def call(self, method, path, body=None, *, expect=None, **headers):
        url = path if path.startswith(("http", "/")) else f"/api/v1/{path}"
        data = "" if body is None else json.dumps(body)
        headers = {name.replace("_", "-"): value for name, value in headers.items()}
        response = self.client.generic(method, url, data, "application/json", headers=headers)
        if expect:
            assert response.status_code == expect, response.getvalue()
        return response

    def get(self, path, expect=200):
        return self.call("GET", path, expect=expect).json()

    def post(self, path, body=None, *, expect):
        response = self.call("POST", path, body, expect=expect)
        return response.json() if response.content else None

    def lines(self, path):
        return [json.loads(line) for line in self.call("GET", path, expect=200).getvalue().splitlines()]

    def wait(self, job, until=("done", "failed", "cancelled"), seconds=90):
        """Polls a job that a real worker is running."""
        return eventually(lambda: (now := self.get(job["url"]))["status"] in until and now, seconds)


def add_person(name, *, admin=False):
    user = people.admit(NewPerson(email=f"{name}@example.test", admin=admin), name=name.capitalize())
    user.api = Api(tokens.create_token(NewToken(name="Tests"), actor=user)[1])
    return user
