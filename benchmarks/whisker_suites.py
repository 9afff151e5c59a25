"""Which suite runs on which project, in copies of other people's repositories."""

from collections.abc import Callable, Iterator
from pathlib import Path

Pairs = Iterator[tuple[Path, Path]]
_EXAMPLES = "whisker/whisker-web/src/examples"
_SOLUTIONS_APART = 12


def course(sources: Path) -> Pairs:
    folder = sources / "whisker-iu/whisker-web/dist/kadai"
    for suite in sorted(folder.glob("*.js")):
        yield from ((suite, each) for each in sorted(folder.glob(f"{suite.stem}*.sb3")))


def examples(sources: Path) -> Pairs:
    for project in sorted((sources / _EXAMPLES).glob("*.sb3")):
        yield project.with_name(f"{project.stem}Test.js"), project


def _generated(sources: Path, pattern: str) -> Pairs:
    paper = sources / "HUMANvsMACHINE_whisker_repair_paper"
    samples = paper / "Configs_program_repairing/images/whisker-web/src/examples"
    for suite in sorted((paper / "generate-tests-result").glob(f"{pattern}/tests.js")):
        yield suite, samples / f"{suite.parent.name.split('-')[1]}.sb3"


def generated(sources: Path) -> Pairs:
    """Those for Whisker's samples, in all four configurations."""
    return _generated(sources, "[12]/[0-9]*")


def generated_unseen(sources: Path) -> Pairs:
    return _generated(sources, "3/[0-9]*")


def esecfse2019(sources: Path) -> Pairs:
    data = sources / "artifact-esecfse2019/data/data"
    for suite in sorted([*data.glob("test-*/*.js"), *data.glob("coverage/*.js")]):
        yield suite, data / "teacher-data/sample.sb3"


def ase2020(sources: Path) -> Pairs:
    for task in sorted((sources / "artifact-ase2020/solutions/sb3").glob("*/")):
        suite = sources / f"artifact-ase2020/spec/whisker/{task.name}.js"
        yield from ((suite, each) for each in sorted(task.glob("*.sb3"))[::_SOLUTIONS_APART])


def se4kids(sources: Path) -> Pairs:
    data = sources / "SE4Kids/data"
    for suite in sorted(data.glob("Tests/js/*/*.js")):
        yield suite, data / f"SampleSolutions/{suite.stem.removesuffix('_Tests')}.sb3"


def catnip_unseen(sources: Path) -> Pairs:
    """Finished and unfinished solutions. One of them is there twice."""
    suite = sources / "catnip/run_conf/tasks/fruit/solutions/test.js"
    projects = sorted((sources / "catnip/example_programs").rglob("fruits*.sb3"))
    return ((suite, each) for each in {each.name: each for each in projects}.values())


SETS: dict[str, Callable[[Path], Pairs]] = {
    each.__name__: each
    for each in (
        *(course, examples, generated, esecfse2019, ase2020, se4kids),
        *(generated_unseen, catnip_unseen),
    )
}
