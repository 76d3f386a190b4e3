# From the repository's root: docker build -f deploy/Dockerfile -t tagtide .
FROM python:3.11-slim AS build

# Kernels are compiled for this class of processor, not for the one that builds. On ARM, use "generic".
ARG CPU=x86-64-v3
ENV NUMBA_CPU_NAME=$CPU NUMBA_CPU_FEATURES="" NUMBA_CACHE_DIR=/opt/kernels

COPY . /source
RUN python -m venv /opt/tagtide && /opt/tagtide/bin/pip install --no-cache-dir "/source[postgres,parquet]"
# The demo adds what only the daemon uses, and shows that the installation works.
RUN /opt/tagtide/bin/python /source/deploy/compile_kernels.py && /opt/tagtide/bin/tagtide demo


FROM python:3.11-slim

ARG CPU=x86-64-v3
ENV NUMBA_CPU_NAME=$CPU NUMBA_CPU_FEATURES="" NUMBA_CACHE_DIR=/tmp/kernels \
    PATH=/opt/tagtide/bin:$PATH TAGTIDE_LOG_FORMAT=json

RUN useradd --uid 10001 --user-group --create-home --home-dir /data tagtide
COPY --from=build /opt /opt
COPY --chmod=755 deploy/entrypoint.sh /usr/local/bin/entrypoint

USER 10001:10001
WORKDIR /data
VOLUME /data
EXPOSE 8130 9464
ENTRYPOINT ["entrypoint"]
CMD ["--help"]
