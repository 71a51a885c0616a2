"""A Firefox Profiler file as samply saves it: addresses alone, whose names are in a sidecar or in the binaries."""
import gzip
import json
import re
import unittest

from harness import LINECOST, Case

SOURCE = """int solve(int n) { return n * n; }
int main(int count, char **words) { return solve(count); }
"""
BUILD_ID = "00112233445566778899aabbccddeeff01234567"
BREAKPAD_ID = "33221100554477668899AABBCCDDEEFF0"


class Addresses(Case):
    def save(self, offsets, **ids):
        """Three samples in the second address, called from the first."""
        thread = {"stringArray": [hex(offset) for offset in offsets], "resourceTable": {"lib": [0]},
                  "funcTable": {"name": [0, 1], "resource": [0, 0]}, "frameTable": {"func": [0, 1], "address": offsets},
                  "stackTable": {"prefix": [None, 0], "frame": [0, 1]}, "samples": {"stack": [1, 1, 1]}}
        profile = {"meta": {"preprocessedProfileVersion": 49}, "threads": [thread],
                   "libs": [{"name": "app", "path": str(self.folder / "app"), **ids}]}
        (self.folder / "profile.json.gz").write_bytes(gzip.compress(json.dumps(profile).encode()))

    def build(self, *options):
        """The offsets of main and solve."""
        (self.folder / "app.c").write_text(SOURCE)
        self.call("cc", "-g", f"-Wl,--build-id=0x{BUILD_ID}", *options, "app.c", "-o", "app")
        base = int(re.search(r"LOAD +\S+ (\S+)", self.call("readelf", "-lW", "app").stdout)[1], 16)
        symbols = self.call("nm", "app").stdout
        return [int(re.search(rf"(\w+) T {name}\n", symbols)[1], 16) + 1 - base for name in ("main", "solve")]

    def folded(self):
        done = self.call(LINECOST, "export", "profile.json.gz", "--to", "folded")
        return done.stdout.strip(), " ".join(done.stderr.split())

    def test_the_binary_names_them(self):
        for option, ids in ("-pie", {"codeId": BUILD_ID}), ("-no-pie", {"breakpadId": BREAKPAD_ID}):
            with self.subTest(option):
                self.save(self.build("-fPIE", option), **ids)
                self.assertEqual(self.folded(), ("main;solve 3", ""))
                self.assertEqual(+self.costs("line", "profile.json.gz"), {"app.c:1": 3})

    def test_another_build_does_not(self):
        main, solve = self.build()
        self.save([main, solve], codeId=BUILD_ID[::-1])
        stacks, said = self.folded()
        self.assertEqual(stacks, f"app+{main:#x};app+{solve:#x} 3")
        self.assertIn("this machine lacks that build", said)

    def test_the_sidecar_names_them_if_it_is_of_that_build(self):
        self.save([16, 32], codeId=BUILD_ID)
        inlined = [{"function": 3, "file": 4, "line": 2}, {"function": 2, "file": 4, "line": 9}]
        for code_id, stacks in (BUILD_ID[::-1], "app+0x10;app+0x20 3"), (BUILD_ID, "main;solve;dot 3"):
            (self.folder / "profile.json.syms.json").write_text(json.dumps({
                "string_table": ["UNKNOWN", "main", "solve", "dot", "/src/app.c"],
                "data": [{"debug_name": "app", "code_id": code_id, "known_addresses": [[16, 1], [32, 0]],
                          "symbol_table": [{"rva": 30, "symbol": 2, "frames": inlined}, {"rva": 8, "symbol": 1}]}]}))
            self.assertEqual(self.folded()[0], stacks)
        self.assertEqual(+self.costs("line", "profile.json.gz"), {"app.c:2": 3})


if __name__ == "__main__":
    unittest.main()
