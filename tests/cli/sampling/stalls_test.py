"""A line's own work gets its cause and its finding, and a mended or well-written one gets no finding.

bench/advice.py tries every kernel with every compiler, and times the cures. These are the ones whose slowness does not
depend on the processor, or on having it to themselves.
"""
import re
import unittest
from typing import Any

from harness import Case, WithoutPerf, Word, needs_tool, with_each_julia
from kernels import FOLDER, build, fault_in, kernels_in, kinds_found

C, FORTRAN, JULIA = (kernels_in(f"kernels.{language}") for language in ("c", "f90", "jl"))


class KernelCase(Case):
    def top_of(self, *command: Word) -> Any:
        """The kernels run by the clock, so a busy machine needs a longer run for enough samples."""
        for seconds in "0.4", "1.5", "6":
            self.record("-q", *command, seconds)
            top = self.ask("top", "--hide", "cause:compile")
            own = [row["self"] for row in top["rows"] if row["file"] and "kernels." in row["file"]]
            if max(own, default=0) > (0.25e9 if self.wrapper else 0.12e9):
                break
        return top

    def check(self, kernels: Any, names: str, *command: Word) -> None:
        for name in names.split():
            with self.subTest(name):
                self.assertEqual(fault_in(kernels[name], self.top_of(*command, name), enough=0.35), "")

    def message_for(self, *command: Word) -> str:
        [message] = [finding["message"] for row in self.top_of(*command)["rows"] for finding in row["findings"]]
        return str(message)


class Native(KernelCase):
    def test_slow_kernels_in_c(self) -> None:
        self.check(C, "cube one_field scatter many_passes dot quadrature waves roots remainders filter",
                   build("gcc", self.folder))

    def test_well_written_kernels_in_c(self) -> None:
        self.check(C, "axpy tiled_product running_total small_histogram mesh_assembly smoothing first_touch",
                   build("gcc", self.folder))

    def test_a_finding_goes_away_when_its_line_is_mended(self) -> None:
        program = build("gcc", self.folder)
        for name in "transpose", "many_passes", "dot":
            with self.subTest(name):
                self.assertFalse(set(C[name].findings) & set(kinds_found(self.top_of(program, C[name].mended_name))))

    def test_a_load_that_is_folded_into_a_sum_outside_loops_keeps_its_line(self) -> None:
        rows = self.top_of(build("gcc", self.folder), "lookups")["rows"]
        costs = {row["line"]: row["self"] for row in rows}
        self.assertGreater(costs[C["lookups"].line], costs.get(C["lookups"].line + 1, 0))

    def test_a_square_root_in_a_sum_gets_both_cures(self) -> None:
        self.assertRegex(self.message_for(build("gcc", self.folder), "distances"),
                         r"sqrt must be able to set errno.*-fno-math-errno.*omp simd reduction\(\+")

    def test_an_inlined_loop_has_its_own_lines_however_it_is_written(self) -> None:
        lines = (FOLDER / "kernels.c").read_text().splitlines()
        marked = {(number, number + int(mark[1]) - 1) for number, line in enumerate(lines, 1)
                  if (mark := re.search(r"// loop of (\d) lines", line))}
        self.top_of(build("gcc", self.folder), "unusual_loops")
        rows = self.ask("top", "--by", "loop")["rows"][:3]
        self.assertEqual({(row["line"], row["last_line"]) for row in rows}, marked)

    @needs_tool("clang")
    def test_an_unrolled_loop_has_the_stride_of_its_source(self) -> None:
        message = self.message_for(build("clang", self.folder), "column_scale")
        self.assertIn("Each step jumps 16 KiB, so 8 bytes", message)
        self.assertIn("the last index", message)

    @needs_tool("gfortran")
    def test_fortran_gets_cures_in_fortran(self) -> None:
        program = build("gfortran", self.folder)
        self.check(FORTRAN, "polynomial tridiagonal", program)
        self.assertIn("!$omp simd reduction", self.message_for(program, "norm"))
        self.assertIn("!$omp parallel do simd", self.message_for(program, "shared_norm"))
        self.assertIn("-fcheck=bounds", self.message_for(build("gfortran", self.folder, ["-fcheck=bounds"]), "polynomial"))

    @needs_tool("clang")
    def test_an_unoptimised_build_gets_that_finding_alone(self) -> None:
        for compiler in "gcc", "clang":
            with self.subTest(compiler):
                self.assertEqual(kinds_found(self.top_of(build(compiler, self.folder, ["-O0"]), "dot")), ["unoptimised"])

    def test_a_static_program_is_diagnosed_from_outside(self) -> None:
        self.check(C, "dot scatter", build("gcc", self.folder, ["-static"]))

    def test_stripped_code_gets_no_finding(self) -> None:
        self.record("-q", build("gcc", self.folder, ["-s"]), "dot", "0.3")
        top = self.ask("top")
        self.assertGreater(top["samples"], 0)
        self.assertEqual((kinds_found(top), [row for row in top["rows"] if "chain" in row["causes"]]), ([], []))


class NativeWithoutPerf(WithoutPerf, KernelCase):
    def test_the_timer_engine_finds_the_same(self) -> None:
        self.check(C, "column_scale dot", build("gcc", self.folder))


class Julia(KernelCase):
    @with_each_julia
    def test_kernels(self, julia: str) -> None:
        self.check(JULIA, "product variance shifted fused", julia, "--startup-file=no", FOLDER / "kernels.jl")


if __name__ == "__main__":
    unittest.main()
