"""Exported headers on an emulated Cortex-M0 and ATmega328P. scripts/embedded runs these."""

import json
import os
import re
import subprocess
from pathlib import Path

import numpy as np
import pytest
from emulators import STRICT, Firmware, call, stored_rows

LVQ = Path(os.environ["LVQ_BIN_DIR"]) / "lvq"
ROOT = Path(__file__).parents[2]
TARGETS = ["cortex-m0", "atmega328p"]
MODELS = [
    "glvq --prototypes 12",
    "glvq --minkowski 3",
    "glvq --minkowski inf",
    "grlvq",
    "gmlvq",
    "gmlvq --no-calibrate",
    "gmlvq --dissimilarity angle",
    "local-gmlvq",
    "local-gmlvq --prototypes 2 --per-class",
    "gtlvq",
    "restricted-gtlvq",
    "cbc",
    "cbc --detection cosine",
]


def lvq(*arguments):
    return subprocess.run([LVQ, *map(str, arguments)], capture_output=True, text=True, check=True).stdout


def export(folder, *options):
    return json.loads(lvq("export", folder / "m.lvq", "--out", folder / "m.h", "--name", "m", "--json", *options))


@pytest.fixture
def rows(tmp_path):
    """Writes a table of 18 numbers of very different sizes and a category. Gives some rows, and two extreme ones."""
    rng = np.random.default_rng(1)
    labels = np.arange(300) % 4
    x = (rng.normal(size=(300, 18)) + 0.6 * rng.normal(size=(4, 18))[labels] + 3) * np.logspace(-4, 6, 18)
    levels = (labels + rng.integers(0, 2, 300)) % 3
    lines = [",".join([*map(str, row), "xyz"[k], "abcd"[c]]) for row, k, c in zip(x, levels, labels, strict=True)]
    (tmp_path / "table.csv").write_text("\n".join([",".join(f"v{j}" for j in range(19)) + ",label", *lines]) + "\n")
    extreme = np.c_[3e38 * rng.choice([-1, 1], (2, 18)), [0, 1]]
    return [[f"{value:.9e}f" for value in row] for row in np.r_[np.c_[x, levels][:20], extreme]]


def for_each_row(rows, statements, before=""):
    return (
        f'#include "m.h"\n{stored_rows("rows", "float", rows)}{before}\n'
        f"static void run(void) {{ static float x[m_FEATURES]; int i; for (i = 0; i < {len(rows)}; ++i) {{\n"
        f"LOAD(x, rows[i], sizeof x);\n{{ {statements} }} }} }}\n"
    )


ASSESS = """m_assessment out; char name[m_LABEL_SIZE]; int c;
put(m_predict(x)); put(m_copy_label(m_assess(x, &out), name)[0]); put(out.prototype); put(out.unlike);
put((int32_t)(out.margin * (32768 / m_ONE)));
#if m_HAS_PROBABILITIES
for (c = 0; c < m_CLASSES; ++c) put((int32_t)(out.probabilities[c] * (32768 / m_ONE)));
#endif
(void)c;
"""
ADAPT = """static m_prototypes own; if (i == 0) m_reset(&own);
put(m_adapt(&own, x, i & 3, m_ONE >> 1)); put(own.centers[i]); put(m_predict_adapted(&own, x));"""


@pytest.mark.parametrize("precision", ["float", "int16", "int8"])
@pytest.mark.parametrize("model", MODELS)
def test_targets_compute_as_the_host(tmp_path, rows, model, precision):
    lvq("train", tmp_path / "table.csv", "--model", *model.split(), "--pull", 4, "--out", tmp_path / "m.lvq")
    adapts = precision == "int8" and "--prototypes" not in model and "cbc" not in model and "no-cal" not in model
    sizes = export(tmp_path, "--precision", precision, *["--adapt"] * adapts)
    source = for_each_row(rows, ASSESS + ADAPT * adapts)
    expected = Firmware("host", source, tmp_path).run()
    assert len(expected) >= 5 * len(rows)
    for target in TARGETS:
        firmware = Firmware(target, source, tmp_path)
        if precision == "float":
            assert np.abs(np.array(firmware.run()) - expected).max() <= 2
            continue
        assert firmware.run() == expected
        assert not re.findall(r" \w*(?:div|mod|aeabi_[fd]|2[fd]\b|[sd]f\d|[sd]fsi|si[sd]f)\w*", firmware.tool("nm"))
        # No constant is copied to RAM.
        assert firmware.sizes()[1] <= 4 * 19 + sizes.get("state_bytes", 0) + 2
    call("avr-g++", "-mmcu=atmega328p", "-std=c++11", *STRICT, "-fsyntax-only", "-xc++", "main.c", folder=tmp_path)


@pytest.mark.parametrize("precision", ["float", "int8"])
@pytest.mark.parametrize("model", ["glvq", "gmlvq --no-calibrate", "gmlvq --dissimilarity angle", "gtlvq", "cbc"])
def test_reported_sizes(tmp_path, rows, model, precision):
    lvq("train", tmp_path / "table.csv", "--model", *model.split(), "--pull", 4, "--out", tmp_path / "m.lvq")
    sizes = export(tmp_path, "--precision", precision)
    source = "#define m_PREDICT_ONLY\n" + for_each_row(rows, "put(m_predict(x));")
    symbols = Firmware("atmega328p", source, tmp_path).tool("objdump", "-t")
    assert sum(int(size, 16) for size in re.findall(r" O \.text\s+(\w+) m_", symbols)) == sizes["bytes"]
    probe = (
        "static __attribute__((noinline)) int probe(const float *x) "
        "{ static m_assessment out; return m_assess(x, &out); }"
    )
    used = Firmware("cortex-m0", for_each_row(rows, "put(probe(x)); put(stack_used());", probe), tmp_path).run()[-1]
    assert sizes["stack_bytes"] - 320 <= used <= sizes["stack_bytes"]


@pytest.mark.parametrize("cell", ["lstm", "gru"])
def test_series_step_by_step(tmp_path, cell):
    rng = np.random.default_rng(2)
    series = rng.normal(size=(30, 2, 8)) + np.linspace(0, 2, 8) * (np.arange(30) % 2)[:, None, None]
    lines = [":".join(",".join(map(str, channel)) for channel in s) + f":{i % 2}" for i, s in enumerate(series)]
    (tmp_path / "s.ts").write_text("@problemName s\n@classLabel true 0 1\n@data\n" + "\n".join(lines) + "\n")
    options = f"--model reclvq --cell {cell} --units 6 --no-bidirectional --epochs 20".split()
    lvq("train", tmp_path / "s.ts", *options, "--out", tmp_path / "m.lvq")
    export(tmp_path)
    steps = [[f"{value:.9e}f" for value in step] for s in series[:8] for step in s.T]
    source = for_each_row(
        steps, "static m_state s; if (i % 8 == 0) m_start(&s); m_feed(&s, x); if (i % 8 == 7) put(m_classify(&s));"
    )
    expected = [int(label) for label in lvq("predict", tmp_path / "m.lvq", tmp_path / "s.ts").split()[1:9]]
    for target in TARGETS:
        assert Firmware(target, source, tmp_path).run() == expected


def test_the_manuals_sketch(tmp_path):
    """With the few names of Arduino's that it uses."""
    rng = np.random.default_rng(3)
    lines = [
        f"{200 + 300 * (i % 2) + rng.normal(0, 30):.0f},{rng.normal(500, 90):.0f},{'ab'[i % 2]}" for i in range(99)
    ]
    (tmp_path / "soil.csv").write_text("\n".join(["moisture,light,label", *lines]) + "\n")
    lvq("train", tmp_path / "soil.csv", "--max-model-bytes", 2000, "--out", tmp_path / "m.lvq")
    lvq("export", tmp_path / "m.lvq", "--out", tmp_path / "soil.h", "--name", "soil", "--precision", "int8")
    arduino = """enum { A0, A1 };
static int analogRead(int) { return 495; }
static void delay(int) {}
#define F(text) text
static struct { void begin(long) {} void println(const char *text) { put(text[0]); } } Serial;
"""
    sketch = re.findall(r"^```ino\n(.*?)^```", (ROOT / "docs/embedded.md").read_text(), re.DOTALL | re.MULTILINE)[0]
    source = arduino + sketch + "static void run(void) { setup(); loop(); }"
    assert Firmware("atmega328p", source, tmp_path, ["-xc++", "-std=c++11", "-Os", *STRICT]).run() == [ord("b")]
