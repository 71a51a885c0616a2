"""The processes that Julia starts: precompilation, and Distributed's workers."""
import os
import unittest

from harness import BUILD, SOURCES, with_each_julia
from package_harness import START, PackageCase

EVERYWHERE = f'@everywhere include("{SOURCES}/work.jl")'
ADD_WORKER = 'addprocs(1; exeflags=["--startup-file=no", "--bind-to=127.0.0.1"])'


class Processes(PackageCase):
    def write_package(self, name: str, uuid_digit: int) -> None:
        folder = self.folder / "code" / name
        (folder / "src").mkdir(parents=True, exist_ok=True)
        (folder / "Project.toml").write_text(f'name = "{name}"\nuuid = "{uuid_digit}6c1f7d2-5a1b-4c7e-9f3a-2b8d4e6a0c11"')
        (folder / f"src/{name}.jl").write_text(f'module {name}\ninclude("{SOURCES}/work.jl")\nwork(0.3)\nend')

    def work_by_process(self, profile: str = "linecost.lcp") -> list[str]:
        """The names of the processes that spent a good while in `work`."""
        return sorted(name for name, cost in self.costs("process", profile, "--under", "work").items() if cost > 0.15e9)

    @with_each_julia
    def test_run_labels_each_precompiling_process_with_its_package(self, julia):
        os.environ["JULIA_DEPOT_PATH"] = f"{self.folder}/a depot:"
        self.write_package("First", 1)
        self.write_package("Second", 2)
        self.record("-q", "--", julia, "--startup-file=no", "-e", "using First, Second")
        first, second = self.work_by_process()
        self.assertIn("precompile First", first)
        self.assertIn("precompile Second", second)

    @with_each_julia
    def test_precompiling_one_package_leaves_the_caches_alone(self, julia):
        self.write_package("Alone", 3)
        said = self.julia(julia, """using LineCost
            depots = copy(DEPOT_PATH)
            LineCost.precompile("Alone"; output="linecost.lcp")
            @assert DEPOT_PATH == depots""")
        self.assertIn("work.jl:", said)
        [process] = self.work_by_process()
        self.assertIn("precompile Alone", process)
        self.assertNotIn("stdin", [row["file"] for row in self.ask("top", "--all", "--limit", 0)["rows"]])
        self.assertEqual([*BUILD.glob("tests/depot/compiled/*/Alone"), *self.folder.glob("linecost-depot-*")], [])

    @with_each_julia
    def test_an_installed_package_stays_mine_in_later_questions_about_its_precompilation(self, julia):
        source = self.folder / ".julia/packages/Kept/src"
        source.mkdir(parents=True, exist_ok=True)
        (source / "work.jl").write_text((SOURCES / "work.jl").read_text())
        (source / "Kept.jl").write_text('module Kept\ninclude("work.jl")\nwork(0.3)\nend')
        said = self.julia(julia, """using LineCost
            push!(LOAD_PATH, abspath(".julia/packages"))
            LineCost.precompile("Kept"; view=:none, output="linecost.lcp")
            print(first(LineCost.rows(under="work")).file)""")
        self.assertIn(str(source / "work.jl"), said)
        [listing] = self.ask("source", "--all", "--file", "work.jl")["files"]
        self.assertEqual(listing["origin"], "stored")

    @with_each_julia
    def test_workers_are_followed_whether_they_start_before_or_during_a_recording(self, julia):
        self.julia(julia, START + f"""using Distributed
            {ADD_WORKER}
            LineCost.start(output="first.lcp", view=:none)
            {ADD_WORKER}
            {EVERYWHERE}
            @everywhere workers() work(0.25)
            LineCost.stop()
            @profview (@everywhere workers() work(0.25)) output="second.lcp" view=:none""", "--bind-to=127.0.0.1")
        for profile in ("first.lcp", "second.lcp"):
            self.assertEqual([name.startswith("julia worker") for name in self.work_by_process(profile)], [True, True])


if __name__ == "__main__":
    unittest.main()
