"""Kills, freezes and restarts at random moments. benchmarks/faults.py does the same at length."""

from support.kafka import open_cluster
from support.storm import Storm
from support.workers import counts_of, ids_in, post_lines


def test_a_daemon_that_is_killed_again_and_again_gives_the_counts_of_one_replay(fleet, tmp_path):
    lines, db = post_lines(20_000), tmp_path / "tagtide.db"
    with open_cluster() as kafka:
        seen = Storm(fleet, kafka, db, workers=1).run(lines, ["kill"] * 6)
    assert seen.mid_stream >= 3
    assert counts_of(db) == fleet.clean_replay(lines)
    assert set(seen.output) == ids_in(lines)
    assert seen.gaps == 0


def test_three_workers_outlive_kills_freezes_and_outages(fleet, postgres):
    lines, db = post_lines(6000), postgres.new_database()
    with open_cluster() as kafka:
        storm = Storm(fleet, kafka, db, workers=3, postgres=postgres, freezes=(3.5, 5))
        seen = storm.run(lines, ["database", "freeze", "broker", "kill"])
    assert counts_of(db) == fleet.clean_replay(lines)
    assert set(seen.output) == ids_in(lines)
    assert seen.gaps == 0
