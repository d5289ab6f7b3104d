import type { TestHome } from "./home.js";

/** Follows a fresh link as a browser would, and calls methods as the fleet's page does. */
export async function signIn(home: TestHome, options = {}) {
  const { url } = JSON.parse((await home.start(["--json", "console"], options).done).stdout).result;
  const { headers } = await fetch(url, { redirect: "manual" });
  const page = new URL(headers.get("location"), url);
  const [cookie] = headers.get("set-cookie").split("; ");
  const post = (method: string, json = {}, more = {}) =>
    fetch(new URL(`api/screens/fleet/methods/${method}`, page), {
      method: "POST",
      body: JSON.stringify({ json }),
      headers: { "content-type": "application/json", cookie, ...more },
    });
  /** Gives `{ result }` or `{ error }`. */
  const call = async (method: string, input = {}) =>
    JSON.parse(/^data: (.*)$/m.exec(await (await post(method, input)).text())[1]).json;
  return { post, call };
}
