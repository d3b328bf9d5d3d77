import pytest

from guard3d.formats import read_model


@pytest.fixture
def load(tmp_path):
    """Saves a file, and reads it as a model."""

    def write_and_read(name, content, **options):
        path = tmp_path / f"château fort {name}"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_model(path, **options)

    return write_and_read
