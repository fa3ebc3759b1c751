"""Opens the app's pages, and checks them for accessibility."""

from tests.projects import REPOSITORY
from tests.servers import require

AXE = REPOSITORY / "web/node_modules/axe-core/axe.min.js"
THEMES = ("light", "dark")
# A theme changes nothing else.
_ONLY_COLOURS = {"runOnly": ["color-contrast", "link-in-text-block"]}


def visit(page, space, path=""):
    """`path` is like `runs?state=FAIL`. Returns once the page has a heading."""
    page.goto(f"/#/{space}/{path}")
    page.locator("h1, h2").first.wait_for()
    return page


def soon(page, holds):
    """For what `expect` cannot wait for: the page draws a moment after the action."""
    for _ in range(600):
        if holds():
            return
        page.wait_for_timeout(50)
    assert holds()


def serious_findings(page, themes=THEMES):
    """What axe-core calls serious or critical, in each theme."""
    require(AXE.exists(), "axe-core is not installed: run `npm ci` in web/")
    page.evaluate(f"() => {{ {AXE.read_text(encoding='utf-8')} }}")
    set_theme = "theme => { document.documentElement.dataset.theme = theme }"
    before, found = page.evaluate("document.documentElement.dataset.theme"), []
    for theme in themes:
        page.evaluate(set_theme, theme)
        options = {"resultTypes": ["violations"]} | ({} if theme == themes[0] else _ONLY_COLOURS)
        violations = page.evaluate("options => axe.run(options).then(r => r.violations)", options)
        found += [
            f"{theme}: {each['id']}: {node['html'][:200]} {node['failureSummary']}"
            for each in violations
            if each["impact"] in ("serious", "critical")
            for node in each["nodes"]
        ]
    page.evaluate(set_theme, before)
    return found
