"""Reports in a real browser: no text overlaps another, or is cut off."""

import html
import json
import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest

CHROMIUM = shutil.which("chromium")
FIND_FAULTS = """<pre id="faults"></pre><script>
const faults = [];
for (const page of document.querySelectorAll("article")) {
  const fault = (kind, ...nodes) => faults.push([page.id, kind, ...nodes.map(node => node.textContent)]);
  for (const svg of page.querySelectorAll("svg")) {
    const frame = svg.getBoundingClientRect();
    const texts = [...svg.querySelectorAll("text")].map(node => [node, node.getBoundingClientRect()]);
    texts.forEach(([node, a], i) => {
      if (!node.textContent) return;
      if (a.left < frame.left - 1 || a.right > frame.right + 1 || a.top < frame.top - 1 || a.bottom > frame.bottom + 1)
        fault("cut off", node);
      for (const [other, b] of texts.slice(0, i)) {
        const across = Math.min(a.right, b.right) - Math.max(a.left, b.left);
        const down = Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top);
        if (across > 2 && down > 2) fault("overlap", node, other);
      }
    });
  }
  for (const node of page.querySelectorAll("h1, p, dt, dd, th, td, figcaption")) {
    const beyond = node.getBoundingClientRect().right > page.getBoundingClientRect().right + 1;
    if (beyond || node.scrollWidth > node.clientWidth + 1) fault("too wide", node);
  }
}
document.getElementById("faults").textContent = JSON.stringify(faults);
</script>"""
FAULTY = """<svg width="60" height="40"><text x="0" y="20">one</text><text x="5" y="22">two</text>
<text x="50" y="38">three</text></svg>"""


def faults_of(pages):
    """All pages share one style, so one start of the browser serves them."""
    parts = {name: re.split("</?body>", text) for name, text in pages.items()}
    bodies = {name: part[1] for name, part in parts.items()} | {"faulty": FAULTY}
    articles = "".join(f'<article id="{name}">{body}</article>' for name, body in bodies.items())
    Path("all.html").write_text(next(iter(parts.values()))[0] + articles + FIND_FAULTS, encoding="utf-8")
    offline = ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND"]
    flags = ["--headless", "--no-sandbox", "--disable-gpu", "--user-data-dir=profile", "--window-size=1100,800"]
    command = [CHROMIUM, *flags, *offline, "--dump-dom", Path("all.html").resolve().as_uri()]
    dom = subprocess.run(command, capture_output=True, encoding="utf-8", check=True, timeout=300).stdout
    return json.loads(html.unescape(re.search('<pre id="faults">(.*?)</pre>', dom)[1]))


def write_table(rows, columns, classes, name, unit=1.0):
    """With a category and gaps, unless it has two columns."""
    rng = np.random.default_rng(1)
    labels = np.arange(rows) % classes
    cells = ((rng.normal(size=(classes, columns))[labels] / 2 + rng.normal(size=(rows, columns))) * unit).astype(str)
    if columns > 2:
        cells[:, 1] = [name("level", level) for level in (labels + rng.integers(0, 2, rows)) % 3]
        cells[::9, 2] = ""
    lines = [["subject_id", *(name("column", j) for j in range(columns)), "label"]]
    lines += [[name("subject", i), *cells[i], name("class", labels[i])] for i in range(rows)]
    Path("t.csv").write_text("\n".join(map(",".join, lines)), encoding="utf-8")
    return ["t.csv"]


def write_series():
    steps = np.random.default_rng(1).normal(size=(24, 5, 12)).round(2) * 1000
    lines = [
        ":".join([*(",".join(map(str, channel)) for channel in x), long("class", i % 3)]) for i, x in enumerate(steps)
    ]
    names = " ".join(long("class", c) for c in range(3))
    Path("s.ts").write_text(f"@univariate false\n@classLabel true {names}\n@data\n" + "\n".join(lines))
    return ["s.ts"]


def short(kind, number):
    return f"{kind[:2]}{number}"


def long(kind, number):
    return f"WOMAN'S_{kind}_with_a_most_unwieldy_NAME_that_goes_on_and_on_{number}"


@pytest.mark.skipif(CHROMIUM is None, reason="chromium is not installed")
def test_no_text_overlaps_or_is_cut_off(lvq, make_images):
    cases = {
        "long names": (lambda: write_table(90, 8, 3, long, 1e7), "gmlvq"),
        "two classes": (lambda: write_table(90, 5, 2, long, 1e-6), "local-gmlvq"),
        "wide": (lambda: write_table(40, 300, 4, short), "glvq"),
        "a dozen classes": (lambda: write_table(120, 6, 12, long), "cbc"),
        "local dozen": (lambda: write_table(120, 4, 12, short, 1e4), "local-gmlvq"),
        "many classes": (lambda: write_table(300, 4, 60, short), "grlvq"),
        "plane": (lambda: write_table(60, 2, 3, long, 1e5), "restricted-gtlvq"),
        "images": (lambda: make_images("a", 30, 8, 1), "gtlvq"),
        "patches": (lambda: make_images("b", 30, 8, 3), "cbc --patch 3"),
        "series": (write_series, "reclvq"),
    }
    pages = {}
    for name, (write, options) in cases.items():
        data = write()
        lvq("train", *data, "--model", *options.split(), "--epochs", 3, "--out", "m.lvq")
        pages[name] = lvq("report", "m.lvq", *data, "--folds", 2, "--out", "-")
    assert faults_of(pages) == [["faulty", "overlap", "two", "one"], ["faulty", "cut off", "three"]]
