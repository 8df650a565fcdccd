#!/bin/sh
# Hands the data directory to the service's user, drops root and becomes `brainllm`.
# In the image this script is the `brainllm` on PATH, so a command run through `docker exec` or
# `railway ssh` finds the same brain as the server and leaves no file that only root can write.
set -eu

user=10001
program="$(dirname "$(readlink -f "$0")")/brainllm"

# The order of app/settings.py, ending in /data.
data="${BRAINLLM_DATA_DIR:-${BRAINLLM_CONFIG:+$(dirname "$BRAINLLM_CONFIG")}}"
data="$(realpath -m -- "${data:-${RAILWAY_VOLUME_MOUNT_PATH:-/data}}")"
if [ "$data" = / ]; then
  echo "brainllm: The data directory cannot be /. Set BRAINLLM_DATA_DIR to a folder on a volume." >&2
  exit 1
fi
export BRAINLLM_DATA_DIR="$data"
# On the volume, the embedding model is downloaded once and not at every deploy.
export HF_HOME="${HF_HOME:-$data/cache/huggingface}"

if [ "$(id -u)" != 0 ]; then
  exec "$program" "$@"
fi

hand_over() {
  if [ ! -d "$data" ]; then
    install -d -m 700 "$data" || return
  fi
  if [ -n "$(find "$data" ! -uid "$user" -print -quit)" ]; then
    chown -R --no-dereference "$user:$user" "$data"
  fi
}

# One read-only file on the volume need not stop the server, which says so itself if it cannot write.
hand_over || echo "brainllm: Not all of $data could be given to user $user." >&2
export HOME=/home/brainllm
exec setpriv --reuid "$user" --regid "$user" --clear-groups --no-new-privs "$program" "$@"
