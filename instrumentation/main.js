// What Python calls. A page serves one project at a time, each with a VM and a renderer of its own.

import { decodeSounds, silentAudioEngine } from "./audio.js";
import { Clock } from "./clock.js";
import { measureConstants } from "./constants.js";
import { Controls } from "./controls.js";
import { encode } from "./encode.js";
import { reset } from "./hooks.js";
import { startEditor } from "./host.js";
import { Journal } from "./journal.js";
import { Lockstep } from "./lockstep.js";
import { NativeRun } from "./native.js";
import { loadProject } from "./project.js";
import { countSteps } from "./steps.js";

async function open(options, audioEngine) {
  const vm = await startEditor(options, audioEngine);
  await loadProject(vm, options.project);
  return vm;
}

/** A project of any age as the editor would save it, in base 64. */
async function convert(options) {
  const vm = await open(options, silentAudioEngine(false));
  // Scratch 2 let a name be null or a number. The editor runs such a file, but not its own copy.
  for (const target of vm.runtime.targets) {
    for (const variable of Object.values(target.variables)) variable.name = String(variable.name);
  }
  const saved = await vm.saveProjectSb3();
  const reader = new FileReader();
  await new Promise((resolve) => {
    reader.onload = resolve;
    reader.readAsDataURL(saved);
  });
  return reader.result.split(",")[1];
}

window.throttlecheck = {
  async reset() {
    await this.run?.stop?.();
    reset();
  },

  async lockstep(options) {
    const clock = new Clock(options.timing);
    clock.takeIntervals();
    const vm = await open(options, silentAudioEngine(options.settings.sounds_wait));
    if (options.settings.sounds_wait) await decodeSounds(vm.runtime, options.audio);
    if (options.stepped) countSteps(vm.runtime, options.settings.sounds_wait);
    this.run = new Lockstep(vm, clock, options);
  },

  /** Returns at once, and goes on through the frames. `started` waits for the loading. */
  startLockstep(options) {
    const loading = this.lockstep(options).then(() => this.run.runAhead(options.settings.frames, true));
    this.started = () => loading;
  },

  /** Returns what the driver does, and the records of the frames that it ran. */
  async drive(driver, given, everyState) {
    const records = [];
    const stepped = () => records.push(this.run.recorder.record(everyState));
    const result = await (0, eval)(driver)(new Controls(this.run, stepped), ...given);
    return [result, `[${records.join()}]`];
  },

  async constants(options) {
    const clock = new Clock({ thirty_frames: 1000, timer_lag: 0 });
    clock.takeIntervals();
    const vm = await open(options, silentAudioEngine(false));
    delete vm.start;
    return measureConstants(vm, clock);
  },

  async native(options) {
    const journal = options.journal ? new Journal() : null;
    const vm = await open(options, null);
    // The first draw compiles shaders, and the GUI lays its blocks out, before a child would click.
    vm.renderer.draw();
    await new Promise((resolve) => requestIdleCallback(resolve, { timeout: 2000 }));
    delete vm.start;
    this.run = new NativeRun(vm, journal, options);
    return this.run.flagTime;
  },

  /** Returns at once, and logs `signal` when `converted` is ready. */
  startConverting(options) {
    const conversion = convert(options);
    this.converted = () => conversion;
    Promise.allSettled([conversion]).then(() => console.log(options.signal));
  },

  /** Applies each `Math` function to its samples. */
  maths(samples) {
    return encode(samples.map(([name, calls]) => calls.map((numbers) => Math[name](...numbers))));
  },
};

/** Takes a method's path and its arguments. Errors come back as values, so that any error of
 * Playwright's own is known to be the browser's. */
window.call = async (text) => {
  const [path, ...given] = JSON.parse(text);
  const [name, part] = path.split(".").reverse();
  const owner = part ? window.throttlecheck[part] : window.throttlecheck;
  try {
    return { value: await owner[name](...given) };
  } catch (error) {
    return { failure: String(error?.message ?? error), kind: error?.constructor?.name };
  }
};
