FROM node:22-slim AS web
WORKDIR /build/web
COPY web/package.json web/package-lock.json web/.npmrc ./
RUN npm ci --include=dev
COPY web/ ./
RUN npm run build

FROM python:3.11-slim AS package
ARG EXTRAS=all
WORKDIR /build
COPY pyproject.toml hatch_build.py README.md constraints.txt ./
COPY src/ src/
COPY --from=web /build/src/lineal/web/ src/lineal/web/
RUN python -m venv /opt/lineal \
    && /opt/lineal/bin/pip install --no-cache-dir --constraint constraints.txt ".[${EXTRAS}]"

FROM python:3.11-slim
# Git gives a revision its commit. Pictures need the font, and Graphviz's wheel the libraries.
# Debian keeps only its newest build, so a pin would not last.
# hadolint ignore=DL3008
RUN apt-get update \
    && apt-get install --yes --no-install-recommends git fontconfig-config fonts-dejavu-core \
        libexpat1 libglib2.0-0 libx11-6 libxext6 libxrender1 \
    && rm -rf /var/lib/apt/lists/* \
    && git config --system safe.directory /project \
    && useradd --uid 10001 --create-home lineal \
    && install --directory --owner lineal /data
COPY --from=package /opt/lineal /opt/lineal
ENV PATH=/opt/lineal/bin:$PATH LINEAL_STORE=/data
USER 10001
WORKDIR /project
EXPOSE 5000
HEALTHCHECK --interval=10s --timeout=6s --start-period=60s \
    CMD ["python", "-c", "import http.client as h; c = h.HTTPConnection('127.0.0.1', 5000); c.request('GET', '/healthz'); raise SystemExit(c.getresponse().status != 200)"]
ENTRYPOINT ["lineal"]
CMD ["serve", "--host", "0.0.0.0", "--port", "5000", "--auth"]
