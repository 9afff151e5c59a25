// Inputs that are picked at random, and finding those that a project can react to.
/* exported RandomInputs */

const RANGED = ["duration", "x", "y", "xOffset", "yOffset", "length"];
// The second D is Whisker's, and decides which letter a number picks.
const LETTERS = "0123456789abcdefghijklmnopqrstuvwxyzABCDDEFGHIJKLMNOPQRSTUVWXYZ";
const ANYWHERE = { device: "mouse", x: [-240, 240], y: [-180, 180] };

/** The records that one block calls for. `near` is a mouse record for the block's sprite. */
function recordsFor(block, blocks, near, duration) {
  const press = { isDown: "toggle", duration };
  const isMouse = Object.values(block.fields).some(({ value }) => value === "_mouse_");
  switch (block.opcode) {
    case "event_whenkeypressed":
    case "sensing_keyoptions":
      return [{ device: "keyboard", key: block.fields.KEY_OPTION.value, duration }];
    case "sensing_mousex":
    case "sensing_mousey":
      return [ANYWHERE];
    case "sensing_distancetomenu":
    case "motion_pointtowards_menu":
      return isMouse ? [ANYWHERE] : [];
    case "sensing_touchingobjectmenu":
      return isMouse ? [near] : [];
    case "event_whenthisspriteclicked":
      return [{ ...near, ...press }];
    case "event_whenstageclicked":
      return [{ ...ANYWHERE, ...press }];
    case "sensing_mousedown":
      return [{ device: "mouse", ...press }];
    case "sensing_askandwait":
      return [{ device: "text", length: [1, 3] }];
    case "operator_equals": {
      const sides = Object.values(block.inputs).map((input) => blocks.getBlock(input.block));
      const side = (opcode) => sides.find((each) => each?.opcode === opcode);
      const text = side("sensing_answer") && side("text");
      return text ? [{ device: "text", answer: text.fields.TEXT.value }] : [];
    }
    default:
      return [];
  }
}

class RandomInputs {
  interval = 100;
  choices = [];
  #sentAt = 0;

  constructor(inputs, chance) {
    Object.assign(this, { inputs, chance });
  }

  register(records) {
    this.choices.push(...records.map((data) => ({ data, weight: data.weight ?? 1 })));
  }

  detect(sprites, given = {}) {
    const { duration = [0, 2 * this.interval], xOffset = [-50, 50], yOffset = [-50, 50] } = given;
    for (const sprite of sprites) {
      const { blocks } = sprite._target;
      const near = sprite.isStage ? ANYWHERE : { device: "mouse", sprite, xOffset, yOffset };
      for (const block of Object.values(blocks._blocks)) {
        this.register(recordsFor(block, blocks, near, duration));
      }
    }
  }

  #settled(record) {
    const data = { ...record };
    const whole = (low, high) => Math.floor(this.chance.between(low, high));
    if (data.isDown === "random") data.isDown = this.chance.between(0, 1) >= 0.5;
    for (const name of RANGED.filter((each) => Array.isArray(data[each]))) {
      data[name] = data[name].length > 1 ? whole(...data[name]) : data[name][0];
    }
    if (data.device === "text") {
      // Whisker heeds `chars` only after a given start.
      const letters = data.answer === undefined ? LETTERS : data.chars;
      data.answer ??= "";
      for (let count = 0; count < data.length; count += 1) {
        data.answer += letters.charAt(whole(0, letters.length - 1));
      }
    }
    return data;
  }

  /** Before each step. */
  sendDue(runSteps, time) {
    if (!this.choices.length || time < this.#sentAt + this.interval) return;
    const free = this.choices.filter((choice) => !choice.sent?.isActive());
    const total = free.reduce((sum, { weight }) => sum + weight, 0);
    if (!total) return;
    let draw = this.chance.between(0, total);
    const choice = free.find(({ weight }) => (draw -= weight) < 0);
    if (!choice) return;
    this.#sentAt = time;
    choice.sent = this.inputs.now(runSteps, this.#settled(choice.data));
  }
}
