import pytest

from taskvet.endpoints.providers import PROVIDERS


@pytest.fixture(params=PROVIDERS)
def provider(request):
    return request.param
