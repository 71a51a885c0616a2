"""`linecost lsp` and `top --quickfix`, mostly on the profile of write_sketch.c."""
import os
import subprocess
import unittest

from harness import BUILD, LINECOST, PATIENCE, PROGRAMS, SOURCES, Case, line_of
from lsp_client import Client, Refused, framed, span

WRITE_SKETCH = BUILD / "tests/cli/write_sketch"
SOLVE = """void step(void) {
    sort(cells);
\tsum += 重み * cafe\u0301; /* \033[2J */
}
int main(void) {
    step();
}
void walk(node *n) { walk(grow(n)); }
void worker(void) { walk(root); }
"""
HINTS = {(1, 16): "██████ 60%", (2, 30): "███ 30%", (5, 11): "░░░░░░░░░ 90% in calls", (7, 37): "█ 10% alloc 100%",
         (8, 33): "░ 10% in calls"}


class Served(Case):
    def setUp(self):
        super().setUp()
        self.folder = self.folder.resolve() / "my wörk #1 100%"
        self.folder.mkdir()
        self.source = self.folder / "solve.c"
        self.source.write_text(SOLVE)
        self.age = 100

    def put(self, name, contents):
        """Each is newer than the last, whatever the clock's grain."""
        (self.folder / "new").write_bytes(contents)
        self.age += 1
        os.utime(self.folder / "new", (self.age, self.age))
        (self.folder / "new").replace(self.folder / name)

    def put_sketch(self, name="linecost.lcp", *arguments):
        self.put(name, subprocess.check_output([WRITE_SKETCH, *arguments]))

    def serve(self, *options, **params):
        client = Client(LINECOST, self.folder, *options)
        self.addCleanup(client.close)
        client.start(**params)
        client.open(self.source, SOLVE)
        return client


class Showing(Served):
    def setUp(self):
        super().setUp()
        self.put_sketch()

    def test_hints_stand_at_the_ends_of_costly_lines(self):
        client = self.serve()
        self.assertEqual(client.hints(), HINTS)
        self.assertEqual((list(client.hints(0, 2)), list(client.hints(2, 3))), ([(1, 16)], [(2, 30)]))

    def test_any_line_end_and_a_byte_order_mark_change_nothing(self):
        client = self.serve()
        for text in (SOLVE.replace("\n", "\r\n"), SOLVE.replace("\n", "\r"), "\ufeff" + SOLVE, SOLVE.rstrip()):
            client.change(text)
            self.assertEqual(client.hints(), HINTS)

    def test_an_edited_line_is_stale_until_the_edit_is_undone(self):
        client = self.serve()
        client.change("𝐱𝐲", 1, 9, 1, 9)
        client.change("_", 1, 13, 1, 13)
        self.assertEqual(client.hints(1, 2), {(1, 21): "██████ 60% (stale)"})
        self.assertIn("edited since it ran", client.hover(1))
        client.change("", 1, 9, 1, 14)
        self.assertEqual(client.hints(), HINTS)

    def test_columns_are_in_utf_16_whatever_else_the_client_knows(self):
        client = self.serve(capabilities={"general": {"positionEncodings": ["utf-8", "utf-32", "utf-16"]}})
        self.assertEqual((client.capabilities["positionEncoding"], client.hints()), ("utf-16", HINTS))

    def test_half_a_surrogate_pair_is_one_column(self):
        client = self.serve()
        for half in "\ud83d", "\udc0c":
            client.change(SOLVE.replace("(cells);\n", f"(cells);{half}\n"))
            self.assertEqual(client.hints(1, 3), {(1, 17): "██████ 60% (stale)", (2, 30): "███ 30%"})

    def test_a_query_that_gets_nothing_says_so(self):
        for options, notice in ((["--metric", "wal"], "no metric 'wal'; showing cpu"), (["--hide", "qsrot"], "qsrot"),
                                (["absent.lcp"], "no profile at absent.lcp")):
            self.assertIn(notice, self.serve(*options).claim(method="window/showMessage")["params"]["message"])

    def test_a_deleted_line_gives_its_hint_to_no_other(self):
        client = self.serve()
        client.change("", 1, 0, 2, 0)
        self.assertEqual(client.hints(0, 4), {(1, 30): "███ 30%"})

    def test_a_line_is_found_again_between_any_two_texts(self):
        client = self.serve()
        texts = {"oldText": "one();\ntwo();\nthree();\n", "newText": "// é\r\n\r\none();\r\nthree();\r\n"}
        self.assertEqual([client.ask("linecost/movedLine", texts | {"line": line}) for line in (0, 1, 2, 9)], [2, 3, 3, 9])
        self.assertRaisesRegex(Refused, "newText", client.ask, "linecost/movedLine", {"oldText": "", "line": 0})

    def test_hover_tells_all_about_a_line(self):
        client = self.serve()
        self.assertEqual(client.hover(1).splitlines()[1:-1], ["line        600 ms   60% of all cpu, 600 samples",
                                                             "                     67% of step (900 ms)",
                                                             "calls       600 ms  100% qsort"])
        self.assertRegex(client.hover(5), r"own +0 s +0% .*\ncalls +900 ms +100% step")
        self.assertRegex(client.hover(7), r"(?s)causes +100 ms +100% alloc.*also +10.0 kB +100% of all alloc-bytes")
        self.assertIsNone(client.hover(3))

    def test_hover_gives_other_metrics_where_the_shown_one_has_no_sample(self):
        self.assertRegex(self.serve("--metric", "alloc-bytes").hover(1), r"line +0 B .*\nalso +600 ms +60% of all cpu")

    def test_hover_gives_other_metrics_in_a_file_with_no_cost_in_the_shown_one(self):
        client = self.serve("--metric", "alloc-bytes", "--not-under", "worker")
        self.assertRegex(client.hover(1), r"line +0 B .*\nalso +600 ms +67% of all cpu")
        self.assertEqual((client.hints(), client.about("textDocument/codeLens"), client.hover(3)), ({}, [], None))
        client.command("switchMetric", "cpu")
        self.assertIn((1, 16), client.hints())

    def test_hover_is_plain_text_for_a_client_that_reads_no_markdown(self):
        def hover(*formats):
            client = self.serve(capabilities={"textDocument": {"hover": {"contentFormat": formats}}})
            return client.about("textDocument/hover", position={"line": 1, "character": 0})["contents"]
        plain, marked = hover("plaintext"), hover("plaintext", "markdown")
        self.assertEqual((plain["kind"], marked["kind"]), ("plaintext", "markdown"))
        self.assertEqual(f"```text\n{plain['value']}\n```", marked["value"])

    def test_helix_is_sent_to_the_hottest_line_though_it_does_not_ask(self):
        client = self.serve(clientInfo={"name": "helix"})
        client.command("nextHottest")
        self.assertEqual(client.claim(method="window/showDocument")["params"]["selection"]["start"]["line"], 1)

    def test_a_lens_counts_a_recursive_function_once(self):
        lenses = self.serve().about("textDocument/codeLens")
        self.assertEqual([lens["command"]["title"] for lens in lenses],
                         ["step: 900 ms, 90% of cpu", "main: 900 ms, 90% of cpu", "walk: 100 ms, 10% of cpu",
                          "worker: 100 ms, 10% of cpu"])

    def test_a_finding_follows_its_line_and_goes_when_that_is_edited(self):
        client = self.serve()

        def published():
            found = client.claim(method="textDocument/publishDiagnostics")["params"]["diagnostics"]
            return [(each["range"], each["code"], each["message"][-12:]) for each in found]
        self.assertEqual(published(), [(span(2, 1, 2, 30), "global", "(30% of cpu)")])
        client.change("\n", 0, 0, 0, 0)
        self.assertEqual(published(), [(span(3, 1, 3, 30), "global", "(30% of cpu)")])
        client.change("local", 3, 1, 3, 4)
        self.assertEqual(published(), [])

    def test_a_client_that_draws_gets_data_and_no_hints(self):
        client = self.serve(initializationOptions={"inlayHints": False})
        self.assertEqual((client.capabilities["inlayHintProvider"], client.hints()), (False, {}))
        lines = {line["line"]: line for line in client.about("linecost/lines")["lines"]}
        self.assertEqual(list(lines), [1, 2, 5, 7, 8])
        self.assertAlmostEqual(lines[1]["functionShare"], 2 / 3)
        self.assertEqual(lines[7], {"line": 7, "share": 0.1, "ownShare": 0.1, "functionShare": 1, "cost": "100 ms",
                                    "label": "10% alloc 100%", "cause": "alloc", "causes": {"alloc": 1}, "stale": False})

    def test_the_metric_switches_and_outlasts_the_profile(self):
        client = self.serve(capabilities={"workspace": {"inlayHint": {"refreshSupport": True}}})
        client.claim(method="workspace/inlayHint/refresh")
        [action] = [each for each in client.about("textDocument/codeAction", range=span(1, 0, 1, 0))
                    if "alloc-bytes" in each["title"]]
        client.ask("workspace/executeCommand", action)
        client.claim(method="workspace/inlayHint/refresh")
        self.assertEqual(client.hints(), {(7, 37): "██████████ 100%", (8, 33): "░░░░░░░░░░ 100% in calls"})
        self.put_sketch()
        self.assertEqual([client.next_profile()["metric"] for _ in range(2)], ["alloc-bytes"] * 2)
        self.assertRaisesRegex(Refused, "no metric 'joules'", client.command, "switchMetric", "joules")
        self.assertEqual((client.command("switchMetric"), client.hints()), ("cpu", HINTS))

    def test_a_metric_that_the_query_does_not_suit_is_refused_or_passed_over(self):
        self.record("-q", "-o", "heap.lcp", "--allocs=all", PROGRAMS / "allocs", 1000)
        client = self.serve("heap.lcp", "--metric", "alloc-count", "--time", "0:")
        self.assertRaisesRegex(Refused, "the peak is one moment", client.command, "switchMetric", "peak-bytes")
        metrics = {metric["name"] for metric in self.ask("info", "heap.lcp")["metrics"]} - {"peak-bytes"}
        shown = [client.command("switchMetric") for _ in metrics]
        self.assertEqual((set(shown), shown[-1]), (metrics, "alloc-count"))

    def test_the_next_hottest_line_is_found_in_open_and_closed_files(self):
        client = self.serve()

        def jump(*cursor):
            found = client.command("nextHottest", *cursor)
            self.assertEqual(found["uri"], self.source.as_uri())
            return found["range"]["start"]["line"]
        self.assertEqual([jump() for _ in range(4)], [1, 2, 7, 1])
        self.assertEqual([jump(self.source.as_uri(), line) for line in (2, 0)], [7, 1])
        client.notify("textDocument/didClose", {"textDocument": client.document})
        self.source.write_text("\n\n" + SOLVE)
        self.assertEqual(jump(), 4)
        self.source.unlink()
        self.assertIsNone(client.command("nextHottest"))

    def test_a_namesake_with_another_text_gets_nothing(self):
        client = self.serve()
        client.open(self.source, "int solve(void) {\n    return 1;\n}\n" * 4)
        self.assertEqual(client.hints(), {})

    def test_quickfix_lists_lines_as_a_compiler_does(self):
        self.assertEqual(self.call(LINECOST, "top", "--quickfix", "--limit", 0).stdout.splitlines(), [
            "solve.c:2: 60% (600 ms) in step; mostly in qsort",
            "solve.c:3: 30% (300 ms) in step; `sum` is a global, so the compiler stores it on every pass: add up in a "
            "local instead",
            "solve.c:8: 10% (100 ms) in walk; alloc 100%; mostly in malloc"])
        self.assertIn("--by", self.call(LINECOST, "top", "--quickfix", "--by", "thread", status=2).stderr)


class Following(Served):
    def test_the_newest_profile_is_shown_whatever_befalls_it(self):
        client = self.serve()
        self.assertEqual((client.first_profile["path"], client.hints(), client.hover(1)), (None, {}, None))
        self.assertRaisesRegex(Refused, "linecost run", client.command, "nextHottest")
        self.put_sketch("linecost.lcp", "half")
        self.assertFalse(client.next_profile()["complete"])
        self.assertEqual(client.hints(1, 3), {(1, 16): "██████████ 100%"})
        self.put_sketch("other.lcp")
        self.assertEqual((client.next_profile()["path"], client.hints()), (str(self.folder / "other.lcp"), HINTS))
        self.put("other.lcp", b"\0\1 no profile")
        self.assertIn("other.lcp", client.next_profile()["error"])
        self.assertIn("other.lcp", client.claim(method="window/showMessage")["params"]["message"])
        self.assertEqual(client.hints(), {})
        (self.folder / "other.lcp").unlink()
        self.assertEqual(client.next_profile()["path"], str(self.folder / "linecost.lcp"))

    def test_an_edit_of_the_projects_settings_shows_at_once(self):
        self.put_sketch()
        client = self.serve()
        self.put("linecost.conf", b"yours solve.c\n")
        self.assertIn("linecost.conf:1: 'yours' is not a setting", client.next_profile()["error"])
        self.put("linecost.conf", b"mine libc.so.6\n")
        self.assertIsNone(client.next_profile()["error"])
        self.assertEqual(client.hints(1, 2), {(1, 16): "░░░░░░ 60% in calls"})

    def test_a_profile_that_is_cut_anywhere_misplaces_no_hint(self):
        whole = subprocess.check_output([WRITE_SKETCH])
        client = self.serve()
        for length in range(1, len(whole), 37):
            self.put("cut", whole[:length])
            try:
                client.command("openProfile", "cut")
            except Refused:
                self.assertEqual(client.hints(), {})
            self.assertLessEqual(client.hints().keys(), HINTS.keys())

    def test_opening_and_clearing_hold_until_the_next_recording(self):
        self.put_sketch()
        self.put_sketch("kept", "half")
        client = self.serve()
        self.assertRaisesRegex(Refused, "no profile at absent", client.command, "openProfile", "absent")
        self.assertEqual(client.hints(), HINTS)
        client.command("openProfile", (self.folder / "kept").as_uri())
        self.assertEqual(client.next_profile()["path"], str(self.folder / "kept"))
        client.command("clearProfile")
        self.assertEqual((client.next_profile()["path"], client.hints()), (None, {}))
        self.put_sketch()
        self.assertEqual((client.next_profile()["complete"], client.hints()), (True, HINTS))

    def test_a_query_comes_and_goes_with_the_profile_that_is_opened(self):
        self.put_sketch()
        client = self.serve()
        client.command("openProfile", "linecost.lcp", [["thread", "7"], ["time", "0.6:"]])
        self.assertEqual((client.next_profile()["filters"], client.hints(1, 3)),
                         ("--thread 7 --time 0.6:", {(2, 30): "██████████ 100%"}))
        self.put_sketch()
        self.assertEqual((client.next_profile()["filters"], client.hints()), (None, HINTS))

    def test_an_open_that_fails_changes_nothing(self):
        self.put("damaged", b"\0\1 no profile")
        self.put_sketch("kept", "half")
        self.put_sketch()
        client = self.serve()
        for message, *arguments in (("damaged", "damaged"), ("no metric", "kept", [["metric", "joules"]]),
                                    ("regular expression", "linecost.lcp", [["under", "/(/"]]),
                                    ("FROM:TO", "kept", [["time", "soon"]]), ("pairs", "kept", ["under"]),
                                    ("pairs", "kept", {"under": "step"})):
            self.assertRaisesRegex(Refused, message, client.command, "openProfile", *arguments)
            self.assertEqual(client.hints(), HINTS)
        self.assertNotIn("linecost/profileChanged", [message.get("method") for message in client.unclaimed])

    def test_clearing_holds_while_the_recording_grows(self):
        whole = subprocess.check_output([WRITE_SKETCH])
        (self.folder / "linecost.lcp").write_bytes(whole[:-1])
        client = self.serve()
        client.command("clearProfile")
        with (self.folder / "linecost.lcp").open("ab") as growing:
            growing.write(whole[-1:])
        # Even an open that fails first looks at the files.
        self.assertRaises(Refused, client.command, "openProfile", "solve.c")
        self.assertEqual(client.hints(), {})

    def test_clearing_holds_in_the_next_server_until_there_is_a_new_recording(self):
        self.put_sketch()
        client = self.serve()
        options = {"cleared": client.command("clearProfile")}
        self.assertIsNone(self.serve(initializationOptions=options).first_profile["path"])
        self.put_sketch()
        self.assertEqual(self.serve(initializationOptions=options).hints(), HINTS)

    def test_paths_of_another_machine_go_to_the_longest_ending(self):
        for name in ("a", "b", "c"):
            (self.folder / name).mkdir()
            (self.folder / name / "util.c").write_text("one();\ntwo();\n")
        self.put("far.out", b"# callgrind format\nevents: Ir\nfl=/far/away/a/util.c\nfn=f\n1 30\n"
                            b"fl=C:\\far\\b\\util.c\nfn=g\n2 10\n")
        client = self.serve("far.out")
        # The profile has no text, and is older than the files.
        for name, hints in (("a", {(0, 6): "███████▌ 75% (stale)"}), ("b", {(1, 6): "██▌ 25% (stale)"}), ("c", {})):
            client.open(self.folder / name / "util.c", "one();\ntwo();\n")
            self.assertEqual(client.hints(), hints)
        listed = self.call(LINECOST, "top", "far.out", "--quickfix").stdout.splitlines()
        self.assertEqual([line.split(": ")[0] for line in listed],
                         [f"{self.folder}/a/util.c:1", f"{self.folder}/b/util.c:2"])

    def test_a_recording_shows_in_a_copy_of_its_source(self):
        client = self.serve()
        text = (SOURCES / "split.c").read_text()
        (self.folder / "split.c").write_text(text)
        client.open(self.folder / "split.c", text)
        self.record(PROGRAMS / "split", 300)
        while not client.next_profile()["complete"]:
            pass
        shares = {line["line"] + 1: line["share"] for line in client.about("linecost/lines")["lines"]}
        self.assert_shares(shares, {line_of("split.c", f"BURN({tenths} *"): 10 * tenths for tenths in (6, 3, 1)}, 15)
        lenses = {lens["command"]["title"].split(":")[0]: lens["range"]["start"]["line"] + 1
                  for lens in client.about("textDocument/codeLens")}
        self.assertEqual(lenses["sixty"], line_of("split.c", "void sixty"))


class Protocol(Served):
    def test_no_malformed_message_stops_the_server(self):
        self.put_sketch()
        client = self.serve()
        for data, code in ((framed(b"{nonsense"), -32700), (framed(b"[" * 100_000), -32700), (framed(b"42"), -32600),
                           (b"Content-Length: 99999999999999999999\r\n\r\n", -32700),
                           (b"Content-Length: 5\r\n\r\n" + b'{"too": "long"}', -32700),
                           (b"noise\r\n\r\nContent-Length: -1\r\n\r\n" + framed(b""), -32700)):
            client.write(data)
            self.assertEqual(client.claim(id=None, method=None)["error"]["code"], code, data[:50])
            self.assertEqual(client.hints(), HINTS)
        self.assertRaisesRegex(Refused, "-32601", client.ask, "textDocument/rename")
        for params in (None, [], {"textDocument": 5, "position": {"line": -1}, "range": "all", "command": {}}):
            for method in ("textDocument/hover", "textDocument/inlayHint", "workspace/executeCommand"):
                self.assertRaises(Refused, client.ask, method, params)
            for method in ("didOpen", "didChange", "didClose"):
                client.notify(f"textDocument/{method}", params)
        client.change("backwards", 5, 0, 1, 0)
        self.assertEqual(client.hints(), HINTS)

    def test_it_ends_as_the_protocol_says(self):
        client = Client(LINECOST, self.folder)
        self.addCleanup(client.close)
        self.assertRaisesRegex(Refused, "-32002", client.ask, "linecost/lines")
        client.start()
        self.assertIsNone(client.ask("shutdown"))
        self.assertRaisesRegex(Refused, "-32600", client.ask, "linecost/lines")
        client.notify("exit", None)
        self.assertEqual(client.process.wait(PATIENCE), 0)
        self.call(LINECOST, "lsp", status=1, stdin="Content-Length: 50\r\n\r\n{")


if __name__ == "__main__":
    unittest.main()
