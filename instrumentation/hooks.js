// Attaches to the editor's methods. A method that is not there is an error, never a silent pass.

export class HookError extends Error {}

/** The browser broke down, whatever the project is. */
export class BrowserError extends Error {}

/** A build of Scratch does not load. */
export class SetupError extends Error {}

export function need(owner, name) {
  if (owner?.[name] === undefined) throw new HookError(`hook does not fit: ${name}`);
  return owner[name];
}

const undoings = [];

/** `action` runs when the page is made ready for another project. */
export function onReset(action) {
  undoings.push(action);
}

export function reset() {
  while (undoings.length) undoings.pop()();
}

/** Replaces `owner[name]` with `wrapper(original)`, until the page is reset. */
export function wrap(owner, name, wrapper) {
  const original = need(owner, name);
  owner[name] = wrapper(original);
  onReset(() => (owner[name] = original));
}

/** Wraps every block function whose opcode passes `test`. */
export function wrapBlocks(runtime, test, wrapper) {
  const primitives = need(runtime, "_primitives");
  for (const opcode of Object.keys(primitives).filter(test)) {
    primitives[opcode] = wrapper(primitives[opcode], opcode);
  }
}

/** The id of the stack block that is running, if the sequencer is running one. */
export function currentBlock(runtime) {
  const thread = runtime.sequencer.activeThread;
  return thread?.peekStack() ?? thread?.retiredAt ?? null;
}
