import re

import pytest

USE = """import lvq
model: lvq.GMLVQ = lvq.GMLVQ(prototypes=2, squashing="swish", random_state=0).fit([[0.0], [1.0]], [0, 1])
radius: float = lvq.certify(model, [[0.0]], [0]).radius[0] + model.predict_proba([[0.0]])[0, 0]
lvq.load("m.lvq").predict([[0.0]])
lvq.GLVQ(tangents=2)
lvq.GMLVQ(squashing="relu")
model.save(3)
"""


def test_mypy_accepts_the_stubs_and_finds_mistakes(tmp_path, monkeypatch):
    mypy = pytest.importorskip("mypy.api")
    monkeypatch.chdir(tmp_path)
    (tmp_path / "use.py").write_text(USE)
    found = mypy.run(["--strict", "--cache-dir=/dev/null", "use.py"])[0]
    assert re.findall(r"^(\S+): error", found, re.MULTILINE) == ["use.py:5", "use.py:6", "use.py:7"], found
