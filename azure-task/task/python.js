// Runs closeout in a virtual environment, which is kept in the agent's tools folder.
"use strict";

const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");

const { ownAuthorities, trusting } = require("./network");
const payload = require("./payload");
const { SetUpError, WINDOWS, ask, prepare, run } = require("./processes");

const LOCK = "runtime.txt";
const NAMES = ["python3", "python", "py", "python3.14", "python3.13", "python3.12", "python3.11"];
const PROBE = `
import importlib.util, json, sys
assert sys.version_info >= (3, 11)
pip = __import__("pip").__version__ if importlib.util.find_spec("pip") else "0"
print(json.dumps([sys.executable, f"{sys.version} {sys.base_prefix}", int(pip.partition(".")[0])]))
`;

function findPython() {
  for (const name of NAMES) {
    const found = ask(name, "-I", "-c", PROBE);
    if (!found) continue;
    const [program, identity, pipVersion] = JSON.parse(found);
    return { program, identity, lendsPip: pipVersion >= 23 };
  }
  throw new SetUpError("closeout needs Python 3.11 or newer. Add the UsePythonVersion task before it.");
}

function pythonIn(venv) {
  return path.join(venv, ...(WINDOWS ? ["Scripts", "python.exe"] : ["bin", "python"]));
}

/** pip's options for the input `wheels`, and what to say if the install fails. */
function packageSource(cwd, env) {
  if (!env.INPUT_WHEELS) {
    return [[], "Set PIP_INDEX_URL to a package index that it can reach, or the input wheels to a folder."];
  }
  const folder = path.resolve(cwd, env.INPUT_WHEELS);
  if (!fs.existsSync(folder)) throw new SetUpError(`The input wheels is ${folder}, which does not exist.`);
  return [["--no-index", "--find-links", folder], `Check that ${folder} has every wheel for this Python.`];
}

/** Installing pip and compiling modules that never load would take most of the time, so neither is done. */
async function install(python, venv, cwd, env) {
  const [source, advice] = packageSource(cwd, env);
  const create = ["-I", "-m", "venv", ...(python.lendsPip ? ["--without-pip"] : []), venv];
  const unmade = "Could not create a virtual environment. Install Python's pip and venv packages.";
  await prepare(unmade, python.program, create, { env });
  const [program, ...pip] = python.lendsPip
    ? [python.program, "-I", "-m", "pip", "--python", pythonIn(venv)]
    : [pythonIn(venv), "-I", "-m", "pip"];
  const args = [
    ...[...pip, "install", "--quiet", "--disable-pip-version-check", "--no-input", "--no-compile"],
    ...["--no-deps", "--require-hashes", "--requirement", LOCK, ...source],
  ];
  await prepare(`Could not install closeout's packages on this agent. ${advice}`, program, args, {
    env: trusting(env, ownAuthorities(env).length ? ["PIP_CERT"] : []),
    cwd: payload.FOLDER,
  });
}

function draftIn(cache) {
  try {
    fs.mkdirSync(cache, { recursive: true });
    return fs.mkdtempSync(path.join(cache, "draft-"));
  } catch (error) {
    throw new SetUpError(`Could not write to ${cache} (${error.code}). Let the agent write to its tools folder.`);
  }
}

async function installAndRun(cwd, env) {
  const python = findPython();
  const cache = path.join(env.AGENT_TOOLSDIRECTORY || env.AGENT_TEMPDIRECTORY || os.tmpdir(), "closeout");
  // The lock also holds the hash of closeout's own wheel.
  const home = path.join(cache, payload.fingerprint(LOCK, python.identity));
  if (!fs.existsSync(home)) {
    // Built aside and then renamed, so that no job finds one that is half made.
    const draft = draftIn(cache);
    try {
      await install(python, draft, cwd, env);
      fs.chmodSync(draft, 0o755);
      fs.renameSync(draft, home);
    } catch (error) {
      if (!fs.existsSync(home)) throw error;
    } finally {
      fs.rmSync(draft, { recursive: true, force: true });
    }
  }
  // git knows the system's authorities by itself, while Python's HTTP library does not.
  const names = ["REQUESTS_CA_BUNDLE", ...(ownAuthorities(env).length ? ["GIT_SSL_CAINFO"] : [])];
  const args = ["-I", "-u", "-X", "utf8", "-m", "closeout", "ci"];
  return run(pythonIn(home), args, { cwd, env: trusting(env, names) });
}

module.exports = { installAndRun };
