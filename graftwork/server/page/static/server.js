// Talking to the server. The token is kept in this origin's storage and sent as a header. With no cookie, no other
// site can act as the user.

// A name and a query. With `../` a link could have another route's answer, which is not escaped, shown as HTML.
const VIEW_ADDRESS = /^[\w-]+(\?|$)/;

async function request(path, body, signal) {
  const response = await fetch(path, {
    method: body ? "POST" : "GET",
    headers: { Authorization: `Bearer ${localStorage.token ?? ""}`, "Content-Type": "application/json" },
    body: body && JSON.stringify(body),
    signal,
  }).catch(() => {
    throw new Error("The server does not answer. Is graftwork serve running?");
  });
  if (!response.headers.has("Graftwork-Version")) {
    throw new Error(`Something other than Graftwork answered (HTTP ${response.status}). Check the server and its proxy.`);
  }
  if (response.ok) return response;
  const { error } = await response.json();
  throw Object.assign(new Error(error.message), { status: response.status });
}

export async function signIn(code) {
  const response = await request("sign-in", { code });
  localStorage.token = (await response.json()).token;
}

export async function callTool(call) {
  const response = await request(`v1/agent/tools/${call.tool}`, call.arguments);
  const failure = (await response.json()).errors?.[0];
  if (failure) throw new Error(`${failure.item}: ${failure.reason}`);
}

// The view that the address names. With `fields`, the server first does what that view's form asks.
export async function fetchView(fields, signal) {
  const address = location.hash.slice(2) || "ideas";
  if (!VIEW_ADDRESS.test(address)) throw new Error("The page has no view at this address.");
  const response = await request(`page/${address}`, fields, signal);
  const view = document.createElement("div");
  view.innerHTML = await response.text();
  return view;
}
