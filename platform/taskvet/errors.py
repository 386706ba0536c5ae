"""Refusals that depend on the state of things rather than on the input alone."""

from taskvet_engine.errors import Invalid


class Conflict(Invalid):
    """The request makes sense, but not now: the name is taken, or the item is someone else's."""


class Stale(Conflict):
    """The caller edited a version that is no longer the current one."""


class NotReady(Exception):
    """A job is making the figures that were asked for. It is no refusal: asking again will get them."""

    MESSAGE = "These figures are being worked out. Ask again in a few seconds."
    holding = False

    def __init__(self) -> None:
        super().__init__(self.MESSAGE)


class Holding(NotReady):
    """The figures would give away the grade of an attempt that the person holds."""

    MESSAGE = "These figures are hidden until you finish or skip the attempt that you are reviewing."
    holding = True
