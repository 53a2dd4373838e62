// Runs closeout in its image, which is either pulled or built on the agent.
"use strict";

const fs = require("node:fs");
const path = require("node:path");

const { ownAuthorities, trusting } = require("./network");
const payload = require("./payload");
const { SetUpError, ask, prepare, run } = require("./processes");

const TRUST = ["REQUESTS_CA_BUNDLE", "GIT_SSL_CAINFO"];
const PROXY = /^(HTTPS?|NO)_PROXY$/i;
const FOR_BUILD = /^PIP_(INDEX_URL|EXTRA_INDEX_URL|TRUSTED_HOST)$/;
const FOR_CLOSEOUT =
  /^((INPUT|BUILD|SYSTEM|AGENT|GITHUB)_.*|TF_BUILD|GH_TOKEN|AZURE_(DEVOPS_EXT_PAT|CLIENT_ID|TENANT_ID|AUTHORITY_HOST))$/i;
// These are docker's own exit codes, for a container that it could not start.
const NOT_STARTED = [125, 126, 127];

function hasEngine() {
  return process.platform === "linux" && ask("docker", "version", "--format={{.Server.Os}}") === "linux";
}

/** Whether the job is itself in a container, where the engine would take our paths for its host's. */
function isAround() {
  return ["/.dockerenv", "/run/.containerenv"].some((marker) => fs.existsSync(marker));
}

/** The image that the input names, or else the released one. It is empty if there is neither. */
function imageToPull(env) {
  return env.INPUT_IMAGE || fs.readFileSync(path.join(payload.FOLDER, "image.txt"), "utf8").trim();
}

function has(image) {
  return ask("docker", "image", "inspect", image) !== null;
}

async function pullAndRun(cwd, env) {
  const image = imageToPull(env);
  if (!/^[a-z0-9][\w.:/@-]*$/i.test(image)) throw new Error("The input image is not an image's name.");
  if (!has(image)) {
    const failure = `Could not pull ${image}. Set the input image to a copy that this agent can reach.`;
    await prepare(failure, "docker", ["pull", "--quiet", image], { env });
  }
  return runIn(image, cwd, env);
}

async function buildAndRun(cwd, env) {
  const image = `closeout:${payload.fingerprint("image.tgz")}`;
  if (!has(image)) {
    const authorities = ownAuthorities(env).map((file) => fs.readFileSync(file, "utf8")).join("\n");
    const names = Object.keys(env).filter((name) => PROXY.test(name) || FOR_BUILD.test(name));
    const args = [
      ...["build", "--quiet", "--network=host", "--tag", image],
      // Names only: docker takes each value from its own environment.
      ...[...names, "EXTRA_AUTHORITIES"].map((name) => `--build-arg=${name}`),
      "-",
    ];
    await prepare("Could not build closeout's image.", "docker", args, {
      env: { ...env, EXTRA_AUTHORITIES: authorities },
      input: fs.openSync(path.join(payload.FOLDER, "image.tgz"), "r"),
    });
  }
  return runIn(image, cwd, env);
}

async function runIn(image, cwd, agent) {
  const env = trusting(agent, TRUST);
  // The same path on both sides, since the agent opens the files that closeout names.
  const folders = new Set([env.AGENT_BUILDDIRECTORY, env.AGENT_TEMPDIRECTORY, cwd].filter(Boolean));
  const bundles = new Set(TRUST.map((name) => path.resolve(cwd, env[name])).filter(fs.existsSync));
  const names = Object.keys(env).filter((name) => FOR_CLOSEOUT.test(name) || PROXY.test(name));
  const args = [
    ...["run", "--rm", "--network=host", `--workdir=${cwd}`],
    ...[...folders].map((folder) => `--volume=${folder}:${folder}`),
    ...[...bundles].map((file) => `--volume=${file}:${file}:ro`),
    ...[...names, ...TRUST].map((name) => `--env=${name}`),
    ...[image, "ci"],
  ];
  const code = await run("docker", args, { cwd: __dirname, env });
  if (NOT_STARTED.includes(code)) throw new SetUpError(`Could not start a container from ${image}.`);
  return code;
}

module.exports = { buildAndRun, hasEngine, imageToPull, isAround, pullAndRun };
