"""What the tests of the Julia package share."""
import os
from unittest import mock

from harness import BUILD, LINECOST, ROOT, SOURCES, Case, Word

# `work` spends that many seconds of its thread's CPU time, in a line of work.jl.
START = f'using LineCost; include("{SOURCES}/work.jl")\n'


class PackageCase(Case):
    """Julia finds the package, and writes only to the test's folder and to a depot in the build tree."""

    def setUp(self) -> None:
        super().setUp()
        self.enterContext(mock.patch.dict(os.environ, {
            "JULIA_LOAD_PATH": f"{self.folder}/code:{ROOT}/julia:@stdlib", "JULIA_DEPOT_PATH": f"{BUILD}/tests/depot:",
            "JULIA_HISTORY": str(self.folder / "history"), "JULIA_PKG_OFFLINE": "true", "TMPDIR": str(self.folder),
            "LINECOST": str(LINECOST)}))

    def julia(self, julia: str, code: str, *options: Word, status: int = 0) -> str:
        """Runs the code as script.jl, and gives all that it printed."""
        (self.folder / "script.jl").write_text(code)
        done = self.call(*self.wrapper, julia, "--startup-file=no", *options, "script.jl", status=status)
        return done.stdout + done.stderr

    def stored_source(self, profile: str, file: str) -> tuple[str, str]:
        """Where the file's text comes from, and its costliest line."""
        [listing] = self.ask("source", profile, "--file", file)["files"]
        return listing["origin"], max(listing["lines"], key=lambda line: line["self"])["text"].strip()
