// Calls to the server.

const token = new URLSearchParams(location.search).get("token");

function unanswered() {
  throw new Error("The server does not answer. Start `rowmill review` again, and open the address that it prints.");
}

async function call(path, options = {}) {
  const response = await fetch(`/api/${path}`, { ...options, headers: { "x-token": token } }).catch(unanswered);
  const text = await response.text().catch(unanswered); // A reply may break off after its headers.
  if (response.ok) return JSON.parse(text);
  const message = response.headers.get("content-type") === "application/json" ? JSON.parse(text).error : text;
  throw Object.assign(new Error(message), { status: response.status });
}

export const get = (path, query = {}) =>
  call(`${path}?${new URLSearchParams(Object.entries(query).filter(([, value]) => value != null))}`);

export const post = (path, body = {}) => call(path, { method: "POST", body: JSON.stringify(body) });

export const picture = (id, page, size = 1600) =>
  `/api/records/${id}/pages/${page}?${new URLSearchParams({ token, size })}`;
