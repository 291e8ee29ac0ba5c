import _thread
import signal
import threading
from concurrent.futures import ThreadPoolExecutor

import lvq
import pytest


@pytest.mark.parametrize(
    "call", [lvq.Classifier.fit, lvq.Classifier.partial_fit, lvq.cross_validate], ids=lambda call: call.__name__
)
def test_ctrl_c_stops_training_and_leaves_the_model_as_it_was(blobs, call):
    model = lvq.GMLVQ().fit(*blobs)
    before = model.predict_proba(blobs[0])
    model.set_params(epochs=10**9, pull=0, calibrate=False)
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a job in the background starts without it
    threading.Timer(0.2, _thread.interrupt_main).start()  # it needs the GIL to fire
    with pytest.raises(KeyboardInterrupt):
        call(model, *blobs)
    assert (model.predict_proba(blobs[0]) == before).all()


def test_progress_is_shown_only_when_asked_for(blobs, capsys):
    lvq.GLVQ().fit(*blobs)
    assert capsys.readouterr() == ("", "")
    model = lvq.GLVQ(verbose=True, epochs=3, pull=0, calibrate=False).fit(*blobs)
    assert "epoch 1/3" in capsys.readouterr().err
    assert len(model.history_["loss"]) == 3


def test_threads_share_a_model_that_learns(blobs):
    X, y = blobs
    model = lvq.GMLVQ().fit(X, y)
    with ThreadPoolExecutor(4) as pool:
        scores = pool.map(lambda i: (model if i % 3 else model.partial_fit(X, y)).score(X, y), range(200))
        assert min(scores) > 0.9


def test_divergence_leaves_the_model_as_it_was(blobs):
    model = lvq.GLVQ().fit(*blobs)
    before = model.prototypes_
    with pytest.raises(lvq.DivergenceError, match="`rate`"):
        model.set_params(rate=1e30).fit(*blobs)
    assert (model.prototypes_ == before).all()
