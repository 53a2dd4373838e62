import pkgutil
import re
from importlib import import_module

import pytest

import closeout
from closeout.domain.text.lazy_pattern import LazyPattern, lazy_pattern


def test_it_is_compiled_with_its_flags_when_it_is_first_used():
    assert lazy_pattern("a+", re.IGNORECASE).findall("bAab") == ["Aa"]
    broken = lazy_pattern("(")
    with pytest.raises(re.error):
        broken.match("")


def test_every_lazy_pattern_of_the_package_compiles():
    """An import no longer shows a mistake in one."""
    names = (each.name for each in pkgutil.walk_packages(closeout.__path__, "closeout."))
    values = (value for name in names for value in vars(import_module(name)).values())
    groups = [value.groups for value in values if isinstance(value, LazyPattern)]
    assert len(groups) > 50
