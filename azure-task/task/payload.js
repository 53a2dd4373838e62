// The files that scripts/build-extension puts beside the launcher.
"use strict";

const { createHash } = require("node:crypto");
const fs = require("node:fs");
const path = require("node:path");

const FOLDER = path.join(__dirname, "payload");

/** A short name for a file of the payload, which changes with its content and with `context`. */
function fingerprint(name, context = "") {
  const hash = createHash("sha256").update(context);
  return hash.update(fs.readFileSync(path.join(FOLDER, name))).digest("hex").slice(0, 16);
}

module.exports = { FOLDER, fingerprint };
