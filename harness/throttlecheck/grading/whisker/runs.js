// Steps the project, with a test's callbacks, constraints and listeners around each step.
/* global AssertionError */
/* exported Runs */

/** Callbacks or constraints, in the order that they were added. */
class Hooks {
  /** Replaced and never changed, so that a hook can add or remove others while it is walked. */
  list = [];

  has(hook) {
    return this.list.includes(hook);
  }

  add(hook) {
    if (!this.has(hook)) this.list = [...this.list, hook];
  }

  delete(hook) {
    this.list = this.list.filter((each) => each !== hook);
  }

  clear() {
    this.list = [];
  }

  create(action, details) {
    const hook = {
      ...details,
      action,
      enable: () => this.add(hook),
      disable: () => this.delete(hook),
      isActive: () => this.has(hook),
    };
    this.add(hook);
    return hook;
  }
}

class Runs {
  callbacks = new Hooks();
  constraints = new Hooks();
  listeners = {};
  onFailure = "fail";
  steps = 0;
  totalSteps = 0;
  #current = null;
  #thrown = [];

  constructor(host, cast, senders, mostSteps) {
    Object.assign(this, { host, cast, senders, mostSteps });
    host.on_events((...event) => {
      // What a listener throws must not unwind through the project's own scripts.
      try {
        this.#hear(...event);
      } catch (error) {
        this.#thrown.push(error);
      }
    });
  }

  #hear(event, subject, before) {
    if (event === "variable") {
      this.cast.noteWrite(subject, before);
      this.listeners.variable?.(subject);
      return;
    }
    const sprite = this.cast.get(subject);
    sprite[{ moved: "onMoved", looks: "onVisualChange" }[event]]?.(sprite);
    this.listeners[event]?.(sprite);
  }

  listen(event, listener) {
    this.host.report(event);
    this.listeners[event] = listener;
  }

  get isRunning() {
    return this.#current !== null;
  }

  cancel() {
    this.#current = null;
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

  #checkConstraints() {
    for (const constraint of this.constraints.list) {
      try {
        constraint.action();
      } catch (error) {
        if (!(error instanceof AssertionError)) throw error;
        constraint.disable();
        constraint.error = Object.assign(error, { constraint: constraint.name });
        if (this.onFailure === "fail") throw error;
        if (this.onFailure === "stop") this.cancel();
        return;
      }
    }
  }

  /** Returns whether the run goes on. */
  #beforeStep(run) {
    if (this.totalSteps >= this.mostSteps) {
      throw new Error(`the rule ran past ${this.mostSteps} frames; --frames allows more`);
    }
    this.#callBack(false);
    if (this.#current !== run) return false;
    for (const sender of this.senders) sender.sendDue();
    this.cast.updateOldVariables();
    return true;
  }

  #afterStep(run) {
    this.steps += 1;
    this.totalSteps += 1;
    if (this.#thrown.length) throw this.#thrown.splice(0)[0];
    if (this.#current === run) this.#callBack(true);
    if (this.#current === run) this.#checkConstraints();
  }

  /** Returns how many steps ran. */
  async run(isOver, most) {
    if (this.isRunning) throw new Error("a run was started while another was under way");
    const run = (this.#current = {});
    this.steps = 0;
    try {
      // As in Whisker, no step runs until the test awaits something.
      await null;
      while (this.#current === run && this.steps < most && !isOver?.() && this.#beforeStep(run)) {
        await this.host.step();
        this.#afterStep(run);
      }
    } finally {
      if (this.#current === run) this.cancel();
    }
    return this.steps;
  }
}
