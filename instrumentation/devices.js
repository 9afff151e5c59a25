// Delivers an input script's entries as the project page would.

import { settingTimers } from "./clock.js";
import { Sliders } from "./sliders.js";

export const KEYS = {
  space: " ",
  enter: "Enter",
  "left arrow": "ArrowLeft",
  "right arrow": "ArrowRight",
  "up arrow": "ArrowUp",
  "down arrow": "ArrowDown",
};
const DRAG_PIXELS = 3;
const DRAG_MILLISECONDS = 400;

export class Devices {
  frame = 0;
  questionIsOpen = false;
  /** Hears each entry as a person would have given it: answers on time, and keys as they repeat. */
  listener = () => {};
  #answers = [];
  #repeating = null;
  #pointer = [240, 180];
  #isDown = false;
  #pressedAt = null;
  #holdTimer = null;
  #dragged = null;
  #grip = null;

  constructor(vm, serials, options) {
    Object.assign(this, { vm, serials, repeatDelay: options.frames_before_repeat });
    this.sliders = new Sliders(this, options.sliders);
    vm.runtime.on("QUESTION", (question) => {
      this.questionIsOpen = question !== null;
    });
    this.#post();
  }

  deliver(entry) {
    const { key, mouse, answer, down, wheel, button, place, variable, value, target } = entry;
    if (key !== undefined) return this.#key(key, down, entry.repeat);
    if (mouse) return this.#mouse(mouse, down);
    if (answer !== undefined) return this.#answers.push(answer);
    if (entry.slider !== undefined) return this.sliders.move(entry.slider, value);
    this.listener(entry);
    if (wheel !== undefined) this.vm.postIOData("mouseWheel", { deltaX: 0, deltaY: wheel });
    if (button) this.vm[button === "flag" ? "greenFlag" : "stopAll"]();
    if (entry.broadcast !== undefined) {
      this.vm.runtime.startHats("event_whenbroadcastreceived", { BROADCAST_OPTION: entry.broadcast });
    }
    if (place) this.serials.target(target)?.setXY(...place, true);
    const found = variable !== undefined && this.variable(target, variable);
    if (found) found.value = value;
  }

  variable(target, name) {
    return this.serials.target(target)?.lookupVariableByNameAndType(name, "", true);
  }

  #key(key, down, repeat) {
    if (down) this.#repeating = repeat ? { key, from: this.frame + this.repeatDelay } : null;
    else if (this.#repeating?.key.toUpperCase() === key.toUpperCase()) this.#repeating = null;
    this.#postKey(key, down);
  }

  #postKey(key, down) {
    this.listener({ key, down });
    this.vm.postIOData("keyboard", { key: KEYS[key] ?? key, isDown: down });
  }

  repeatKey() {
    if (this.frame >= this.#repeating?.from) this.#postKey(this.#repeating.key, true);
  }

  #post(more) {
    const [x, y] = this.#pointer;
    this.vm.postIOData("mouse", { x, y, canvasWidth: 480, canvasHeight: 360, ...more });
  }

  #mouse(mouse, down) {
    const [x, y] = [mouse[0] + 240, 180 - mouse[1]];
    const moves = down === undefined || x !== this.#pointer[0] || y !== this.#pointer[1];
    this.#pointer = [x, y];
    const isSliders = this.sliders.take(this.#pointer, this.#isDown ? undefined : down);
    const isDown = isSliders ? undefined : down;
    this.listener({ mouse, down: isDown });
    if (moves) this.#drag();
    if (isDown === undefined || isDown === this.#isDown) return this.#post();
    this.#isDown = isDown;
    const wasDragged = Boolean(this.#dragged);
    this.#dragged?.stopDrag();
    this.#dragged = this.#pressedAt = null;
    clearTimeout(this.#holdTimer);
    if (isDown && x > 0 && x < 480 && y > 0 && y < 360) {
      this.#pressedAt = this.#pointer;
      const hold = () => setTimeout(() => this.#grab(), DRAG_MILLISECONDS);
      this.#holdTimer = settingTimers("hold", hold);
    }
    this.#post({ isDown, wasDragged });
  }

  #drag() {
    const [x, y] = this.#pointer;
    const start = this.#dragged ? null : this.#pressedAt;
    if (start && Math.hypot(x - start[0], y - start[1]) > DRAG_PIXELS) {
      clearTimeout(this.#holdTimer);
      this.#grab();
    }
    this.#dragged?.setXY(x - 240 + this.#grip[0], -(y - 180 + this.#grip[1]), true);
  }

  #grab() {
    const { targets, renderer } = this.vm.runtime;
    const [x, y] = this.#pressedAt;
    const ids = targets.filter((each) => each.draggable).map((each) => each.drawableID);
    const picked = ids.length ? renderer.pick(x, y, 1, 1, ids) : null;
    const target = targets.find((each) => each.drawableID === picked);
    if (!target) return;
    target.goToFront();
    target.startDrag();
    this.#dragged = target;
    this.#grip = [target.x - (x - 240), -(target.y + (y - 180))];
  }

  /** Returns whether it gave an answer. */
  answerIfOpen() {
    if (!this.questionIsOpen || !this.#answers.length) return false;
    this.questionIsOpen = false;
    const answer = this.#answers.shift();
    this.listener({ answer });
    this.vm.runtime.emit("ANSWER", answer);
    return true;
  }
}
