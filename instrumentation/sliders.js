// Moves sliders for an input script. `engine/sliders.py` is the engine's twin, and the layouts
// come from `sensing/sliders.py`.

const THUMB = 16;

const holds = ([left, right, top, bottom], [x, y]) => left <= x && x < right && top <= y && y < bottom;
const clamp = (number, low, high) => Math.min(Math.max(number, low), high);

export class Sliders {
  #isPressed = false;
  #held = null;
  #pointer = null;

  constructor(devices, layouts) {
    Object.assign(this, { devices, layouts });
  }

  #shown() {
    const monitors = this.devices.vm.runtime.monitorBlocks;
    return this.layouts.filter(({ id }) => monitors.getBlock(id)?.isMonitored);
  }

  move(label, value) {
    const slider = this.#shown().find((each) => each.label === label);
    if (slider) this.#set(slider, value);
  }

  #set({ low, high, step, variable, target }, wanted) {
    const steps = clamp(Math.round((wanted - low) / step), 0, Math.floor((high - low) / step + 1e-9));
    this.devices.deliver({ variable, target, value: Math.round((low + steps * step) * 1e8) / 1e8 });
  }

  /** Whether the mouse's event is a slider's, so that the stage does not hear its button. */
  take(pointer, isDown) {
    if (this.#isPressed) {
      this.#follow(pointer);
      this.#isPressed = isDown !== false;
      return true;
    }
    const slider = isDown && this.#shown().find(({ monitor }) => holds(monitor, pointer));
    if (!slider) return false;
    const { track, low, high, target, variable } = slider;
    this.#isPressed = true;
    this.#held = holds(track, pointer) ? slider : null;
    const share = ((Number(this.devices.variable(target, variable)?.value) || 0) - low) / (high - low);
    const thumb = track[0] + clamp(share, 0, 1) * (track[1] - track[0] - THUMB);
    this.#pointer = thumb <= pointer[0] && pointer[0] < thumb + THUMB ? pointer : null;
    this.#follow(pointer);
    return true;
  }

  #follow(pointer) {
    if (this.#held && `${pointer}` !== `${this.#pointer}`) {
      const { track, low, high } = this.#held;
      const share = (pointer[0] - track[0] - THUMB / 2) / (track[1] - track[0] - THUMB);
      this.#set(this.#held, low + share * (high - low));
    }
    this.#pointer = pointer;
  }
}
