import { grown } from '../../base/vectors.ts';

/** Numbers well-mixed 32-bit keys in the order in which they are added. It is several times as quick as a Map. */
export class HashIndex {
  keys: Int32Array = new Int32Array(1024);
  size = 0;
  /** One more than a key's number, or 0 for an empty slot. */
  #slots: Int32Array = new Int32Array(2048);

  static of(keys: Int32Array): HashIndex {
    const index = new HashIndex();
    for (const key of keys) index.add(key);
    return index;
  }

  /** The key's number, or −1. */
  find(key: number): number {
    return this.#slots[this.#slotOf(key)] - 1;
  }

  /** The key's number, whether or not it is new. */
  add(key: number): number {
    const slot = this.#slotOf(key);
    if (this.#slots[slot] > 0) return this.#slots[slot] - 1;
    this.keys[this.size] = key;
    this.#slots[slot] = ++this.size;
    if (this.size === this.keys.length) this.#grow();
    return this.size - 1;
  }

  #slotOf(key: number): number {
    const slots = this.#slots;
    const mask = slots.length - 1;
    let slot = (key >>> 1) & mask;
    while (slots[slot] > 0 && this.keys[slots[slot] - 1] !== key) slot = (slot + 1) & mask;
    return slot;
  }

  #grow(): void {
    this.keys = grown(this.keys, 2 * this.size);
    this.#slots = new Int32Array(4 * this.size);
    for (let at = 0; at < this.size; at++) this.#slots[this.#slotOf(this.keys[at])] = at + 1;
  }
}
