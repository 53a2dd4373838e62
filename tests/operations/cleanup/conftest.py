import pytest

from support.cleanup import Yard
from support.selection import SERVERS


@pytest.fixture(params=["memory", *SERVERS])
def forge(request):
    """The provider in memory, on which a decision costs least, and both adapters."""
    return request.getfixturevalue(request.param)


@pytest.fixture
def yard(closeout, origin, forge, clock, tmp_path):
    """Each provider in turn."""
    return Yard(closeout, origin, forge, clock, tmp_path)


@pytest.fixture
def hub(closeout, origin, gh, clock, tmp_path):
    """GitHub alone."""
    return Yard(closeout, origin, gh, clock, tmp_path)
