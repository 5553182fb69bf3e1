import { createServer } from "node:http";
import { type Dispatcher, Pool } from "undici";

// The baseline: what any Node proxy pays, with no look at the bytes.
const [port, upstream = ""] = process.argv.slice(2);
const pool = new Pool(upstream);

createServer({ keepAliveTimeout: 0 }, (request, response) => {
  const { host: _host, connection: _connection, ...headers } = request.headers;
  const chunks: Buffer[] = [];
  request.on("data", (chunk: Buffer) => chunks.push(chunk));
  request.once("end", () => {
    const method = request.method as Dispatcher.HttpMethod;
    pool
      .stream({ path: request.url ?? "/", method, headers, body: Buffer.concat(chunks) }, (reply) =>
        response.writeHead(reply.statusCode, reply.headers),
      )
      .catch(() => response.destroy());
  });
}).listen(Number(port), "127.0.0.1");
