"""How long a sound lasts. The editor goes by its data, whatever project.json says.

It gives the data to the browser, and what the browser refuses to a decoder of its own for ADPCM.
"""

import io
import struct
from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

from throttlecheck.project.archive import Archive

if TYPE_CHECKING:
    from av import AudioFrame

DEVICE_RATE = 44_100
"""The browser resamples to its loudspeaker's rate. This is Chromium's where it has none."""

# The parts of FFmpeg that Chromium is built with. None of them opens another file or a URL.
_CONTAINERS = "wav,mp3,ogg,flac,matroska,webm,mov,aac"
_PCM = ("u8", "s16le", "s24le", "s32le", "f32le", "s16be", "s24be", "alaw", "mulaw")
_CODECS = {"mp3", "aac", "vorbis", "opus", "flac", *(f"pcm_{each}" for each in _PCM)}
_RATES = range(3000, 768_001)
_STAND_IN_MILLISECONDS = 1000 / 22_050
"""The editor has a sound of one sample for those that the file lacks."""

_known: WeakKeyDictionary[Archive, dict[str, float]] = WeakKeyDictionary()


def _frames(content: bytes) -> Iterator[AudioFrame]:
    """Those that decode."""
    import av

    options = {"format_whitelist": _CONTAINERS}
    with suppress(av.FFmpegError), av.open(io.BytesIO(content), "r", options=options) as file:
        stream = next(iter(file.streams.audio), None)
        codec = stream and stream.codec_context and stream.codec_context.codec.canonical_name
        if stream is None or codec not in _CODECS:
            return
        for packet in file.demux(stream):
            # FFmpeg decodes the stump of a frame that the file's end cuts off. Chromium does not.
            is_last = codec == "mp3" and (packet.pos or 0) + packet.size >= len(content)
            if not is_last or av.CodecContext.create("mp3", "r").parse(bytes(packet)):
                with suppress(av.FFmpegError):
                    yield from packet.decode()


def _in_browser(content: bytes) -> float | None:
    """Headers can lie, so the samples are counted."""
    samples = rate = 0
    for frame in _frames(content):
        if frame.sample_rate != (rate := rate or frame.sample_rate):
            break
        samples += frame.samples
    if not samples or rate not in _RATES:
        return None
    return 1000 * int(samples / (rate / DEVICE_RATE)) / DEVICE_RATE


def _chunk(content: bytes, name: bytes) -> tuple[int, int]:
    """Its start and its stated size. Scratch knows of no padding between chunks."""
    at = 12
    while at < len(content) - 8:
        found, size = struct.unpack_from("<4si", content, at)
        if size < 0:
            break
        if found == name:
            return at + 8, size
        at += 8 + size
    raise ValueError(name)


def _as_adpcm(content: bytes) -> float | None:
    """Scratch takes any such WAV for mono, and counts the first sample of only one full block."""
    if content[:4] != b"RIFF" or content[8:12] != b"WAVE":
        return None
    try:
        (start, _), (start_of_data, size) = _chunk(content, b"fmt "), _chunk(content, b"data")
        rate, samples_per_block = struct.unpack_from("<4xI10xH", content, start)
    except ValueError, struct.error:
        return None
    block = (samples_per_block - 1) / 2 + 4
    blocks, rest = divmod(size, block)
    samples = int(blocks * 2 * (block - 4) + 1 + 2 * max(rest - 4, 0) + min(rest, 1))
    # It fails on a block that starts at an odd place, or past the end.
    pairs = samples_per_block // 2
    starts = range(start_of_data, 2**40, 4 + pairs)[: 1 + (samples - 1) // (1 + 2 * pairs)]
    if samples < 1 or rate not in _RATES or any(each % 2 for each in starts[:2]):
        return None
    return 1000 * samples / rate if starts[-1] + 2 <= len(content) else None


def milliseconds_of(content: bytes) -> float:
    """What neither can read is one silent sample."""
    return _in_browser(content) or _as_adpcm(content) or 1000 / DEVICE_RATE


def sound_milliseconds(archive: Archive, asset: str) -> float:
    lengths = _known.setdefault(archive, {})
    if asset not in lengths:
        content = archive.read(asset)
        lengths[asset] = _STAND_IN_MILLISECONDS if content is None else milliseconds_of(content)
    return lengths[asset]
