// Watches loops and can unthrottle them, as `loopwatch.py` lays down.
// `engine/unthrottled.py` is its twin.

import { need, wrap, wrapBlocks } from "./hooks.js";
import { fieldsOf } from "./state.js";

const [RUNNING, PARKED, YIELDING, DONE] = [0, 1, 2, 4];

function differs(a, b) {
  if (!Array.isArray(a) || !Array.isArray(b)) return a !== b && !Object.is(a, b);
  return a.length !== b.length || a.some((item, at) => differs(item, b[at]));
}

/** The fields of a `VisitRecord` that add up during a frame. */
class Tally {
  passes = 0;
  idlePasses = 0;

  constructor(parts) {
    this.changes = parts.map(() => 0);
    this.extraChanges = parts.map(() => 0);
    this.atRest = parts.map(() => false);
    this.ending = "";
  }

  count(changed, isExtra) {
    for (const at of changed) (isExtra ? this.extraChanges : this.changes)[at] += 1;
    if (isExtra) {
      this.atRest = this.atRest.map((_, at) => !changed.has(at));
    } else {
      this.passes += 1;
      if (!changed.size) this.idlePasses += 1;
    }
  }
}

class Visits {
  records = [];
  all = [];
  inExtraRounds = false;
  #begun = 0;
  #ofThread = new Map();

  constructor(runtime, sites) {
    Object.assign(this, { runtime, sites });
    this.numbers = new Map(sites.map(([sprite, block], at) => [JSON.stringify([sprite, block]), at]));
    this.originals = new Map(runtime.targets.map((target) => [target.getName(), target]));
  }

  of(thread) {
    return [...(this.#ofThread.get(thread)?.values() ?? [])];
  }

  #read(own, [sprite, kind, name]) {
    const target = own.getName() === sprite ? own : (this.originals.get(sprite) ?? own);
    if (kind === "clones") return target.sprite.clones.length;
    if (kind !== "variable" && kind !== "list") return fieldsOf(target)[name || kind];
    const value = target.lookupVariableByNameAndType(name, kind === "list" ? kind : "", true)?.value;
    return Array.isArray(value) ? value.slice() : value;
  }

  #values(visit) {
    return this.sites[visit.site][2].map((part) => this.#read(visit.target, part));
  }

  /** Notes what this step has changed so far, and returns the values. */
  #compare(visit) {
    const values = this.#values(visit);
    for (const [at, old] of visit.isFree ? visit.values.entries() : []) {
      if (differs(old, values[at])) visit.changed.add(at);
    }
    return values;
  }

  /** A pass begins. For a loop, `entry` is an object that lasts as long as the thread is in it. */
  passing(thread, block, entry = null) {
    const site = this.numbers.get(JSON.stringify([thread.target.getName(), block]));
    if (site === undefined) return;
    let visit = this.#ofThread.get(thread)?.get(site);
    if (visit && visit.entry !== entry) this.disband(visit);
    if (!visit?.threads.size) {
      visit = { site, entry, target: thread.target, threads: new Set(), number: this.#begun++ };
      visit.tally = new Tally(this.sites[site][2]);
      this.all.push(visit);
    }
    const values = this.#compare(visit);
    if (visit.isFree) visit.tally.count(visit.changed, visit.isExtra);
    this.disband(visit);
    this.enlist(visit, thread);
    Object.assign(visit, { root: thread, values, changed: new Set(), isFree: true });
    visit.isExtra = this.inExtraRounds;
  }

  enlist(visit, thread) {
    visit.threads.add(thread);
    if (!this.#ofThread.has(thread)) this.#ofThread.set(thread, new Map());
    this.#ofThread.get(thread).set(visit.site, visit);
  }

  disband(visit) {
    for (const thread of visit.threads) {
      this.#ofThread.get(thread).delete(visit.site);
      if (!this.#ofThread.get(thread).size) this.#ofThread.delete(thread);
    }
    visit.threads.clear();
  }

  beforeStep(thread) {
    for (const visit of this.of(thread)) if (visit.isFree) visit.values = this.#values(visit);
  }

  afterStep(thread, hasAsked) {
    for (const visit of this.of(thread)) {
      if (hasAsked || thread.status === PARKED) {
        if (this.inExtraRounds && visit.isFree) visit.tally.ending = "held";
        visit.isFree = false;
      } else if (visit.isFree) this.#compare(visit);
      const isInside = !visit.entry || thread.stack.includes(this.sites[visit.site][1]);
      if (visit.root === thread && !isInside) this.disband(visit);
    }
  }

  races = (thread) =>
    (thread.status === RUNNING || thread.status === YIELDING) && this.of(thread).some(this.takesPart);

  takesPart = (visit) => visit.isFree && this.sites[visit.site][3] && visit.threads.size > 0;

  isOver(visit) {
    return ![...visit.threads].some((thread) => this.runtime.isActiveThread(thread));
  }

  #free(visit) {
    const living = [...visit.threads].filter((thread) => this.runtime.isActiveThread(thread));
    this.disband(visit);
    for (const thread of living) this.enlist(visit, thread);
    visit.isFree = true;
  }

  closeFrame(frame, wasOver, holdsLapse) {
    this.all = this.all.filter((visit) => {
      const isOver = this.isOver(visit);
      const { tally } = visit;
      if (isOver && !wasOver.has(visit)) tally.ending = "left";
      if (tally.passes || tally.ending || (visit.isFree && !isOver)) {
        this.records.push([frame, visit.site, visit.number, ...Object.values(tally)]);
        visit.tally = new Tally(this.sites[visit.site][2]);
      }
      visit.isExtra = false;
      if (isOver) this.disband(visit);
      else if (holdsLapse) this.#free(visit);
      return !isOver;
    });
  }
}

function followThreads(runtime, visits) {
  const { sequencer } = runtime;
  const started = new WeakSet();
  let stepping = null;
  wrap(sequencer, "stepThread", (stepThread) => (thread) => {
    const wasRequested = runtime.redrawRequested;
    runtime.redrawRequested = false;
    stepping = thread;
    try {
      visits.beforeStep(thread);
      if (!started.has(thread) && !thread.updateMonitor) visits.passing(thread, thread.topBlock);
      started.add(thread);
      stepThread.call(sequencer, thread);
      visits.afterStep(thread, runtime.redrawRequested);
    } finally {
      stepping = null;
      runtime.redrawRequested ||= wasRequested;
    }
  });
  wrap(sequencer, "stepToBranch", (stepToBranch) => (thread, branch, isLoop) => {
    if (isLoop) {
      const entry = (thread.peekStackFrame().executionContext ??= {});
      visits.passing(thread, thread.peekStack(), entry);
    }
    stepToBranch.call(sequencer, thread, branch, isLoop);
  });
  wrapBlocks(
    runtime,
    (opcode) => opcode === "procedures_definition",
    (block) => (args, util) => {
      visits.passing(util.thread, util.thread.peekStack());
      return block(args, util);
    },
  );
  for (const name of ["_pushThread", "_restartThread"]) {
    wrap(runtime, name, (start) => (...args) => {
      const thread = start.apply(runtime, args);
      for (const visit of visits.of(stepping)) visits.enlist(visit, thread);
      return thread;
    });
  }
}

/** One round for the free visits alone. */
function extraRound(runtime, visits, done) {
  const { sequencer, threads } = runtime;
  for (const thread of threads) {
    if (!visits.races(thread)) continue;
    sequencer.activeThread = thread;
    sequencer.stepThread(thread);
    thread.warpTimer = null;
  }
  sequencer.activeThread = null;
  const isDone = (thread) => thread.status === DONE || !thread.stack.length;
  done.push(...runtime.threads.filter(isDone));
  runtime.threads = runtime.threads.filter((thread) => !isDone(thread));
}

/** `options` is a `LoopWatch`. Returns a function that gives the `VisitRecord`s so far. */
export function watchLoops(recorder, options, timer) {
  const { runtime, settings, watch } = recorder;
  const { sequencer } = runtime;
  const visits = new Visits(runtime, options.sites);
  need(runtime, "isActiveThread");
  followThreads(runtime, visits);
  wrap(sequencer, "stepThreads", (stepThreads) => () => {
    const done = stepThreads.call(sequencer);
    const { rounds, exit } = watch;
    const wasOver = new Set(visits.all.filter((visit) => visits.isOver(visit)));
    const last = {
      redraw: options.rounds_after_redraw,
      budget: rounds >= settings.rounds && !settings.computer ? options.rounds_after_budget : 0,
    }[exit];
    visits.inExtraRounds = watch.stepping = true;
    let round = rounds;
    for (; round < last && runtime.threads.some(visits.races); round += 1) {
      if (timer.isSpent) break;
      extraRound(runtime, visits, done);
      if (settings.computer) timer.isUp();
    }
    visits.inExtraRounds = watch.stepping = false;
    // The counter of rounds has seen these threads step. A read of the timer closes its round.
    sequencer.timer.timeElapsed();
    watch.rounds = round;
    visits.closeFrame(recorder.frame, wasOver, options.holds_lapse);
    return done;
  });
  return () => JSON.stringify(visits.records);
}
