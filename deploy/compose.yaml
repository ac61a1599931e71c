# The daemon behind Caddy's TLS. docs/deployment.md has the commands.
name: bruno-headless

services:
  bruno:
    build: ..
    image: bruno-headless
    restart: unless-stopped
    # Run as the owner of the workspace and the token file.
    user: ${OWNER:?set OWNER to uid:gid}
    environment:
      BRUNO_MCP_TOKEN_FILE: /run/secrets/token
      # BRUNO_MCP_TOKENS_FILE: /run/callers/tokens
      BRUNO_OIDC_ISSUER: ${BRUNO_OIDC_ISSUER:-}
      BRUNO_OIDC_AUDIENCE: ${BRUNO_OIDC_AUDIENCE:-}
      BRUNO_PUBLIC_URL: ${BRUNO_PUBLIC_URL:-}
      # These two are for the profile `valkey`. An empty value counts as unset.
      BRUNO_STATE_URL: ${STORE_PASSWORD:+redis://:${STORE_PASSWORD}@valkey}
      BRUNO_SECRETS_KEY: ${SECRETS_KEY:-}
    secrets: [token]
    volumes:
      - ${WORKSPACE:?set WORKSPACE to the folder to serve}:/workspace
      # - ./callers:/run/callers:ro
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    stop_grace_period: 30s

  # Keeps contexts and stored runs over a restart of the daemon.
  valkey:
    profiles: [valkey]
    image: valkey/valkey:9
    restart: unless-stopped
    user: valkey
    environment:
      PASSWORD: ${STORE_PASSWORD:-}
    # The password is passed on stdin, to keep it off the command line.
    command:
      - sh
      - -c
      - |
        set -e
        : "$${PASSWORD:?set STORE_PASSWORD}"
        exec valkey-server - --appendonly yes --maxmemory 768mb --maxmemory-policy noeviction <<END
        requirepass "$$PASSWORD"
        END
    volumes:
      - state:/data
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]

  caddy:
    image: caddy:2
    restart: unless-stopped
    depends_on:
      bruno:
        condition: service_healthy
    environment:
      SITE: ${SITE:-localhost}
    ports: ["443:443"]
    volumes:
      - ./Caddyfile:/etc/caddy/Caddyfile:ro
      - certificates:/data

secrets:
  token:
    file: ./token

volumes:
  certificates:
  state:
