"""Relaxes a grid towards its boundary values, and saves it."""
import numpy


class Solver:
    def __init__(self, size):
        self.grid = numpy.zeros((size, size))

    def boundary(self, step):
        for i in range(len(self.grid)):
            for edge in (0, -1):
                self.grid[i, edge] = self.grid[edge, i] = (i + step) % 7

    def step(self):
        grid = self.grid
        grid[1:-1, 1:-1] = (grid[2:, 1:-1] + grid[:-2, 1:-1] + grid[1:-1, 2:] + grid[1:-1, :-2]) / 4


def main():
    solver = Solver(120)
    for step in range(20000):
        solver.boundary(step)
        solver.step()
    numpy.save("grid.npy", solver.grid)


main()
