// Stock scratch-vm under our clock, budget, seed and inputs.
// Usage: node node.js FOLDER_WITH_NODE_MODULES RUNS.json. Prints each run's global variables.

import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import process from "node:process";
import { setImmediate as settle } from "node:timers/promises";
import { silentAudioEngine, standInForSpeech } from "../../instrumentation/audio.js";
import { CountingTimer, imposeBudget } from "../../instrumentation/budget.js";
import { seedChance } from "../../instrumentation/chance.js";
import { Clock } from "../../instrumentation/clock.js";
import { Devices } from "../../instrumentation/devices.js";
import { reset } from "../../instrumentation/hooks.js";
import { interceptRequests } from "../../instrumentation/requests.js";
import { Boxes } from "./boxes.js";

const [installed, runsFile] = process.argv.slice(2);
const require = createRequire(join(installed, "package.json"));
const VirtualMachine = require("scratch-vm");
require("minilog").disable();
globalThis.window = globalThis;

function attachStandIns(runtime, { settings, skins, lengths }) {
  runtime.renderer = new Boxes(runtime);
  for (const [place, target] of runtime.targets.entries()) {
    const { sprite } = target;
    sprite.soundBank = runtime.audioEngine.createBank();
    for (const [id, sound] of sprite.sounds.entries()) {
      sound.soundId = id;
      sprite.soundBank.addSoundPlayer({ id, buffer: { length: lengths[place][id], sampleRate: 1000 } });
    }
    sprite.costumes.forEach((costume, index) => (costume.skinId = skins[place][index]));
    target.renderer = runtime.renderer;
    target.initDrawable();
    target.updateAllDrawableProperties();
    if (settings.hidden.includes(target.getName())) target.setVisible(false);
  }
}

async function run(options) {
  const { project, settings, inputs } = options;
  const clock = new Clock(options.timing);
  clock.takeIntervals();
  const vm = new VirtualMachine();
  const { runtime } = vm;
  vm.attachAudioEngine(silentAudioEngine(settings.sounds_wait));
  await vm.loadProject(readFileSync(project));
  if (options.skins) attachStandIns(runtime, options);
  standInForSpeech(runtime, options.speech);
  runtime.currentStepTime = 1000 / 30;
  imposeBudget(runtime, new CountingTimer(settings));
  seedChance(runtime, settings.seed);
  if (settings.muted.length || !settings.gate) {
    const isHeard = (name) => settings.gate && !settings.muted.includes(name);
    interceptRequests(runtime, (name, kind) => kind === "wait" || isHeard(name));
  }
  const devices = new Devices(vm, { target: (serial) => runtime.targets[serial] }, options);
  clock.takeOver();
  runtime.updateCurrentMSecs();
  vm.greenFlag();
  for (let frame = 1; frame <= settings.frames; frame += 1) {
    if (clock.advanceTo(frame)) await settle();
    devices.frame = frame;
    while (inputs[0]?.frame === frame) devices.deliver(inputs.shift());
    devices.repeatKey();
    if (devices.answerIfOpen()) await settle();
    try {
      runtime._step();
    } catch {
      // A browser would log it and step again.
    }
    await settle();
  }
  reset();
  const variables = Object.values(runtime.getTargetForStage().variables);
  return Object.fromEntries(
    variables.filter(({ type }) => type === "").map(({ name, value }) => [name, value]),
  );
}

for (const each of JSON.parse(readFileSync(runsFile))) console.log(JSON.stringify(await run(each)));
process.exit();
