import pytest

from support.selection import SERVERS


@pytest.fixture(params=[*SERVERS, "memory"])
def forge(request):
    """Both adapters, and the provider behind `simulate-recipe`."""
    return request.getfixturevalue(request.param)
