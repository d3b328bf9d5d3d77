"""zstandard has a second back end, of 12 MB, which it uses only on PyPy."""

excludedimports = ["zstandard.backend_cffi"]
