"""The pages. Each has a handler, and beside it a template in which every value is escaped."""

from tornado.web import Application

from veinlock.links.web.pages import aim, base, door, enrol, login, people
from veinlock.links.web.portal import Portal

_ROUTES = (
    ("/", door.DoorPage),
    ("/aim", aim.AimPage),
    ("/enrol", enrol.EnrolPage),
    ("/people", people.PeoplePage),
    ("/people/([0-9a-f]+)", people.PersonPage),
    ("/log", door.LogPage),
    ("/checks", door.ChecksPage),
    ("/login", login.LoginPage),
    ("/logout", login.LogoutPage),
    (r"/(style\.css|page\.js)", base.Asset),
)


def make_application(portal: Portal, has_tls: bool) -> Application:
    return Application(
        list(_ROUTES),
        portal=portal,
        default_handler_class=base.NotFound,
        template_path=str(base.FOLDER),
        xsrf_cookies=True,
        xsrf_cookie_name=base.cookie_name("form", has_tls),
        xsrf_cookie_kwargs=base.cookie_options(has_tls),
        log_function=lambda _: None,
    )
