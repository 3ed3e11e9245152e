import pytest
from tests.operations.doubles import ENGINE, Door, direct, make_vault

from veinlock.operations.host import Host


@pytest.fixture
def state(tmp_path):
    """Ada, the administrator, has hand 0 and Ben has hand 2."""
    return make_vault(tmp_path / "state", "Ada", "Ben")


@pytest.fixture
def session(state):
    with direct(state) as session:
        yield session


@pytest.fixture
def door():
    return Door()


@pytest.fixture
def host(state, door):
    with Host(state, door, engine=ENGINE, retry_s=0.01, backup_quiet_s=0) as host:
        yield host
