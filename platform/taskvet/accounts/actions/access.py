"""Takes a person's access away, gives it back, and resets their second factor."""

from allauth.mfa.models import Authenticator
from django.conf import settings
from django.db import transaction
from django.db.models import F
from django.template.defaultfilters import pluralize
from django.utils import timezone
from django.utils.module_loading import import_string

from taskvet.accounts.actions.demo import shut_demo_people_out
from taskvet.accounts.actions.people import keep_an_admin, lock_admins
from taskvet.accounts.activity import log
from taskvet.accounts.models import User
from taskvet.accounts.queries import require_admin, tokens_for
from taskvet.errors import Conflict


@transaction.atomic
def set_active(user: User, active: bool, *, actor: User) -> None:
    """Their roles, drafts and finished work stay as they are."""
    require_admin(actor)
    admins = lock_admins()
    if not active:
        keep_an_admin(admins, user, "active")
    changed = User.objects.filter(pk=user.pk, is_active=not active).update(is_active=active)
    user.is_active = active
    if not changed:
        return
    # On the way back too: a request that was under way at the deactivation may have made a token.
    end_sign_ins(user)
    user.links.all().delete()
    # They could otherwise come back as someone whose link they kept.
    user.links_seen.all().delete()
    if user in admins:
        shut_demo_people_out()
    tokens = tokens_for(user).update(revoked_at=timezone.now())
    holds = sum(import_string(name)(user) for name in settings.TASKVET_END_HOLDS)
    if active:
        log(actor, "person.reactivated", f"Reactivated {user.email}")
    else:
        ended = f"{tokens} token{pluralize(tokens)} and {holds} hold{pluralize(holds)}"
        log(actor, "person.deactivated", f"Deactivated {user.email}, ending their sign-ins, links, {ended}")


@transaction.atomic
def reset_mfa(user: User, *, actor: User | None) -> None:
    """With no actor it comes from the command line, where having the database is the permission."""
    if actor:
        require_admin(actor)
    # Otherwise an admin's token, or a browser left open, could take off their own.
    if actor == user:
        raise Conflict.at("", "Change your own two-step sign-in under Account, or ask another admin.")
    if not Authenticator.objects.filter(user=user).delete()[0]:
        raise Conflict.at("", f"{user.email} has not set up two-step sign-in.")
    end_sign_ins(user)
    log(actor, "mfa.reset", f"Reset the two-step sign-in of {user.email}")


def end_sign_ins(user: User) -> None:
    """Also those that wait for a code, and password reset links."""
    User.objects.filter(pk=user.pk).update(generation=F("generation") + 1)
    user.refresh_from_db(fields=["generation"])
