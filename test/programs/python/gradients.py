"""numpy with an extension: conjugate gradients on a stencil that ./stencil.so applies."""
import ctypes
import sys
import time

import numpy

SIZE = 256
stencil = ctypes.CDLL("./stencil.so")


def address(array):
    return ctypes.c_void_p(array.ctypes.data)


class Solver:
    def __init__(self, source):
        self.solution, self.product = numpy.zeros_like(source), numpy.zeros_like(source)
        self.residual, self.direction = source.copy(), source.copy()

    def apply(self):
        stencil.laplacian(address(self.direction), address(self.product), SIZE)

    def step(self):
        self.apply()
        before = inner(self.residual, self.residual)
        length = before / inner(self.direction, self.product)
        self.solution += length * self.direction
        self.residual -= length * self.product
        self.direction *= inner(self.residual, self.residual) / before
        self.direction += self.residual


def inner(left, right):
    return numpy.einsum("ij,ij", left, right)


def assemble(random):
    return numpy.pad(numpy.sin(random.normal(size=(SIZE - 2, SIZE - 2))), 1)


def describe(field):
    stencil.energy(address(field), field.size)
    return numpy.abs(numpy.fft.rfft2(field)).max(), numpy.sort(field, axis=None)[field.size // 2]


start = time.perf_counter()
random = numpy.random.default_rng(1)
for _ in range(50 * int(sys.argv[1])):
    solver = Solver(assemble(random))
    for _ in range(30):
        solver.step()
    describe(solver.solution)
print(time.perf_counter() - start)
