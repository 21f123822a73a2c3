# Not built in CI, which has no container runtime.
#   docker build -t REGISTRY/cluster-twin:0.1.0 .

# The full image has the compiler that better-sqlite3 needs where it has no prebuilt binary.
FROM node:22-bookworm AS build
WORKDIR /app
COPY . .
RUN npm ci && npm prune --omit=dev --ignore-scripts

FROM node:22-bookworm-slim
WORKDIR /app
COPY --from=build /app/package.json /app/LICENSE ./
COPY --from=build /app/node_modules node_modules
COPY --from=build /app/dist dist
COPY --from=build /app/schema schema
COPY --from=build /app/migrations migrations
COPY --from=build /app/demo demo
RUN ln -s /app/dist/cli/main.js /usr/local/bin/twin && install -d -o 1000 -g 1000 /data

ENV NODE_ENV=production TWIN_DATA=/data/twin TWIN_HOST=0.0.0.0
USER 1000:1000
VOLUME /data
EXPOSE 4000
ENTRYPOINT ["twin"]
CMD ["serve"]
