"""The graph's picture."""

from tests.support.browser import PHONE, check_every_look

# For each line: its middle, and whether its arrowhead points away from the centre.
_CHORDS = """all => all.map(chord => {
    const line = chord.querySelector("path"), middle = line.getPointAtLength(line.getTotalLength() / 2);
    const m = chord.querySelector("polygon").transform.baseVal.consolidate().matrix;
    return [chord.textContent, middle.x, middle.y, m.a * m.e + m.b * m.f > 0];
})"""
_SMALLEST_TEXT = (
    "all => Math.min(...all.map(t => parseFloat(getComputedStyle(t).fontSize) * t.getScreenCTM().a))"
)


def test_each_relation_has_its_own_line_and_direction_and_a_phone_can_read_it(owner, open_page):
    hub = owner.note("Tea")
    other = owner.agent("remember", kind="information", domain="Home Lab", title="Kettle", body="Steel.")[
        "noteId"
    ]
    for source, relation, target in (
        (hub, "supports", other),
        (hub, "relatesTo", owner.note("Cups")),
        (hub, "extends", other),
        (other, "causes", hub),
    ):
        owner.agent("connect", fromNoteId=source, relation=relation, toNoteId=target)
    page = owner.open(open_page(), f"/graph?around={hub}")
    chords = {
        name: (complex(x, y), outward)
        for name, x, y, outward in page.locator(".titled .chord").evaluate_all(_CHORDS)
    }
    assert [chords[name][1] for name in ("supports", "extends", "causes")] == [True, True, False]
    assert all(
        abs(chords[a][0] - chords[b][0]) > 15
        for a, b in (("supports", "extends"), ("supports", "causes"), ("extends", "causes"))
    )
    legend = page.get_by_role("list", name="Legend").inner_text()
    assert all(words in legend for words in ("Home Lab", "Master (facts about me)", "relates to"))
    check_every_look(page, "graph")
    page.set_viewport_size(PHONE)
    assert 12 <= page.locator("svg text:visible").evaluate_all(_SMALLEST_TEXT) < 20
