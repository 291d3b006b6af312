# Like redis:8.8: the same user and data path.
ARG DEBIAN
FROM ${DEBIAN}
RUN groupadd --gid 999 redis && useradd --system --uid 999 --gid 999 redis && install -d -o redis -g redis /data
COPY packages /opt/packages
ENV PATH=$PATH:/opt/packages/bin
VOLUME /data
WORKDIR /data
CMD ["redis-server"]
