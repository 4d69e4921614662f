"""Pure Python: the standard library parses, prints, compares and wraps its own sources."""
import ast
import difflib
import inspect
import io
import sys
import textwrap
import time
import tokenize


def review(module):
    source = inspect.getsource(module)
    printed = ast.unparse(ast.parse(source))
    tokens = [token.string for token in tokenize.generate_tokens(io.StringIO(source).readline)]
    changes = list(difflib.ndiff(source.splitlines()[:400], printed.splitlines()[:300]))
    return len(changes) + len(textwrap.wrap(" ".join(tokens)))


start = time.perf_counter()
for _ in range(5 * int(sys.argv[1])):
    for module in (ast, difflib, inspect, textwrap, tokenize):
        review(module)
print(time.perf_counter() - start)
