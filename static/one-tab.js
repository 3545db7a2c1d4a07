// Tabs race to add the same key to IndexedDB, where only one can succeed. Unlike an elected leader,
// this loses nothing while one tab is frozen or reconnecting, and needs no secure context.

const STORE = "claims";
const KEPT = 30 * 86_400_000;
/** A hidden tab's handicap in milliseconds, so that a tab that the user can see wins. */
const HANDICAP = 300;

/** @type {Promise<IDBDatabase> | undefined} */
let database;

/**
 * Reports whether this tab is the first of the browser's tabs to claim an event. Where storage is
 * blocked, every tab is: twice is better than never.
 * @param {string} sentAt Leads the key, so that old claims are one range.
 * @param {string[]} names The rest of what identifies the claim.
 * @returns {Promise<boolean>}
 */
export async function claim(sentAt, names) {
  if (globalThis.document?.hidden) await new Promise((resolve) => setTimeout(resolve, HANDICAP));
  try {
    const transaction = (await (database ??= open())).transaction(STORE, "readwrite");
    const store = transaction.objectStore(STORE);
    const time = Date.parse(sentAt);
    store.delete(IDBKeyRange.upperBound([time - KEPT]));
    store.add(true, [time, ...names]);
    return await new Promise((resolve) => {
      transaction.oncomplete = transaction.onabort = () => resolve(transaction.error?.name !== "ConstraintError");
    });
  } catch {
    database = undefined;
    return true;
  }
}

/** @returns {Promise<IDBDatabase>} */
function open() {
  return new Promise((resolve, reject) => {
    const request = indexedDB.open("belfry");
    request.onupgradeneeded = () => request.result.createObjectStore(STORE);
    request.onsuccess = () => resolve(request.result);
    request.onerror = reject;
  });
}
