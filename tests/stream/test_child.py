import os
import sys
import time
from contextlib import closing
from functools import partial

import psutil
import pytest

from support.hosted import Hosted
from tagtide.model.errors import TagtideError, Unavailable
from tagtide.stream import child as child_module
from tagtide.stream.child import Child
from tagtide.stream.priority import Priority

NORMAL, LOW, IDLE = Priority.NORMAL, Priority.LOW, Priority.IDLE
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="priorities are set on Linux alone")


def at(priority, child):
    child.priority = priority
    return child


@pytest.fixture
def child():
    with closing(Child("test", Hosted)) as made:
        yield made


def test_the_object_outlives_an_error_but_not_its_process(child):
    assert [child.call(Hosted.count) for _ in range(2)] == [1, 2]
    with pytest.raises(RuntimeError, match="went wrong") as raised:
        child.call(Hosted.fail)
    assert "TwoPartError" in raised.value.__notes__[0]
    assert child.call(Hosted.count) == 3
    with pytest.raises(TagtideError, match="the test process ended with status 7"):
        child.call(Hosted.exit, 7)
    assert child.call(Hosted.count) == 1


def test_items_are_made_only_when_they_are_asked_for(child):
    items = child.iterate(Hosted.counting, 3)
    assert [next(items), child.call(Hosted.count), *items] == [1, 2, 3, 4]


def test_making_the_object_is_tried_again(tmp_path):
    with closing(Child("test", partial(Hosted, tmp_path / "there"))) as child:
        with pytest.raises(Unavailable, match="not yet"):
            child.call(Hosted.count)
        (tmp_path / "there").touch()
        assert child.call(Hosted.count) == 1


def test_closing_ends_the_process_for_good(child):
    pid = child.start()
    child.close()
    assert not psutil.pid_exists(pid)
    with pytest.raises(Unavailable, match="stopped"):
        child.call(Hosted.count)


def test_nothing_is_imported_from_the_working_folder(child, tmp_path, monkeypatch):
    (tmp_path / "subprocess.py").write_text("raise SystemExit(3)")
    monkeypatch.setattr(sys, "path", list(filter(None, sys.path)))
    monkeypatch.chdir(tmp_path)
    assert child.call(Hosted.count) == 1


@on_linux
def test_each_call_has_its_own_priority(child):
    usual = os.sched_getscheduler(0), os.nice(0)
    assert at(IDLE, child).call(Hosted.priority)[0] == os.SCHED_IDLE
    assert at(LOW, child).call(Hosted.priority) == (usual[0], min(usual[1] + 12, 19))
    assert at(NORMAL, child).call(Hosted.priority) == usual


@on_linux
def test_a_starved_call_is_given_up_and_later_ones_get_a_share(child, monkeypatch):
    child.call(Hosted.count)
    monkeypatch.setattr(child_module, "_STARVED_SECONDS", 0.2)
    with pytest.raises(Unavailable, match="no core is free"):
        at(IDLE, child).call(Hosted.priority, after=60)
    assert at(IDLE, child).call(Hosted.priority, after=0.5)[0] != os.SCHED_IDLE


@on_linux
def test_a_long_call_that_makes_headway_goes_on(child, monkeypatch):
    child.call(Hosted.count)
    monkeypatch.setattr(child_module, "_STARVED_SECONDS", 0.2)
    monkeypatch.setattr(child_module, "_cpu_seconds", lambda pid: time.monotonic() / 10)
    assert at(IDLE, child).call(Hosted.priority, after=0.7)[0] == os.SCHED_IDLE
