"""A shell in a terminal of 80 by 24, through a tmux server of the test's own: keys go in, and screens come out."""
import os
import shlex
import subprocess
import textwrap
import time
from collections.abc import Callable

from harness import BUILD, LINECOST, PATIENCE, Case, Word

WRITE_SKETCH = BUILD / "tests/cli/write_sketch"


class ScreenCase(Case):
    """linecost.lcp is the profile of write_sketch.c."""

    def setUp(self) -> None:
        super().setUp()
        self.write_sketch()
        unwanted = ("NO_COLOR", "TMUX", "PS1", "LINES", "COLUMNS", "ENV", "EDITOR", "VISUAL", "LINECOST_EDITOR")
        self.environment = {name: value for name, value in os.environ.items() if name not in unwanted} | {
            "LC_ALL": "C.UTF-8", "HISTFILE": "", "PATH": f"{LINECOST.parent}:{os.environ['PATH']}"}
        self.tmux("new-session", "-d", "-x", 80, "-y", 24,
                  "timeout --foreground -s HUP 600 bash --norc --noediting")
        self.addCleanup(self.tmux, "kill-server")
        self.expect("bash")

    def write_sketch(self, *arguments: str) -> None:
        (self.folder / "new.lcp").write_bytes(subprocess.check_output([WRITE_SKETCH, *arguments]))
        (self.folder / "new.lcp").replace(self.folder / "linecost.lcp")

    def tmux(self, *words: Word) -> str:
        return subprocess.check_output(["tmux", "-u", "-f", os.devnull, "-S", "tmux", *map(str, words)],
                                       cwd=self.folder, env=self.environment, encoding="utf-8", timeout=PATIENCE)

    def type_command(self, command: str) -> None:
        self.tmux("send-keys", "-l", f'{command}; echo "ended $?"\r')

    def open(self, command: str = "linecost tui") -> None:
        self.type_command(command)
        self.expect("q quit")

    def press(self, keys: str) -> None:
        """The keys are tmux's names for them. Any other word is typed."""
        self.tmux("send-keys", *shlex.split(keys))

    def mouse(self, button: int, column: int, row: int, pressed: bool = True) -> None:
        """In whichever of xterm's two encodings the program has asked for."""
        if self.tmux("display", "-p", "#{mouse_sgr_flag}").strip() == "1":
            report = f"\033[<{button};{column + 1};{row + 1}{'M' if pressed else 'm'}".encode()
        else:
            report = b"\033[M" + bytes([32 + (button if pressed else 3), 33 + column, 33 + row])
        self.tmux("send-keys", "-H", *report.hex(" ").split())

    def click(self, column: int, row: int) -> None:
        self.mouse(0, column, row)
        self.mouse(0, column, row, pressed=False)

    def resize(self, width: int, height: int) -> None:
        self.tmux("resize-window", "-x", width, "-y", height)

    def wait_for(self, holds: Callable[[str], object], wanted: str, *options: str) -> str:
        deadline = time.monotonic() + PATIENCE
        while not holds(screen := self.tmux("capture-pane", "-p", *options)):
            self.assertLess(time.monotonic(), deadline, f"wanted\n{wanted}\nand the screen is\n{screen}")
            time.sleep(0.01)
        return screen

    def expect(self, *texts: str, without: str = "\0") -> str:
        return self.wait_for(lambda screen: all(text in screen for text in texts) and without not in screen,
                             f"{texts}, without {without!r}")

    def expect_lines(self, lines: str) -> None:
        """Whole lines, one after the other. Each is written after a `|`."""
        block = "".join(line[1:] + "\n" for line in textwrap.dedent(lines).strip().splitlines())
        self.wait_for(lambda screen: "\n" + block in "\n" + screen, block)

    def expect_selected(self, text: str) -> None:
        """The line above the bar describes the selected row."""
        self.wait_for(lambda screen: screen.splitlines()[-2] == text, text)
