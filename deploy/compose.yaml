# The daemon behind Caddy's TLS. docs/deployment.md has the commands.
name: bruno-headless

services:
  bruno:
    build: ..
    image: bruno-headless
    restart: unless-stopped
    # Whoever owns the workspace and the token file.
    user: ${OWNER:?set OWNER to uid:gid}
    environment:
      BRUNO_MCP_TOKEN_FILE: /run/secrets/token
      # These are for the profile `valkey`. Empty, they count as unset.
      BRUNO_STATE_URL: ${STORE_PASSWORD:+redis://:${STORE_PASSWORD}@valkey}
      BRUNO_SECRETS_KEY: ${SECRETS_KEY:-}
    secrets: [token]
    volumes:
      - ${WORKSPACE:?set WORKSPACE to the folder to serve}:/workspace
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    stop_grace_period: 25s

  # Keeps contexts and stored runs over a restart of the daemon.
  valkey:
    profiles: [valkey]
    image: valkey/valkey:9
    restart: unless-stopped
    user: valkey
    command: [valkey-server, --requirepass, "${STORE_PASSWORD:-}", --appendonly, "yes", --maxmemory, 768mb, --maxmemory-policy, noeviction]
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
