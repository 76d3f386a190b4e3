import json

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from tagtide.model.json_rows import Field, json_rows, score_field
from tagtide.model.ragged import Named

ENTRIES = st.tuples(st.text(max_size=8), st.floats(0, 1, width=32))


@given(st.lists(st.lists(ENTRIES, max_size=4), max_size=4))
def test_rows_read_back_as_their_names_and_rounded_scores(rows):
    named = Named.from_lists([name for name, _ in row] for row in rows)
    scores = np.array([score for row in rows for _, score in row], np.float32)
    fields = [Field(named.names, named.ids.values), score_field(scores)]
    written = json_rows("[]", '{"name":?,"score":?}', fields, named.ids.offsets)
    assert list(map(json.loads, written)) == [
        [{"name": name, "score": np.round(score, 4)} for name, score in row] for row in rows
    ]
