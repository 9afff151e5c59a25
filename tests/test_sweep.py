import csv
import shutil
import signal
import subprocess
import sys
import time

import pandas as pd
import psutil
import pytest
from distributed import Client, LocalCluster

import throttlecheck
from support import EXAMPLES, POSIX_ONLY
from throttlecheck.authoring.blocks import *
from throttlecheck.authoring.projects import disc, project, sprite
from throttlecheck.sweep.results import read_rows
from throttlecheck.sweep.shares import share
from throttlecheck.sweep.tables import tables
from throttlecheck.system.processes import family, kill

# It stops at the third project that it meets, until the test removes the file called `hold`.
HOLDING_PLAYER = """
import pathlib, time

def player(loaded, settings):
    met = pathlib.Path("met")
    with met.open("a") as file:
        file.write(".")
    while len(met.read_text()) >= 3 and pathlib.Path("hold").exists():
        time.sleep(0.02)
    return []
"""
HELD = "corpus", "--player=holding.py:player", "--frames=20", "--jobs=1"


@pytest.fixture
def corpus(tmp_path):
    shutil.copytree(
        EXAMPLES,
        tmp_path / "corpus",
        ignore=shutil.ignore_patterns("*.py", "__*", "boat-race", "edits"),
    )
    shutil.copy(EXAMPLES / "pong.sb3", tmp_path / "corpus/twin.sb3")
    (tmp_path / "corpus/z-bad.sb3").write_text("not a project")
    (tmp_path / "holding.py").write_text(HOLDING_PLAYER)
    return tmp_path


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def held_sweep(folder, *arguments):
    (folder / "hold").touch()
    (folder / "met").write_text("")
    command = [sys.executable, "-m", "throttlecheck", "sweep", *HELD, "--out=out", *arguments]
    sweep = psutil.Popen(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    wait_for(lambda: len((folder / "met").read_text()) >= 3)
    return sweep


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def table(folder):
    return (folder / "results.csv").read_text()


def test_one_row_for_each_file_and_setting(cli, corpus):
    grid = "--seeds=1,2", "--budgets=24,99", "--players=idle", "--frames=9"
    done = cli("sweep", "corpus", "--out=out", *grid, "--parquet")
    results = throttlecheck.load_results(corpus / "out")
    assert (done.returncode, len(results), results.error.count()) == (2, 7 * 4, 4)
    cat = results[results.project.str.endswith("cat-and-apple.sb3")]
    assert sorted(zip(cat.seed, cat.rounds, cat.muted, strict=True)) == [
        (seed, rounds, "rate-sensitive") for seed in (1, 2) for rounds in (24, 99)
    ]
    assert list(pd.read_csv(corpus / "out/results.csv").project) == list(results.project)
    assert pd.read_parquet(corpus / "out/results.parquet").muted.equals(results.muted)


def test_a_killed_sweep_resumes_to_the_same_table_and_leaves_no_worker(cli, corpus):
    sweep = held_sweep(corpus)
    assert "in use by another sweep" in cli("sweep", *HELD, "--out=out").stderr
    workers = sweep.children(recursive=True)
    sweep.kill()
    sweep.wait()
    wait_for(lambda: all(map(is_gone, workers)))
    (corpus / "hold").unlink()
    cli("sweep", *HELD, "--out=out")
    # Five distinct projects, one of them twice: nothing that had finished was done again.
    assert (corpus / "met").read_text() == "." * 6
    cli("sweep", *HELD, "--out=clean")
    assert table(corpus / "out") == table(corpus / "clean")


@pytest.mark.parametrize("victim", ["worker", pytest.param("browser", marks=pytest.mark.browser)])
@pytest.mark.slow
def test_a_killed_worker_or_browser_costs_nothing(cli, corpus, victim):
    command = "--command=diff" if victim == "browser" else "--command=run"
    sweep = held_sweep(corpus, command)
    browsers = (each for each in sweep.children(recursive=True) if "chrom" in each.name())
    victims = list(browsers) if victim == "browser" else sweep.children()
    assert victims
    for each in victims:
        each.kill()
    (corpus / "hold").unlink()
    sweep.wait(120)
    cli("sweep", *HELD, "--out=clean", command)
    assert table(corpus / "out") == table(corpus / "clean")
    if victim == "browser":
        row = next(read_rows(corpus / "out"))
        assert (row["tool"], row["scratch"], row["browser"][0].isdigit()) == (
            throttlecheck.__version__,
            "15.1.1",
            True,
        )


@POSIX_ONLY
@pytest.mark.browser
@pytest.mark.slow
def test_ctrl_c_records_no_failure_and_leaves_no_browser(cli, corpus):
    sweep = held_sweep(corpus, "--command=diff")
    members = sweep.children(recursive=True)
    sweep.send_signal(signal.SIGINT)
    assert sweep.wait(60) == 130
    wait_for(lambda: all(map(is_gone, members)))
    (corpus / "hold").unlink()
    cli("sweep", *HELD, "--out=out", "--command=diff")
    assert throttlecheck.load_results(corpus / "out").error.count() == 1


def test_a_hung_or_greedy_project_costs_its_own_row(cli, tmp_path):
    doubling = repeat(24, put("t", operate("join", variable("t"), variable("t"))))
    greedy = flag(doubling, forever(log(operate("join", variable("t"), 1))))
    hung = flag(forever(call("spin"))), define("spin", forever(change("n")), warp=True)
    for name, scripts in (("a-greedy", [greedy]), ("b-hung", hung), ("c-fine", [flag()])):
        (tmp_path / f"{name}.sb3").write_bytes(project(sprite("A", *scripts)))
    limits = "--time-limit=8", "--memory-limit=400"
    done = cli(
        "sweep",
        ".",
        "--out=out",
        "--command=run",
        "--frames=20000",
        "--warp-budget=1000000000",
        "--rounds=1",
        *limits,
        "--json",
    )
    errors = [row.get("error") for row in done.rows]
    assert errors == [
        "it passed the memory limit of 400 MiB",
        "it ran past the time limit of 8 s",
        None,
    ]


def test_editing_a_player_does_its_rows_again(cli, corpus):
    for side, x in (("left", -6), ("right", 6)):
        source = (
            f"import throttlecheck\ndef go(*_): return [throttlecheck.Key(1, '{side} arrow', True)]"
        )
        (corpus / "mine.py").write_text(source)
        arguments = "--command=run", "--player=mine.py:go", "--frames=1", "--json"
        (row,) = cli("sweep", "corpus/pong.sb3", "--out=out", *arguments).rows
        assert row["targets"][2]["x"] == x


def test_a_cluster_with_no_workers_says_what_it_waits_for(tmp_path):
    with LocalCluster(
        n_workers=0, processes=False, protocol="tcp", host="127.0.0.1", dashboard_address=None
    ) as cluster:
        options = "--out=out", "--command=run", f"--scheduler={cluster.scheduler_address}"
        command = sys.executable, "-m", "throttlecheck", "sweep", EXAMPLES / "pong.sb3", *options
        with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE, text=True) as sweep:
            line = sweep.stderr.readline()
            sweep.kill()
        assert f"`dask worker {cluster.scheduler_address}`" in line


@pytest.mark.slow
def test_a_dask_cluster_gives_the_same_table(cli, corpus):
    elsewhere = corpus / "elsewhere"
    elsewhere.mkdir()
    dask = [sys.executable, "-m", "dask"]
    local = [
        "--host=127.0.0.1",
        "--no-dashboard",
        "--dashboard-address=127.0.0.1:0",
        "--scheduler-file=address.json",
    ]
    commands = [
        [*dask, "scheduler", "--port=0", *local],
        *[[*dask, "worker", "--nthreads=1", *local]] * 2,
    ]
    cluster = [
        psutil.Popen(command, cwd=elsewhere, stderr=subprocess.DEVNULL) for command in commands
    ]
    try:
        with Client(scheduler_file=elsewhere / "address.json") as client:
            client.wait_for_workers(2, timeout=120)
            address = client.scheduler.address
        arguments = "corpus", "--frames=30", "--seeds=1,2", "--command=check", "--command=lint"
        cli("sweep", *arguments, "--out=out", f"--scheduler={address}")
    finally:
        kill([each for top in cluster for each in family(top.pid)])
    cli("sweep", *arguments, "--out=clean")
    assert table(corpus / "out") == table(corpus / "clean")


def test_text_stays_text_in_a_spreadsheet(cli, tmp_path):
    asker = sprite("=1+1", flag(put("hit", touching("B"))), own={"hit": 0}, x=35, y=35)
    (tmp_path / "@SUM(1).sb3").write_bytes(
        project(asker._replace(costumes=[disc()]), sprite("B", costumes=[disc()]))
    )
    cli("sweep", ".", "--out=out", "--command=diff", "--sensing=boxes", "--frames=1")
    (row,) = csv.DictReader(table(tmp_path / "out").splitlines())
    assert (row["project"], row["sprite"]) == ("'@SUM(1).sb3", "'=1+1")
    assert throttlecheck.load_results(tmp_path / "out").sprite[0] == "=1+1"


def test_tables_give_denominators_and_exclusions(cli, corpus):
    cli("sweep", "corpus", "--out=out", "--command=check", "--command=lint", "--confirm")
    found = {each.name: each.rows for each in tables(read_rows(corpus / "out"))}
    muted = found["divergence"].set_index("knob").loc["muted"]
    assert (muted["count"], muted["of"], muted["excluded"]) == (3, 6, 1)
    precision = found["lint"].iloc[0]
    # The plain lint also lists the apple that never shows.
    assert (precision["measure"], precision["count"], precision["of"]) == ("precision", 5, 6)
    assert list(found["exclusions"].rows) == [1, 1]
    assert "Projects whose end state differs" in cli("tables", "out", "--out=tables").stdout
    assert len(list((corpus / "tables").glob("*.csv"))) == len(found)


def share_in(clusters):
    """Each cluster is a count and a size."""
    cases = [
        {"cluster": name, "is_hit": at < count}
        for name, (count, size) in enumerate(clusters)
        for at in range(size)
    ]
    return share(cases, lambda case: case["is_hit"])


def test_the_interval_is_wilsons():
    found = share_in([(1, 1)] * 15 + [(0, 1)] * 45)
    assert found == {"count": 15, "of": 60, "share": 0.25, "low": 0.158, "high": 0.372}


def test_copies_do_not_narrow_the_interval():
    copies = share_in([(10, 10)] * 15 + [(0, 10)] * 45)
    assert (copies["of"], copies["low"], copies["high"]) == (600, 0.157, 0.373)
    assert share_in([(0, 10)] * 60)["high"] == share_in([(0, 1)] * 60)["high"]
    unlike = share_in([(1, 4)] * 15)
    assert (unlike["low"], unlike["high"]) == (0.158, 0.372)


def test_a_list_of_projects_gives_groups_and_clusters(cli, corpus):
    cli("sweep", "corpus", "--out=out", "--knob=muted", "--explain", "--frames=30")
    hashes = list(
        dict.fromkeys(row["sha256"] for row in read_rows(corpus / "out") if row["result"])
    )
    lines = [" Repository,SHA256,group", *(f"r,{each.upper()},=games" for each in hashes[:3])]
    (corpus / "list.csv").write_text("\r\n".join(lines), "utf-8-sig")
    cli("tables", "out", "--projects=list.csv", "--out=tables")
    found = pd.read_csv(corpus / "tables/divergence.csv").set_index("group")
    assert set(found.index) == {"'=games", "not listed"}
    assert found.high["'=games"] - found.low["'=games"] > 0.75
    causes = pd.read_csv(corpus / "tables/causes.csv").query("at == 'end'")
    assert causes["count"].sum() == found["count"].sum() > 0
    (corpus / "tables/kinds.csv").write_text("\n".join(lines))
    assert "input" in cli("tables", "out", "--projects=tables/kinds.csv", "--out=tables").stderr
    (corpus / "list.csv").write_text("sha256;group\n")
    assert "with commas" in cli("tables", "out", "--projects=list.csv").stderr


def test_tables_keep_sweeps_without_the_gate_apart(cli, tmp_path):
    cli("sweep", EXAMPLES / "cat-and-apple.sb3", "--command=run", "--out=a")
    cli("sweep", EXAMPLES / "cat-and-apple.sb3", "--command=run", "--out=b", "--no-gate")
    (table,) = tables([*read_rows(tmp_path / "a"), *read_rows(tmp_path / "b")])
    assert table.rows[["other_settings", "count"]].values.tolist() == [["", 0], ["gate=false", 1]]


def test_a_sample_is_chosen_by_content(cli, corpus):
    every, two = (
        {row["sha256"] for row in cli("sweep", "corpus", "--command=lint", *more, "--json").rows}
        for more in (["--out=a"], ["--out=b", "--sample=2"])
    )
    assert sorted(two) == sorted(every)[:2]


def test_settings_are_paired_on_the_projects_that_both_ran(cli, tmp_path):
    projects = [EXAMPLES / f"{name}.sb3" for name in ("cat-and-apple", "cat-and-hidden-apple")]
    call = "sweep", "--knob=budget", "--knob=no-gate", "--frames=5", "--jobs=1"
    cli(*call, *projects, EXAMPLES / "pong.sb3", "--out=first")
    cli(*call, *projects, "--out=second", "--turbo")
    rows = [*read_rows(tmp_path / "first"), *read_rows(tmp_path / "second")]
    (table,) = (each.rows for each in tables(rows) if each.name == "paired")
    columns = ["knob", "count", "of", "in_baseline", "only_in_baseline", "only_here"]
    assert table[columns].values.tolist() == [["budget", 2, 2, 1, 0, 1], ["no-gate", 0, 2, 1, 1, 0]]


def test_a_whisker_suite_runs_in_a_sweep_as_it_does_in_grade(cli, tmp_path):
    (
        tmp_path / "suite.js"
    ).write_text("""module.exports = [{name: "luck", seed: 7, test: async t => {
        await t.runForSteps(9);
        t.assert.ok(Math.random() < 0.5);
    }}, {name: "one round", test: async t => {
        await t.runForSteps(9);
        t.assert.less(Number(t.getStage().getVariable("n").value), 20);
    }}];""")
    project, seen = EXAMPLES / "cat-and-hidden-apple.sb3", set()
    call = "sweep", project, "--command=grade", "--rules=suite.js", "--out=out", "--frames=2"
    for seed in ([], ["--seed=1"], ["--seed=2"]):
        rows = cli("grade", "suite.js", project, "--json", *seed), cli(*call, "--json", *seed)
        graded, swept = ([rule["as_saved"] for rule in each.rows[0]["rules"]] for each in rows)
        assert swept == graded
        seen.add(tuple(graded))
    assert seen == {("pass", "pass"), ("fail", "pass")}
    assert "a sweep of its own" in cli(*call, "--command=run").stderr


def test_a_sweep_of_grades_counts_flips_and_flags(cli, tmp_path):
    rules = "def test_exact(game):\n  game.step(9)\n  assert game.number('n') == 9\n"
    rules += "def test_rises(game):\n  game.step(9)\n  assert game.number('n') > 0\n"
    (tmp_path / "rules.py").write_text(rules)
    call = "sweep", EXAMPLES / "cat-and-apple.sb3", "--command=grade", "--out=out"
    assert "needs --rules" in cli(*call).stderr
    assert cli(*call, "--rules=rules.py", "--html=out.html").returncode == 1
    assert throttlecheck.load_results(tmp_path / "out")["rule test_exact no-gate"][0] == "fail"
    (table,) = tables(read_rows(tmp_path / "out"))
    columns = ["rule", "knob", "count", "flagged_by_check", "flips_flagged_in_own_run"]
    assert table.rows[columns].values.tolist() == [
        ["test_exact", "muted", 1, 1, 1],
        ["test_exact", "no-gate", 1, 1, 1],
        ["test_rises", "muted", 0, 1, 0],
        ["test_rises", "no-gate", 0, 1, 0],
    ]
    (tmp_path / "rules.py").write_text(rules.replace("== 9", "> 8"))
    assert cli(*call, "--rules=rules.py").returncode == 0
