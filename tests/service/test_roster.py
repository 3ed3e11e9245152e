from unittest.mock import Mock

import pytest
from tests.service.running import ENGINE, Token, new_vault

from veinlock.operations import people
from veinlock.operations.errors import Refused
from veinlock.operations.host import Host
from veinlock.service.roster import HostRoster


def test_the_roster_follows_the_vault_at_once(tmp_path):
    with Host(new_vault(tmp_path), Mock(now=lambda: (0.0, False)), engine=ENGINE) as host:
        roster = HostRoster(host)
        assert roster.fresh is True
        assert roster.check([Token(1)]).result() is None
        admin = roster.enrol([[Token(1)]], None).result()
        assert roster.fresh is False
        with pytest.raises(Refused):
            roster.enrol([[Token(2)]], None).result()
        guest = roster.enrol([[Token(2)]], admin.hands[0].id).result()
        verdict = roster.identify(Token(2), 3)
        assert (roster.owner(verdict.hand_id), host.snapshot.gallery.frames) == (guest, 3)
        host.session("test").call(people.remove, guest.name)
        assert roster.owner(verdict.hand_id) is None
