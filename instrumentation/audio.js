// A silent audio engine whose sounds last their saved length on the virtual clock.

class SoundBank {
  #players = new Map();
  #playing = new Map();

  constructor(soundsWait) {
    this.soundsWait = soundsWait;
  }

  addSoundPlayer(player) {
    this.#players.set(player.id, player);
  }

  playSound(target, id) {
    if (!this.soundsWait) return undefined;
    this.#end(id);
    const { sampleRate, length } = this.#players.get(id).buffer;
    const speed = 2 ** ((target.soundEffects?.pitch ?? 0) / 120);
    const milliseconds = sampleRate && length ? (1000 * length) / sampleRate / speed : 0;
    return new Promise((resolve) => {
      const timer = setTimeout(() => this.#end(id), milliseconds);
      this.#playing.set(id, { target, resolve, timer });
    });
  }

  #end(id) {
    const sound = this.#playing.get(id);
    if (!sound) return;
    this.#playing.delete(id);
    clearTimeout(sound.timer);
    sound.resolve();
  }

  stop(target, id) {
    if (this.#playing.get(id)?.target === target) this.#end(id);
  }

  stopAllSounds(target) {
    for (const id of [...this.#playing.keys()]) this.stop(target, id);
  }

  setEffects() {}

  dispose() {}
}

export function silentAudioEngine(soundsWait) {
  let players = 0;
  return {
    createBank: () => new SoundBank(soundsWait),
    getLoudness: () => -1,
    decodeSoundPlayer(sound) {
      // The music extension's samples stay undecoded, so its blocks only take their beats.
      if (!("assetId" in sound)) return new Promise(() => {});
      players += 1;
      const buffer = { sampleRate: sound.rate, length: sound.sampleCount };
      return Promise.resolve({ id: `sound${players}`, buffer });
    },
  };
}
