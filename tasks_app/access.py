"""What a person may do in an environment. To a non-member it does not exist."""

from dataclasses import dataclass
from typing import NamedTuple, Protocol

from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import Http404

from tasks_app.models import Environment, Member, Role
from taskvet.accounts.models import User
from taskvet.kept import first, kept

NO_ENVIRONMENT = "There is no such environment, or you are not a member of it."


class Someone(Protocol):
    """A user, or what stands for one in a kept query."""

    @property
    def pk(self) -> int: ...

    @property
    def is_admin(self) -> bool: ...


class Viewer(NamedTuple):
    pk: int
    is_admin: bool

    @classmethod
    def of(cls, user: User) -> "Viewer":
        return cls(user.pk, user.is_admin)


@dataclass(frozen=True)
class Access:
    user: User
    environment: Environment
    roles: frozenset[str]

    def holds(self, role: Role) -> bool:
        """A lead can do each role's work, and so can an admin."""
        return self.user.is_admin or Role.LEAD in self.roles or role in self.roles

    def require(self, role: Role) -> "Access":
        if not self.holds(role):
            raise PermissionDenied(f"This needs the {role} role in {self.environment.name}.")
        return self

    @property
    def leads(self) -> bool:
        return self.holds(Role.LEAD)

    @property
    def writes(self) -> bool:
        return self.holds(Role.AUTHOR)

    @property
    def reviews(self) -> bool:
        return self.holds(Role.REVIEWER)

    @property
    def consumes(self) -> bool:
        return self.holds(Role.CONSUMER)


def environments_for(user: Someone, role: Role | None = None) -> QuerySet[Environment]:
    if user.is_admin:
        return Environment.objects.all()
    memberships = Member.objects.filter(user=user.pk)
    if role:
        memberships = memberships.filter(roles__overlap=[role, Role.LEAD])
    return Environment.objects.filter(pk__in=memberships.values("environment"))


def environments_by_name(user: User) -> list[Environment]:
    return _by_name(Viewer.of(user))


@kept
def _by_name(user: Viewer) -> QuerySet[Environment]:
    return environments_for(user).order_by("name")


def access_to(user: User, environment: Environment) -> Access:
    roles = first(_roles(user.pk, environment.pk))
    if not (roles or user.is_admin):
        raise Http404(NO_ENVIRONMENT)
    return Access(user, environment, frozenset(roles or []))


def access_for(user: User, slug: str) -> Access:
    environment = first(_environment(slug))
    if not environment:
        raise Http404(NO_ENVIRONMENT)
    return access_to(user, environment)


@kept
def _roles(user: int, environment: int) -> QuerySet[Member, list[str]]:
    return Member.objects.filter(user=user, environment=environment).values_list("roles", flat=True)


@kept
def _environment(slug: str) -> QuerySet[Environment]:
    return Environment.objects.select_related("current_version", "judge", "user_model").filter(slug=slug)
