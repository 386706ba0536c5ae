"""Closes the ways in that an admin could have made while signed in as a demo person."""

from django.contrib.auth.hashers import make_password
from django.db.models import F, Q
from django.utils import timezone

from taskvet.accounts.models import ApiToken, SignInLink, User


def shut_demo_people_out() -> None:
    """For when an admin goes. Those who stay can still switch to them."""
    people = User.objects.filter(is_demo=True)
    people.update(password=make_password(None), generation=F("generation") + 1)
    SignInLink.objects.filter(Q(user__in=people) | Q(shown_to__in=people)).delete()
    ApiToken.objects.filter(user__in=people, revoked_at=None).update(revoked_at=timezone.now())
