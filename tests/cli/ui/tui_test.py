"""The terminal interface, as keys in and screens out. The figures follow from the phases in write_sketch.c."""
import os
import random
import re
import signal
import subprocess
import time
import unittest

from harness import LINECOST, PROGRAMS, end_group, line_of, with_each_julia
from package_harness import START, PackageCase
from screen_harness import WRITE_SKETCH, ScreenCase

WHEEL_DOWN = 65


class Views(ScreenCase):
    def test_it_opens_on_my_lines_which_unfold_and_fold(self) -> None:
        self.open()
        self.expect_lines("""
            | 1 Lines  2 Flame  3 Source  4 Callers  5 Table  6 Time                  ./solve
            |1.00 s of CPU in 1.00 s, 1,000 samples
            |     time share        your lines, and what each calls
            |   600 ms   60% ████ ▸ solve.c:2  sort(cells);
            |   300 ms   30% ██     solve.c:3 !  sum += 重み * cafe\u0301; /* ?[2J */
            |   100 ms   10% ▋    ▸ solve.c:8 (3 deep)  void walk(node *n) { wal…  alloc 100%""")
        self.press("Right")
        self.expect("▾ solve.c:2", "▸ qsort → msort")
        self.press("Left")
        self.expect("▸ solve.c:2", without="qsort")
        self.press("*")
        self.expect_lines("""
            |   600 ms   60% ████ ▾ solve.c:2  sort(cells);
            |   600 ms   60% ████  ▾ qsort → msort  libc.so.6
            |   400 ms   40% ██▋      memcpy  libc.so.6
            |   200 ms   20% █▍       cmp?]0?  libc.so.6""")
        self.expect_selected("memcpy  libc.so.6")
        self.press("s")
        self.expect_selected("solve.c:2")

    def test_the_flame_graph_moves_zooms_and_resets(self) -> None:
        self.open()
        self.press("2")
        self.expect_lines("""
            |▸all 100%
            |▏main solve.c:6 90%                                                     ▏worker
            |▏step solve.c:2 60%                             ▏step solve.c:3 30%     ▏walk
            |▏qsort → msort 60%                                                      ▏malloc
            |▏memcpy 40%                     ▏cmp?]0? 20%""")
        self.press("Down Enter Down Right")
        self.expect("▸step solve.c:3 33%", "300 ms, 30% of all, 33% of the zoomed frame", without="malloc")
        self.press("Escape")
        self.expect("▸step solve.c:3 30%", "malloc")
        self.press("Right Enter")
        self.expect("▸walk solve.c:8 (3 deep) 100%")

    def test_the_source_has_costs_causes_and_lint(self) -> None:
        self.open()
        self.press("s")
        self.expect_lines("""
            |  self total of the whole  solve.c
            |                      1 void step(void) {
            |   60%   60% ████     2     sort(cells);
            |   30%   30% ██       3     sum += 重み * cafe\u0301; /* ?[2J */
            |                      ↳ `sum` is a global, so the compiler stores it on every
            |                        pass: add up in a local instead
            |                      4 }
            |                      5 int main(void) {
            |         90%          6     step();
            |                      7 }
            |   10%   10% ▋        8 void walk(node *n) { walk(grow(n)); }         alloc 100%""")
        self.press("t Right Right")
        self.expect("of its function", "67%   67% ██▋      2", "33%   33% █▍       3")
        self.expect_selected("solve.c:6")
        self.press("Up c")
        self.expect("solve.c:5 has no cost here.")

    def test_callers_stand_above_a_row_and_callees_below(self) -> None:
        self.open()
        self.press("c")
        self.expect_lines("""
            |   600 ms  100% ████   from solve.c:6  step();
            |   600 ms  100% ████ solve.c:2  sort(cells);
            |   600 ms  100% ████   to   qsort  libc.so.6""")
        self.press("Up Enter")
        self.expect("900 ms  100% ████ solve.c:6", "67% ██▋    to   solve.c:2", "33% █▍     to   solve.c:3")

    def test_tables_go_by_function_file_module_and_thread(self) -> None:
        self.open()
        self.press("5")
        self.expect_lines("""
            |     self share      total  function
            |   900 ms   90% ████   90%  step  solve.c
            |   100 ms   10% ▌      10%  walk  solve.c                             alloc 100%
            |      0 s    0%        90%  main  solve.c""")
        for rows in ["100%  solve.c"], ["100%  app"], ["90%  solve (7)", "10%  helper (8)"]:
            self.press("Right")
            self.expect(*rows)
        self.press("O")
        self.expect_lines("""
            |     self share      total  thread
            |   100 ms   10% ▌      10%  helper (8)                                alloc 100%""")
        self.press("f")
        self.expect("100 ms of CPU", "--thread 8 --reverse")

    def test_rows_that_the_samples_cannot_rank_are_called_so(self) -> None:
        (self.folder / "close.folded").write_text("main;a 52\nmain;b 45\nmain;c 3\n")
        self.open("linecost tui close.folded")
        self.expect("where the cost is (the first 2 are too close to rank)")
        self.press("5")
        self.expect("function (the first 2 are too close to rank)")
        self.press("O")
        self.expect("function", without="too close")

    def test_a_range_of_time_filters_every_view(self) -> None:
        self.open()
        self.press("6 Down Space Down Down Right Enter")
        self.expect("─" * 10 + "━" * 21 + "▲" + "─" * 32, "340 ms of CPU", " --time 0.1563:0.5 ")
        self.press("1")
        self.expect("340 ms  100% ████ ▸ solve.c:2", without="solve.c:3")
        self.press("6 Escape")
        self.expect("1.00 s of CPU", without="--time")

    def test_each_thread_has_a_row_in_time(self) -> None:
        self.open()
        self.press("6 End Left >")
        self.expect("▇" * 57 + " " * 8 + "solve (7)", " " * 56 + "▁▇▇▇▇▇▇▃<helper (8)",
                    "helper (8): work 100% (mostly alloc)", "▇ work  ▇ alloc")

    def test_one_late_rank_of_a_thousand_shows_and_can_be_opened(self) -> None:
        (self.folder / "job.lcp").write_bytes(subprocess.check_output([WRITE_SKETCH.with_name("write_job_sketch")]))
        self.open("linecost tui job.lcp")
        self.press("6 Down Down Down")
        self.expect("▇" * 20 + "░" * 20 + "▁" * 24 + "<ranks 0-76", "▇" * 20 + "▁" * 20 + " " * 25 + "ranks 616-692")
        self.click(70, 12)
        self.expect("ranks 616-692: work 1.3%, spin 99%; only rank 617 is at work")
        self.press("+ +")
        self.expect("▇" * 40 + " " * 25 + "rank 617", "rank 616: spin 100%")
        self.press("- -")
        self.resize(80, 19)
        self.expect("ranks 875-999", "▇ work  ░ spin")

    def test_the_timeline_has_a_track_for_each_gpu_queue(self) -> None:
        """The figures follow from gpu/mock_launches.c."""
        self.record("-q", "--gpu", "env", f"LINECOST_CUPTI={PROGRAMS}/libmock_cuda.so", PROGRAMS / "mock_launches")
        self.resize(200, 24)
        self.open()
        self.press("7")
        self.expect("GPU 0 stream 8  1 launch on the GPU", "GPU 0 stream 7  10 launches on the GPU")
        for name, time_taken, size, launch in (("[copy to device]", "50.0 us", "50,000", "(50000)"),
                                               ("node", "100 us", "64", "i++) cuGraphLaunch"),
                                               ("step", "1.00 ms", "64", "i++) step()")):
            self.press(f"0 / {name.strip('[').split()[0]} Enter")
            place = f"mock_launches.c:{line_of('gpu/mock_launches.c', launch)}"
            described = rf"(?m)^{time_taken} at .*, size {size}\n{re.escape(name)}  .*{place}$"
            self.wait_for(re.compile(described).search, described)
            self.press("Enter")
            self.expect(f"{name} {time_taken}")
        self.press("c")
        self.expect("4 calls took 4.00 ms: median 1.00 ms")

    def test_tab_visits_each_view_with_something_to_show(self) -> None:
        self.open()
        for text in "▸all 100%", "void step(void)", "from solve.c:6", "total  function", "tallest", "your lines":
            self.press("Tab")
            self.expect(text)


class Keys(ScreenCase):
    def test_the_flags_reproduce_the_view_and_undo_takes_them_back(self) -> None:
        self.open()
        self.press("G X g x")
        screen = self.expect("--not-under file:solve.c:8 --hide file:solve.c:2", "600 ms   67% ████ ▸ solve.c:6")
        flags = screen.splitlines()[-1].partition("? keys")[0].partition("|")[0].split()
        self.assertEqual(self.costs("line", *flags), {"solve.c:6": 600e6, "solve.c:3": 300e6})
        self.press("u u u")
        self.expect("There is nothing to undo.", "60% ████ ▸ solve.c:2", without="--")

    def test_keys_switch_the_metric_and_the_frames(self) -> None:
        self.open()
        self.press("m")
        self.expect("10.0 kB  100% ████ ▸ solve.c:8", "--metric alloc-bytes")
        self.press("m a")
        self.expect("400 ms   40% ████ ▸ memcpy", " --all ", without="--metric")

    def test_search_finds_a_row_that_is_folded_away(self) -> None:
        self.open()
        self.press("/MEMC Enter")
        self.expect_selected("memcpy  libc.so.6")
        self.press("/absent Enter")
        self.expect_selected("Nothing in this view has 'absent'.")

    def test_help_lists_the_keys(self) -> None:
        self.open()
        self.press("?")
        self.expect("unfold the hottest path", "q         quit")
        self.press("Space")
        self.expect("your lines", without="unfold the hottest path")

    def test_the_mouse_selects_opens_scrolls_and_drags(self) -> None:
        self.open()
        self.mouse(WHEEL_DOWN, 30, 10)
        self.expect_selected("walk  solve.c:8")
        self.click(30, 3)
        self.expect_selected("step  solve.c:2")
        self.click(30, 3)
        self.expect("qsort → msort")
        self.click(12, 0)
        self.expect("▸all")
        self.click(55, 4)
        self.expect("▸step solve.c:3")
        self.click(52, 0)
        self.expect("tallest")
        self.mouse(0, 32, 10)
        self.mouse(0, 47, 23, pressed=False)
        self.expect("250 ms of CPU", "--time 0.5:0.75 ")

    def test_the_editor_opens_at_the_line(self) -> None:
        self.open("EDITOR='printf \"%s,\" >asked' linecost tui")
        self.press("e")
        self.expect("solve.c is not on this machine")
        (self.folder / "solve.c").touch()
        self.press("Down e Down")
        self.expect_selected("walk  solve.c:8")
        self.assertEqual((self.folder / "asked").read_text(), "+3,./solve.c,")

    def test_random_keys_clicks_and_sizes_leave_it_working(self) -> None:
        chance = random.Random(5)
        keys = [*"123456jkhlgG*0nNscfxXuuumaoOtw?/", "Enter", "Space", "Tab", "BTab", "NPage", "PPage", "BSpace"]
        self.open()
        for _ in range(60):
            self.resize(chance.choice([1, 2, 7, 30, 80, 200]), chance.choice([1, 2, 4, 5, 24, 60]))
            self.tmux("send-keys", *chance.choices(keys, k=20))
            self.click(chance.randrange(80), chance.randrange(24))
        self.resize(80, 24)
        self.press("Enter Enter 1")
        self.expect(" 1 Lines  2 Flame", "q quit")
        self.press("q")
        self.expect("ended 0")


class Live(ScreenCase):
    def test_it_follows_a_file_to_its_end(self) -> None:
        self.write_sketch("half")
        os.utime(self.folder / "linecost.lcp", (time.time() - 60,) * 2)
        self.open()
        self.expect("500 ms of CPU", "  incomplete")

        def is_live(screen: str) -> bool:
            self.write_sketch("half")
            return "  live" in screen
        self.wait_for(is_live, "live")
        self.write_sketch()
        self.expect("1.00 s of CPU", "solve.c:8", without="live")

    def test_attach_shows_the_lines_of_a_process_and_lets_it_go_on(self) -> None:
        process = subprocess.Popen([PROGRAMS / "steady", "200000"], stdout=subprocess.DEVNULL, start_new_session=True)
        self.addCleanup(end_group, process)
        self.open(f"linecost attach {process.pid} --tui -o attached.lcp")
        self.expect("steady.c:", "  live", "--time")
        self.press("w")
        self.expect("steady.c:", without="--time")
        self.press("q")
        self.expect("saved to attached.lcp", "ended 0")
        self.assertIsNone(process.poll())
        self.assertTrue(self.ask("info", "attached.lcp")["complete"])

    def test_a_profile_may_come_on_standard_input(self) -> None:
        self.open("cat linecost.lcp | linecost tui -")
        self.press("Right")
        self.expect("qsort → msort")


class Faults(ScreenCase):
    def modes(self) -> tuple[str, str]:
        wanted = "#{pane_tty} #{alternate_on}#{cursor_flag}#{mouse_any_flag}"
        terminal, modes = self.tmux("display", "-p", wanted).split()
        return modes, self.call("stty", "-g", "-F", terminal).stdout

    def test_the_terminal_is_restored_however_it_ends(self) -> None:
        before = self.modes()
        for ending in "q", "C-c", "C-\\\\", signal.SIGTERM, signal.SIGHUP:
            with self.subTest(ending=ending):
                self.open("printf '\\033[H\\033[J'; sh -c 'echo $$ >pid; exec linecost tui'")
                self.assertNotEqual(self.modes(), before)
                if isinstance(ending, str):
                    self.press(ending)
                else:
                    os.kill(int((self.folder / "pid").read_text()), ending)
                self.expect("ended 0")
                self.assertEqual(self.modes(), before)

    def test_it_stops_on_ctrl_z_and_comes_back(self) -> None:
        before = self.modes()
        self.open()
        inside = self.modes()
        self.press("C-z")
        self.expect("Stopped")
        self.assertEqual(self.modes(), before)
        self.open("fg")
        self.press("Right")
        self.expect("qsort → msort")
        self.assertEqual(self.modes(), inside)

    def test_it_fits_a_new_size_whatever_the_environment_says(self) -> None:
        self.open("COLUMNS=80 LINES=24 linecost tui")
        self.resize(1, 1)
        self.press("2 3 4 5 6 1")
        self.resize(100, 10)
        self.wait_for(lambda screen: re.search(r"(?m)^ 1 Lines.{85}\./solve$", screen), "a title at column 100")
        self.expect("{ walk(grow(n)); }", "q quit")

    def colours_in_the_flame_graph(self, command: str) -> set[int]:
        self.open(command)
        self.press("2")
        screen = self.wait_for(lambda screen: "of all" in screen and "Enter zoom" in screen, "the graph", "-e")
        codes = {int(code) for codes in re.findall(r"\033\[([\d;]+)m", screen) for code in codes.split(";")}
        return {code for code in codes if code >= 30} - {39, 49}

    def test_it_needs_only_eight_colours(self) -> None:
        black_text, green, yellow, white, magenta_text, cyan_text = 30, 42, 43, 47, 35, 36
        self.assertEqual(self.colours_in_the_flame_graph("TERM=screen linecost tui"),
                         {black_text, green, yellow, white, magenta_text, cyan_text})

    def test_no_color_means_none(self) -> None:
        self.assertEqual(self.colours_in_the_flame_graph("NO_COLOR=1 linecost tui"), set())
        self.expect("├main solve.c:6 90% ───")

    def test_a_locale_without_utf8_gets_ascii(self) -> None:
        self.open("LC_ALL=C linecost tui")
        for key, text in ("1", "#### + solve.c:2"), ("2", "|qsort > msort"), ("3", "sum += ?? * cafe?"), ("6", "^---"):
            self.press(key)
            self.assertTrue(self.expect(text).isascii())

    def test_an_empty_result_names_its_filter(self) -> None:
        self.open("linecost tui --under step")
        self.press("X X")
        self.expect("No sample is left after --not-under file:solve.c:3", "Press u to undo.")

    def test_what_cannot_be_shown_is_said_plainly(self) -> None:
        self.assertIn("use linecost top", self.call(LINECOST, "tui", status=1).stderr)
        for command, said in [("TERM=dumb linecost tui", "(TERM is 'dumb')"),
                              ("linecost tui absent.lcp", "No such file"),
                              ("linecost tui --under '/(/'", "/(/ is not a regular expression: Unmatched (")]:
            self.type_command(command)
            self.expect(said)


class Printed(ScreenCase):
    def printed(self, arguments: str, lines: str) -> None:
        self.type_command(f"NO_COLOR=1 linecost {arguments}")
        self.expect_lines(lines)

    def test_callers_lists_both_sides(self) -> None:
        self.printed("callers --of step", """
            |step has 900 ms, which is 90% of all
            |
            |   time  share       called from
            | 900 ms   100% ████  solve.c:6    step();
            |
            |   time  share       calls
            | 600 ms    67% ██▋   qsort           libc.so.6
            | 300 ms    33% █▍    (its own work)""")
        self.assertIn("--of PATTERN", self.call(LINECOST, "callers", status=2).stderr)

    def test_flame_is_drawn_in_text(self) -> None:
        self.printed("flame --under step --limit 3", """
            |├all 100% ──────────────────────────────────────────────────────────────────────
            |├main solve.c:6 100% ───────────────────────────────────────────────────────────
            |├step solve.c:2 67% ─────────────────────────────────├step solve.c:3 33% ───────
            |Deeper calls are left out. --limit 0 shows them all.""")

    def test_an_inverted_tree_puts_callers_under_callees(self) -> None:
        self.printed("tree --invert", """
            |  600 ms    60% ████  solve.c:2  sort(cells);
            |  600 ms    60% ████  └ solve.c:6  step();""")

    def test_rows_sort_by_a_column_either_way(self) -> None:
        for options, names in [(["name"], "main step walk worker"), (["name", "--reverse"], "worker walk step main")]:
            rows = self.ask("top", "--by", "function", "--sort", *options)["rows"]
            self.assertEqual([row["name"] for row in rows], names.split())


class FromJulia(ScreenCase, PackageCase):
    @with_each_julia
    def test_profview_opens_the_interface_or_prints_a_flame_graph(self, julia: str) -> None:
        (self.folder / "script.jl").write_text(START + "@profview work(0.2) view=:tui; LineCost.view(view=:flame)\n"
                                               "readline(); print(\"\\e[H\\e[J\"); LineCost.flame(limit=1)")
        self.open(f"printf '\\033[H\\033[J'; {julia} --startup-file=no script.jl")
        self.expect("work.jl:")
        self.press("q")
        self.expect("Saved to", "all 100%")
        self.press("Enter")
        self.expect("all 100%", "Deeper calls", "ended 0")


if __name__ == "__main__":
    unittest.main()
