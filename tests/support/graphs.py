"""Seeded random control-flow graphs, irreducible ones among them, and functions that have them."""

import random


def random_graph(rng, size=None):
    """Each block's targets. Block 0 is the entry, the last one returns, and all are reachable.

    The first target is always a later block, so taking it again and again ends the function.
    """
    size = size or rng.randint(2, 16)
    backward = rng.choice([0.0, 0.15, 0.3, 0.5])
    reach = rng.choice([2, 4, size])
    graph = []
    for block in range(size - 1):

        def later(block=block):
            return rng.randint(block + 1, min(size - 1, block + reach))

        count = rng.choices([0, 1, 2, 3, 5], [1, 5, 12, 1, 1])[0] if block else rng.randint(1, 2)
        targets = [later()] if count else []
        for _ in range(count - 1):
            back = block and rng.random() < backward
            targets.append(rng.randint(max(1, block - reach), block) if back else later())
        graph.append(targets)
    graph.append([])
    for block in range(1, size):
        if not any(block in graph[source] for source in range(block - 1, -1, -1)):
            graph[rng.randrange(max(0, block - reach), block)].append(block)
    return graph


def predecessors(graph):
    """For each block, the source of each edge to it."""
    sources = [[] for _ in graph]
    for block, targets in enumerate(graph):
        for target in targets:
            sources[target].append(block)
    return sources


def dominator_sets(graph):
    """Each block's dominators as a bit mask, by the definition."""
    sources = predecessors(graph)
    masks = [1] + [-1] * (len(graph) - 1)
    changed = True
    while changed:
        changed = False
        for block in range(1, len(graph)):
            mask = -1
            for source in sources[block]:
                mask &= masks[source]
            mask |= 1 << block
            changed |= mask != masks[block]
            masks[block] = mask
    return masks


def terminator(block, targets, choice):
    """Lines that go to `targets[choice]`, or to the first if the i32 `choice` is past the last."""
    labels = [f"label %b{target}" for target in targets]
    if len(targets) == 1:
        return [f"br {labels[0]}"]
    if len(targets) == 2:
        test = f"%c{block} = icmp ne i32 {choice}, 1"
        return [test, f"br i1 %c{block}, {labels[0]}, {labels[1]}"]
    cases = " ".join(f"i32 {n}, {label}" for n, label in enumerate(labels) if n)
    return [f"switch i32 {choice}, {labels[0]} [ {cases} ]"]


def random_function(seed, name="f", blocks=None):
    """`i32 @name(i32 %x, i32 %y)`, whose result is a hash of the path taken. It always ends.

    Blocks have phis of two types, and use values of blocks that dominate them.
    """
    rng = random.Random(seed)
    graph = random_graph(rng, blocks)
    sources, dominators = predecessors(graph), dominator_sets(graph)
    lines = [f"define i32 @{name}(i32 %x, i32 %y) {{"]
    for n, targets in enumerate(graph):
        above = [d for d in range(max(0, n - 40), n) if dominators[n] >> d & 1]
        body, state, fuel = [], "%x", "40"
        if n:
            state, fuel = f"%s{n}", f"%f{n}"
            phis = [(state, "i32", "%h"), (fuel, "i16", "%g")]
            for phi, type, stem in rng.sample(phis, 2):
                pairs = ", ".join(f"[ {stem}{s}, %b{s} ]" for s in sources[n])
                body.append(f"{phi} = phi {type} {pairs}")
        other = f"%h{rng.choice(above)}" if above else "%y"
        if n and rng.random() < 0.3:
            pairs = ", ".join(f"[ {s * 7 + 1}, %b{s} ]" for s in sources[n])
            body += [f"%from{n} = phi i32 {pairs}", f"%o{n} = add i32 %from{n}, {other}"]
            other = f"%o{n}"
        body += [
            f"%m{n} = mul i32 {state}, {rng.getrandbits(30) * 2 + 1}",
            f"%h{n} = add i32 %m{n}, {other}",
            f"%g{n} = sub i16 {fuel}, 1",
        ]
        if len(targets) > 1:
            body += [
                f"%high{n} = lshr i32 %h{n}, 13",
                f"%pick{n} = urem i32 %high{n}, {len(targets)}",
                f"%live{n} = icmp sgt i16 %g{n}, 0",
                f"%k{n} = select i1 %live{n}, i32 %pick{n}, i32 0",
            ]
        body += terminator(n, targets, f"%k{n}") if targets else [f"ret i32 %h{n}"]
        lines += [f"b{n}:", *[f"  {line}" for line in body]]
    return "\n".join([*lines, "}", ""])


def random_module(seeds):
    """A function `@f<seed>` for each seed."""
    return "\n".join(random_function(seed, f"f{seed}") for seed in seeds)
