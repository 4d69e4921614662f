"""Uses all of the module, and prints the same whether it is measured or not."""
import asyncio
import inspect

import prof


@prof.timer
def bare(value, *, factor=2):
    """Its text."""
    return value * factor


@prof.phase("failing")
def fails():
    raise KeyError("lost")


@prof.timer("generator")
def echo():
    try:
        print((yield 1))
        yield 2
    except ValueError:
        yield "caught"
    return "returned"


@prof.timer("coroutine")
async def wait(value):
    await asyncio.sleep(0.1)
    return value


@prof.timer("stream")
async def stream():
    for i in range(2):
        await asyncio.sleep(0)
        yield i


class Grid:
    @prof.timer
    @classmethod
    def make(cls):
        return cls.__name__


async def gather():
    return await asyncio.gather(wait(1), wait(2)), [i async for i in stream()]


def drain(generator):
    print(next(generator), generator.send("sent"), generator.throw(ValueError()))
    print((yield from generator))


print(bare(3), bare(4, factor=3), bare.__name__, bare.__doc__, inspect.signature(bare), Grid.make())
try:
    fails()
except KeyError as error:
    print(error)
list(drain(echo()))
print(asyncio.run(gather()), inspect.iscoroutinefunction(wait), inspect.isgeneratorfunction(echo))
for step in range(3):
    with prof.phase("step", dynamic=True), prof.timer("größe"):
        prof.event("residual", step + 0.5)
prof.start("by hand")
prof.context_event("cells", 7)
prof.stop("by hand")
prof.metadata("grid", (4, 4))
prof.pause()
bare(1)
prof.resume()
