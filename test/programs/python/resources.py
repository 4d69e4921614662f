"""The tests know these lines by their numbers."""
kept = []


def allocate():
    kept.append(bytearray(30_000_000))
    kept.append([None] * 250_000)
    for i in range(250_000):
        kept[1][i] = (i, i, i, i, i, i, i, i, i, i, i)  # 128 bytes each, in Python's own arenas


def save():
    with open("data", "wb", buffering=0) as file:
        for _ in range(7):
            file.write(bytes(1000))
        file.write(bytes(500))


allocate()
save()
for size in range(1, 5):  # each code object is likely to get the last one's address
    exec(compile(f"bytearray({size}000000)", f"/made{size}", "exec"))
