"""A recipe for Spack 1.x. Put it in a repository's packages/prof/, beside `make dist`'s tarball."""

from pathlib import Path

from spack_repo.builtin.build_systems.makefile import MakefilePackage

from spack.package import *  # noqa: F403

# Each variant, with its part's name in configure and the package that provides it.
OPTIONAL_PARTS = {
    "clang": "llvm@14:+clang",
    "mpi": "mpi",
    "papi": "papi",
    "elfutils": "elfutils",
    "zstd": "zstd",
    "expat": "expat",
    "otf2": "otf2",
    "capstone": "capstone",
    "cupti": "cuda",
    "opencl": "ocl-icd",
    "shmem": "openmpi+openshmem",
}


class Prof(MakefilePackage):
    """A performance toolkit for C, C++ and Fortran codes on clusters."""

    url = (Path(__file__).parent / "prof-0.1.0.tar.gz").as_uri()
    license("BSD-3-Clause")
    version("0.1.0")

    depends_on("c", type="build")
    depends_on("cxx", type="build")
    depends_on("fortran", type="build")
    depends_on("jansson")
    depends_on("zlib-api")
    for part, provider in OPTIONAL_PARTS.items():
        is_usual = part not in ("cupti", "opencl", "shmem")
        variant(part, default=is_usual, description=f"Build the part that needs {provider}")
        depends_on(provider, when=f"+{part}")

    # The tests need the Check library, which this build leaves out.
    build_time_test_callbacks = []

    def edit(self, spec: Spec, prefix: Prefix) -> None:
        # The wrappers call these compilers after the build, so they must be the real ones.
        arguments = [
            f"--prefix={prefix}",
            f"CC={self['c'].cc}",
            f"CXX={self['cxx'].cxx}",
            f"FC={self['fortran'].fortran}",
            f"--with-jansson={spec['jansson'].prefix}",
            f"--with-zlib={spec['zlib-api'].prefix}",
            "--without-check",
        ]
        for part, provider in OPTIONAL_PARTS.items():
            if spec.satisfies(f"+{part}"):
                arguments.append(f"--with-{part}={spec[provider.split('@')[0]].prefix}")
            else:
                arguments.append(f"--without-{part}")
        if spec.satisfies("+mpi"):
            # Some MPIs keep their compilers below the prefix's bin.
            arguments.append(f"MPICC={spec['mpi'].mpicc}")
        Executable("./configure")(*arguments)
