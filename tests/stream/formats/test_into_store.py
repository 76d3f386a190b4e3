"""From a file through the whole pipeline, where the store or the model has a say in the result."""

import json
import random

import tagtide
from support.reading import saved


def test_awkward_text_commits_on_either_database(new_location, tmp_path):
    typed = ["a\ud83d #one", "b\0 #one", "", "https://t.co/x", "🎉", "zzqx"]
    lines = [json.dumps({"id": f"{number}\0", "text": text}).encode() for number, text in enumerate(typed)]
    path = saved(tmp_path, "a.jsonl", b"\n".join([*lines, b'{"\\u0000\\ud800": 1}', b"\xff\0"]))
    with tagtide.open(new_location()) as tide:
        tide.replay(path)
        assert (tide.status().posts, tide.status().rejected) == (6, 2)
        assert list(tide.counts("hashtag")) == [("one", 2)]


def test_one_tweet_from_three_formats_counts_once_until_it_is_deleted(tmp_path):
    tweet = {"id_str": "20", "text": "R&amp;D\n#lab https://t.co/x"}
    twint = "id,conversation_id,date,time,timezone,tweet\n20,20,,,,R&amp;D #lab  https://t.co/x\n"
    retweet = {"id_str": "21", "text": "RT @ana: R&amp;D #l…", "retweeted_status": tweet}
    with tagtide.open(tmp_path / "a.db") as tide:
        tide.learn([tweet, retweet])
        tide.replay(saved(tmp_path, "twint.csv", twint))
        assert list(tide.counts("hashtag")) == [("lab", 1)]
        tide.learn({"delete": {"status": {"id_str": "20"}}})
        assert list(tide.counts("hashtag")) == []


def test_neighbours_in_other_languages(tmp_path):
    topics = {
        ("fútbol", "campeón"): "partido equipo jugador estadio árbitro",
        ("cocina", "receta"): "horno cebolla aceite sartén azúcar",
        ("地震", "津波"): "震度 避難 警報 被害 揺れ",
        ("映画", "俳優"): "監督 公開 主演 劇場 作品",
        ("اقتصاد", "بورصة"): "سوق أسهم سعر تجارة بنك",
        ("طقس", "مطر"): "غيوم رياح برد عاصفة سماء",
    }
    chance = random.Random(0)
    lines = [
        f"{' '.join(chance.choices(words.split(), k=4))} #{chance.choice(tags)}\n"
        for _ in range(60)
        for tags, words in topics.items()
    ]
    with tagtide.open(tmp_path / "a.db") as tide:
        tide.replay(saved(tmp_path, "a.txt", "".join(lines)))
        assert [(tag, tide.neighbors(tag, 1)[0].hashtag) for tag, _ in topics] == list(topics)
