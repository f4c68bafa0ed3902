"""The one test, which measures a site wherever pytest-xdist sends it."""

from collections.abc import Iterator
from typing import Any

import pytest

from intake_audit.workers.orders import Order, carry_out

ORDERS = "intake_audit_orders"
AT_ONCE = "intake_audit_at_once"
RESULT = "intake_audit_result"


def _given(config: pytest.Config) -> dict[str, Any]:
    return getattr(config, "workerinput", None) or vars(config.option)


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    orders = _given(metafunc.config)[ORDERS]
    metafunc.parametrize("order", orders, ids=[f"{number}-{order['name']}" for number, order in enumerate(orders, 1)])


@pytest.fixture(scope="session")
def finished(pytestconfig: pytest.Config) -> Iterator[tuple[str, bytes]] | None:
    """A worker that has all the sites starts them together, and each of its tests takes whichever is done next."""
    from intake_audit.workers.forking import side_by_side

    given = _given(pytestconfig)
    return side_by_side(given[ORDERS], given[AT_ONCE]) if given[AT_ONCE] > 1 else None


def test_site(order: Order, finished: Iterator[tuple[str, bytes]] | None, request: pytest.FixtureRequest) -> None:
    result = next(finished) if finished else (order["name"], carry_out(order))
    request.node.user_properties.append((RESULT, result))  # These travel to the controller.
