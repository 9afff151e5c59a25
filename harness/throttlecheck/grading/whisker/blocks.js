// `target.blocks`, and the coverage that is counted over it.
/* exported blocksView, coverageOf */

function blocksView(views, saved) {
  const _blocks = views.readOnly("a block", saved);
  const _scripts = Object.keys(saved).filter((id) => saved[id].topLevel);
  const prototypeOf = (id) => saved[saved[id].inputs.custom_block?.block];
  return views.strict("target.blocks", {
    _blocks,
    _scripts,
    getBlock: (id) => saved[id],
    getScripts: () => _scripts,
    getNextBlock: (id) => (saved[id] ? saved[id].next : null),
    getBranch: (id, number) =>
      saved[id]?.inputs[number > 1 ? `SUBSTACK${number}` : "SUBSTACK"]?.block ?? null,
    getOpcode: (block) => (block ? block.opcode : null),
    getFields: (block) => (block ? block.fields : null),
    getMutation: (block) => (block ? block.mutation : null),
    getInputs: (block) =>
      block
        ? Object.fromEntries(Object.entries(block.inputs).filter(([n]) => !/^SUBSTACK/.test(n)))
        : null,
    getTopLevelScript(id) {
      let block = saved[id];
      while (block?.parent) block = saved[block.parent];
      return block?.id ?? null;
    },
    getProcedureDefinition: (code) =>
      _scripts.find((id) => prototypeOf(id)?.mutation?.proccode === code) ?? null,
  });
}

/** The top block of every script, and every stack block under one. */
function stackBlocks(blocks) {
  const found = new Set();
  const pending = [...blocks.getScripts()].reverse();
  while (pending.length) {
    const id = pending.pop();
    if (!blocks.getBlock(id) || found.has(id)) continue;
    found.add(id);
    const first = blocks.getBranch(id, 1);
    // Whisker does not look past an empty branch.
    pending.push(blocks.getNextBlock(id), first && blocks.getBranch(id, 2), first);
  }
  return found;
}

/** `ran` has the sprite's name and the id of each block that has run. */
function coverageOf(originals, ran) {
  const [all, covered, descriptions] = [new Map(), new Map(), new Map()];
  for (const target of originals) {
    const [sprite, { blocks }] = [target.getName(), target];
    const ids = stackBlocks(blocks);
    const own = new Set(ran.filter(([name]) => name === sprite).map(([, id]) => id));
    for (const id of ids) {
      const { opcode, next } = blocks.getBlock(id);
      descriptions.set(id, { sprite, opcode, id });
      if (opcode === "procedures_definition" && own.has(next)) own.add(id);
    }
    all.set(sprite, ids);
    covered.set(sprite, new Set([...ids].filter((id) => own.has(id))));
  }
  const count = (sets) => [...sets.values()].reduce((sum, ids) => sum + ids.size, 0);
  const counts = ([name, ids]) => [name, { covered: covered.get(name).size, total: ids.size }];
  return {
    coveredBlockIdsPerSprite: covered,
    blockIdsPerSprite: all,
    blockDescriptions: descriptions,
    getCoveredBlockIdsPerSprite: () => new Map(covered),
    getBlockIdsPerSprite: () => new Map(all),
    getBlockDescriptions: () => new Map(descriptions),
    getCoveragePerSprite: () => Object.fromEntries([...all].map(counts)),
    getCoverageTotal: () => ({ covered: count(covered), total: count(all) }),
  };
}
