// Plays the moves on three devices through the page's own journal, each with a clock of its own.
async (moves) => {
  const [journal, storage, { merged }] = await Promise.all(
    ["journal", "storage", "merging"].map((it) => import(`lab/${it}.js`)),
  );
  const old = { id: "old", kept: "", note: "from version 1", step: "", html: "", data: {} };
  const devices = [0, 1, 2].map(() => ({ version: 1, name: "", entries: [old], answers: { a: { text: "at first" } } }));
  const now = Date.now;
  for (const [time, [device, move, which, text]] of moves.entries()) {
    Date.now = () => 1e12 + 1000 * time - 60_000 * device;
    await storage.clear();
    storage.put("device", `device ${device}`);
    await (await journal.together(devices[device])).take();
    const [key, { id } = {}] = ["ab"[which % 2], journal.entries()[which % 2]];
    await {
      write: () => journal.updateAnswer(key, { text }),
      predict: () => journal.updateAnswer(key, { prediction: time }),
      try: () => journal.answer(key)?.solved || journal.updateAnswer(key, { tries: [[text]], solved: which > 0 }),
      keep: () => journal.add({ ...old, id: `kept ${time}`, note: "" }),
      note: () => id && journal.update(id, { note: text }),
      move: () => id && journal.move(id, 1),
      remove: () => id && journal.remove(id),
      open: async () => (await journal.together(devices[which])).take(),
    }[move]();
    devices[device] = JSON.parse(JSON.stringify(await journal.whole()));
  }
  Date.now = now;
  const orders = [
    [0, 1, 2],
    [0, 2, 1],
    [1, 0, 2],
    [1, 2, 0],
    [2, 0, 1],
    [2, 1, 0],
    [0, 1, 0, 2, 2, 1],
  ];
  const all = orders.map((order) => order.reduce((sum, at) => merged(sum, devices[at]), devices[order[0]]));
  return JSON.parse(JSON.stringify({ all, devices }));
};
