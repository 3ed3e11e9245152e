"""Guided enrolment: a name, the placements, and a confirmation that the hand was the right person's."""

from typing import Any

from veinlock.errors import VeinlockError
from veinlock.links.web.enrolling import Enrolling
from veinlock.links.web.pages.base import Page
from veinlock.operations import enrolment, names, reader


class EnrolPage(Page):
    async def show(self) -> tuple[str, dict[str, Any]]:
        job, snapshot = self.portal.enrolling, self.portal.host.snapshot
        return "enrol.html", {
            "job": job,
            "is_known": job and names.named(snapshot.people, job.name),
            "is_first": snapshot.fresh,
            "placements": reader.PLACEMENTS,
            "max_name": names.MAX_NAME,
        }

    async def act(self, action: str) -> str | None:
        job = self.portal.enrolling
        if action == "start":
            if job and not job.fault:
                raise VeinlockError("another enrolment is under way; finish or cancel it first")
            name = names.clean_name(self.typed("name"))
            known = names.named(self.portal.host.snapshot.people, name)
            self.portal.enrolling = Enrolling(self.session, known.name if known else name)
        elif job is None or job.id != self.typed("job"):
            raise VeinlockError("that enrolment is over; start again")
        elif action == "save" and job.captures:
            person = await self.call(enrolment.enrol, job.name, job.captures)
            self.portal.end_enrolment()
            self.visit.notice = f"enrolled the {person.hands[-1].side} hand of {person.name}"
            return f"/people/{person.id}"
        else:
            self.portal.end_enrolment()
        return None
