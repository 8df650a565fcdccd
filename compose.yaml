# BrainLLM behind Caddy, which obtains and renews the TLS certificate. See docs/deploying.md.
name: brainllm

services:
  brainllm:
    build: .
    restart: unless-stopped
    env_file: .env
    environment:
      # These must suit Caddy and the volume, whatever .env says.
      PORT: "8000"
      BRAINLLM_HOST: ""
      BRAINLLM_DATA_DIR: /data
      # Safe because no port is published: only Caddy reaches the server.
      BRAINLLM_TRUST_PROXY: "true"
    volumes:
      - brain:/data
    # The server finishes its calls and exits within 20 s of SIGTERM.
    stop_grace_period: 25s
    logging: &rotated
      driver: local

  caddy:
    image: caddy:2
    restart: unless-stopped
    command:
      - caddy
      - reverse-proxy
      - --from
      - ${BRAINLLM_PUBLIC_URL:?Set it in .env, such as https://brain.example.com}
      - --to
      - brainllm:8000
    ports:
      - "80:80"
      - "443:443"
      - "443:443/udp"
    volumes:
      - certificates:/data
    depends_on:
      - brainllm
    logging: *rotated

volumes:
  brain:
  certificates:
