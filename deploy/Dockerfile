# From the repository's root: docker build --file deploy/Dockerfile --tag agnus .
FROM python:3.11-slim-trixie AS base

FROM base AS build
RUN python -m venv /opt/agnus
ENV PATH=/opt/agnus/bin:$PATH
WORKDIR /source
COPY . .
# pip compiles the bytecode, which nothing can write later on a read-only file system.
RUN pip wheel --no-cache-dir --no-deps --wheel-dir /wheels . \
    && pip install --no-cache-dir --compile --constraint deploy/constraints.txt \
        "$(echo /wheels/agnus-*.whl)[plot]"
# pg_dump for `agnus backup`. Debian's is older than the server.
RUN python -c "from pathlib import Path; from workers.stack import programs; \
    Path('/opt/postgresql/bin').symlink_to( \
    programs.postgres_client(programs.POSTGRES_MAJOR).install(Path('/opt/postgresql')))"
# The linters that would otherwise be fetched on first use.
RUN AGNUS_TOOLS_DIR=/opt/agnus-tools agnus fetch-tools

FROM base
# Debian drops a version from its archive once a fix replaces it, so a pin would break the build.
# hadolint ignore=DL3008
RUN apt-get update \
    && apt-get install --yes --no-install-recommends git tini \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --user-group --create-home --home-dir /var/lib/agnus agnus \
    && python -m compileall -q -x '/(test|tests|site-packages)/' \
        "$(python -c 'import sysconfig; print(sysconfig.get_path("stdlib"))')"
COPY --from=build /opt /opt
# Agnus writes only here and to /tmp. HOME is for the model and font caches.
ENV AGNUS_HOME=/var/lib/agnus \
    HOME=/var/lib/agnus \
    AGNUS_TOOLS_DIR=/opt/agnus-tools \
    AGNUS_HEARTBEAT_FILE=/tmp/heartbeat \
    PYTHONUNBUFFERED=1 \
    MALLOC_ARENA_MAX=2 \
    PATH=/opt/agnus/bin:$PATH:/opt/postgresql/bin
USER 10001:10001
WORKDIR /var/lib/agnus
EXPOSE 8000
# tini collects the children that a timed-out git or analyser leaves behind.
ENTRYPOINT ["tini", "--"]
CMD ["agnus", "web", "--bind", "0.0.0.0:8000"]
