// What a driver can do to a run of the editor. `runners/controls.py` is the engine's twin, and
// gives these methods their names. Where Whisker's VM differs from the editor, they follow Whisker.

import { settle } from "./clock.js";
import { KEYS } from "./devices.js";
import { wrap, wrapBlocks } from "./hooks.js";
import { EFFECTS, bubbleOf } from "./state.js";
import { restartGlide } from "./steps.js";

const copy = (data) => JSON.parse(JSON.stringify(data));

export class Controls {
  #run;
  #recorder;
  #runtime;
  #stepped;
  #targets = new Map();
  #identities = new Map();
  #handles = new Map();
  #variables = [];
  #old = new Map();
  #followed = new Set();
  #wanted = new Set();
  #listener = null;
  #started = new Map();
  #isQuiet = false;
  #isRunning = false;
  #loudness = -1;
  #answer = "";

  constructor(run, stepped) {
    [this.#run, this.#recorder, this.#runtime] = [run, run.recorder, run.runtime];
    this.#stepped = stepped;
    run.runtime.targets.forEach((target) => this.#adopt(target));
    this.#recorder.serials.onClone = (clone) => {
      const serial = this.#adopt(clone);
      this.#notify("cloned", serial, this.identity(serial).original);
      if (clone.visible) this.#notify("looks", serial);
    };
    this.#recorder.chance.borrowed = () => this.#listener("draw");
    this.#watchRuntime();
  }

  #notify(event, ...details) {
    if (this.#wanted.has(event)) this.#listener(event, ...details);
  }

  #quietly(action) {
    const outer = this.#isQuiet;
    this.#isQuiet = true;
    try {
      action();
    } finally {
      this.#isQuiet = outer;
    }
  }

  #adopt(target) {
    const { serials } = this.#recorder;
    const serial = serials.of(target);
    const { clones, name } = target.sprite;
    const cloneID = clones.length - 1 || null;
    this.#targets.set(serial, target);
    this.#identities.set(serial, { original: serials.of(clones[0]), name, cloneID });
    target.on("EVENT_TARGET_VISUAL_CHANGE", () => this.#isQuiet || this.#notify("looks", serial));
    // A move is no change of looks, and hiding is one.
    const inherited = Object.getPrototypeOf(target);
    target.setXY = (...given) => {
      const { x, y } = target;
      this.#quietly(() => inherited.setXY.apply(target, given));
      if (target.isStage) return;
      Object.assign(this.#old.get(serial) ?? {}, { x, y });
      this.#notify("moved", serial);
    };
    target.setVisible = (visible) => {
      this.#quietly(() => inherited.setVisible.call(target, visible));
      if (!target.isStage) this.#notify("looks", serial);
    };
    return serial;
  }

  #watchRuntime() {
    const runtime = this.#runtime;
    const replace = (pattern, wrapper) => wrapBlocks(runtime, (it) => pattern.test(it), wrapper);
    runtime.on("SAY", (target) => this.#notify("said", this.#recorder.serials.of(target)));
    runtime.on("ANSWER", (answer) => (this.#answer = answer));
    runtime.on("PROJECT_START", () => (this.#answer = ""));
    replace(/^data_(setvariableto|changevariableby)$/, (block) => (args, util) => {
      const { id, name } = args.VARIABLE;
      const before = { ...util.target.lookupOrCreateVariable(id, name) };
      block(args, util);
      this.#notify("variable", before.name, before.value);
    });
    replace(/^data_deletealloflist$/, (block) => (args, util) => {
      const list = util.target.lookupOrCreateList(args.LIST.id, args.LIST.name);
      this.#notify("emptied", this.#handle(list));
      block(args, util);
    });
    runtime.audioEngine.getLoudness = () => this.#loudness;
    replace(/^sensing_loudness$/, () => () => this.#loudness);
    replace(/^sensing_loud$/, () => () => this.#loudness > 10);
    const note = ({ target, topBlock }) =>
      this.#started.set(`${target.getName()} ${topBlock}`, [target.getName(), topBlock]);
    runtime.threads.forEach(note);
    wrap(runtime, "startHats", (startHats) => (...given) => {
      const threads = startHats.apply(runtime, given);
      threads?.forEach(note);
      return threads;
    });
    wrap(runtime, "_emitProjectRunStatus", (emit) => (count) => {
      this.#isRunning = count > 0;
      emit.call(runtime, count);
    });
    // The flag has made the VM cache the functions of the first blocks.
    runtime.targets.forEach((target) => target.blocks.resetCache());
  }

  /** Resolves once nothing else can run. */
  idle = settle;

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

  press_flag() {
    this.#runtime.greenFlag();
  }

  stop() {
    this.#runtime.stopAll();
  }

  start_hats(opcode, option, serial) {
    const field = { event_whenkeypressed: "KEY_OPTION", event_whenbackdropswitchesto: "BACKDROP" };
    const fields = option === null ? null : { [field[opcode] ?? "BROADCAST_OPTION"]: option };
    this.#runtime.startHats(opcode, fields, this.#targets.get(serial));
  }

  key(key, isDown) {
    this.#recorder.vm.postIOData("keyboard", { key: KEYS[key] ?? key, isDown });
  }

  is_key_down(key) {
    return this.#runtime.ioDevices.keyboard.getKeyIsDown(key);
  }

  mouse(x, y, down) {
    const place = { x: x + 240, y: 180 - y, canvasWidth: 480, canvasHeight: 360 };
    this.#recorder.vm.postIOData("mouse", { ...place, isDown: down ?? undefined });
  }

  answer(answer) {
    this.#recorder.devices.questionIsOpen = false;
    this.#runtime.emit("ANSWER", answer);
  }

  set_loudness(loudness) {
    this.#loudness = loudness;
  }

  status() {
    const { mouse } = this.#runtime.ioDevices;
    return {
      running: this.#isRunning,
      asking: this.#recorder.devices.questionIsOpen,
      answer: this.#answer,
      mouse: { x: mouse.getScratchX(), y: mouse.getScratchY(), isDown: mouse.getIsDown() },
    };
  }

  #serialsOf(targets) {
    return targets.map((target) => this.#recorder.serials.of(target));
  }

  serials() {
    return this.#serialsOf(this.#runtime.targets);
  }

  family(serial) {
    return this.#serialsOf(this.#targets.get(serial).sprite.clones);
  }

  identity(serial) {
    return this.#identities.get(serial);
  }

  cut_pen(serial) {
    const target = this.#targets.get(serial);
    target.removeAllListeners("TARGET_MOVED");
    return Boolean(target.getCustomState("Scratch.pen")?.penDown);
  }

  assets(serial) {
    const { costumes, sounds } = this.#targets.get(serial).sprite;
    const kept = ["name", "md5", "bitmapResolution", "rotationCenterX", "rotationCenterY"];
    return JSON.parse(JSON.stringify({ costumes, sounds }, ["costumes", "sounds", ...kept]));
  }

  blocks(serial) {
    return copy(this.#targets.get(serial).blocks._blocks);
  }

  blocks_run() {
    return [...JSON.parse(this.#run.blocksRun()), ...this.#started.values()];
  }

  #layerOf(target) {
    const hasPenLayer = "pen_clear" in this.#runtime._primitives && !target.isStage;
    const place = this.#recorder.state.layers().get(target.drawableID);
    return place === undefined ? -1 : place + hasPenLayer;
  }

  number(serial, name) {
    const target = this.#targets.get(serial);
    if (name === "exists") return target.sprite.clones.includes(target);
    if (name === "layerOrder") return this.#layerOf(target);
    if (name === "sayText") return bubbleOf(target)?.text ?? null;
    return EFFECTS.includes(name) ? target.effects[name] : target[name];
  }

  text = this.number;

  remember(serial) {
    const { effects, x, y, direction, visible, size, ...rest } = this.#targets.get(serial);
    this.#old.set(serial, {
      ...{ effects: { ...effects }, x, y, pos: { x, y }, direction, visible },
      ...{ size: Math.round(size), currentCostume: rest.currentCostume, volume: rest.volume },
      layerOrder: this.number(serial, "layerOrder"),
      sayText: this.number(serial, "sayText"),
      rotationStyle: rest.rotationStyle,
    });
    this.#followed[this.number(serial, "exists") ? "add" : "delete"](serial);
  }

  old(serial) {
    return structuredClone(this.#old.get(serial));
  }

  move(serial, x, y, forced, restartsGlide) {
    if (restartsGlide) restartGlide(this.#targets.get(serial), x, y);
    this.#targets.get(serial).setXY(x, y, forced);
  }

  call(serial, method, given) {
    this.#targets.get(serial)[method](...given);
  }

  assign(serial, name, value) {
    const target = this.#targets.get(serial);
    target[name] = value;
    this.#quietly(() => target.updateAllDrawableProperties());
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

  #handle(variable) {
    if (!this.#handles.has(variable)) {
      this.#handles.set(variable, this.#variables.length);
      this.#variables.push(variable);
    }
    return this.#handles.get(variable);
  }

  variables(serial) {
    return Object.values(this.#targets.get(serial).variables).map((variable) => {
      const { id, name, type } = variable;
      return [id, name, type, type === "broadcast_msg" ? null : this.#handle(variable)];
    });
  }

  value(handle) {
    const { value } = this.#variables[handle];
    return Array.isArray(value) ? [...value] : value;
  }

  set_value(handle, value) {
    this.#variables[handle].value = Array.isArray(value) ? [...value] : value;
  }
}
