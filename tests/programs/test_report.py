import csv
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
        ("gmlvq", 3, {"Prototypes", "Relevances", "Relevance matrix", "Projection"}),
        ("local-gmlvq", 3, {"Local relevances", "Local projections"}),
        ("restricted-gtlvq", 2, {"Decision regions"}),
        ("grlvq", 1, {"Relevances"}),
        ("cbc", 3, {"Components and reasoning", "Detections"}),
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
