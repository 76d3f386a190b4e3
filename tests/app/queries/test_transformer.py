import gc
import pickle

import pytest
from river import compose, linear_model, metrics, optim

import tagtide
from support.storyline import SUBJECTS
from tagtide import TagtideError, TextFeatures


def test_it_learns_inside_a_river_pipeline(tmp_path, records):
    step = TextFeatures(tmp_path / "tagtide.db", on="body", refresh_every=150)
    model = compose.Pipeline(step, linear_model.LogisticRegression(optim.SGD(1.0)))
    score = metrics.BalancedAccuracy()
    for place, record in enumerate(records[:400]):
        text = record["text"] if place < 300 else record["text"].partition("#")[0]
        about_food = text.split()[0] in SUBJECTS["food"][1].split()
        if place >= 300:
            score.update(about_food, model.predict_one({"body": text}))
        model.learn_one({"body": text}, about_food)
    assert score.get() > 0.9
    features = step.transform_one("comets and a galaxy #Wow")
    assert features["#wow"] == 1 and features["#nasa"] > 0.05
    assert any(name.startswith("concept:") for name in features)
    assert pickle.loads(pickle.dumps(step)).transform_one("a comet") == step.clone().transform_one("a comet")
    with pytest.raises(TagtideError, match="'body'"):
        step.learn_one({"text": "elsewhere"})


def test_the_last_texts_are_not_lost(tmp_path):
    step = TextFeatures(tmp_path / "tagtide.db")
    step.learn_one("one #jazz")
    step.close()
    step.learn_one("two #jazz")
    del step
    gc.collect()
    with tagtide.open(tmp_path / "tagtide.db") as tide:
        assert tide.status().posts == 2
