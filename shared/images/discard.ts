const { port1: nowhere } = new MessageChannel();
nowhere.close();

/**
 * Frees a picture's bytes now, by handing them to a closed port; they read as empty afterwards. Left to the
 * collector, thousands of pictures a second pile up by the hundred megabytes, and each new one faults in fresh pages.
 */
export function discard(bytes: Uint8Array): void {
  if (bytes.length !== bytes.buffer.byteLength) return;
  try {
    nowhere.postMessage(null, [bytes.buffer as ArrayBuffer]);
  } catch {
    // Memory that sharp owns cannot be handed over, and is left to the collector.
  }
}
