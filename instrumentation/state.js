// Reads the state of every target, and sends only what changed since the last reading.

import { need } from "./hooks.js";

export const EFFECTS = ["color", "fisheye", "whirl", "pixelate", "mosaic", "brightness", "ghost"];

// Read directly, since `getCustomState` is hooked to find whose bubble is asking for a redraw.
export const bubbleOf = (target) => target._customState["Scratch.looks"];

/** The fields of Python's `TargetState` that a block can write, by name. */
export function fieldsOf(target) {
  const bubble = bubbleOf(target);
  return {
    x: target.x,
    y: target.y,
    direction: target.direction,
    size: target.size,
    costume: target.currentCostume,
    visible: target.visible,
    rotation_style: target.rotationStyle,
    volume: target.volume,
    effects: EFFECTS.map((name) => target.effects[name] ?? 0),
    bubble: bubble?.drawableId ? [bubble.type, bubble.text] : null,
  };
}

function isSame(a, b) {
  if (!Array.isArray(a) || !Array.isArray(b)) return Object.is(a, b);
  return a.length === b.length && a.every((each, at) => isSame(each, b[at]));
}

/** [how many items stay at the start, how many stay at the end, the items between], or 0. */
function change(before, now) {
  const shorter = Math.min(before.length, now.length);
  let head = 0;
  while (head < shorter && Object.is(before[head], now[head])) head += 1;
  if (head === before.length && head === now.length) return 0;
  let tail = 0;
  while (tail < shorter - head && Object.is(before.at(-1 - tail), now.at(-1 - tail))) tail += 1;
  return [head, tail, now.slice(head, now.length - tail)];
}

export class StateReader {
  #sent = new WeakMap();

  constructor(runtime, serials) {
    this.runtime = runtime;
    this.serials = serials;
    const [stage] = runtime.targets;
    const read = [
      [runtime, "executableTargets"],
      [runtime.monitorBlocks, "_blocks"],
      [runtime.renderer, "_drawList"],
      [need(need(runtime.renderer, "_layerGroups"), "sprite"), "drawListOffset"],
      ...["_customState", "drawableID", "isOriginal", "effects"].map((name) => [stage, name]),
    ];
    for (const [owner, name] of read) need(owner, name);
    for (const [name, value] of Object.entries(fieldsOf(stage))) need({ [name]: value }, name);
  }

  /** Each drawable's place, with the stage at 0 and the pen layer left out. */
  layers() {
    const { renderer, targets } = this.runtime;
    const spritesStart = renderer._layerGroups.sprite.drawListOffset;
    const places = renderer._drawList.map((id, at) => [id, at - spritesStart + 1]);
    return new Map(places).set(targets[0].drawableID, 0);
  }

  read() {
    const { targets, executableTargets } = this.runtime;
    const layers = this.layers();
    const scriptOrders = new Map(executableTargets.map((target, at) => [target, at]));
    return targets.map((target) => [
      this.serials.of(target),
      layers.get(target.drawableID),
      scriptOrders.get(target),
      ...this.#changes(target),
    ]);
  }

  /** The VM keeps twice whether a monitor is shown: for stepping it, and for drawing it. */
  shownVariables() {
    const records = this.runtime.getMonitorState();
    return Object.values(this.runtime.monitorBlocks._blocks)
      .filter(({ id, isMonitored }) => isMonitored || records.get(id)?.get("visible"))
      .filter(({ opcode }) => opcode.startsWith("data_"))
      .map((block) => String(block.id));
  }

  #changes(target) {
    if (!this.#sent.has(target)) this.#sent.set(target, { fields: [], lists: new Map() });
    const sent = this.#sent.get(target);
    const variables = [];
    const lists = new Map();
    for (const { type, name, value } of Object.values(target.variables)) {
      if (type === "") variables.push([name, value]);
      else if (type === "list") lists.set(name, value);
    }
    const fields = [
      target.getName(),
      !target.isOriginal,
      ...Object.values(fieldsOf(target)),
      variables,
    ];
    const newFields = isSame(fields, sent.fields) ? 0 : fields;
    sent.fields = fields;

    const listChanges = [];
    for (const [name, items] of lists) {
      const edit = sent.lists.has(name) ? change(sent.lists.get(name), items) : [0, 0, items.slice()];
      if (!edit) continue;
      listChanges.push([name, ...edit]);
      sent.lists.set(name, items.slice());
    }
    return [newFields, listChanges];
  }
}
