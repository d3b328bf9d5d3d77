"""Runs the tests that it is sent, one a line, in one engine."""

import json
import sys
import traceback
from importlib import import_module

import pytest

from tests.engine.games import PandaGame, UrsinaGame


def serve(engine, has_opengl):
    game = {"ursina": UrsinaGame, "panda3d": PandaGame}[engine](has_opengl == "1")
    for line in sys.stdin:
        module, name, arguments = json.loads(line)
        try:
            getattr(import_module(f"tests.engine.{module}"), name)(game, **arguments)
            outcome = "passed", ""
        except pytest.skip.Exception as skip:
            outcome = "skipped", skip.msg
        except (Exception, pytest.fail.Exception):
            outcome = "failed", traceback.format_exc()
        game.clear()
        print("\noutcome:" + json.dumps(outcome), flush=True)


if __name__ == "__main__":
    serve(*sys.argv[1:])
