"""The docs against the tree: their paths, commands and options."""
import re
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
README = ROOT / "README.md"
MANUAL = sorted((ROOT / "docs").glob("*.md"))
PAGES = [README, *MANUAL]


def table_names(file: str) -> set[str]:
    return set(re.findall(r'^    \{"([a-z-]+)", ', (ROOT / "src/cli" / file).read_text(), re.MULTILINE))


class Docs(unittest.TestCase):
    def test_every_source_path_exists(self) -> None:
        folders = "|".join(["agent", "bench", "editors", "julia", "scripts", "src", "tests", "web"])
        paths = [(page.name, path) for page in PAGES
                 for path in re.findall(rf"`((?:{folders})/[\w./-]*)`", page.read_text()) if "NAME" not in path]
        self.assertIn(("architecture.md", "src/base/"), paths)
        self.assertEqual([(page, path) for page, path in paths if not (ROOT / path).exists()], [])

    def test_every_option_is_in_the_manual(self) -> None:
        options = table_names("options.c") - {"help", "output", "quiet"}  # the manual gives the last two as letters
        self.assertIn("metric", options)
        named = set(re.findall(r"--([a-z-]+)", "".join(page.read_text() for page in MANUAL)))
        self.assertEqual(options - named, set())

    def test_every_command_in_a_quotation_exists(self) -> None:
        quoted = {word for page in PAGES for word in re.findall(r"`linecost ([a-z][a-z-]*)", page.read_text())}
        self.assertIn("run", quoted)
        self.assertEqual(quoted - table_names("commands.c"), set())


if __name__ == "__main__":
    unittest.main()
