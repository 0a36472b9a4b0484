// Runs before the page. It counts all that the page is waiting for, so that the test can tell when
// it is at rest without guessing a time, and it stands in for a slow or broken network.

(() => {
  const LONGEST_PAUSE_MS = 1000; // a longer timer is a poll or a time limit
  const ENDLESS = /class\/follow/;
  const underWay = new Set();
  const [endless, hasSpoken] = [new WeakSet(), new WeakSet()];
  const [realFetch, realSetTimeout, realClearTimeout] = [fetch, setTimeout, clearTimeout];
  let held = null; // while the network is slow: how to let each request go on

  function track(promise) {
    const done = () => underWay.delete(promise);
    underWay.add(promise);
    promise.then(done, done);
    return promise;
  }

  function wrap(owner, name, around) {
    const real = owner[name];
    owner[name] = function (...parts) {
      return around(real.apply(this, parts), this);
    };
  }

  const untilEither = (target, ...events) =>
    track(new Promise((done) => events.forEach((name) => target.addEventListener(name, done)))) && target;
  ["text", "json", "arrayBuffer", "blob"].forEach((name) => wrap(Response.prototype, name, track));
  ["text", "arrayBuffer"].forEach((name) => wrap(Blob.prototype, name, track));
  wrap(window, "createImageBitmap", track);
  wrap(IDBFactory.prototype, "open", (request) => untilEither(request, "success", "error"));
  wrap(IDBDatabase.prototype, "transaction", (transaction) => untilEither(transaction, "complete", "abort"));
  wrap(ReadableStream.prototype, "getReader", (reader, stream) => (endless.has(stream) && endless.add(reader), reader));
  wrap(ReadableStreamDefaultReader.prototype, "read", (read, reader) => {
    if (hasSpoken.has(reader)) return read;
    if (endless.has(reader)) hasSpoken.add(reader); // only its first words are waited for
    return track(read);
  });

  window.setTimeout = (run, delay = 0, ...parts) => {
    const timer = realSetTimeout(() => (underWay.delete(timer), run(...parts)), delay);
    if (delay <= LONGEST_PAUSE_MS) underWay.add(timer);
    return timer;
  };
  window.clearTimeout = (timer) => (underWay.delete(timer), realClearTimeout(timer));

  window.fetch = async (address, options = {}) => {
    if (held && /page\/(view|keep|share|upload)/.test(address)) {
      const fate = await new Promise((resolve, reject) => {
        held.push(resolve);
        options.signal?.addEventListener("abort", () => reject(options.signal.reason));
      });
      if (fate === "answer lost") await (await track(realFetch(address, options))).text();
      if (fate !== "late") throw new TypeError("Failed to fetch");
    }
    const response = await track(realFetch(address, options));
    if (ENDLESS.test(address)) endless.add(response.body);
    return response;
  };

  window.activity = {
    hold: () => (held = []),
    release(fate) {
      held?.forEach((goOn) => goOn(fate));
      held = null;
    },
    /** A held request counts as rest, so that the test can act in the middle of a change. */
    isAtRest: () => !underWay.size && (Boolean(held) || !document.querySelector("#result[aria-busy=true]")),
  };
})();
