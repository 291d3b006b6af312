# Like getmeili/meilisearch: no user of its own, a data folder that belongs to root, curl, and tini as the entrypoint.
ARG DEBIAN
FROM ${DEBIAN}
RUN apt-get update && apt-get install -y --no-install-recommends curl tini && rm -rf /var/lib/apt/lists/*
COPY packages /opt/packages
ENV PATH=$PATH:/opt/packages/bin MEILI_HTTP_ADDR=0.0.0.0:7700
WORKDIR /meili_data
ENTRYPOINT ["tini", "--"]
CMD ["meilisearch"]
