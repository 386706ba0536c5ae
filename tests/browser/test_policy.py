"""The content security policy, as Chromium enforces it."""

from playwright.sync_api import expect

from tests.support.waiting import eventually

SLIPPED_IN = """() => {
  const script = Object.assign(document.createElement("script"), { text: "document.title = 'Ran'" });
  document.body.append(script);
  document.body.insertAdjacentHTML("beforeend", '<p style="color: red">Red</p><base href="/elsewhere/">');
}"""


def test_markup_that_slips_into_a_page_does_nothing_and_is_noticed(visit, admin):
    page = visit(admin)
    page.evaluate(SLIPPED_IN)
    # Playwright passes events on only while it is asked something.
    eventually(lambda: page.title() and any("base-uri" in error for error in visit.errors))
    assert page.title() != "Ran"
    assert {error.split()[1] for error in visit.errors} == {"base-uri", "script-src-elem", "style-src-attr"}
    visit.errors.clear()


def test_the_api_reference_works_under_it(visit, admin):
    page = visit(admin)
    page.goto("/api/v1/docs/")
    tag = admin.api.get("schema/")["paths"]["/api/v1/me/"]["get"]["tags"][0]
    page.locator(f'h3[data-tag="{tag}"]').click(timeout=90_000)
    page.get_by_text("Whose token this is").click()
    page.get_by_role("button", name="Try it out").click()
    page.get_by_role("button", name="Execute").click()
    expect(page.locator(".live-responses-table")).to_contain_text(admin.email)
