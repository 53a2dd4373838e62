# Any Debian image with Python 3.11 or newer will do. Bookworm brings git 2.39.
ARG BASE_IMAGE=python:3.12-slim-bookworm

FROM ${BASE_IMAGE} AS build
ENV PIP_DISABLE_PIP_VERSION_CHECK=1 PIP_NO_CACHE_DIR=1
# These let a build reach a private package index. The finished image keeps none of them.
ARG PIP_INDEX_URL
ARG PIP_EXTRA_INDEX_URL
ARG PIP_TRUSTED_HOST
ARG EXTRA_AUTHORITIES
WORKDIR /source
COPY requirements/build.txt requirements/runtime.txt ./
RUN printf '%s\n' "$EXTRA_AUTHORITIES" | cat /etc/ssl/certs/ca-certificates.crt - > authorities.pem \
 && export PIP_CERT=/source/authorities.pem \
 && python3 -m venv /opt/build \
 && python3 -m venv --without-pip /opt/closeout \
 && /opt/build/bin/pip install --require-hashes --no-deps --no-compile -r build.txt \
 && /opt/build/bin/pip --python /opt/closeout/bin/python \
      install --require-hashes --no-deps --no-compile -r runtime.txt
COPY pyproject.toml README.md LICENSE ./
COPY src src
# Every run starts a fresh container, so bytecode that is not in the image is compiled each time.
RUN /opt/build/bin/hatchling build --target wheel \
 && /opt/build/bin/pip --python /opt/closeout/bin/python install --no-deps --no-compile dist/*.whl \
 && /opt/build/bin/pip --python /opt/closeout/bin/python check \
 && /opt/closeout/bin/python -m compileall -q -f -j 0 \
      --invalidation-mode unchecked-hash /opt/closeout/lib

FROM ${BASE_IMAGE}
RUN { command -v git && command -v git-lfs; } || { apt-get update \
      && apt-get install --yes --no-install-recommends ca-certificates git git-lfs \
      && rm -rf /var/lib/apt/lists/*; }
# The official Python images leave out the standard library's bytecode. Its own tests, where an
# image has them, include files that are meant not to compile.
RUN python3 -m compileall -q -f -j 0 --invalidation-mode unchecked-hash -x '/(tests?|site-packages)/' \
      "$(python3 -c 'import sysconfig; print(sysconfig.get_path("stdlib"))')"
COPY --from=build /opt/closeout /opt/closeout
ENV LANG=C.UTF-8
# No shell, which would drop INPUT_ variables with a hyphen. -I keeps the workspace, which is the
# working directory and may hold a stranger's code, off the import path.
ENTRYPOINT ["/opt/closeout/bin/python", "-I", "-u", "-m", "closeout"]
CMD ["ci"]
