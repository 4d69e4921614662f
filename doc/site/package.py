"""A Spack recipe. Put it in a repository's packages/prof/, beside the tarball from `make dist`."""

from pathlib import Path

from spack.package import *  # noqa: F403


class Prof(MakefilePackage):
    """A performance toolkit for C, C++ and Fortran codes on clusters."""

    url = (Path(__file__).parent / "prof-0.1.0.tar.gz").as_uri()
    license("BSD-3-Clause")
    version("0.1.0")

    # Each variant, with its part's name in configure and the package that provides it.
    optional = {
        "clang": "llvm@14:19+clang",
        "mpi": "mpi",
        "papi": "papi",
        "elfutils": "elfutils",
        "zstd": "zstd",
        "otf2": "otf2",
        "capstone": "capstone",
        "cupti": "cuda",
    }
    for part, dependency in optional.items():
        variant(part, default=part != "cupti", description=f"Build the part that needs {dependency}")
        depends_on(dependency, when=f"+{part}")
    depends_on("jansson")
    depends_on("zlib-api")

    def edit(self, spec: Spec, prefix: Prefix) -> None:
        # The wrappers call these compilers after the build, so they must be the real ones.
        arguments = [
            f"--prefix={prefix}",
            f"CC={self.compiler.cc}",
            f"CXX={self.compiler.cxx}",
            f"FC={self.compiler.fc or ''}",
            f"--with-jansson={spec['jansson'].prefix}",
            f"--with-zlib={spec['zlib-api'].prefix}",
            "--without-check",
        ]
        for part, dependency in self.optional.items():
            if spec.satisfies(f"+{part}"):
                arguments.append(f"--with-{part}={spec[dependency.split('@')[0]].prefix}")
            else:
                arguments.append(f"--without-{part}")
        Executable("./configure")(*arguments)
