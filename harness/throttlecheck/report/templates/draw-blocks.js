// Draws each saved script on the page as Scratch blocks.

for (const holder of document.querySelectorAll(".blocks")) {
  const { top, blocks } = JSON.parse(holder.dataset.script);
  try {
    const text = window.parseSB3Blocks.toScratchblocks(top, blocks, "en");
    const options = { style: "scratch3", scale: 0.75 };
    holder.append(window.scratchblocks.render(window.scratchblocks.parse(text), options));
  } catch {
    holder.textContent = "This script holds a block that cannot be drawn here.";
  }
}
