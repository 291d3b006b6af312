# A target for each service. Older NAS engines have no BuildKit, so this file uses none of its syntax.
ARG PYTHON_IMAGE=python:3.13-slim-trixie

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

FROM base AS gateway
CMD ["python", "-m", "workspace_gateway"]
ENV AIW_URL=http://127.0.0.1:8000
RUN uv pip install -r pyproject.toml --extra gateway
COPY --from=project /project /usr/local
USER workspace

FROM base AS worker
CMD ["python", "-m", "workspace_worker"]
RUN apt-get update && apt-get install -y --no-install-recommends git openssh-client && rm -rf /var/lib/apt/lists/* \
    && uv pip install -r pyproject.toml --extra worker
COPY --from=project /project /usr/local
USER workspace

FROM base AS search
CMD ["python", "-m", "workspace_search"]
RUN apt-get update && apt-get install -y --no-install-recommends tesseract-ocr tesseract-ocr-kor \
    && rm -rf /var/lib/apt/lists/* && uv pip install -r pyproject.toml --extra search
COPY --from=project /project /usr/local
USER workspace
