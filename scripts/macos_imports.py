"""Checks that macOS 11 has all that the given programs need to load.

The linker has already held each symbol to the lists of `cross-env`. This shows that none was left
to be looked up at run time, and that no other library is named.
"""

from __future__ import annotations

import struct
import sys
from collections.abc import Iterator
from pathlib import Path

FRAMEWORK = "/System/Library/Frameworks/{0}.framework/Versions/A/{0}"
SYSTEM_LIBRARIES = {
    "/usr/lib/libSystem.B.dylib",
    "/usr/lib/libiconv.2.dylib",
    FRAMEWORK.format("CoreFoundation"),
    FRAMEWORK.format("CoreServices"),
}
OLDEST_MACOS = 11 << 16

# From <mach-o/loader.h> and <mach-o/nlist.h>.
MH_MAGIC_64, CPU_TYPE_ARM64 = 0xFEEDFACF, 0x0100000C
LC_SYMTAB, LC_CODE_SIGNATURE, LC_BUILD_VERSION = 0x2, 0x1D, 0x32
LC_LOAD_DYLIB, LC_LOAD_WEAK_DYLIB = 0xC, 0x80000018
UNDEFINED_EXTERNAL = 0x1


def load_commands(image: bytes) -> Iterator[tuple[int, bytes]]:
    (count,), at = struct.unpack_from("<I", image, 16), 32
    for _ in range(count):
        kind, size = struct.unpack_from("<II", image, at)
        yield kind, image[at : at + size]
        at += size


def text(data: bytes, start: int) -> str:
    return data[start : data.index(0, start)].decode()


def imports(image: bytes, table: bytes) -> Iterator[tuple[str, int]]:
    """Each imported symbol, and the number of its library, counted from one."""
    start, count, names = struct.unpack_from("<III", table, 8)
    symbols = image[start : start + 16 * count]
    for name, kind, _, description, _ in struct.iter_unpack("<IBBHQ", symbols):
        if kind == UNDEFINED_EXTERNAL:
            yield text(image, names + name), description >> 8


def check(path: Path) -> None:
    image = path.read_bytes()
    magic, cpu = struct.unpack_from("<II", image)
    if magic != MH_MAGIC_64:
        sys.exit(f"{path} is no 64-bit Mach-O file")
    commands = dict(load_commands(image))
    libraries = [
        text(command, struct.unpack_from("<I", command, 8)[0])
        for kind, command in load_commands(image)
        if kind in (LC_LOAD_DYLIB, LC_LOAD_WEAK_DYLIB)
    ]
    symbols = dict(imports(image, commands[LC_SYMTAB]))

    faults = [f"needs {name}" for name in libraries if name not in SYSTEM_LIBRARIES]
    faults += [
        f"names no library for {name}"
        for name, library in symbols.items()
        if not 1 <= library <= len(libraries)
    ]
    if "_FSEventStreamCreate" not in symbols:
        faults.append("lacks the watcher")
    if struct.unpack_from("<I", commands[LC_BUILD_VERSION], 12)[0] > OLDEST_MACOS:
        faults.append("needs a macOS later than 11")
    if cpu == CPU_TYPE_ARM64 and LC_CODE_SIGNATURE not in commands:
        faults.append("lacks the signature without which Apple silicon starts nothing")
    if faults:
        sys.exit("\n".join(f"{path} {fault}" for fault in faults))
    print(
        f"ok: {path} imports {len(symbols)} symbols from {len(libraries)} system libraries"
    )


if __name__ == "__main__":
    for argument in sys.argv[1:]:
        check(Path(argument))
