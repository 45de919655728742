# Built from the repository's root. BASE is any Debian-like image with Python 3.11 or later.
ARG BASE=python:3.13-slim

FROM ${BASE} AS build
COPY locks/runner.txt /lock.txt
RUN python3 -m venv /opt/houdi \
 && /opt/houdi/bin/pip install --no-cache-dir --no-deps -r /lock.txt
COPY . /src
RUN /opt/houdi/bin/pip install --no-cache-dir --no-deps /src

FROM ${BASE}
RUN apt-get update \
 && apt-get install -y --no-install-recommends \
    binutils bsdextrautils bzip2 file jq ncal procps ripgrep tesseract-ocr tesseract-ocr-spa tree unzip xz-utils zip \
 && rm -rf /var/lib/apt/lists/* \
 && useradd --uid 1000 houdi \
 && install -d -o houdi /state /workspace
# The base ships no bytecode, and a read-only root would compile the standard library again at every start.
RUN python3 -m compileall -q -x '/tests?/' "$(python3 -c 'import sysconfig; print(sysconfig.get_path("stdlib"))')"
COPY --from=build /opt/houdi /opt/houdi
ENV HOUDI_HOME=/state HOUDI_WORKSPACE_DIR=/workspace
USER 1000
ENTRYPOINT ["/opt/houdi/bin/python", "-m", "houdi_runner"]
