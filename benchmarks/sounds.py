"""Compares the length of every distinct sound in some projects with what the editor decodes."""

import argparse
import base64
import hashlib
import io
import zipfile
from collections import Counter
from pathlib import Path

import throttlecheck
from throttlecheck.batch.submissions import Search
from throttlecheck.project.archive import ZIP_DAMAGE
from throttlecheck.project.sounds import milliseconds_of

FRAME_MILLISECONDS = 33
DECODE = """async (text) => {
  const { decodedSize } = await import("./audio.js");
  const { length, sampleRate } = await decodedSize("dist.js", Uint8Array.fromBase64(text));
  return (1000 * length) / sampleRate;
}"""


def distinct_sounds(paths):
    seen = set()
    for submission in Search(paths).submissions:
        try:
            with zipfile.ZipFile(io.BytesIO(submission.read())) as archive:
                names = [each for each in archive.namelist() if each.endswith((".wav", ".mp3"))]
                sounds = {name: archive.read(name) for name in names}
        except (throttlecheck.ThrottleCheckError, *ZIP_DAMAGE):
            continue
        for name, content in sounds.items():
            if (digest := hashlib.sha256(content).digest()) not in seen:
                seen.add(digest)
                yield f"{submission.path}: {name}", content


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="+", type=Path)
    tally = Counter()
    with throttlecheck.Editor() as editor, editor.page() as opened:
        for name, content in distinct_sounds(parser.parse_args().paths):
            theirs = opened.page.evaluate(DECODE, base64.b64encode(content).decode())
            ours = milliseconds_of(content)
            is_near = abs(ours - theirs) <= FRAME_MILLISECONDS
            tally["equal" if ours == theirs else "within a frame" if is_near else "wrong"] += 1
            if ours != theirs:
                print(f"{name}: editor {theirs:.3f} ms, engine {ours:.3f} ms", flush=True)
    print(f"{tally.total():,} sounds: {dict(tally)}")


if __name__ == "__main__":
    main()
