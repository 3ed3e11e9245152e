import pytest
from tests.service.running import Token, new_vault, running

from veinlock.operations import enrolment


@pytest.fixture
def state(tmp_path):
    return new_vault(tmp_path)


@pytest.fixture
def door(state):
    """A running door whose administrator, Ada, has hand 1."""
    with running(state) as door:
        door.session.call(enrolment.enrol, "Ada", [Token(1).to_bytes()])
        yield door
