"""From a kernel to an object file. A program imports this only if a kernel is missing.

| File           | Job                                                                |
|----------------|--------------------------------------------------------------------|
| translate.py   | Python to LLVM's IR, by numba, once for each helper                |
| entry.py       | The function that checks and unpacks Python's arguments            |
| object_file.py | Linking a kernel with its helpers, optimising, and machine code    |
"""
