"""The order of the folders, enforced from the #include lines. docs/architecture.md gives the reasons."""
import re
import unittest
from pathlib import Path, PurePosixPath

ROOT = Path(__file__).resolve().parents[2]

# A folder of src/ may include itself and those before it.
PORTABLE = ["base", "model", "chunk", "query", "view"]
ORDER = [*PORTABLE, "os", "wire", "unwind", "machine", "store", "format", "symbol", "record", "ui", "cli"]

STANDARD = """assert complex ctype errno fenv float inttypes iso646 limits locale math setjmp signal stdalign stdarg
    stdatomic stdbool stddef stdint stdio stdlib stdnoreturn string tgmath time uchar wchar wctype""".split()
LIBC = """alloca cpuid dirent dlfcn elf endian fcntl link malloc paths poll pthread sched semaphore spawn strings syscall
    threads ucontext unistd wordexp x86intrin""".split()
LIBC_FOLDERS = ("sys/", "linux/", "asm/", "gnu/")
# The agent links neither folder, so of these headers it can use only the macros and inline functions.
AGENT_HEADERS = ["src/base/hash.h", "src/base/memory.h", "src/os/clock.h"]


def may_include_own(file: str, header: str) -> bool:
    if header.startswith("runtimes/"):
        return True
    if file.startswith("agent/"):
        return header.startswith(("agent/", "include/", "src/wire/", "src/unwind/")) or header in AGENT_HEADERS
    ours, theirs = PurePosixPath(file).parts[1], PurePosixPath(header).parts[1]
    return header.startswith("src/") and ORDER.index(theirs) <= ORDER.index(ours)


def may_include_system(file: str, header: str) -> bool:
    name = header.removesuffix(".h")
    if file.startswith("agent/"):
        return name in STANDARD + LIBC or name.startswith(LIBC_FOLDERS)
    return PurePosixPath(file).parts[1] not in PORTABLE or name in [*STANDARD, "regex"]


def may_include(file: str, delimiter: str, header: str) -> bool:
    beside = [(ROOT / file).parent] if delimiter == '"' else []
    for folder in [*beside, ROOT / "src", ROOT, ROOT / "agent", ROOT / "include"]:
        if (folder / header).is_file():
            return may_include_own(file, (folder / header).resolve().relative_to(ROOT).as_posix())
    return may_include_system(file, header)


def sources(folder: str) -> dict[str, str]:
    return {path.relative_to(ROOT).as_posix(): path.read_text() for path in sorted((ROOT / folder).rglob("*.[chS]"))}


class Layout(unittest.TestCase):
    def test_every_folder_has_a_place_in_the_order(self) -> None:
        self.assertEqual([path.name for path in (ROOT / "src").iterdir() if path.name not in ORDER], [])

    def test_every_include_keeps_to_the_order(self) -> None:
        includes = [(file, *found) for file, text in (sources("src") | sources("agent")).items()
                    for found in re.findall(r'^\s*#\s*include\s*([<"])([^>"]+)', text, re.MULTILINE)]
        self.assertIn(("src/model/profile.c", '"', "model/profile.h"), includes)
        self.assertEqual([include for include in includes if not may_include(*include)], [])

    def test_the_agent_calls_nothing_that_allocates_from_base(self) -> None:
        functions = re.findall(r"^\w.*?\b(lc_\w+)\(.*;$", (ROOT / "src/base/memory.h").read_text(), re.MULTILINE)
        self.assertIn("lc_alloc", functions)
        self.assertEqual([(file, name) for file, text in sources("agent").items() for name in functions
                          if re.search(rf"\b{name}\(", text)], [])

    def test_the_rules_refuse_what_they_should(self) -> None:
        for include in [("src/base/map.c", '"', "model/profile.h"), ("src/base/map.c", "<", "model/profile.h"),
                        ("src/base/map.c", '"', "../os/file.h"), ("src/query/query.c", "<", "unistd.h"),
                        ("agent/agent.c", '"', "base/array.h"), ("agent/agent.c", "<", "zstd.h")]:
            self.assertFalse(may_include(*include), include)


if __name__ == "__main__":
    unittest.main()
