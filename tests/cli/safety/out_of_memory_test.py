"""Ever new stacks take bounded memory, and running out of it loses neither the recording nor the program's status."""
import resource
import unittest

import lsp_client
from harness import LINECOST, PROGRAMS, Case, line_of
from serve_harness import ServeCase

SMALL_PROFILE = "main;small 5\n"


def leave_little_memory(pid: int, spare: int) -> None:
    with open(f"/proc/{pid}/status") as status:
        used = 1024 * int(status.read().split("VmData:")[1].split()[0])
    resource.prlimit(pid, resource.RLIMIT_DATA, (used + spare, resource.RLIM_INFINITY))


def large_profile() -> str:
    """Three megabytes of text, and many times that when it is read."""
    return "".join(f"{number};{';'.join('abcdefghijklmnopqrstuvwxyz')} 1\n" for number in range(50_000))


class Recorder(Case):
    def test_folded_recursion_keeps_every_lines_costs(self) -> None:
        said = self.record("--rate", 10000, PROGRAMS / "search", 1500).stderr
        top, info = self.ask("top"), self.ask("info")
        if info["samples"] < 6000:
            self.skipTest("without perf events, too few samples are taken to need folding")
        self.assertIn("outer rounds of recursion", " ".join(said.split()))
        self.assertLess((self.folder / "linecost.lcp").stat().st_size, 2_000_000)
        totals = {row["line"]: row["total"] / top["total"] for row in top["rows"]}
        for marker, share in ("the search", 1), ("left", 1), ("right", 1), ("three parts", 0.7), ("one part", 0.24):
            self.assertAlmostEqual(totals[line_of("search.c", f"// {marker}")], share, delta=0.1, msg=marker)
        self.assertLess(min(len(stack) for stack, _ in self.stacks() if "spin" in stack), 25)
        self.assert_stacks_are_whole()

    def test_the_program_keeps_its_status_when_the_recorder_runs_out(self) -> None:
        running = self.start("sh", "-c", '"$0" 300 && "$0" 1500 7', PROGRAMS / "search")
        running.expect("ready")
        self.wait_until_saved(0.2)
        leave_little_memory(running.process.pid, 0)
        running.send("\n")
        status, said = running.finish()
        self.assertEqual((status, said.count("finished")), (7, 2), said)
        self.assertIn("out of memory", said)
        self.assertIn("linecost.lcp holds what was saved", said)
        self.assertGreater(self.ask("top")["total"], 0.2e9)


class Readers(ServeCase):
    def test_a_command_names_the_file_that_is_too_large(self) -> None:
        (self.folder / "large.txt").write_text(large_profile())
        said = self.call("prlimit", "--data=16000000", LINECOST, "top", "large.txt", status=1).stderr
        self.assertIn("too little memory for large.txt", said)

    def test_serve_refuses_a_large_profile_and_goes_on(self) -> None:
        client = self.serve()
        client.ask("POST", "/open", SMALL_PROFILE, name="first.txt")
        leave_little_memory(client.running.process.pid, 12_000_000)
        for body in large_profile(), "x" * 30_000_000:
            status, answer = client.request("POST", "/open", body, name="large.txt")
            self.assertGreaterEqual(status, 400)
            self.assertIn(b"too little memory", answer)
        client.ask("POST", "/open", SMALL_PROFILE, name="second.txt")

    def test_the_language_server_refuses_a_large_profile_and_goes_on(self) -> None:
        (self.folder / "large.txt").write_text(large_profile())
        (self.folder / "small.txt").write_text(SMALL_PROFILE)
        client = lsp_client.Client(LINECOST, self.folder)
        self.addCleanup(client.close)
        client.start()
        leave_little_memory(client.process.pid, 12_000_000)
        with self.assertRaisesRegex(lsp_client.Refused, "too little memory"):
            client.command("openProfile", str(self.folder / "large.txt"))
        client.command("openProfile", str(self.folder / "small.txt"))
        self.assertEqual(client.next_profile()["path"], str(self.folder / "small.txt"))


if __name__ == "__main__":
    unittest.main()
