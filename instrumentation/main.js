// What Python calls. A page serves one project, once.

import { silentAudioEngine } from "./audio.js";
import { Clock } from "./clock.js";
import { encode } from "./encode.js";
import { bareEditor, loadProject, loadScripts } from "./host.js";
import { Lockstep } from "./lockstep.js";

async function open(options, soundsWait) {
  await loadScripts(options.bundles);
  const vm = bareEditor(silentAudioEngine(soundsWait));
  await loadProject(vm, options.project);
  return vm;
}

window.throttlecheck = {
  async lockstep(options) {
    const clock = new Clock();
    clock.takeIntervals();
    const vm = await open(options, options.settings.sounds_wait);
    this.run = new Lockstep(vm, clock, options);
  },

  /** Loads a project of any age, and returns it as the editor would save it, in base 64. */
  async convert(options) {
    const saved = await (await open(options, false)).saveProjectSb3();
    const reader = new FileReader();
    await new Promise((resolve) => {
      reader.onload = resolve;
      reader.readAsDataURL(saved);
    });
    return reader.result.split(",")[1];
  },

  /** Applies each `Math` function to its samples. */
  maths(samples) {
    return encode(samples.map(([name, calls]) => calls.map((numbers) => Math[name](...numbers))));
  },
};
