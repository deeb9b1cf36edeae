// Calls to the server.

const token = new URLSearchParams(location.search).get("token");

async function call(path, options = {}) {
  const response = await fetch(`/api/${path}`, { ...options, headers: { "x-token": token } }).catch(() => {
    throw new Error("The server does not answer. Start `rowmill review` again, and open the address that it prints.");
  });
  if (response.ok) return response.json();
  const json = response.headers.get("content-type") === "application/json";
  const message = json ? (await response.json()).error : await response.text();
  throw Object.assign(new Error(message), { status: response.status });
}

export const get = (path, query = {}) =>
  call(`${path}?${new URLSearchParams(Object.entries(query).filter(([, value]) => value != null))}`);

export const post = (path, body = {}) => call(path, { method: "POST", body: JSON.stringify(body) });

export const picture = (id, page, size = 1600) =>
  `/api/records/${id}/pages/${page}?${new URLSearchParams({ token, size })}`;
