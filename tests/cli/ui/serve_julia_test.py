"""Julia code in the box of `linecost serve`: in the session that opened it, or in a Julia of its own."""
import os
import unittest
from pathlib import Path
from unittest import mock

from harness import JULIAS, with_each_julia
from package_harness import START, PackageCase
from serve_harness import Client, ServeCase, eventually

SPIN = "function spin(n)\n    s = 0.0\n    for i in 1:n s += sin(i) end\n    s\nend\n"


class Box(ServeCase, PackageCase):
    @with_each_julia
    def test_the_box_runs_in_the_session(self, julia: str) -> None:
        (self.folder / "script.jl").write_text(START + """
            secret = 41
            LineCost.start(output="outer.lcp")
            work(0.1)
            LineCost.view(view=:browser)
            readline()
            LineCost.stop()
            println("stopped")
            readline()
            println("secret is ", secret)
            @profview work(0.05) view=:browser output="last.lcp"
            """)
        session = self.launch(julia, "--startup-file=no", "script.jl")
        client = Client(session)
        self.assertTrue(client.state()["profile"]["live"])
        run = client.run(SPIN + "spin(10^7); for _ in 1:1 secret += 1 end; secret", kind="julia")
        self.assertEqual((run["phase"], client.output()), ("done", "42\n"))
        self.assertEqual(client.state()["profile"]["path"], str(self.folder / "outer.lcp"))
        self.assertLessEqual({"work", "spin"}, set(self.costs("function", self.download(client))))
        session.send("\n")
        session.expect("stopped")

        client.run("spin(10^7); zeros(10^6);", kind="julia", allocs="")
        self.assertEqual(self.stored_source(str(self.download(client)), "box[1]")[1], "for i in 1:n s += sin(i) end")
        self.assertIn("alloc-bytes", str(self.ask("info", self.download(client))["metrics"]))
        before = client.state()["profile"]
        run = client.run('println("before"); error("no such grid")', kind="julia")
        self.assertEqual((run["phase"], run["message"]), ("failed", "no such grid"))
        self.assertRegex(client.output(), r"(?s)^before\nERROR: no such grid.*box\[3\]")
        self.assertEqual(client.state()["profile"], before)

        run = client.run('display([1 2; 3 4]); display("text/html", HTML("<b>")); cd(mkpath("sub"))', kind="julia")
        self.assertEqual((run["phase"], client.output()), ("done", "2×2 Matrix{Int64}:\n 1  2\n 3  4\n<b>\n"))
        client.run("pwd")
        self.assertEqual((client.state()["folder"], client.output()), (str(self.folder / "sub"), f"{self.folder}/sub\n"))
        run = client.run('work(0.05); @profview spin(10^7) output="own.lcp"; cd("..")', kind="julia", wall="")
        self.assertEqual((run["phase"], client.state()["profile"]["path"]), ("done", str(self.folder / "sub/own.lcp")))
        self.assertEqual({"work", "spin"} & set(self.costs("function", self.download(client), "--metric", "wall")), {"spin"})

        for endless in ("sleep(1000)", "while true rand(1000) end"):
            client.start(f'println("began"); {endless}', "began", kind="julia")
            self.assertEqual(client.stop()["phase"], "stopped")
        [server] = Path(f"/proc/{session.process.pid}/task/{session.process.pid}/children").read_text().split()
        session.send("\n")
        status, output = session.finish()
        self.assertEqual((status, "secret is 42" in output, output.count(client.url)), (0, True, 2), output)
        self.assertEqual(self.ask("top", self.unpack(output.split("hours as ")[-1].splitlines()[0])),
                         self.ask("top", "last.lcp"))
        eventually(lambda: not Path(f"/proc/{server}/exe").exists())

    @unittest.skipUnless(JULIAS, "LINECOST_TEST_JULIAS names no Julia")
    def test_without_a_session_it_starts_a_julia(self) -> None:
        (self.folder / "near.jl").write_text("total = 0\n")
        with mock.patch.dict(os.environ, {"PATH": f"{Path(JULIAS[0]).parent}:{os.environ['PATH']}"}):
            client = self.serve()
        run = client.run(SPIN + 'include("near.jl"); for i in 1:3 total += i end; spin(10^7); println(total)', kind="julia")
        self.assertEqual((run["phase"], client.output()), ("done", "6\n"))
        self.assertEqual(self.stored_source(str(self.download(client)), "box.jl")[1], "for i in 1:n s += sin(i) end")
        files = self.ask("top", "--by", "file", "--sort", "total", self.download(client))["rows"]
        self.assertEqual(next(Path(row["file"]).name for row in files if row["file"]), "box.jl")


if __name__ == "__main__":
    unittest.main()
