"""The agent's own declarations of OpenCL and CUPTI, held against their makers' headers by the compiler."""
import os
import re
import subprocess
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]
CUDA = Path(os.environ.get("CUDA_HOME", "/usr/local/cuda"))
CUPTI_FOLDERS = [CUDA / "include", CUDA / "extras/CUPTI/include"]
RECORDS = {"lc_cupti_call": ["CUpti_CallbackData"], "lc_cupti_kernel": ["CUpti_ActivityKernel9", "CUpti_ActivityKernel10"],
           "lc_cupti_copy": ["CUpti_ActivityMemcpy5", "CUpti_ActivityMemcpy6", "CUpti_ActivityMemset4"],
           "lc_cupti_peer_copy": ["CUpti_ActivityMemcpyPtoP4"]}


class Declarations(unittest.TestCase):
    def assert_hold(self, headers, claims):
        self.assertGreater(len(claims), 40)
        text = "".join([f"#include <{header}>\n" for header in headers] +
                       [f'_Static_assert({claim}, "{claim}");\n' for claim in claims])
        done = subprocess.run(["cc", "-fsyntax-only", "-DCL_TARGET_OPENCL_VERSION=300", "-xc", "-",
                               *(f"-I{folder}" for folder in [ROOT, *CUPTI_FOLDERS])],
                              input=text, capture_output=True, text=True, check=False)
        self.assertEqual(done.returncode, 0, done.stderr)

    @unittest.skipUnless(Path("/usr/include/CL/cl_layer.h").exists() or os.environ.get("CI"), "no OpenCL headers")
    def test_opencl(self):
        ours = (ROOT / "agent/gpu/opencl_api.h").read_text()
        slots = {f"LC_SLOT_{name}": name for name in re.findall(r"X\((cl\w+),", ours)}
        slots |= {"LC_CL_SLOTS_1_1": "clCreateSubDevices", "LC_CL_SLOTS_1_2": "clCreateCommandQueueWithProperties",
                  "LC_CL_SLOTS_2_0": "clGetKernelSubGroupInfoKHR"}
        self.assert_hold(["CL/cl_layer.h", "agent/gpu/opencl_api.h"],
                         [f"LC_{name} == {name}" for name in re.findall(r"X\((CL_\w+),", ours)] +
                         [f"{slot} * sizeof(void *) == offsetof(cl_icd_dispatch, {name})" for slot, name in slots.items()])

    @unittest.skipUnless(any((folder / "cupti.h").exists() for folder in CUPTI_FOLDERS), "no CUPTI headers")
    def test_cupti(self):
        ours = (ROOT / "agent/gpu/cupti.h").read_text()
        known = "".join(path.read_text() for folder in CUPTI_FOLDERS for path in folder.glob("cupti*.h"))
        claims = [f"(int)LC_{name} == (int){name}" for name in re.findall(r"LC_(CUPTI_\w+) =", ours)]
        for name, parameters in re.findall(r"X\((cupti\w+), \((.*)\)\)", ours):
            claims.append(f"sizeof({name}({', '.join('0' for _ in parameters.split(','))})) == sizeof(uint32_t)")
        for body, name in re.findall(r"struct \{([^}]*)\} (lc_cupti_\w+);", ours):
            for field in re.findall(r"\b(?!unused)([a-z]\w*)[,;]", body):
                claims += [f"offsetof({name}, {field}) == offsetof({theirs}, {field}) && "
                           f"sizeof((({name} *)0)->{field}) == sizeof((({theirs} *)0)->{field})"
                           for theirs in RECORDS[name]
                           if theirs in known and (field, theirs) != ("copyKind", "CUpti_ActivityMemset4")]
        self.assert_hold(["cupti.h", "agent/gpu/cupti.h"], claims)


if __name__ == "__main__":
    unittest.main()
