// Says who made each redraw request, and of what kind. `requestRedraw` itself takes no arguments,
// so the innermost call that is under way decides.

import { need, wrap, wrapBlocks } from "./hooks.js";

const METHOD_KINDS = {
  setDirection: "direction",
  setSize: "size",
  setCostume: "costume",
  setRotationStyle: "rotation-style",
  setEffect: "effect",
  clearEffects: "clear-effects",
  setVisible: "visibility",
  updateAllDrawableProperties: "clone-created",
  dispose: "clone-deleted",
};
const BLOCK_KINDS = {
  control_wait: "wait",
  looks_show: "bubble",
  looks_hide: "bubble",
  pen_clear: "pen",
  pen_stamp: "pen",
  pen_penDown: "pen",
};

/** Calls `allows(spriteName, kind)` for each request, and drops the request if it says no. */
export function interceptRequests(runtime, allows) {
  const prototype = Object.getPrototypeOf(runtime.targets[0]);
  let kind = "unknown";
  let owner = null;
  let bubbleOwner = null;
  const events = ["EVENT_TARGET_VISUAL_CHANGE", "EVENT_TARGET_MOVED"];
  const [looksChanged, moved] = events.map((name) => need(prototype.constructor, name));
  for (const opcode of ["control_wait", "looks_show", "looks_hide"])
    need(runtime._primitives, opcode);

  function during(newKind, newOwner, method, self, args) {
    const outerKind = kind;
    const outerOwner = owner;
    kind = newKind;
    owner = newOwner;
    const result = method.apply(self, args);
    kind = outerKind;
    owner = outerOwner;
    return result;
  }

  for (const [name, methodKind] of Object.entries(METHOD_KINDS)) {
    wrap(
      prototype,
      name,
      (method) =>
        function (...args) {
          return during(methodKind, this, method, this, args);
        },
    );
  }
  // A free-running loop can move a million times a second, so these two do without `during`.
  wrap(
    prototype,
    "setXY",
    (setXY) =>
      function (x, y, force) {
        const outerKind = kind;
        const outerOwner = owner;
        kind = "position";
        owner = this;
        setXY.call(this, x, y, force);
        kind = outerKind;
        owner = outerOwner;
      },
  );
  wrap(
    prototype,
    "emit",
    (emit) =>
      function (event, a, b, c, d) {
        const outerKind = kind;
        const outerOwner = owner;
        kind = event === moved ? "pen" : event === looksChanged ? "bubble" : "unknown";
        owner = this;
        const heard = emit.call(this, event, a, b, c, d);
        kind = outerKind;
        owner = outerOwner;
        return heard;
      },
  );
  wrap(
    runtime,
    "emit",
    (emit) =>
      (...args) =>
        during("bubble", null, emit, runtime, args),
  );
  wrapBlocks(
    runtime,
    (opcode) => opcode in BLOCK_KINDS,
    (block, opcode) =>
      (...args) =>
        during(BLOCK_KINDS[opcode], args[1].target, block, null, args),
  );
  // One event can remove many bubbles. The VM looks each one up just before it asks.
  wrap(
    prototype,
    "getCustomState",
    (getCustomState) =>
      function (key) {
        if (key === "Scratch.looks") bubbleOwner = this;
        return getCustomState.call(this, key);
      },
  );
  wrap(runtime, "requestRedraw", (requestRedraw) => () => {
    const target = kind === "bubble" ? bubbleOwner : owner;
    if (allows(target?.getName() ?? "", kind)) requestRedraw.call(runtime);
  });
}
