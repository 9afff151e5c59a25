// A silent audio engine on the virtual clock. Scratch's own decodes the sounds, for their lengths.

import { settingTimers } from "./clock.js";
import { need, wrapBlocks } from "./hooks.js";

/** Chromium's, where it has no loudspeaker. */
const DEVICE_RATE = 44100;

/** By the hash that the VM makes of a sound's data. A page keeps them from run to run. */
const decodedSizes = new Map();

/** scratch-audio has no browser build, and needs three small packages that a browser does not. */
export async function scratchAudioEngine(url, context) {
  const quiet = new Proxy(() => quiet, { get: () => quiet });
  const packages = { "audio-context": AudioContext, minilog: quiet, startaudiocontext: quiet };
  const module = {};
  new Function("module", "require", await (await fetch(url)).text())(module, (id) => packages[id]);
  return new module.exports(context);
}

export async function decodedSize(url, data) {
  const engine = await scratchAudioEngine(url, new OfflineAudioContext(1, 1, DEVICE_RATE));
  const { length, sampleRate } = (await engine.decodeSoundPlayer({ data })).buffer;
  return { length, sampleRate };
}

/** Decoding is slow, so it is only for the sprites that can wait for a sound. */
export async function decodeSounds(runtime, url) {
  for (const { sprite, blocks } of runtime.targets) {
    const all = Object.values(need(blocks, "_blocks"));
    if (!all.some(({ opcode }) => opcode === "sound_playuntildone")) continue;
    for (const { soundId, asset } of sprite.sounds) {
      const player = sprite.soundBank.getSoundPlayer(soundId);
      if (!decodedSizes.has(asset.assetId)) {
        decodedSizes.set(asset.assetId, await decodedSize(url, player.data));
      }
      player.buffer = decodedSizes.get(asset.assetId);
    }
  }
}

/** Of a sound in Scratch's bank or in ours. */
export function millisecondsOf(bank, id) {
  const { length, sampleRate } = bank.getSoundPlayer(id).buffer;
  return (1000 * length) / sampleRate;
}

class SoundBank {
  #players = new Map();
  #playing = new Map();

  constructor(soundsWait) {
    this.soundsWait = soundsWait;
  }

  addSoundPlayer(player) {
    this.#players.set(player.id, player);
  }

  getSoundPlayer(id) {
    return this.#players.get(id);
  }

  playSound(target, id) {
    if (!this.soundsWait) return undefined;
    this.#end(id);
    const speed = 2 ** ((target.soundEffects?.pitch ?? 0) / 120);
    const milliseconds = millisecondsOf(this, id) / speed;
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
      return Promise.resolve({ id: `sound${players}`, buffer, data: sound.data });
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
