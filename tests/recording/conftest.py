import shutil

import pytest

from tests.cli.test_commands import guard3d  # noqa: F401 - a fixture
from tests.recording.support import record_chase


@pytest.fixture(scope="session")
def _recorded_chase(tmp_path_factory):
    return record_chase(tmp_path_factory.mktemp("recorded") / "chase.g3d")


@pytest.fixture
def chase(_recorded_chase, tmp_path):
    """The path of a recording that the test may spoil."""
    return shutil.copy(_recorded_chase, tmp_path / "chase.g3d")
