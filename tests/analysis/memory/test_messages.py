"""The table of messages agrees with the catalogue."""

from genxpy import parse
from genxpy.analysis.memory.messages import _roles


def test_the_data_of_each_message_is_an_argument_that_can_hold_any():
    checked = 0
    for intrinsic in parse("").catalogue.intrinsics.values():
        roles = _roles(intrinsic.short_name, intrinsic.is_internal)
        for role, pattern in zip(roles, intrinsic.arguments, strict=False):
            if role in ("data", "old"):
                checked += 1
                assert pattern.startswith(("any", "$")), intrinsic.name
    assert checked > 60
