# Makes each secret once, in the working folder. That is a volume, which only the containers that need them mount.
set -eu
for name in store-secret admin-token redis-password; do
  [ -s "$name" ] || node -p 'crypto.randomBytes(32).toString("hex")' >"$name"
done
