"""The page, in headless Chromium, with real keys and clicks."""

import cProfile
import json
import re
import shutil

import pytest

from tests.support.cli import genxpy
from tests.support.places import SAMPLES, tool

MARKUP = "</script><img src=x onerror=document.title='ran'>"
KERNEL = f"""; {MARKUP}
define spir_kernel void @"k{MARKUP}"(<16 x i32> %v) {{
"entry{MARKUP}":
  %"id{MARKUP}" = call i32 @llvm.genx.get.hwid()
  %first = icmp eq i32 %"id{MARKUP}", 0
  br i1 %first, label %wait, label %done
wait:
  call void @llvm.genx.barrier()
  br label %done
done:
  %tail = call <4 x i32> @llvm.genx.rdregioni.v4i32.v16i32.i16(<16 x i32> %v, i32 0, i32 4, i32 1, i16 52, i32 0)
  ret void
}}
define void @other() {{
  ret void
}}
declare i32 @llvm.genx.get.hwid()
declare void @llvm.genx.barrier()
declare <4 x i32> @llvm.genx.rdregioni.v4i32.v16i32.i16(<16 x i32>, i32, i32, i32, i16, i32)
"""  # noqa: E501
READ = "call <4 x i32> @llvm.genx.rdregioni.v4i32.v1024i32.i16"
NAMES = f"""define <4 x i32> @f(<1024 x i32> %tile, <8 x i32> %small) {{
  %v = add <8 x i32> %small, %small
  %a = {READ}(<1024 x i32> %tile, i32 0, i32 4, i32 1, i16 4088, i32 0)
  %b = mul <8 x i32> %v, %small
{"".join(f"  %filler{n} = add i32 0, {n}{chr(10)}" for n in range(300))}\
  %a.1 = {READ}(<1024 x i32> %tile, i32 0, i32 4, i32 1, i16 4088, i32 0)
  %needle = sub <8 x i32> %b, %v
  ret <4 x i32> %a.1
}}
define i32 @g(i32 %v) {{
  ret i32 %v
}}
declare <4 x i32> @llvm.genx.rdregioni.v4i32.v1024i32.i16(<1024 x i32>, i32, i32, i32, i16, i32)
"""


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    chromium = shutil.which(tool("chromium"))
    with sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=chromium)


@pytest.fixture
def show(browser, tmp_path, monkeypatch):
    """Opens the page of some text or of these arguments. A script's error fails the test."""
    monkeypatch.chdir(tmp_path)
    page, errors = browser.new_page(viewport={"width": 1400, "height": 800}), []
    page.on("pageerror", lambda error: errors.append(error))

    def open_page(*arguments, text=None):
        if text:
            (tmp_path / "k.ll").write_text(text)
        assert genxpy("show", *(arguments or ["k.ll"]), "--html", "k.html").status == 0
        page.goto((tmp_path / "k.html").as_uri())
        return page

    yield open_page
    page.close()
    assert errors == []


def after(page, *keys):
    """The selected row, which the address must name."""
    for key in keys:
        page.keyboard.press(key)
    anchor = page.evaluate("location.hash.slice(1)")
    assert "current" in page.locator(f'[id="{anchor}"]').get_attribute("class")
    return anchor


def texts(page, query):
    return page.locator(query).all_text_contents()


def highlighted(page, kind):
    row = "range => range.startContainer.parentNode.parentNode.id"
    return page.evaluate(f"[...CSS.highlights.get('{kind}') ?? []].map({row})")


def expect_in_sight(page, query):
    from playwright.sync_api import expect

    expect(page.locator(query).first).to_be_in_viewport(ratio=0.99)


def test_the_panes_follow_the_selection_and_text_stays_text(show):
    page = show(text=KERNEL)
    assert (after(page), texts(page, ".graph .current text")) == ("L8", ["%wait"])
    assert after(page, "n") == "L11"
    assert (texts(page, "td.used"), texts(page, "td.outside")) == (["0", "1", "2"], ["3"])
    page.click("#L6")
    assert texts(page, "#about > a")[-1] == f'%"id{MARKUP}" is the thread\'s own id'
    page.click("#about > a:last-child")
    assert after(page) == "L4"
    page.click(".graph .partial")
    assert after(page) == "L8"
    page.click("#functions a:last-child")
    assert (after(page), len(texts(page, "#graphs > :not([hidden]) text"))) == ("L14", 1)
    page.go_back()
    assert after(page) == "L8" and page.locator("img").count() == 0


def test_live_values_are_listed_largest_first_and_lead_to_their_definitions(show):
    page = show(text=NAMES)
    page.click("#L4 i")
    assert texts(page, "#live th") == ["4,096", "32", "32"]
    assert texts(page, "#live a") == ["%tile", "%v", "%b"]
    page.click("#live a >> text=%v")
    assert after(page) == "L2"


def test_a_name_leads_to_its_uses_and_back_within_its_own_function(show):
    page = show(text=NAMES)
    page.click("#L2 i")
    assert [after(page, "u") for _ in range(3)] == ["L4", "L306", "L4"]
    assert after(page, "Shift+U") == "L306"
    expect_in_sight(page, "#L310")
    assert "L306" in highlighted(page, "same") and "L310" not in highlighted(page, "same")
    assert after(page, "d") == "L2"


def test_a_finding_steps_through_its_repeats_with_its_advice_and_lanes_in_sight(show):
    page = show(text=NAMES)
    assert [after(page), after(page, "a"), after(page, "a")] == ["L3", "L305", "L3"]
    expect_in_sight(page, "#L3 + aside")
    expect_in_sight(page, "td.outside")


def test_the_next_finding_is_a_note_if_there_is_nothing_else(show):
    page = show(SAMPLES / "costly" / "window_sum_in_64_bits.ll")
    assert len({after(page, "n"), after(page, "n")}) == 2
    expect_in_sight(page, "#code .current + aside")


def test_its_own_search_steps_through_the_matches(show):
    page = show(text=NAMES)
    page.keyboard.type("/FILLER29")
    assert after(page) == "L34" and page.locator("#matches").text_content() == "1 of 11"
    assert [after(page, "Enter"), after(page, "Escape", "f"), after(page, "j")] == [
        "L295", "L296", "L297",
    ]  # fmt: skip


def test_a_match_of_the_browser_keeps_its_highlight_and_the_keys_go_on_from_it(show):
    page = show(text=NAMES)
    assert page.evaluate("window.find('%needle')")
    page.locator("#L306").scroll_into_view_if_needed()
    page.wait_for_function(
        "() => [...CSS.highlights.get('local')].some(r => r.startContainer.data.includes('needle'))"
    )
    assert page.evaluate("String(getSelection())") == "%needle"
    assert after(page, "k") == "L305"
    page.evaluate("window.find('%needle')")
    page.click("#L306 code", position={"x": 40, "y": 8})
    assert after(page) == "L306"


def test_source_and_ir_are_linked_both_ways_and_debug_records_fold(show, tmp_path):
    source = (SAMPLES / "esimd" / "vector_add.cpp").read_text()
    (tmp_path / "vector_add.cpp").write_text(f"{source}// {MARKUP}")
    page = show(SAMPLES / "esimd" / "vector_add_g.ll")
    page.click('[id="S0.11"]')
    assert after(page) == "S0.11" and "store " in texts(page, "#code .current")[0]
    assert int(texts(page, '[id="S0.11"] u')[0]) > 0
    page.click("#code div:has-text('= fadd'), #code div:has-text('= add <')")
    assert "+" in texts(page, "#sources .current")[0]
    assert not any("#dbg_" in texts(page, f"#{after(page, 'k')}")[0] for _ in range(6))
    record = page.locator("#code div.debug").first
    assert not record.is_visible()
    page.check("#unfolded")
    assert record.is_visible() and page.locator("img").count() == 0


@pytest.mark.parametrize("with_module", [False, True])
def test_a_report_of_exec_is_shown_at_its_lines(show, tmp_path, with_module):
    shutil.copy(SAMPLES / "esimd" / "vector_add.cpp", tmp_path)
    finding = {
        "rule": "global-race", "severity": "error", "file": "app[IR]", "line": 900, "column": 3,
        "function": "k", "message": MARKUP, "notes": ["the read is at vector_add.cpp:9"],
        "count": 2, "source": {"file": str(tmp_path / "vector_add.cpp"), "line": 11, "column": 5},
    }  # fmt: skip
    (tmp_path / "r.json").write_text(json.dumps({"version": 1, "findings": [finding]}))
    module = [SAMPLES / "esimd" / "vector_add_g.ll", "--report"] * with_module
    page = show(*module, "r.json")
    assert page.locator("#sources .current").get_attribute("id") == "S0.11"
    expect_in_sight(page, "#code aside.error" if with_module else "#sources aside.error")
    page.click("aside a >> text=vector_add.cpp:9")
    assert after(page) == "S0.9" and page.locator("img").count() == 0


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"version": 1,\n "findings": [}', "r.json:2:15: error"),
        ('{"version": 1, "findings": [\n{"severity": "note", "message": 3}]}', "2:33: error: find"),
        ('{"runs": []}', "no report in genxpy's JSON"),
        ('{"version": 1, "findings": [{"severity": "<b>"}]}', "finding 1 of the report"),
    ],
)
def test_a_bad_report_is_refused(tmp_path, text, message):
    (tmp_path / "r.json").write_text(text)
    done = genxpy("show", tmp_path / "r.json", "--html", "-")
    assert done.status == 2 and message in done.err


def test_a_function_that_only_some_threads_call_is_drawn_so(show):
    page = show(SAMPLES / "mistakes" / "barrier_in_callee.ll")
    assert "only some threads" in texts(page, ".graph .current title")[0]


def test_no_two_panes_overlap_in_a_narrow_window(show):
    page = show(SAMPLES / "esimd" / "vector_add_g.ll")
    page.set_viewport_size({"width": 760, "height": 800})
    page.click('[id="S0.11"]')
    panes = ["nav", "#code", "#about", "#live", "#source", "#flow", "footer"]
    boxes = [page.locator(pane).bounding_box() for pane in panes]

    def apart(a, b, start, size):
        return a[start] + a[size] <= b[start] + 1 or b[start] + b[size] <= a[start] + 1

    for n, a in enumerate(boxes):
        assert a["x"] + a["width"] <= 761 and a["width"] > 150
        assert all(apart(a, b, "x", "width") or apart(a, b, "y", "height") for b in boxes[:n])


def test_the_page_needs_no_other_file_and_no_script_to_be_read():
    out = genxpy("show", SAMPLES / "mistakes" / "read_past_end.ll", "--html", "-").out
    assert not re.search(r'src=|href="[^#]|url\([^#]|https?:', out)
    assert all(part in out for part in ("region-out-of-bounds", 'class="graph"', 'class="plot"'))


def test_the_work_grows_in_step_with_the_number_of_functions(tmp_path):
    def calls(count):
        text = "".join(f"define spir_kernel void @k{n}() {{\n ret void\n}}\n" for n in range(count))
        (tmp_path / "k.ll").write_text(text)
        with cProfile.Profile() as profile:
            genxpy("show", tmp_path / "k.ll", "--html", "-")
        return sum(entry.callcount for entry in profile.getstats())

    calls(1)  # the imports
    assert calls(400) < 11 * calls(40)
