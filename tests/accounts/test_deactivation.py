"""Deactivating a person ends every way in and every hold, and keeps their work."""

import pytest
from django.core.management import CommandError, call_command
from django.test import Client

from review_app.models import Assignment, Review
from taskvet.accounts.actions import passwords, people, tokens
from taskvet.accounts.schemas import NewPerson, NewToken
from tests.accounts.steps import PASSWORD, answer, code, enrol, logged, sign_in, who
from tests.pilot_app.piloting import RIGHT, browser, finished, write
from tests.review_app import grading
from tests.review_app.preferences import test_pairs as pairs
from tests.support.people import Api, E


def set_active(admin, user, active, expect=200):
    return admin.api.call("PATCH", f"people/{user.pk}/", {"active": active}, expect=expect).json()


@pytest.mark.parametrize("comes_back", [False, True])
def test_every_way_in_ends_for_good(admin, user, comes_back):
    key, _ = enrol(signed_in := sign_in(user))
    halfway = sign_in(user)
    user.refresh_from_db()
    links = [people.new_link(user), passwords.reset_link(user)]
    assert Client().get(links[1]).status_code == 302
    assert not set_active(admin, user, False)["active"]
    if comes_back:
        assert set_active(admin, user, True)["active"]
    answer(halfway, code(key))
    assert (who(signed_in), who(halfway)) == (None, None)
    assert [Client().get(link).status_code for link in links] == [410, 410]
    user.api.get("me/", 401)
    answer(afresh := sign_in(user), code(key))
    assert bool(who(afresh)) == comes_back
    assert logged(admin)[0] == ("person.reactivated" if comes_back else "person.deactivated")


@pytest.mark.parametrize("change", [{"active": False}, {"admin": False}])
def test_a_link_that_they_kept_for_someone_else_ends_too(admin, person, outsider, change):
    leaving = person("leaving", admin=True)
    kept = leaving.api.post(f"people/{admin.pk}/links/", expect=201)["invitation"]
    unseen = admin.api.post(f"people/{outsider.pk}/links/", expect=201)["invitation"]
    admin.api.call("PATCH", f"people/{leaving.pk}/", change, expect=200)
    assert [Client().get(link).status_code for link in (kept, unseen)] == [410, 302]


@pytest.mark.parametrize("removed", [True, False])
def test_so_does_an_invitation_kept_by_someone_who_stops_being_a_lead(admin, lead, removed):
    invited = lead.api.post(f"{E}members/", {"email": "new@example.test", "roles": ["lead"]}, expect=201)
    assert Client().get(invited["invitation"]).status_code == 200
    if removed:
        admin.api.call("DELETE", f"{E}members/{lead.pk}/", expect=204)
    else:
        assert admin.api.call("POST", f"{E}members/", {"email": lead.email, "roles": ["author"]}).json()[
            "roles"
        ]
    assert Client().get(invited["invitation"]).status_code == 410


def test_an_admin_s_visit_as_a_demo_person_ends_too(admin, person):
    client = browser(other := person("other", admin=True))
    client.post("/switch/", {"person": people.admit(NewPerson(email="demo@example.test"), demo=True).pk})
    assert who(client) == "demo@example.test"
    set_active(admin, other, False), set_active(admin, other, True)
    assert not who(client)


@pytest.mark.parametrize("change", [{"active": False}, {"admin": False}])
def test_and_so_does_whatever_they_made_as_one(admin, person, outsider, change):
    demo = people.admit(NewPerson(email="demo@example.test"), demo=True)
    demo.set_password(PASSWORD), demo.save()
    api, signed_in = Api(tokens.create_token(NewToken(name="Kept"), actor=demo)[1]), sign_in(demo)
    links = [people.new_link(demo), people.new_link(outsider, shown_to=demo)]
    set_active(admin, person("no-admin"), False)
    assert api.get("me/")["email"] == who(signed_in) == demo.email

    admin.api.call("PATCH", f"people/{person('leaving', admin=True).pk}/", change, expect=200)
    api.get("me/", 401)
    assert (who(signed_in), who(sign_in(demo))) == (None, None)
    assert [Client().get(link).status_code for link in links] == [410, 410]
    (client := browser(admin)).post("/switch/", {"person": demo.pk})
    assert who(client) == demo.email


def test_their_holds_go_to_others_and_their_work_stays(admin, lead, author, reviewer, member, endpoint):
    write(author)
    job, second = finished(lead, [RIGHT, f"Plainly. {RIGHT}"]), member("second", "reviewer")
    queue, pair_queue = grading.draw(lead, job), pairs.draw(lead, job)
    grading.review(reviewer, queue, sum=True)
    grading.save_draft(reviewer, held := grading.take(reviewer, queue), sum=False)
    pairs.take(reviewer, pair_queue)
    pairs.take(second, pair_queue, expect=204)
    set_active(admin, reviewer, False)
    assert admin.api.get("activity/")["results"][0]["summary"].endswith("1 token and 2 holds")
    set_active(admin, author, False)
    assert Assignment.objects.get(pk=held["id"]).draft["verdicts"]
    assert grading.take(second, queue)["trajectory"]["id"] == held["trajectory"]["id"]
    pairs.take(second, pair_queue)
    assert Review.objects.get().reviewer == reviewer
    lead.api.get(f"{E}tasks/a/")
    assert browser(lead).get("/e/sums/members/").text.count("Deactivated") == 2


def test_only_an_admin_does_it_and_never_to_the_last_one(admin, outsider, person):
    set_active(outsider, outsider, False, expect=403)
    set_active(admin, other := person("other", admin=True), False)
    assert set_active(admin, admin, False, expect=409)["errors"][0]["field"] == "active"
    assert browser(admin).post(f"/people/{admin.pk}/active/", {"active": "no"}).status_code == 409
    set_active(admin, other, True)
    assert not set_active(admin, admin, False)["active"]


def test_nothing_makes_a_link_or_token_for_them(admin, outsider):
    set_active(admin, outsider, False), set_active(admin, outsider, False)
    assert logged(admin).count("person.deactivated") == 1
    assert "deactivated" in admin.api.post(f"people/{outsider.pk}/links/", expect=409)["detail"]
    assert "deactivated" in admin.api.post("people/", {"email": outsider.email}, expect=409)["detail"]
    with pytest.raises(CommandError, match="deactivated"):
        call_command("user_add", outsider.email)
