import gzip
import io
import json
import threading
import zipfile
from dataclasses import replace
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pyarrow
import pytest
from pyarrow import parquet

from tagtide.batch.datasets import download
from tagtide.batch.datasets.catalogue import DATASETS, dataset_named
from tagtide.batch.datasets.download import fetch, is_intact
from tagtide.model.errors import TagtideError

ID, TIME = "1000000000000000000", "2018-05-25T13:05:53Z"


def as_parquet(rows):
    file = io.BytesIO()
    parquet.write_table(pyarrow.Table.from_pylist(rows), file)
    return file.getvalue()


# For each dataset, files in its repository's layout and the records that they hold.
SAMPLES = {
    "congress": (
        {
            "data/ A.csv": b"id|user|created_at|text\n"
            b'2|9|Tue Apr 16 10:00:00 +0000 2019|"two\n#lines"\n3|9|Mon Apr 15 11:00:00 +0000 2019|no. #1\n',
            "data/B.csv": b"id|user|created_at|text\n"
            b"1|8|Mon Apr 15 10:00:00 +0000 2019|Q&amp;A #farm\n2|9|Tue Apr 16 10:00:00 +0000 2019|#again\n",
            "old/data/C.csv": b"not for us",
        },
        [
            {"id": "1", "created_at": "2019-04-15T10:00:00Z", "text": "Q&amp;A #farm"},
            {"id": "2", "created_at": "2019-04-16T10:00:00Z", "text": "two\n#lines"},
        ],
    ),
    "seven_topics": (
        {"data/api_tesla.parquet": as_parquet([{"id": ID, "text": "@ann mail a@b.org #tesla"}])},
        [{"id": ID, "created_at": TIME, "text": "@user mail a@b.org #tesla", "label": "tesla"}],
    ),
    "crisislex_t26": (
        {
            "data/CrisisLexT26/Flood/Flood-tweets_labeled.csv": (
                b"A, B, C, D, E\n" + f'"{ID}","wet, @ann",x,y,Related\n'.encode()
            )
        },
        [
            {
                "id": ID,
                "created_at": TIME,
                "text": "wet, @user",
                "label": "Flood",
                "informativeness": "Related",
            }
        ],
    ),
    "trec": (
        {"data/raw/TREC.train": b"LOC:city Where is Troms\xf8 ?\n", "data/raw/TREC.test": b"HUM:ind Who ?\n"},
        [
            {"id": "trec-train-0", "text": "Where is Tromsø ?", "label": "LOC"},
            {"id": "trec-test-0", "text": "Who ?", "label": "HUM"},
        ],
    ),
    "news_titles": (
        {"data/ag_news_csv/test.csv": b'"3","Shares rise","They rose."\n'},
        [{"id": "ag-0", "text": "Shares rise", "label": "Business"}],
    ),
    "wiki_first": (
        {
            "data/dbpedia/test.csv": b'"5","St. Anne is a village. It is small."\n',
            "data/dbpedia/val.csv": b"",
        },
        [{"id": "dbp-test-0", "text": "St. Anne is a village.", "label": "Village"}],
    ),
    "tweet_topics": (
        {
            "data/tweets.json": json.dumps(
                [{"id": int(ID), "text": "Goal", "label": 4, "label_name": "sport"}]
            ).encode()
        },
        [{"id": ID, "created_at": TIME, "text": "Goal", "label": "sport"}],
    ),
}


@pytest.fixture
def mirror(tmp_path):
    """The address of a server of `tmp_path / "site"`."""
    server = ThreadingHTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path / "site")
    )
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    yield f"http://127.0.0.1:{server.server_port}"
    server.shutdown()
    server.server_close()


def publish(tmp_path, name, changed=None):
    """Lays the sample out as GitHub would. Gives a dataset that expects it, and the folder of its files."""
    dataset, (files, rows) = dataset_named(name), SAMPLES[name]
    repository = tmp_path / "site" / dataset.repository
    (repository / "archive").mkdir(parents=True)
    with zipfile.ZipFile(repository / "archive" / f"{dataset.commit}.zip", "w") as archive:
        for path, content in (files | (changed or {})).items():
            archive.writestr(f"repository-{dataset.commit}/{path}", content)
            (repository / "raw" / dataset.commit / path).parent.mkdir(parents=True, exist_ok=True)
            (repository / "raw" / dataset.commit / path).write_bytes(content)
    return replace(dataset, checksum=dataset.checksum_of(rows)), repository / "raw" / dataset.commit


@pytest.mark.parametrize("name", [dataset.name for dataset in DATASETS])
def test_a_download_and_a_clone_convert_alike(name, tmp_path, mirror):
    dataset, clone = publish(tmp_path, name)
    for folder, origin in ((tmp_path / "downloaded", mirror), (tmp_path / "cloned", str(clone))):
        with gzip.open(fetch(dataset, folder, origin)) as file:
            assert list(map(json.loads, file)) == SAMPLES[name][1]
        assert is_intact(dataset, folder)


def test_other_records_never_get_the_datasets_name(tmp_path, mirror):
    dataset, _ = publish(tmp_path, "trec", {"data/raw/TREC.test": b"HUM:ind Whom ?\n"})
    with pytest.raises(TagtideError, match=r"fails its checksum.*trec\.unverified"):
        fetch(dataset, tmp_path, mirror)
    assert not dataset.path(tmp_path).exists()


def test_faults_are_named(tmp_path, mirror, monkeypatch):
    with pytest.raises(TagtideError, match=r"Cannot download.*404"):
        fetch(dataset_named("trec"), tmp_path, mirror)
    with pytest.raises(TagtideError, match="has no records"):
        fetch(dataset_named("trec"), tmp_path, str(tmp_path))
    dataset, _ = publish(tmp_path, "news_titles", {"data/ag_news_csv/test.csv": b"<html>Sign in</html>"})
    with pytest.raises(TagtideError, match="not laid out as expected"):
        fetch(dataset, tmp_path, mirror)
    dataset, files = publish(tmp_path, "congress")
    monkeypatch.setattr(download, "MAX_FILE", 10)
    with pytest.raises(TagtideError, match="larger than"):
        fetch(dataset, tmp_path, mirror)
    (files.parent.parent / "archive" / f"{dataset.commit}.zip").write_bytes(b"PK")
    with pytest.raises(TagtideError, match="damaged"):
        fetch(dataset, tmp_path, mirror)


def test_a_copy_that_was_cut_short_is_not_intact(tmp_path):
    dataset, clone = publish(tmp_path, "trec")
    path = fetch(dataset, tmp_path, str(clone))
    path.write_bytes(path.read_bytes()[:-12])
    assert not is_intact(dataset, tmp_path)


@pytest.mark.parametrize("dataset", DATASETS, ids=lambda dataset: dataset.name)
def test_the_public_data_has_the_pinned_checksums(dataset, data):
    assert is_intact(dataset, data)
