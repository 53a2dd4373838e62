import copy
import pickle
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


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda it: pickle.loads(pickle.dumps(it))])
def test_it_can_be_copied_and_sent_to_a_worker_before_and_after_use(clone):
    pattern = lazy_pattern("a+", re.IGNORECASE)
    assert clone(pattern).findall("bA") == pattern.findall("bA") == clone(pattern).findall("bA")


def test_every_lazy_pattern_of_the_package_compiles():
    """An import no longer shows a mistake in one."""
    names = (each.name for each in pkgutil.walk_packages(closeout.__path__, "closeout."))
    values = (value for name in names for value in vars(import_module(name)).values())
    groups = [value.groups for value in values if isinstance(value, LazyPattern)]
    assert len(groups) > 50
