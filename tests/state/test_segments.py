from collections import Counter

import msgspec
import numpy as np
import zstandard
from hypothesis import given
from hypothesis import strategies as st
from sqlalchemy import update

from support.recount import query
from tagtide.model.cells import Cells, pack
from tagtide.state import codec, schema, segments
from tagtide.state.segments import Relation

RELATION = Relation.WORD_WORD
ids = st.integers(0, 2**31 - 1)
int64 = st.integers(-(2**63), 2**63 - 1)


def as_dict(pieces):
    return {
        key: value
        for cells in pieces
        for key, value in zip(cells.keys.tolist(), cells.values.tolist(), strict=True)
    }


@given(st.lists(st.lists(int64 | st.integers(-129, 129))))
def test_arrays_come_back_as_they_went_in(arrays):
    encoded = codec.encode_arrays([np.array(array, np.int64) for array in arrays])
    assert [array.tolist() for array in codec.decode_arrays(encoded)] == arrays


@given(st.lists(int64 | st.integers(-(2**15) - 1, 2**15)) | st.lists(st.integers(-129, 128)))
def test_arrays_are_stored_as_planes_of_the_narrowest_type(values):
    width = next(w for w in (1, 2, 4, 8) if all(-(256**w) <= 2 * value < 256**w for value in values))
    planes = np.array(values, f"<i{width}").view(np.uint8).reshape(-1, width).T
    [(found, packed)] = msgspec.msgpack.decode(codec.encode_arrays([np.array(values, np.int64)]))
    assert (found, zstandard.decompress(packed)) == (width, planes.tobytes())


@given(st.lists(st.dictionaries(st.integers(0, 20), st.integers(-2, 2).filter(bool))))
def test_cells_add_up_and_zeros_go(parts):
    total = Counter()
    for part in parts:
        total.update(part)
    found = Cells.sum([Cells.gather(np.array(list(p), int), np.array(list(p.values()), int)) for p in parts])
    assert list(as_dict([found]).items()) == sorted(item for item in total.items() if item[1])


@given(st.dictionaries(st.tuples(ids, ids), int64.filter(bool), min_size=1))
def test_cells_come_back_as_they_went_in(entries):
    rows, columns = np.array(list(entries)).T
    cells = Cells.gather(pack(rows, columns), np.array(list(entries.values())))
    decoded = codec.decode_cells(codec.encode_cells(cells))
    assert as_dict([decoded]) == {row << 32 | column: value for (row, column), value in entries.items()}


ENOUGH_TO_MERGE = range(1, segments.UNMERGED_BATCHES + segments._FEWEST_TO_MERGE + 5)


def append_batches(store, numbers, chance, expected):
    for batch in numbers:
        keys = pack(chance.integers(1, 30, 60), chance.integers(1, 30, 60))
        cells = Cells.gather(keys, chance.integers(-2, 4, 60))
        expected.update(as_dict([cells]))
        with store.write() as connection:
            segments.append(connection, RELATION, batch, cells)
            connection.execute(update(schema.head).values(batch=batch))
        segments.merge(store, RELATION)


def test_merges_keep_the_sum_and_bound_the_number_of_segments(any_store, monkeypatch):
    monkeypatch.setattr(segments, "BLOCK_CELLS", 64)
    monkeypatch.setattr(segments, "_BLOCKS_A_WRITE", 2)
    expected = Counter()
    append_batches(any_store, range(1, 151), np.random.default_rng(0), expected)
    expected = {key: value for key, value in expected.items() if value}

    assert query(any_store, "SELECT count(*) FROM segments")[0][0] <= len(ENOUGH_TO_MERGE)
    assert query(any_store, "SELECT count(*) FROM blocks WHERE segment NOT IN (SELECT id FROM segments)") == [
        (0,)
    ]
    with any_store.read() as connection:
        found = as_dict(segments.scan(connection, RELATION))
        assert (found, list(found)) == (expected, sorted(expected))
        rows = as_dict([segments.read_rows(connection, RELATION, [17, 3, 99])])
        assert rows == {key: value for key, value in expected.items() if key >> 32 in (3, 17)}
        assert segments.changes(connection, RELATION, 2) is None
        assert as_dict(segments.changes(connection, RELATION, 149))


def test_a_merge_that_another_worker_overtakes_changes_nothing(any_store, monkeypatch):
    monkeypatch.setattr(segments, "BLOCK_CELLS", 2)
    monkeypatch.setattr(segments, "_BLOCKS_A_WRITE", 2)
    expected, steps = Counter(), []
    with monkeypatch.context() as patch:
        patch.setattr(segments, "merge", lambda *_: False)
        append_batches(any_store, ENOUGH_TO_MERGE, np.random.default_rng(2), expected)

    def overtaken(*which):
        for group in segments.added_up(any_store, *which):
            steps.append(group)
            if len(steps) == 2:
                assert segments.merge(any_store, RELATION)
            yield group

    assert not segments.merge(any_store, RELATION, overtaken)
    assert len(steps) == 2
    with any_store.read() as connection:
        assert as_dict(segments.scan(connection, RELATION)) == {k: v for k, v in expected.items() if v}


def test_a_merge_that_dies_changes_nothing_and_is_cleared_away(store, monkeypatch):
    expected, chance = Counter(), np.random.default_rng(1)
    with monkeypatch.context() as patch:
        patch.setattr(segments, "_all_exist", lambda _, ids: len(ids) == 1)
        append_batches(store, ENOUGH_TO_MERGE, chance, expected)
    assert query(store, "SELECT count(*) FROM segments WHERE NOT live") == [(1,)]
    with store.read() as connection:
        assert as_dict(segments.scan(connection, RELATION)) == {k: v for k, v in expected.items() if v}
    assert segments.merge(store, RELATION)
    assert query(store, "SELECT count(*) FROM segments WHERE NOT live") == [(0,)]
