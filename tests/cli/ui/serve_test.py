"""`linecost serve`, through HTTP. tests/web has the page's own tests."""
import gzip
import os
import random
import signal
import time
import unittest
from pathlib import Path
from unittest import mock

from harness import LINECOST, PROGRAMS
from serve_harness import Client, ServeCase, eventually

WORK = "awk 'BEGIN { for (i = 0; i < 2000000; i++) s += i }'"
ENDLESS = "awk 'BEGIN { print \"began\"; while (1) s++ }'"
ROUTES = [("GET", "/"), ("GET", "/state"), ("GET", "/profile"), ("GET", "/output"), ("GET", "/line"),
          ("POST", "/run"), ("POST", "/stop"), ("POST", "/show"), ("POST", "/return"), ("POST", "/open")]
DAY = 24 * 60 * 60


def lives(pid: str) -> bool:
    return Path("/proc", pid).exists()


class Guards(ServeCase):
    def test_every_route_wants_the_token_the_host_and_the_origin(self) -> None:
        client = self.serve()
        tokens = [None, "", client.token[:-1], client.token + "0", client.token[:-1] + "x", self.serve().token]
        hosts = ["example.invalid", "127.0.0.1.example.invalid", "localhost:80@example.invalid", "localhostx", ""]
        origins = ["null", "http://example.invalid", f"http://127.0.0.1:{client.port + 1}", "http://127.0.0.1"]
        for method, path in ROUTES:
            body = "touch ran" if path == "/run" else ""
            statuses = [client.request(method, path, body, token=token)[0] for token in tokens]
            statuses += [client.request(method, path, body, {"Host": host})[0] for host in hosts]
            statuses += [client.request(method, path, body, {"Origin": origin})[0] for origin in origins]
            self.assertEqual(set(statuses), {403}, path)
        self.assertNotIn("run", client.state())

    def test_a_tunnel_may_start_at_another_port(self) -> None:
        client = self.serve()
        client.running.expect(f"ssh -L {client.port}:127.0.0.1:{client.port} ")
        for host in ("localhost:9000", "127.0.0.1:9000", "[::1]:9000"):
            self.assertEqual(client.request("POST", "/stop", "", {"Host": host, "Origin": f"http://{host}"})[0], 200)

    def test_it_listens_on_loopback_only(self) -> None:
        port = f":{self.serve().port:04X}"
        rows = [line.split() for table in Path("/proc/net").glob("tcp*") for line in table.read_text().splitlines()]
        self.assertEqual([row[1] for row in rows if row[1].endswith(port) and row[3] == "0A"], ["0100007F" + port])

    def test_no_file_is_served_by_its_path(self) -> None:
        (self.folder / "secret").write_text("secret")
        client = self.serve()
        for path in ("/secret", f"{self.folder}/secret", f"/../..{self.folder}/secret", "/profile/../secret", "/run"):
            self.assertEqual(client.request("GET", path), (404, b"There is no such route."))

    def test_a_line_is_looked_for_only_in_a_source_of_the_profile(self) -> None:
        client = self.serve()
        self.assertEqual(client.ask("GET", "/line", source=str(self.folder / "missing.c"), line="7"), b"7")
        for line in (None, "0", "-1", "7x", "4294967296"):
            self.assertEqual(client.request("GET", "/line", source="solve.c", line=line)[0], 400)

    def test_a_large_request_is_refused_before_it_is_sent(self) -> None:
        client = self.serve()
        for path, limit in (("/run", 32 << 10), ("/open", 1 << 30), ("/stop", 0)):
            status, answer = client.request("POST", path, "", {"Content-Length": str(limit + 1)})
            self.assertEqual((status, answer.decode()), (413, f"That is too large. The limit is {limit:,} bytes."))
        self.assertEqual(client.request("POST", "/open", "", {"Transfer-Encoding": "chunked"})[0], 411)
        for text, kind in ((" \n", "command"), ("true\0", "command"), ("true", "perl")):
            self.assertEqual(client.request("POST", "/run", text, kind=kind)[0], 400)

    def test_the_token_is_in_no_command_line_environment_or_report(self) -> None:
        opener = self.folder / "xdg-open"
        opener.write_text('#!/bin/sh\n{ echo "$@"; env; } > part; mv part opened\n')
        opener.chmod(0o755)
        with mock.patch.dict(os.environ, {"DISPLAY": ":99", "PATH": f"{self.folder}:{os.environ['PATH']}"}):
            client = self.serve("--open")
        eventually((self.folder / "opened").exists)
        opened = (self.folder / "opened").read_text()
        link = Path(opened.splitlines()[0])
        self.assertIn(client.url, link.read_text())
        self.assertEqual(link.parent.stat().st_mode & 0o777, 0o700)
        client.run(f"env; cat /proc/{client.running.process.pid}/cmdline; {WORK}")
        self.assertIn("--open", client.output())
        self.assertNotIn(client.token, opened + client.output() + Path(client.state()["profile"]["report"]).read_text())
        client.running.process.terminate()
        self.assertEqual((client.running.finish()[0], link.exists()), (0, False))

    def test_a_port_that_is_taken_and_a_missing_file_are_named(self) -> None:
        port = self.serve().port
        self.assertIn(f"{port}: Address already in use", self.call(LINECOST, "serve", "--port", port, status=1).stderr)
        self.assertIn("absent.lcp", self.call(LINECOST, "serve", "absent.lcp", status=1).stderr)


class Runs(ServeCase):
    def test_a_command_is_recorded_and_a_failure_keeps_that_profile(self) -> None:
        client = self.serve()
        self.assertEqual((client.request("GET", "/profile")[0], "profile" in client.state()), (404, False))
        self.assertEqual(client.run(f"'{PROGRAMS}/split' 100", wall="")["phase"], "done")
        first = client.state()["profile"]
        self.assertEqual(self.ask("top", self.download(client)), self.ask("top", first["path"]))
        self.assertIn("sixty", self.costs("function", first["path"], "--metric", "wall"))

        run = client.run("no-such-program 'a b'")
        self.assertEqual((run["phase"], run["message"], run["unseen"]), ("failed", "It ended with status 127.", False))
        self.assertEqual(client.output(), "linecost: no-such-program: command not found\n")
        run = client.run(f"{WORK}; echo broken >&2; kill -SEGV $$")
        self.assertEqual((run["message"], client.output()), ("It ended with status 139 (Segmentation fault).", "broken\n"))
        self.assertEqual(client.state()["profile"], first)
        client.ask("POST", "/show")
        self.assertIn("broken", client.state()["profile"]["name"])

    def test_the_box_reads_as_a_shell_does(self) -> None:
        client = self.serve()
        (self.folder / "a.txt").touch()
        for text, printed in (("printf '[%s]' 'a  b' *.txt # c", "[a  b][a.txt]"), ("X=1 printenv X", "1\n"),
                              (" X=2 printenv X", "2\n"), ("cat; echo é | tr -d x", "é\n")):
            self.assertEqual((client.run(text)["phase"], client.output()), ("done", printed))

    def test_output_and_samples_come_while_it_runs_and_stop_shows_the_profile(self) -> None:
        client = self.serve()
        client.start(ENDLESS, "began")
        self.assertEqual(client.request("POST", "/run", "true")[0], 409)
        eventually(lambda: client.state()["run"]["samples"])
        self.assertEqual(client.stop()["phase"], "stopped")
        self.assertTrue(self.ask("info", self.download(client))["complete"])

    def test_a_flood_keeps_only_its_end(self) -> None:
        client = self.serve()
        length = client.run("seq 300000")["output"]
        whole = "".join(f"{number}\n" for number in range(1, 300001)).encode()
        head, _, tail = client.ask("GET", "/output").partition(b"\n")
        self.assertEqual((length, tail), (len(whole), whole[int(head.split()[1]):]))
        self.assertLess(len(tail), 300000)
        self.assertEqual(client.ask("GET", "/output", **{"from": str(length - 7)}), b"1 %d\n300000\n" % (length - 7))

    def start_stubborn(self, client: Client, trap: str = "") -> list[str]:
        """A shell, a child that ignores Ctrl-C, and an orphan in a session of its own."""
        client.start(f"{trap} (setsid sleep 200 & echo $!); sleep 200 & echo $! $$ ready; {WORK}; wait", "ready")
        pids = client.output().split()[:3]
        self.assertTrue(all(map(lives, pids)))
        return pids

    def test_stop_ends_what_ignores_it_and_what_left_the_group(self) -> None:
        client = self.serve()
        pids = self.start_stubborn(client, "trap '' INT TERM;")
        self.assertEqual(client.stop()["phase"], "stopped")
        self.assertEqual(list(filter(lives, pids)), [])
        self.assertTrue(self.ask("info", self.download(client))["complete"])

    def test_nothing_outlives_the_server(self) -> None:
        for ending in (signal.SIGINT, signal.SIGHUP, signal.SIGKILL):
            client = self.serve()
            pids = self.start_stubborn(client)
            os.killpg(client.running.process.pid, ending)
            self.assertEqual(client.running.finish()[0], -ending if ending == signal.SIGKILL else 0)
            if ending == signal.SIGKILL:
                eventually(lambda: not any(map(lives, pids)))
            self.assertEqual(list(filter(lives, pids)), [])


class Files(ServeCase):
    def record_briefly(self) -> bytes:
        self.record("-q", PROGRAMS / "split", 50)
        return (self.folder / "linecost.lcp").read_bytes()

    def test_a_recording_is_followed_from_before_it_starts(self) -> None:
        client = self.serve()
        recording = self.start("-q", "sh", "-c", ENDLESS)
        first = eventually(lambda: client.state().get("profile"))
        eventually(lambda: client.state()["profile"]["live"] and self.ask("info", self.download(client))["samples"])
        saved = self.ask("info", self.unpack(first["report"]))["samples"]
        eventually(lambda: self.ask("info", self.unpack(first["report"]))["samples"] > saved)
        os.killpg(recording.process.pid, signal.SIGINT)
        recording.finish()
        eventually(lambda: client.state() and self.ask("info", self.download(client))["complete"])
        last = client.state()["profile"]
        self.assertEqual((last["live"], last["serial"], last["report"]), (False, first["serial"], first["report"]))
        self.assertEqual(self.ask("top", self.download(client)), self.ask("top"))
        self.assertEqual(self.ask("top", self.unpack(last["report"])), self.ask("top"))

        (self.folder / "linecost.lcp").write_text("\1\2")
        self.assertIn("The file has changed, but", eventually(lambda: client.state().get("trouble")))
        self.assertEqual(client.state()["profile"], last)

    def test_a_recording_that_was_first_read_before_its_first_chunk_keeps_its_report(self) -> None:
        profile = self.record_briefly()
        (self.folder / "linecost.lcp").write_bytes(profile[:24])
        client = self.serve()
        first = client.state()["profile"]
        (self.folder / "linecost.lcp").write_bytes(profile)
        eventually(lambda: client.state() and self.ask("info", self.download(client))["complete"])
        self.assertEqual(client.state()["profile"]["serial"], first["serial"])
        self.assertEqual(self.ask("top", self.unpack(first["report"])), self.ask("top"))

    def test_the_file_takes_the_page_back_with_its_next_recording_and_not_by_growing(self) -> None:
        client = self.serve()
        recording = self.start("-q", "sh", "-c", ENDLESS)
        eventually(lambda: client.state().get("profile", {}).get("live"))
        self.assertFalse(client.run(f"'{PROGRAMS}/split' 20")["outdated"])
        os.killpg(recording.process.pid, signal.SIGINT)
        recording.finish()
        state = client.state()
        self.assertEqual((state["profile"]["typed"], state["followed"]), (True, "linecost.lcp"))
        self.record_briefly()
        state = client.state()
        self.assertEqual((state["profile"]["name"], state["run"]["outdated"], "followed" in state),
                         ("linecost.lcp", True, False))
        self.assertEqual(self.ask("top", self.download(client)), self.ask("top"))

    def test_a_dropped_file_is_read_by_its_content_and_a_bad_one_changes_nothing(self) -> None:
        profile = self.record_briefly()
        self.call(LINECOST, "export", "--to", "pprof", "-o", "exported")
        client = self.serve()
        for contents in (gzip.compress(profile), (self.folder / "exported").read_bytes()):
            (self.folder / "dropped").write_bytes(contents)
            client.ask("POST", "/open", contents, name="../a <b>.txt")
            self.assertEqual(self.ask("top", self.download(client)), self.ask("top", "dropped"))
        before = client.state()
        self.assertEqual(before["profile"]["name"], "../a <b>.txt")
        for contents in (b"", random.Random(1).randbytes(5000)):
            status, answer = client.request("POST", "/open", contents, name="photo.png")
            self.assertEqual((status, b"photo.png" in answer, client.state()), (422, True, before))

    def test_only_our_reports_are_removed_and_only_after_a_day(self) -> None:
        profile = self.record_briefly()
        client = self.serve()
        for _ in range(4):
            client.ask("POST", "/open", profile)
        self.assertEqual(self.reports.stat().st_mode & 0o777, 0o700)
        young, old, shared, in_use, linked = self.reports.iterdir()
        (shared / "notes.txt").touch()
        (in_use / "profile.lcp").write_bytes(profile)
        linked.symlink_to(renamed := linked.rename(self.reports / "keep"))
        (self.reports / "report.html").touch()
        for path in self.reports.rglob("*"):
            os.utime(path, (0, time.time() - DAY + (600 if young in (path, path.parent) else -600)))
        before = set(self.reports.rglob("*"))
        self.serve(in_use / "profile.lcp").state()
        self.assertEqual(before - set(self.reports.rglob("*")), {old, old / "report.html", shared / "report.html"})
        self.assertTrue((renamed / "report.html").exists())

    def test_an_expired_recording_goes_to_the_history(self) -> None:
        folder = self.reports / "2020-01-01_000000_abcdef"
        folder.mkdir(parents=True)
        (folder / "profile.lcp").write_bytes(profile := self.record_briefly())
        (folder / "box.jl").touch()
        for path in (*folder.iterdir(), folder):
            os.utime(path, (0, time.time() - 2 * DAY))
        self.serve().state()
        self.assertFalse(folder.exists())
        self.assertEqual([path.read_bytes() for path in self.state.rglob("*.lcp")], [profile])

    def test_without_a_cache_the_profile_is_still_shown(self) -> None:
        self.record_briefly()
        self.reports.parents[1].touch()
        client = self.serve()
        self.assertRegex(client.state()["trouble"], "The report is not saved: .*Not a directory.*XDG_CACHE_HOME")
        self.assertEqual(self.ask("top", self.download(client)), self.ask("top"))
        self.assertEqual(client.request("POST", "/run", "true")[0], 500)


if __name__ == "__main__":
    unittest.main()
