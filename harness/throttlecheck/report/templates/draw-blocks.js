// Draws each script on the page as Scratch blocks, and outlines the block at fault.

const library = window.scratchblocks;

/** `path` is a place in a stack, and then pairs of a branch and a place in that. */
function outline(stack, [place, branch, ...rest]) {
  const block = stack.blocks[place];
  if (branch !== undefined) {
    outline(block.children.filter((child) => child.isScript)[branch], rest);
    return;
  }
  // The library outlines the lines that start with a plus, and exports no other way to.
  const [glow] = library.parse("+ block").scripts[0].blocks;
  glow.child.blocks = [block];
  stack.blocks[place] = glow;
}

for (const holder of document.querySelectorAll(".blocks")) {
  const { text, path } = JSON.parse(holder.dataset.script);
  try {
    const parsed = library.parse(text);
    outline(parsed.scripts[0], path);
    holder.append(library.render(parsed, { style: "scratch3", scale: 0.7 }));
    const top = (element) => element.getBoundingClientRect().top;
    const depth = top(holder.querySelector(".sb3-diff-ins")) - top(holder);
    if (depth > holder.clientHeight / 2) holder.scrollTop = depth - holder.clientHeight / 3;
  } catch {
    holder.textContent = "This script holds a block that cannot be drawn here.";
  }
}
