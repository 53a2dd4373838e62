// Starts `closeout ci`, in its image or in a virtual environment. All decisions are made there.
"use strict";

const container = require("./container");
const network = require("./network");
const { SetUpError, forwardSignals, log } = require("./processes");
const python = require("./python");

/** The agent leaves `$(Name)` as it is when the pipeline has no such variable. */
function isSet(value) {
  return Boolean(value) && !/^\$\(.*\)$/.test(value);
}

/** The variables that closeout gets. Of the agent's secrets, it has only the tokens meant for it. */
function environment(agent) {
  const env = Object.fromEntries(
    Object.entries(agent).filter(([name]) => !/^(ENDPOINT_|SECRET_)/.test(name)),
  );
  const authorization = (endpoint, key) => agent[`ENDPOINT_AUTH_PARAMETER_${endpoint}_${key}`];
  const jobToken = authorization("SYSTEMVSSCONNECTION", "ACCESSTOKEN");
  if (env.INPUT_SERVICECONNECTION) {
    // closeout trades the job's token for one of the connection's identity.
    env.SYSTEM_ACCESSTOKEN = jobToken || "";
    env.AZURE_CLIENT_ID = authorization(env.INPUT_SERVICECONNECTION, "SERVICEPRINCIPALID") || "";
    env.AZURE_TENANT_ID = authorization(env.INPUT_SERVICECONNECTION, "TENANTID") || "";
  } else if (jobToken && !isSet(env.SYSTEM_ACCESSTOKEN) && !isSet(env.AZURE_DEVOPS_EXT_PAT)) {
    env.SYSTEM_ACCESSTOKEN = jobToken;
  }
  return { ...env, ...network.proxy(agent) };
}

/** The ways to run closeout, in the order in which they are tried. */
function routes(env) {
  const pulled = container.imageToPull(env) ? [container.pullAndRun] : [];
  // An image that the user names is never swapped for one that is built here.
  const built = env.INPUT_IMAGE ? [] : [container.buildAndRun];
  switch ((env.INPUT_RUNTIME || "auto").toLowerCase()) {
    case "python":
      return [python.installAndRun];
    case "container":
      if (container.hasEngine()) return [...pulled, ...built];
      throw new Error("This agent has no engine for Linux containers. Set runtime to python.");
    case "auto":
      if (env.INPUT_WHEELS && !env.INPUT_IMAGE) return [python.installAndRun];
      if (container.isAround() || !container.hasEngine()) return [python.installAndRun];
      return pulled.length ? [...pulled, python.installAndRun, ...built] : [...built, python.installAndRun];
    default:
      throw new Error("The input runtime must be auto, container or python.");
  }
}

/** Resolves to closeout's exit code. A route is given up only before closeout has started on it. */
async function main() {
  const env = environment(process.env);
  const cwd = env.SYSTEM_DEFAULTWORKINGDIRECTORY || process.cwd();
  const failures = [];
  for (const route of routes(env)) {
    if (failures.length) console.log(`${failures[failures.length - 1]} Trying another way.`);
    try {
      return await route(cwd, env);
    } catch (error) {
      if (!(error instanceof SetUpError)) throw error;
      failures.push(error.message);
    }
  }
  throw new Error(failures.join(" "));
}

forwardSignals();
main().then(
  (code) => {
    process.exitCode = code;
  },
  (error) => {
    log("error", error.message);
    process.exitCode = 1;
  },
);
