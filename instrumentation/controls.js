// What a driver can do to a run of the editor. `runners/controls.py` is the engine's twin, and
// gives these methods their names.

import { wrapBlocks } from "./hooks.js";
import { EFFECTS, bubbleOf } from "./state.js";

const PLAIN = "x y direction size visible volume currentCostume rotationStyle".split(" ");

const dataOf = (target, lists) =>
  Object.values(target.variables).filter(({ type }) => type === (lists ? "list" : ""));

export class Controls {
  #run;
  #recorder;
  #runtime;
  #targets = new Map();
  #stepped;
  #old = new Map();
  #followed = new Set();
  #wanted = new Set();
  #listener = null;
  #answer = "";

  constructor(run, stepped) {
    this.#stepped = stepped;
    this.#run = run;
    this.#recorder = run.recorder;
    this.#runtime = run.runtime;
    const adopt = (target) => {
      this.#targets.set(this.#recorder.serials.of(target), target);
      this.#watch(target);
    };
    run.runtime.targets.forEach(adopt);
    this.#recorder.serials.onClone = adopt;
    run.runtime.on("ANSWER", (answer) => (this.#answer = answer));
    run.runtime.on("PROJECT_START", () => (this.#answer = ""));
    this.#watchBlocks();
  }

  #notify(event, ...details) {
    if (this.#wanted.has(event)) this.#listener(event, ...details);
  }

  #watch(target) {
    const serial = this.#recorder.serials.of(target);
    target.on("TARGET_MOVED", (_, x, y) => {
      Object.assign(this.#old.get(serial) ?? {}, { x, y });
      this.#notify("moved", serial);
    });
    target.on("EVENT_TARGET_VISUAL_CHANGE", () => this.#notify("looks", serial));
  }

  #watchBlocks() {
    const runtime = this.#runtime;
    runtime.on("SAY", (target) => this.#notify("said", this.#recorder.serials.of(target)));
    wrapBlocks(
      runtime,
      (opcode) => opcode === "data_setvariableto" || opcode === "data_changevariableby",
      (block) => (args, util) => {
        const { name, value } = util.target.lookupOrCreateVariable(
          args.VARIABLE.id,
          args.VARIABLE.name,
        );
        block(args, util);
        this.#notify("variable", name, value);
      },
    );
    // The flag has made the VM cache the functions of the first blocks.
    runtime.targets.forEach((target) => target.blocks.resetCache());
  }

  on_events(listener) {
    this.#listener = listener;
  }

  report(event) {
    this.#wanted.add(event);
  }

  async step() {
    for (const serial of this.#followed) this.remember(serial);
    await this.#run.step();
    this.#stepped();
  }

  key(key, down) {
    this.#recorder.devices.deliver({ key, down });
  }

  mouse(x, y, down) {
    this.#recorder.devices.deliver({ mouse: [x, y], down: down ?? undefined });
  }

  answer(answer) {
    this.#recorder.devices.deliver({ answer });
  }

  press_flag() {
    this.#runtime.greenFlag();
  }

  stop() {
    this.#runtime.stopAll();
  }

  reseed(seed) {
    this.#recorder.chance.restart(seed);
  }

  start_click_hats(serial) {
    for (const opcode of ["event_whenthisspriteclicked", "event_whenstageclicked"]) {
      this.#runtime.startHats(opcode, null, this.#targets.get(serial));
    }
  }

  move(serial, x, y) {
    const target = this.#targets.get(serial);
    target.setXY(x, y, true);
    return [target.x, target.y];
  }

  show(serial, visible) {
    this.#targets.get(serial).setVisible(visible);
  }

  set_variable(serial, name, value) {
    const variable = dataOf(this.#targets.get(serial), false).find((each) => each.name === name);
    const before = variable.value;
    variable.value = value;
    this.#notify("variable", name, before);
  }

  touches(serial, name) {
    return Boolean(this.#targets.get(serial).isTouchingObject(name));
  }

  touches_color(serial, color, own) {
    const target = this.#targets.get(serial);
    return Boolean(own ? target.colorIsTouchingColor(color, own) : target.isTouchingColor(color));
  }

  bounds(serial) {
    const { left, right, bottom, top } = this.#targets.get(serial).getBounds();
    return { left, right, bottom, top };
  }

  serials() {
    return this.#runtime.targets.map((target) => this.#recorder.serials.of(target));
  }

  status() {
    const runtime = this.#runtime;
    return {
      running: runtime.threads.some((thread) => !thread.updateMonitor && !thread.isKilled),
      asking: this.#recorder.devices.questionIsOpen,
      answer: this.#answer,
    };
  }

  identity(serial) {
    const target = this.#targets.get(serial);
    const { isOriginal, isStage } = target;
    const costumes = target.getCostumes().map(({ name }) => name);
    return { name: target.getName(), isOriginal, isStage, costumes };
  }

  remember(serial) {
    this.#old.set(serial, this.#read(serial));
    this.#followed[this.#old.get(serial).exists ? "add" : "delete"](serial);
  }

  number(serial, name, old) {
    if (old) return this.#old.get(serial)[name];
    return (PLAIN.includes(name) ? this.#targets.get(serial) : this.#read(serial))[name];
  }

  text = this.number;

  #read(serial) {
    const target = this.#targets.get(serial);
    return {
      ...Object.fromEntries(PLAIN.map((name) => [name, target[name]])),
      exists: this.#runtime.targets.includes(target),
      ...Object.fromEntries(EFFECTS.map((name) => [name, target.effects[name] ?? 0])),
      layerOrder: this.#recorder.state.layers().get(target.drawableID) ?? -1,
      sayText: bubbleOf(target)?.text ?? "",
    };
  }

  data_names(serial, lists) {
    return dataOf(this.#targets.get(serial), lists).map(({ name }) => name);
  }

  data(serial, lists, index) {
    const { value } = dataOf(this.#targets.get(serial), lists)[index];
    return lists ? value.slice() : value;
  }
}
