"""The heap chart needs the time of each sample, which reading commands otherwise do not keep."""
import harness

PROGRAM = """#include <stdlib.h>
#include <unistd.h>
void *volatile block;
int main(void) {
    block = malloc(40000000);
    usleep(600000);
    free(block);
    block = malloc(1000000);
    usleep(600000);
}
"""


class MemoryReport(harness.Case):
    def test_the_heap_is_charted_after_a_run_and_from_the_file(self) -> None:
        self.call("cc", "-g", "-x", "c", "-o", "held", "-", stdin=PROGRAM)
        self.assertRegex(self.record("--allocs=all", "./held").stderr, r"Never freed: 1.00 MB\n(.*\n)+Heap: .* 40.0 MB")
        self.assertIn("up to 40.0 MB", self.call(harness.LINECOST, "report").stdout)
        sizes = self.ask("info")["heap"]["bytes"]
        self.assertAlmostEqual(max(sizes), 40e6, delta=1e5)
        self.assertAlmostEqual(sizes[-1], 1e6, delta=1e5)
