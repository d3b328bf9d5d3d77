"""Compiled code. A kernel is a Python function that numba compiles for the types in its annotations.

| File           | Job                                                        |
|----------------|------------------------------------------------------------|
| kernel.py      | `@kernel`, for the functions that Python calls             |
| helpers.py     | `@helper`, for those that only kernels call                |
| signatures.py  | From annotations to numba's types                          |
| fingerprint.py | A hash of all that goes into a kernel's machine code       |
| cache.py       | Compiled kernels on disk                                   |
| precompile.py  | The list of kernels, and compiling them on every core      |
| worker.py      | One of the processes that do so                            |
"""

from guard3d.kernels.helpers import helper, inlined_helper
from guard3d.kernels.kernel import kernel, load_kernels, unchecked_kernel

__all__ = ["helper", "inlined_helper", "kernel", "load_kernels", "unchecked_kernel"]
