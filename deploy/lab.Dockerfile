# Every command, and by default the exfiltration environment.
# From the repository's root: docker build --file deploy/lab.Dockerfile --tag firebreak-lab:0.1.0 .
FROM node:24-bookworm-slim
WORKDIR /opt/firebreak
COPY . .
RUN npm ci --ignore-scripts && npm run build && npm prune --omit=dev --ignore-scripts && chmod -R a+rX .
USER 1000:1000
WORKDIR /home/node
EXPOSE 7860
ENTRYPOINT ["node", "/opt/firebreak/dist/cli/main.js"]
CMD ["env", "serve", "--host", "0.0.0.0"]
