import re

import pytest

from guard3d import CLASSIC, STEALTH
from guard3d.mind import FACTS
from tests.manual import BLOCK
from tests.windows import ROOT, need_opengl, run_python

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def read(name):
    return (ROOT / "docs" / name).read_text(encoding="utf-8")


@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if re.search(r"^(```python|guard3d )", read(page), re.M)],
    ids=lambda page: page.name,
)
def test_every_snippet_runs(page, tmp_path):
    code = "".join(block[2] for block in BLOCK.findall(read(page)))
    if re.search(r"Ursina\(|ShowBase\(|guard3d (re)?play", code):
        need_opengl()
    run_python("-m", "tests.manual", page, cwd=tmp_path)


@each_page
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!http|#)([^)#]+)", read(page))
    assert [link for link in links if not (page.parent / link).exists()] == []


def test_the_readme_lists_every_page():
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in read(PAGES[0])] == []


@pytest.mark.parametrize(("brain", "page"), [(CLASSIC, "guards.md"), (STEALTH, "stealth.md")])
def test_state_diagrams_show_the_brains_own_arrows(brain, page):
    drawn = set(re.findall(r"^ +(\w+) --> (\w+)", read(page), re.M))
    assert drawn == {(rule.source, rule.to) for rule in brain.rules}


def test_every_fact_is_explained():
    assert [
        name for name, meaning in FACTS.items() if f"| `{name}` | {meaning} |" not in read("your-states.md")
    ] == []
