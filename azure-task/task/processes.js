// Runs the launcher's child processes, and passes a cancellation on to them.
"use strict";

const { spawn, spawnSync } = require("node:child_process");

const WINDOWS = process.platform === "win32";
const SECRET = /^(INPUT_|ENDPOINT_|SECRET_)|TOKEN$|_PAT$/i;

let child = null;
let cancelled = false;

/** A route could not be made ready. closeout has not started, so another route may be tried. */
class SetUpError extends Error {}

function forwardSignals() {
  for (const signal of ["SIGINT", "SIGTERM"]) {
    process.on(signal, () => {
      cancelled = true;
      // On Windows the child has had Ctrl+C from the console, and kill() would not let it report.
      if (!WINDOWS) child?.kill(signal);
    });
  }
}

function stopIfCancelled() {
  if (cancelled) throw new Error("The run was cancelled.");
}

/** Resolves to the exit code. A cancellation that comes meanwhile goes to this process. */
function run(program, args, options) {
  stopIfCancelled();
  return new Promise((resolve, reject) => {
    child = spawn(program, args, { stdio: ["ignore", "inherit", "inherit"], ...options });
    child.on("error", (error) => reject(new SetUpError(`Could not start ${program}: ${error.code}.`)));
    child.on("exit", (code) => resolve(code ?? 1));
  });
}

/** Runs a set-up step, which gets no token and does not run in the checkout. */
async function prepare(failure, program, args, { env, cwd = __dirname, input = "ignore" }) {
  const harmless = Object.fromEntries(Object.entries(env).filter(([name]) => !SECRET.test(name)));
  const code = await run(program, args, { cwd, env: harmless, stdio: [input, "inherit", "inherit"] });
  stopIfCancelled();
  if (code !== 0) throw new SetUpError(failure);
}

/** What a short command prints, or null if it fails. */
function ask(program, ...args) {
  const done = spawnSync(program, args, { cwd: __dirname, encoding: "utf8", timeout: 30000 });
  return done.status === 0 ? done.stdout.trim() : null;
}

/** Logs an issue of the type `error` or `warning`. */
function log(type, message) {
  const text = message.replaceAll("%", "%AZP25").replace(/[\r\n]+/g, " ");
  console.log(`##vso[task.logissue type=${type};]${text}`);
}

module.exports = { SetUpError, WINDOWS, ask, forwardSignals, log, prepare, run };
