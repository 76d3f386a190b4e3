PYTHON ?= python3

# Modules are compiled as they are first imported, which is much quicker than compiling all at installation.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo dashboard test lint

# Each target has a virtual environment of its own, rebuilt when the dependencies change.
.venv-%/installed: pyproject.toml
	$(PYTHON) -m venv .venv-$*
	.venv-$*/bin/python -m pip install --quiet --no-compile --editable ".$(EXTRAS_$*)"
	touch $@

EXTRAS_test = [test,lint]

demo: .venv-demo/installed
	.venv-demo/bin/tagtide demo

dashboard: .venv-demo/installed
	.venv-demo/bin/tagtide demo --dashboard

test: .venv-test/installed
	.venv-test/bin/python -m pytest --numprocesses 2 --dist loadfile $(ARGS)

lint: .venv-test/installed
	.venv-test/bin/ruff check .
	.venv-test/bin/ruff format --check .
	.venv-test/bin/pyright --pythonpath .venv-test/bin/python
