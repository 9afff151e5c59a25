// Changes the order in which scripts start. `compiler/start_order.py` has the contract.

import { need, wrap } from "./hooks.js";

/** `names` has every sprite, from the first to start. The renderer's order stays as it is. */
export function reorderSprites(runtime, names) {
  const place = (target) => (target.isStage ? names.length : names.indexOf(target.getName()));
  need(runtime, "executableTargets").sort((a, b) => place(b) - place(a));
}

/** Each of the `pairs` is two scripts, and each script is a sprite's name and a hat's id. */
export function letOvertake(runtime, pairs) {
  const allowed = new Set(pairs.map((pair) => JSON.stringify(pair)));
  const keyOf = ([script, target]) => [target.getName(), script.blockId];
  const passes = (a, b) => allowed.has(JSON.stringify([keyOf(a), keyOf(b)]));
  let wanted = {};
  wrap(runtime, "startHats", (startHats) => (opcode, fields, target) => {
    wanted = fields ?? {};
    return startHats.call(runtime, opcode, fields, target);
  });
  wrap(runtime, "allScriptsByOpcodeDo", (visitAll) => (opcode, start, only) => {
    const starts = [];
    const collect = (script, target) => {
      // The VM also visits the hats of other keys and messages, which must not stand in the way.
      const matches = ([name, value]) => script.fieldsOfInputs[name].value === value;
      if (!Object.entries(wanted).every(matches)) return;
      let at = starts.length;
      while (at && passes([script, target], starts[at - 1])) at -= 1;
      starts.splice(at, 0, [script, target]);
    };
    visitAll.call(runtime, opcode, collect, only);
    for (const [script, target] of starts) start(script, target);
  });
}
