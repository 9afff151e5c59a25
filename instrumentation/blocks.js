// Notes which blocks run and, on request, which block last wrote each part of the state.

import { encode } from "./encode.js";
import { wrap, wrapBlocks } from "./hooks.js";
import { fieldsOf } from "./state.js";

/** Returns a function that lists [sprite name, stack block id, runs] for all that has run. */
export function watchBlocksRun(runtime) {
  // The VM keeps one arguments object per block, which makes a cheap identity.
  const counts = new Map();
  wrapBlocks(
    runtime,
    () => true,
    (block) => (args, util) => {
      const count = counts.get(args);
      if (count) count[2] += 1;
      else counts.set(args, [util.target.getName(), util.thread.peekStack(), 1]);
      return block(args, util);
    },
  );
  // A block with no function shows only in that the VM looks for one when it first gets there.
  const reached = [];
  wrap(runtime, "getOpcodeFunction", (lookUp) => (opcode) => {
    const found = lookUp.call(runtime, opcode);
    const thread = runtime.sequencer.activeThread;
    const id = thread?.peekStack();
    if (!found && thread?.target.blocks.getBlock(id)?.opcode === opcode) {
      reached.push([thread.target.getName(), id, 1]);
    }
    return found;
  });
  return () => JSON.stringify([...reached, ...counts.values()]);
}

const LIST_WRITERS = /^data_(addto|deleteof|deleteallof|insertat|replaceitemof)list$/;
const VARIABLE_WRITERS = /^(data_setvariableto|data_changevariableby|control_for_each)$/;

/** Slow, so it is only for the frame where two runs part. Maps [serial, field] to a block id. */
export function watchWriters(runtime, serials) {
  const writers = new Map();
  const note = (target, field, id) => writers.set(encode([serials.of(target), field]), id);
  const noteData = (target, kind, { id, name }, type, block) => {
    const variable =
      target.lookupVariableById(id) ?? target.lookupVariableByNameAndType(name, type);
    const owner = target.variables[variable.id] ? target : runtime.getTargetForStage();
    note(owner, `${kind} ${variable.name}`, block);
  };
  // The VM caches each block's function, and must look the new ones up.
  runtime.targets.forEach((target) => target.blocks.resetCache());
  wrapBlocks(
    runtime,
    (opcode) => !opcode.startsWith("operator_"),
    (block, opcode) => (args, util) => {
      const { target } = util;
      const id = util.thread.peekStack();
      const before = fieldsOf(target);
      const result = block(args, util);
      for (const [field, value] of Object.entries(fieldsOf(target))) {
        if (`${value}` !== `${before[field]}`) note(target, field, id);
      }
      if (VARIABLE_WRITERS.test(opcode)) noteData(target, "variable", args.VARIABLE, "", id);
      if (LIST_WRITERS.test(opcode)) noteData(target, "list", args.LIST, "list", id);
      return result;
    },
  );
  return writers;
}
