// Serves the RPC protocol of Perfetto's trace processor on the standard streams. The argument is
// the folder of its WebAssembly build, which expects to run as a browser's worker.
"use strict";

const fs = require("node:fs");
const path = require("node:path");
const vm = require("node:vm");

const read = (name) => fs.readFileSync(path.join(process.argv[2], name));

class LocalRequest {
  open(_method, name) {
    this.response = read(name);
  }
  send() {}
}

const worker = vm.createContext({
  WorkerGlobalScope: class {},
  XMLHttpRequest: LocalRequest,
  location: { href: "file:///" },
  console: new console.Console(process.stderr),
  crypto: require("node:crypto").webcrypto,
  performance,
  setTimeout,
  TextDecoder,
  URL,
});
vm.runInContext("self = globalThis", worker);
vm.runInContext(read("engine_bundle.js").toString(), worker);

const WorkerBytes = vm.runInContext("Uint8Array", worker);
const port = { postMessage: (bytes) => process.stdout.write(Buffer.from(bytes)) };
worker.onmessage({ data: port });
process.stdin.on("data", (bytes) => port.onmessage({ data: new WorkerBytes(bytes) }));
