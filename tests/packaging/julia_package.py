"""`Pkg.add("LineCost")` alone, with the package that `make package` wrote. `make test-package` runs this."""
import functools
import os
import shutil
import subprocess
import threading
import tomllib
import unittest
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from harness import AS_NOBODY, BUILD, JULIAS, ROOT, Case, Word, with_each_julia

PACKAGES = BUILD / "packages"
# In an empty depot Pkg wants General, and goes to GitHub for it unless the server has a registry with this id.
REGISTRY = "23338594-aafe-5451-b93e-139f81909106"
# Pkg precompiles, and in a clean depot so may Julia's own libraries.
PATIENCE = 1200


def succeeds(*command: Word) -> bool:
    return subprocess.run([str(word) for word in command], check=False, stderr=subprocess.DEVNULL).returncode == 0


def copy_of_julia(prefix: Path, folder: Path) -> Path:
    """For a Julia in root's home. conda-forge's unpacks with a script that names its folder."""
    copy = Path(shutil.copytree(prefix, folder / prefix.name, symlinks=True))
    for script in copy.glob("bin/7z"):
        if script.read_bytes().startswith(b"#!"):
            script.write_text(script.read_text().replace(str(prefix), str(copy)))
    return copy


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *_: object) -> None:
        pass


@unittest.skipUnless(JULIAS, "LINECOST_TEST_JULIAS names no Julia")
class JuliaPackage(Case):
    def setUp(self) -> None:
        super().setUp()
        self.folder.chmod(0o755)
        self.served = self.folder / "served"
        self.served.mkdir()
        server = ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(QuietHandler, directory=self.served))
        threading.Thread(target=server.serve_forever).start()
        self.addCleanup(server.server_close)
        self.addCleanup(server.shutdown)
        self.url = f"http://127.0.0.1:{server.server_port}"
        [tarball] = PACKAGES.glob("*.tar.gz")
        shutil.copy(tarball, self.served)
        self.call(ROOT / "packaging/julia-package", self.served, f"{self.url}/{tarball.name}")
        self.package = self.served / "LineCost"

    def serve_tree(self, tree: Path, place: str) -> str:
        """Serves a folder as a Pkg server does, under its hash, and gives that."""
        git = ["git", f"--git-dir={tree}.git", f"--work-tree={tree}"]
        self.call(*git, "init", "-q")
        self.call(*git, "add", "-A")
        digest = self.call(*git, "write-tree").stdout.strip()
        (self.served / place).mkdir(parents=True)
        self.call("tar", "-czf", self.served / place / digest, "-C", tree, *os.listdir(tree))
        return digest

    def register(self) -> None:
        project = tomllib.loads((self.package / "Project.toml").read_text())
        uuid, version = project["uuid"], project["version"]
        digest = self.serve_tree(self.package, f"package/{uuid}")
        files = {
            "Registry.toml": f'name = "General"\nuuid = "{REGISTRY}"\n[packages]\n{uuid} = {{name = "LineCost", path = "L"}}\n',
            "L/Package.toml": f'name = "LineCost"\nuuid = "{uuid}"\nrepo = "{self.url}/none.git"\n',
            "L/Versions.toml": f'["{version}"]\ngit-tree-sha1 = "{digest}"\n',
            "L/Deps.toml": f'["{version}"]\n' + "".join(f'{name} = "{each}"\n' for name, each in project["deps"].items()),
        }
        registry = self.folder / "registry"
        (registry / "L").mkdir(parents=True)
        for name, text in files.items():
            (registry / name).write_text(text)
        digest = self.serve_tree(registry, f"registry/{REGISTRY}")
        (self.served / "registries").write_text(f"/registry/{REGISTRY}/{digest}\n")

    def as_new_user(self, julia: str, script: str) -> str:
        """All that it prints, with an empty home, and nothing on PATH but what came with Julia."""
        prefix = Path(julia).resolve().parents[1]
        home = self.folder / f"home of {prefix.name}"
        home.mkdir()
        home.chmod(0o777)
        # An ordinary user is root only in name in a network of their own, and cannot become anyone else.
        user = [str(word) for word in AS_NOBODY] if succeeds(*AS_NOBODY, "true") else []
        if not succeeds(*user, "test", "-x", julia):
            prefix = copy_of_julia(prefix, self.folder)
        done = subprocess.run([*user, "env", "-i", f"HOME={home}", f"PATH={prefix}/bin", f"JULIA_PKG_SERVER={self.url}",
                               prefix / "bin/julia", "-e", script], cwd=home, timeout=PATIENCE, check=False,
                              stdout=subprocess.PIPE, stderr=subprocess.STDOUT, encoding="utf-8")
        self.assertEqual(done.returncode, 0, done.stdout)
        return done.stdout

    @with_each_julia
    def test_it_is_added_by_name_and_passes_its_own_tests(self, julia: str) -> None:
        if not (self.served / "registries").exists():
            self.register()
        said = self.as_new_user(julia, """
            all(isnothing ∘ Sys.which, ["linecost", "cc", "gcc"]) || error("PATH has too much")
            using Pkg; Pkg.add("LineCost"); Pkg.test("LineCost")
            using LineCost; println(LineCost.executable())""")
        self.assertIn("LineCost tests passed", said)
        self.assertRegex(said, r"\.julia/artifacts/[0-9a-f]{40}/[^/]+/bin/linecost")

    def test_on_another_platform_it_loads_and_says_so(self) -> None:
        for name, ours, theirs in ("src/platform.jl", "Sys.MACHINE", '"arm64-apple-darwin"'), ("Artifacts.toml", "x86_64\"", "i686\""):
            (self.package / name).write_text((self.package / name).read_text().replace(ours, theirs))
        self.register()
        said = self.as_new_user(JULIAS[0], """
            using Pkg; Pkg.add("LineCost"); Pkg.test("LineCost")
            println("Loading"); using LineCost; println("Artifacts: ", isdir(joinpath(DEPOT_PATH[1], "artifacts")))""")
        self.assertIn("LineCost tests passed", said)
        self.assertRegex(said, "Loading\nLineCost: recording needs Linux .* is for arm64-apple-darwin\nArtifacts: false")


if __name__ == "__main__":
    unittest.main()
