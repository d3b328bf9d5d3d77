"""Compiled code. A kernel is a Python function that numba compiles for the types in its annotations.

A compiled kernel needs only Python and numpy, so numba is imported only when one is missing.

| File           | Job                                                        |
|----------------|------------------------------------------------------------|
| kernel.py      | `@kernel`, for the functions that Python calls             |
| helpers.py     | `@helper`, for those that only kernels call                |
| lanes.py       | Short arrays that a kernel holds in vector registers       |
| signatures.py  | The types that annotations name                            |
| target.py      | The kind of machine that a kernel is compiled for          |
| compiler/      | From a kernel to an object file, with numba and LLVM       |
| loader.py      | From an object file to a function that Python can call     |
| fingerprint.py | A hash of all that goes into a kernel's machine code       |
| cache.py       | Compiled kernels on disk                                   |
| precompile.py  | The list of kernels, and compiling them on every core      |
| worker.py      | One of the processes that do so                            |
"""

from guard3d.kernels.helpers import helper, inlined_helper, intrinsic, seldom
from guard3d.kernels.kernel import kernel, load_kernels

__all__ = ["helper", "inlined_helper", "intrinsic", "kernel", "load_kernels", "seldom"]
