"""People, an environment and a scripted model, as most tests need them."""

import gc
import random

import pytest
from django.test import override_settings
from hypothesis import settings as hypothesis

from tests.support.scripted_model import ScriptedModel

hypothesis.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis.load_profile("seeded")


def pytest_collection_finish():
    # As the web server and the workers do. The collector otherwise takes an eighth of the time.
    gc.freeze()
    gc.set_threshold(50_000)


@pytest.fixture(autouse=True, scope="session")
def _static_files_on_demand():
    """Otherwise each new client starts by listing them all."""
    with override_settings(WHITENOISE_AUTOREFRESH=True):
        yield


@pytest.fixture(autouse=True)
def _seeded(request):
    """Review seeds its samples from the global generator."""
    random.seed(request.node.nodeid)


@pytest.fixture(autouse=True)
def _quick_passwords(settings):
    settings.PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]


@pytest.fixture(autouse=True)
def _no_sign_in_limits(settings):
    settings.ACCOUNT_RATE_LIMITS = False


@pytest.fixture(autouse=True)
def _no_random_second_looks(settings):
    settings.TASKVET_SECOND_LOOK_CHANCE = 0


@pytest.fixture
def person(db):
    """`person("name")` is someone who has joined, with an API client as `.api`."""
    from tests.support.people import add_person

    return add_person


@pytest.fixture
def admin(person):
    return person("admin", admin=True)


@pytest.fixture
def environment(admin):
    from tasks_app.actions.environments import create_environment

    return create_environment({"slug": "sums", "name": "Sums"}, actor=admin)


@pytest.fixture
def member(person, environment):
    """`member("name", "role", …)` is a new person with those roles in `environment`."""

    def add(name, *roles):
        user = person(name)
        environment.members.create(user=user, roles=list(roles))
        return user

    return add


@pytest.fixture
def lead(member):
    return member("lead", "lead")


@pytest.fixture
def author(member):
    return member("author", "author")


@pytest.fixture
def reviewer(member):
    return member("reviewer", "reviewer")


@pytest.fixture
def outsider(person):
    return person("outsider")


@pytest.fixture
def model():
    with ScriptedModel(lambda request: "Answer: 4") as server:
        yield server


@pytest.fixture
def endpoint(admin, model):
    from taskvet.endpoints.actions import add_endpoint

    wanted = {"slug": "scripted", "provider": "openai", "base_url": model.url, "model": "scripted-1"}
    return add_endpoint(wanted, actor=admin)
