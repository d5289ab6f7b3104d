// The HTML that the console sends. It holds its own script and styles.
import { hash, randomBytes } from "node:crypto";
import { script, styles } from "./assets.js";
import { SAFETY_HEADERS } from "./http.js";

const ICON = `data:image/svg+xml,${encodeURIComponent(
  '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 24 24"><path fill="#5750e0" d="M12 1l9 4v6c0 6-4 10-9 12-5-2-9-6-9-12V5z"/><path fill="none" stroke="#fff" stroke-width="2.5" d="M7.5 12l3 3 6-6"/></svg>',
)}`;

const escapeHtml = (text: string) => text.replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
const sourceOf = (text: string) => `'sha256-${hash("sha256", text, "base64")}'`;

export function createDocuments(basePath: string, title: string, screenStyles: string) {
  const allStyles = styles + screenStyles.replaceAll("</", "<\\/").replace(/\r\n?/g, "\n");
  const policy = [
    SAFETY_HEADERS["content-security-policy"],
    `style-src ${sourceOf(allStyles)}`,
    "connect-src 'self'",
    "img-src data:",
    "base-uri 'none'",
    "form-action 'none'",
    "require-trusted-types-for 'script'",
  ].join("; ");
  const headers = { ...SAFETY_HEADERS, "content-type": "text/html; charset=utf-8", "content-security-policy": policy };
  const head = `<!doctype html><html lang="en"><meta name="viewport" content="width=device-width, initial-scale=1">
<title>${escapeHtml(title)}</title><link rel="icon" href="${ICON}"><style>${allStyles}</style>`;
  return {
    app() {
      // A nonce, unlike a hash, also covers the screens that the script imports.
      const nonce = randomBytes(18).toString("base64url");
      const html = `${head}<script type="module" nonce="${nonce}">${script}</script>
<body data-base="${basePath}"><noscript>The console needs JavaScript.</noscript></body></html>`;
      return new Response(html, {
        headers: { ...headers, "content-security-policy": `${policy}; script-src 'nonce-${nonce}'` },
      });
    },
    refusal(status: number, message: string) {
      const body = `<main><div class="empty"><h1>${escapeHtml(title)}</h1><p>${escapeHtml(message)}</p></div></main>`;
      return new Response(head + body, { status, headers });
    },
  };
}
