// The TypeScript SDK signs in, refreshes and calls a tool. It prints the consent URL and reads the code.
const { once } = require("node:events");
const { createInterface } = require("node:readline");
const { UnauthorizedError } = require("@modelcontextprotocol/sdk/client/auth.js");
const { Client } = require("@modelcontextprotocol/sdk/client/index.js");
const { SSEClientTransport } = require("@modelcontextprotocol/sdk/client/sse.js");
const { StreamableHTTPClientTransport } = require("@modelcontextprotocol/sdk/client/streamableHttp.js");

const [origin, redirectUrl] = process.argv.slice(2);
const kept = {};
const authProvider = {
  redirectUrl,
  clientMetadata: {
    client_name: "TypeScript SDK",
    redirect_uris: [redirectUrl],
    grant_types: ["authorization_code", "refresh_token"],
    token_endpoint_auth_method: "none",
  },
  clientInformation: () => kept.client,
  saveClientInformation: (client) => void (kept.client = client),
  tokens: () => kept.tokens,
  saveTokens: (tokens) => void (kept.tokens = tokens),
  codeVerifier: () => kept.verifier,
  saveCodeVerifier: (verifier) => void (kept.verifier = verifier),
  redirectToAuthorization: (url) => console.log(url.href),
};
const http = () => new StreamableHTTPClientTransport(new URL("/mcp", origin), { authProvider });
const sse = () => new SSEClientTransport(new URL("/sse", origin), { authProvider });

async function start(transport) {
  const client = new Client({ name: "interop", version: "1" });
  await client.connect(transport);
  const result = await client.callTool({ name: "start", arguments: {} });
  await client.close();
  return JSON.parse(result.content[0].text).status;
}

async function main() {
  const challenged = http();
  await start(challenged).catch((error) => {
    if (!(error instanceof UnauthorizedError)) throw error;
  });
  const [code] = await once(createInterface({ input: process.stdin }), "line");
  await challenged.finishAuth(code);

  const report = { http: await start(http()), sse: await start(sse()) };
  const firstRefreshToken = kept.tokens.refresh_token;
  kept.tokens.access_token = "expired";
  report.refreshed = await start(http());
  report.rotated = kept.tokens.refresh_token !== firstRefreshToken;
  console.log(JSON.stringify(report));
}

main();
