"""Runs the command line as a user would, in a process of its own."""

import json
import os
import subprocess
import sys


def tagtide(*arguments, cwd, stdin=None, env=None, expect=0, program=(sys.executable, "-m", "tagtide")):
    clean = {name: value for name, value in os.environ.items() if not name.startswith("TAGTIDE_")}
    done = subprocess.run(
        [*program, *map(str, arguments)],
        cwd=cwd,
        input=stdin or "",
        env=clean | (env or {}),
        capture_output=True,
        encoding="utf-8",
        timeout=600,
    )
    assert done.returncode == expect, done.stderr
    return done


def tagtide_json(*arguments, **settings):
    return json.loads(tagtide(*arguments, "--json", **settings).stdout)


def json_lines(records):
    return "".join(json.dumps(record) + "\n" for record in records)
