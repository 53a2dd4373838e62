import pytest


@pytest.fixture(params=["gh", "az", "memory"])
def forge(request):
    """Both adapters, and the provider behind `simulate-recipe`."""
    return request.getfixturevalue(request.param)
