import numpy as np
import pytest
from sqlalchemy import func, select

from support.knowledge import base_of
from tagtide.model.errors import TagtideError
from tagtide.model.knowledge.archive import to_parts
from tagtide.model.knowledge.base import KnowledgeBase
from tagtide.state import knowledge
from tagtide.state.knowledge import install_base, load_base, reset_base
from tagtide.state.schema import knowledge_parts
from tagtide.state.store import read_head

FIRST, SECOND = base_of([("zorb", "toy", 1)]), base_of([("quax", "tool", 1)])


def number_in_force(store):
    with store.read() as connection:
        return read_head(connection).knowledge


def bases_with_data(store):
    with store.read() as connection:
        held = select(knowledge_parts.c.base).group_by(knowledge_parts.c.base).having(func.count() > 1)
        return connection.scalars(held).all()


def test_a_base_comes_back_as_it_was_stored(any_store, monkeypatch):
    monkeypatch.setattr(knowledge, "CHUNK_BYTES", 30_001)
    assert load_base(any_store) is KnowledgeBase.builtin()
    install_base(any_store, FIRST, 0)
    found = to_parts(load_base(any_store))
    assert all(np.array_equal(part, found[name]) for name, part in to_parts(FIRST).items())


def test_old_bases_are_erased_and_their_numbers_never_come_back(store):
    install_base(store, FIRST, 0)
    install_base(store, SECOND, 1)
    assert bases_with_data(store) == [2]
    reset_base(store)
    assert (load_base(store), bases_with_data(store)) == (KnowledgeBase.builtin(), [])
    install_base(store, FIRST, 0)
    assert number_in_force(store) == 3


def test_an_interrupted_import_leaves_the_old_base(store, monkeypatch):
    install_base(store, FIRST, 0)
    write = knowledge._write

    def interrupted(connection, number, name, chunk, data):
        if name == "counts":
            raise KeyboardInterrupt
        write(connection, number, name, chunk, data)

    monkeypatch.setattr(knowledge, "_write", interrupted)
    with pytest.raises(KeyboardInterrupt):
        install_base(store, SECOND, 1)
    assert (load_base(store).version, bases_with_data(store)) == (FIRST.version, [1])


def test_an_import_does_not_overwrite_one_that_overtook_it(store):
    install_base(store, FIRST, 0)
    with pytest.raises(TagtideError, match="another import"):
        install_base(store, SECOND, 0)
    assert load_base(store).version == FIRST.version
