from collections import Counter

import pytest

from benchmarks import logseq, vaults
from tests.brain.importers.test_import import folder, losses

ID = "60ab4582-5a6e-4f3a-84a2-71ae056455a0"
CONFIG = (
    '{:file/name-format :triple-lowbar\n ;; :journal/page-title-format "yyyy"\n :macros {"hi" "Hi $2, $1"}}'
)


@pytest.fixture
def graph(brain, imported, tmp_path):
    def load(files, config=CONFIG):
        report = imported(brain, folder(tmp_path, {"logseq/config.edn": config} | files))
        assert (report.format, losses(report)) == ("logseq", [])
        return report

    return load


def leads_to(brain, source, target):
    return target.id in str(brain.read(noteId=source.id))


MARKDOWN = [
    ("## Usage\n\t- First\n\t\t- Nested\n\t- Second", "## Usage\n\n- First\n  - Nested\n- Second"),
    ("## A\n\t* b\n\t\t+ c[0](x + 1)", "## A\n\n- b\n  - c[0](x + 1)"),
    ("- ## A\n\t- x\n- ## B\n  more\n\t- y", "## A\n\n- x\n\n## B\n\nmore\n\n- y"),
    ("- a\n  collapsed:: true\n  qty:: 2\n\t-\n\t- b\n-", "- a\n  qty:: 2\n  - b"),
    ("- a\n\t- ```py\n\t  - x\n\t    y:: 1\n\t  ```\n- b", "- a\n  - ```py\n    - x\n      y:: 1\n    ```\n- b"),
    ("- ```\n  open\n- next", "- ```\n  open\n  ```\n- next"),
    ("- #+BEGIN_SRC js\n  [[a]]\n  #+END_SRC", "- ```js\n  [[a]]\n  ```"),
    ("- #+BEGIN_TIP\n  Soak\n  #+END_TIP\n  After", "- > [!tip]\n  > Soak\n\n  After"),
    ("- a\n  logseq.order-list-type:: number\n- b\n  logseq.order-list-type:: number", "1. a\n2. b"),
    ("- TODO [#A] Pay\n  DEADLINE: <2027-03-01 Mon 9:30 .+2w>\n- DONE Ask",
     "- [ ] Pay ⏰ 9:30 ⏫ 🔁 every 2 weeks when done 📅 2027-03-01\n- [x] Ask"),
    ("- {{hi Ana, Bo}} ^^x^^ {{cloze y}} `{{hi}}`", "- Hi Bo, Ana <mark>x</mark> y `{{hi}}`"),
    ("- {{video https://example.com/v}} {{query [[a]]}}", "- <https://example.com/v> `{{query [[a]]}}`"),
    ('- <div style="height: 0"><iframe src="https://example.com/v" allowfullscreen></iframe></div>',
     "- <https://example.com/v>"),
    ("Intro\n\n- a\n\nAfter\n\n```\n- b\n```", "Intro\n\n- a\n\nAfter\n\n```\n- b\n```"),
]  # fmt: skip
ORG = [
    ("** A *b* /c/ ~d~ 2*3*4 a/b/c :x:\n   more\n*** TODO e", "- A **b** *c* `d` 2*3*4 a/b/c #x\n  more\n  - [ ] e"),
    ("* [[https://example.com/a_b_][x]] [[Far][y]]", "- [x](https://example.com/a_b_) [[Far|y]]"),
    ("* a\n:PROPERTIES:\n:qty: 2\n:END:\n#+begin_src sh\n,* x\n#+end_src", "- a\n  qty:: 2\n\n  ```sh\n  * x\n  ```"),
    ("| a | b |\n|---+---|\n| 1 | 2 |", "| a | b |\n|---|---|\n| 1 | 2 |"),
]  # fmt: skip


@pytest.mark.parametrize(("suffix", "cases"), [("md", MARKDOWN), ("org", ORG)])
def test_outlines(brain, graph, titled, suffix, cases):
    graph({f"pages/P{at}.{suffix}": text for at, (text, _) in enumerate(cases)})
    assert [brain.content(titled(brain, f"P{at}").id) for at in range(len(cases))] == [
        each for _, each in cases
    ]


def test_names_properties_and_links(brain, graph, titled):
    graph(
        {
            "pages/a___b.md": "alias:: bee, [[x, y]]\ntags:: [[Why?]], big cats\nrating:: 7\nby:: [[C#]]\n\n- x",
            "pages/Why%3F.md": "- private:: true\n- y",
            "pages/file.org": "#+TITLE: C#\n#+ALIAS: sharp\n* z",
            "pages/Links.md": "- [[a/b]] [[bee]] [it]([[Why?]]) [[C#]] #[[two words]]",
            "logseq/bak/pages/Links/2021.md": "- old",
            "logseq/version-files/base/pages/Links.md": "- old",
        }
    )
    page, why, sharp, links = (titled(brain, title) for title in ("a/b", "Why?", "C#", "Links"))
    assert page.values("alias") == ["bee", "x, y"] and page.label("rating") == "7" and why.has("private")
    assert page.values("topic") == ["a", "why", "big-cats"] and brain.content(page.id) == "- x"
    assert all(leads_to(brain, links, each) for each in (page, why, sharp))
    assert "two-words" in links.values("topic") and not brain.recall(query="old")["results"]


@pytest.mark.parametrize(
    ("config", "file", "title"),
    [
        (CONFIG, "journals/2021_07_02.md", "Jul 2nd, 2021"),
        ('{:journal/page-title-format "EEEE, dd.MM.yyyy" :journal/file-name-format "dd-MM-yyyy"\n'
         ':journals-directory "days"}', "days/02-07-2021.org", "Friday, 02.07.2021"),
    ],
)  # fmt: skip
def test_journal_days(brain, graph, titled, config, file, title):
    graph({file: "day", "pages/A.md": f"- [[{title}]]", "pages/B.md": "- [[2021-07-02]]"}, config)
    day = titled(brain, title)
    assert day.label("created") == "2021-07-02"
    for name in "AB":
        assert leads_to(brain, titled(brain, name), day)


def test_references_assets_and_what_is_reported(brain, graph, titled):
    missing = ID.replace("6", "7")
    report = graph(
        {
            "pages/A.md": f"- Sow **in** [[May]]\n  id:: {ID}\n- b\n  id:: {ID[:-1]}f",
            "pages/deep/B.md": f"- (({ID})) {{{{embed (({ID}))}}}} (({missing}))\n"
            "- ![bed](../assets/my bed.png){:height 1, :width 40}",
            "pages/C.org": "* x[fn:1]",
            "pages/D.md": "".join(f"{'  ' * depth}- d{depth}\n" for depth in range(1500)),
            "assets/my bed.png": b"png",
            "whiteboards/W.edn": "{}",
        }
    )
    first, second = titled(brain, "A"), titled(brain, "B")
    assert brain.content(first.id) == "- Sow **in** [[May]] ^056455a0\n- b"
    assert "Sow in May" in brain.content(second.id) and missing in brain.content(second.id)
    assert [each.title for each in second.attachments] == ["my bed.png"]
    assert "d1499" in titled(brain, "D").content
    said = {each.file: each.cause for each in reversed(report.problems)}
    assert (
        missing in said["pages/deep/B.md"] and "[fn:" in said["pages/C.org"] and "deep" in said["pages/D.md"]
    )
    assert "whiteboard" in said["whiteboards/W.edn"] and "id (1)" in said["logseq/config.edn"]


def test_a_graph_comes_back_whole_and_the_comparison_would_notice_if_not(tmp_path):
    files = {
        "logseq/config.edn": CONFIG,
        "pages/a___b.md": f"rating:: 7\n\n## Use\n\t- Sow early\n\t  id:: {ID}\n\t  qty:: 2\n\t\t- [[B]]",
        "pages/B.org": f"* {{{{embed (({ID}))}}}}\n** [[https://example.com/x][site]] [[../assets/p.png]]",
        "journals/2021_07_02.md": "- ![p](../assets/p.png){:height 1, :width 40}",
        "assets/p.png": "png",
    }
    graph = folder(tmp_path, files)
    exported, report = vaults.round_trip(graph, tmp_path)

    def lost():
        return {each.kind for each in logseq.compare(graph, exported, Counter(), report)} - {"path"}

    assert lost() == set() and "rating: 7\n" in (exported / "pages/a___b.md").read_text()
    for path, old, new, kind in [
        ("pages/a___b.md", "early", "", "text"),
        ("pages/a___b.md", "\n- Sow", "\n    - Sow", "text"),
        ("pages/a___b.md", "rating: 7", "grade: 7", "property"),
        ("pages/a___b.md", "[[B]]", "B", "link"),
        ("pages/a___b.md", "^056455a0", "", "link"),
        ("pages/B.md", "![[", "[[", "embed"),
        ("journals/2021_07_02.md", "../assets/", "assets-", "embed"),
    ]:
        text = (exported / path).read_text()
        (exported / path).write_text(text.replace(old, new))
        assert kind in lost(), old
        (exported / path).write_text(text)
