"""Steps that several browser tests take."""

from axe_playwright_python.base import AXE_SCRIPT

WCAG = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa"]
# The package's runner is slow: it loads axe anew, and hands back every element that passed.
FAULTS = """async (rules) => {
  const {violations} = await axe.run({runOnly: rules, resultTypes: ["violations"]});
  return violations.map((fault) => [fault.id, fault.nodes[0].html]);
}"""


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def follow(page, name):
    page.get_by_role("link", name=name, exact=True).first.click()


def criterion(page, index):
    return page.locator(".criterion").nth(index)


def accessibility_faults(page):
    if not page.evaluate("'axe' in window"):
        page.evaluate(AXE_SCRIPT)
    return [(page.url, *fault) for fault in page.evaluate(FAULTS, WCAG)]
