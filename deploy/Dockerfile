# From the repository's root: docker build --file deploy/Dockerfile --tag firebreak:0.1.0 .
# Debian, because onnxruntime-node has no build for musl.
ARG BASE=node:24-bookworm-slim

FROM ${BASE} AS build
WORKDIR /build
COPY package.json package-lock.json .npmrc ./
RUN npm ci --ignore-scripts
COPY . .
# Packing compiles the source, and leaves it to package.json to say what is shipped.
RUN npm pack && tar -xzf firebreak-gateway-*.tgz && chmod -R a+rX package && chmod a+x package/dist/cli/main.js

FROM ${BASE} AS dependencies
WORKDIR /dependencies
COPY package.json package-lock.json .npmrc ./
# Only the lab imports the packages that are removed here. lab.Dockerfile keeps them.
RUN npm ci --omit=dev --ignore-scripts \
 && rm -r node_modules/@modelcontextprotocol node_modules/csv-parse node_modules/dotenv \
 && find node_modules/onnxruntime-node/bin -mindepth 3 -maxdepth 3 ! -path "*/linux/$(node -p process.arch)" -exec rm -r {} + \
 && find node_modules -type f \( -name '*.map' -o -name '*.d.ts' -o -name '*.d.[cm]ts' \) -delete

FROM ${BASE}
COPY --from=dependencies /dependencies/node_modules /opt/firebreak/node_modules
COPY --from=build /build/package /opt/firebreak
COPY --chmod=644 deploy/healthcheck.mjs /opt/firebreak/
RUN ln -s /opt/firebreak/dist/cli/main.js /usr/local/bin/firebreak && install -d -o 1000 -g 1000 /data
ENV NODE_ENV=production FIREBREAK_HOST=0.0.0.0 FIREBREAK_ADMIN_HOST=0.0.0.0 FIREBREAK_DATA_DIR=/data
# A number, so that Kubernetes can verify runAsNonRoot.
USER 1000:1000
WORKDIR /data
# Traffic and admin.
EXPOSE 8787 9464
HEALTHCHECK --interval=10s --timeout=5s --start-period=30s CMD ["node", "/opt/firebreak/healthcheck.mjs"]
ENTRYPOINT ["firebreak"]
CMD ["serve"]
