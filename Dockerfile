# A target for each service. Older NAS engines have no BuildKit, so this file uses none of its syntax.
ARG PYTHON_IMAGE=python:3.13-slim-trixie
ARG POSTGRES_IMAGE=pgvector/pgvector:0.8.6-pg18-trixie
# The image that commands run in: a stage below, or the owner's own.
ARG RUNNER_IMAGE=toolchain

# Our own code. Each target copies it in last, so that a change to it reinstalls no library.
FROM ${PYTHON_IMAGE} AS project
COPY . /source
RUN pip install --no-cache-dir --no-deps --no-warn-script-location --prefix /project /source

FROM ${PYTHON_IMAGE} AS base
RUN apt-get update && apt-get install -y --no-install-recommends curl tini && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 1000 --user-group --home-dir /tmp --no-create-home workspace
ENV HOME=/tmp PYTHONUNBUFFERED=1 AIW_LISTEN_HOST=0.0.0.0 \
    UV_PYTHON=/usr/local/bin/python UV_CONSTRAINT=/app/requirements.lock UV_COMPILE_BYTECODE=1 UV_NO_CACHE=1
ENTRYPOINT ["tini", "--"]
WORKDIR /app
COPY pyproject.toml requirements.lock ./
RUN chmod a+r * && pip install --no-cache-dir -c requirements.lock uv && uv pip install -r pyproject.toml --extra service

FROM base AS setup
COPY --from=project /project /usr/local
USER workspace

FROM base AS memory
CMD ["python", "-m", "workspace_memory"]
RUN uv pip install -r pyproject.toml --extra memory
COPY --from=project /project /usr/local
USER workspace

FROM base AS embedder-libraries
RUN uv pip install -r pyproject.toml --extra embedder

# With only the code that it needs, so that a change to the rest does not fetch the model again.
FROM embedder-libraries AS model
COPY src/ai_workspace/api/causes.py src/ai_workspace/api/errors.py ai_workspace/api/
COPY services/embedder/workspace_embedder workspace_embedder
ARG OWN_MODEL
RUN mkdir /opt/model && if [ -z "$OWN_MODEL" ]; then python -m workspace_embedder.prepare /opt/model; fi

FROM embedder-libraries AS embedder
CMD ["python", "-m", "workspace_embedder"]
COPY --from=model /opt/model /opt/model
COPY --from=project /project /usr/local
USER workspace

FROM base AS gateway
CMD ["python", "-m", "workspace_gateway"]
# Looking up the name of a stopped service holds one of libuv's threads, and by default only two may look up names.
ENV AIW_URL=http://127.0.0.1:8000 UV_THREADPOOL_SIZE=16
RUN uv pip install -r pyproject.toml --extra gateway
COPY --from=project /project /usr/local
USER workspace

# pg_dump must be as new as the server, and Debian's is older. So it comes from the server's own image, with every
# library that it needs but the C library.
FROM ${POSTGRES_IMAGE} AS postgres-client
RUN mkdir -p /client/bin /client/lib /client/libexec && cd "$(dirname "$(readlink -f "$(command -v initdb)")")" \
    && cp pg_dump pg_restore /client/libexec \
    && ldd ./pg_dump ./pg_restore | grep -o '=> /[^ ]*' | cut -c4- | sort -u \
        | grep -Ev '/(ld-linux[^/]*|lib(c|m|dl|rt|pthread|resolv)\.so[.0-9]*)$' | xargs cp -L -t /client/lib \
    && for name in pg_dump pg_restore; do \
        printf '#!/bin/sh\nLD_LIBRARY_PATH=/usr/local/postgres/lib exec /usr/local/postgres/libexec/%s "$@"\n' $name \
            > /client/bin/$name && chmod 755 /client/bin/$name; done

FROM base AS worker
CMD ["python", "-m", "workspace_worker"]
RUN apt-get update && apt-get install -y --no-install-recommends git openssh-client && rm -rf /var/lib/apt/lists/* \
    && uv pip install -r pyproject.toml --extra worker
COPY --from=postgres-client /client /usr/local/postgres
ENV AIW_POSTGRES_PROGRAMS=/usr/local/postgres/bin
# A new volume takes the owner of the folder that it is mounted on.
RUN install -d -o workspace -g workspace -m 700 /sync /backups && $AIW_POSTGRES_PROGRAMS/pg_dump --version
COPY --from=project /project /usr/local
USER workspace

FROM base AS search
CMD ["python", "-m", "workspace_search"]
# unstructured asks for spaCy and Numba, 300 MB that the parts of it in use never load.
RUN apt-get update && apt-get install -y --no-install-recommends tesseract-ocr tesseract-ocr-kor \
    && rm -rf /var/lib/apt/lists/* && printf 'spacy\nnumba\n' > /tmp/unused.txt \
    && uv pip install -r pyproject.toml --extra search --excludes /tmp/unused.txt
COPY --from=project /project /usr/local
USER workspace

FROM base AS files
CMD ["python", "-m", "workspace_files"]
RUN uv pip install -r pyproject.toml --extra files && install -d -m 777 /run/runner
COPY --from=project /project /usr/local
USER workspace

# The owner's image may have no Python, or another C library. So the runner brings its own of both.
FROM files AS runner-bundle
USER root
RUN python -m workspace_files.runner.bundle /opt/ai-workspace-runner

FROM ${PYTHON_IMAGE} AS toolchain
RUN apt-get update && apt-get install -y --no-install-recommends git make && rm -rf /var/lib/apt/lists/*

FROM ${RUNNER_IMAGE} AS runner
USER root
COPY --from=runner-bundle /opt/ai-workspace-runner /opt/ai-workspace-runner
RUN mkdir -p /run/runner && chmod 777 /run/runner
USER 1000:1000
ENTRYPOINT ["/opt/ai-workspace-runner/start"]
CMD ["/run/runner/runner.sock", "/projects", "--own-image"]
