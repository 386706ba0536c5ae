"""Invites people, lets them in, and changes who is an admin."""

from dataclasses import dataclass
from datetime import timedelta

from django.conf import settings
from django.contrib.auth.hashers import make_password
from django.core.mail import send_mail
from django.db import transaction
from django.urls import reverse
from django.utils import timezone

from taskvet.accounts import secrets
from taskvet.accounts.actions.demo import shut_demo_people_out
from taskvet.accounts.activity import log
from taskvet.accounts.models import SignInLink, User
from taskvet.accounts.queries import live_links, require_admin
from taskvet.accounts.schemas import NewPerson
from taskvet.errors import Conflict
from taskvet_engine.validation import repair

LINK_DAYS = 7


@dataclass(frozen=True)
class Invitation:
    user: User
    link: str | None
    """For the inviter to pass on. None when it went by email, so that only its owner sees it."""


def find_or_add(email: str, *, actor: User | None) -> tuple[User, bool]:
    """For other actions, which have checked the actor's permission."""
    user, created = User.objects.get_or_create(email=email, defaults={"password": make_password(None)})
    if created:
        log(actor, "person.invited", f"Invited {email}")
    return user, created


def new_link(user: User, *, shown_to: User | None = None) -> str:
    secret = secrets.new()
    user.links.filter(expires_at__lte=timezone.now()).delete()
    until = timezone.now() + timedelta(days=LINK_DAYS)
    SignInLink.objects.create(user=user, shown_to=shown_to, digest=secrets.digest(secret), expires_at=until)
    return f"{settings.TASKVET_URL}{reverse('enter', args=[secret])}"


def deliver_link(user: User, *, actor: User) -> Invitation:
    """Replaces their earlier links. For other actions, which have checked permission."""
    _require_active(user)
    user.links.all().delete()
    link = new_link(user, shown_to=None if settings.TASKVET_SENDS_EMAIL else actor)
    log(actor, "link.issued", f"Issued a sign-in link for {user.email}")
    if not settings.TASKVET_SENDS_EMAIL:
        return Invitation(user, link)
    body = f"{actor} has sent you this link to Taskvet. It works once, within {LINK_DAYS} days."
    try:
        # Sent in line rather than as a job, which would have to store the link.
        send_mail("Your link to Taskvet", f"{body}\n\n{link}?confirm\n", None, [user.email])
    except OSError as error:
        raise Conflict.at("email", f"The mail server did not take the message: {error}") from error
    return Invitation(user, None)


@transaction.atomic
def invite(person: NewPerson, *, actor: User) -> Invitation:
    require_admin(actor)
    user, created = find_or_add(person.email, actor=actor)
    _require_active(user)
    if not created:
        raise Conflict.at("email", f"{person.email} has been invited already.")
    set_admin(user, person.admin, actor=actor)
    return deliver_link(user, actor=actor)


@transaction.atomic
def send_link(user: User, *, actor: User) -> Invitation:
    require_admin(actor)
    return deliver_link(user, actor=actor)


@transaction.atomic
def admit(person: NewPerson, *, name: str = "", demo: bool = False) -> User:
    """Adds someone from the command line, where having the database is the permission."""
    user, created = User.objects.select_for_update(no_key=True).get_or_create(
        email=person.email, defaults={"password": make_password(None), "name": name, "is_demo": demo}
    )
    _require_active(user)
    promoted = person.admin and not user.is_admin
    if created or promoted or not user.joined_at:
        if not user.joined_at:
            user.links.all().delete()
        user.is_admin |= person.admin
        user.joined_at = user.joined_at or timezone.now()
        user.save()
        log(None, "person.added", f"Added {user.email}{' as an admin' if user.is_admin else ''}")
    return user


def first_admin() -> User:
    """For the command line. An installation that has none gets one."""
    joined = User.objects.filter(is_admin=True, is_active=True).exclude(joined_at=None)
    return joined.order_by("pk").first() or admit(
        NewPerson(email="admin@localhost", admin=True), name="Admin"
    )


@transaction.atomic
def use_link(secret: str, *, name: str = "", password: str = "") -> User:
    link = live_links(secret).select_for_update().first()
    if not link:
        raise Conflict.at("", "This link has been used already, or has expired.")
    user = link.user
    link.delete()
    if user.joined_at:
        log(user, "link.used", "Used a sign-in link")
    else:
        user.name, user.joined_at = name, timezone.now()
        user.set_password(password)
        user.save()
        log(user, "person.joined", "Accepted the invitation")
    return user


@transaction.atomic
def arrive(email: str, *, name: str, provider: str) -> User:
    """For an address that the identity provider has verified. It accepts an invitation, and makes none."""
    known = User.objects.select_for_update(no_key=True).filter(is_active=True, is_demo=False)
    if not (user := known.filter(email=email).first()):
        raise Conflict.at("", f"{email} has no access to this site. Ask an admin for an invitation.")
    if user.joined_at:
        log(user, "sso.used", f"Was identified by {provider}")
    else:
        # Whoever was shown the invitation could otherwise sign in with it.
        user.links.all().delete()
        user.name, user.joined_at = " ".join(repair(name).split())[:100], timezone.now()
        user.save()
        log(user, "person.joined", f"Accepted the invitation through {provider}")
    return user


def lock_admins() -> list[User]:
    return list(User.objects.select_for_update(no_key=True).filter(is_admin=True).order_by("pk"))


def keep_an_admin(admins: list[User], leaving: User, field: str) -> None:
    # One who is only invited may never come.
    staying = [other for other in admins if other != leaving and other.joined_at and other.is_active]
    if leaving in admins and not staying:
        raise Conflict.at(field, "Make someone else an admin first: this is the only one who can sign in.")


@transaction.atomic
def set_admin(user: User, admin: bool, *, actor: User) -> None:
    require_admin(actor)
    admins = lock_admins()
    if (user in admins) == admin:
        return
    keep_an_admin(admins, user, "admin")
    # Whoever was shown an earlier link must not become an admin through it.
    user.links.all().delete()
    if not admin:
        user.links_seen.all().delete()
        shut_demo_people_out()
    user.is_admin = admin
    user.save(update_fields=["is_admin"])
    log(
        actor,
        "person.changed",
        f"Made {user.email} an admin" if admin else f"Ended {user.email}'s admin rights",
    )


@transaction.atomic
def rename(name: str, *, actor: User) -> None:
    actor.name = name
    actor.save(update_fields=["name"])
    log(actor, "person.changed", f"Changed their name to {name}")


def _require_active(user: User) -> None:
    if not user.is_active:
        raise Conflict.at("email", f"{user.email} is deactivated. An admin can reactivate them under People.")
