import { createServer } from "node:http";
import { ALLOWED_REPLY, BLOCKED_KEY, BLOCKED_REPLY } from "./traffic.js";

// It parses nothing, so that the proxy in front of it is what limits the rate.
createServer({ keepAliveTimeout: 0 }, (request, response) => {
  request.resume().once("end", () => {
    response.setHeader("content-type", "application/json");
    response.end(request.headers.authorization === BLOCKED_KEY ? BLOCKED_REPLY : ALLOWED_REPLY);
  });
}).listen(Number(process.argv[2]), "127.0.0.1");
