FROM node:20-bookworm-slim AS build
WORKDIR /source
COPY . .
RUN npm pack && mkdir /app && cd /app && npm install --omit=dev --no-audit --no-fund /source/millrace-*.tgz

FROM node:20-bookworm-slim
# For the private servers and for backups.
RUN apt-get update \
  && apt-get install -y --no-install-recommends ca-certificates postgresql redis-server tini \
  && rm -rf /var/lib/apt/lists/* \
  && install -d -o node -g node -m 700 /data
COPY --from=build /app /app
ENV PATH=/app/node_modules/.bin:$PATH HOST=0.0.0.0 PORT=4150 MILLRACE_DATA_DIR=/data
USER node
WORKDIR /data
VOLUME /data
EXPOSE 4150
HEALTHCHECK --start-period=60s CMD ["node", "-e", "fetch(`http://127.0.0.1:${process.env.PORT}/isready`).then(({ ok }) => process.exit(ok ? 0 : 1))"]
ENTRYPOINT ["tini", "--", "millrace"]
CMD ["start"]
