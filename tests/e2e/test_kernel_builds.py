"""What this CPU cannot show of the x86 kernels: the code that each compiler makes, and the AVX-512 source's answers."""

import platform
import re
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from support import BUILD, LINK, SOURCE, Case, main, skip_all

KERNELS = SOURCE / "kernels"
INCLUDES = ["-std=gnu11", "-D_GNU_SOURCE", f"-I{SOURCE}", f"-I{SOURCE}/harness/include"]

# SIMDe 0.7 has a wrong alias, and lacks the non-temporal store. This one faults where the real one would.
INTRINSICS = """
#define SIMDE_ENABLE_NATIVE_ALIASES
#define SIMDE_NO_NATIVE
%s
#undef _mm512_madd_epi16
#define _mm512_madd_epi16 simde_mm512_madd_epi16
#undef _mm512_stream_ps
#define _mm512_stream_ps(to, value) ((uintptr_t)(to) %% 64 ? __builtin_trap() : store(to, value))
""" % "\n".join(
    f"#include <simde/x86/avx512/{name}.h>" for name in "abs fmadd madd maddubs mov_mask set1 setzero sub".split()
)


def build_flags(isa):
    """As kernels/CMakeLists.txt gives them."""
    text = (KERNELS / "CMakeLists.txt").read_text()
    own = re.search(r'\$\{%s\} PROPERTIES COMPILE_OPTIONS "(.*)"' % isa, text)[1]
    return own.split(";") + re.search(r"percycle_kernels PRIVATE([^)]*)", text)[1].split()


def multiplying_loops(assembly):
    """For each innermost loop with vector multiplies: its instructions that move a vector to or from the stack."""
    for function in assembly.split(".cfi_startproc"):
        stack = r"\(%r[sb]p\b" if re.search(r"%rsp, %rbp", function) else r"\(%rsp\b"
        for _, body in re.findall(r"^(\.L\w+):((?:.*\n(?!\.L\w+:))*?)\s+j\w+\s+\1\b", function, re.MULTILINE):
            if re.search(r"(vfmadd\d+p[sd]|vpmaddubsw)\s.*%[yz]mm", body):
                yield [line for line in body.splitlines() if re.search(stack, line) and re.search("%[xyz]mm", line)]


class Spills(Case):
    def check(self, compiler):
        if not shutil.which(compiler):
            self.skipTest(f"it needs both gcc and clang, and there is no {compiler}")
        # A loop for each type of peak, and for each height of sgemm's tile.
        for kernel, least_loops in (("peak", 3), ("sgemm", 4)):
            for isa in ("avx2", "avx512"):
                with self.subTest(kernel=kernel, isa=isa):
                    command = [compiler, *INCLUDES, *build_flags(isa), "-S", "-o", "-", KERNELS / kernel / f"{isa}.c"]
                    loops = list(multiplying_loops(self.run_program(*command).stdout))
                    self.assertGreaterEqual(len(loops), least_loops)
                    self.assertEqual(sum(loops, []), [])

    def test_gcc_keeps_the_sums_in_registers(self):
        self.check("gcc")

    def test_clang_keeps_the_sums_in_registers(self):
        self.check("clang")


class Simde(Case):
    def stand_in(self, name, pattern, replacement):
        """A copy of a file of kernels/ that the compiler finds first, with one statement replaced."""
        text, count = re.subn(pattern, replacement, (KERNELS / name).read_text())
        self.assertEqual(count, 1, name)
        path = self.folder / "kernels" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return path

    def test_the_avx512_source_passes_the_kernels_unit_tests(self):
        if not Path("/usr/include/simde").is_dir():
            self.skipTest("SIMDe is not installed")
        (self.folder / "immintrin.h").write_text(INTRINSICS)
        self.stand_in("vector/avx512.h", r"__asm__ .*vfmadd231ps.*", "*sum = multiply_add(a, b, *sum);")
        self.stand_in("peak/body.h", r"__asm__ .* instruction .*;", "(void)ones;")
        isa = self.stand_in("isa.c", r"has_avx512 = has_avx2 .*", "has_avx512 = true;")
        compiler = ["cc", "-I.", *INCLUDES, "-Wno-psabi"]
        sources = {path.parent.name: path for path in KERNELS.glob("*/avx512.c")}
        sources |= {"isa": isa, "tests": SOURCE / "tests/unit/kernels.c"}
        with ThreadPoolExecutor(2) as pool:
            list(pool.map(lambda name: self.run_program(*compiler, "-c", sources[name], "-o", f"{name}.o"), sources))
        # The library's own AVX-512 objects stay out, since these define their symbols first.
        libraries = [BUILD / "libpercycle_kernels.a", *LINK, "-lcmocka", "-lm"]
        self.run_program("cc", *(f"{name}.o" for name in sources), *libraries, "-o", "tests")
        self.assertIn("avx512: checked", self.run_program("./tests").stdout)


if __name__ == "__main__":
    if platform.machine() != "x86_64":
        skip_all("these variants are built only on x86-64")
    main()
