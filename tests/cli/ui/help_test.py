"""Help, the man page and completions, each read by its real consumer; and progress."""
import os
import re
import unittest

from harness import LINECOST, Case, Running


class Help(Case):
    def commands(self):
        overview = self.call(LINECOST, "--help").stdout
        return re.findall(r"^  (\w+)  ", overview[overview.index("Commands"):], re.M)

    def save_completions(self, shell, name):
        (self.folder / name).write_text(self.call(LINECOST, "completions", "--shell", shell).stdout)

    def test_the_man_page_has_every_command_option_and_example(self):
        rendered = self.call("groff", "-man", "-Tascii", "-P-cbou", "-rLL=200n", "-ww",
                             stdin=self.call(LINECOST, "manual").stdout)
        self.assertEqual(rendered.stderr, "")
        self.assertGreater(len(self.commands()), 15)
        for command in self.commands():
            text = self.call(LINECOST, command, "--help").stdout
            self.assertIn(f"linecost {command}", text[text.index("Examples"):])
            for wanted in re.findall(r"^  (?:-\w, )?(--[\w-]+)|^  (linecost .*)", text, re.M):
                if "--help" not in wanted:
                    self.assertIn("".join(wanted), rendered.stdout)

    def test_attach_does_not_offer_what_it_refuses(self):
        self.assertIn("--infer", self.call(LINECOST, "run", "--help").stdout)
        self.assertNotRegex(self.call(LINECOST, "attach", "--help").stdout, "--infer|--allocs|--gpu")

    def test_bash(self):
        self.save_completions("bash", "linecost.bash")

        def offers(*words):
            script = ('. ./linecost.bash; COMP_WORDS=(linecost "$@"); COMP_CWORD=$#; _linecost; echo "${COMPREPLY[*]}"')
            return self.call("bash", "-c", script, "bash", *words).stdout.split()

        self.assertEqual(offers("d"), ["diff", "doctor"])
        self.assertEqual(offers("run", "--al"), ["--allocs", "--allocs-rate"])
        self.assertEqual(offers("top", "a.lcp", "--by", "f"), ["function", "file"])
        self.assertEqual(offers("export", "--to", "=", "p"), ["pprof"])
        self.assertEqual(offers("top", "line"), [])  # so bash offers files

    def test_fish(self):
        self.save_completions("fish", "linecost.fish")
        lines = self.call("fish", "--no-config", "-c", "source linecost.fish; complete -C 'linecost doc'; "
                          "complete -C 'linecost top --by fu'; complete -C 'linecost run --wal'").stdout.splitlines()
        self.assertEqual([line.split("\t")[0] for line in lines], ["doctor", "function", "--wall"])

    def test_zsh(self):
        self.save_completions("zsh", "_linecost")
        (self.folder / "my-run.lcp").touch()
        shell = Running(["zsh", "-f"], self.folder, on_terminal=True)
        self.addCleanup(shell.close)
        shell.send('fpath=($PWD $fpath); autoload compinit; compinit -u -D; linecost() { echo "<$*>" }\n')
        shell.send("linecost exp\tmy-\t--to ppr\t--no\tx\n")
        shell.expect("<export my-run.lcp --to pprof --not-under=x>")

    def test_slow_work_shows_progress_and_wipes_it(self):
        os.mkfifo(self.folder / "slow")
        top = Running([LINECOST, "top", "slow"], self.folder, on_terminal=True)
        self.addCleanup(top.close)
        top.expect("Reading the profile... ")
        (self.folder / "slow").write_text("main;step 3\n")
        status, output = top.finish()
        self.assertEqual(status, 0)
        self.assertRegex(output, r"s\r {20,}\r3 samples")


if __name__ == "__main__":
    unittest.main()
