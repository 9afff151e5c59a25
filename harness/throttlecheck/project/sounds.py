"""How long a sound lasts. The editor goes by its data, whatever project.json says."""

import io
from weakref import WeakKeyDictionary

from throttlecheck.project.archive import Archive

_known: WeakKeyDictionary[Archive, dict[str, float]] = WeakKeyDictionary()


def _measured(content: bytes) -> float:
    import soundfile

    try:
        with soundfile.SoundFile(io.BytesIO(content)) as sound:
            return float(1000 * sound.frames / sound.samplerate)
    except soundfile.SoundFileError:
        return 0.0


def sound_milliseconds(archive: Archive, asset: str) -> float:
    """The editor plays what is missing or unreadable as one silent sample."""
    lengths = _known.setdefault(archive, {})
    if asset not in lengths:
        content = archive.read(asset)
        lengths[asset] = _measured(content) if content else 0.0
    return lengths[asset]
