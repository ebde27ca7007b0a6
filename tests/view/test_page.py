"""The page, as headless Chromium runs it."""

import html
import json
import re
import subprocess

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
# Plays the user, and leaves what it saw in the document.
DRIVER = """<script>
const one = (query) => document.querySelector(query);
const all = (query) => [...document.querySelectorAll(query)].map((found) => found.textContent);
const click = (found) => found.dispatchEvent(new MouseEvent("click", { bubbles: true }));
const look = () => ({
  line: one("#code .current").id, about: all("#about a"), block: all(".graph .current text"),
  used: all("td.used"), outside: all("td.outside"), graph: all("#graphs > :not([hidden]) text"),
});
const seen = { start: look() };
document.dispatchEvent(new KeyboardEvent("keydown", { key: "n" }));
seen.next = look();
click(one("#L6"));
seen.branch = look();
click(one("#about a:last-child"));
seen.source = look();
click(one(".graph .partial"));
seen.block = look();
click(one("#functions a:last-child"));
seen.other = look();
seen.images = document.images.length;
document.body.textContent = JSON.stringify(seen);
</script>"""


def rendered(path):
    options = ["--headless", "--no-sandbox", "--disable-gpu", "--disable-background-networking"]
    profile = f"--user-data-dir={path.parent / 'profile'}"
    command = [tool("chromium"), *options, profile, "--dump-dom", path.as_uri()]
    return subprocess.run(command, capture_output=True, text=True, timeout=300, check=True).stdout


@pytest.fixture
def page(tmp_path):
    (tmp_path / "k.ll").write_text(KERNEL)
    assert genxpy("show", tmp_path / "k.ll", "--html", tmp_path / "k.html").status == 0
    return tmp_path / "k.html"


def test_the_panes_follow_the_selection_and_text_stays_text(page):
    # The page's policy would block the driver, and would also hide a failure to escape.
    text = re.sub(r'<meta http-equiv="Content-Security-Policy".*', "", page.read_text("utf-8"))
    page.write_text(text.replace("</body>", f"{DRIVER}</body>"), "utf-8")
    seen = json.loads(html.unescape(re.search(r"<body>(\{.*\})", rendered(page))[1]))
    assert seen["images"] == 0
    assert (seen["start"]["line"], seen["start"]["block"]) == ("L8", ["%wait"])
    assert (seen["next"]["used"], seen["next"]["outside"]) == (["0", "1", "2"], ["3"])
    assert seen["branch"]["about"][-1] == f'%"id{MARKUP}" is the thread\'s own id'
    assert (seen["source"]["line"], seen["block"]["line"]) == ("L4", "L8")
    assert (seen["other"]["line"], len(seen["other"]["graph"])) == ("L14", 1)


def test_the_script_runs_under_the_policy_of_the_page(page):
    assert '<div id="L8" class="p1 current">' in rendered(page)


def test_the_page_needs_no_other_file_and_no_script_to_be_read():
    out = genxpy("show", SAMPLES / "mistakes" / "read_past_end.ll", "--html", "-").out
    assert not re.search(r'src=|href="[^#]|url\([^#]|https?:', out)
    assert all(part in out for part in ("region-out-of-bounds", 'class="graph"', 'class="plot"'))
