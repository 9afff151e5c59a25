"""A share with its 95% interval, which allows for projects that are near copies of one another."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from statistics import NormalDist
from typing import Any

_Z = NormalDist().inv_cdf(0.975)


def _effective_size(counts: Counter[str], sizes: Counter[str]) -> float:
    """How many independent cases would tell as much. Fifty copies of one game count as about one
    case, and fifty unlike games from one repository as about fifty."""
    count, total, clusters = counts.total(), sizes.total(), len(sizes)
    if count in (0, total) or clusters == 1:
        # No spread shows how alike a cluster's cases are, so take them to be all alike.
        return total**2 / sum(size**2 for size in sizes.values())
    found = count / total
    spread = sum((counts[name] - found * size) ** 2 for name, size in sizes.items())
    variance = clusters / (clusters - 1) * spread / total**2
    design_effect = variance / (found * (1 - found) / (total - 1))
    return total / max(design_effect, 1)


def share[Case: Mapping[str, Any]](
    cases: Iterable[Case], test: Callable[[Case], object]
) -> dict[str, Any]:
    """Wilson's interval, on the effective size. Each case names its `cluster`."""
    counts, sizes = Counter[str](), Counter[str]()
    for case in cases:
        sizes[case["cluster"]] += 1
        counts[case["cluster"]] += bool(test(case))
    if not sizes:
        return {"count": 0, "of": 0} | dict.fromkeys(("share", "low", "high"), math.nan)
    found, size = counts.total() / sizes.total(), _effective_size(counts, sizes)
    middle = (found * size + _Z**2 / 2) / (size + _Z**2)
    half = _Z * math.sqrt(size * found * (1 - found) + _Z**2 / 4) / (size + _Z**2)
    ends = {"share": found, "low": max(0, middle - half), "high": middle + half}
    rounded = {name: round(value, 3) for name, value in ends.items()}
    return {"count": counts.total(), "of": sizes.total(), **rounded}
