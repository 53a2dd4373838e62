"""The private members of Microsoft's SDK that closeout depends on."""

import ast
import inspect
from pathlib import Path

import pytest

from closeout.providers.azure import client

SOURCE = Path(client.__file__)
USED = {
    "_send": (
        *("http_method", "location_id", "version", "route_values", "query_parameters"),
        *("content", "media_type", "accept_media_type"),
    ),
    "_send_request": ("request", "headers"),
    "_get_resource_location": ("url", "location_id"),
    "_base_deserialize": ("target_obj", "response_data"),
    "_client": (),
}


@pytest.mark.parametrize("name", USED)
def test_sdk_still_has_the_member(name):
    member = getattr(client.Client("http://localhost:1"), name)
    parameters = tuple(inspect.signature(member).parameters) if callable(member) else ()
    assert parameters[: len(USED[name])] == USED[name]


def test_the_list_is_complete_and_no_other_file_has_the_client():
    nodes = list(ast.walk(ast.parse(SOURCE.read_text())))
    named = {node.attr for node in nodes if isinstance(node, ast.Attribute)}
    named |= {node.name for node in nodes if isinstance(node, ast.FunctionDef)}
    ours = {"_header", "_before", "_routes", "__init__"}
    assert {name for name in named if name.startswith("_")} - ours == USED.keys()

    others = [file for file in SOURCE.parent.glob("*.py") if file != SOURCE]
    reaching = ("azure.devops", "_sdk._", "client._")
    assert [f.name for f in others if any(word in f.read_text() for word in reaching)] == []
