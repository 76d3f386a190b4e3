#!/bin/sh
# numba reads its cache only from a folder that it could write to, and the image's own may be read-only.
set -e
mkdir -p "$NUMBA_CACHE_DIR"
cp -R /opt/kernels/. "$NUMBA_CACHE_DIR"
exec tagtide "$@"
