"""How much `search` covers."""

import time
from functools import partial

import pandas as pd

import throttlecheck
from measuring import RESULTS, for_each, kept, save
from throttlecheck import Settings
from throttlecheck.compiler.opcodes import DEFINITION
from throttlecheck.errors import ThrottleCheckError
from throttlecheck.searching.starts import obstacles

NEATEST_EFFORT = 3


def statement_coverage(project, ran):
    """As Neatest counts: hats and stack blocks but no reporters, in scripts that can start."""
    statements = covered = 0
    for (sprite, top), obstacle in obstacles(project).items():
        pending, keys = [sprite.blocks[top].next], [sprite.blocks[top].next]
        while pending:
            for block in sprite.stack(pending.pop()):
                keys.append(block.id)
                pending += (held for name, held in block.inputs.items() if "SUBSTACK" in name)
        if not obstacle or sprite.blocks[top].opcode == DEFINITION:
            statements += len(keys)
            covered += sum((sprite.name, key) in ran for key in keys)
    return {"statements": statements, "statements_run": covered}


def searched(effort, path):
    try:
        start, loaded = time.process_time(), throttlecheck.load(path)
        result = throttlecheck.search(loaded, effort=effort, limits=throttlecheck.Limits(600))
    except ThrottleCheckError as error:
        return {"error": str(error)}
    seconds = time.process_time() - start
    first = result.scripts[0]
    return {
        "explore": throttlecheck.run(loaded, Settings(), first.inputs).summary.coverage,
        "coverage": result.coverage,
        "can_start": 1 - result.blocks_that_cannot_start / max(1, result.blocks),
        "seconds": seconds,
        **statement_coverage(loaded.project, result.ran),
    }


def searches(folders, work, corpus, effort=1):
    each = partial(searched, effort)
    each.__name__ = f"search {corpus}"
    return pd.DataFrame(
        kept(work / f"search {corpus}.jsonl", lambda: for_each(each, folders[corpus]))
    )


def search_largest(folders, work):
    rows = searches(folders, work, "largest").merge(
        pd.read_csv(RESULTS / "largest-games.csv"), left_on="project", right_on="file"
    )
    rows["reached"] = rows.coverage / rows.can_start
    each = rows[["set", "file", "explore", "coverage", "can_start", "reached", "seconds"]]
    save("search-largest-each", each.round(3).round({"seconds": 0}))
    save(
        "search-largest",
        [
            {
                "set": name,
                "games": len(half),
                "failed": half.reached.isna().sum(),
                "mean_reached": f"{half.reached.fillna(0).mean():.3f}",
                "median_reached": f"{half.reached.fillna(0).median():.3f}",
                "at_least_0.9": (half.reached >= 0.9).sum(),
                "under_half": (half.reached < 0.5).sum(),
                "median_seconds": f"{half.seconds.median():.0f}",
                "most_seconds": f"{half.seconds.max():.0f}",
            }
            for name, half in (*rows.groupby("set"), ("all", rows))
        ],
    )


def neatest(folders, work):
    rows = searches(folders, work, "neatest", NEATEST_EFFORT).set_index("project")
    runs = pd.read_csv(folders["neatest"] / "RQ2-Dynamic.csv", usecols=range(5), index_col=False)
    runs = runs.apply(
        lambda column: column if "Name" in column.name else pd.to_numeric(column, errors="coerce")
    )
    # Some rows are malformed, and count more statements as covered than there are.
    runs = runs[runs.totalCoveredStatements <= runs.totalStatements]
    runs = runs[runs.testName.str.contains("NEAT")]
    theirs = (runs.totalCoveredStatements / runs.totalStatements).groupby(runs.projectName).mean()
    table = pd.DataFrame(
        {
            "their_statements": runs.groupby("projectName").totalStatements.first().astype("Int64"),
            "our_statements": rows.statements,
            "Neatest": theirs,
            "search": rows.statements_run / rows.statements,
            "seconds": rows.seconds.round().astype(int),
        },
        index=rows.index,
    )
    table.loc["mean"] = table[["Neatest", "search"]].mean()
    save(
        "neatest",
        table.round(3).astype(dict.fromkeys(table.columns[[0, 1, 4]], "Int64")).reset_index(),
    )
