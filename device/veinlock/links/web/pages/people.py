"""Naming, scheduling and removing people."""

from typing import Any

from tornado.web import HTTPError

from veinlock.errors import VeinlockError
from veinlock.links.web.pages.base import Page
from veinlock.links.web.pages.door import parse_day
from veinlock.operations import names, people
from veinlock.vault.hours import parse_hours
from veinlock.vault.records import Person


class PeoplePage(Page):
    async def show(self) -> tuple[str, dict[str, Any]]:
        return "people.html", {"people": await self.call(people.everyone)}


class PersonPage(Page):
    @property
    def person(self) -> Person:
        """By id, so that a page left open never acts on someone who has since taken the name."""
        for person in self.portal.host.snapshot.people:
            if person.id == self.path_args[0]:
                return person
        raise HTTPError(404)

    async def show(self) -> tuple[str, dict[str, Any]]:
        return "person.html", {"person": self.person, "max_name": names.MAX_NAME}

    async def act(self, action: str) -> str | None:
        name = self.person.name
        match action:
            case "rename":
                await self.call(people.rename, name, self.typed("name"))
            case "schedule":
                hours = parse_hours(self.typed("hours") or "any")
                await self.call(people.set_schedule, name, hours, parse_day(self.typed("expires")))
            case "card":
                await self.call(people.set_card, name, _parse_card(self.typed("card")))
            case "promote" | "demote":
                await self.call(people.set_administrator, name, action == "promote")
            case "remove-hand":
                await self.call(people.remove_hand, name, self.typed("hand"))
            case "remove":
                await self.call(people.remove, name)
                self.visit.notice = f"erased {name}; backups made before now still hold a copy"
                return "/people"
            case _:
                raise HTTPError(400)
        self.visit.notice = "saved"
        return None


def _parse_card(text: str) -> int | None:
    if text and not (text.isdecimal() and len(text) <= 20):
        raise VeinlockError(f"{text!r} is not a card number; give decimal digits, or nothing")
    return int(text) if text else None
