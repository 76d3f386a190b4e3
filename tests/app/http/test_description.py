"""schemathesis sends what the OpenAPI description allows, and what it forbids."""

import shutil

import pytest
import schemathesis
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from schemathesis.specs.openapi.checks import (
    content_type_conformance,
    response_schema_conformance,
    status_code_conformance,
)

import tagtide
from tagtide.app.http.server import serving

EXAMPLES = 8
CHECKS = [
    schemathesis.checks.not_a_server_error,
    status_code_conformance,
    content_type_conformance,
    response_schema_conformance,
]

# Random text is nearly always an unknown hashtag or no time at all, and would be refused at the door.
TAGS = ("mercury", "tech", "onlyonce")
TIMES = ("2024-03-05", "2024-03-20T10:00", "2024", "1970", "9999", "0001", "7d", "999999y")
PLAUSIBLE = {
    **dict.fromkeys(["tag", "variant", "into", "seed", "not", "prefix"], TAGS),
    **dict.fromkeys(["since", "until", "at"], TIMES),
    **dict.fromkeys(["before", "after"], (*TIMES, "..2024-03-10", "2024-03-14..")),
    **dict.fromkeys(["window", "baseline"], ("1h", "3d", "999999y")),
    **dict.fromkeys(["q", "text", "word", "term", "concept"], ("guitar", "food", "#tech apple")),
}


@pytest.fixture(scope="module", params=["learned", "empty"])
def description(request, learned, tmp_path_factory):
    path = tmp_path_factory.mktemp("fuzzed") / "tagtide.db"
    if request.param == "learned":
        shutil.copy(learned, path)
    with tagtide.open(path) as tide, serving(tide, refresh_seconds=None) as url:
        yield schemathesis.openapi.from_url(f"{url}/openapi.json")


def exercise(operation):
    modes = [operation.as_strategy(generation_mode=mode) for mode in schemathesis.GenerationMode]

    @settings(max_examples=EXAMPLES, phases=[Phase.generate])
    @given(st.one_of(modes), st.randoms(use_true_random=False))
    def send(case, chance):
        for parameters in (case.path_parameters or {}, case.query or {}):
            for name in sorted(parameters.keys() & PLAUSIBLE.keys()):
                if chance.random() < 0.8:
                    parameters[name] = chance.choice(PLAUSIBLE[name])
        case.call_and_validate(checks=CHECKS, timeout=180)

    send()


def test_no_request_meets_a_server_error_or_an_undescribed_answer(description):
    operations = [result.ok() for result in description.get_all_operations()]
    assert len(operations) > 30
    for operation in operations:
        exercise(operation)
