// Steps the project, with a test's callbacks, constraints and listeners around each step.
/* global STEP_MS, isFailure */
/* exported Runs */

/** Callbacks or constraints, in the order that they were added. */
class Hooks {
  /** Replaced and never changed, so that a hook can add or remove others while it is walked. */
  list = [];

  /** One that is there already moves to the end. */
  add(hook) {
    this.delete(hook);
    this.list = [...this.list, hook];
    if ("error" in hook) hook.error = null;
    return hook;
  }

  delete(hook) {
    const wasThere = hook.isActive();
    this.list = this.list.filter((each) => each !== hook);
    return wasThere;
  }

  clear() {
    this.list = [];
  }

  create(action, details) {
    const hook = {
      ...details,
      action,
      enable: () => void this.add(hook),
      disable: () => void this.delete(hook),
      isActive: () => this.list.includes(hook),
    };
    return this.add(hook);
  }
}

class Runs {
  callbacks = new Hooks();
  constraints = new Hooks();
  listeners = {};
  onFailure = "fail";
  isRunning = false;
  isWaiting = false;
  isStepping = false;
  /** Of this test. */
  ownSteps = 0;
  totalSteps = 0;
  #startOfRun = 0;
  #thrown = [];

  constructor(parts, mostSteps) {
    Object.assign(this, parts, { mostSteps });
    this.host.on_events((event, subject, detail) => {
      if (event === "draw") return this.chance.draw();
      // What a listener throws must not unwind through the project's own scripts.
      try {
        this.#hear(event, subject, detail);
      } catch (error) {
        this.#thrown.push(error);
      }
    });
    for (const event of ["said", "cloned"]) this.host.report(event);
  }

  #hear(event, subject, detail) {
    const { cast, listeners } = this;
    this.data.version += 1;
    if (event === "said") this.chance.nextId();
    if (event === "cloned") return cast.noteClone(subject, detail, this.chance.nextId());
    if (event === "emptied") return this.data.detach(subject);
    if (this.#thrown.length) return;
    if (event === "variable") {
      cast.noteWrite(subject, detail);
      return listeners.variable?.(subject);
    }
    if (event === "moved") cast.get(subject).onMoved?.(cast.targets.get(subject));
    if (event === "looks") cast.get(subject).onVisualChange?.();
    listeners[event]?.(cast.get(subject));
  }

  listen(event, listener) {
    this.host.report(event);
    this.listeners[event] = listener || null;
  }

  /** Throws what a listener threw, once the project is out of the way. */
  rethrow() {
    if (this.#thrown.length) throw this.#thrown.splice(0)[0];
  }

  /** Of the latest run. */
  get steps() {
    return this.totalSteps - this.#startOfRun;
  }

  #callBack(afterStep) {
    const { list } = this.callbacks;
    for (let at = 0; at < list.length; at += 1) {
      const callback = list[at];
      if (callback.afterStep === afterStep && callback.isActive() && callback.action()) {
        callback.disable();
      }
    }
  }

  /** Returns the first failure. */
  #checkConstraints() {
    const { list } = this.constraints;
    for (let at = 0; at < list.length; at += 1) {
      const constraint = list[at];
      try {
        if (constraint.isActive()) constraint.action();
      } catch (error) {
        constraint.error = error;
        if (!isFailure(error)) throw error;
        constraint.disable();
        return Object.assign(error, { constraint: constraint.name || "[no name]" });
      }
    }
  }

  /** Returns whether the run goes on. */
  #beforeStep() {
    if (this.ownSteps >= this.mostSteps) {
      throw new Error(`the rule ran past ${this.mostSteps} frames; --frames allows more`);
    }
    this.#callBack(false);
    if (!this.isRunning) return false;
    this.randomInputs.sendDue(this.steps, this.totalSteps * STEP_MS);
    this.inputs.sendDue(this.steps);
    this.cast.updateOldVariables();
    return true;
  }

  /** The step counts only after these, so callbacks and constraints see the time before it. */
  #afterStep() {
    this.isStepping = false;
    this.data.version += 1;
    this.rethrow();
    if (this.isRunning) this.#callBack(true);
    const failure = this.isRunning ? this.#checkConstraints() : undefined;
    this.ownSteps += 1;
    this.totalSteps += 1;
    this.timers.advanceTo(this.timers.now + STEP_MS);
    return failure;
  }

  /** As in Whisker, no step runs while the test has something else to do. */
  async #turn() {
    this.isWaiting = true;
    await this.host.idle();
    this.isWaiting = false;
  }

  /** Returns the milliseconds that it took. */
  async run(isOver, most) {
    if (this.isRunning) throw new Error("a run was started while another was under way");
    [this.isRunning, this.#startOfRun] = [true, this.totalSteps];
    let failure;
    while (this.isRunning && this.steps < most && !(isOver && isOver())) {
      if (!this.steps) await this.#turn();
      if (!this.#beforeStep()) break;
      this.isStepping = true;
      await this.host.step();
      failure = this.#afterStep();
      if (failure && (this.onFailure === "fail" || this.onFailure === "stop")) break;
    }
    this.isRunning = false;
    this.inputs.carry(this.steps);
    if (failure && this.onFailure === "fail") throw failure;
    return this.steps * STEP_MS;
  }
}
