# Like python:3.13-slim-trixie: python and pip in /usr/local/bin, libraries in /usr/local/lib, no compiler.
ARG DEBIAN
FROM ${DEBIAN}
RUN apt-get update && apt-get install -y --no-install-recommends python3-venv && rm -rf /var/lib/apt/lists/* \
    && python3 -m venv /usr/local
CMD ["python3"]
