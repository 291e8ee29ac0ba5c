import csv
import re
import xml.etree.ElementTree as ET
from pathlib import Path

import numpy as np
import pytest

NAMES = ["<script>alert(1)</script>", "\"q\" & 'r'", "日本語 עברית ]]>"]
COMMON = {"Confusion matrix", "ROC curves", "Margins", "Accuracy and rejection", "Learning curves"}


def report(lvq, data, *options):
    """The page's headings and all its text, once it has proved well-formed and self-contained."""
    lvq("train", *data, *options, "--epochs", 3, "--out", "m.lvq")
    lvq("report", "m.lvq", *data, "--out", "page.html")
    page = ET.parse("page.html").getroot()
    for element in page.iter():
        assert not element.tag.endswith("script")
        assert element.get("href", "data:image/png").startswith("data:image/png")
        assert not any(value.count("nan") for key, value in element.items() if key in ("x", "y", "cx", "points"))
    assert all(figure.find("figcaption").text for figure in page.iter("figure"))
    titles = {heading.text for heading in page.iter("h3")}
    assert titles >= COMMON
    return titles, set(page.itertext())


@pytest.mark.parametrize(
    ("model", "features", "pictures"),
    [
        ("gmlvq", 3, {"Calibration", "Prototypes", "Their values", "Relevances", "Relevance matrix", "Projection"}),
        ("local-gmlvq", 3, {"Local relevances", "Local projections"}),
        ("restricted-gtlvq", 2, {"Decision regions"}),
        ("grlvq", 1, {"Relevances"}),
        ("cbc", 3, {"Relevances", "Projection", "Components and reasoning", "Detections"}),
        ("reclvq", 3, {"Prototypes", "Latent space"}),
    ],
)
def test_tables_with_markup_in_their_names(lvq, model, features, pictures):
    values = np.random.default_rng(1).normal(size=(30, features))
    with Path("t.csv").open("w", newline="", encoding="utf-8") as file:
        header = [f"f{name}" for name in NAMES[:features]] + ["label"]
        csv.writer(file).writerows([header] + [[*(row + i % 3), NAMES[i % 3]] for i, row in enumerate(values)])
    titles, texts = report(lvq, ["t.csv"], "--model", model)
    assert titles >= pictures
    assert texts >= set(NAMES)


@pytest.mark.parametrize(
    ("options", "channels", "pictures"),
    [
        ("gtlvq", 1, {"Points of the set-prototypes", "Best approximations", "Certified accuracy"}),
        ("gmlvq", 3, {"Prototypes", "Relevances", "Projection"}),
        ("cbc --patch 3 --pool 2", 3, {"Detections", "What each class looks for", "Agreement and disagreement"}),
        ("reclvq", 1, {"Prototypes", "Latent space"}),
    ],
)
def test_images(lvq, make_images, options, channels, pictures):
    assert report(lvq, make_images("train", 20, 8, channels), "--model", *options.split())[0] >= pictures


def write_noise(copies, subjects=False):
    """Labels at random. A subject's rows differ a little, and `ward` tells whose they are."""
    rng = np.random.default_rng(2)
    rows = [["name", *(f"m{j}" for j in range(30)), "label"] + ["ward"] * subjects]
    for i, values in enumerate(rng.normal(size=(60, 30))):
        for copy in range(copies):
            cells = (values + subjects * rng.normal(size=30) / 20).round(3)
            rows.append([f"row{i}x{copy}", *cells, "ab"[i % 2]] + [f"w{i}"] * subjects)
    with Path("t.csv").open("w", newline="") as file:
        csv.writer(file).writerows(rows)


def accuracy_of(page):
    found = re.search("<dt>Accuracy</dt><dd>([0-9.]+) %", page)
    return found and float(found[1])


@pytest.mark.parametrize("options", [[], ["--model", "local-gmlvq", "--pull", 0, "--group", "ward"]])
def test_training_data_are_cross_validated(lvq, options):
    write_noise(3, subjects="--group" in options)
    lvq("train", "t.csv", *options, "--epochs", 30, "--out", "m.lvq")
    page = lvq("report", "m.lvq", "t.csv", "--out", "-")
    figures = lvq.json("cross-validate", "t.csv", *options, "--epochs", 30)
    assert accuracy_of(page) == pytest.approx(100 * figures["accuracy"], abs=0.06)
    assert accuracy_of(page) < 68
    assert page.index("training data") < page.index("<h2>")
    assert "may be noise" in page
    assert re.search("<td>row[0-9]+x[0-9]</td>", page)
    headings = " ".join(re.findall("<h2>(.*?)</h2>", page))
    assert re.match("How good.*probabilities.*rely on.*prototype.*fail", headings)


def test_no_headline_without_time_for_folds(lvq):
    write_noise(1)
    lvq("train", "t.csv", "--epochs", 5, "--out", "m.lvq")
    page = lvq("report", "m.lvq", "t.csv", "--seconds", 0, "--out", "-")
    assert accuracy_of(page) is None
    assert "--folds" in page
    assert "Confusion matrix" not in page
    assert accuracy_of(lvq("report", "m.lvq", "t.csv", "--seconds", 0, "--folds", 3, "--out", "-"))


@pytest.mark.parametrize("spectrum", [False, True])
def test_a_wide_table_shows_its_markers_by_name(lvq, spectrum):
    values = np.random.default_rng(1).normal(size=(40, 300))
    values = values.cumsum(axis=1) / 10 if spectrum else values
    values[::2, 217] += 6
    with Path("t.csv").open("w", newline="") as file:
        header = [f"gene{j}" for j in range(300)] + ["label"]
        csv.writer(file).writerows([header] + [[*row, "ab"[i % 2]] for i, row in enumerate(values)])
    _, texts = report(lvq, ["t.csv"], "--model", "gmlvq")
    assert "gene217" in texts
    assert ("feature" in texts) == spectrum
