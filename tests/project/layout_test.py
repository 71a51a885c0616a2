"""The order of the folders, enforced from the #include lines. docs/architecture.md gives the reasons."""
import re
import unittest
from collections import Counter
from pathlib import Path, PurePosixPath

ROOT = Path(__file__).resolve().parents[2]

# A folder of src/ may include itself and those before it.
PORTABLE = ["base", "model", "chunk", "query", "view", "answer"]
ORDER = [*PORTABLE, "os", "arch", "wire", "unwind", "walk", "machine", "store", "format", "symbol", "record", "ui", "cli"]

STANDARD = """assert complex ctype errno fenv float inttypes iso646 limits locale math setjmp signal stdalign stdarg
    stdatomic stdbool stddef stdint stdio stdlib stdnoreturn string tgmath time uchar wchar wctype""".split()
LIBC = """alloca cpuid dirent dlfcn elf endian fcntl link malloc paths poll pthread sched semaphore spawn strings syscall
    threads ucontext unistd wordexp x86intrin""".split()
LIBC_FOLDERS = ("sys/", "linux/", "asm/", "gnu/")
# The agent links neither folder, so of these headers it can use only the macros and inline functions.
AGENT_HEADERS = ["src/base/hash.h", "src/base/memory.h", "src/os/clock.h"]


# The same for the rooms of agent/. Its core ends with process/, and the features lie above that.
AGENT_CORE = ["support", "hook", "code", "sample", "process"]
AGENT_ORDER = [*AGENT_CORE, "zones", "heap", "gpu", "locks", "runtimes"]
AGENT_LIBRARIES = ["arch", "wire", "unwind", "walk"]

# The parts of a runtime's or a processor's folder, and the layers that they are built into.
RUNTIME_PARTS = {"rules": "query", "walk": "walk", "symbol": "symbol", "record": "record", "agent": "agent/runtimes"}
PROCESSOR_PARTS = {"unwind": "unwind", "unwind_rule": "unwind", "unwind_caller": "unwind", "machine": "machine",
                   "symbol": "symbol", "record": "record", "atomics": "agent/support", "agent": "agent/hook",
                   "copy_hooks": "agent/hook", "marks": "agent/zones"}

# In code and in strings, though not in comments, where an example helps. Nor in the names of other software's
# folders, or in the suffixes that compilers give to symbols: a profile from any machine may have those.
OWN_NAMES = {
    "runtimes/julia": r"(?i)julia|\bi?jl_",
    "runtimes/go": r"(?i)golang|cgo|goroutine|lc_go_",
    "runtimes/openmp": r"(?i)(?<!-f)openmp|gomp|kmp|(?<!\.)\bomp_|openblas",
    "src/arch/x86_64": r"(?i:(?<!sysdeps/)(?<!targets/)(?<!Linux_)x86|amd64|zydis)|\b(LC|REG)_R([ABCD]X|[SD]I|[BSI]P|\d+)\b|__builtin_ia32|user_regs_struct",
}
# The table, and the readers of files that a language's own tools write.
MAY_NAME_ANY = ("runtimes/runtime.h", "src/format/")
# The strings of these are help, which names the languages for the user.
HELP_TEXTS = ("commands.c", "help.c", "manual.c", "options.c")

MOST_LOOSE_FILES = 30


def layer_of(file: str) -> str:
    parts = PurePosixPath(file).with_suffix("").parts
    if parts[0] == "agent":
        return f"agent/{parts[1]}" if len(parts) > 2 else "agent/support"
    if parts[0] == "runtimes":
        shared = "model" if len(parts) == 3 and parts[1] == parts[2] else "base"  # NAME/NAME.h serves all but the agent
        return RUNTIME_PARTS.get(parts[min(2, len(parts) - 1)], shared)
    if parts[:2] == ("src", "arch") and len(parts) > 3:
        return PROCESSOR_PARTS.get(parts[3], "arch")
    return parts[1] if parts[0] == "src" else parts[0]


def own_folder_of(file: str) -> str | None:
    found = re.match(r"(runtimes|src/arch)/\w+/", file)
    return found and found[0]


def may_include_own(file: str, header: str) -> bool:
    ours, theirs = layer_of(file), layer_of(header)
    if ours.startswith("agent/"):
        if theirs.startswith("agent/"):
            return AGENT_ORDER.index(theirs[6:]) <= AGENT_ORDER.index(ours[6:])
        is_table = header.startswith("runtimes/") and theirs == "base"
        return theirs in [*AGENT_LIBRARIES, "include"] or is_table or header in AGENT_HEADERS
    return theirs in ORDER and ORDER.index(theirs) <= ORDER.index(ours)


def may_include_system(file: str, header: str) -> bool:
    name = header.removesuffix(".h")
    if layer_of(file).startswith("agent/"):
        return name in STANDARD + LIBC or name.startswith(LIBC_FOLDERS)
    return layer_of(file) not in PORTABLE or name in [*STANDARD, "regex"]


def may_include(file: str, delimiter: str, header: str) -> bool:
    beside = [(ROOT / file).parent] if delimiter == '"' else []
    for folder in [*beside, ROOT / "src", ROOT, ROOT / "agent", ROOT / "include"]:
        if (folder / header).is_file():
            found = (folder / header).resolve().relative_to(ROOT).as_posix()
            return own_folder_of(found) in (None, own_folder_of(file)) and may_include_own(file, found)
    return may_include_system(file, header)


def sources(folder: str) -> dict[str, str]:
    return {path.relative_to(ROOT).as_posix(): path.read_text() for path in sorted((ROOT / folder).rglob("*.[chS]"))}


def all_sources() -> dict[str, str]:
    return sources("src") | sources("agent") | sources("runtimes")


def without_comments(text: str) -> str:
    tokens = r"""("(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*')|/\*.*?\*/|//[^\n]*"""
    return re.sub(tokens, lambda found: found[1] or " ", text, flags=re.DOTALL)


def foreign_names(file: str, text: str) -> list[str]:
    code = "" if file.startswith(MAY_NAME_ANY) else without_comments(text)
    if layer_of(file) == "cli" and PurePosixPath(file).name in HELP_TEXTS:
        code = re.sub(r'"(?:\\.|[^"\\\n])*"', "", code)
    return [folder for folder, names in OWN_NAMES.items() if own_folder_of(file) != f"{folder}/" and re.search(names, code)]


class Layout(unittest.TestCase):
    def test_every_folder_has_a_place_in_the_order(self) -> None:
        self.assertEqual([path.name for path in (ROOT / "src").iterdir() if path.name not in ORDER], [])

    def test_every_include_keeps_to_the_order(self) -> None:
        includes = [(file, *found) for file, text in all_sources().items()
                    for found in re.findall(r'^\s*#\s*include\s*([<"])([^>"]+)', text, re.MULTILINE)]
        self.assertIn(("src/model/profile.c", '"', "model/profile.h"), includes)
        self.assertEqual([include for include in includes if not may_include(*include)], [])

    def test_the_agent_calls_nothing_that_allocates_from_base(self) -> None:
        functions = re.findall(r"^\w.*?\b(lc_\w+)\(.*;$", (ROOT / "src/base/memory.h").read_text(), re.MULTILINE)
        self.assertIn("lc_alloc", functions)
        self.assertEqual([(file, name) for file, text in all_sources().items() for name in functions
                          if layer_of(file).startswith(("agent/", "walk")) and re.search(rf"\b{name}\(", text)], [])

    def test_every_room_of_the_agent_has_a_place_in_the_order(self) -> None:
        self.assertEqual([path.name for path in (ROOT / "agent").iterdir()
                          if path.is_dir() and path.name not in AGENT_ORDER], [])

    def test_every_processor_has_the_headers_that_are_inlined(self) -> None:
        includes = [(file, f"src/arch/{folder.name}/{header}") for file, text in all_sources().items()
                    for header in re.findall(r"^#include LC_ARCH_HEADER\((.*)\)", text, re.MULTILINE)
                    for folder in (ROOT / "src/arch").iterdir() if folder.is_dir()]
        self.assertIn(("src/arch/registers.h", "src/arch/x86_64/constants.h"), includes)
        self.assertEqual([(file, header) for file, header in includes
                          if not ((ROOT / header).is_file() and may_include_own(file, header))], [])

    def test_the_core_of_the_agent_names_nothing_above_it(self) -> None:
        code = {file: without_comments(text) for file, text in all_sources().items() if layer_of(file).startswith("agent/")}
        core = [file for file in code if layer_of(file)[6:] in AGENT_CORE]
        above = {name for file in code.keys() - core
                 for name in re.findall(r"^(?!static|typedef)\w[^=;(]*?\b(lc_\w+)(?:\([^;{]*\{|(?:\[\w*\])? =|;)", code[file], re.MULTILINE)}
        self.assertLessEqual({"lc_heap_flush", "lc_zone_path", "lc_julia_pgcstack"}, above)
        self.assertEqual([(file, name) for file in core for name in above & set(re.findall(r"\w+", code[file]))], [])

    def test_every_folder_of_runtimes_is_a_row_of_the_table(self) -> None:
        rows = re.findall(r"^ +RUNTIME\((\w+)\)", (ROOT / "runtimes/runtime.h").read_text(), re.MULTILINE)
        self.assertCountEqual(rows, [path.name for path in (ROOT / "runtimes").iterdir() if path.is_dir()])

    def test_a_language_or_a_processor_is_named_only_in_its_folder(self) -> None:
        found = [(file, folder) for file, text in all_sources().items() for folder in foreign_names(file, text)]
        self.assertEqual(found, [])

    def test_no_folder_has_many_loose_files(self) -> None:
        counts = Counter(str(PurePosixPath(file).parent) for file in all_sources())
        self.assertEqual({folder: count for folder, count in counts.items()
                          if count > MOST_LOOSE_FILES}, {})

    def test_no_two_types_have_one_name(self) -> None:
        definition = r"^(?:\} |struct (?=\w+ \{)|typedef (?!struct \w+ \w+;).*[ *])(lc_\w+)(?:;| \{)"
        files = all_sources() | sources("web/engine")
        counts = Counter(name for text in files.values() for name in set(re.findall(definition, text, re.MULTILINE)))
        self.assertLessEqual({"lc_query", "lc_grouping", "lc_option", "lc_line_ranges"}, counts.keys())
        self.assertEqual([name for name, count in counts.items() if count > 1], [])

    def test_a_name_counts_in_code_and_strings_but_not_in_comments(self) -> None:
        self.assertEqual(foreign_names("src/os/file.c", 'puts("/* Julia */"); LC_RSP;'), ["runtimes/julia", "src/arch/x86_64"])
        self.assertEqual(foreign_names("src/os/file.c", "/* Julia */ go_on(); // x86"), [])

    def test_the_rules_refuse_what_they_should(self) -> None:
        for include in [("src/base/map.c", '"', "model/profile.h"), ("src/base/map.c", "<", "model/profile.h"),
                        ("src/base/map.c", '"', "../os/file.h"), ("src/query/query.c", "<", "unistd.h"),
                        ("agent/agent.c", '"', "base/array.h"), ("agent/agent.c", "<", "zstd.h"),
                        ("agent/sample/sampler.c", '"', "agent/heap/events.h"),
                        ("agent/code/code.c", '"', "agent/sample/threads.h"),
                        ("agent/heap/events.c", '"', "runtimes/julia/place_kinds.h"),
                        ("runtimes/go/rules.c", '"', "runtimes/julia/place_kinds.h"),
                        ("runtimes/julia/walk/frames.c", '"', "agent/support/probe.h"),
                        ("runtimes/julia/rules.c", "<", "unistd.h"),
                        ("src/unwind/cfi.c", '"', "arch/x86_64/constants.h")]:
            self.assertFalse(may_include(*include), include)


if __name__ == "__main__":
    unittest.main()
