"""The subgroups by which the paper splits its projects."""

from throttlecheck.compiler.opcodes import WRITES
from throttlecheck.experiments.bodies import draws_or_waits, loop_bodies
from throttlecheck.project.model import Project
from throttlecheck.sensing.protocol import senses_color


def traits_of(project: Project) -> dict[str, bool]:
    bodies = [body for _, body in loop_bodies(project)]
    free = (block for body in bodies if not draws_or_waits(body) for block in body)
    return {
        "senses_color": senses_color(project),
        "backdrop_loop": any(b.opcode in WRITES["backdrop"] for body in bodies for b in body),
        "random_free_loop": any(block.opcode == "operator_random" for block in free),
    }
