# Runs a command with the secrets that make-secrets.sh left in the working folder.
set -eu
FIREBREAK_SECRET=$(cat store-secret)
FIREBREAK_ADMIN_TOKEN=$(cat admin-token)
export FIREBREAK_SECRET FIREBREAK_ADMIN_TOKEN
if [ -n "${REDIS_ADDRESS:-}" ]; then
  FIREBREAK_REDIS="redis://:$(cat redis-password)@$REDIS_ADDRESS"
  export FIREBREAK_REDIS
fi
exec "$@"
