"""What people said of some trajectories, as an export gives it."""

from collections import defaultdict
from typing import Any

from django.db.models import QuerySet
from orjson import Fragment

from review_app.adjudication.schemas import StoredRuling
from review_app.amendments.schemas import EarlierReview
from review_app.models import Adjudication, Amendment, Entry, Item, Review
from taskvet.api.rendering import unparsed
from taskvet.kept import each_of, kept


def _unreviewed() -> dict[str, Any]:
    return {"samples": [], "review_state": None, "cheated": False, "reviews": [], "rulings": []}


def reviewed(trajectory_ids: list[int]) -> defaultdict[int, dict[str, Any]]:
    """By trajectory id. One that was regraded may have been reviewed under several versions."""
    found: defaultdict[int, dict[str, Any]] = defaultdict(_unreviewed)
    lines, versions = {}, {}
    reviews: dict[int, dict[str, Any]] = {}
    for pk, trajectory, version, state, cheated in _items(trajectory_ids):
        lines[pk], versions[pk] = found[trajectory], version
        lines[pk] |= {"review_state": state, "cheated": cheated or lines[pk]["cheated"]}
    for item, queue, stratum, probability in _entries(list(lines)):
        lines[item]["samples"].append({"queue": queue, "stratum": stratum, "probability": probability})
    for item, pk, reviewer, verdicts, flags, blind, seconds, created_at in _reviews(list(lines)):
        reviews[pk] = {
            "id": pk,
            "reviewer": reviewer,
            "verdicts": Fragment(verdicts),
            "flags": flags,
            "blind": blind,
            "seconds": seconds,
            "created_at": created_at,
            "version": versions[item],
            "amendments": [],
        }
        lines[item]["reviews"].append(reviews[pk])
    for amendment in _amendments(list(reviews)):
        reviews[amendment.review_id]["amendments"].append(EarlierReview.of(amendment).model_dump())
    for ruling in _rulings(list(lines)):
        more = {"version": versions[ruling.item_id]}
        lines[ruling.item_id]["rulings"].append(StoredRuling.of(ruling).model_dump() | more)
    return found


@kept
def _items(trajectories: list[int]) -> QuerySet[Item, Any]:
    rows = Item.objects.filter(trajectory__in=each_of(trajectories)).order_by("pk")
    return rows.values_list("pk", "trajectory", "version__number", "state", "cheated")


@kept
def _entries(items: list[int]) -> QuerySet[Entry, Any]:
    rows = Entry.objects.filter(item__in=each_of(items)).order_by("pk")
    return rows.values_list("item", "queue", "stratum", "probability")


@kept
def _reviews(items: list[int]) -> QuerySet[Review, Any]:
    rows = Review.objects.filter(item__in=each_of(items), gold=False).order_by("pk")
    return rows.values_list(
        "item", "pk", "reviewer__email", unparsed("verdicts"), "flags", "blind", "seconds", "created_at"
    )


@kept
def _amendments(reviews: list[int]) -> QuerySet[Amendment]:
    return Amendment.objects.filter(review__in=each_of(reviews)).order_by("pk")


@kept
def _rulings(items: list[int]) -> QuerySet[Adjudication]:
    return Adjudication.objects.filter(item__in=each_of(items)).select_related("lead").order_by("pk")
