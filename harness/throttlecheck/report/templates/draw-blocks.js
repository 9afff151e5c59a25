// Draws each script on the page as Scratch blocks, and outlines the marked ones.

const library = window.scratchblocks;

/** `path` is a place in a stack, and then pairs of a branch and a place in that. */
function outline(stack, [place, branch, ...rest]) {
  const [block, next] = stack.blocks.slice(place);
  if (branch !== undefined) {
    outline(block.children.filter((child) => child.isScript)[branch], rest);
  } else if (next?.isGlow) {
    next.child.blocks.unshift(...stack.blocks.splice(place, 1));
  } else {
    // The library outlines the lines that start with a plus, and exports no other way to.
    const [glow] = library.parse("+ block").scripts[0].blocks;
    glow.child.blocks = [block];
    stack.blocks[place] = glow;
  }
}

for (const holder of document.querySelectorAll(".blocks")) {
  const { text, paths } = JSON.parse(holder.dataset.script);
  try {
    const parsed = library.parse(text);
    // From the bottom up, since neighbours merge into one outline.
    for (const path of paths.reverse()) outline(parsed.scripts[0], path);
    holder.append(library.render(parsed, { style: "scratch3", scale: 0.7 }));
    const top = (element) => element.getBoundingClientRect().top;
    const depth = top(holder.querySelector(".sb3-diff-ins") ?? holder) - top(holder);
    if (depth > holder.clientHeight / 2) holder.scrollTop = depth - holder.clientHeight / 3;
  } catch {
    holder.append(Object.assign(document.createElement("pre"), { textContent: text }));
  }
}
