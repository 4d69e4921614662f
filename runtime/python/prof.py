"""Timers, phases and events for the prof performance toolkit.

    with prof.timer("assemble"):
        ...

    @prof.phase("solve")
    def solve(): ...

    prof.event("residual", norm)

They are recorded under `prof run`, and otherwise do nothing.
"""
from __future__ import annotations

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable, Generator

# The runtime puts it there. It has the functions of prof.h.
_runtime: Any = sys.modules.get("_prof")

measured: bool = _runtime is not None


def _nothing(*arguments: object) -> None:
    pass


def _function(name: str) -> Callable[..., None]:
    return getattr(_runtime, name) if measured else _nothing


def _method(name: str) -> Callable[..., None]:
    return _runtime.method(_function(name)) if measured else _nothing


_function("hide")(_nothing.__code__.co_filename)

start = _function("start")
phase_start = _function("phase_start")
dynamic_start = _function("dynamic_start")
dynamic_phase_start = _function("dynamic_phase_start")
stop = phase_stop = dynamic_stop = dynamic_phase_stop = _function("stop")
event = _function("event")
context_event = _function("context_event")
pause = _function("pause")
resume = _function("resume")
dump = _function("dump")
trace_begin = _function("trace_begin")
trace_end = _function("trace_end")


def metadata(name: str, value: object) -> None:
    """Record a fact about the run."""
    _function("metadata")(name, str(value))


class _Timer(str):
    """It is its own name, so `with` goes straight to the runtime."""

    __slots__ = ()
    __enter__ = _method("start")
    __exit__ = _method("stop")

    def __call__(self, function: Any) -> Any:
        if not measured:
            return function
        if isinstance(function, (classmethod, staticmethod)):
            return type(function)(self(function.__func__))
        import functools

        return functools.wraps(function)(_timed(self, function))


class _Phase(_Timer):
    __slots__ = ()
    __enter__ = _method("phase_start")


class _DynamicTimer(_Timer):
    __slots__ = ()
    __enter__ = _method("dynamic_start")


class _DynamicPhase(_Timer):
    __slots__ = ()
    __enter__ = _method("dynamic_phase_start")


def timer(name: Any, dynamic: bool = False) -> Any:
    """A context manager and a decorator. A bare `@timer` takes the function's name.

    A dynamic one has an instance for each start: name[0], name[1] and so on.
    """
    kind = _DynamicTimer if dynamic else _Timer
    return kind(name) if isinstance(name, str) else _decorated(kind, name)


def phase(name: Any, dynamic: bool = False) -> Any:
    """A timer that also gets a flat profile of what runs under it."""
    kind = _DynamicPhase if dynamic else _Phase
    return kind(name) if isinstance(name, str) else _decorated(kind, name)


def _decorated(kind: type[_Timer], function: Any) -> Any:
    name = getattr(getattr(function, "__func__", function), "__qualname__", None)
    if name is None:
        raise TypeError(f"a timer needs a name or a function, not {type(function).__name__}")
    return kind(name)(function)


def _timed(scope: _Timer, function: Any) -> Any:
    """A function of the same kind. One that can be suspended is timed only while it runs."""
    import inspect
    import types

    @types.coroutine
    def resumed(running: Any) -> Generator[Any, Any, Any]:
        resume_it, value = running.send, None
        while True:
            try:
                with scope:
                    value = resume_it(value)
            except StopIteration as end:
                return end.value
            try:
                resume_it, value = running.send, (yield value)
            except BaseException as error:
                resume_it, value = running.throw, error

    def plain(*arguments: Any, **keywords: Any) -> Any:
        with scope:
            return function(*arguments, **keywords)

    def generator(*arguments: Any, **keywords: Any) -> Any:
        return (yield from resumed(function(*arguments, **keywords)))

    async def coroutine(*arguments: Any, **keywords: Any) -> Any:
        return await resumed(function(*arguments, **keywords))

    async def asynchronous_generator(*arguments: Any, **keywords: Any) -> Any:
        running = function(*arguments, **keywords)
        step = running.asend(None)
        while True:
            try:
                item = await resumed(step)
            except StopAsyncIteration:
                return
            try:
                step = running.asend((yield item))
            except BaseException as error:
                step = running.athrow(error)

    if inspect.isasyncgenfunction(function):
        return asynchronous_generator
    if inspect.iscoroutinefunction(function):
        return coroutine
    return generator if inspect.isgeneratorfunction(function) else plain
