"""How long sounds last, against Chromium and Scratch's own decoder."""

import io
import json
import struct

import av
import numpy as np
import pytest

import throttlecheck
from support import RELEASED
from throttlecheck.authoring.blocks import *
from throttlecheck.authoring.projects import assemble, pack, sprite
from throttlecheck.project import sounds
from throttlecheck.project.sounds import milliseconds_of


def encoded(container, codec, layout="mono", rate=22050, **options):
    """Half a second, of which the first half is silent."""
    file = io.BytesIO()
    with av.open(file, "w", container, options=options) as output:
        stream = output.add_stream(codec, rate=rate, layout=layout)
        wave = np.sin(np.arange(rate // 2) / 9) * (np.arange(rate // 2) > rate // 4)
        frame = av.AudioFrame.from_ndarray(wave[None].astype("f4"), "flt", "mono")
        frame.sample_rate = rate
        output.mux([*stream.encode(frame), *stream.encode(None)])
    return file.getvalue()


def tagged(content, padding=0):
    title = b"TIT2" + struct.pack(">IH", 5, 0) + b"\3\xd5\xc5\xc8\xfd"
    return b"ID3\4\0\0" + struct.pack(">I", len(title)) + title + bytes(padding) + content


PCM, ADPCM = encoded("wav", "pcm_s16le"), encoded("wav", "adpcm_ima_wav")
MP3 = encoded("mp3", "mp3")
BARE_MP3 = encoded("mp3", "mp3", write_xing="0", id3v2_version="0")
SOUNDS = {
    "pcm": PCM,
    "pcm, cut": PCM[:9001],
    "pcm that no browser reads": encoded("wav", "pcm_f64le"),
    "adpcm": ADPCM,
    "adpcm in stereo": encoded("wav", "adpcm_ima_wav", "stereo"),
    "adpcm, cut": ADPCM[: len(ADPCM) // 2],
    "mp3": MP3,
    "mp3 with no header": BARE_MP3,
    "mp3, cut": MP3[: len(MP3) // 2],
    "mp3 with a hole": MP3[:900] + bytes(300) + MP3[1200:],
    "mp3 with zeros after a tag that is not UTF-8": tagged(BARE_MP3, 3000),
    "flac": encoded("flac", "flac"),
    "aiff, which no browser reads": encoded("aiff", "pcm_s16be"),
    "nothing": b"",
    "a playlist": b"ffconcat version 1.0\nfile other.wav\n",
}


def playing(content):
    script = flag(forever(block("sound_playuntildone", SOUND_MENU="hum"), change("n")))
    document, assets = assemble(sprite("A", script, sounds={"hum": 0}))
    name = f"{'1' * 32}.mp3"
    saved = {"assetId": "1" * 32, "dataFormat": "mp3", "md5ext": name, "rate": 1, "sampleCount": 9}
    document["targets"][1]["sounds"][0] |= saved
    return pack(document, assets | ({} if content is None else {name: content}))


@pytest.mark.parametrize("name", [*SOUNDS, "missing"])
def test_a_sound_lasts_as_long_as_the_editor_decodes_it(ways, capfd, name):
    result = ways.diff(playing(SOUNDS.get(name)), frames=40)
    (tally,) = result.answers
    assert (result.verdict, tally["kind"]) == ("match", "sound_length")
    assert tally["agreed"] == tally["asked"] > 0
    assert capfd.readouterr().err == ""


def test_a_browsers_recording_under_another_name(ways):
    content = encoded("webm", "libopus", rate=48000)
    assert milliseconds_of(content) == pytest.approx(500, abs=1)
    assert ways.diff(playing(content), frames=20).verdict == "match"


def test_a_wrong_length_shows_in_lockstep_and_in_a_recording(ways, editor, monkeypatch):
    recording = throttlecheck.record(playing(PCM), seconds=0.8, editor=editor)
    assert throttlecheck.diff(recording).verdict == "match"
    monkeypatch.setattr(sounds, "milliseconds_of", lambda content: 100.0)
    for result in (ways.diff(playing(PCM), frames=9), throttlecheck.diff(recording)):
        question = result.question
        assert (result.verdict, question.field) == ("sensing", "milliseconds of the sound hum")
        assert (question.editor, question.engine) == (pytest.approx(500, abs=0.1), 100)


def test_a_recording_of_0_4_0_replays(tmp_path):
    recording = (RELEASED / "0.4.0/sound.recording").read_bytes()
    assert throttlecheck.diff(recording, out=tmp_path).verdict == "match"
    end = json.loads((tmp_path / "engine.jsonl").read_text().splitlines()[-1])
    assert end["targets"][0]["variables"]["n"] > 1


def test_a_sound_that_cannot_be_read_takes_one_frame(ways):
    assert ways.both(playing(b"RIFF nonsense")).over_time("n") == [0, 1, 2, 3, 4]
