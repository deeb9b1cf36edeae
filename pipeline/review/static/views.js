// The records that come next, fetched ahead of time so that moving on waits for nothing.

import { get } from "./api.js";
import { preloadImage } from "./pages.js";

export const fetchView = (id, chosen) => get(`records/${id}`, { chosen });

export class ViewCache {
  /** By id: the latest request, and the last view that came. */
  #entries = new Map();

  /** Keep just these. With `again` they are fetched anew, and the old views serve until the new ones come. */
  prefetch(ids, { again = false } = {}) {
    this.#entries = new Map(ids.map((id) => [id, this.#entries.get(id) ?? {}]));
    for (const [id, entry] of this.#entries) if (again || !entry.request) this.#fetch(id, entry);
  }

  /** The view if it is here, else a promise of it. */
  take(id) {
    const entry = this.#entries.get(id);
    this.#entries.delete(id);
    return entry?.view ?? entry?.request?.catch(() => fetchView(id)) ?? fetchView(id);
  }

  #fetch(id, entry) {
    const request = (entry.request = fetchView(id));
    const arrive = (view) => {
      if (request !== entry.request) return;
      entry.view = view;
      if (view.pages[0]?.pictured) preloadImage(id, view.pages[0].number);
    };
    request.then(arrive, () => delete entry.view); // Opening the record asks again, and shows the error.
  }
}
