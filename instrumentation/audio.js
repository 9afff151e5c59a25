// A silent audio engine whose sounds last as long as Python found, on the virtual clock.

import { settingTimers } from "./clock.js";
import { wrapBlocks } from "./hooks.js";

class SoundBank {
  #lengths = new Map();
  #playing = new Map();

  constructor(soundsWait) {
    this.soundsWait = soundsWait;
  }

  addSoundPlayer() {}

  /** Takes the sprite's sounds and their lengths in milliseconds, if it can wait for any. */
  setLengths(sounds, lengths) {
    this.#lengths = new Map(sounds.map(({ soundId }, index) => [soundId, lengths[index] ?? 0]));
  }

  playSound(target, id) {
    if (!this.soundsWait) return undefined;
    this.#end(id);
    const speed = 2 ** ((target.soundEffects?.pitch ?? 0) / 120);
    const milliseconds = this.#lengths.get(id) / speed;
    return new Promise((resolve) => {
      const timer = settingTimers("sound", () => setTimeout(() => this.#end(id), milliseconds));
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

/** There is no network, so speech takes a stated time on any clock. */
export function standInForSpeech(runtime, { delay, per_letter, most_letters }) {
  wrapBlocks(
    runtime,
    (opcode) => opcode === "text2speech_speakAndWait",
    () => (args) => {
      const length = delay + per_letter * Math.min(String(args.WORDS).length, most_letters);
      return new Promise((resolve) => setTimeout(resolve, length));
    },
  );
}
