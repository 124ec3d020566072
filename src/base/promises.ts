// Starting work early, and looking at its outcome later.

/** Keeps a rejection that comes before anyone awaits the promise from ending the thread. */
export function awaitedLater<Value>(promise: Promise<Value>): Promise<Value> {
  promise.catch(() => {});
  return promise;
}
