// The records that come next, fetched ahead of time so that moving on waits for nothing.

import { get } from "./api.js";
import { preloadImage } from "./pages.js";

export const fetchView = (id, chosen) => get(`records/${id}`, { chosen });

export class ViewCache {
  /** By id: the request that is under way, whether another must follow it, and the last view that came. */
  #entries = new Map();

  /** Keep just these. With `again` they are fetched anew, and the old views serve until the new ones come. */
  prefetch(ids, { again = false } = {}) {
    this.#entries = new Map(ids.map((id) => [id, this.#entries.get(id) ?? {}]));
    for (const [id, entry] of this.#entries) {
      if (entry.request) entry.outdated ||= again; // One at a time, or a slow server would never catch up.
      else if (again || !entry.view) this.#fetch(id, entry);
    }
  }

  /** The view if it is here, else a promise of it. */
  take(id) {
    const entry = this.#entries.get(id);
    this.#entries.delete(id);
    return entry?.view ?? entry?.request?.catch(() => fetchView(id)) ?? fetchView(id);
  }

  async #fetch(id, entry) {
    Object.assign(entry, { request: fetchView(id), outdated: false });
    entry.view = await entry.request.catch(() => null); // Opening the record asks again, and shows the error.
    entry.request = null;
    const [first] = entry.view?.pages ?? [];
    if (first?.pictured) preloadImage(id, first.number);
    if (entry.outdated && this.#entries.get(id) === entry) this.#fetch(id, entry);
  }
}
