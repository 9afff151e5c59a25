"""The process that does a batch's work. It reads it from standard input, one piece at a time."""

import os
import pickle
import queue
import sys
import threading
from functools import partial
from typing import BinaryIO

from throttlecheck.batch.tasks import Row, attempt
from throttlecheck.errors import SetupError
from throttlecheck.system import processes
from throttlecheck.system.garbage import collect_rarely
from throttlecheck.system.streams import accept_any_text


def _receive(source: BinaryIO, received: queue.SimpleQueue[bytes]) -> None:
    try:
        while True:
            received.put(pickle.load(source))
    finally:
        # The batch is over, or was killed. Even work that hangs must not outlive it.
        processes.kill_browsers(threading.main_thread().ident or 0)
        os._exit(0)


def _unpickle_and_do(work: bytes) -> Row:
    """Unpickling imports the work's modules, which is for the main thread to do, and can fail."""
    row: Row = pickle.loads(work)()
    return row


def main() -> None:
    processes.is_worker = True
    collect_rarely()
    accept_any_text()
    sys.path += [folder for folder in sys.argv[1:] if folder not in sys.path]
    # What the user's own code prints must not mix with the outcomes.
    outcomes = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    # Nor may it read the work. On Windows, a read that waits there would block loading NumPy.
    source = os.fdopen(os.dup(sys.stdin.fileno()), "rb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), sys.stdin.fileno())
    received: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    threading.Thread(target=_receive, args=(source, received), daemon=True).start()
    while True:
        try:
            pickle.dump(attempt(partial(_unpickle_and_do, received.get())), outcomes)
        except SetupError as error:
            pickle.dump(error, outcomes)
        sys.stdout.flush()
        outcomes.flush()


if __name__ == "__main__":
    main()
