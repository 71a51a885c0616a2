"""A real Neovim, with the very set-up that docs/editors.md gives."""
import os
import re
import subprocess
import unittest
from pathlib import Path

from harness import IN_CI, LINECOST, ROOT, Case
from lsp_test import SOLVE, WRITE_SKETCH


class Neovim(Case):
    def test_the_documented_set_up_shows_costs(self):
        found = subprocess.run([ROOT / "scripts/conda-tool", "neovim", "nvim=0.12"], stdout=subprocess.PIPE, text=True,
                               check=IN_CI)
        if found.returncode:
            self.skipTest("Neovim could not be installed")
        [set_up] = re.findall(r"```lua\n(.*?)```", (ROOT / "docs/editors.md").read_text(), re.DOTALL)
        self.folder /= "my wörk"
        self.folder.mkdir()
        (self.folder / "init.lua").write_text(set_up)
        (self.folder / "solve.c").write_text(SOLVE, newline="\r\n")
        (self.folder / "linecost.lcp").write_bytes(subprocess.check_output([WRITE_SKETCH]))
        (self.folder / "half").write_bytes(subprocess.check_output([WRITE_SKETCH, "half"]))
        folders = [f"XDG_{kind}_HOME={self.folder}/home" for kind in ("CONFIG", "DATA", "STATE", "CACHE")]
        ended = self.call("env", f"PATH={LINECOST.parent}:{os.environ['PATH']}", *folders,
                          f"{found.stdout.strip()}/bin/nvim", "--headless", "-n", "-u", "init.lua", "-l",
                          Path(__file__).with_name("neovim_steps.lua"))
        self.assertIn("all steps passed", ended.stderr)


if __name__ == "__main__":
    unittest.main()
