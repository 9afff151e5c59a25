// Delivers an input script's entries as the editor's stage would.

const KEYS = {
  space: " ",
  enter: "Enter",
  "left arrow": "ArrowLeft",
  "right arrow": "ArrowRight",
  "up arrow": "ArrowUp",
  "down arrow": "ArrowDown",
};

export class Devices {
  #answers = [];
  questionIsOpen = false;

  constructor(vm, serials) {
    Object.assign(this, { vm, serials });
    vm.runtime.on("QUESTION", (question) => {
      this.questionIsOpen = question !== null;
    });
    this.deliver({ mouse: [0, 0] });
  }

  deliver({ key, mouse, answer, down, place, variable, value, target }) {
    if (key !== undefined) {
      this.vm.postIOData("keyboard", { key: KEYS[key] ?? key, isDown: down });
    } else if (mouse) {
      const [x, y] = [mouse[0] + 240, 180 - mouse[1]];
      this.vm.postIOData("mouse", { x, y, canvasWidth: 480, canvasHeight: 360, isDown: down });
    } else if (place) {
      this.serials.target(target)?.setXY(...place, true);
    } else if (variable !== undefined) {
      const found = this.serials.target(target)?.lookupVariableByNameAndType(variable, "", true);
      if (found) found.value = value;
    } else {
      this.#answers.push(answer);
    }
  }

  /** Returns whether it gave an answer. */
  answerIfOpen() {
    if (!this.questionIsOpen || !this.#answers.length) return false;
    this.questionIsOpen = false;
    this.vm.runtime.emit("ANSWER", this.#answers.shift());
    return true;
  }
}
