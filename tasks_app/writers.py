"""The people who can be given work to write in an environment."""

from django.db.models import QuerySet

from tasks_app.models import Environment, Member, Role
from taskvet.accounts.models import User
from taskvet.kept import kept
from taskvet_engine.errors import Invalid


def writers(environment: Environment | int) -> QuerySet[User]:
    members = Member.objects.filter(environment=environment, roles__overlap=[Role.AUTHOR, Role.LEAD])
    return User.objects.filter(pk__in=members.values("user"), is_active=True).order_by("name", "email")


def writer_choices(environment: Environment) -> list[tuple[str, str]]:
    return [(user.email, str(user)) for user in _names(environment.pk)]


@kept
def _names(environment: int) -> QuerySet[User]:
    return writers(environment).only("name", "email")


def writer_named(environment: Environment, email: str, field: str) -> User:
    if user := writers(environment).filter(email=email.strip().lower()).first():
        return user
    raise Invalid.at(field, f"{email} is not an author here. Add them under Settings, Members first.")
