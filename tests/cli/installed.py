"""What must hold of an installed tree, however it got there."""
import os
import shutil
from pathlib import Path

from harness import JULIAS, ROOT, SOURCES, Case, Running, line_of

SCRIPT = "burn(n) = sum(sin(i) for i in 1:n)\nburn(1)\nt = time()\nwhile time() - t < 0.5; burn(10^5); end\n"


class Installed(Case):
    def assert_profiles_c(self, prefix: Path) -> None:
        linecost = prefix / "bin/linecost"
        self.call("cc", "-O2", "-g", f"-I{prefix}/include", SOURCES / "zones.c", "-o", "zones", "-pthread")
        report = self.call(linecost, "run", "--zones", "--allocs", "./zones", "nested").stderr
        self.assertIn("zones.c:", report)
        self.assertEqual(self.costs("line").most_common(1)[0][0], f"zones.c:{line_of('zones.c', 'SECONDS(0.03)')}")
        self.assertEqual(self.costs("zone").most_common(1)[0][0], "inner")
        self.call(linecost, "html", "-o", "report.html")
        tui = Running([linecost, "tui"], self.folder, on_terminal=True)
        self.addCleanup(tui.close)
        tui.expect("zones.c:")
        tui.send("q")
        self.assertEqual(tui.finish()[0], 0)
        for file in "man/man1/linecost.1", "bash-completion/completions/linecost", "linecost/julia/LineCost/Project.toml":
            self.assertGreater((prefix / "share" / file).stat().st_size, 0)

    def assert_profiles_julia(self, prefix: Path) -> None:
        (self.folder / "burn.jl").write_text(SCRIPT)
        for julia in JULIAS[:1]:
            self.assertIn("burn.jl:1", self.call(prefix / "bin/linecost", "run", julia, "burn.jl").stderr)

    def make_repository(self) -> str:
        """The URL of a git repository with the project's files as they are now."""
        repository = self.folder / "origin"
        shutil.copytree(ROOT, repository, ignore=lambda folder, names: shutil.ignore_patterns(
            ".git", "node_modules", *(["build", "build-*"] if Path(folder) == ROOT else []))(folder, names))
        self.call("sh", "-c", "cd origin && git init -q && git add -A && "
                  "git -c user.name=test -c user.email=test@localhost commit -qm Test")
        return repository.as_uri()

    def assert_package_adds(self, url: str, prefix: Path) -> None:
        """With an empty depot, whose registry is empty too, so that Pkg asks no server."""
        registry = self.folder / "depot/registries/Empty"
        registry.mkdir(parents=True)
        (registry / "Registry.toml").write_text('name = "Empty"\nuuid = "6d1f0f4e-52b7-4a57-9a3b-0d5c3f1c7e21"\n[packages]\n')
        script = f"""
            using Pkg; Pkg.activate("project"); Pkg.add(url="{url}", subdir="julia/LineCost")
            using LineCost
            try @profview 1 catch failure; showerror(stdout, failure) end
            ENV["PATH"] *= ":{prefix}/bin"
            @profview include("burn.jl")"""
        (self.folder / "burn.jl").write_text(SCRIPT)
        for julia in JULIAS[:1]:
            run = self.call("env", f"HOME={self.folder}", f"JULIA_DEPOT_PATH={self.folder}/depot:", "JULIA_PKG_OFFLINE=true",
                            "JULIA_PKG_SERVER=", f"PATH={os.defpath}", julia, "-e", script)
            self.assertIn("cannot find the linecost executable", run.stdout)
            self.assertIn("burn.jl:1", run.stdout + run.stderr)
