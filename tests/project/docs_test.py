"""The docs against the tree: their links, paths, commands and options."""
import re
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
README = ROOT / "README.md"
MANUAL = sorted((ROOT / "docs").glob("*.md"))
INTERNALS = sorted((ROOT / "docs/internals").glob("*.md"))
PAGES = [README, ROOT / "CONTRIBUTING.md", ROOT / "CHANGELOG.md", *MANUAL, *INTERNALS]


def without_blocks(text: str) -> str:
    return re.sub(r"^```.*?^```", "", text, flags=re.MULTILINE | re.DOTALL)


def links(page: Path) -> list[str]:
    prose = re.sub(r"`[^`\n]*`", "", without_blocks(page.read_text()))
    return [link for link in re.findall(r"\]\(([^)\s]+)\)", prose) if "://" not in link]


def anchors(page: Path) -> list[str]:
    headings = re.findall(r"^#+ (.+)$", without_blocks(page.read_text()), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def leads_somewhere(page: Path, link: str) -> bool:
    path, _, anchor = link.partition("#")
    target = page.parent / path if path else page
    return target.exists() and (not anchor or anchor in anchors(target))


def table_names(file: str) -> set[str]:
    return set(re.findall(r'^    \{"([a-z-]+)", ', (ROOT / "src/cli" / file).read_text(), re.MULTILINE))


class Docs(unittest.TestCase):
    def test_every_link_leads_to_a_file_and_a_heading(self) -> None:
        self.assertIn("docs/reading.md", links(README))
        self.assertEqual([(page.name, link) for page in PAGES for link in links(page)
                          if not leads_somewhere(page, link)], [])

    def test_a_broken_link_is_noticed(self) -> None:
        for link in ["docs/no-such-page.md", "docs/reading.md#no-such-heading", "#no-such-heading"]:
            self.assertFalse(leads_somewhere(README, link), link)

    def test_readme_lists_every_page(self) -> None:
        listed = {link.partition("#")[0] for link in links(README)}
        self.assertEqual([page.name for page in MANUAL if f"docs/{page.name}" not in listed], [])

    def test_the_architecture_leads_to_every_page_on_internals(self) -> None:
        listed = {link.partition("#")[0] for link in links(ROOT / "docs/architecture.md")}
        self.assertEqual([page.name for page in INTERNALS if f"internals/{page.name}" not in listed], [])

    def test_every_source_path_exists(self) -> None:
        folders = "|".join(["agent", "bench", "editors", "julia", "runtimes", "scripts", "src", "tests", "web"])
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
