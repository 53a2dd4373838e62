// The agent tells a task of its proxy and its certificates, and leaves it to the task to use them.
"use strict";

const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");
const tls = require("node:tls");

const { log } = require("./processes");

const SYSTEM_STORES = ["/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt"];
const ADDRESSES = [
  ...["SYSTEM_COLLECTIONURI", "BUILD_REPOSITORY_URI", "INPUT_REPOSITORY", "AZURE_AUTHORITY_HOST"],
  ...["GITHUB_SERVER_URL", "GITHUB_API_URL", "PIP_INDEX_URL", "PIP_EXTRA_INDEX_URL"],
];

/** The hosts that the job names, and that the agent's list of patterns keeps from its proxy. */
function bypassed(agent) {
  const patterns = JSON.parse(agent.AGENT_PROXYBYPASSLIST || "[]").flatMap((pattern) => {
    try {
      return [new RegExp(pattern, "i")];
    } catch {
      log("warning", `The agent's proxy exception ${pattern} is not understood. Set NO_PROXY.`);
      return [];
    }
  });
  const addresses = ADDRESSES.flatMap((name) => (agent[name] || "").match(/https?:\/\/\S+/gi) || []);
  return addresses
    .map((address) => address.replace(/\/\/[^/]*@/, "//"))
    .filter((address) => patterns.some((pattern) => pattern.test(address)))
    .map((address) => new URL(address).hostname);
}

/** The agent's proxy as the usual variables, unless the job has set a proxy of its own. */
function proxy(agent) {
  if (!agent.AGENT_PROXYURL || agent.HTTPS_PROXY || agent.https_proxy) return {};
  const url = new URL(agent.AGENT_PROXYURL);
  if (agent.AGENT_PROXYUSERNAME) {
    url.username = encodeURIComponent(agent.AGENT_PROXYUSERNAME);
    url.password = encodeURIComponent(agent.SECRET_AGENT_PROXYPASSWORD || "");
  }
  const exceptions = [agent.no_proxy || agent.NO_PROXY, ...new Set(bypassed(agent))];
  const values = {
    https_proxy: url.href,
    http_proxy: agent.http_proxy || agent.HTTP_PROXY || url.href,
    no_proxy: exceptions.filter(Boolean).join(","),
  };
  // Programs differ on the letter case that they read.
  return Object.fromEntries(
    Object.entries(values).flatMap(([name, value]) => [[name, value], [name.toUpperCase(), value]]),
  );
}

/** The authorities that the agent has been told of, beyond those of its operating system. */
function ownAuthorities(env) {
  return [env.AGENT_CAINFO, env.NODE_EXTRA_CA_CERTS].filter((file) => file && fs.existsSync(file));
}

/**
 * Writes one file with the public authorities, the system's and the agent's own.
 *
 * Python and git each take a single file, which replaces the authorities that they would trust.
 */
function writeBundle(env) {
  const files = [...SYSTEM_STORES.filter((file) => fs.existsSync(file)), ...ownAuthorities(env)];
  const certificates = [
    ...tls.rootCertificates,
    ...(tls.getCACertificates?.("system") ?? []),
    ...files.map((file) => fs.readFileSync(file, "latin1")),
  ].flatMap((text) => text.match(/-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g) || []);
  const folder = fs.mkdtempSync(path.join(env.AGENT_TEMPDIRECTORY || os.tmpdir(), "closeout-trust-"));
  const bundle = path.join(folder, "authorities.pem");
  fs.writeFileSync(bundle, [...new Set(certificates), ""].join("\n"));
  return bundle;
}

/** `env`, with the named variables pointing at such a bundle. One that the job has set stays. */
function trusting(env, names) {
  const unset = names.filter((name) => !env[name]);
  const bundle = unset.length ? writeBundle(env) : null;
  return { ...env, ...Object.fromEntries(unset.map((name) => [name, bundle])) };
}

module.exports = { ownAuthorities, proxy, trusting };
