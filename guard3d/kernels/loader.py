"""From a compiled kernel, which is an object file, to a function that Python can call.

The code uses only Python's stable C interface and the C library. On x86-64 it is compiled so that every
address in it is a whole 64-bit word, which leaves so little to link that a frozen game does without LLVM.
"""

import ctypes
import mmap
import struct
import sys
from collections.abc import Callable, Iterable
from functools import cache
from typing import Any

import numpy as np

from guard3d.kernels.target import generic_target

ENTRY = "entry"  # the one function that an object file exports
# Handed to each entry. The errors are not linked by name, since numba tells LLVM other addresses for them.
CLASSES = (np.ndarray, np.void, TypeError, IndexError)

_FASTCALL = 0x80  # METH_FASTCALL
_SYMBOL_TABLE, _RELOCATIONS, _CODE_OR_CONSTANTS = 2, 4, 1  # kinds of ELF section
_WHOLE_ADDRESS = 1  # R_X86_64_64
_KEPT: list[Any] = []  # what loaded code stands in


class _MethodDef(ctypes.Structure):
    _fields_ = (
        ("name", ctypes.c_char_p),
        ("address", ctypes.c_void_p),
        ("flags", ctypes.c_int),
        ("doc", ctypes.c_char_p),
    )


def load(code: bytes, name: str, dtypes: Iterable[np.dtype[Any]]) -> Callable[..., Any]:
    """`dtypes` are those of its arrays and records, against which each call is checked."""
    link = _link_with_llvm if generic_target().needs_llvm else _link
    _KEPT.append(method := _MethodDef(name.encode(), link(code), _FASTCALL))
    kind = ctypes.PYFUNCTYPE(ctypes.py_object, ctypes.c_void_p, ctypes.py_object, ctypes.c_void_p)
    new_function = kind(("PyCFunction_NewEx", ctypes.pythonapi))
    return new_function(ctypes.addressof(method), [*CLASSES, *dtypes], None)


def _link(code: bytes) -> int:
    """Copy an ELF file into memory as it is, fill in its addresses, and give that of its entry."""
    image, base = bytearray(code), _allocate(len(code))
    table, count = struct.unpack_from("<Q12xH", code, 40)
    # Of each section: its kind, offset and size, its string table, and the section that it applies to.
    sections = list(struct.iter_unpack("<4xI16xQQII16x", code[table : table + 64 * count]))
    _, offset, size, strings, _ = next(each for each in sections if each[0] == _SYMBOL_TABLE)
    addresses, entry = [], 0
    for name_at, section, value in struct.iter_unpack("<I2xHQ8x", code[offset : offset + size]):
        name_at += sections[strings][1]
        name = code[name_at : code.index(0, name_at)].decode()
        if 0 < section < count:
            addresses.append(base + sections[section][1] + value)
            entry = addresses[-1] if name == ENTRY else entry
        else:
            addresses.append(_address_of(name) if name and not section else 0)
    for kind, offset, size, _, applies_to in sections:
        if kind == _RELOCATIONS and sections[applies_to][0] == _CODE_OR_CONSTANTS:
            for place, how, symbol, addend in struct.iter_unpack("<QIIq", code[offset : offset + size]):
                if how != _WHOLE_ADDRESS:
                    raise NotImplementedError(f"a kernel has a relocation of type {how}")
                struct.pack_into("<Q", image, sections[applies_to][1] + place, addresses[symbol] + addend)
    ctypes.memmove(base, bytes(image), len(image))
    _make_executable(base, len(image))
    return entry


def _link_with_llvm(code: bytes) -> int:
    from llvmlite import binding as llvm

    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    machine = llvm.Target.from_triple(llvm.get_process_triple()).create_target_machine(jit=True)
    _KEPT.append(engine := llvm.create_mcjit_compiler(llvm.parse_assembly(""), machine))
    engine.add_object_file(llvm.ObjectFileRef.from_data(code))
    engine.finalize_object()
    return engine.get_function_address(ENTRY)


@cache
def _address_of(name: str) -> int:
    for library in _libraries():
        if hasattr(library, name):
            return ctypes.cast(getattr(library, name), ctypes.c_void_p).value or 0
    raise NotImplementedError(f"a kernel calls {name}, which is in neither Python nor the C library")


@cache
def _libraries() -> list[ctypes.CDLL]:
    names = ["ucrtbase", "ntdll"] if sys.platform == "win32" else ["libm.so.6"]
    return [ctypes.pythonapi, *map(ctypes.CDLL, names)]


def _allocate(size: int) -> int:
    if sys.platform == "win32":
        commit_and_reserve, read_and_write = 0x3000, 4
        return _system_call("VirtualAlloc", 0, size, commit_and_reserve, read_and_write)
    _KEPT.append(pages := mmap.mmap(-1, size, mmap.MAP_PRIVATE))
    return ctypes.addressof(ctypes.c_char.from_buffer(pages))


def _make_executable(address: int, size: int) -> None:
    if sys.platform == "win32":
        execute_and_read, before = 0x20, ctypes.c_ulong()
        _system_call("VirtualProtect", address, size, execute_and_read, ctypes.addressof(before))
    elif ctypes.CDLL(None, use_errno=True).mprotect(
        ctypes.c_void_p(address), ctypes.c_size_t(size), mmap.PROT_READ | mmap.PROT_EXEC
    ):
        raise OSError(ctypes.get_errno(), "this system does not let guard3d run its kernels")


if sys.platform == "win32":

    def _system_call(name: str, *words: int) -> int:
        kind = ctypes.WINFUNCTYPE(ctypes.c_size_t, *[ctypes.c_size_t] * len(words), use_last_error=True)
        if not (result := kind((name, ctypes.windll.kernel32))(*words)):
            raise ctypes.WinError(ctypes.get_last_error())
        return result
